"""Parquet files, written and read a part at a time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from pywire.errors import EncodeError, WrongFileError, printable
from pywire.tables.batches import BATCH_BYTES, BATCH_ROWS

_TYPE_KEY = b"pywire.type"
_GROUP_ROWS = 32_768
_GROUP_BYTES = 2**24


def write_parquet(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, type_name: str, file: BinaryIO
) -> None:
    """Write rows, and the full name of the messages that they stand for."""
    with pq.ParquetWriter(file, schema.with_metadata({_TYPE_KEY: type_name})) as writer:
        group: list[pa.RecordBatch] = []
        rows = size = 0
        for batch in batches:
            if not batch.num_columns:
                raise EncodeError(
                    "these records give no column, and Parquet needs one for its rows"
                )
            group.append(batch)
            rows, size = rows + batch.num_rows, size + batch.get_total_buffer_size()
            if rows >= _GROUP_ROWS or size >= _GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, rows, size = [], 0, 0
                # Arrow's allocator would hold on to the memory of several groups.
                pa.default_memory_pool().release_unused()
        if group:
            writer.write_table(pa.Table.from_batches(group))


def read_parquet(path: str) -> tuple[str, pa.RecordBatchReader]:
    """The name of the type, if `write_parquet` left one, and the rows."""
    os.stat(path)  # Arrow's own error does not name the file as Python's does.
    with _readable():
        file = pq.ParquetFile(pa.OSFile(path), buffer_size=BATCH_BYTES, pre_buffer=False)
        schema = file.schema_arrow
        unnamed, ranges = _pandas_indexes(schema, file.metadata.num_rows)
    kept = [index for index, name in enumerate(schema.names) if name not in unnamed]
    fields = [*map(schema.field, kept), *(pa.field(name, pa.int64()) for name in ranges)]
    type_name = (schema.metadata or {}).get(_TYPE_KEY, b"").decode(errors="replace")
    batches = _with_ranges(_batches(file, kept), ranges)
    return type_name, pa.RecordBatchReader.from_batches(pa.schema(fields), batches)


def _pandas_indexes(schema: pa.Schema, rows: int) -> tuple[list[str], dict[str, range]]:
    """The columns that hold an index with no name, which is no data, and the named ranges.

    pandas writes no column for an index of evenly spaced numbers, only its start, stop and step.
    """
    unnamed, ranges = [], {}
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, str):
            unnamed += [index] if index.startswith("__index_level_") else []
        elif index["name"] is not None and index["name"] not in schema.names:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == rows:  # Otherwise the note is left over from a larger table.
                ranges[str(index["name"])] = numbers
    return unnamed, ranges


def _with_ranges(
    batches: Iterable[pa.RecordBatch], ranges: dict[str, range]
) -> Iterator[pa.RecordBatch]:
    first = 0
    for batch in batches:
        rows = slice(first, first := first + batch.num_rows)
        for name, numbers in ranges.items():
            batch = batch.append_column(name, pa.array(numbers[rows], pa.int64()))
        yield batch


def _batches(file: pq.ParquetFile, columns: list[int]) -> Iterator[pa.RecordBatch]:
    with _readable():
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            fitting = BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
            size = min(max(fitting, 1), BATCH_ROWS)
            for batch in file.iter_batches(size, [index], use_threads=False):
                yield batch.select(columns)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        raise WrongFileError(f"not a readable Parquet file: {printable(str(error))}") from None
