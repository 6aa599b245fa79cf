"""The functions that read fields with other fields inside: sub-messages, groups and maps.

Each `..._reader` runs once for a field of a class, and returns the `read_...` function that runs
for every value of that field. `scalar_readers.py` explains the arguments of both. The extra
argument `table` has the functions for the inner fields.

Two things here are for speed, since a Python call takes about as long as reading a field. Each
function has its own copy of the loop that `reader.py` explains. And the function for a list or a
map goes on reading as long as the same tag follows, since elements are usually written together.

A new sub-message is made with `blank`, which skips `__init__`. Its attribute `DECODED` starts at 0,
and `stores.py` explains why.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pywire.binary.error_paths import entry_step, step_at
from pywire.binary.scalar_readers import Read
from pywire.binary.stores import GetContainer, keep_unknown
from pywire.errors import DecodeError
from pywire.model.fields import Field
from pywire.model.storage import DECODED, Setter, blank, setter
from pywire.wire import WireType, read_length
from pywire.wire.fields import read_group_end
from pywire.wire.limits import TOO_DEEP

_EGROUP = int(WireType.EGROUP)


def message_reader(field: Field, table: list[Read], store: Setter, tag_size: int) -> Read:
    """Return the function that reads a singular sub-message."""
    attribute, cls = field.attribute, field.type
    put = setter(cls)

    def read_message(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """Read a length, and then the fields of a sub-message ("Submessages").

        If the sub-message has come before, the new fields are merged into it.
        """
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


def messages_reader(
    field: Field, table: list[Read], container: GetContainer, tag_size: int
) -> Read:
    """Return the function that reads a list of sub-messages."""
    cls, tag = field.type, _one_byte_tag(field, tag_size)
    put = setter(cls)

    def read_messages(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """Read one or more sub-messages, and append each to the list ("Repeated Elements")."""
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
            position = stop + 1  # The same tag follows, so read that field here too.

    return read_messages


def group_reader(field: Field, table: list[Read], store: Setter, tag_size: int) -> Read:
    """Return the function that reads a group, which may be singular or an element of a list."""
    attribute, cls, is_singular = field.attribute, field.type, not field.repeated
    put = setter(cls)

    def read_group(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """Read a sub-message that has no length: its fields run up to an end tag ("Groups")."""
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
    """Holds the key and the value of a map entry while they are read.

    The last two attributes are `DECODED` and `RECEIVED`, which the readers expect on a message.
    """

    __slots__ = ("__decoded__", "__received__", "key", "value")
    key: Any
    value: Any
    __decoded__: int
    __received__: bytes


def entries_reader(
    field: Field,
    table: list[Read],
    container: GetContainer,
    tag_size: int,
    on_repeated_key: Callable[[], None] | None = None,
) -> Read:
    """Return the function that reads a map. `on_repeated_key` is called if a key comes twice."""
    assert field.entry
    key_field, value_field = field.entry
    default_key, default_value = key_field.default, value_field.default
    tag = _one_byte_tag(field, tag_size)

    def read_entries(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """Read one or more entries of a map, and add each to the dict ("Maps").

        An entry is a sub-message whose field 1 is the key and whose field 2 is the value. A missing
        key or value is zero or empty. If an entry has any other field, a dict cannot hold it, so
        the whole entry is kept as an unknown field of `message`.
        """
        entries, entry = container(message, {}), _Entry()
        while True:
            entry.key, entry.value = default_key, default_value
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
                if entry.value is None:  # A missing sub-message counts as an empty one.
                    entry.value = blank(field.type)
                entries[entry.key] = entry.value
            if stop == end or data[stop] != tag:
                return stop
            position = stop + 1  # The same tag follows, so read that field here too.

    return read_entries


def _one_byte_tag(field: Field, tag_size: int) -> int | None:
    """Return the field's tag if it is one byte long, or else `None`, which no byte equals."""
    return field.number << 3 | WireType.LEN if tag_size == 1 else None
