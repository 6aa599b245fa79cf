"""From the bytes of a tag to the function that reads its field.

A tag is a varint: one byte for field numbers up to 15, two up to 2047, and so on. A table has an
entry for each first byte. Where more bytes follow, that entry looks the next up in another table.
Tables start out knowing nothing, and learn each field when it first arrives.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any

from pywire.binary.scalar_readers import Read
from pywire.binary.stores import keep_unknown
from pywire.errors import DecodeError
from pywire.wire import WireType, read_span, read_tag, read_varint

_VALUE_SIZES = [[0] * 256 for _ in range(8)]
"""By wire type and first byte, the size of a value; 0 where that byte does not settle it."""
_VALUE_SIZES[WireType.VARINT][:128] = [1] * 128
_VALUE_SIZES[WireType.LEN][:128] = range(1, 129)
_VALUE_SIZES[WireType.I64] = [8] * 256
_VALUE_SIZES[WireType.I32] = [4] * 256


def _keep(message: Any, data: bytes, start: int, stop: int) -> None:
    keep_unknown(message, data[start:stop])


class TagTable:
    """`known` has the tags of a class's fields, and `make(tag, size)` the function for one.

    `on_other(message, data, start, stop)` gets each run of other fields, and by default keeps them.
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
        """The table for the byte that follows `prefix` in a tag."""
        if prefix not in self._tables:
            table = self._tables.setdefault(prefix, [self._other_reader(len(prefix) + 1)] * 256)
            if prefix:
                self._table_after(prefix[:-1])[prefix[-1]] = _next_byte_reader(table, len(prefix))
        return self._tables[prefix]

    def _other_reader(self, taken: int) -> Read:
        known, on_other = self._known, self._on_other

        def read_other(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
            """Pass on a run of unknown fields, or learn a field that is known."""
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
    def read_next_byte(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        if position == end:
            read_tag(data, position - taken, end)  # Raises, since the tag is cut short.
        return table[data[position]](message, data, position + 1, end, depth)

    return read_next_byte


def skip_unknown(data: bytes, start: int, end: int, depth: int, known: Container[int]) -> int:
    """Pass over the fields from `start` whose tags are not `known`, and return where they end.

    The wire type tells how long a value is, so it can be passed unread ("Message Structure"). A
    known field number with another wire type is unknown too. A faulty field raises if it is the
    first. Otherwise the run ends before it, so that the error can name that field.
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
