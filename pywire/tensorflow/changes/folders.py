"""What differs between the folders of two SavedModels, beside their messages."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pywire.compare.changes import Change, Described, Kind
from pywire.errors import subscript
from pywire.files.chunks import CHUNK
from pywire.tensorflow.changes.bookkeeping import sort_encoded_variables
from pywire.tensorflow.changes.tensors import described
from pywire.tensorflow.checkpoints.reader import Checkpoint
from pywire.tensorflow.checkpoints.variables import OBJECT_GRAPH, by_name
from pywire.tensorflow.graphs.model_folder import ASSETS, files_of


def variable_changes(old: Checkpoint | None, new: Checkpoint | None) -> Iterator[Change]:
    """By the variables' own names. Each is read, so that damage cannot pass for no change."""
    sides = [each and by_name(each) for each in (old, new)]
    for name in sorted({name for side in sides for name in side or ()}):
        before, after = (side.tensor(name) if side and name in side else None for side in sides)
        if before != after:
            path = f"variables{subscript(name)}"
            yield described(Change(_kind(before, after), path, before, after))


def layout_changes(old: Checkpoint | None, new: Checkpoint | None) -> Iterator[Change]:
    """A change in which object of the model gets which variable."""
    before, after = (
        each.tensor(OBJECT_GRAPH) if each and OBJECT_GRAPH in each else None for each in (old, new)
    )
    for tensor in filter(None, (before, after)):
        sort_encoded_variables(tensor)
    if before != after:
        words = "the checkpoint has other objects, keys or names"
        yield Described(_kind(before, after), OBJECT_GRAPH, None, None, words=words)


def asset_changes(old: Path, new: Path) -> Iterator[Change]:
    """Files are compared by their content."""
    sides = [
        {name: _digest(path) for name, path in files_of(folder, *ASSETS).items()}
        for folder in (old, new)
    ]
    for name in sorted({*sides[0], *sides[1]}):
        before, after = (side.get(name) for side in sides)
        if before != after:
            texts = [
                f"<{d['bytes']} bytes, sha256 {d['sha256'][:8]}>" for d in (before, after) if d
            ]
            yield Described(_kind(before, after), name, before, after, words=" -> ".join(texts))


def _digest(path: Path) -> dict[str, Any]:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            digest.update(chunk)
        return {"bytes": file.tell(), "sha256": digest.hexdigest()}


def _kind(old: object, new: object) -> Kind:
    return "added" if old is None else "removed" if new is None else "changed"
