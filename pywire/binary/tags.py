"""The tables in which the decoder looks up a tag, to find the function that reads the field.

A tag is the varint `field number << 3 | wire type`. It takes one byte for field numbers up to 15,
two bytes up to 2047, and so on. A table is a list of 256 functions, one for each value of the tag's
first byte. If the tag has another byte, the function in the table looks that byte up in a second
table.

Tables are filled as they are used. Every slot starts out holding `read_other`. When that function
meets the tag of a declared field, it makes the field's function and puts it into the slot. When it
meets any other tag, it passes over the field, which is an unknown field.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any

from pywire.binary.scalar_readers import Read
from pywire.binary.stores import keep_unknown
from pywire.errors import DecodeError
from pywire.wire import WireType, read_span, read_tag, read_varint

_VALUE_SIZES = [[0] * 256 for _ in range(8)]
"""`_VALUE_SIZES[wire type][first byte]` is the size of a value, or 0 if one byte cannot tell."""
_VALUE_SIZES[WireType.VARINT][:128] = [1] * 128
_VALUE_SIZES[WireType.LEN][:128] = range(1, 129)
_VALUE_SIZES[WireType.I64] = [8] * 256
_VALUE_SIZES[WireType.I32] = [4] * 256


def _keep(message: Any, data: bytes, start: int, stop: int) -> None:
    keep_unknown(message, data[start:stop])


class TagTable:
    """The tables for one message class. The decoder's loop uses the table `first_bytes`.

    - `known` has the tags of the class's fields.
    - `make(tag, tag_size)` returns the function that reads the field with a known tag.
    - `on_other(message, data, start, stop)` is called for each run of fields with other tags. By
      default, it adds them to the message's unknown fields.
    """

    def __init__(
        self,
        known: Container[int],
        make: Callable[[int, int], Read],
        on_other: Callable[[Any, bytes, int, int], None] = _keep,
    ) -> None:
        self._on_other = on_other
        self._known = known
        self._make = make
        self._tables: dict[bytes, list[Read]] = {}
        self.first_bytes = self._table_after(b"")

    def _table_after(self, prefix: bytes) -> list[Read]:
        """Return the table for the byte that follows `prefix` in a tag. Make it if it is new."""
        if prefix not in self._tables:
            table = self._tables.setdefault(prefix, [self._other_reader(len(prefix) + 1)] * 256)
            if prefix:
                self._table_after(prefix[:-1])[prefix[-1]] = _next_byte_reader(table, len(prefix))
        return self._tables[prefix]

    def _other_reader(self, taken: int) -> Read:
        """Return `read_other`, the function that every slot of a new table holds at first.

        `taken` is how many bytes of the tag the decoder has read when it calls that function.
        """
        known, on_other = self._known, self._on_other

        def read_other(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
            """Pass over unknown fields, or make the function for a known field and call it."""
            start = position - taken
            stop = skip_unknown(data, start, end, depth, known)
            if stop > start:
                on_other(message, data, start, stop)
                return stop
            number, wire_type, position = read_tag(data, start, end)
            read = self._make(number << 3 | wire_type, position - start)
            self._table_after(data[start : position - 1])[data[position - 1]] = read
            return read(message, data, position, end, depth)

        return read_other


def _next_byte_reader(table: list[Read], taken: int) -> Read:
    """Return a function that looks up a tag's next byte in `table`, after `taken` bytes."""

    def read_next_byte(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        if position == end:
            read_tag(data, position - taken, end)  # Raises, since the tag is cut short.
        return table[data[position]](message, data, position + 1, end, depth)

    return read_next_byte


def skip_unknown(data: bytes, start: int, end: int, depth: int, known: Container[int]) -> int:
    """Pass over the fields from `start` whose tags are not `known`, and return where they end.

    The wire type tells how long a value is, so the value need not be understood ("Message
    Structure"). A known field number with another wire type is unknown too.

    If the first field is malformed, raise `DecodeError`. If a later field is, stop before it. The
    caller then meets that field first, so the error's path names the right field.
    """
    position = start
    try:
        while position < end:
            tag, after = data[position], position + 1
            if tag > 0x7F:
                tag, after = read_varint(data, position, end, 5, "tag")
            if tag in known:
                break
            # A shortcut: a valid tag and the next byte most often give the size of the value.
            # `read_span` has the whole rule.
            size = 0
            if after < end and 8 <= tag < 2**32:
                size = _VALUE_SIZES[tag & 7][data[after]]
            stop = after + size
            if size == 0 or stop > end:
                stop = read_span(data, position, end, depth).end
            position = stop
    except DecodeError:
        if position == start:
            raise
    return position
