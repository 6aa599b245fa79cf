"""Prints messages in the text format, as `protoc --decode` does.

Each field has a function that appends its lines to the output. The functions are made for one
`_Layout`, so the text around a value, with its indentation, is built once and then reused.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from pywire.binary.reader import decode
from pywire.binary.unknown import checked_unknown
from pywire.binary.writer import encode
from pywire.errors import DecodeError, EncodeError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import UNVALIDATED_STRING, Scalar
from pywire.model.schema import Schema
from pywire.model.storage import stored
from pywire.model.writing import Plans, explain_depth, root_schema
from pywire.text.formatters import text_formatter
from pywire.text.names import text_name
from pywire.text.raw import fields_if_message, unknown_lines
from pywire.wellknown import ANY, Types, find_type
from pywire.wire import iter_fields
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP

_TYPE_URL = re.compile(r"[\w.~-]+(?:/[\w.~-]+)+", re.ASCII)


class _Output:
    """The pieces of text written so far, and where to look up the type that an `Any` names."""

    def __init__(self, root: type[Message], registry: Types | None) -> None:
        self.pieces: list[str] = []
        self.root = root
        self.registry = registry


Write: TypeAlias = Callable[[Any, _Output, int], None]
"""Takes a field's value, the output, and how many more levels of nesting are allowed."""


class _Layout(NamedTuple):
    """The options of `to_text`, at one level of indentation."""

    utf8: bool
    drop_unknown: bool
    indent_step: str
    line_end: str
    indent: str = ""

    def inner(self) -> _Layout:
        return self._replace(indent=self.indent + self.indent_step)

    def line(self, text: str) -> str:
        return self.indent + text + self.line_end


def to_text(
    message: Message,
    *,
    one_line: bool = False,
    utf8: bool = False,
    drop_unknown: bool = False,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
) -> str:
    """Return a message in the text format, with fields in order of number and maps sorted by key.

    Characters outside ASCII are written as octal escapes, unless `utf8` keeps the printable ones.
    An `Any` is printed as a URL and bytes, as protoc does. If a `registry` is given, the message
    inside the `Any` is printed field by field instead.
    """
    schema = root_schema(message)
    indent_step, line_end = ("", " ") if one_line else ("  ", "\n")
    layout = _Layout(utf8, drop_unknown, indent_step, line_end)
    out = _Output(type(message), registry)
    try:
        _message_writer(schema, layout, "", "")(message, out, max_depth + 1)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    return "".join(out.pieces).removesuffix(" ")


def _plans(schema: Schema, layout: _Layout) -> Plans[Write]:
    """Return the `Plans` that say which functions write a message of `schema` in this layout."""
    plans: Plans[Write] | None = schema.derived.get(layout)
    if plans is None:
        for_field = partial(_field_writer, schema, layout)
        for_unknown = partial(_unknown_writer, schema, layout)
        plans = schema.derived[layout] = Plans(schema, for_field, for_unknown)
    return plans


def _field_writer(schema: Schema, layout: _Layout, field: Field) -> Write:
    name = text_name(schema, field)
    if field.entry:
        return _map_writer(field, name, layout)
    if not field.repeated:
        return _element_writer(field, name, layout, is_singular=True)
    if field.scalar:
        return _scalars_writer(field, field.scalar, layout)
    return _messages_writer(field, _element_writer(field, name, layout, is_singular=False))


def _element_writer(field: Field, name: str, layout: _Layout, is_singular: bool) -> Write:
    """Return the function that writes one value: a singular field, a list element or a map value.

    Only a singular field may be `None`, and only a singular field adds its own name to an error's
    path. For a list element or a map value, the function that writes the whole list or map adds
    the field's name, together with the element's index or key.
    """
    if field.scalar:
        return _scalar_writer(field, field.scalar, layout, is_singular)
    opening, closing = layout.line(name + " {"), layout.line("}")
    schema = field.type.__schema__
    return _message_writer(schema, layout.inner(), opening, closing, field, is_singular)


def _scalar_writer(field: Field, scalar: Scalar[Any], layout: _Layout, is_singular: bool) -> Write:
    format_value = text_formatter(scalar, layout.utf8)
    start, end = f"{layout.indent}{field.name}: ", layout.line_end
    zero = None if field.presence else format_value(scalar.zero)

    def write_scalar(value: Any, out: _Output, depth: int) -> None:
        """Write `name: value`. A field with no presence is left out if it is 0, but not if -0.0."""
        if value is None and is_singular and field.presence:
            return
        try:
            text = format_value(value)
        except EncodeError as error:
            error.within(field.step() if is_singular else "")
            raise
        if text != zero:
            out.pieces += start, text, end

    return write_scalar


