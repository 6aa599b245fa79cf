"""Parses ProtoJSON into messages.

`document.parse` turns the text into a tree. Each field has a function that turns a node of the tree
into a value: a parser for a scalar, or one of the functions below for an array, a map or a message.
These functions are made once for each class. When an error passes up through them, each adds its
step to the error's path, and records its index so that the line and column can be found.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pywire.errors import EncodeError, ParseError, PywireError, several_members, shown
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import Schema, schema_of
from pywire.model.storage import blank, held_fields, setter
from pywire.protojson import document
from pywire.protojson.document import unexpected
from pywire.protojson.forms import is_special, takes_null
from pywire.protojson.parsers import key_parser, parser
from pywire.protojson.read_context import Read, ReadContext
from pywire.protojson.special_reader import special_reader
from pywire.source import source_text
from pywire.wellknown import Types
from pywire.wire.limits import MAX_DEPTH, MAX_SIZE, TOO_DEEP, TOO_DEEP_FOR_PYTHON

M = TypeVar("M", bound=Message)


@dataclass(slots=True)
class _Member:
    """How one field is read from the object of its message."""

    field: Field
    read: Callable[..., Any]
    is_scalar: bool
    """Whether `read` takes only a node. If not, it takes the three arguments of a `Read`."""
    step: str
    """The text to add to an error's path for this field: the field's name.

    It is empty for a list or a map. Their readers add the name themselves, as in `items[2]`.
    """
    takes_null: bool
    own_bit: int
    """The field's bit in `given`, the int that records which fields an object has had so far."""
    bits: int
    """`own_bit` and, if the field is in a oneof, the bit that all its members share."""


