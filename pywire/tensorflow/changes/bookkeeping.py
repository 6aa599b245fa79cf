"""The parts of a SavedModel that only keep track of its variables, as a comparison treats them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

from pywire import decode, encode
from pywire.compare.changes import Change
from pywire.errors import DecodeError
from pywire.schemas.tensorflow import SavedObjectGraph, TensorProto, TrackableObjectGraph
from pywire.tensorflow.checkpoints.variables import OBJECT_GRAPH
from pywire.tensorflow.graphs.models import Graph, constant_of
from pywire.tensorflow.graphs.topology import plumbing

_KERAS_SET = "_all_variables"

_PASSING = re.compile(
    r"""\]\.(signature\.(input_arg|control_output)|arg_attr|control_ret)\[
    |\.attr\["(Tin|_input_shapes|_read_only_resource_inputs)"\]""",
    re.VERBOSE,
)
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
    """Tells the changes that follow from a new or lost variable, and so say nothing more."""

    def __init__(self, graphs: Iterable[Graph]) -> None:
        self._saver: set[tuple[str, str]] = set()
        for nodes, functions in map(plumbing, graphs):
            self._saver |= {("node", name) for name in nodes}
            self._saver |= {("function", name) for name in functions}

    def kind_of(self, change: Change) -> str | None:
        """A name for the consequence that a change is, if it is one."""
        steps = {(field.name, key) for field, key in change.steps if field}
        if ("object_graph_def", None) in steps or change.path == OBJECT_GRAPH:
            return "object graph"
        if steps & self._saver:
            return "save and restore"
        if change.kind == "moved" and ".input_arg[" in change.path:
            return None  # Inputs go by position, so another order computes something else.
        passed = change.kind in ("added", "removed") and _CALL_INPUT.search(change.path)
        return "variables passed to functions" if passed or _PASSING.search(change.path) else None
