"""Base-128 varints, and the two ways of putting a signed number into one."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from pywire.errors import DecodeError, EncodeError, shown

if TYPE_CHECKING:
    from mmap import mmap

Buffer: TypeAlias = "bytes | bytearray | memoryview | mmap"

UINT64_MASK = 2**64 - 1


def read_varint(
    data: Buffer, position: int, end: int, longest: int = 10, what: str = "varint"
) -> tuple[int, int]:
    """Read seven bits from each byte, lowest first, up to a byte whose top bit is clear.

    Padding is legal up to `longest` bytes, and bits past the 64th are dropped.
    """
    start = position
    value = shift = 0
    while position < end:
        byte = data[position]
        position += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value & UINT64_MASK, position
        shift += 7
        if position - start == longest:
            raise DecodeError(f"expected a {what} of at most {longest} bytes, found more", start)
    place = "the rest of a" if position > start else "a"
    raise DecodeError(f"expected {place} {what}, found the end of the data", start)


def encode_varint(value: int, padding: int = 0) -> bytes:
    """The varint for `value`, with `padding` more bytes than it needs.

    A negative value is a 64-bit two's complement, which takes ten bytes.
    """
    if not -(2**63) <= value <= UINT64_MASK:
        raise EncodeError(f"expected an integer that fits 64 bits, found {shown(value)}")
    value &= UINT64_MASK
    groups = []
    while value > 0x7F:
        groups.append(value & 0x7F | 0x80)
        value >>= 7
    groups += [value | 0x80, *[0x80] * (padding - 1), 0] if padding else [value]
    return bytes(groups)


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
