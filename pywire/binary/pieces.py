"""Fast ways for the writer to make and join pieces of bytes. Nothing here changes the output.

The writer joins pieces with `+`. For `bytes`, that copies both sides, which is the fastest way
while the pieces are few and short. For a long list the writer uses a `bytearray` instead. A long
payload goes into a `Rope`, so that it is not copied again for each enclosing message.

The tables at the end hold tags that are already joined with each small number or length.
"""

from __future__ import annotations

from functools import cache
from typing import Any, TypeAlias

from pywire.wire import WireType, encode_tag, encode_varint

Encoded: TypeAlias = Any
"""`bytes`, a `bytearray` or a `Rope`."""

FEW = 16
"""A list or a map of up to this size is joined as `bytes`, and a larger one in a `bytearray`."""

_LONG = 16384
"""A payload of this many bytes or more goes into a `Rope`."""

_LONGEST_CACHED = 2047


class Rope:
    """A list of pieces that can be used in the place of `bytes`, and is joined once, at the end.

    Unlike with `bytes`, `rope + other` changes the rope and returns it.
    """

    __slots__ = ("pieces", "size")

    def __init__(self, start: bytes = b"") -> None:
        self.pieces: list[Any] = [bytearray(start)]
        """Long payloads, not copied, and between them `bytearray`s that collect the short pieces.
        """
        self.size = len(start)

    def __len__(self) -> int:
        return self.size

    def __add__(self, other: bytes | Rope) -> Rope:
        if isinstance(other, Rope):
            for piece in other.pieces:
                self += piece
        else:
            self.size += len(other)
            if len(other) < _LONG:
                self.pieces[-1] += other
            else:
                self.pieces += other, bytearray()
        return self

    def __radd__(self, other: bytes) -> Rope:
        return Rope(other) + self

    def __bytes__(self) -> bytes:
        return b"".join(self.pieces)


class LengthPrefixes(dict[int, Any]):
    """Maps the size of a payload to the tag and the length that come before the payload.

    Entries are made on first use. For a long payload the result is a `Rope`, so that adding the
    payload does not copy it.
    """

    def __init__(self, tag: bytes) -> None:
        self.tag = tag

    def __missing__(self, size: int) -> bytes | Rope:
        prefix = self.tag + encode_varint(size)
        if size <= _LONGEST_CACHED:
            self[size] = prefix
        return prefix if size < _LONG else Rope(prefix)


@cache
def small_varint_fields(tag: bytes, writes_zero: bool = True) -> list[bytes]:
    """Return a table that gives `tag + encode_varint(value)` for each value under 128.

    Unless `writes_zero`, the entry for 0 is empty, which leaves the field out.
    """
    return [tag + bytes([value]) if value or writes_zero else b"" for value in range(128)]


@cache
def length_prefixes(number: int, writes_empty: bool = True) -> tuple[list[bytes], LengthPrefixes]:
    """Return two tables that give `tag + encode_varint(size)` by the size of a payload.

    The first is a list, which is quicker, for sizes under 128. The second is for all other sizes.
    Unless `writes_empty`, the entry for size 0 is empty, which leaves the field out.
    """
    tag = encode_tag(number, WireType.LEN)
    return small_varint_fields(tag, writes_empty), LengthPrefixes(tag)
