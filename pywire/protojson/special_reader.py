"""Reading the types that have a JSON form of their own (ProtoJSON, "Well-Known Types")."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

from pywire.binary.writer import encode
from pywire.errors import ParseError, PywireError, no_schema_for
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.model.storage import blank, setter
from pywire.protojson.document import unexpected
from pywire.protojson.forms import AS_ONE_FIELD, AS_STRING, is_special
from pywire.protojson.parsers import parse_json_string
from pywire.protojson.read_context import Read, ReadContext
from pywire.wellknown import ANY, find_type
from pywire.wire.limits import TOO_DEEP

_ReaderFor: TypeAlias = Callable[[Schema], Read]
"""Returns the function that reads a message type. An `Any` needs it for the message inside."""

_KINDS_OF_VALUE = {
    type(None): "null_value",
    bytes: "number_value",
    str: "string_value",
    bool: "bool_value",
    tuple: "struct_value",
    list: "list_value",
}


def special_reader(schema: Schema, members: Mapping[str, Any], reader_for: _ReaderFor) -> Read:
    """Return the function that reads a type with a JSON form of its own.

    `members` has the `reader._Member` for each field of the type, by the field's name.
    """

    def string_fields(node: Any, depth: int, context: ReadContext) -> dict[str, Any]:
        return AS_STRING[schema.name].parse(parse_json_string(node))

    def one_field(node: Any, depth: int, context: ReadContext) -> dict[str, Any]:
        """Read the node into the type's only field or, for a `Value`, the field of its kind."""
        member = members[AS_ONE_FIELD.get(schema.name) or _KINDS_OF_VALUE[type(node)]]
        try:
            value = member.read(node) if member.is_scalar else member.read(node, depth - 1, context)
        except PywireError as error:
            error.within(member.step)
            raise
        return {member.field.attribute: value}

    read_fields: Read
    if schema.name == ANY:
        read_fields = partial(_any_fields, reader_for)
    elif schema.name in AS_STRING:
        read_fields = string_fields
    else:
        read_fields = one_field
    assign = setter(schema.cls)

    def read_special(node: Any, depth: int, context: ReadContext) -> Message:
        if depth < 0:
            raise ParseError(TOO_DEEP)
        message = blank(schema.cls)
        for attribute, value in read_fields(node, depth, context).items():
            assign(message, attribute, value)
        return message

    return read_special


def _any_fields(
    reader_for: _ReaderFor, node: Any, depth: int, context: ReadContext
) -> dict[str, Any]:
    """Return the two fields of an `Any`: the URL of a type, and an encoded message of that type.

    In JSON the URL is under the key `@type`, beside the keys of the message. A message that has a
    JSON form of its own is under the key `value` instead (ProtoJSON, "Any").
    """
    if type(node) is not tuple:
        raise unexpected(f"an object for {ANY}", node)
    if not node:
        return {}
    at = _only_index("@type", "in an Any", node)
    url = parse_json_string(node[at][1])
    cls = find_type(url, context.root, context.registry) if "/" in url else None
    if cls is None:
        raise ParseError(no_schema_for(url))
    if depth < 1:
        raise ParseError(TOO_DEEP)
    read = reader_for(cls.__schema__.checked)
    if is_special(cls.__schema__):
        message = _read_value_of_any(read, node, depth - 1, context)
    else:
        try:
            message = read(node[:at] + node[at + 1 :], depth - 1, context)
        except PywireError:
            if context.trail[-1] >= at:  # The index was counted without the pair of "@type".
                context.trail[-1] += 1
            raise
    value = encode(message, deterministic=True, partial=True, max_depth=depth)
    return {"type_url": url, "value": value}


def _read_value_of_any(read: Read, node: Any, depth: int, context: ReadContext) -> Any:
    """Read the message under the key `value` of an `Any`, whose only other key is `@type`."""
    at = _only_index("value", 'beside "@type"', node)
    for pair in node:
        if pair[0] not in ("@type", "value"):
            context.unknown_key("this Any", ["value"], node, pair)
    try:
        return read(node[at][1], depth, context)
    except PywireError:
        context.trail.append(at)
        raise


def _only_index(key: str, where: str, node: Any) -> int:
    """Return the index of the pair with this key. Raise unless the key occurs exactly once."""
    indices = [index for index, pair in enumerate(node) if pair[0] == key]
    if len(indices) != 1:
        raise ParseError(f'expected one "{key}" {where}, found {len(indices)}')
    return indices[0]
