"""Which files on a disk go with the path that names one side of a comparison."""

from __future__ import annotations

import os
import re
from pathlib import Path

from pywire.files.paths import MODEL_FILES
from pywire.tensorflow.graphs.model_folder import existing

_CHECKPOINT_FILE = re.compile(r"\.(index|data-\d+-of-\d+)$", re.IGNORECASE)


def as_path(source: object) -> Path | None:
    """`source` as a `Path`, or `None` if it is an open file or a message."""
    return Path(os.fsdecode(source)) if isinstance(source, (str, os.PathLike)) else None


def names_checkpoint(source: object) -> bool:
    """Whether `source` is the prefix of a checkpoint, one of its files, or a training folder."""
    path = as_path(source)
    if path is None:
        return False
    if os.path.isdir(path):
        names = {name.lower() for name in os.listdir(path)}
        has_checkpoint = "checkpoint" in names or any(map(_CHECKPOINT_FILE.search, names))
        return has_checkpoint and names.isdisjoint(MODEL_FILES.values())
    if os.path.exists(path):
        return bool(_CHECKPOINT_FILE.search(path.name))
    return bool(existing(Path(f"{path}.index")))


def index_beside(source: object) -> Path | None:
    """For `PREFIX.meta`, the file `PREFIX.index` that a saver wrote with it, if that is there."""
    path = as_path(source)
    if path is None or path.suffix.lower() != ".meta":
        return None
    return existing(path.with_suffix(".index"))
