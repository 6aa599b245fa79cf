"""Applies new names to the old model of a comparison, wherever the old names are used.

No two things end up with the same name, so the model still computes the same. A poor choice of
names can therefore make a comparison longer, but cannot hide a change.
"""

from __future__ import annotations

from contextlib import suppress

from pywire import decode, encode
from pywire.errors import DecodeError
from pywire.schemas.tensorflow import AttrValue, NodeDef, TensorProto, TrackableObjectGraph
from pywire.tensorflow.graphs.models import (
    COLOCATION,
    VARIABLE_OPS,
    Body,
    Graph,
    constant_of,
    source_of,
)
from pywire.tensorflow.graphs.references import rename_references


class Renaming:
    """Maps old names to new names when called.

    A name that is not in `names` stays as it is, unless something else is being renamed to that
    name. In that case ` (old)` is appended, to keep the two apart.
    """

    def __init__(self, names: dict[str, str]) -> None:
        self.names = names
        self._taken = set(names.values())

    def __call__(self, name: str) -> str:
        if name in self.names:
            return self.names[name]
        return f"{name} (old)" if name in self._taken else name

    def of_bytes(self, name: bytes) -> bytes:
        """Return the new name for a name in bytes, which is how an attr holds it."""
        return self(name.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")


def rename_nodes(graph: Graph, body: Body, new_name: Renaming) -> None:
    """Rename the nodes and arguments of one body, and update every reference to them."""

    def new_input(text: str) -> str:
        source = source_of(text, body)
        return text.replace(source, new_name(source), 1)

    for node in body.nodes:
        node.name, node.input = new_name(node.name), list(map(new_input, node.input))
        _rename_in_attrs(node, new_name, has_variables=not body.function)
    function = body.function
    if function is None:
        rename_references(graph.meta, new_input)
        return
    for argument in body.signature.input_arg:
        argument.name = new_name(argument.name)
    body.signature.control_output = list(map(new_name, body.signature.control_output))
    function.ret = {key: new_input(text) for key, text in function.ret.items()}
    function.control_ret = {new_name(k): new_name(v) for k, v in function.control_ret.items()}


def rename_captured_tensors(graph: Graph, by_function: dict[str, Renaming]) -> None:
    """Update the objects that refer to a tensor in a function, after that function's renaming."""
    for each in graph.objects.nodes:
        tensor = each.captured_tensor
        if tensor and tensor.concrete_function in by_function:
            node, colon, port = tensor.name.partition(":")
            tensor.name = by_function[tensor.concrete_function](node) + colon + port


def _rename_in_attrs(node: NodeDef, new_name: Renaming, has_variables: bool) -> None:
    if (groups := node.attr.get("_class")) and groups.list:
        for index, group in enumerate(groups.list.s):
            if group.startswith(COLOCATION):
                groups.list.s[index] = COLOCATION + new_name.of_bytes(group[len(COLOCATION) :])
    if has_variables and node.op in VARIABLE_OPS:
        shared, debug = (node.attr.get(key, AttrValue()) for key in ("shared_name", "debug_name"))
        if shared.s:
            shared.s = new_name.of_bytes(shared.s)
        if debug.s and debug.s.endswith(b"/"):
            debug.s = new_name.of_bytes(debug.s[:-1]) + b"/"


def sort_control_inputs(body: Body) -> None:
    """Sort the control inputs of each node, and the control outputs of a function.

    Their order means nothing. TensorFlow lists them by name, so a renaming would change the order.
    """
    body.signature.control_output.sort()
    for node in body.nodes:
        places = [index for index, text in enumerate(node.input) if text.startswith("^")]
        for index, text in zip(places, sorted(node.input[i] for i in places), strict=True):
            node.input[index] = text


def variable_labels(variables: dict[str, str]) -> dict[str, str]:
    """Map old variable names to new ones, leaving out the names that did not change.

    A name in `variables` may end in `@` and a suffix that tells apart variables of the same name.
    The model does not store that suffix, so it is removed first.
    """
    labels = {old.partition("@")[0]: new.partition("@")[0] for old, new in variables.items()}
    return {old: new for old, new in labels.items() if old != new}


def relabel_variables(graph: Graph, labels: dict[str, str]) -> None:
    """Rename variables in the object graph, and in the encoded copy of it that the saver holds."""
    new_name = Renaming(labels)
    for each in graph.objects.nodes:
        if each.variable:
            each.variable.name = new_name(each.variable.name)
    for node in graph.main.nodes:
        if node.op == "Const" and (tensor := constant_of(node)):
            relabel_encoded_variables(tensor, labels)


def relabel_encoded_variables(tensor: TensorProto, labels: dict[str, str]) -> None:
    """Rename the variables in `tensor`, if the tensor holds a checkpoint's encoded object graph."""
    if labels and len(tensor.string_val) == 1:
        with suppress(DecodeError):
            objects = decode(TrackableObjectGraph, tensor.string_val[0])
            saved = [a for node in objects.nodes for a in node.attributes if a.full_name in labels]
            for attribute in saved:
                attribute.full_name = labels[attribute.full_name]
            if saved:
                tensor.string_val = [encode(objects)]
