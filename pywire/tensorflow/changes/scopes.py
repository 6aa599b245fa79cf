"""Pairs the nodes of two graphs or functions whose layers have been renamed.

A node's name is a series of scopes, such as `sequential/dense_1/MatMul`. Scopes are paired from the
outside in, so all the nodes of a layer stay with that layer.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TypeAlias

Hints: TypeAlias = dict[str, dict[str, None]]
"""Maps each part of an old variable name to the new parts that replace it, as an ordered set.

If `dense/kernel` became `dense_2/kernel`, then `dense` maps to `{"dense_2": None}`.
"""

_Tree: TypeAlias = dict[str, "_Tree"]

_NUMBER = re.compile(r"_\d+(?![^_/])")


def without_numbers(name: str) -> str:
    """Remove the numbers that keep a name unique: `model_1/dense_2` gives `model/dense`."""
    return _NUMBER.sub("", name)


def in_numeric_order(name: str) -> list[tuple[int, str]]:
    """Return a sort key with which `dense_9` comes before `dense_10`."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", name)]


def hints_from(variables: dict[str, str]) -> Hints:
    """Return the new names of layers, as far as the old and new names of `variables` show them."""
    hints: Hints = {}
    for old, new in variables.items():
        for was, now in zip(reversed(old.split("/")), reversed(new.split("/")), strict=False):
            hints.setdefault(was, {})[now] = None
    return hints


def pair_nodes(old: list[str], new: list[str], hints: Hints) -> dict[str, str]:
    """Map each old node name that should change to its new name."""
    names = {}
    pending = [("", "", _tree(old), _tree(new))]
    for old_scope, new_scope, before, after in pending:
        parts = _pair_parts(before, after, hints)
        taken = set(parts.values())
        for part, inside in before.items():
            new_part = parts.get(part, f"{part} (old)" if part in taken else part)
            was, now = old_scope + part, new_scope + new_part
            names[was] = now
            if inside:
                pending.append((f"{was}/", f"{now}/", inside, after.get(new_part, {})))
    return {name: names[name] for name in old if names[name] != name}


def _tree(names: Iterable[str]) -> _Tree:
    root: _Tree = {}
    for name in names:
        scope = root
        for part in name.split("/"):
            scope = scope.setdefault(part, {})
    return root


def _pair_parts(old: _Tree, new: _Tree, hints: Hints) -> dict[str, str]:
    """Pair the direct children of an old scope and a new scope.

    The hints are used first, then the order of the children's numbers, and last equal names.
    """
    pairs: dict[str, str] = {}
    free = set(new)

    def pair(was: str, now: str) -> None:
        if was not in pairs and now in free:
            pairs[was] = now
            free.remove(now)

    for part in old:
        hinted = hints.get(part, {})
        if part in hinted and part in new:
            pair(part, part)
            continue
        for other in hinted:
            pair(part, other)
    # Layers that have no variables, such as `re_lu_3`, are numbered in the order they were made.
    kinds: dict[str, tuple[list[str], list[str]]] = {}
    old_scopes = [part for part in old if old[part] and part not in pairs]
    new_scopes = [part for part in free if new[part]]
    for side, scopes in enumerate((old_scopes, new_scopes)):
        for part in sorted(scopes, key=in_numeric_order):
            kinds.setdefault(without_numbers(part), ([], []))[side].append(part)
    for before, after in kinds.values():
        if len(before) == len(after) or set(before).isdisjoint(after):
            for was, now in zip(before, after, strict=False):
                pair(was, now)
    for part in old:
        pair(part, part)
    return pairs
