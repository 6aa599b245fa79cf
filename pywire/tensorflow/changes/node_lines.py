"""Shortens the list of differences between two models' nodes, so that a person can read it.

A node inside a function is named `function:node`. A layer here means a name scope that was added
or removed as a whole, such as `dense` for the nodes `dense/kernel` and `dense/bias`.
"""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

from pywire.compare.changes import Change, Described, step_text
from pywire.errors import counted
from pywire.schemas.tensorflow import FunctionDef, NodeDef
from pywire.tensorflow.graphs.models import Body

_MOST_NODES = 20
"""If more nodes than this were added or removed, the nodes of one layer share a line."""

_MOST_WORDS = 6


class _NodeLocation(NamedTuple):
    """Where a changed node is."""

    prefix: str
    """The `prefix` of the node's `Body`."""
    name: str
    in_function: bool
    rest: str
    """The field path of the change within the node, after a dot. It is empty for a whole node."""


def node_lines(changes: list[Change], old: list[Body], new: list[Body]) -> list[Change]:
    """Return `changes` with each change of a node or a function shortened to one line.

    `old` and `new` are the main graphs and the functions of the two models.
    """
    places = [_locate(change) for change in changes]
    whole = [(c, p) for c, p in zip(changes, places, strict=True) if p and not p.rest]
    layers = _layers(whole, old, new) if len(whole) > _MOST_NODES else {}
    lines: list[Change] = []
    for change, place in zip(changes, places, strict=True):
        layer, members = layers.get(id(change), ("", []))
        if isinstance(function := change.old or change.new, FunctionDef):
            lines.append(_summary(change, change.path, function.node_def))
        elif place is None:
            lines.append(change)
        elif len(members) < 2:
            lines.append(_short(change, place))
        elif change is members[0]:
            lines.append(_summary(change, f"{layer}/*", [each.old or each.new for each in members]))
    return lines


def _summary(change: Change, path: str, nodes: list[NodeDef]) -> Change:
    """Return one change that stands for all the nodes of a layer or of a function."""
    ops = list(dict.fromkeys(node.op for node in nodes))
    count = counted(len(nodes), "node")
    return Described(change.kind, path, None, None, words=f"{count} ({_first_few(ops)})")


def _first_few(words: list[str]) -> str:
    text = ", ".join(words[:_MOST_WORDS])
    return f"{text}, ..." if len(words) > _MOST_WORDS else text


def _locate(change: Change) -> _NodeLocation | None:
    """Return which node a change is in.

    Returns `None` if the change is not in a node, or if the node or its function is identified by
    its position in a list and not by its name.
    """
    prefix = ""
    for depth, (field, key) in enumerate(change.steps, 1):
        name = field.name if field else ""
        if name == "meta_graphs" and key:
            prefix = f"meta_graphs[{key}]:"
        elif name in ("function", "node", "node_def") and not isinstance(key, str):
            return None
        elif name == "function":
            prefix += f"{key}:"
        elif field and field.message is NodeDef:
            rest = "".join(f".{step_text(*step)}" for step in change.steps[depth:])
            return _NodeLocation(prefix, key, name == "node_def", rest)
    return None


def _short(change: Change, place: _NodeLocation) -> Change:
    path = place.prefix + place.name + place.rest if place.in_function else change.path
    if place.rest:
        return dataclasses.replace(change, path=path)
    node = change.old or change.new
    return Described(change.kind, path, None, None, words=f"{node.op}({_first_few(node.input)})")


def _layers(
    nodes: list[tuple[Change, _NodeLocation]], old: list[Body], new: list[Body]
) -> dict[int, tuple[str, list[Change]]]:
    """Group added and removed nodes by the widest name scope that was added or removed as a whole.

    The result maps the `id` of each change to its scope and to all the changes in that scope.
    """
    scopes_without = {"added": _all_scopes(old), "removed": _all_scopes(new)}
    members: dict[tuple[str, str], list[Change]] = {}
    layers = {}
    for change, place in nodes:
        for scope in _scopes(place.prefix, place.name):
            if scope not in scopes_without[change.kind]:
                group = members.setdefault((change.kind, scope), [])
                group.append(change)
                layers[id(change)] = scope, group
                break
    return layers


def _all_scopes(bodies: list[Body]) -> set[str]:
    return {s for body in bodies for node in body.nodes for s in _scopes(body.prefix, node.name)}


def _scopes(prefix: str, name: str) -> list[str]:
    """Return the scopes that a node is in. For `a/b/c`, those are `a`, `a/b` and `a/b/c`."""
    return [prefix + name[:end] for end, char in enumerate(f"{name}/") if char == "/"]
