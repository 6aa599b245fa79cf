"""Compares two models, and orders the changes by how much they matter to the models' callers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from pathlib import Path

from pywire.compare.changes import Change, ChangeKind, Described, differences
from pywire.compare.report import count_line, count_lines
from pywire.model.message import Message
from pywire.schemas.tensorflow import GraphDef, SavedModel, TensorProto
from pywire.tensorflow.changes.adoption import adopt_names
from pywire.tensorflow.changes.folders import (
    asset_changes,
    layout_changes,
    name_changes,
    variable_changes,
)
from pywire.tensorflow.changes.node_lines import node_lines
from pywire.tensorflow.changes.objects import object_changes
from pywire.tensorflow.changes.readers import reader_changes
from pywire.tensorflow.changes.side_effects import SideEffects, sort_keras_variables
from pywire.tensorflow.changes.tensors import describe_tensor_change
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
"""Maps a field to a section of the report. The first such field in a change's path decides."""


class ModelChanges:
    """The changes between two models of the same class.

    The models are edited first, to remove the differences that mean nothing, such as generated
    numbers. Variables are compared if `checkpoints` is given, and assets if `folders` is given. In
    `checkpoints`, a model that has no variables has `None`.
    """

    def __init__(
        self,
        old: Message,
        new: Message,
        checkpoints: tuple[Checkpoint | None, Checkpoint | None] | None,
        folders: tuple[Path, Path] | None,
        max_depth: int,
    ) -> None:
        self._is_graph = isinstance(old, GraphDef)
        self._has_variables = bool(checkpoints)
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
        self._sections: dict[str, list[Change]] = {section: [] for section in _ORDER}
        for change in differences(old, new, max_depth, opaque=TensorProto):
            if isinstance(change.old or change.new, TensorProto):
                change = describe_tensor_change(change)
            self._sections[_section(change)].append(change)
        self._sections["names"] += [
            *name_changes("variable names", variables),
            *name_changes("node names", nodes),
        ]
        if checkpoints:
            self._sections["variables"] += variable_changes(*checkpoints, variables)
            self._sections["objects"] += layout_changes(*checkpoints, variables)
        if folders:
            self._sections["assets"] += asset_changes(*folders)
        self._side_effects: dict[int, str] = {}
        self._find_side_effects(graphs_in(old), after)

    def _find_side_effects(self, old: list[Graph], new: list[Graph]) -> None:
        """Record which changes only follow from other changes. `abridged` gives just their count.

        When layers or variables are added or removed, every change to the object graph counts as a
        side effect, as do changes in how variables are passed to functions. A real change could be
        missed among those, so compare the objects and the variables that each node reads
        separately, and add the differences to the section "objects".
        """
        side_effects = SideEffects(old, new, self.changes)
        for change in self.changes:
            if kind := side_effects.kind_of(change):
                self._side_effects[id(change)] = kind
        for was, now in zip(old, new, strict=False):
            have_objects = was.meta.object_graph_def and now.meta.object_graph_def
            if side_effects.has_other_objects and have_objects:
                self._sections["objects"] += object_changes(was.objects, now.objects)
            if side_effects.has_other_variables:
                self._sections["objects"] += reader_changes(was, now)

    @property
    def changes(self) -> list[Change]:
        """All the changes, in the order of the report's sections."""
        return [change for changes in self._sections.values() for change in changes]

    def abridged(self) -> list[Change]:
        """Return the changes for a person to read, with a count in place of the side effects."""
        counts = Counter(self._side_effects.values())
        old, new = ([body for g in graphs_in(m) for body in g.bodies] for m in self._models)
        return node_lines(self._real_changes(), old, new) + [
            Described("changed", kind, None, None, words=f"{count} more, which --json lists")
            for kind, count in counts.items()
        ]

    def _real_changes(self) -> list[Change]:
        return [change for change in self.changes if id(change) not in self._side_effects]

    def count_lines(self) -> Iterator[str]:
        """Yield lines that count the added, removed and changed things of each kind.

        The count of nodes includes the nodes in functions.
        """
        sections = self._sections
        if sections["names"] and len(sections["names"]) == len(self.changes):
            yield ONLY_NAMES if self._has_variables else f"{ONLY_NAMES}, in the graphs alone"
            return
        if self._is_graph:
            yield from count_lines([change for change in self.changes if change.steps])
            return
        if sections["signatures"]:
            yield count_line("signatures", _affected(sections["signatures"], "signature_def"))
        if sections["assets"]:
            yield count_line("assets", (change.kind for change in sections["assets"]))
        others = [
            c.kind
            for c in sections["other"] + sections["objects"]
            if id(c) not in self._side_effects
        ]
        if others:
            yield count_line("other fields", others)
        yield count_line("nodes", _affected(self._real_changes(), "node", "node_def"))
        yield count_line("functions", _affected(sections["functions"], "function"))
        if self._has_variables:
            yield count_line("variables", (change.kind for change in sections["variables"]))


def graphs_in(model: Message) -> list[Graph]:
    """Return the graphs of a model. Unlike `graphs_of`, this accepts an empty SavedModel."""
    return [] if isinstance(model, SavedModel) and not model.meta_graphs else graphs_of(model)


def _section(change: Change) -> str:
    names = (field.name for field, _ in change.steps if field)
    return next((_FIELDS[name] for name in names if name in _FIELDS), "other")


def _affected(changes: list[Change], *fields: str) -> Iterator[ChangeKind]:
    """Yield "added", "removed" or "changed" once for each element of `fields` that has a change."""
    elements: dict[Hashable, ChangeKind] = {}
    for change in changes:
        steps = [(field.name if field else None, key) for field, key in change.steps]
        for depth, (name, _) in enumerate(steps, 1):
            if name in fields:
                elements[tuple(steps[:depth])] = change.kind if depth == len(steps) else "changed"
                break
    return iter(elements.values())
