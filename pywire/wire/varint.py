"""Varints: integers that take from one to ten bytes, with fewer bytes for smaller numbers.

For example, 1 is the byte `01`, and 150 is `96 01`. A varint has no sign, so a negative number is
first mapped to an unsigned one. The types int32 and int64 use two's complement for that (see
`to_signed`), and sint32 and sint64 use zigzag (see `encode_zigzag`).
"""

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
    """Read the varint at `position`, and return its value and the position after it.

    Each byte holds seven bits of the value, lowest first. A byte's top bit is set if another byte
    follows. A varint may be padded up to `longest` bytes, and bits past the 64th are dropped.
    `what` is the word for the varint in error messages, such as "length".
    """
    stop = position + longest
    if stop > end:
        stop = end
    value = shift = 0
    for byte in data[position:stop]:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value & UINT64_MASK, position + shift // 7
    size = shift // 7
    if size == longest:
        raise DecodeError(f"expected a {what} of at most {longest} bytes, found more", position)
    expected = f"the rest of a {what}" if size else f"a {what}"
    raise DecodeError(f"expected {expected}, found the end of the data", position)


def encode_varint(value: int, padding: int = 0) -> bytes:
    """Return `value` as a varint: seven bits in each byte, lowest first.

    The top bit is set in every byte but the last. A negative value is written as a 64-bit two's
    complement, which takes ten bytes. `padding` adds that many bytes without changing the value: 1
    with a padding of 2 is `81 80 00`.
    """
    if not 0 <= value <= UINT64_MASK:
        if not -(2**63) <= value < 0:
            raise EncodeError(f"expected an integer that fits 64 bits, found {shown(value)}")
        value += 2**64
    varint = []
    while value > 0x7F:
        varint.append((value & 0x7F) | 0x80)
        value >>= 7
    varint.append(value)
    if padding:
        varint[-1] |= 0x80
        varint += [0x80] * (padding - 1) + [0]
    return bytes(varint)


def to_signed(value: int, bits: int) -> int:
    """Read the low `bits` of `value` as a two's complement: with 64 bits, 2**64 - 2 is -2."""
    # `count` different values fit in `bits` bits. The upper half stand for negative numbers.
    count = 1 << bits
    value &= count - 1
    if value >= count >> 1:
        return value - count
    return value


def encode_zigzag(value: int) -> int:
    """Map 0, -1, 1, -2, 2 to 0, 1, 2, 3, 4, so that small negative numbers stay short."""
    if value >= 0:
        return 2 * value
    return -2 * value - 1


def decode_zigzag(value: int) -> int:
    """Map 0, 1, 2, 3, 4 back to 0, -1, 1, -2, 2: the odd numbers stand for the negative ones."""
    if value % 2 == 0:
        return value // 2
    return -(value + 1) // 2
