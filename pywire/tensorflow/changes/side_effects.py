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
from pywire.tensorflow.graphs.topology import find_saver

_KERAS_SET = "_all_variables"

_FUNCTION_ARGUMENT_PATH = re.compile(
    r"""\]\.(signature\.(input_arg|control_output)|arg_attr|control_ret)\[
    |\.attr\["(Tin|_read_only_resource_inputs)"\]""",
    re.VERBOSE,
)
_RECORDED_SHAPE = re.compile(r'\.attr\["_(in|out)put_shapes"\]|\]\.handle_data\[\d+\]\.shape')
_CALL_INPUT = re.compile(r'(PartitionedCall|NoOp)(_\d+)?"\]\.input\[\d+\]$')


def sort_keras_variables(graph: Graph) -> None:
    """Sort the set of all variables that Keras stores, whose order differs in each export."""
    if _sort_set(graph.objects):
        for node in graph.main.nodes:
            if node.op == "Const" and (tensor := constant_of(node)):
                sort_encoded_variables(tensor)


def sort_encoded_variables(tensor: TensorProto) -> None:
    """Sort Keras's set of all variables, if `tensor` holds an encoded object graph."""
    if len(tensor.string_val) == 1 and _KERAS_SET.encode() in tensor.string_val[0]:
        with suppress(DecodeError):
            objects = decode(TrackableObjectGraph, tensor.string_val[0])
            if _sort_set(objects):
                tensor.string_val = [encode(objects)]


def _sort_set(objects: SavedObjectGraph | TrackableObjectGraph) -> bool:
    """Sort Keras's set of all variables, and return whether the object graph has that set."""
    if not objects.nodes:
        return False
    for edge in objects.nodes[0].children:
        if edge.local_name == _KERAS_SET and 0 <= edge.node_id < len(objects.nodes):
            children = objects.nodes[edge.node_id].children
            for child, node_id in zip(children, sorted(c.node_id for c in children), strict=True):
                child.node_id = node_id
            return True
    return False


class SideEffects:
    """Recognises the side effects of adding or removing a layer, and of renaming an input."""

    def __init__(self, old: list[Graph], new: list[Graph], changes: list[Change]) -> None:
        values = (change.old or change.new for change in changes)
        ops = {value.op for value in values if isinstance(value, NodeDef)}
        self._has_other_nodes = bool(ops)
        self.has_other_variables = bool(ops & VARIABLE_OPS)
        counts_differ = list(map(object_count, old)) != list(map(object_count, new))
        self.has_other_objects = self.has_other_variables or (
            self._has_other_nodes and counts_differ
        )
        self._inputs = [pair for a, b in zip(old, new, strict=False) for pair in _inputs(a, b)]
        self._saver: set[tuple[str, str]] = set()
        if self.has_other_objects:
            for nodes, functions in map(find_saver, old + new):
                self._saver |= {("node", name) for name in nodes}
                self._saver |= {("function", name) for name in functions}

    def kind_of(self, change: Change) -> str | None:
        """Return the kind of side effect that a change is, or `None` for a real change."""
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
            return None  # Arguments are passed by position, so a new order is a real change.
        passed = change.kind in ("added", "removed") and _CALL_INPUT.search(change.path)
        if passed or _FUNCTION_ARGUMENT_PATH.search(change.path):
            return "variables passed to functions"
        return None


def _inputs(old: Graph, new: Graph) -> Iterator[tuple[str, str] | tuple[bytes, bytes]]:
    """Yield the old and new name of each renamed input, once as text and once as bytes.

    An input counts as renamed if its signature lost exactly one input and gained exactly one.
    """
    for key in old.meta.signature_def.keys() & new.meta.signature_def.keys():
        before, after = (set(graph.meta.signature_def[key].inputs) for graph in (old, new))
        if len(before - after) == len(after - before) == 1:
            (was,), (now,) = before - after, after - before
            yield was, now
            yield was.encode(), now.encode()
