"""Reads varints (integers of 1 to 10 bytes) and fixed-size numbers at many positions at once.

The modules in `wire/` read the same values one at a time.
"""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pywire.tables.arrays import Numbers, take, to_binary

LONGEST_VARINT = 10

_LOW_BITS = np.uint64(0x0101010101010101)
_HIGH_BITS = np.uint64(0x8080808080808080)
_ONE = np.uint64(1)

_VALUE_BITS = np.array(
    [int.from_bytes(b"\x7f" * min(size, 8), "little") for size in range(12)], "u8"
)
"""Masks, indexed by a varint's size, for the bits of its first eight bytes that hold its value."""

_HALVES = [
    (np.uint64(0x007F007F007F007F), np.uint64(1)),
    (np.uint64(0x00003FFF00003FFF), np.uint64(2)),
    (np.uint64(0x000000000FFFFFFF), np.uint64(4)),
]
"""The (mask, shift) steps that join the 7-bit parts of a varint into one number.

Each step joins neighbouring parts of 7, then 14, then 28 bits. The mask selects the lower part of
each pair, and the shift moves the upper part down next to it.
"""


class BulkReader:
    """Reads `data` at many positions at once. Reading past the end gives an arbitrary value."""

    def __init__(self, data: bytes | Numbers) -> None:
        self.bytes: Numbers = np.frombuffer(data, np.uint8)
        if len(self.bytes) < 8:
            self.bytes = np.concatenate([self.bytes, np.zeros(8, np.uint8)])
        # A word is eight bytes. This view has a word starting at every byte, so the words overlap.
        self._words: Numbers = np.ndarray(len(self.bytes) - 7, "<u8", self.bytes, strides=(1,))

    def bytes_at(self, positions: Numbers) -> Numbers:
        """Return the byte at each position."""
        return self.bytes.take(positions, mode="clip")

    def words_at(self, positions: Numbers) -> Numbers:
        """Return the eight bytes that start at each position, as a little-endian number."""
        last = len(self._words) - 1
        late = (positions > last).nonzero()[0]
        if not len(late):
            return self._words[positions]
        words: Numbers = self._words[np.minimum(positions, last)]
        words[late] >>= (8 * (positions[late] - last)).view(np.uint64)
        return words

    def varint_sizes(self, starts: Numbers) -> Numbers:
        """Return the size in bytes of each varint, or `LONGEST_VARINT + 1` if it is too long."""
        if self.bytes_at(starts).max() < 128:
            return np.ones(len(starts), np.int64)
        stops = ~self.words_at(starts) & _HIGH_BITS
        # A varint stops at the first byte whose top bit is clear. Put a 1 in each byte up to and
        # including that byte. Multiplying by `_LOW_BITS` then adds up those 1s in the top byte.
        sizes: Numbers = (((stops - _ONE) ^ stops) & _LOW_BITS) * _LOW_BITS >> np.uint64(56)
        sizes = sizes.view(np.int64)
        long = (stops == 0).nonzero()[0]
        if len(long):
            ninth, tenth = (self.bytes_at(starts[long] + index) >> 7 for index in (8, 9))
            sizes[long] = 9 + ninth + (ninth & tenth)
        return sizes

    def varints(self, starts: Numbers, sizes: Numbers) -> Numbers:
        """Return the low 64 bits of each varint, as unsigned integers."""
        longest = sizes.max(initial=0)
        if longest <= 1:
            return self.bytes_at(starts).astype(np.uint64)
        values: Numbers = self.words_at(starts) & _VALUE_BITS.take(sizes, mode="clip")
        for lower, gap in _HALVES:
            if longest > gap:
                low = values & lower
                values ^= low
                values >>= gap
                values |= low
        if longest > 8:
            long = (sizes > 8).nonzero()[0]
            rest = self.varints(starts[long] + 8, np.minimum(sizes[long], LONGEST_VARINT) - 8)
            values[long] |= rest << np.uint64(56)
        return values

    def joined(self, starts: Numbers, ends: Numbers) -> Numbers:
        """Join the bytes from each start to its end. The ranges must ascend and not overlap."""
        # View the bytes as an Arrow array whose odd elements are the ranges, and whose even
        # elements are the gaps between them. Arrow then copies the odd elements in one call.
        bounds = np.zeros(2 * len(starts) + 1, np.int64)
        bounds[1::2], bounds[2::2] = starts, ends
        whole = to_binary(pa.large_binary(), bounds, self.bytes)
        data = take(whole, np.arange(1, len(whole), 2)).buffers()[2]
        return np.frombuffer(data or b"", np.uint8)
