"""Chooses new names within one function of the old model, to match the new model's function."""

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
    """Return a node's name without its generated number. Only nodes that fill a table have one."""
    return re.sub(r"\d+", "#", name, count=1) if name.startswith(_NUMBERED_SCOPE) else name


def table_node_names(old: Body, new: Body) -> dict[str, str]:
    """Map the old names of the nodes that fill lookup tables to their new names."""
    before, after = (
        [node.name for node in body.nodes if node.name.startswith(_NUMBERED_SCOPE)]
        for body in (old, new)
    )
    return _pair_by_stem(before, after, node_stem)


def argument_names(old: Body, new: Body, nodes: dict[str, str]) -> dict[str, str]:
    """Map the old names of a function's arguments to their new names.

    `nodes` maps the old names of renamed nodes to their new names. Arguments are passed by
    position, so renaming them changes nothing outside the function.
    """
    before, after = ([arg.name for arg in body.signature.input_arg] for body in (old, new))
    names = _pair_by_stem(before, after, _argument_stem)
    # TensorFlow names the argument for a variable after the first node that reads it.
    unpaired, free = _resources(old) - names.keys(), _resources(new) - set(names.values())
    if not nodes:  # No layer was renamed, so an argument that kept its name needs no pairing.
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
    names = _pair_by_stem(before, after, without_numbers)
    if set(before) == names.keys() == old.function.ret.keys() and len(before) == len(names):
        for result in old.signature.output_arg:
            result.name = names[result.name]
        old.function.ret = {names[key]: text for key, text in old.function.ret.items()}


def adopt_argument_labels(old: Body, new: Body, variables: dict[str, str]) -> None:
    """Give an old argument the new argument's label, if the two differ only by a renaming.

    The label is the name of the variable or node that was passed for the argument.
    """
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


def _pair_by_stem(old: list[str], new: list[str], stem: Callable[[str], str]) -> dict[str, str]:
    """Pair the old and new names that have the same `stem`, in the order of the lists.

    If the lists have different numbers of names with some stem, those names are not paired.
    """
    groups: dict[str, tuple[list[str], list[str]]] = {}
    for side, names in enumerate((old, new)):
        for name in names:
            groups.setdefault(stem(name), ([], []))[side].append(name)
    pairs: dict[str, str] = {}
    for before, after in groups.values():
        if len(before) == len(after):
            pairs.update(zip(before, after, strict=True))
    return pairs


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
