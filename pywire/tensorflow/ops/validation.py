"""Checks a node against its op, with the rules and error texts of `ValidateNodeDef`."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from pywire.errors import shown
from pywire.model.editing import check_fields
from pywire.schemas.tensorflow import AttrValue, NodeDef, OpDef
from pywire.tensorflow.errors import NodeError
from pywire.tensorflow.ops.attrs import KINDS, field_and_value, filled_lists
from pywire.tensorflow.ops.one_line import node_tag, summarize_op
from pywire.tensorflow.ops.ports import Ports
from pywire.tensorflow.tensors.dtypes import REFERENCE, cpp_name, enum_name
from pywire.text.literals import escape

_NAME = r"[A-Za-z0-9.][\w./-]*(?:>[A-Za-z0-9.][\w./-]*)*"
NODE_NAME = re.compile(_NAME, re.ASCII)
_INPUT = re.compile(rf"\^{_NAME}|{_NAME}(?::(?:0|[1-9]\d*))?", re.ASCII)
_LISTED_INPUTS = 100


class Fault(NamedTuple):
    """One thing that is wrong with a node."""

    reason: str
    context: str
    """The rest of TensorFlow's error text, in which `{node}` and `{op}` are to be filled in."""


def add_defaults(node: NodeDef, op_def: OpDef) -> None:
    """Add to a node a copy of the op's default value for each attr that the node lacks."""
    for name, value in missing_defaults(node, op_def).items():
        node.attr[name] = copy.deepcopy(value)


def missing_defaults(node: NodeDef, op_def: OpDef) -> dict[str, AttrValue]:
    """Return the op's default value for each attr that the node lacks, by the attr's name."""
    return {
        a.name: a.default_value for a in op_def.attr if a.default_value and a.name not in node.attr
    }


def validate_node(node: NodeDef, op_def: OpDef) -> None:
    """Raise `NodeError` unless the attrs and the number of inputs fit the op. Adds no defaults."""
    check_fields(node, NodeDef)
    for reason, context in node_faults(node, op_def):
        raise NodeError(reason + context.format(node=node_tag(node), op=summarize_op(op_def)))


def validate_syntax(node: NodeDef) -> None:
    """Raise `NodeError` unless the node's name and inputs have the form that a graph requires."""
    if not NODE_NAME.fullmatch(node.name):
        raise NodeError(f"expected a node name, found {shown(node.name)}", "name")
    for index, name in enumerate(node.input):
        if not _INPUT.fullmatch(name):
            reason = f"expected NODE, NODE:PORT or ^NODE, found {shown(name)}"
            raise NodeError(reason, f"input[{index}]")
    for reason in input_order_faults(node):
        raise NodeError(reason)


def node_faults(node: NodeDef, op_def: OpDef, template: bool = False) -> Iterator[Fault]:
    """Yield everything that is wrong with a node, in the order in which TensorFlow checks.

    Pass `template=True` for a node in a function. There, any attr may be a placeholder, whose value
    the function's caller supplies.
    """
    if node.op != op_def.name:
        yield Fault(f"NodeDef op '{node.op}' does not match", " {op}; NodeDef: {node}")
    for reason in input_order_faults(node):
        yield Fault(reason, " in NodeDef: {node}")
    attr_faults = list(_attr_faults(node, op_def, template))
    yield from attr_faults
    ports = Ports(op_def.input_arg, node.attr)
    given = sum(not name.startswith("^") for name in node.input)
    if not attr_faults and ports.count is not None and ports.count != given:
        listed = [cpp_name(ports.type(port)) for port in range(min(ports.count, _LISTED_INPUTS))]
        expected = ", ".join(listed) + (", ..." if ports.count > _LISTED_INPUTS else "")
        reason = f"NodeDef expected inputs '{expected}' do not match {given} inputs specified"
        yield Fault(reason, "; {op}; NodeDef: {node}")


