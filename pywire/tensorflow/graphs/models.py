"""Presents any kind of TensorFlow model as graphs, functions and nodes.

    GraphDef      a list of nodes, and a library of functions, each with its own nodes
    MetaGraphDef  a GraphDef with what is needed to use it: signatures, collections, a saver
                  (the nodes that save and restore variables), and in TensorFlow 2 an object graph
    SavedModel    one or more MetaGraphDefs

A node names each of its inputs with a string. `name:1` is output number 1, or "port" 1, of the node
`name`, and `name` alone is port 0. `^name` is a control input, which carries no data and only makes
the node wait. Inside a function, a data input is `name:output:index` or an argument's name.
"""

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
    SavedObject,
    SavedObjectGraph,
    TensorProto,
)

CONTROL = -1
"""The port that `split_input` gives for a control input."""

COLOCATION = b"loc:@"
"""In the attr `_class`, the prefix before the name of a node that must be on the same device."""

OUTPUT_SHAPES = "_output_shapes"
"""The attr in which a node may record the shapes of its outputs."""

CALL_OPS = frozenset(["PartitionedCall", "StatefulPartitionedCall"])
"""The ops that call the function in their attr `f` with their inputs, and give its results."""

_PORT = re.compile(r"(.+):([0-9]{1,18})", re.DOTALL)


class Body(NamedTuple):
    """The nodes of a main graph, or the nodes of one function."""

    prefix: str
    """The text to put before a node's name to make it unique in the model, such as `function:`."""
    nodes: list[NodeDef]
    function: FunctionDef | None = None

    @property
    def signature(self) -> OpDef:
        """The function's name, arguments and results. For a main graph, this is an empty OpDef."""
        if self.function and self.function.signature:
            return self.function.signature
        return OpDef()


class Graph:
    """A MetaGraphDef as a main graph and its functions.

    `prefix` is empty for the first graph of a SavedModel, and `meta_graphs[N]:` for the others.
    """

    def __init__(self, meta: MetaGraphDef, prefix: str) -> None:
        graph = meta.graph_def or GraphDef()
        self.meta = meta
        self.definition = graph
        self.objects = meta.object_graph_def or SavedObjectGraph()
        """The object graph, in which TensorFlow 2 describes the model's Python objects."""
        self.main = Body(prefix, graph.node)
        self.bodies = [self.main]
        self.functions: dict[str, Body] = {}
        for function in graph.library.function if graph.library else ():
            name = function.signature.name if function.signature else ""
            self.bodies.append(Body(f"{prefix}{name}:", function.node_def, function))
            self.functions.setdefault(name, self.bodies[-1])

    def called_by(self, node: NodeDef) -> list[str]:
        """Return the names of the library's functions that a node calls, or names in its attrs."""
        names = [node.op, *(name for attr in node.attr.values() for name in function_names(attr))]
        return [name for name in dict.fromkeys(names) if name in self.functions]

    def callee(self, node: NodeDef) -> Body | None:
        """Return the function that a node calls directly, or `None`.

        In a direct call, the node's inputs and outputs are the function's arguments and results. A
        loop or a branch is not a direct call.
        """
        attr = node.attr.get("f") if node.op in CALL_OPS else None
        name = attr.func.name if attr and attr.func else node.op
        return self.functions.get(name)


def graphs_of(model: Message) -> list[Graph]:
    """Return the graphs of a model. Only a SavedModel can have more than one."""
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
    """Yield every node of a model, together with the body that holds the node."""
    for graph in graphs_of(model):
        for body in graph.bodies:
            for node in body.nodes:
                yield body, node


def nodes_in(graph: Graph) -> Iterator[NodeDef]:
    """Yield the nodes of a main graph and of all its functions."""
    return (node for body in graph.bodies for node in body.nodes)


def function_names(attr: AttrValue) -> Iterator[str]:
    """Yield the name of each function that an attr refers to, at any depth."""
    return (function.name for function in functions_in(attr))


def functions_in(attr: AttrValue) -> Iterator[NameAttrList]:
    """Yield each reference to a function in an attr, and in the attrs of those references."""
    attrs = [attr]
    for each in attrs:
        if each.func:
            functions = [each.func]
        elif each.list:
            functions = each.list.func
        else:
            continue
        for function in functions:
            yield function
            attrs += function.attr.values()


def concrete_functions(saved: SavedObject) -> list[str]:
    """Return the names of the library's functions that an object of the object graph stands for."""
    if saved.bare_concrete_function:
        return [saved.bare_concrete_function.concrete_function_name]
    return saved.function.concrete_functions if saved.function else []


def colocations(node: NodeDef) -> list[str]:
    """Return the names of the nodes that must be on the same device as `node`."""
    attr = node.attr.get("_class")
    if not (attr and attr.list):
        return []
    groups = [group for group in attr.list.s if group.startswith(COLOCATION)]
    return [group.removeprefix(COLOCATION).decode("utf-8", "replace") for group in groups]


def constant_of(node: NodeDef) -> TensorProto | None:
    """Return the tensor that a `Const` node holds, or `None` if it holds no tensor."""
    return node.attr["value"].tensor if "value" in node.attr else None


def split_input(text: str) -> tuple[str, int]:
    """Split `name`, `name:1` or `^name` into a name and a port, as `ParseTensorName` does."""
    if match := _PORT.fullmatch(text):
        return match[1], int(match[2])
    return (text[1:], CONTROL) if text.startswith("^") else (text, 0)


def node_names(tensors: Iterable[str]) -> set[str]:
    """Return the names of the nodes that give these tensors: `a:0` and `a:1` give `{"a"}`."""
    return {split_input(tensor)[0] for tensor in tensors}


def source_of(text: str, body: Body) -> str:
    """Return the name of the node or argument that the input `text` of a node in `body` reads."""
    return text.removeprefix("^").partition(":")[0] if body.function else split_input(text)[0]
