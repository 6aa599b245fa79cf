"""A function for each kind of field that holds more fields: a sub-message, a group, a map.

They are called as those of `scalar_readers` are. Each has its own copy of the loop over fields that
`reader` explains, since a call costs as much as reading a field. The elements of a list or a map
most often stand together, so their functions go on for as long as the same tag follows.

A new message is `blank`, and its `DECODED` attribute starts at 0; `stores` says what that is for.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pywire.binary.paths import entry_step, step_at
from pywire.binary.scalar_readers import Read
from pywire.binary.stores import Container, keep_unknown
from pywire.errors import DecodeError
from pywire.model.fields import Field
from pywire.model.storage import DECODED, Setter, blank, setter
from pywire.wire import WireType, read_length
from pywire.wire.fields import read_group_end
from pywire.wire.limits import TOO_DEEP

_EGROUP = int(WireType.EGROUP)


def message_reader(field: Field, table: list[Read], store: Setter, tag_size: int) -> Read:
    attribute, cls = field.attribute, field.type
    put = setter(cls)

    def read_message(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A length, and then fields ("Submessages"). If it comes twice, the two are merged."""
        if depth < 1:
            raise DecodeError(TOO_DEEP, position - tag_size)
        # A shortcut for a length of one byte. `read_length` has the whole rule.
        length = data[position] if position < end else 0
        start = position + 1
        stop = start + length
        if length > 0x7F or stop > end:
            start, stop = read_length(data, position, end)
        child = getattr(message, attribute)
        if child is None:
            child = blank(cls)
            put(child, DECODED, 0)
        try:
            while start < stop:
                read = table[data[start]]
                start = read(child, data, start + 1, stop, depth - 1)
        except DecodeError as error:
            error.within(step_at(child, data, start, stop))
            raise
        store(message, attribute, child)
        return stop

    return read_message


def messages_reader(field: Field, table: list[Read], container: Container, tag_size: int) -> Read:
    cls, tag = field.type, _one_byte_tag(field, tag_size)
    put = setter(cls)

    def read_messages(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """In a list, each sub-message is a new element ("Repeated Elements")."""
        if depth < 1:
            raise DecodeError(TOO_DEEP, position - tag_size)
        children = container(message, [])
        depth -= 1
        while True:
            # A shortcut for a length of one byte. `read_length` has the whole rule.
            length = data[position] if position < end else 0
            start = position + 1
            stop = start + length
            if length > 0x7F or stop > end:
                start, stop = read_length(data, position, end)
            child = blank(cls)
            put(child, DECODED, 0)
            try:
                while start < stop:
                    read = table[data[start]]
                    start = read(child, data, start + 1, stop, depth)
            except DecodeError as error:
                error.within(step_at(child, data, start, stop))
                raise
            children.append(child)
            if stop == end or data[stop] != tag:
                return stop
            position = stop + 1  # The same tag follows, so the next one is read here too.

    return read_messages


def group_reader(field: Field, table: list[Read], store: Setter, tag_size: int) -> Read:
    attribute, cls, is_singular = field.attribute, field.type, not field.repeated
    put = setter(cls)

    def read_group(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A sub-message with no length: its fields run up to a tag of wire type 4 ("Groups")."""
        if depth < 1:
            raise DecodeError(TOO_DEEP, position - tag_size)
        child = getattr(message, attribute) if is_singular else None
        if child is None:
            child = blank(cls)
            put(child, DECODED, 0)
        try:
            while position < end and data[position] & 7 != _EGROUP:
                read = table[data[position]]
                position = read(child, data, position + 1, end, depth - 1)
        except DecodeError as error:
            error.within(step_at(child, data, position, end))
            raise
        stop = read_group_end(data, position, end, field.number)
        store(message, attribute, child)
        return stop

    return read_group


class _Entry:
    """A map entry, while it is read."""

    __slots__ = ("__decoded__", "__received__", "key", "value")
    key: Any
    value: Any
    __decoded__: int
    __received__: bytes


def entries_reader(
    field: Field,
    table: list[Read],
    container: Container,
    tag_size: int,
    on_repeated_key: Callable[[], None] | None = None,
) -> Read:
    assert field.entry
    no_key, no_value = (part.default for part in field.entry)
    tag = _one_byte_tag(field, tag_size)

    def read_entries(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """An entry is a sub-message whose field 1 is the key and field 2 the value ("Maps").

        A missing part is zero or empty. A dict has no place for more, so an entry with unknown
        fields is itself kept as an unknown field.
        """
        entries, entry = container(message, {}), _Entry()
        while True:
            entry.key, entry.value = no_key, no_value
            entry.__decoded__, entry.__received__ = 0, b""
            try:
                if depth < 1:
                    raise DecodeError(TOO_DEEP, position - tag_size)
                # A shortcut for a length of one byte. `read_length` has the whole rule.
                length = data[position] if position < end else 0
                start = position + 1
                stop = start + length
                if length > 0x7F or stop > end:
                    start, stop = read_length(data, position, end)
                while start < stop:
                    read = table[data[start]]
                    start = read(entry, data, start + 1, stop, depth - 1)
            except DecodeError as error:
                error.within(entry_step(field, data, position, end))
                raise
            if entry.__received__:  # The entry has unknown fields.
                keep_unknown(message, data[position - tag_size : stop])
            else:
                if on_repeated_key and entry.key in entries:
                    on_repeated_key()
                if entry.value is None:  # A sub-message that did not come is an empty one.
                    entry.value = blank(field.type)
                entries[entry.key] = entry.value
            if stop == end or data[stop] != tag:
                return stop
            position = stop + 1  # The same tag follows, so the next one is read here too.

    return read_entries


def _one_byte_tag(field: Field, tag_size: int) -> int | None:
    return field.number << 3 | WireType.LEN if tag_size == 1 else None