def from_json(
    cls: type[M],
    text: str | bytes,
    *,
    ignore_unknown: bool = False,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Parse `text`, which is JSON, and return a message of `cls`.

    A key may be a field's JSON name (`fooBar`) or its name in the `.proto` (`foo_bar`).
    `ignore_unknown` skips the fields and enum members that the schema lacks.
    """
    schema = schema_of(cls).checked
    text = source_text(text, max_size)
    tree = document.parse(text)
    context = ReadContext(cls, ignore_unknown, registry)
    try:
        message: M = read_tree(schema, tree, max_depth, context)
    except ParseError as error:
        trail = reversed(context.trail)
        error.locate(text, document.position_of(text, trail, context.is_key_at_fault))
        raise
    return message


def read_tree(schema: Schema, tree: Any, max_depth: int, context: ReadContext) -> Any:
    """Return the message for a tree from `document.parse`.

    After a `ParseError`, `context.trail` leads to the node that caused the error.
    """
    try:
        return _message_reader(schema)(tree, max_depth, context)
    except EncodeError as fault:  # A value that its field cannot hold.
        raise ParseError(fault.reason, path=fault.path) from None
    except RecursionError:
        raise ParseError(TOO_DEEP_FOR_PYTHON) from None


def _message_reader(schema: Schema) -> Read:
    read: Read | None = schema.derived.get(_message_reader)
    if read is None:
        if is_special(schema):
            read = special_reader(schema, _Members(schema), _message_reader)
        else:
            read = _object_reader(schema)
        schema.derived[_message_reader] = read
    return read


def _object_reader(schema: Schema) -> Read:
    cls, assign, members = schema.cls, setter(schema.cls), _Members(schema)

    def read_object(node: Any, depth: int, context: ReadContext) -> Message:
        """Read a message from an object. Null leaves a field unset (ProtoJSON, "Null values")."""
        if depth < 0:
            raise ParseError(TOO_DEEP)
        if type(node) is not tuple:
            raise unexpected(f"an object for {schema.name}", node)
        message, given = blank(cls), 0
        for pair in node:
            key, item = pair
            member = members[key]
            if member is None:
                context.unknown_key(schema.name, schema.by_json_key, node, pair)
                continue
            is_unset = item is None and not member.takes_null
            bits = member.own_bit if is_unset else member.bits
            if given & bits:
                raise context.mark_key(_second_value(member, given, message), node, pair)
            if not is_unset:
                read = member.read
                try:
                    item = read(item) if member.is_scalar else read(item, depth - 1, context)
                    assign(message, member.field.attribute, item)
                except PywireError as error:
                    if not context.skips(error):
                        error.within(member.step)
                        context.mark_value(node, pair)
                        raise
                    bits = member.own_bit
            given |= bits
        return message

    return read_object


class _Members(dict[str, Any]):
    """Maps a JSON key to its `_Member`, which is made on first use. An unknown key gives `None`."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def __missing__(self, key: str) -> _Member | None:
        field = self.schema.by_json_key.get(key)
        return self.setdefault(key, _member(self.schema, field)) if field else None


def _member(schema: Schema, field: Field) -> _Member:
    read = parser(field.scalar) if field.scalar else _message_reader(field.type.__schema__)
    own_bit = 1 << (len(schema.oneofs) + schema.fields.index(field))
    if field.entry or field.repeated:
        read = _map_reader(field, read) if field.entry else _array_reader(field, read)
        return _Member(field, read, False, "", False, own_bit, own_bit)
    oneof_bit = 1 << list(schema.oneofs).index(field.oneof) if field.oneof else 0
    bits = own_bit | oneof_bit
    return _Member(field, read, bool(field.scalar), field.name, takes_null(field), own_bit, bits)


def _second_value(member: _Member, given: int, message: Message) -> ParseError:
    """Return the error for a field that is given twice, or for a second member of a oneof.

    ProtoJSON, "Duplicate values", would let the last value win, but that silently drops data.
    """
    field = member.field
    if given & member.own_bit:
        return ParseError(f"expected one value for {field.name}, found a second")
    first = next(other for other, _ in held_fields(message) if other.oneof == field.oneof)
    return ParseError(several_members(field.oneof, [first.name, field.name]))


def _array_reader(field: Field, read: Callable[..., Any]) -> Read:
    is_scalar = bool(field.scalar)

    def read_array(node: Any, depth: int, context: ReadContext) -> list[Any]:
        """Read a repeated field from an array."""
        if type(node) is not list:
            raise ParseError(unexpected("an array", node).reason, path=field.name)
        items, length = [], len(node)
        # The tree is freed as the messages are made, which saves memory and garbage collections.
        node.reverse()
        while node:
            try:
                items.append(read(node.pop()) if is_scalar else read(node.pop(), depth, context))
            except PywireError as error:
                if not context.skips(error):
                    context.trail.append(length - len(node) - 1)
                    error.within(field.step(context.trail[-1]))
                    raise
        return items

    return read_array


def _map_reader(field: Field, read: Callable[..., Any]) -> Read:
    assert field.entry
    is_scalar, parse_key = bool(field.scalar), key_parser(field.entry[0].type)

    def read_map(node: Any, depth: int, context: ReadContext) -> dict[Any, Any]:
        """Read a map from an object. As in binary, the entries count as one level of nesting."""
        if type(node) is not tuple:
            raise ParseError(unexpected("an object", node).reason, path=field.name)
        if depth < 0 and node:
            raise ParseError(TOO_DEEP, path=field.name)
        entries: dict[Any, Any] = {}
        for pair in node:
            text, item = pair
            try:
                key = parse_key(text)
                if key in entries:
                    raise ParseError(f"expected one value for the key {shown(key)}, found a second")
            except PywireError as error:
                error.within(field.step(text))
                raise context.mark_key(error, node, pair) from None
            try:
                entries[key] = read(item) if is_scalar else read(item, depth - 1, context)
            except PywireError as error:
                if not context.skips(error):
                    error.within(field.step(key))
                    context.mark_value(node, pair)
                    raise
        return entries

    return read_map
