"""The generated names within a function, for `generated_names` to make equal in two exports."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from pywire.tensorflow.graphs.models import COLOCATION, Body, source_of

_NUMBERED_SCOPE = "key_value_init"
_LABEL = re.compile(rb"([@/])\d+$")


def node_stem(name: str) -> str:
    """Of the nodes, only those that fill a table have a generated number."""
    return re.sub(r"\d+", "#", name, count=1) if name.startswith(_NUMBERED_SCOPE) else name


def adopt_local_names(old: Body, new: Body) -> None:
    """Arguments are passed by position, so their names mean nothing outside the function."""
    assert old.function
    arguments = [[arg.name for arg in body.signature.input_arg] for body in (old, new)]
    nodes = [[node.name for node in body.nodes] for body in (old, new)]
    names = _in_order(arguments, partial(re.sub, r"\d+", "#")) | _in_order(nodes, node_stem)
    present = arguments[0] + nodes[0]
    if len({names.get(name, name) for name in present}) < len(present):
        return  # Two things would have one name.

    def rename(text: str) -> str:
        source = source_of(text, old)
        return text.replace(source, names.get(source, source), 1)

    for arg in old.signature.input_arg:
        arg.name = rename(arg.name)
    for node in old.nodes:
        node.name, node.input = rename(node.name), list(map(rename, node.input))
    function = old.function
    old.signature.control_output = list(map(rename, old.signature.control_output))
    function.ret = {key: rename(text) for key, text in function.ret.items()}
    function.control_ret = {rename(key): rename(text) for key, text in function.control_ret.items()}


def _in_order(old_and_new: list[list[str]], stem: Callable[[str], str]) -> dict[str, str]:
    """Pair the names of each stem that both have equally often."""
    groups: dict[str, tuple[list[str], list[str]]] = {}
    for side, names in enumerate(old_and_new):
        for name in names:
            groups.setdefault(stem(name), ([], []))[side].append(name)
    return {
        a: b
        for was, now in groups.values()
        if len(was) == len(now)
        for a, b in zip(was, now, strict=True)
    }


def forget_tensor_ids(body: Body) -> None:
    """A counter, which nothing reads, labels each argument that the user gave no name.

    An embedding lookup is colocated with such a label. It names no node, so TensorFlow ignores it.
    """
    if not body.function:
        return
    for argument in body.function.arg_attr.values():
        label = argument.attr.get("_user_specified_name")
        if label and label.s and label.s.isdigit():
            label.s = b"0"
    groups = {COLOCATION + node.name.encode() for node in body.nodes}
    for node in body.nodes:
        if (attr := node.attr.get("_class")) and attr.list:
            attr.list.s = [s if s in groups else _LABEL.sub(rb"\1#", s) for s in attr.list.s]
