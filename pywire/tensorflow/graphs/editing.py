"""`rename_node` and `set_constant`. Each finds every reason to refuse before it changes anything.

A node in a function is called `function:node`. A name that several graphs of a SavedModel have
means the node in each of them, unless it starts with `meta_graphs[N]:`.
"""

from __future__ import annotations

import copy
import re
from typing import Any, NamedTuple

from pywire.errors import shown, suggestion
from pywire.model.message import Message
from pywire.schemas.tensorflow import AttrValue, MetaGraphDef, NodeDef, TensorProto
from pywire.tensorflow.errors import EditError
from pywire.tensorflow.graphs.models import (
    COLOCATION,
    Body,
    Graph,
    constant_of,
    graphs_of,
    source_of,
)
from pywire.tensorflow.graphs.recorded_shapes import OUTPUT_SHAPES, stale_nodes
from pywire.tensorflow.graphs.references import Rename, items_of, opened, rename_references
from pywire.tensorflow.ops.validation import NODE_NAME
from pywire.tensorflow.tensors.builders import tensor_of
from pywire.tensorflow.tensors.dtypes import python_name
from pywire.tensorflow.tensors.tensor_proto import TensorReader


class _Place(NamedTuple):
    graph: Graph
    body: Body
    node: NodeDef


def rename_node(model: Message, old: str, new: str) -> None:
    """Give a node another name, in place, there and wherever the model refers to it."""
    places = _find(model, old)
    if isinstance(new, str):
        new = new.removeprefix(old.removesuffix(places[0].node.name))
    if not isinstance(new, str) or not NODE_NAME.fullmatch(new):
        raise EditError(f"expected a name that a node can have, found {shown(new)}")
    places = [place for place in places if place.node.name != new]
    for graph, body, node in places:
        if new in [n.name for n in body.nodes] + [arg.name for arg in body.signature.input_arg]:
            raise EditError(f"the name {shown(body.prefix + new)} is taken")
        if not body.function:
            _refuse_hidden_mentions(graph.meta, node.name)
    for place in places:
        _rename(place, new)


def set_constant(model: Message, name: str, value: Any) -> None:
    """Replace the value of a `Const`, in place. It keeps its dtype, or the value is refused.

    `value` is a TensorProto, an array, a number, a string, or nested lists.
    """
    edits = []
    for graph, body, node in _find(model, name):
        tensor = _tensor_for(node, value)
        edits.append((node, tensor, stale_nodes(graph, body, node, tensor)))
    for node, tensor, stale in edits:
        node.attr["value"] = AttrValue(tensor=tensor)
        for each in stale:
            del each.attr[OUTPUT_SHAPES]


def _find(model: Message, name: str) -> list[_Place]:
    if not isinstance(name, str):
        raise EditError(f"expected the name of a node, found {shown(name)}")
    places, known = [], []
    for graph in graphs_of(model):
        for body in graph.bodies:
            prefixes = body.prefix, body.prefix.removeprefix(graph.main.prefix)
            nodes = [n for n in body.nodes if name in (prefixes[0] + n.name, prefixes[1] + n.name)]
            if len(nodes) > 1:
                raise EditError(f"{len(nodes)} nodes are called {shown(name)}")
            places += [_Place(graph, body, node) for node in nodes]
            known += [(body.prefix, node.name) for node in body.nodes]
    if not places:
        inside = [prefix + each for prefix, each in known if each == name]
        hint = suggestion(name, [prefix + each for prefix, each in known])
        hint = f"; did you mean {inside[0]!r}?" if inside else hint
        raise EditError(f"there is no node {shown(name)}{hint}")
    return places


def _refuse_hidden_mentions(meta: MetaGraphDef, name: str) -> None:
    """A collection may hold bytes of any form, in which a name cannot be changed safely."""
    # In a message, a name comes after its length, which from 45 up may pass for part of a name.
    start = rb"(?<![\w./-])" if len(name) < 45 else b""
    mention = re.compile(start + re.escape(name.encode()) + rb"(?![\w./-])")
    for key, collection in meta.collection_def.items():
        for item in items_of(collection):
            if opened(key, item) is None and mention.search(getattr(item, "value", item)):
                place = f"the collection {shown(key)}, whose form is not known"
                raise EditError(f"{shown(name)} is mentioned in {place}")


def _rename(place: _Place, new: str) -> None:
    graph, body, node = place
    old, node.name = node.name, new

    def rename(text: str) -> str:
        return text.replace(old, new, 1) if source_of(text, body) == old else text

    group, new_group = COLOCATION + old.encode(), COLOCATION + new.encode()
    for each in body.nodes:
        each.input[:] = map(rename, each.input)
        if (attr := each.attr.get("_class")) and attr.list:
            attr.list.s[:] = [new_group if value == group else value for value in attr.list.s]
    if body.function:
        _rename_results(graph, body, rename)
    else:
        rename_references(graph.meta, rename)
    if info := graph.definition.debug_info:
        by_node: list[dict[str, Any]] = [info.traces, info.name_to_trace_id]
        for traces in by_node:
            for scope in [f"@{body.signature.name}"] if body.function else ["@", ""]:
                if old + scope in traces:
                    traces[new + scope] = traces.pop(old + scope)


def _rename_results(graph: Graph, body: Body, rename: Rename) -> None:
    assert body.function
    for results in (body.function.ret, body.function.control_ret):
        results.update({key: rename(text) for key, text in results.items()})
    for each in graph.meta.object_graph_def.nodes if graph.meta.object_graph_def else ():
        if each.captured_tensor and each.captured_tensor.concrete_function == body.signature.name:
            each.captured_tensor.name = rename(each.captured_tensor.name)


def _tensor_for(node: NodeDef, value: Any) -> TensorProto:
    if node.op != "Const":
        raise EditError(f"expected a Const, found that {shown(node.name)} is {shown(node.op)}")
    dtype = node.attr.get("dtype", AttrValue()).type or (constant_of(node) or TensorProto()).dtype
    if not isinstance(value, TensorProto):
        return tensor_of(dtype, value)
    if value.dtype != dtype:
        found = python_name(value.dtype)
        raise EditError(f"expected a tensor of {python_name(dtype)}, found one of {found}")
    TensorReader(value).require_expandable(0, 0)  # Raises unless the values fit the shape.
    return copy.deepcopy(value)