def _scalars_writer(field: Field, scalar: Scalar[Any], layout: _Layout) -> Write:
    format_value = text_formatter(scalar, layout.utf8)
    start, end = f"{layout.indent}{field.name}: ", layout.line_end
    between = end + start

    def write_scalars(values: Any, out: _Output, depth: int) -> None:
        """Write `name: value` for each element, even if the list is packed in binary."""
        if type(values) is not list:
            values = field.checked_list(values)
        texts: list[str] = []
        try:
            for value in values:
                texts.append(format_value(value))
        except EncodeError as error:
            error.within(field.step(len(texts)))
            raise
        if texts:
            out.pieces += start, between.join(texts), end

    return write_scalars


def _message_writer(
    schema: Schema,
    layout: _Layout,
    opening: str,
    closing: str,
    field: Field | None = None,
    is_singular: bool = False,
) -> Write:
    cls, plans, is_any = schema.cls, _plans(schema, layout), schema.name == ANY
    known = plans.known

    def write_message(message: Any, out: _Output, depth: int) -> None:
        """Write `name {`, the fields that are set, and `}`. The top message has no braces."""
        try:
            if type(message) is not cls and field:
                if message is None and is_singular:
                    return
                field.check(message)
            if depth < 1:
                raise EncodeError(TOO_DEEP)
            values = stored(message)
            steps = known.get(tuple(values))
            if steps is None:
                steps = plans.make(message)
            out.pieces.append(opening)
            if not (is_any and _write_expanded_any(message, out, depth - 1, layout)):
                for attribute, write in steps:
                    write(values[attribute], out, depth - 1)
            out.pieces.append(closing)
        except EncodeError as error:
            error.within(field.step() if field and is_singular else "")
            raise

    return write_message


def _messages_writer(field: Field, write_message: Write) -> Write:
    def write_messages(messages: Any, out: _Output, depth: int) -> None:
        """Write `name { ... }` for each element."""
        if type(messages) is not list:
            messages = field.checked_list(messages)
        index = 0
        try:
            for message in messages:
                write_message(message, out, depth)
                index += 1
        except EncodeError as error:
            error.within(field.step(index))
            raise

    return write_messages


def _map_writer(field: Field, name: str, layout: _Layout) -> Write:
    assert field.entry
    key_type = field.entry[0].scalar
    assert key_type
    inner, end, closing = layout.inner(), layout.line_end, layout.line("}")
    start = layout.line(name + " {") + inner.indent + "key: "
    format_key = text_formatter(key_type, layout.utf8)
    write_value = _element_writer(field.entry[1], "value", inner, is_singular=False)
    # Keys of these types can go straight to `sorted`, which then gives protoc's order. That is not
    # so for a string that may hold bytes which are not UTF-8.
    plain_keys = set() if key_type is UNVALIDATED_STRING else {type(key_type.zero)}

    def write_map(entries: Any, out: _Output, depth: int) -> None:
        """Write each entry, in the order of the keys. Its key and value are written even if 0."""
        if type(entries) is dict and plain_keys.issuperset(map(type, entries)):
            keys = sorted(entries)
        else:
            entries = dict(field.elements(entries, sort=True))
            keys = list(entries)
        try:
            for key in keys:
                if depth < 1:
                    raise EncodeError(TOO_DEEP)
                out.pieces += start, format_key(key), end
                write_value(entries[key], out, depth - 1)
                out.pieces.append(closing)
        except EncodeError as error:
            error.within(field.step(key))
            raise

    return write_map


def _unknown_writer(schema: Schema, layout: _Layout, is_trusted: bool) -> Write:
    def write_unknown(value: Any, out: _Output, depth: int) -> None:
        """Write the unknown fields. They have no names, so each is written by its number."""
        data = value if is_trusted else checked_unknown(schema, value, depth)
        if data and not layout.drop_unknown:
            fields = fields_if_message(bytes(data), depth)
            if fields is None:  # A varint is needlessly long, or the groups nest too deeply.
                fields = iter_fields(checked_unknown(schema, data, depth), depth)
            lines = unknown_lines(fields, layout.indent, layout.indent_step, depth)
            out.pieces += layout.line_end.join(lines), layout.line_end

    return write_unknown


def _write_expanded_any(message: Any, out: _Output, depth: int, layout: _Layout) -> bool:
    """Write an `Any` as `[URL] { ... }` if possible, and return whether it was written.

    This needs a registry, a known type, and a message that encodes back to the very same bytes.
    """
    url = message.type_url
    if out.registry is None or message.unknown_fields:
        return False
    if not isinstance(url, str) or not _TYPE_URL.fullmatch(url):
        return False
    cls = find_type(url, out.root, out.registry)
    if cls is None:
        return False
    try:
        inner = decode(cls, message.value, max_depth=depth - 1)
    except DecodeError:
        return False
    if encode(inner, deterministic=True, partial=True) != message.value:
        return False
    opening, closing = layout.line(f"[{url}] {{"), layout.line("}")
    _message_writer(cls.__schema__, layout.inner(), opening, closing)(inner, out, depth)
    return True
