"""Recognises the paths of checkpoints, and finds the checkpoint that belongs to a `.meta` file."""

from __future__ import annotations

import os
import re
from pathlib import Path

from pywire.files.paths import MODEL_FILES
from pywire.tensorflow.graphs.model_folder import find_in_any_case

_CHECKPOINT_FILE = re.compile(r"\.(index|data-\d+-of-\d+)$", re.IGNORECASE)


def as_path(source: object) -> Path | None:
    """Return `source` as a `Path`, or `None` if it is an open file or a message."""
    return Path(os.fsdecode(source)) if isinstance(source, (str, os.PathLike)) else None


def names_checkpoint(source: object) -> bool:
    """Return whether `source` is a checkpoint's prefix, one of its files, or a training folder."""
    path = as_path(source)
    if path is None:
        return False
    if os.path.isdir(path):
        names = {name.lower() for name in os.listdir(path)}
        has_checkpoint = "checkpoint" in names or any(map(_CHECKPOINT_FILE.search, names))
        return has_checkpoint and names.isdisjoint(MODEL_FILES.values())
    if os.path.exists(path):
        return bool(_CHECKPOINT_FILE.search(path.name))
    return bool(find_in_any_case(Path(f"{path}.index")))


def index_beside(source: object) -> Path | None:
    """Return `PREFIX.index` if `source` is `PREFIX.meta` and that index exists, or else `None`."""
    path = as_path(source)
    if path is None or path.suffix.lower() != ".meta":
        return None
    return find_in_any_case(path.with_suffix(".index"))
