"""Finds the files of a checkpoint from the path that a user gave.

A checkpoint is `PREFIX.index` and its shards, `PREFIX.data-00000-of-00002` and so on. A training
folder also has a state file, called `checkpoint`, which names the latest checkpoint.
"""

from __future__ import annotations

import errno
import os
import re
from pathlib import Path, PurePosixPath, PureWindowsPath

from pywire import load
from pywire.errors import shown
from pywire.files.paths import MODEL_FILES
from pywire.schemas.tensorflow import CheckpointState
from pywire.tensorflow.checkpoints.index_table import MAGIC
from pywire.tensorflow.errors import CheckpointError, checkpoint_errors
from pywire.tensorflow.graphs.model_folder import find_in_any_case, saved_model_index

_STATE_FILE = "checkpoint"
_SUFFIX = re.compile(r"\.(index|meta|data-\d+-of-\d+)$", re.IGNORECASE)
_OLD_SHARD = re.compile(r"-[\d?]+-of-\d+$")
"""The ending of a shard's name in the old, single-file format.

A state file has `?????` in place of the shard's number.
"""


def find_index(path: Path) -> Path:
    """Return the path of the index file.

    `path` is a prefix, any file of a checkpoint, a training folder or a SavedModel.
    """
    if index := find_in_any_case(Path(f"{path}.index")):
        return index
    if path.is_dir():
        return _index_in(path)
    if path.is_file() and path.name.lower() in (_STATE_FILE, *MODEL_FILES.values()):
        return _index_in(path.parent)
    if index := find_in_any_case(Path(_SUFFIX.sub(".index", str(path)))):
        if index.suffix.lower() == ".index":
            return index
        _refuse_single_file([index])
        reason = "expected a checkpoint, a training folder or a SavedModel folder"
        raise CheckpointError(reason, index)
    _refuse_single_file(_files_named(Path(_SUFFIX.sub("", str(path)))))
    raise FileNotFoundError(errno.ENOENT, "there is no such checkpoint", str(path))


def shard_path(index: Path, number: int, count: int) -> Path:
    """Return the path of shard `number` out of `count`. The file may not exist."""
    path = index.with_name(f"{index.name[: -len('.index')]}.data-{number:05}-of-{count:05}")
    return find_in_any_case(path) or path


def _index_in(folder: Path) -> Path:
    if any(find_in_any_case(folder / name) for name in MODEL_FILES.values()):
        if index := saved_model_index(folder):
            return index
        _refuse_single_file(_files_named(folder / "variables/variables"))
        raise CheckpointError("this SavedModel has no variables/variables.index", folder)
    state = find_in_any_case(folder / _STATE_FILE)
    if state and state.is_file():
        return _latest(state)
    entries = sorted(folder.iterdir())
    indexes = [path for path in entries if path.suffix.lower() == ".index"]
    if len(indexes) == 1:
        return indexes[0]
    if indexes:
        found = f"{len(indexes)} checkpoints; name one, such as {indexes[0].stem}"
    else:
        _refuse_single_file(entries)
        found = "none"
    raise CheckpointError(f"expected a checkpoint in this folder, found {found}", folder)


def _latest(state: Path) -> Path:
    """Return the index of the checkpoint that a state file names as the latest.

    If the state file holds an absolute path, its own folder is tried first, because the folder may
    have been copied from that path.
    """
    with checkpoint_errors(state):
        prefix = load(CheckpointState, state, format="text").model_checkpoint_path
    windows = PureWindowsPath(prefix)  # A Windows path accepts both kinds of slash.
    if not windows.name:
        raise CheckpointError("this file does not name a checkpoint", state)
    places = [state.parent / PurePosixPath(prefix), state.parent / windows.name]
    if windows.anchor:
        places.reverse()
    for place in places:
        if index := find_in_any_case(Path(f"{place}.index")):
            return index
        _refuse_single_file(_files_named(place))
    raise CheckpointError(f"the latest checkpoint, {shown(prefix)}, is missing", state)


def _files_named(prefix: Path) -> list[Path]:
    """Return the files that could be the shards of a single-file checkpoint with this prefix."""
    name = _OLD_SHARD.sub("", prefix.name).lower()
    siblings = sorted(prefix.parent.iterdir()) if os.path.isdir(prefix.parent) else []
    return [path for path in siblings if _OLD_SHARD.sub("", path.name).lower() == name]


def _refuse_single_file(paths: list[Path]) -> None:
    """Raise if any of the files is a checkpoint in the old, single-file format.

    Such a file ends with the same magic bytes as an index.
    """
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - len(MAGIC), 0))
            if file.read(len(MAGIC)) == MAGIC:
                reason = "this is a single-file checkpoint, the format before TensorFlow 0.12"
                raise CheckpointError(f"{reason}, which pywire does not read", path)
