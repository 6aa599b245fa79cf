"""Prints attrs and nodes as short JSON, for profilers and logs. It cannot be read back.

The layout is that of the NVTX plugin for TensorFlow, except that the result is always valid JSON.
It is ASCII, with no spaces. A byte that is not UTF-8 becomes the four characters `\\xNN`.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from pywire.model.editing import check_fields
from pywire.model.scalars import UNVALIDATED_STRING
from pywire.schemas.tensorflow import AttrValue, NodeDef
from pywire.tensorflow.ops.attrs import field_and_value, first_list
from pywire.tensorflow.ops.one_line import summarize_attr
from pywire.tensorflow.tensors.dtypes import DTYPES, OPAQUE, REFERENCE
from pywire.tensorflow.tensors.one_line import float_text
from pywire.tensorflow.tensors.shapes import UNKNOWN, sizes_of

_NOT_FINITE = {"nan": '"NaN"', "-nan": '"NaN"', "inf": '"Infinity"', "-inf": '"-Infinity"'}


def attr_to_json(attr: AttrValue) -> str:
    """Return the value of an attr as JSON.

    A tensor or a function becomes a string with its brief summary. An unset attr becomes `null`.
    """
    field, value = field_and_value(attr)
    if field is None:
        return "null"
    if field != "list":
        return _value(field, value)
    field, items = first_list(value)
    return _array(_value(field, item) for item in items)


def node_to_json(node: NodeDef, *, function: str | None = None) -> str:
    """Return a node's op, name, inputs and attrs as JSON, with the name of `function` if given.

    A NodeDef does not hold the shapes of its inputs, so the `shape` of each input is `null`.
    """
    check_fields(node, NodeDef)
    args = (_object({"name": _string(name), "shape": "null"}) for name in node.input)
    record = {
        "op": _string(node.op),
        "name": _string(node.name),
        "args": _array(args),
        "attrs": _object({name: attr_to_json(node.attr[name]) for name in sorted(node.attr)}),
    }
    if function is not None:
        record["function"] = _string(function)
    return _object(record)


def _value(field: str, value: Any) -> str:
    """Return the JSON for a single value of the AttrValue field that is called `field`."""
    if field == "s":
        return _bytes(value)
    if field == "type":
        return _string(_type_name(value))
    if field == "shape":
        sizes = ("null" if size == UNKNOWN else str(size) for size in sizes_of(value))
        return "null" if value.unknown_rank else _array(sizes)
    if field == "f":
        text = float_text(value)
        return _NOT_FINITE.get(text, text)
    text = summarize_attr(AttrValue(**{field: value}), brief=True)
    return text if field in ("i", "b") else _string(text)


def _type_name(type: int) -> str:
    if type - REFERENCE in DTYPES:
        return _type_name(type - REFERENCE) + "&"
    if type in OPAQUE:
        return "object"
    return DTYPES[type].name if type in DTYPES else "unknown"


def _bytes(data: bytes) -> str:
    return json.dumps(data.decode("utf-8", "backslashreplace"))


def _string(text: str) -> str:
    return _bytes(UNVALIDATED_STRING.to_raw(text))


def _array(items: Iterable[str]) -> str:
    return f"[{','.join(items)}]"


def _object(members: dict[str, str]) -> str:
    return "{" + ",".join(f"{_string(name)}:{text}" for name, text in members.items()) + "}"
