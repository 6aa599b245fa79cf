"""Makes the functions that read a singular field, a repeated field or a map.

Such a function is called after the field's name has been read. It reads the colon and the value,
and stores the value in the message.

The rules are in the section "Fields" of protobuf's text format specification. Other titles in
double quotes, such as "map Fields", are sections of that specification too.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.errors import ParseError, several_members
from pywire.model.fields import Field
from pywire.model.storage import blank, setter
from pywire.text.cursor import Cursor
from pywire.text.scalar_readers import ReadValue
from pywire.text.tokens import expected

Seen: TypeAlias = dict[str, Any]
"""The fields that the text has given to one message so far, by attribute name.

A repeated field has its list here, a map has its dict, and a singular field has its `Field`.
"""

ReadField: TypeAlias = Callable[[Any, Seen, Cursor, int], None]
"""Takes the message, its `Seen`, the cursor, and how many more levels of nesting are allowed."""

_LEFT_OUT = object()


class Entry:
    """Holds the key and the value of a map entry while it is read. A skipped value is `None`."""

    key: Any = None
    value: Any = _LEFT_OUT


def singular_reader(field: Field, cls: type, read_value: ReadValue) -> ReadField:
    """Return the function that reads a field with one value into an object of `cls`."""
    attribute, put, is_in_entry = field.attribute, setter(cls), cls is Entry
    is_scalar = field.scalar is not None
    # The members of a oneof share one key in `seen`, so that a second member is noticed.
    place = field.owner.__schema__.oneofs[field.oneof][0].attribute if field.oneof else attribute

    def read_singular(message: Any, seen: Seen, cursor: Cursor, depth: int) -> None:
        """Read `: value`. The colon is optional before a message."""
        try:
            if place in seen:
                _refuse_second(message, seen[place], field)
            token = cursor.tokens.pop()
            if token == ":":
                token = cursor.tokens.pop()
            elif is_scalar:
                raise expected("':'", token)
            value = read_value(token, cursor, depth)
        except ParseError as error:
            error.within("" if is_in_entry else field.step())
            raise
        if value is not None or is_in_entry:
            put(message, attribute, value)
            seen[place] = field

    return read_singular


def _refuse_second(message: Any, first: Field, second: Field) -> None:
    """Raise for a second value of a field, or a second member of a oneof ("oneof Fields").

    There is one exception. In a field with no presence, zero means the same as unset, so a second
    value may follow a zero: `x: 0 x: 1` is accepted.
    """
    if first is not second:
        raise ParseError(several_members(first.oneof, [first.name, second.name]))
    if first.presence or first.elements(getattr(message, first.attribute)):
        raise ParseError(f"expected one value for {first.name}, found a second")


def repeated_reader(field: Field, cls: type, read_value: ReadValue) -> ReadField:
    """Return the function that reads a repeated field into an object of `cls`."""
    attribute, put, is_scalar = field.attribute, setter(cls), field.scalar is not None

    def read_repeated(message: Any, seen: Seen, cursor: Cursor, depth: int) -> None:
        """Read `: value` or `: [value, ...]`, and append to the field's list."""
        items = seen.get(attribute)
        if items is None:
            items = seen[attribute] = []
            put(message, attribute, items)
        try:
            token = cursor.tokens.pop()
            if token == ":":
                token = cursor.tokens.pop()
            elif is_scalar:
                raise expected("':'", token)
            if token == "[":
                for first in cursor.list_elements():
                    if (value := read_value(first, cursor, depth)) is not None:
                        items.append(value)
            elif (value := read_value(token, cursor, depth)) is not None:
                items.append(value)
        except ParseError as error:
            error.within(field.step(len(items)))
            raise

    return read_repeated


def map_reader(field: Field, cls: type, read_entry: ReadValue) -> ReadField:
    """Return the function that reads a map into an object of `cls`."""
    assert field.entry
    attribute, put, (key, value) = field.attribute, setter(cls), field.entry

    def read_map(message: Any, seen: Seen, cursor: Cursor, depth: int) -> None:
        """Read one entry, or a list of entries ("map Fields").

        A key or a value that is left out is zero or empty. If a key repeats, its last entry wins.
        """
        entries = seen.get(attribute)
        if entries is None:
            entries = seen[attribute] = {}
            put(message, attribute, entries)
        token = cursor.tokens.pop()
        if token == ":":
            token = cursor.tokens.pop()
        for opener in cursor.list_elements() if token == "[" else (token,):
            entry = read_entry(opener, cursor, depth)
            if entry.value is _LEFT_OUT:
                entry.value = blank(value.message) if value.message else value.default
            if entry.value is not None:
                entries[key.default if entry.key is None else entry.key] = entry.value

    return read_map
