"""Converts thousands of varints at once, without running Python code for each varint.

This module exists only for speed. Its results are those of calling `read_varint` or `encode_varint`
in a loop, so read `varint.py` to learn the format.

The method is to put all the numbers side by side in one huge Python integer. Each number gets a
slot of 4, 8 or 16 bytes, called a lane. One mask or shift of the huge integer then acts on every
lane. A few such steps close or open the gaps between the 7-bit pieces of all the varints.
"""

from __future__ import annotations

import sys
from array import array
from functools import cache
from typing import Any

BATCH = 8192
"""The most numbers in one call. A batch of this size stays in the processor's cache."""

# Tables for `bytes.translate`. A byte's top bit is set if the varint goes on after that byte.
TOP_BIT = bytes(byte >> 7 for byte in range(256))
_SET_TOP_BIT = bytes(byte | 0x80 for byte in range(256))
_TAB_AFTER_LAST = bytes(0 if byte & 0x80 else ord("\t") for byte in range(256))
_UNMARK = bytes(byte & 0x7F if byte & 0x80 else 0 for byte in range(256))

_SMALL_TOP_BYTES = {4: bytes(range(16)), 8: b"\0"}
"""Maps a number's size in bytes to the values of its top byte for which the number is "small".

A small number's varint is no longer than the number itself. Four bytes of varint hold 28 bits, so
the top byte of a 4-byte number must be under 16. Eight hold 56 bits, so the top byte must be 0.
"""


@cache
def _mask(unit: int, width: int) -> int:
    """Return an integer that has `unit` repeated every `width` bytes, enough for any batch."""
    return int.from_bytes(unit.to_bytes(width, "little") * (BATCH * 16 // width), "little")


def _merge_sizes(width: int) -> list[int]:
    """Return 1, 2, 4, ... up to half of `width`: the bytes in the pieces that each step joins."""
    return [size for size in (1, 2, 4, 8) if size < width]


def little_endian_array(code: str, data: bytes) -> array[Any]:
    """Return the fixed-width little-endian numbers in `data`, as an array of the type `code`."""
    numbers = array(code, data)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def read_varints(data: bytes, code: str) -> list[int] | None:
    """Return the values of the varints in `data`, or `None` if any varint is malformed.

    Each value is cut to the `array` type `code`. For example, "i" gives signed 32-bit numbers.
    """
    continues = data.translate(TOP_BIT)
    if continues.endswith(b"\1") or b"\1" * 10 in continues:
        return None
    size = array(code).itemsize
    # A lane must be wider than the longest varint.
    if b"\1" * 3 not in continues:
        width = 4
    elif b"\1" * 7 not in continues:
        width = 8
    else:
        width = 16
    # Put a tab after each varint, so that `expandtabs` pads it with spaces to fill a lane. First
    # mark every real byte by setting its top bit, so that none looks like a tab, a line end or a
    # space. `_UNMARK` then clears that bit, and turns the spaces into zeros.
    pairs = bytearray(2 * len(data))
    pairs[::2] = data.translate(_SET_TOP_BIT)
    pairs[1::2] = data.translate(_TAB_AFTER_LAST)
    padded = pairs.translate(None, b"\0").expandtabs(width).translate(_UNMARK)
    lanes = int.from_bytes(padded, "little")
    # Close the gaps: join neighbouring pieces of 7 bits into 14 bits, those into 28, and so on.
    for piece in _merge_sizes(width):
        low = lanes & _mask(2 ** (8 * piece) - 1, 2 * piece)
        lanes = low | ((lanes ^ low) >> piece)
    if width < size:
        code, size = "I", width
    numbers = little_endian_array(code, lanes.to_bytes(len(padded), "little"))
    if width > size:  # Keep only the low bytes of each lane.
        numbers = numbers[:: width // size]
    return numbers.tolist()


def encode_varints(numbers: bytes, size: int) -> bytes:
    """Return the varints for unsigned little-endian numbers of `size` bytes each (4 or 8)."""
    count = len(numbers) // size
    # A lane holds only seven bits in each byte. If any number is too large for that, double the
    # width of all lanes.
    width = size
    top_bytes = numbers[size - 1 :: size]
    if top_bytes.translate(None, _SMALL_TOP_BYTES[size]):
        width = 2 * size
        wide = bytearray(2 * len(numbers))
        code = "I" if size == 4 else "Q"
        memoryview(wide).cast(code)[::2] = memoryview(numbers).cast(code)  # type: ignore[call-overload]
        numbers = bytes(wide)
    lanes = int.from_bytes(numbers, "little")
    # Open the gaps: split each number in halves again and again, until each byte has seven bits.
    for piece in reversed(_merge_sizes(width)):
        low = lanes & _mask(2 ** (7 * piece) - 1, 2 * piece)
        lanes = low | ((lanes ^ low) << piece)
    one_per_lane = int.from_bytes(b"\1".ljust(width, b"\0") * count, "little")
    one_per_byte = one_per_lane * int.from_bytes(b"\1" * width, "little")
    # `used` gets the top bit of each byte that belongs to a varint. Those are the bytes that are
    # not zero, where adding 0x7F carries into the top bit, and all lower bytes of the same lane.
    used = (lanes + one_per_byte * 0x7F) & (one_per_byte << 7)
    for piece in _merge_sizes(width):
        used |= (used >> (8 * piece)) & _mask(2 ** (8 * (width - piece)) - 1, width)
    # Set the top bit of each byte that is followed by a used byte.
    lanes |= (used >> 8) & _mask(2 ** (8 * (width - 1)) - 1, width)
    # The padding is removed by deleting all zero bytes, which would delete the number 0 too. So
    # fill the lane of each 0 with 0x80, which no varint looks like, and put the 0 back afterwards.
    zeros = ((one_per_lane << 7) & used) ^ (one_per_lane << 7)
    lanes |= zeros * int.from_bytes(b"\1" * width, "little")
    varints = lanes.to_bytes(count * width, "little").translate(None, b"\0")
    return varints.replace(b"\x80" * width, b"\0") if zeros else varints
