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
    # pandas keeps the row numbers of a filtered DataFrame under such a name.
    fields = [field for field in schema if field.name != "__index_level_0__"]
    type_name = (schema.metadata or {}).get(_TYPE_KEY, b"").decode(errors="replace")
    batches = _batches(file, [schema.names.index(field.name) for field in fields])
    return type_name, pa.RecordBatchReader.from_batches(pa.schema(fields), batches)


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
    except (pa.ArrowException, OSError) as error:
        raise WrongFileError(f"not a readable Parquet file: {printable(str(error))}") from None
