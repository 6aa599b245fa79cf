"""The pieces that the writer adds up.

Adding bytes to bytes copies both. That is quickest while they are short, and so they are replaced
by a `bytearray` once they are many, and by a `Rope` once they are long.
"""

from __future__ import annotations

from functools import cache
from typing import Any, TypeAlias

from pywire.wire import WireType, encode_tag, encode_varint

Encoded: TypeAlias = Any
"""`bytes`, a `bytearray` or a `Rope`."""

FEW = 16
"""The most elements of a list or a map that are added up as plain bytes."""

_LONG = 16384
_REMEMBERED = 2048


class Rope:
    """Stands in for bytes that will be joined once, at the end. Adding to it changes it."""

    __slots__ = ("pieces", "size")

    def __init__(self, start: bytes = b"") -> None:
        self.pieces: list[Any] = [bytearray(start)]
        """Long payloads are held as they are, between buffers that collect all else."""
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


class Openings(dict[int, Any]):
    """By the size of a payload, a tag and that length. For a long payload they start a `Rope`."""

    def __init__(self, tag: bytes) -> None:
        self.tag = tag

    def __missing__(self, size: int) -> bytes | Rope:
        opening = self.tag + encode_varint(size)
        if size < _REMEMBERED:
            self[size] = opening
        return opening if size < _LONG else Rope(opening)


@cache
def short_fields(tag: bytes, writes_zero: bool = True) -> list[bytes]:
    """A table that gives `tag + encode_varint(value)` for each value under 128.

    Unless `writes_zero`, the entry for 0 is empty, which leaves the field out.
    """
    return [tag + bytes([value]) if value or writes_zero else b"" for value in range(128)]


@cache
def openings_of(number: int, writes_empty: bool = True) -> tuple[list[bytes], Openings]:
    """Two tables that give `tag + encode_varint(size)` by the size of a payload.

    The first is a list, which is quicker, for sizes under 128. The second is for all other sizes.
    Unless `writes_empty`, the entry for size 0 is empty, which leaves the field out.
    """
    tag = encode_tag(number, WireType.LEN)
    return short_fields(tag, writes_empty), Openings(tag)
