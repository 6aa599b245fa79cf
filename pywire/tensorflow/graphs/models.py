"""A GraphDef, MetaGraphDef or SavedModel as lists of nodes, and how those refer to each other."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pywire.errors import PywireError, shown
from pywire.files.saved_models import VARIABLE_OPS as VARIABLE_OPS
from pywire.model.message import Message
from pywire.schemas.tensorflow import (
    AttrValue,
    FunctionDef,
    GraphDef,
    MetaGraphDef,
    NameAttrList,
    NodeDef,
    OpDef,
    SavedModel,
    TensorProto,
)

CONTROL = -1
"""The port of an input that carries no data."""

COLOCATION = b"loc:@"
"""In the attr `_class`, what comes before the name of a node that must share the device."""

CALL_OPS = frozenset(["PartitionedCall", "StatefulPartitionedCall"])
"""They pass their inputs to the function in the attr `f`, and give its outputs."""

_PORT = re.compile(r"(.+):([0-9]{1,18})", re.DOTALL)


class Body(NamedTuple):
    """The nodes of a graph, or of one of its functions."""

    prefix: str
    """What makes its names unique in the model: nothing, or `function:`."""
    nodes: list[NodeDef]
    function: FunctionDef | None = None

    @property
    def signature(self) -> OpDef:
        """The name, arguments and results of its function. A graph's own body has none."""
        return (self.function and self.function.signature) or OpDef()


class Graph:
    """One graph with its functions. Any but the first of a SavedModel has a `prefix`."""

    def __init__(self, meta: MetaGraphDef, prefix: str) -> None:
        graph = meta.graph_def or GraphDef()
        self.meta = meta
        self.definition = graph
        self.main = Body(prefix, graph.node)
        self.bodies = [self.main]
        self.functions: dict[str, Body] = {}
        for function in graph.library.function if graph.library else ():
            name = function.signature.name if function.signature else ""
            self.bodies.append(Body(f"{prefix}{name}:", function.node_def, function))
            self.functions.setdefault(name, self.bodies[-1])

    def called_by(self, node: NodeDef) -> list[str]:
        """The functions of the library that a node calls, or names in its attrs."""
        names = [node.op, *(name for attr in node.attr.values() for name in function_names(attr))]
        return [name for name in dict.fromkeys(names) if name in self.functions]

    def callee(self, node: NodeDef) -> Body | None:
        """The function whose arguments and results are the node's own inputs and outputs."""
        attr = node.attr.get("f") if node.op in CALL_OPS else None
        return self.functions.get(attr.func.name if attr and attr.func else node.op)


def graphs_of(model: Message) -> list[Graph]:
    """The graphs of a model: one, unless a SavedModel has several sets of tags."""
    if isinstance(model, GraphDef):
        model = MetaGraphDef(graph_def=model)
    if isinstance(model, MetaGraphDef):
        model = SavedModel(meta_graphs=[model])
    if not isinstance(model, SavedModel):
        found = model.__schema__.name if isinstance(model, Message) else shown(model)
        raise PywireError(f"expected a GraphDef, MetaGraphDef or SavedModel, found {found}")
    if not model.meta_graphs:
        raise PywireError("expected a model, found a SavedModel with no graph in it")
    return [
        Graph(meta, f"meta_graphs[{index}]:" if index else "")
        for index, meta in enumerate(model.meta_graphs)
    ]


def nodes_of(model: Message) -> Iterator[tuple[Body, NodeDef]]:
    """Every node of a model, with the body that it is in."""
    for graph in graphs_of(model):
        for body in graph.bodies:
            for node in body.nodes:
                yield body, node


def nodes_in(graph: Graph) -> Iterator[NodeDef]:
    """The nodes of a graph and of all its functions."""
    return (node for body in graph.bodies for node in body.nodes)


def function_names(attr: AttrValue) -> Iterator[str]:
    """The functions that an attr names, at any depth."""
    return (function.name for function in functions_in(attr))


def functions_in(attr: AttrValue) -> Iterator[NameAttrList]:
    """The references to functions in an attr, at any depth."""
    attrs = [attr]
    for each in attrs:
        for function in [each.func] if each.func else each.list.func if each.list else ():
            yield function
            attrs += function.attr.values()


def colocations(node: NodeDef) -> list[str]:
    """The nodes that must be on the same device as this one."""
    attr = node.attr.get("_class")
    groups = (
        [group for group in attr.list.s if group.startswith(COLOCATION)]
        if attr and attr.list
        else []
    )
    return [group.removeprefix(COLOCATION).decode("utf-8", "replace") for group in groups]


def constant_of(node: NodeDef) -> TensorProto | None:
    """The value of a `Const`."""
    return node.attr["value"].tensor if "value" in node.attr else None


def split_input(text: str) -> tuple[str, int]:
    """The node and the port in `name`, `name:1` or `^name`, as `ParseTensorName` finds them."""
    if match := _PORT.fullmatch(text):
        return match[1], int(match[2])
    return (text[1:], CONTROL) if text.startswith("^") else (text, 0)


def node_names(tensors: Iterable[str]) -> set[str]:
    """The nodes that give some tensors of a graph."""
    return {split_input(tensor)[0] for tensor in tensors}


def source_of(text: str, body: Body) -> str:
    """The node or argument that an input comes from. In a function it is `node:output:index`."""
    return text.removeprefix("^").partition(":")[0] if body.function else split_input(text)[0]
