"""For each kind of field, the function that reads it ("Fields"): singular, repeated or map.

Each is called once the field's name has been taken. It reads the rest, and stores the value.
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
"""What a message has been given so far, by attribute: a list, a dict, or a singular `Field`."""

ReadField: TypeAlias = Callable[[Any, Seen, Cursor, int], None]
"""Takes the message, what it has seen, the cursor and the depth that is left."""

_LEFT_OUT = object()


class Entry:
    """A map entry, while it is read. A value that was skipped is `None`."""

    key: Any = None
    value: Any = _LEFT_OUT


def singular_reader(field: Field, cls: type, read_value: ReadValue) -> ReadField:
    attribute, put, is_in_entry = field.attribute, setter(cls), cls is Entry
    is_scalar = field.scalar is not None
    # The members of a oneof share one place among what was seen.
    place = field.owner.__schema__.oneofs[field.oneof][0].attribute if field.oneof else attribute

    def read_singular(message: Any, seen: Seen, cursor: Cursor, depth: int) -> None:
        """`name: value`, at most once. The colon is optional before a message."""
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
    """A field comes once, and so does a oneof ("oneof Fields").

    But a zero in a field with no presence is the same as no value, so another may follow it.
    """
    if first is not second:
        raise ParseError(several_members(first.oneof, [first.name, second.name]))
    if first.presence or first.elements(getattr(message, first.attribute)):
        raise ParseError(f"expected one value for {first.name}, found a second")


def repeated_reader(field: Field, cls: type, read_value: ReadValue) -> ReadField:
    attribute, put, is_scalar = field.attribute, setter(cls), field.scalar is not None

    def read_repeated(message: Any, seen: Seen, cursor: Cursor, depth: int) -> None:
        """`name: value` or `name: [value, ...]`, any number of times. Each adds to the list."""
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
                for first in cursor.list_items():
                    if (value := read_value(first, cursor, depth)) is not None:
                        items.append(value)
            elif (value := read_value(token, cursor, depth)) is not None:
                items.append(value)
        except ParseError as error:
            error.within(field.step(len(items)))
            raise

    return read_repeated


def map_reader(field: Field, cls: type, read_entry: ReadValue) -> ReadField:
    assert field.entry
    attribute, put, (key, value) = field.attribute, setter(cls), field.entry

    def read_map(message: Any, seen: Seen, cursor: Cursor, depth: int) -> None:
        """By "map Fields", a list of entries. A part that is left out is zero or empty.

        The last entry for a key wins.
        """
        entries = seen.get(attribute)
        if entries is None:
            entries = seen[attribute] = {}
            put(message, attribute, entries)
        token = cursor.tokens.pop()
        if token == ":":
            token = cursor.tokens.pop()
        for opener in cursor.list_items() if token == "[" else (token,):
            entry = read_entry(opener, cursor, depth)
            if entry.value is _LEFT_OUT:
                entry.value = blank(value.message) if value.message else value.default
            if entry.value is not None:
                entries[key.default if entry.key is None else entry.key] = entry.value

    return read_map
