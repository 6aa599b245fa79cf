"""What changed between two models, in the order in which it matters to those who call them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from pathlib import Path

from pywire.compare.changes import Change, ChangeKind, Described, differences
from pywire.compare.report import count_line, count_lines
from pywire.model.message import Message
from pywire.schemas.tensorflow import GraphDef, SavedModel, TensorProto
from pywire.tensorflow.changes.adoption import adopt_names
from pywire.tensorflow.changes.bookkeeping import Consequences, sort_keras_variables
from pywire.tensorflow.changes.folders import (
    asset_changes,
    layout_changes,
    renamed,
    variable_changes,
)
from pywire.tensorflow.changes.node_lines import node_lines
from pywire.tensorflow.changes.objects import object_changes
from pywire.tensorflow.changes.readers import reader_changes
from pywire.tensorflow.changes.tensors import described
from pywire.tensorflow.changes.variable_pairs import (
    declared_variables,
    pair_variables,
    stored_variables,
)
from pywire.tensorflow.checkpoints.reader import Checkpoint
from pywire.tensorflow.graphs.models import Graph, graphs_of

ONLY_NAMES = "only names differ"

_ORDER = ["signatures", "variables", "assets", "nodes", "functions", "other", "objects", "names"]
_FIELDS = {
    "signature_def": "signatures",
    "node": "nodes",
    "function": "functions",
    "object_graph_def": "objects",
}
"""The part that a change is in is told by the first of these fields in its path."""


class ModelChanges:
    """Compares two models of one class. What differs by chance is first made equal in them.

    With `checkpoints`, their variables are compared too, and with `folders`, their assets. The
    checkpoint of a model that has no variables is `None`.
    """

    def __init__(
        self,
        old: Message,
        new: Message,
        checkpoints: tuple[Checkpoint | None, Checkpoint | None] | None,
        folders: tuple[Path, Path] | None,
        max_depth: int,
    ) -> None:
        self._is_graph, self._has_variables = isinstance(old, GraphDef), bool(checkpoints)
        before, after = graphs_in(old), graphs_in(new)
        variables: dict[str, str] = {}
        if checkpoints:
            variables = pair_variables(*map(stored_variables, checkpoints))
        elif before and after:
            variables = pair_variables(declared_variables(before[0]), declared_variables(after[0]))
        nodes: dict[str, str] = {}
        for was, now in zip(before, after, strict=False):
            nodes |= adopt_names(was, now, variables)
        self._models = old, new
        for graph in before + after:
            sort_keras_variables(graph)
        self._parts: dict[str, list[Change]] = {part: [] for part in _ORDER}
        for change in differences(old, new, max_depth, opaque=TensorProto):
            is_tensor = isinstance(change.old or change.new, TensorProto)
            self._parts[_part(change)].append(described(change) if is_tensor else change)
        self._parts["names"] += [
            *renamed("variable names", variables),
            *renamed("node names", nodes),
        ]
        if checkpoints:
            self._parts["variables"] += variable_changes(*checkpoints, variables)
            self._parts["objects"] += layout_changes(*checkpoints, variables)
        if folders:
            self._parts["assets"] += asset_changes(*folders)
        self._folded: dict[int, str] = {}
        self._fold(graphs_in(old), after)

    def _fold(self, old: list[Graph], new: list[Graph]) -> None:
        """Find the changes to count and not to show, and then the real changes among those."""
        consequences = Consequences(old, new, self.changes)
        for change in self.changes:
            if kind := consequences.kind_of(change):
                self._folded[id(change)] = kind
        for was, now in zip(old, new, strict=False):
            objects = was.meta.object_graph_def, now.meta.object_graph_def
            if consequences.has_other_objects and objects[0] and objects[1]:
                self._parts["objects"] += object_changes(objects[0], objects[1])
            if consequences.has_other_variables:
                self._parts["objects"] += reader_changes(was, now)

    @property
    def changes(self) -> list[Change]:
        """All of them, part by part."""
        return [change for changes in self._parts.values() for change in changes]

    def abridged(self) -> list[Change]:
        """The changes for people to read. Those that only follow from others are counted."""
        counts = Counter(self._folded.values())
        old, new = ([body for g in graphs_in(m) for body in g.bodies] for m in self._models)
        return node_lines(self._unfolded(), old, new) + [
            Described("changed", kind, None, None, words=f"{count} more, which --json lists")
            for kind, count in counts.items()
        ]

    def _unfolded(self) -> list[Change]:
        return [change for change in self.changes if id(change) not in self._folded]

    def count_lines(self) -> Iterator[str]:
        """How many things of each kind were affected. Nodes include those in functions."""
        parts = self._parts
        if parts["names"] and len(parts["names"]) == len(self.changes):
            yield ONLY_NAMES if self._has_variables else f"{ONLY_NAMES}, in the graphs alone"
            return
        if self._is_graph:
            yield from count_lines([change for change in self.changes if change.steps])
            return
        if parts["signatures"]:
            yield count_line("signatures", _affected(parts["signatures"], "signature_def"))
        if parts["assets"]:
            yield count_line("assets", (change.kind for change in parts["assets"]))
        if others := [
            c.kind for c in parts["other"] + parts["objects"] if id(c) not in self._folded
        ]:
            yield count_line("other fields", others)
        yield count_line("nodes", _affected(self._unfolded(), "node", "node_def"))
        yield count_line("functions", _affected(parts["functions"], "function"))
        if self._has_variables:
            yield count_line("variables", (change.kind for change in parts["variables"]))


def graphs_in(model: Message) -> list[Graph]:
    """The graphs of a model. In a comparison, an empty file is a SavedModel with no graph."""
    return [] if isinstance(model, SavedModel) and not model.meta_graphs else graphs_of(model)


def _part(change: Change) -> str:
    names = (field.name for field, _ in change.steps if field)
    return next((_FIELDS[name] for name in names if name in _FIELDS), "other")


def _affected(changes: list[Change], *fields: str) -> Iterator[ChangeKind]:
    """What happened to each element of these fields that has a change in it."""
    elements: dict[Hashable, ChangeKind] = {}
    for change in changes:
        steps = [(field and field.name, key) for field, key in change.steps]
        for depth, (name, _) in enumerate(steps, 1):
            if name in fields:
                elements[tuple(steps[:depth])] = change.kind if depth == len(steps) else "changed"
                break
    return iter(elements.values())
