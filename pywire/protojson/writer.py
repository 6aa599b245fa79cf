"""Writes messages as ProtoJSON.

Each field has a function that turns its value into text: a formatter for a scalar, or one of the
functions below for an array, a map or a message. These functions are made once for each class and
set of options. Every value is checked as it is written. When an error passes up through the
functions, each adds its step to the error's path.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from pywire.binary.unknown import checked_unknown
from pywire.errors import EncodeError, UnknownFieldsError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.model.storage import blank, stored
from pywire.model.writing import Plans, explain_depth, root_schema
from pywire.protojson.document import with_indentation
from pywire.protojson.formatters import Formatter, formatter, key_formatter, quote_ascii, quote_utf8
from pywire.protojson.forms import AS_ONE_FIELD, is_special
from pywire.protojson.special_writer import FindType, Write, special_writer
from pywire.wellknown import Types, find_type
from pywire.wire import iter_spans
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP

_Check: TypeAlias = Callable[[Any], object]
"""A function that raises if a value cannot be written as a message of the expected class.

It is needed when the value's type is not exactly that class.
"""


class _Style(NamedTuple):
    proto_names: bool
    enum_numbers: bool
    include_defaults: bool
    drop_unknown: bool
    quote: Formatter


@dataclass(slots=True)
class _Member:
    """How one field is written in the object of its message."""

    key: str
    """The text before the value, such as `"name": `."""
    write: Callable[..., str]
    is_scalar: bool = False
    """Whether `write` takes only a value. If not, it takes the three arguments of a `Write`."""
    presence: bool = False
    omitted: str = ""
    """The field is left out if its value has this text, such as `0` or `[]`."""
    step: str = ""
    """The field's step in an error's path. It is empty for a list or a map, which adds its own."""


def to_json(
    message: Message,
    *,
    indent: int | None = None,
    utf8: bool = False,
    proto_names: bool = False,
    enum_numbers: bool = False,
    include_defaults: bool = False,
    drop_unknown: bool = True,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
) -> str:
    """Return a message as JSON, with fields in order of number and maps sorted by key.

    The text is ASCII, unless `utf8` keeps the printable characters of strings as they are.
    JSON has no place for unknown fields: they are left out or, with `drop_unknown=False`, refused.
    `include_defaults` adds the fields with no presence that are zero or empty.
    """
    quote = quote_utf8 if utf8 else quote_ascii
    style = _Style(proto_names, enum_numbers, include_defaults, drop_unknown, quote)
    write = _root_writer(root_schema(message), style)
    try:
        text = write(message, max_depth, partial(find_type, root=type(message), registry=registry))
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    return text if indent is None else with_indentation(text, indent)


def _root_writer(schema: Schema, style: _Style) -> Write:
    """Return the function that writes the top message, or the message inside an `Any`."""
    write: Write | None = schema.derived.get(style)
    if write is None:
        write = schema.derived[style] = _message_writer(schema, style, root_schema)
    return write


def _message_writer(schema: Schema, style: _Style, check: _Check) -> Write:
    if is_special(schema) and schema.name in AS_ONE_FIELD:
        # Such a type is written as the value of its field, so a zero must not be left out.
        style = style._replace(include_defaults=True)
    write = _object_writer(schema, style, check)
    if style.include_defaults:
        write = _with_defaults(schema, write, check)
    if is_special(schema):
        write = special_writer(schema.name, write, partial(_root_writer, style=style), style.quote)
    return write


def _object_writer(schema: Schema, style: _Style, check: _Check) -> Write:
    cls, plans = schema.cls, _plans(schema, style)

    def write_object(message: Any, depth: int, find: FindType) -> str:
        """Write the fields that are set (ProtoJSON, "Presence and default-values")."""
        if type(message) is not cls:
            check(message)
        if depth < 0:
            raise EncodeError(TOO_DEEP)
        values = stored(message)
        try:
            steps = plans.known[tuple(values)]
        except KeyError:
            steps = plans.make(message)
        written, separator = "", "{"
        for attribute, member in steps:
            value = values[attribute]
            if value is None and member.presence:
                continue
            write = member.write
            try:
                text = write(value) if member.is_scalar else write(value, depth - 1, find)
            except EncodeError as error:
                error.within(member.step)
                raise
            if text != member.omitted:
                written += separator + member.key
                written += text
                separator, text = ", ", ""  # Free a long `text` before the next is made.
        written += "}" if written else "{}"
        return written

    return write_object


def _plans(schema: Schema, style: _Style) -> Plans[_Member]:
    """Return the cache that says which fields to write for a message of this class, and how.

    There is one cache for each class and style, however many fields hold messages of the class.
    """
    if (Plans, style) not in schema.derived:
        for_field, for_unknown = partial(_member, schema, style), partial(_unknown, schema, style)
        schema.derived[Plans, style] = Plans(schema, for_field, for_unknown)
    plans: Plans[_Member] = schema.derived[Plans, style]
    return plans


def _member(schema: Schema, style: _Style, field: Field) -> _Member:
    """Return how to write `field`, and under which key (ProtoJSON, "Field names as JSON keys")."""
    name = field.name if style.proto_names else field.json_name
    key = f"{style.quote(name)}: "
    write = _element_writer(field, style)
    if field.entry:
        member = _Member(key, _map_writer(field, write, style), omitted="{}")
    elif field.repeated:
        member = _Member(key, _array_writer(field, write), omitted="[]")
    else:
        zero = "" if field.presence else write(field.default)
        member = _Member(key, write, bool(field.scalar), field.presence, zero, field.name)
    if schema.by_json_key[name] is not field:
        member.write = partial(_refuse_if_set, replace(member), field)
    elif style.include_defaults and not field.extension:
        member.omitted = ""
    return member


def _element_writer(field: Field, style: _Style) -> Callable[..., str]:
    if field.scalar:
        return formatter(field.scalar, style.enum_numbers, style.quote)
    return _message_writer(field.type.__schema__, style, field.check)


def _array_writer(field: Field, write: Callable[..., str]) -> Write:
    is_scalar = bool(field.scalar)

    def write_array(items: Any, depth: int, find: FindType) -> str:
        """Write a repeated field as an array."""
        if type(items) is not list:
            items = field.checked_list(items)
        texts = []
        try:
            for item in items:
                texts.append(write(item) if is_scalar else write(item, depth, find))
        except EncodeError as error:
            error.within(field.step(len(texts)))
            raise
        return f"[{', '.join(texts)}]"

    return write_array


def _map_writer(field: Field, write: Callable[..., str], style: _Style) -> Write:
    assert field.entry and field.entry[0].scalar
    is_scalar, format_key = bool(field.scalar), key_formatter(field.entry[0].scalar, style.quote)

    def write_map(entries: Any, depth: int, find: FindType) -> str:
        """Write a map as an object. As in binary, the entries count as one level of nesting."""
        if type(entries) is not dict:
            entries = field.checked_dict(entries)
        if depth < 0 and entries:
            raise EncodeError(TOO_DEEP, field.name)
        try:
            keys = sorted(entries)
        except TypeError:  # Some key has the wrong type, and is refused below.
            keys = list(entries)
        texts = []
        try:
            for key in keys:
                label, item = format_key(key), entries[key]
                item = write(item) if is_scalar else write(item, depth - 1, find)
                texts.append(f"{label}: {item}")
        except EncodeError as error:
            error.within(field.step(key))
            raise
        return f"{{{', '.join(texts)}}}"

    return write_map


def _unknown(schema: Schema, style: _Style, is_trusted: bool) -> _Member:
    def write_unknown(fields: Any, depth: int, find: FindType) -> str:
        """Write nothing, or raise: JSON has no way to name a field that the schema lacks."""
        if not is_trusted:
            fields = checked_unknown(schema, fields, depth + 1)
        if fields and not style.drop_unknown:
            number = next(iter_spans(bytes(fields), depth=depth + 1)).number
            raise UnknownFieldsError(
                f"JSON has no place for the unknown field {number}", "", number
            )
        return ""

    return _Member("", write_unknown)


def _refuse_if_set(member: _Member, field: Field, *arguments: Any) -> str:
    """Raise if `field` would be written, since its JSON key belongs to another field.

    proto2 lets `foo_bar` and `fooBar` share a key, which is then read as the first of the two.
    """
    text = member.write(*arguments)
    if text != member.omitted:
        path = "" if member.step else field.name
        raise EncodeError("its key in JSON would read back as another field", path)
    return text


def _with_defaults(schema: Schema, write_object: Write, check: _Check) -> Write:
    defaults: dict[str, Any] = {}
    for field in schema.fields:
        if field.entry:
            defaults[field.attribute] = {}
        elif field.repeated:
            defaults[field.attribute] = []
        elif not field.presence:
            defaults[field.attribute] = field.default

    def write_with_defaults(message: Any, depth: int, find: FindType) -> str:
        """Write a copy that holds every field with no presence (ProtoJSON, "JSON Options")."""
        check(message)
        complete = blank(type(message))
        stored(complete).update(defaults | stored(message))
        return write_object(complete, depth, find)

    return write_with_defaults
