"""Finds the fields of many messages at once, without a schema.

Each message has a current position. One step reads the field at every position with numpy, and
moves each position past its field. Steps repeat until no message has a field left.

A step takes about as long for one message as for a hundred. So when only a few messages are left, a
Python loop finds where their remaining fields start, and one last step reads all those fields.

Nothing here raises an error. A record that is invalid or has a group is marked as irregular, and is
left to `pywire.decode`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pywire.errors import DecodeError
from pywire.tables.arrays import Mask, Numbers, indices_by_key, stable_order
from pywire.tables.batches import Batch
from pywire.tables.bulk_reader import LONGEST_VARINT, BulkReader
from pywire.wire import WireType, read_length

FEWEST_IN_STEP = 128
"""When fewer messages than this are left, the Python loop is faster than further steps."""

_LONGEST_TAG_OR_LENGTH = 5
_VARINT, _LEN = int(WireType.VARINT), int(WireType.LEN)

_TOO_FAR = 2**40
"""A size that runs past the end of any message."""

_SIZES = [1, 8, 0, _TOO_FAR, _TOO_FAR, 4, _TOO_FAR, _TOO_FAR]
"""The smallest size of a value, indexed by wire type. Groups and invalid types never fit."""

_SIZE_ARRAY = np.array(_SIZES)


class Spans(NamedTuple):
    """The positions of many values in a batch, in the order of the data.

    Value `i` is the bytes from `starts[i]` up to `ends[i]`, and belongs to row `rows[i]` of its
    column.
    """

    rows: Numbers
    starts: Numbers
    ends: Numbers

    @classmethod
    def chained(cls, parts: Sequence[Spans]) -> Spans:
        """Concatenate the spans in `parts`."""
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, indices: Numbers) -> Spans:
        """Return the spans at these indices."""
        return Spans(self.rows.take(indices), self.starts.take(indices), self.ends.take(indices))

    def of_rows(self, rows: Numbers, count: int) -> Spans:
        """Return the spans whose row is in `rows`. `count` is the number of rows in the column.

        In the result, each row number is replaced by its index in `rows`, which must be sorted.
        """
        is_chosen = np.zeros(count, bool)
        is_chosen[rows] = True
        some = self.at(is_chosen.take(self.rows).nonzero()[0])
        return some._replace(rows=rows.searchsorted(some.rows))

    def merged(self, other: Spans) -> Spans:
        """Return these spans and those of `other` together, sorted by where they start."""
        both = Spans.chained([self, other])
        return both.at(both.starts.argsort(kind="stable"))


NO_SPANS = Spans(*np.zeros((3, 0), np.int64))


class Lockstep:
    """Finds fields in the bytes of a batch, and remembers which records are irregular."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.bulk = BulkReader(batch.data)
        self.irregular: Mask = np.zeros(len(batch.offsets) - 1, bool)

    def mark(self, starts: Numbers) -> None:
        """Mark as irregular each record that has a value starting at one of these positions."""
        # An empty value at the end of a record has the same position as the start of the next
        # record. So look up the byte before the value, which is always in the right record.
        if len(starts):
            self.irregular[self.batch.offsets.searchsorted(starts - 1, "right") - 1] = True

    def fields(self, messages: Spans) -> dict[int, Spans]:
        """Find the values of all the fields of these messages, and return them by tag."""
        found: dict[int, list[Spans]] = {}
        mixed: list[tuple[Numbers, Spans]] = []
        for tags, values in self._steps(messages):
            if not mixed and _all_same(tags):  # Each step so far found a single tag.
                found.setdefault(int(tags[0]), []).append(values)
            else:
                mixed.append((tags, values))
        if mixed:
            values = Spans.chained([values for _, values in mixed])
            for tag, indices in indices_by_key(np.concatenate([tags for tags, _ in mixed])):
                found.setdefault(tag, []).append(values.at(indices))
        return {tag: _by_row(Spans.chained(parts)) for tag, parts in found.items()}

    def _steps(self, messages: Spans) -> Iterator[tuple[Numbers, Spans]]:
        """Yield the tags and the values that each step reads."""
        left = _unfinished(messages)
        while len(left.rows):
            is_last = len(left.rows) < FEWEST_IN_STEP
            tags, values, limits = self._step(self._walk(left) if is_last else left)
            if len(tags):
                yield tags, values
            left = NO_SPANS if is_last else _unfinished(Spans(values.rows, values.ends, limits))

    def _step(self, left: Spans) -> tuple[Numbers, Spans, Numbers]:
        """Read the first field in each span. Return the tags, the values and the ends of the spans.

        If a field runs past the end of its span, the field is left out and its record is marked.
        """
        rows, positions, limits = left
        tags, starts = self.tags_or_lengths(positions)
        wire_types = tags & 7
        if _all_same(wire_types):
            starts, ends = self._values(int(wire_types[0]), starts)
        else:
            ends = starts + _SIZE_ARRAY.take(wire_types)
            for wire_type in (_VARINT, _LEN):
                chosen = (wire_types == wire_type).nonzero()[0]
                if len(chosen):
                    starts[chosen], ends[chosen] = self._values(wire_type, starts.take(chosen))
        values = Spans(rows, starts, ends)
        faulty = ends > limits
        if np.count_nonzero(faulty):
            self.mark(positions[faulty] + 1)
            valid = (~faulty).nonzero()[0]
            return tags[valid], values.at(valid), limits[valid]
        return tags, values, limits

    def _values(self, wire_type: int, positions: Numbers) -> tuple[Numbers, Numbers]:
        """Return where each value starts and ends, given the position after its tag."""
        if wire_type == _LEN:
            lengths, starts = self.tags_or_lengths(positions)
            return starts, starts + lengths
        if wire_type != _VARINT:
            return positions, positions + _SIZES[wire_type]
        sizes = self.bulk.varint_sizes(positions)
        sizes[sizes > LONGEST_VARINT] = _TOO_FAR
        return positions, positions + sizes

    def tags_or_lengths(self, starts: Numbers) -> tuple[Numbers, Numbers]:
        """Read the tag or length at each position. Return the values and the position after each.

        Tags and lengths are varints of at most five bytes, and most have only one byte.
        """
        values, ends = self.bulk.bytes_at(starts), starts + 1
        long = (values > 127).nonzero()[0]
        if len(long):
            starts = starts.take(long)
            sizes = self.bulk.varint_sizes(starts)
            values = values.astype(np.int64)
            values[long] = self.bulk.varints(starts, np.minimum(sizes, _LONGEST_TAG_OR_LENGTH))
            sizes[sizes > _LONGEST_TAG_OR_LENGTH] = _TOO_FAR
            ends[long] = starts + sizes
        return values, ends

    def _walk(self, left: Spans) -> Spans:
        """Find where each field in the `left` spans starts, with a Python loop.

        Returns one span for each field, from the start of the field to the end of its message.
        """
        positions: list[int] = []
        counts = []
        for start, end in zip(left.starts.tolist(), left.ends.tolist(), strict=True):
            before = len(positions)
            _note_fields(self.batch.data, start, end, positions)
            counts.append(len(positions) - before)
        return Spans(left.rows.repeat(counts), np.array(positions), left.ends.repeat(counts))


def _note_fields(data: bytes, position: int, end: int, positions: list[int]) -> None:
    """Append the start of each field to `positions`. A step checks the fields later."""
    with suppress(IndexError, DecodeError):
        while position < end:
            positions.append(position)
            wire_type = data[position] & 7
            while data[position] > 127:
                position += 1
            position += 1
            if wire_type == _LEN:
                if (size := data[position]) < 128:
                    position += 1 + size
                else:
                    position = read_length(data, position, end)[1]
            elif wire_type == _VARINT:
                while data[position] > 127:
                    position += 1
                position += 1
            else:
                position += _SIZES[wire_type]


def _all_same(values: Numbers) -> bool:
    return not np.count_nonzero(values != values[0])


def _unfinished(spans: Spans) -> Spans:
    """Return the spans that are not empty."""
    more = spans.starts < spans.ends
    return spans if np.count_nonzero(more) == len(more) else spans.at(more.nonzero()[0])


def _by_row(values: Spans) -> Spans:
    """Return the spans sorted by row. Spans of the same row keep their order."""
    rows = values.rows
    is_sorted = not np.count_nonzero(rows[1:] < rows[:-1])
    return values if is_sorted else values.at(stable_order(rows))
