"""Which files make up the checkpoint that a path stands for.

A checkpoint is `PREFIX.index` and its shards, `PREFIX.data-00000-of-00002` and so on.
"""

from __future__ import annotations

import errno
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


def find_index(path: Path) -> Path:
    """The index for a prefix, a file of a checkpoint, a training folder or a SavedModel."""
    if index := existing(Path(f"{path}.index")):
        return index
    if path.is_dir():
        return _index_in(path)
    if path.is_file() and path.name.lower() in (_STATE_FILE, *MODEL_FILES.values()):
        return _index_in(path.parent)
    if index := existing(Path(_SUFFIX.sub(".index", str(path)))):
        return _require_index(index)
    raise FileNotFoundError(errno.ENOENT, "there is no such checkpoint", str(path))


def shard_path(index: Path, number: int, count: int) -> Path:
    """Where a shard is or, if it is missing, where it should be."""
    path = index.with_name(f"{index.name[: -len('.index')]}.data-{number:05}-of-{count:05}")
    return existing(path) or path


def _index_in(folder: Path) -> Path:
    if any(existing(folder / name) for name in MODEL_FILES.values()):
        if index := saved_model_index(folder):
            return index
        raise CheckpointError("this SavedModel has no variables/variables.index", folder)
    state = existing(folder / _STATE_FILE)
    if state and state.is_file():
        return _latest(state)
    indexes = [path for path in sorted(folder.iterdir()) if path.suffix.lower() == ".index"]
    if len(indexes) == 1:
        return indexes[0]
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
    raise CheckpointError(f"its latest checkpoint, {shown(prefix)}, is missing", state)


def _require_index(path: Path) -> Path:
    if path.suffix.lower() == ".index":
        return path
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(MAGIC), 0))
        if file.read(len(MAGIC)) == MAGIC:
            reason = "this is a single-file checkpoint from before TensorFlow 0.12, another format"
            raise CheckpointError(reason, path)
    raise CheckpointError("expected a checkpoint, a training folder or a SavedModel folder", path)
