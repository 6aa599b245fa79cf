"""Prints an attr, a node or an op on one line, exactly as TensorFlow does in its errors.

Bytes of a string tensor that are not UTF-8 are decoded with `surrogateescape`. TensorFlow prints
the whole of a tensor that is invalid or larger than 32 MiB. `brief=True` keeps those short too.
"""

from __future__ import annotations

from typing import Any

from pywire.model.editing import check_fields
from pywire.model.scalars import UNVALIDATED_STRING
from pywire.schemas.tensorflow import AttrValue, NodeDef, OpDef
from pywire.tensorflow.errors import AttrError
from pywire.tensorflow.ops.attrs import field_and_value, first_list
from pywire.tensorflow.tensors.dtypes import cpp_name, enum_name
from pywire.tensorflow.tensors.one_line import brief_tensor, float_text, summarize_tensor
from pywire.tensorflow.tensors.shapes import summarize_shape
from pywire.text.literals import escape
from pywire.wire import MAX_DEPTH

_LONG_STRING, _STRING_ENDS = 80, 10
_LONG_LIST, _LIST_ENDS = 30, 5


def summarize_attr(attr: AttrValue, *, brief: bool = False) -> str:
    """Return the text of TensorFlow's `SummarizeAttrValue`, without the hash after a long list."""
    return _attr_text(attr, brief, 0)


def summarize_node(node: NodeDef, *, brief: bool = False) -> str:
    """Return the text of TensorFlow's `SummarizeNodeDef`: `{{node y}} = Add[T=DT_FLOAT](a, b)`."""
    check_fields(node, NodeDef)
    return f"{node_tag(node)} = {node.op}[{summarize_attrs(node, brief)}]({', '.join(node.input)})"


def node_tag(node: NodeDef) -> str:
    """Return `{{node NAME}}`, which is how TensorFlow's errors name a node."""
    return "{{node " + node.name + "}}"


def summarize_attrs(node: NodeDef, brief: bool = False) -> str:
    """Return a node's attrs as `name=value`, sorted by name and followed by the node's device."""
    pairs = [f"{name}={_attr_text(node.attr[name], brief, 0)}" for name in sorted(node.attr)]
    if node.device:
        pairs.append(f'_device="{node.device}"')
    return ", ".join(pairs)


def summarize_op(op: OpDef) -> str:
    """Return the text of `SummarizeOpDef`: `Op<name=Neg; signature=x:T -> y:T; attr=T:type>`."""
    inputs, outputs = (", ".join(map(_arg_text, args)) for args in (op.input_arg, op.output_arg))
    parts = [f"name={op.name}", f"signature={inputs} -> {outputs}"]
    for attr in op.attr:
        default = f",default={summarize_attr(attr.default_value)}" if attr.default_value else ""
        minimum = f",min={attr.minimum}" if attr.has_minimum else ""
        allowed = f",allowed={summarize_attr(attr.allowed_values)}" if attr.allowed_values else ""
        parts.append(f"attr={attr.name}:{attr.type}{default}{minimum}{allowed}")
    flags = [
        "is_commutative",
        "is_aggregate",
        "is_stateful",
        "allows_uninitialized_input",
        "is_distributed_communication",
    ]
    parts += [f"{flag}=true" for flag in flags if getattr(op, flag)]
    return f"Op<{'; '.join(parts)}>"


def _arg_text(arg: OpDef.ArgDef) -> str:
    count = f"{arg.number_attr}*" if arg.number_attr else ""
    text = count + (cpp_name(arg.type) if arg.type else arg.type_attr)
    return f"{arg.name}:Ref({text})" if arg.is_ref else f"{arg.name}:{text}"


def _attr_text(attr: AttrValue, brief: bool, depth: int) -> str:
    field, value = field_and_value(attr)
    if field is None:
        return "<Unknown AttrValue type>"
    if field != "list":
        return _value_text(field, value, brief, depth)
    field, items = first_list(value)
    long = len(items) >= _LONG_LIST
    shown = [*items[:_LIST_ENDS], *items[-_LIST_ENDS:]] if long else items
    texts = [_value_text(field, item, brief, depth) for item in shown]
    if long:
        texts.insert(_LIST_ENDS, "...")
    return f"[{', '.join(texts)}]"


def _value_text(field: str, value: Any, brief: bool, depth: int) -> str:
    match field:
        case "s":
            text = escape(value)
            if len(text) >= _LONG_STRING:
                text = f"{text[:_STRING_ENDS]}...{text[-_STRING_ENDS:]}"
            return f'"{text}"'
        case "i":
            return str(int(value))
        case "f":
            return float_text(value)
        case "b":
            return "true" if value else "false"
        case "type":
            return enum_name(value)
        case "shape":
            return summarize_shape(value)
        case "tensor":
            return brief_tensor(value) if brief else summarize_tensor(value)
        case "func":
            if depth == MAX_DEPTH:
                raise AttrError(f"expected functions nested at most {MAX_DEPTH} deep, found more")
            pairs = [f"{k}={_attr_text(v, brief, depth + 1)}" for k, v in value.attr.items()]
            return f"{value.name}[{', '.join(sorted(pairs, key=UNVALIDATED_STRING.to_raw))}]"
    return f"${value}"  # A placeholder.
