"""Chooses the names within one function of the old model, after its counterpart in the new."""

from __future__ import annotations

import re
from collections.abc import Callable

from pywire.schemas.tensorflow import DataType
from pywire.tensorflow.changes.scopes import without_numbers
from pywire.tensorflow.graphs.models import COLOCATION, Body

_NUMBERED_SCOPE = "key_value_init"
_LABEL = re.compile(rb"([@/])\d+$")
_LABEL_ATTR = "_user_specified_name"


def node_stem(name: str) -> str:
    """A node's name without its generated number. Only the nodes that fill a table have one."""
    return re.sub(r"\d+", "#", name, count=1) if name.startswith(_NUMBERED_SCOPE) else name


def table_node_names(old: Body, new: Body) -> dict[str, str]:
    """The new names of the nodes that fill tables."""
    before, after = (
        [node.name for node in body.nodes if node.name.startswith(_NUMBERED_SCOPE)]
        for body in (old, new)
    )
    return _in_order(before, after, node_stem)


def argument_names(old: Body, new: Body, nodes: dict[str, str]) -> dict[str, str]:
    """The new names of a function's arguments, given those of its `nodes`.

    Arguments are passed by position, so their names mean nothing outside the function.
    """
    before, after = ([arg.name for arg in body.signature.input_arg] for body in (old, new))
    names = _in_order(before, after, _argument_stem)
    # TensorFlow names the argument for a variable after the first node that reads it.
    unpaired, free = _resources(old) - names.keys(), _resources(new) - set(names.values())
    if not nodes:  # No layer has another name, so an argument that kept its name is the same one.
        unpaired, free = unpaired - free, free - unpaired
    new_inputs = {node.name: node.input for node in new.nodes}
    for node in old.nodes:
        inputs = new_inputs.get(nodes.get(node.name, node.name), ())
        for was, now in zip(node.input, inputs, strict=False):
            if was in unpaired and now in free:
                names[was] = now
                unpaired.remove(was)
                free.remove(now)
    return names


def adopt_result_names(old: Body, new: Body) -> None:
    """Rename the results of a function whose callers take them by position, as a loop does."""
    assert old.function
    before, after = ([arg.name for arg in body.signature.output_arg] for body in (old, new))
    names = _in_order(before, after, without_numbers)
    if set(before) == names.keys() == old.function.ret.keys() and len(before) == len(names):
        for result in old.signature.output_arg:
            result.name = names[result.name]
        old.function.ret = {names[key]: text for key, text in old.function.ret.items()}


def adopt_argument_labels(old: Body, new: Body, variables: dict[str, str]) -> None:
    """An argument is labelled with the name of the variable or node that was passed for it."""
    assert old.function and new.function
    for index, argument in old.function.arg_attr.items():
        label = argument.attr.get(_LABEL_ATTR)
        other = new.function.arg_attr.get(index)
        other_label = other.attr.get(_LABEL_ATTR) if other else None
        if label and label.s and other_label and other_label.s:
            was, now = (each.decode("utf-8", "replace") for each in (label.s, other_label.s))
            is_renumbered = "/" in was and without_numbers(was) == without_numbers(now)
            if is_renumbered or variables.get(was) == now:
                label.s = other_label.s


def _resources(body: Body) -> set[str]:
    return {arg.name for arg in body.signature.input_arg if arg.type == DataType.DT_RESOURCE}


def _argument_stem(name: str) -> str:
    return re.sub(r"\d+", "#", without_numbers(name))


def _in_order(old: list[str], new: list[str], stem: Callable[[str], str]) -> dict[str, str]:
    """Pair the names of each stem that both lists have equally often."""
    groups: dict[str, tuple[list[str], list[str]]] = {}
    for side, names in enumerate((old, new)):
        for name in names:
            groups.setdefault(stem(name), ([], []))[side].append(name)
    return {
        a: b
        for was, now in groups.values()
        if len(was) == len(now)
        for a, b in zip(was, now, strict=True)
    }


def forget_tensor_ids(body: Body) -> None:
    """Replace the generated numbers in argument labels with a fixed value, so they compare equal.

    TensorFlow labels each unnamed argument with a counter that nothing reads. An embedding lookup
    repeats that label in its `_class` attr, which lists the nodes to share a device with. The
    label is not the name of a node, so TensorFlow ignores it there too.
    """
    if not body.function:
        return
    for argument in body.function.arg_attr.values():
        label = argument.attr.get(_LABEL_ATTR)
        if label and label.s and label.s.isdigit():
            label.s = b"0"
    groups = {COLOCATION + node.name.encode() for node in body.nodes}
    for node in body.nodes:
        if (attr := node.attr.get("_class")) and attr.list:
            attr.list.s = [s if s in groups else _LABEL.sub(rb"\1#", s) for s in attr.list.s]
