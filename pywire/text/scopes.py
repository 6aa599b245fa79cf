"""Reads the fields between a pair of braces, for a message or for a map entry.

A `Scope` has the loop over those fields, and a table from each field's name to the function that
reads the field. A function is made and added to the table when a text first uses its name.
"""

from __future__ import annotations

from functools import partial
from typing import Any

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import (
    DecodeError,
    ParseError,
    UnknownNameError,
    no_schema_for,
    no_such_field,
)
from pywire.model.fields import Field
from pywire.model.schema import Schema
from pywire.model.storage import UNKNOWN, blank, store, store_unknown
from pywire.text.cursor import SEPARATORS, Cursor, closer_of
from pywire.text.field_readers import (
    Entry,
    ReadField,
    Seen,
    map_reader,
    repeated_reader,
    singular_reader,
)
from pywire.text.names import text_name
from pywire.text.scalar_readers import scalar_reader
from pywire.wellknown import ANY

_KNOWN_BY_NUMBER = "known by number"
"""The key in `Seen` for the bytes of fields that are written by number but are in the schema."""


class Scope:
    """The fields that may be named inside one pair of braces, and the class that holds them."""

    def __init__(self, name: str, fields: dict[str, Field], cls: type) -> None:
        self.name = name
        self.fields = fields
        self.cls = cls
        self.readers: dict[str, ReadField] = {}

    def read(self, opener: str, cursor: Cursor, depth: int) -> Any:
        """Read the fields in `{ }` or `< >` ("MessageValue"). Return the message or the entry."""
        tokens, readers = cursor.tokens, self.readers
        message: Any = blank(self.cls)
        seen: Seen = {}
        inner_depth = depth - 1
        try:
            closer = "}" if opener == "{" and depth > 0 else closer_of(opener, depth)
            token = tokens.pop()
            while token != closer:
                read_field = readers.get(token) or self.reader_for(cursor.field_name(token, closer))
                read_field(message, seen, cursor, inner_depth)
                token = tokens.pop()
                if token in SEPARATORS:
                    token = tokens.pop()
        except ParseError as error:
            error.within(self.step(message))
            raise
        if not tokens:
            cursor.refill()
        return _with_numbered(message, seen, inner_depth) if UNKNOWN in seen else message

    def reader_for(self, name: str) -> ReadField:
        """Return the function that reads the field `name`, and make it if this is its first use."""
        if name not in self.fields:
            return partial(self.read_other, name)
        if name not in self.readers:
            self.readers[name] = _field_reader(self.fields[name], self.cls)
        return self.readers[name]

    def read_other(self, name: str, message: Any, seen: Seen, cursor: Cursor, depth: int) -> None:
        """Raise for a name that no field has, or skip the field if `on_unknown` was given."""
        if not cursor.skips_unknown(name):
            raise UnknownNameError(no_such_field(self.name, name, self.fields))
        cursor.skip_field(depth)

    def step(self, message: Any) -> str:
        """Return the text to add to an error's path, which names the field that has the error.

        A map entry adds the map's name and the entry's key. A message adds nothing.
        """
        return ""


class _MessageScope(Scope):
    """The scope of a message, which also takes field numbers, type URLs and reserved names."""

    def read_other(self, name: str, message: Any, seen: Seen, cursor: Cursor, depth: int) -> None:
        """Read a name that no field has. A reserved name is silently skipped ("Fields")."""
        if name.isdigit():
            _read_numbered(name, message.__schema__, seen, cursor, depth)
        elif "/" in name and self.name == ANY:
            _read_expanded_any(name[1:-1], message, seen, cursor, depth)
        elif name in message.__schema__.reservations:
            cursor.skip_field(depth)
        else:
            super().read_other(name, message, seen, cursor, depth)


class _EntryScope(Scope):
    """The scope of a map entry. Its fields are `key` and `value`, and error paths show its key."""

    def __init__(self, field: Field, key: Field, value: Field) -> None:
        super().__init__(f"an entry of {field.name}", {"key": key, "value": value}, Entry)
        self.map = field

    def step(self, message: Any) -> str:
        return self.map.step(message.key)


def scope_of(schema: Schema) -> Scope:
    """Return the scope of a message class. It is made on first use, and kept with the schema."""
    if Scope not in schema.derived:
        fields = schema.by_name | {text_name(schema, field): field for field in schema.fields}
        schema.derived[Scope] = _MessageScope(schema.name, fields, schema.cls)
    scope: Scope = schema.derived[Scope]
    return scope


def _field_reader(field: Field, cls: type) -> ReadField:
    """Return the function that reads `field` into an object of `cls`."""
    if field.entry:
        return map_reader(field, cls, _EntryScope(field, *field.entry).read)
    reader = repeated_reader if field.repeated else singular_reader
    if field.scalar:
        return reader(field, cls, scalar_reader(field.scalar))
    return reader(field, cls, scope_of(field.type.__schema__).read)


def _read_expanded_any(url: str, message: Any, seen: Seen, cursor: Cursor, depth: int) -> None:
    """Read `[type.googleapis.com/pkg.Name] { ... }` into an `Any` ("Any Fields").

    An `Any` holds a message of any type in two fields: the URL of the type, and the encoded bytes.
    """
    if "type_url" in seen or "value" in seen:
        raise ParseError("expected one message in an Any, found a second")
    cls = cursor.find_type(url)
    if cls is None:
        if not cursor.skips_unknown(url):
            raise UnknownNameError(no_schema_for(url))
        cursor.skip_field(depth)
        return
    inner = scope_of(cls.__schema__).read(cursor.take_after([":"]), cursor, depth)
    data = encode(inner, deterministic=True, partial=True, max_depth=depth)
    for attribute, value in (("type_url", url), ("value", data)):
        seen[attribute] = message.__schema__.by_attribute[attribute]
        store(message, seen[attribute], value)


def _read_numbered(number: str, schema: Schema, seen: Seen, cursor: Cursor, depth: int) -> None:
    """Read a field that is written by number, such as `20: 5`, and keep its bytes in `seen`.

    The specification has no such form. It is how a field is printed by a program whose schema lacks
    the field. This schema may have the field, and then the bytes must be valid for it.
    """
    start, kept = cursor.index(), seen.setdefault(UNKNOWN, bytearray())
    data = cursor.numbered_field(number, depth)
    if int(number) in schema.by_number or schema.message_set:
        try:
            if decode(schema.cls, data, max_depth=depth).unknown_fields != data:
                kept = seen.setdefault(_KNOWN_BY_NUMBER, bytearray())
        except DecodeError as error:
            cursor.join_from(start)
            reason = f"field {number} does not fit {schema.name}: {error.reason}"
            raise ParseError(reason, path=error.path) from None
    kept += data


def _with_numbered(message: Any, seen: Seen, depth: int) -> Any:
    """Return the message with its numbered fields added, as if they came last in a binary input."""
    store_unknown(message, bytes(seen[UNKNOWN]))
    if _KNOWN_BY_NUMBER not in seen:
        return message
    data = encode(message, partial=True, max_depth=depth) + seen[_KNOWN_BY_NUMBER]
    return decode(type(message), data, max_depth=depth)
