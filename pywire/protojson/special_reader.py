"""Reading the types that have a JSON form of their own (ProtoJSON, "Well-Known Types")."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

from pywire.binary.writer import encode
from pywire.errors import ParseError, PywireError, shown
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.model.storage import blank, setter
from pywire.protojson.document import unexpected
from pywire.protojson.forms import AS_ONE_FIELD, AS_STRING, is_special
from pywire.protojson.parsers import parse_string
from pywire.protojson.reading import Read, Reading
from pywire.wellknown import ANY, find_type
from pywire.wire.limits import TOO_DEEP

_ReaderFor: TypeAlias = Callable[[Schema], Read]
"""Gives the function for the message in an `Any`."""

_KINDS_OF_VALUE = {
    type(None): "null_value",
    bytes: "number_value",
    str: "string_value",
    bool: "bool_value",
    tuple: "struct_value",
    list: "list_value",
}


def special_reader(schema: Schema, members: Mapping[str, Any], reader_for: _ReaderFor) -> Read:
    """The function for one of these types. `members` tells how to read each of its fields."""

    def string_fields(node: Any, depth: int, reading: Reading) -> dict[str, Any]:
        return AS_STRING[schema.name].parse(parse_string(node))

    def one_field(node: Any, depth: int, reading: Reading) -> dict[str, Any]:
        """The node is the value of the only field or, in a `Value`, of the member for its kind."""
        member = members[AS_ONE_FIELD.get(schema.name) or _KINDS_OF_VALUE[type(node)]]
        try:
            value = member.read(node) if member.is_scalar else member.read(node, depth - 1, reading)
        except PywireError as error:
            error.within(member.step)
            raise
        return {member.field.attribute: value}

    forms: dict[str, Read] = {
        ANY: partial(_any_fields, reader_for),
        **dict.fromkeys(AS_STRING, string_fields),
    }
    read_fields, assign = forms.get(schema.name, one_field), setter(schema.cls)

    def read_special(node: Any, depth: int, reading: Reading) -> Message:
        if depth < 0:
            raise ParseError(TOO_DEEP)
        message = blank(schema.cls)
        for attribute, value in read_fields(node, depth, reading).items():
            assign(message, attribute, value)
        return message

    return read_special


def _any_fields(reader_for: _ReaderFor, node: Any, depth: int, reading: Reading) -> dict[str, Any]:
    """`@type`, and the message's fields or its own form as `value` (ProtoJSON, "Any")."""
    if type(node) is not tuple:
        raise unexpected(f"an object for {ANY}", node)
    if not node:
        return {}
    at = _only_index("@type", "in an Any", node)
    url = parse_string(node[at][1])
    cls = find_type(url, reading.root, reading.registry) if "/" in url else None
    if cls is None:
        raise ParseError(f"no schema is known for the type {shown(url)}")
    if depth < 1:
        raise ParseError(TOO_DEEP)
    read = reader_for(cls.__schema__.checked)
    if is_special(cls.__schema__):
        message = _beside_type(read, node, depth - 1, reading)
    else:
        try:
            message = read(node[:at] + node[at + 1 :], depth - 1, reading)
        except PywireError:
            reading.trail[-1] += reading.trail[-1] >= at  # Count "@type" again.
            raise
    value = encode(message, deterministic=True, partial=True, max_depth=depth)
    return {"type_url": url, "value": value}


def _beside_type(read: Read, node: Any, depth: int, reading: Reading) -> Any:
    at = _only_index("value", 'beside "@type"', node)
    for pair in node:
        if pair[0] not in ("@type", "value"):
            reading.unknown_key("this Any", ["value"], node, pair)
    try:
        return read(node[at][1], depth, reading)
    except PywireError:
        reading.trail.append(at)
        raise


def _only_index(key: str, where: str, node: Any) -> int:
    indices = [index for index, pair in enumerate(node) if pair[0] == key]
    if len(indices) != 1:
        raise ParseError(f'expected one "{key}" {where}, found {len(indices)}')
    return indices[0]
