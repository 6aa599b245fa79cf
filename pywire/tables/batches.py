"""Cuts records and rows into batches.

A batch is large enough that the fixed cost of each numpy call hardly matters, and small enough to
take little memory.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import countOf
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from pywire.errors import DecodeError, EncodeError, PywireError, shown
from pywire.tables.arrays import Numbers, binary_parts, offsets_of, validity
from pywire.tables.layouts import plain, plain_sizes
from pywire.tables.values import element_error
from pywire.wire import MAX_SIZE

T = TypeVar("T")

BATCH_ROWS = 8192
BATCH_BYTES = 2**20
BATCH_CELLS = 2**22
"""A cell is one value or null in a column.

An unset field takes no bytes but has a cell, so a small input can make very many cells.
"""

_RECORD_CELLS = 2**26
_CELLS_PER_BYTE = 64
"""One record may make `_RECORD_CELLS` cells or, if that is more, this many for each byte."""

_BYTES_PER_COLUMN = 2**12

_BYTES_LIKE = (bytes, bytearray, memoryview)


class TooManyCellsError(EncodeError):
    """The records would take too much memory as columns. `in_parts` then retries with fewer."""


class Batch(NamedTuple):
    """Records joined into one bytes object. Record `i` is `data[offsets[i]:offsets[i + 1]]`."""

    data: bytes
    offsets: Numbers

    @classmethod
    def of(cls, records: Sequence[bytes]) -> Batch:
        """Join records into a batch."""
        return cls(b"".join(records), _offsets(records))

    def records(self) -> list[bytes]:
        """Split the batch into its records."""
        bounds = self.offsets.tolist()
        return [self.data[start:end] for start, end in pairwise(bounds)]

    def part(self, start: int, stop: int) -> Batch:
        """Return a batch of the records from index `start` up to `stop`."""
        bounds = self.offsets[start : stop + 1]
        return Batch(self.data[bounds[0] : bounds[-1]], bounds - bounds[0])

    def check_cells(self, cells: int) -> None:
        """Raise if `cells` is too many for this batch. A batch of one record has a higher limit."""
        record_count = len(self.offsets) - 1
        if record_count > 1:
            most = max(BATCH_CELLS, len(self.data))
        else:
            most = max(_RECORD_CELLS, _CELLS_PER_BYTE * len(self.data))
        if cells > most:
            found = f"this record of {len(self.data):,} bytes would make {cells:,} cells or more"
            raise TooManyCellsError(f"{found}, and the limit for its size is {most:,}")


def in_parts(batch: Batch, convert: Callable[[Batch], T]) -> Iterator[T]:
    """Yield `convert(batch)`. If that makes too many cells, convert the batch in smaller parts.

    An error's `record` is an index in the whole batch.
    """
    count = len(batch.offsets) - 1
    start, step = 0, count
    while start < count:
        stop = min(start + step, count)
        try:
            result = convert(batch.part(start, stop))
        except PywireError as error:
            if isinstance(error, TooManyCellsError) and stop - start > 1:
                step = (stop - start) // 2
                continue
            error.record = start + (error.record or 0)
            raise
        yield result
        start, step = stop, 2 * step


def plain_parts(chunks: Iterable[pa.Array]) -> Iterator[pa.Array]:
    """Cut Arrow arrays into parts of about a batch's size, and yield each part.

    `layouts.plain` first converts the part to the one memory layout that the writer handles.
    """
    first = 0
    for chunk in chunks:
        # Each column has a fixed cost for each part, so a wide table gets larger parts.
        most_bytes = max(BATCH_BYTES, _BYTES_PER_COLUMN * chunk.type.num_fields)
        for offset in range(0, len(chunk), BATCH_ROWS):
            some = chunk.slice(offset, BATCH_ROWS)
            rows = np.arange(len(some))
            sizes = plain_sizes(some, rows, rows + 1)
            if sizes.max() > MAX_SIZE:
                index = first + int((sizes > MAX_SIZE).argmax())
                raise element_error(
                    f"expected a row of at most {MAX_SIZE} bytes, found more", index
                )
            for start, stop in cuts(offsets_of(sizes.astype(np.int64)), most_bytes):
                yield plain(some[start:stop])
            first += len(some)


def batches_of(records: Iterable[bytes] | pa.Array | pa.ChunkedArray) -> Iterator[Batch]:
    """Cut a sequence of bytes, or an Arrow binary array, into batches."""
    if isinstance(records, (pa.Array, pa.ChunkedArray)):
        yield from _arrow_batches(records)
        return
    if isinstance(records, (str, *_BYTES_LIKE)) or not isinstance(records, Iterable):
        raise DecodeError(f"expected a sequence of records, found {shown(records)}")
    listed = records if isinstance(records, list) else list(records)
    for first in range(0, len(listed), BATCH_ROWS):
        some = listed[first : first + BATCH_ROWS]
        if countOf(map(type, some), bytes) < len(some):
            some = [_as_bytes(record, index) for index, record in enumerate(some, first)]
        offsets = _offsets(some)
        for start, stop in cuts(offsets, BATCH_BYTES):
            yield Batch(b"".join(some[start:stop]), offsets[start : stop + 1] - offsets[start])


def cuts(offsets: Numbers, most_bytes: int) -> Iterator[tuple[int, int]]:
    """Yield the start and stop index of each batch.

    A record of more than `most_bytes` is a batch by itself.
    """
    start = 0
    while start < len(offsets) - 1:
        fitting = int(offsets.searchsorted(offsets[start] + most_bytes, "right")) - 1
        stop = min(max(fitting, start + 1), start + BATCH_ROWS)
        yield start, stop
        start = stop


def _offsets(records: Sequence[bytes]) -> Numbers:
    return offsets_of(np.fromiter(map(len, records), np.int64, len(records)))


def _as_bytes(record: Any, index: int) -> bytes:
    if not isinstance(record, _BYTES_LIKE):
        raise _not_bytes(record, index)
    return bytes(record)


def _not_bytes(record: Any, index: int) -> DecodeError:
    error = DecodeError(f"expected bytes to decode, found {shown(record)}")
    error.record = index
    return error


def _arrow_batches(records: pa.Array | pa.ChunkedArray) -> Iterator[Batch]:
    if plain(pa.nulls(0, records.type)).type != pa.large_binary():
        raise DecodeError(f"expected an array of binary, found one of {records.type}")
    first = 0
    if isinstance(records, pa.ChunkedArray) and records.type in (pa.binary(), pa.large_binary()):
        records = records.cast(pa.large_binary()).combine_chunks()  # Chunks may be tiny.
    for part in plain_parts(records.chunks if isinstance(records, pa.ChunkedArray) else [records]):
        if part.null_count:
            raise _not_bytes(None, first + int(validity(part).argmin()))
        offsets, data = binary_parts(part)
        yield Batch(data.tobytes(), offsets)
        first += len(part)
