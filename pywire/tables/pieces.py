"""Holds the bytes of many rows while they are being encoded.

Putting a tag and a length in front of every row copies nothing: it only adds a piece to a list. The
pieces are joined once, at the end or where rows become the elements of a list.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pywire.tables.arrays import Mask, Numbers, binary_parts, offsets_of, to_binary
from pywire.tables.bulk_reader import BulkReader
from pywire.wire import encode_varint

_BINARY = pa.large_binary()


class Rows(NamedTuple):
    """The encoded bytes of many rows, held as pieces that have not been joined yet.

    The bytes of row `i` are element `i` of the first piece, then of the second, and so on.
    """

    pieces: list[pa.Array | bytes]
    """Each piece is an array with an element for each row, or bytes that all rows share."""
    sizes: Numbers
    """The number of bytes in each row."""

    def with_tag_and_length(self, tag: bytes, present: Mask | None = None) -> Rows:
        """Put `tag` and the row's length in bytes in front of each row that is `present`."""
        prefixes = varints(tag, self.sizes.view(np.uint64), present)
        return join_row_by_row([prefixes, self], len(self.sizes))

    def joined(self) -> pa.Array:
        """Join the pieces into an Arrow array that has the bytes of each row as one element."""
        count = len(self.sizes)
        if all(isinstance(piece, bytes) for piece in self.pieces):
            return to_binary(_BINARY, offsets_of(self.sizes), b"".join(self.pieces) * count)
        if len(self.pieces) == 1:
            return self.pieces[0]
        parts = [_scalar(piece) if isinstance(piece, bytes) else piece for piece in self.pieces]
        separator = _scalar(b"")
        return pc.binary_join_element_wise(*parts, separator)

    def joined_by_offsets(self, offsets: Numbers) -> Rows:
        """Join neighbouring rows: row `i` of the result is rows `offsets[i]:offsets[i + 1]`."""
        bounds, data = binary_parts(self.joined())
        return from_offsets(bounds[offsets], data)


def from_offsets(offsets: Numbers, data: Numbers) -> Rows:
    """Return the rows whose row `i` is `data[offsets[i]:offsets[i + 1]]`."""
    return Rows([to_binary(_BINARY, offsets, data)], offsets[1:] - offsets[:-1])


def join_row_by_row(parts: Iterable[Rows], count: int) -> Rows:
    """Concatenate `parts` row by row: row `i` of the result joins row `i` of each part."""
    pieces: list[pa.Array | bytes] = []
    sizes = np.zeros(count, np.int64)
    for part in parts:
        sizes += part.sizes
        for piece in part.pieces:
            if isinstance(piece, bytes) and pieces and isinstance(pieces[-1], bytes):
                pieces[-1] += piece
            else:
                pieces.append(piece)
    return Rows(pieces, sizes)


def constant(content: bytes, count: int, present: Mask | None = None) -> Rows:
    """Return `count` rows that hold `content` where `present` is true, and are empty elsewhere."""
    if present is None:
        return Rows([content], np.full(count, len(content)))
    data = np.frombuffer(content * np.count_nonzero(present), np.uint8)
    return from_offsets(offsets_of(present * len(content)), data)


def fixed(tag: bytes, raw: Numbers, present: Mask | None = None) -> Rows:
    """Encode `tag` and a little-endian number in each row for which `present` is true."""
    chosen = raw if present is None else raw[present]
    fields = np.empty(len(chosen), [("tag", f"S{len(tag)}"), ("value", raw.dtype)])
    fields["tag"], fields["value"] = tag, chosen
    counts = np.arange(len(raw) + 1) if present is None else offsets_of(present)
    return from_offsets(counts * fields.itemsize, fields.view(np.uint8))


def varints(tag: bytes, raw: Numbers, present: Mask | None = None) -> Rows:
    """Encode `tag` and the varint of a uint64 in each row for which `present` is true."""
    highest = int(raw.max(initial=0))
    if highest == raw.min(initial=highest):
        return constant(tag + encode_varint(highest), len(raw), present)
    # Each row is written as wide as the widest, and is then cut to its own size.
    width = len(tag) + len(encode_varint(highest))
    grid = np.empty((len(raw), width), np.uint8)
    sizes = np.full(len(raw), len(tag) + 1)
    for index, byte in enumerate(tag):
        grid[:, index] = byte
    for index in range(len(tag), width - 1):
        more = raw > 127
        grid[:, index] = raw.astype(np.uint8) | more * np.uint8(128)
        sizes += more
        raw = raw >> np.uint64(7)
    grid[:, -1] = raw
    if present is not None:
        sizes *= present
    offsets, data = offsets_of(sizes), grid.ravel()
    if offsets[-1] < len(data):
        starts = np.arange(0, len(data), width)
        data = BulkReader(data).joined(starts, starts + sizes)
    return from_offsets(offsets, data)


def _scalar(content: bytes) -> pa.Scalar:
    return to_binary(_BINARY, np.array([0, len(content)]), content)[0]
