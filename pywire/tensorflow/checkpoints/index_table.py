"""Reads the index of a checkpoint, which is a table of sorted keys and values in LevelDB's format.

    file     blocks, then a footer of 48 bytes
    footer   the handles of the meta block and of the index block, padding, and `MAGIC`
    handle   the offset and the size of a block, as varints
    block    entries, 32-bit restart offsets, and their 32-bit count
             then, not counted in the block's size, a compression byte and a masked CRC of
             the block and that byte
    entry    three varints: how many bytes the key shares with the previous key, how many further
             bytes the key has, and the size of the value; then those further bytes, and the value's
             bytes

One block, the "index block", is a list of contents: each of its values is the handle of a data
block. The data blocks hold the keys and values that `read_table` returns. The meta block and the
restart offsets are not needed to read the whole table, so this module skips them.
"""

from __future__ import annotations

from collections.abc import Iterator

from pywire.errors import DecodeError, shown
from pywire.files.framing.crc import masked_crc
from pywire.wire import read_varint

MAGIC = bytes.fromhex("57fb808b247547db")

_FOOTER = 48
_TRAILER = 5
_MAX_SHARING = 256
"""The bytes that keys share may add up to at most this many times the size of their block.

This keeps a small file from expanding into huge keys. TensorFlow stores every 16th key whole, so
its files stay far below the limit.
"""


def read_table(data: bytes) -> dict[bytes, bytes]:
    """Return all the entries of a table, in the order of the keys. Verifies every checksum."""
    footer = len(data) - _FOOTER
    if footer < 0 or not data.endswith(MAGIC):
        reason = (
            "expected the footer of a checkpoint's index; the file is cut short or is not an index"
        )
        raise DecodeError(reason, max(footer, 0))
    _, position = _read_handle(data, footer, len(data))
    index, _ = _read_handle(data, position, len(data))
    entries: dict[bytes, bytes] = {}
    unread = range(footer)
    for _, start, end in _entries(data, index, unread):
        block, _ = _read_handle(data, start, end)
        for key, start, end in _entries(data, block, unread):
            if entries and key <= next(reversed(entries)):
                raise DecodeError(f"expected keys in rising order, found {shown(key)}", start)
            entries[key] = data[start:end]
        unread = range(block.stop, footer)
    return entries


def _read_handle(data: bytes, position: int, end: int) -> tuple[range, int]:
    """Return the range of bytes that a handle points to, and the position after the handle."""
    offset, position = read_varint(data, position, end)
    size, position = read_varint(data, position, end)
    return range(offset, offset + size), position


def _entries(data: bytes, block: range, room: range) -> Iterator[tuple[bytes, int, int]]:
    """Yield each key of a block, with the start and the end of the key's value in `data`.

    The block must lie within `room`.
    """
    _verify(data, block, room)
    restarts = int.from_bytes(data[block.stop - 4 : block.stop], "little")
    position, end = block.start, block.stop - 4 * (restarts + 1)
    if end < position:
        raise DecodeError(f"this block is too short for its {restarts} restart offsets", position)
    key, allowance = b"", _MAX_SHARING * len(block)
    while position < end:
        entry = position
        shared, position = read_varint(data, position, end)
        new, position = read_varint(data, position, end)
        size, position = read_varint(data, position, end)
        value_start = position + new
        allowance -= shared
        if shared > len(key) or value_start + size > end or allowance < 0:
            raise DecodeError("expected an entry that fits its block", entry)
        key = key[:shared] + data[position:value_start]
        position = value_start + size
        yield key, value_start, position


def _verify(data: bytes, block: range, room: range) -> None:
    """Raise unless the block lies within `room`, matches its checksum, and is not compressed."""
    start, stop = block.start, block.stop
    if not room.start <= start <= stop - 4 or stop + _TRAILER > room.stop:
        reason = f"expected a block between {room.start} and {room.stop}, found {start} to {stop}"
        raise DecodeError(reason, room.stop)
    if masked_crc(data[start : stop + 1]) != data[stop + 1 : stop + _TRAILER]:
        raise DecodeError("this block does not match its checksum; the file is damaged", start)
    if data[stop]:
        raise DecodeError(f"expected a block with no compression, found type {data[stop]}", stop)
