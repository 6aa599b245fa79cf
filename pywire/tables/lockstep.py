"""Finds the fields of many messages at once. It knows no schema.

There is a position for each message. A step reads the field at every position, and moves each
position past it, until no message has a field left. A step costs as much for one message as for a
hundred, so the last few are walked by a Python loop, which only notes where their fields start; one
more step then reads all of those.

Nothing is raised here. A record with a fault or a group is marked as irregular, and left for the
ordinary decoder.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pywire.errors import DecodeError
from pywire.tables.arrays import Mask, Numbers, groups, stable_order
from pywire.tables.batches import Batch
from pywire.tables.buffers import LONGEST_VARINT, Buffer
from pywire.wire import WireType, read_length

FEWEST_IN_STEP = 128

_LONGEST_TAG_OR_LENGTH = 5
_VARINT, _LEN = int(WireType.VARINT), int(WireType.LEN)

_TOO_FAR = 2**40
"""A size that runs past the end of any message."""

_SIZES = [1, 8, 0, _TOO_FAR, _TOO_FAR, 4, _TOO_FAR, _TOO_FAR]
"""By wire type, the least size of a value."""

_SIZE_ARRAY = np.array(_SIZES)


class Spans(NamedTuple):
    """Values or payloads in the order of the data, each with the row that it belongs to."""

    rows: Numbers
    starts: Numbers
    ends: Numbers

    @classmethod
    def chained(cls, parts: Sequence[Spans]) -> Spans:
        """All of these, in turn."""
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, indices: Numbers) -> Spans:
        """Some of these."""
        return Spans(self.rows.take(indices), self.starts.take(indices), self.ends.take(indices))

    def of_rows(self, rows: Numbers, count: int) -> Spans:
        """The spans of some of `count` rows. Those rows are numbered anew, from 0."""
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
    """The bytes of a batch, and which of its records have turned out to be irregular."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.buffer = Buffer(batch.data)
        self.irregular: Mask = np.zeros(len(batch.offsets) - 1, bool)

    def mark(self, starts: Numbers) -> None:
        """Mark the records of the values that start here."""
        # An empty value at the end of a record has the same position as the start of the next
        # record. So look up the byte before the value, which is always in the right record.
        if len(starts):
            self.irregular[self.batch.offsets.searchsorted(starts - 1, "right") - 1] = True

    def fields(self, messages: Spans) -> dict[int, Spans]:
        """By tag, the values of all the fields of these messages."""
        found: dict[int, list[Spans]] = {}
        mixed: list[tuple[Numbers, Spans]] = []
        for tags, values in self._steps(messages):
            if not mixed and _all_same(tags):  # The messages are still in step.
                found.setdefault(int(tags[0]), []).append(values)
            else:
                mixed.append((tags, values))
        if mixed:
            values = Spans.chained([values for _, values in mixed])
            for tag, indices in groups(np.concatenate([tags for tags, _ in mixed])):
                found.setdefault(tag, []).append(values.at(indices))
        return {tag: _by_row(Spans.chained(parts)) for tag, parts in found.items()}

    def _steps(self, messages: Spans) -> Iterator[tuple[Numbers, Spans]]:
        """The tags and the values that each step reads."""
        left = _unfinished(messages)
        while len(left.rows):
            is_last = len(left.rows) < FEWEST_IN_STEP
            tags, values, limits = self._step(self._walk(left) if is_last else left)
            if len(tags):
                yield tags, values
            left = NO_SPANS if is_last else _unfinished(Spans(values.rows, values.ends, limits))

    def _step(self, left: Spans) -> tuple[Numbers, Spans, Numbers]:
        """The tag and the value of the first field in each span, and where that span ends."""
        rows, positions, limits = left
        tags, starts = self.tags_or_lengths(positions)
        wire_types = tags & 7
        if _all_same(wire_types):
            starts, ends = self._values(int(wire_types[0]), starts)
        else:
            ends = starts + _SIZE_ARRAY.take(wire_types)
            for wire_type in (_VARINT, _LEN):
                if len(chosen := (wire_types == wire_type).nonzero()[0]):
                    starts[chosen], ends[chosen] = self._values(wire_type, starts.take(chosen))
        values = Spans(rows, starts, ends)
        if np.count_nonzero(faulty := ends > limits):
            self.mark(positions[faulty] + 1)
            sound = (~faulty).nonzero()[0]
            return tags[sound], values.at(sound), limits[sound]
        return tags, values, limits

    def _values(self, wire_type: int, positions: Numbers) -> tuple[Numbers, Numbers]:
        """Where each value starts and ends, given the position after its tag."""
        if wire_type == _LEN:
            lengths, starts = self.tags_or_lengths(positions)
            return starts, starts + lengths
        if wire_type != _VARINT:
            return positions, positions + _SIZES[wire_type]
        sizes = self.buffer.varint_sizes(positions)
        sizes[sizes > LONGEST_VARINT] = _TOO_FAR
        return positions, positions + sizes

    def tags_or_lengths(self, starts: Numbers) -> tuple[Numbers, Numbers]:
        """Varints of at most five bytes, and the position after each. Most have only one."""
        values, ends = self.buffer.bytes_at(starts), starts + 1
        if len(long := (values > 127).nonzero()[0]):
            starts = starts.take(long)
            sizes = self.buffer.varint_sizes(starts)
            values = values.astype(np.int64)
            values[long] = self.buffer.varints(starts, np.minimum(sizes, _LONGEST_TAG_OR_LENGTH))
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
    """Add where each field starts. Nothing is checked here, since a step reads them all again."""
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
    more = spans.starts < spans.ends
    return spans if np.count_nonzero(more) == len(more) else spans.at(more.nonzero()[0])


def _by_row(values: Spans) -> Spans:
    rows = values.rows
    is_sorted = not np.count_nonzero(rows[1:] < rows[:-1])
    return values if is_sorted else values.at(stable_order(rows))
