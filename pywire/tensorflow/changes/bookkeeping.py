"""Recognises changes in a SavedModel that are only side effects of other changes.

For example, adding a layer also changes the nodes that save and restore variables.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from pywire import decode, encode
from pywire.compare.changes import Change
from pywire.errors import DecodeError
from pywire.schemas.tensorflow import NodeDef, SavedObjectGraph, TensorProto, TrackableObjectGraph
from pywire.tensorflow.changes.objects import object_count
from pywire.tensorflow.checkpoints.variables import OBJECT_GRAPH
from pywire.tensorflow.graphs.models import VARIABLE_OPS, Graph, constant_of
from pywire.tensorflow.graphs.topology import plumbing

_KERAS_SET = "_all_variables"

_PASSING = re.compile(
    r"""\]\.(signature\.(input_arg|control_output)|arg_attr|control_ret)\[
    |\.attr\["(Tin|_read_only_resource_inputs)"\]""",
    re.VERBOSE,
)
_RECORDED_SHAPE = re.compile(r'\.attr\["_(in|out)put_shapes"\]|\]\.handle_data\[\d+\]\.shape')
_CALL_INPUT = re.compile(r'(PartitionedCall|NoOp)(_\d+)?"\]\.input\[\d+\]$')


def sort_keras_variables(graph: Graph) -> None:
    """Keras lists a set of all variables, in another order each time. Give it one order."""
    if graph.meta.object_graph_def and _sort_set(graph.meta.object_graph_def):
        for node in graph.main.nodes:
            if node.op == "Const" and (tensor := constant_of(node)):
                sort_encoded_variables(tensor)


def sort_encoded_variables(tensor: TensorProto) -> None:
    """The same, if this is the string that holds the objects of a checkpoint."""
    if len(tensor.string_val) == 1 and _KERAS_SET.encode() in tensor.string_val[0]:
        with suppress(DecodeError):
            objects = decode(TrackableObjectGraph, tensor.string_val[0])
            if _sort_set(objects):
                tensor.string_val = [encode(objects)]


def _sort_set(objects: SavedObjectGraph | TrackableObjectGraph) -> bool:
    for edge in objects.nodes[0].children if objects.nodes else ():
        if edge.local_name == _KERAS_SET and 0 <= edge.node_id < len(objects.nodes):
            children = objects.nodes[edge.node_id].children
            for child, node_id in zip(children, sorted(c.node_id for c in children), strict=True):
                child.node_id = node_id
            return True
    return False


class Consequences:
    """Tells the changes that only follow from a new or lost layer, or from a renamed input."""

    def __init__(self, old: list[Graph], new: list[Graph], changes: list[Change]) -> None:
        values = (change.old or change.new for change in changes)
        ops = {value.op for value in values if isinstance(value, NodeDef)}
        self._has_other_nodes = bool(ops)
        self.has_other_variables = bool(ops & VARIABLE_OPS)
        object_counts = [list(map(object_count, graphs)) for graphs in (old, new)]
        self.has_other_objects = self.has_other_variables or (
            self._has_other_nodes and object_counts[0] != object_counts[1]
        )
        self._inputs = [pair for a, b in zip(old, new, strict=False) for pair in _inputs(a, b)]
        self._saver: set[tuple[str, str]] = set()
        for nodes, functions in map(plumbing, old + new if self.has_other_objects else []):
            self._saver |= {("node", name) for name in nodes}
            self._saver |= {("function", name) for name in functions}

    def kind_of(self, change: Change) -> str | None:
        """A name for the consequence that a change is, if it is one."""
        steps = {(field.name, key) for field, key in change.steps if field}
        in_objects = ("object_graph_def", None) in steps or change.path == OBJECT_GRAPH
        if self.has_other_objects and in_objects:
            return "object graph"
        # If no variable was added or removed, the only side effects on the save and restore nodes
        # are new values of constants, which hold the checkpoint's keys and object graph.
        if steps & self._saver and (self.has_other_variables or ("attr", "value") in steps):
            return "save and restore"
        if self._has_other_nodes and _RECORDED_SHAPE.search(change.path):
            return "recorded shapes"
        is_label = in_objects or ("attr", "_user_specified_name") in steps
        if is_label and (change.old, change.new) in self._inputs:
            return "mentions of the renamed input"
        if not self.has_other_variables:
            return None
        if change.kind == "moved" and ".input_arg[" in change.path:
            return None  # Inputs go by position, so another order computes something else.
        passed = change.kind in ("added", "removed") and _CALL_INPUT.search(change.path)
        return "variables passed to functions" if passed or _PASSING.search(change.path) else None


def _inputs(old: Graph, new: Graph) -> Iterator[tuple[str, str] | tuple[bytes, bytes]]:
    """The old and new name of each signature's only renamed input, as text and as bytes."""
    for key in old.meta.signature_def.keys() & new.meta.signature_def.keys():
        before, after = (set(graph.meta.signature_def[key].inputs) for graph in (old, new))
        if len(before - after) == len(after - before) == 1:
            (was,), (now,) = before - after, after - before
            yield was, now
            yield was.encode(), now.encode()
