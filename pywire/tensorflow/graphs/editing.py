"""Renames a node or replaces a constant. Each edit is fully checked before anything changes.

A node in a function is called `function:node`. If several graphs of a SavedModel have a node of the
given name, all those nodes are edited, unless the name starts with `meta_graphs[N]:`.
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
    OUTPUT_SHAPES,
    Body,
    Graph,
    constant_of,
    graphs_of,
    source_of,
)
from pywire.tensorflow.graphs.recorded_shapes import stale_nodes
from pywire.tensorflow.graphs.references import (
    Rename,
    decode_element,
    elements_of,
    rename_references,
)
from pywire.tensorflow.ops.validation import NODE_NAME
from pywire.tensorflow.tensors.builders import tensor_of
from pywire.tensorflow.tensors.dtypes import python_name
from pywire.tensorflow.tensors.tensor_proto import TensorReader


class _FoundNode(NamedTuple):
    graph: Graph
    body: Body
    node: NodeDef


def rename_node(model: Message, old: str, new: str) -> None:
    """Rename a node in place, and update every reference to it in the model."""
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
    """Replace the value of a `Const` node, in place. The value must fit the node's dtype.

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


def _find(model: Message, name: str) -> list[_FoundNode]:
    """Return the node of this name from each graph that has one. Raises if no graph has one."""
    if not isinstance(name, str):
        raise EditError(f"expected the name of a node, found {shown(name)}")
    places, known = [], []
    for graph in graphs_of(model):
        for body in graph.bodies:
            short_prefix = body.prefix.removeprefix(graph.main.prefix)
            nodes = [n for n in body.nodes if name in (body.prefix + n.name, short_prefix + n.name)]
            if len(nodes) > 1:
                raise EditError(f"{len(nodes)} nodes are called {shown(name)}")
            places += [_FoundNode(graph, body, node) for node in nodes]
            known += [(body.prefix, node.name) for node in body.nodes]
    if not places:
        inside = [prefix + each for prefix, each in known if each == name]
        if inside:
            hint = f"; did you mean {inside[0]!r}?"
        else:
            hint = suggestion(name, [prefix + each for prefix, each in known])
        raise EditError(f"there is no node {shown(name)}{hint}")
    return places


def _refuse_hidden_mentions(meta: MetaGraphDef, name: str) -> None:
    """Raise if the name occurs in a collection whose bytes cannot be decoded, and so not edited."""
    # A match is ignored if the byte before it could belong to a longer name. But in an encoded
    # message, the byte before a name is the name's length, and a length of 45 or more can look like
    # a character of a name (45 is "-" in ASCII). So for such long names, that byte is not checked.
    start = rb"(?<![\w./-])" if len(name) < 45 else b""
    mention = re.compile(start + re.escape(name.encode()) + rb"(?![\w./-])")
    for key, collection in meta.collection_def.items():
        for element in elements_of(collection):
            content = getattr(element, "value", element)  # An `Any` has its bytes in `value`.
            if decode_element(key, element) is None and mention.search(content):
                place = f"the collection {shown(key)}, which pywire cannot decode"
                raise EditError(f"{shown(name)} is mentioned in {place}")


def _rename(place: _FoundNode, new: str) -> None:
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
        scopes = [f"@{body.signature.name}"] if body.function else ["@", ""]
        for traces in by_node:
            for scope in scopes:
                if old + scope in traces:
                    traces[new + scope] = traces.pop(old + scope)


def _rename_results(graph: Graph, body: Body, rename: Rename) -> None:
    assert body.function
    for results in (body.function.ret, body.function.control_ret):
        results.update({key: rename(text) for key, text in results.items()})
    for each in graph.objects.nodes:
        if each.captured_tensor and each.captured_tensor.concrete_function == body.signature.name:
            each.captured_tensor.name = rename(each.captured_tensor.name)


def _tensor_for(node: NodeDef, value: Any) -> TensorProto:
    """Return `value` as a new tensor with the dtype of the `Const` node."""
    if node.op != "Const":
        raise EditError(f"expected a Const, found that {shown(node.name)} is {shown(node.op)}")
    old_tensor = constant_of(node) or TensorProto()
    dtype = node.attr.get("dtype", AttrValue()).type or old_tensor.dtype
    if not isinstance(value, TensorProto):
        return tensor_of(dtype, value)
    if value.dtype != dtype:
        found = python_name(value.dtype)
        raise EditError(f"expected a tensor of {python_name(dtype)}, found one of {found}")
    TensorReader(value).require_expandable(0, 0)  # Raises unless the values fit the shape.
    return copy.deepcopy(value)
