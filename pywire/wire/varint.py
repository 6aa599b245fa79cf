"""Base-128 varints, and the two ways of putting a signed number into one."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from pywire.errors import DecodeError, EncodeError, shown

if TYPE_CHECKING:
    from mmap import mmap

Buffer: TypeAlias = "bytes | bytearray | memoryview | mmap"

UINT64_MASK = 2**64 - 1

_WORTH = [[bits << 7 * index & UINT64_MASK for bits in range(128)] * 2 for index in range(10)]
"""`_WORTH[index][byte]` is what a byte adds to a varint: its low seven bits, in their place."""

_ABOVE_TOP_BITS = [[2**80 - 2 ** (8 * n - 1) for n in range(1, size)] for size in range(11)]
"""By a varint's size, for each byte but the last, a mask of its top bit and all bits above."""

_TOP_BITS = [sum(2 ** (8 * n - 1) for n in range(1, size)) for size in range(11)]
"""By a varint's size, the top bit of each byte but the last."""


def read_varint(
    data: Buffer, position: int, end: int, longest: int = 10, what: str = "varint"
) -> tuple[int, int]:
    """Read seven bits from each byte, lowest first, up to a byte whose top bit is clear.

    Padding is legal up to `longest` bytes, and bits past the 64th are dropped.
    """
    value = size = 0
    stop = position + longest
    for byte in data[position : stop if stop < end else end]:
        value += _WORTH[size][byte]
        size += 1
        if byte < 0x80:
            return value, position + size
    if size == longest:
        raise DecodeError(f"expected a {what} of at most {longest} bytes, found more", position)
    place = "the rest of a" if size else "a"
    raise DecodeError(f"expected {place} {what}, found the end of the data", position)


def encode_varint(value: int, padding: int = 0) -> bytes:
    """Write seven bits in each byte, lowest first, and set the top bit of all but the last.

    A negative value is a 64-bit two's complement, which takes ten bytes. `padding` adds that many
    bytes that are worth nothing.
    """
    if not 0 <= value <= UINT64_MASK:
        if not -(2**63) <= value < 0:
            raise EncodeError(f"expected an integer that fits 64 bits, found {shown(value)}")
        value += 2**64
    size = (value.bit_length() + 6) // 7 or 1
    for above in _ABOVE_TOP_BITS[size]:
        value += value & above  # Doubling these bits moves them up by one, which frees a top bit.
    if padding:
        padded = value.to_bytes(size + padding, "little")
        return bytes([byte | 0x80 for byte in padded[:-1]]) + b"\0"
    return (value | _TOP_BITS[size]).to_bytes(size, "little")


def to_signed(value: int, bits: int) -> int:
    """Read the low `bits` of `value` as a two's complement number."""
    sign = 1 << bits - 1
    return (value & sign - 1) - (value & sign)


def encode_zigzag(value: int) -> int:
    """Map 0, -1, 1, -2, ... to 0, 1, 2, 3, ..., so that small negative numbers stay short."""
    return 2 * value if value >= 0 else -2 * value - 1


def decode_zigzag(value: int) -> int:
    """Undo `encode_zigzag`: the lowest bit is the sign."""
    return (value >> 1) ^ -(value & 1)