def kind_fault(attr: AttrValue, kind: str) -> str | None:
    """Return why an attr is not a valid value of `kind`, such as `list(type)`, or else `None`."""
    field, value = field_and_value(attr)
    if field == "placeholder":
        return "AttrValue had value with unexpected type 'placeholder'"
    lists = filled_lists(attr.list)
    found = [KINDS[field]] if field in KINDS else [f"list({KINDS[name]})" for name in lists]
    for other in found:
        if other != kind:
            return f"AttrValue had value with type '{other}' when '{kind}' expected"
    if not found and not kind.startswith("list("):
        return f"AttrValue missing value with expected type '{kind}'"
    dtypes = [value] if field == "type" else lists.get("type", [])
    for dtype in dtypes:
        if not enum_name(dtype):
            return f"AttrValue has invalid DataType enum: {int(dtype)}"
        if dtype > REFERENCE:
            return f"AttrValue must not have reference type value of {cpp_name(dtype)}"
        if not dtype:
            return f"AttrValue {'has' if field == 'type' else 'contains'} invalid DataType"
    return None


def input_order_faults(node: NodeDef) -> Iterator[str]:
    """Yield a reason for each control input that has a port, and each data input that follows one.

    A control input, written `^node`, carries no data and only makes this node wait for that node.
    """
    after_control = False
    for name in node.input:
        if name.startswith("^"):
            after_control = True
            if ":" in name:
                yield f"Control input '{name}' must not have ':'"
        elif after_control:
            yield f"Non-control input '{name}' after control input"


def _attr_faults(node: NodeDef, op_def: OpDef, template: bool) -> Iterator[Fault]:
    # An attr that the op does not have is accepted, as it may come from a newer release.
    args = [*op_def.input_arg, *op_def.output_arg]
    counts = {arg.number_attr for arg in args}
    port_attrs = counts | {arg.type_attr or arg.type_list_attr for arg in args}
    missing = []
    for definition in op_def.attr:
        attr = node.attr.get(definition.name)
        if attr is None:
            missing.append(definition.name)
        elif attr.placeholder is None or (definition.name in port_attrs and not template):
            reason = _attr_fault(attr, definition, is_count=definition.name in counts)
            if reason:
                yield Fault(reason, "\n\t; NodeDef: {node}; {op}")
    if missing:
        noun = "attr" if len(missing) == 1 else "attrs"
        names = ", ".join(f"'{name}'" for name in missing)
        yield Fault(f"NodeDef missing {noun} {names}", " from {op}; NodeDef: {node}")


def _attr_fault(attr: AttrValue, definition: OpDef.AttrDef, is_count: bool) -> str | None:
    if reason := kind_fault(attr, definition.type):
        return f"{reason}\n\t for attr '{definition.name}'"
    return _minimum_fault(attr, definition, is_count) or _choice_fault(attr, definition)


def _minimum_fault(attr: AttrValue, definition: OpDef.AttrDef, is_count: bool) -> str | None:
    """Return a reason if an integer, or the length of a list, is below the attr's minimum.

    `is_count` means that the attr gives a number of ports, which can never be negative.
    """
    if not definition.has_minimum and not is_count:
        return None
    minimum = max(definition.minimum, 0) if is_count else definition.minimum
    what, found = "Value", attr.i
    if found is None:
        what, found = "Length", sum(map(len, filled_lists(attr.list).values()))
    if found >= minimum:
        return None
    return f"{what} for attr '{definition.name}' of {found} must be at least minimum {minimum}"


def _choice_fault(attr: AttrValue, definition: OpDef.AttrDef) -> str | None:
    """Return a reason if the attr has a dtype or a string that is not among its allowed values."""
    if definition.allowed_values is None:
        return None
    for field in ("type", "s"):
        allowed = filled_lists(definition.allowed_values.list).get(field, [])
        single = getattr(attr, field)
        values = filled_lists(attr.list).get(field, []) if single is None else [single]
        for value in values:
            if value not in allowed:
                return (
                    f"Value for attr '{definition.name}' of {_choice(value)} is not in the list "
                    f"of allowed values: {', '.join(map(_choice, allowed))}"
                )
    return None


def _choice(value: bytes | int) -> str:
    return cpp_name(value) if isinstance(value, int) else f'"{escape(value)}"'
