"""Records, cut into batches: large enough that numpy's cost for each call hardly counts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import countOf
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pywire.errors import DecodeError, shown
from pywire.tables.arrays import Numbers, binary_parts, offsets_of, validity

BATCH_ROWS = 8192
BATCH_BYTES = 2**20

_BYTES_LIKE = (bytes, bytearray, memoryview)


class Batch(NamedTuple):
    """Records that lie end to end: number `i` is `data[offsets[i]:offsets[i + 1]]`."""

    data: bytes
    offsets: Numbers

    @classmethod
    def of(cls, records: Sequence[bytes]) -> Batch:
        """The batch of these records."""
        return cls(b"".join(records), _offsets(records))

    def records(self) -> list[bytes]:
        """Each record by itself."""
        bounds = self.offsets.tolist()
        return [self.data[start:end] for start, end in pairwise(bounds)]


def batches_of(records: Iterable[bytes] | pa.Array | pa.ChunkedArray) -> Iterator[Batch]:
    """The batches of a sequence of bytes, or of an Arrow binary array."""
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
        for start, stop in cuts(offsets):
            yield Batch(b"".join(some[start:stop]), offsets[start : stop + 1] - offsets[start])


def cuts(offsets: Numbers) -> Iterator[tuple[int, int]]:
    """The first record of each batch, and the one after its last. A large record is alone."""
    start = 0
    while start < len(offsets) - 1:
        fitting = int(offsets.searchsorted(offsets[start] + BATCH_BYTES, "right")) - 1
        stop = min(max(fitting, start + 1), start + BATCH_ROWS)
        yield start, stop
        start = stop


def _offsets(records: Sequence[bytes]) -> Numbers:
    return offsets_of(np.fromiter(map(len, records), np.int64, len(records)))


def _as_bytes(record: Any, index: int) -> bytes:
    if not isinstance(record, _BYTES_LIKE):
        error = DecodeError(f"expected bytes to decode, found {shown(record)}")
        error.record = index
        raise error
    return bytes(record)


def _arrow_batches(records: pa.Array | pa.ChunkedArray) -> Iterator[Batch]:
    stored = records.type.value_type if pa.types.is_dictionary(records.type) else records.type
    if "binary" not in str(stored).partition("<")[0]:
        raise DecodeError(f"expected an array of binary, found one of {records.type}")
    records = records.cast(pa.large_binary())
    if isinstance(records, pa.ChunkedArray):
        records = records.combine_chunks()
    if records.null_count:
        _as_bytes(None, int(validity(records).argmin()))
    offsets, data = binary_parts(records)
    for start, stop in cuts(offsets):
        bounds = offsets[start : stop + 1]
        yield Batch(data[bounds[0] : bounds[-1]].tobytes(), bounds - bounds[0])
