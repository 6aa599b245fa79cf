"""Thousands of varints at a time, with no Python code run for each.

The results are those of `read_varint` and `encode_varint` in a loop. Each varint gets a lane of 4,
8 or 16 bytes in one large integer, where a few masks and shifts move the 7-bit groups of all lanes
at once. A batch is small enough to stay in the processor's cache.
"""

from __future__ import annotations

import sys
from array import array
from functools import cache
from typing import Any

BATCH = 8192
"""The most lanes in one call."""

_HIGH_BIT = bytes(byte >> 7 for byte in range(256))
_SET_HIGH_BIT = bytes(byte | 0x80 for byte in range(256))
_TAB_AFTER_LAST = bytes(0 if byte & 0x80 else ord("\t") for byte in range(256))
_PAYLOAD = bytes(byte & 0x7F if byte & 0x80 else 0 for byte in range(256))
_FITTING = {4: bytes(range(16)), 8: b"\0"}


@cache
def _mask(unit: int, width: int) -> int:
    """`unit`, repeated every `width` bytes across the largest batch."""
    return int.from_bytes(unit.to_bytes(width, "little") * (BATCH * 16 // width), "little")


def _spans(width: int) -> list[int]:
    """1, 2, 4, ... up to half a lane."""
    return [span for span in (1, 2, 4, 8) if span < width]


def little_endian_array(code: str, data: bytes) -> array[Any]:
    """The fixed-width numbers in `data`."""
    numbers = array(code, data)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def read_varints(data: bytes, code: str) -> list[int] | None:
    """The low bits of each varint, as the `array` type `code`. `None` if one is malformed."""
    flags = data.translate(_HIGH_BIT)
    if flags.endswith(b"\1") or b"\1" * 10 in flags:
        return None
    size = array(code).itemsize
    width = 4 if b"\1" * 3 not in flags else 8 if b"\1" * 7 not in flags else 16
    # With a tab after the last byte of each varint, `expandtabs` pads each to a lane. The high bit
    # keeps payload bytes from being taken for tabs, line ends or padding.
    pairs = bytearray(2 * len(data))
    pairs[::2] = data.translate(_SET_HIGH_BIT)
    pairs[1::2] = data.translate(_TAB_AFTER_LAST)
    padded = pairs.translate(None, b"\0").expandtabs(width).translate(_PAYLOAD)
    lanes = int.from_bytes(padded, "little")
    for span in _spans(width):
        low = lanes & _mask(2 ** (8 * span) - 1, 2 * span)
        lanes = low | (lanes ^ low) >> span
    if width < size:
        code, size = "I", width
    numbers = little_endian_array(code, lanes.to_bytes(len(padded), "little"))
    return (numbers[:: width // size] if width > size else numbers).tolist()


def encode_varints(numbers: bytes, size: int) -> bytes:
    """The varints of unsigned little-endian numbers, each `size` (4 or 8) bytes long."""
    count = len(numbers) // size
    # A lane holds seven bits in each byte, so numbers that use their top bits need a wider one.
    width = size if not numbers[size - 1 :: size].translate(None, _FITTING[size]) else 2 * size
    if width > size:
        wide = bytearray(2 * len(numbers))
        code = "I" if size == 4 else "Q"
        memoryview(wide).cast(code)[::2] = memoryview(numbers).cast(code)  # type: ignore[call-overload]
        numbers = bytes(wide)
    lanes = int.from_bytes(numbers, "little")
    for span in reversed(_spans(width)):
        low = lanes & _mask(2 ** (7 * span) - 1, 2 * span)
        lanes = low | (lanes ^ low) << span
    ones = int.from_bytes(b"\1".ljust(width, b"\0") * count, "little")
    every_byte = ones * int.from_bytes(b"\1" * width, "little")
    # `used` has the high bit of each byte that is not zero, or that lies below one that is not.
    used = lanes + every_byte * 0x7F & every_byte << 7
    for span in _spans(width):
        used |= used >> 8 * span & _mask(2 ** (8 * (width - span)) - 1, width)
    lanes |= used >> 8 & _mask(2 ** (8 * (width - 1)) - 1, width)
    # Deleting the padding would delete the number 0 too, so its lane is marked in a way that no
    # varint can be: with a continuation bit in every byte.
    zeros = (ones << 7 & used) ^ ones << 7
    lanes |= zeros * int.from_bytes(b"\1" * width, "little")
    varints = lanes.to_bytes(count * width, "little").translate(None, b"\0")
    return varints.replace(b"\x80" * width, b"\0") if zeros else varints
