"""Compares the checkpoints and the assets of two models."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pywire.compare.changes import Change, ChangeKind, Described
from pywire.errors import subscript
from pywire.files.raw_bytes.chunks import CHUNK
from pywire.tensorflow.changes.renaming import relabel_encoded_variables, variable_labels
from pywire.tensorflow.changes.side_effects import sort_encoded_variables
from pywire.tensorflow.changes.tensors import describe_tensor_change
from pywire.tensorflow.checkpoints.reader import Checkpoint
from pywire.tensorflow.checkpoints.variables import OBJECT_GRAPH, by_variable_name
from pywire.tensorflow.graphs.model_folder import ASSETS, list_folder


def variable_changes(
    old: Checkpoint | None, new: Checkpoint | None, pairs: dict[str, str]
) -> Iterator[Change]:
    """Yield a change for each variable that was added, removed or changed.

    `pairs` maps the old name to the new name for each variable that both models have. Every
    variable is read, so that a damaged checkpoint raises an error and is not reported as equal.
    """
    before, after = (by_variable_name(each) if each else None for each in (old, new))
    old_names = {now: was for was, now in pairs.items()}
    rows: list[tuple[str, str | None, str | None]]
    rows = [(name, name, None) for name in before or () if name not in pairs]
    rows += [(name, old_names.get(name), name) for name in after or ()]
    for name, old_name, new_name in sorted(rows, key=lambda row: row[0]):
        was = before.tensor(old_name) if before and old_name is not None else None
        now = after.tensor(new_name) if after and new_name is not None else None
        if was != now:
            yield describe_tensor_change(
                Change(_kind(was, now), f"variables{subscript(name)}", was, now)
            )


def name_changes(path: str, names: dict[str, str]) -> Iterator[Change]:
    """Yield a single change for all the names that differ, or nothing if no name differs.

    The change's `old` and `new` are lists of names in matching order.
    """
    old = sorted(name for name in names if names[name] != name)
    if old:
        new = [names[name] for name in old]
        words = f"{old[0]} -> {new[0]}"
        if len(old) > 1:
            words += f" and {len(old) - 1} more, which --json lists"
        yield Described("changed", path, old, new, words=words)


def layout_changes(
    old: Checkpoint | None, new: Checkpoint | None, pairs: dict[str, str]
) -> Iterator[Change]:
    """Yield a change if the checkpoints' object graphs, which assign keys to variables, differ."""
    before, after = (
        each.tensor(OBJECT_GRAPH) if each and OBJECT_GRAPH in each else None for each in (old, new)
    )
    if before:
        relabel_encoded_variables(before, variable_labels(pairs))
    for tensor in filter(None, (before, after)):
        sort_encoded_variables(tensor)
    if before != after:
        words = "the checkpoint has other objects, keys or names"
        yield Described(_kind(before, after), OBJECT_GRAPH, None, None, words=words)


def asset_changes(old: Path, new: Path) -> Iterator[Change]:
    """Yield a change for each asset whose content differs, and each link whose target differs."""
    sides = _assets(old), _assets(new)
    for name in sorted({*sides[0], *sides[1]}):
        before, after = (side.get(name) for side in sides)
        if before != after:
            words = " -> ".join(_asset_text(facts) for facts in (before, after) if facts)
            yield Described(_kind(before, after), name, before, after, words=words)


def _assets(folder: Path) -> dict[str, dict[str, Any]]:
    files, links = list_folder(folder, *ASSETS)
    digests = {name: _digest(path) for name, path in files.items()}
    return digests | {name: {"link": target} for name, target in links.items()}


def _asset_text(facts: dict[str, Any]) -> str:
    if "link" in facts:
        return f"<a link to {facts['link']}>"
    return f"<{facts['bytes']} bytes, sha256 {facts['sha256'][:8]}>"


def _digest(path: Path) -> dict[str, Any]:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            digest.update(chunk)
        return {"bytes": file.tell(), "sha256": digest.hexdigest()}


def _kind(old: object, new: object) -> ChangeKind:
    if old is None:
        return "added"
    return "removed" if new is None else "changed"
