"""Which files make up the checkpoint that a path stands for.

A checkpoint is `PREFIX.index` and its shards, `PREFIX.data-00000-of-00002` and so on.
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
from pywire.tensorflow.errors import CheckpointError, blame
from pywire.tensorflow.graphs.model_folder import existing, saved_model_index

_STATE_FILE = "checkpoint"
_SUFFIX = re.compile(r"\.(index|meta|data-\d+-of-\d+)$", re.IGNORECASE)
_OLD_SHARD = re.compile(r"-[\d?]+-of-\d+$")
"""How the shards of a single-file checkpoint end. A state file has `?????` for the number."""


def find_index(path: Path) -> Path:
    """The index for a prefix, a file of a checkpoint, a training folder or a SavedModel."""
    if index := existing(Path(f"{path}.index")):
        return index
    if path.is_dir():
        return _index_in(path)
    if path.is_file() and path.name.lower() in (_STATE_FILE, *MODEL_FILES.values()):
        return _index_in(path.parent)
    if index := existing(Path(_SUFFIX.sub(".index", str(path)))):
        if index.suffix.lower() == ".index":
            return index
        _refuse_single_file([index])
        reason = "expected a checkpoint, a training folder or a SavedModel folder"
        raise CheckpointError(reason, index)
    _refuse_single_file(_files_named(Path(_SUFFIX.sub("", str(path)))))
    raise FileNotFoundError(errno.ENOENT, "there is no such checkpoint", str(path))


def shard_path(index: Path, number: int, count: int) -> Path:
    """Where a shard is or, if it is missing, where it should be."""
    path = index.with_name(f"{index.name[: -len('.index')]}.data-{number:05}-of-{count:05}")
    return existing(path) or path


def _index_in(folder: Path) -> Path:
    if any(existing(folder / name) for name in MODEL_FILES.values()):
        if index := saved_model_index(folder):
            return index
        _refuse_single_file(_files_named(folder / "variables/variables"))
        raise CheckpointError("this SavedModel has no variables/variables.index", folder)
    state = existing(folder / _STATE_FILE)
    if state and state.is_file():
        return _latest(state)
    indexes = [path for path in sorted(folder.iterdir()) if path.suffix.lower() == ".index"]
    if len(indexes) == 1:
        return indexes[0]
    if not indexes:
        _refuse_single_file(sorted(folder.iterdir()))
    found = (
        f"{len(indexes)} checkpoints; name one, such as {indexes[0].stem}" if indexes else "none"
    )
    raise CheckpointError(f"expected a checkpoint in this folder, found {found}", folder)


def _latest(state: Path) -> Path:
    """The folder may be a copy, so a file in it comes before an absolute path to the original."""
    with blame(state):
        prefix = load(CheckpointState, state, format="text").model_checkpoint_path
    windows = PureWindowsPath(prefix)  # It takes both kinds of slash.
    if not windows.name:
        raise CheckpointError("it names no checkpoint", state)
    places = [state.parent / PurePosixPath(prefix), state.parent / windows.name]
    for place in reversed(places) if windows.anchor else places:
        if index := existing(Path(f"{place}.index")):
            return index
        _refuse_single_file(_files_named(place))
    raise CheckpointError(f"its latest checkpoint, {shown(prefix)}, is missing", state)


def _files_named(prefix: Path) -> list[Path]:
    """The files that a single-file checkpoint with this prefix would have: one for each shard."""
    name = _OLD_SHARD.sub("", prefix.name).lower()
    siblings = sorted(prefix.parent.iterdir()) if os.path.isdir(prefix.parent) else []
    return [path for path in siblings if _OLD_SHARD.sub("", path.name).lower() == name]


def _refuse_single_file(paths: list[Path]) -> None:
    """Raise if one of some files is a checkpoint of the old format, which ends as an index does."""
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - len(MAGIC), 0))
            if file.read(len(MAGIC)) == MAGIC:
                reason = "this is a single-file checkpoint, the format before TensorFlow 0.12"
                raise CheckpointError(f"{reason}, which pywire does not read", path)
