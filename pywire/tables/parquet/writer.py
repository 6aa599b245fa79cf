"""Writes batches of rows to a Parquet file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from pywire.errors import EncodeError, SchemaError
from pywire.tables.parquet.checksum import ChecksummedFile
from pywire.tables.parquet.notes import Notes

GROUP_BYTES = 2**24
_GROUP_ROWS = 32_768

_DEEPEST_TYPE = 63
"""The most levels that a column's type may have.

Arrow cannot pass a deeper column to another library, and cannot read a much deeper one from
Parquet.
"""


def write_parquet(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, notes: Notes, file: BinaryIO
) -> None:
    """Write `batches` to `file`, with checksums, and with `notes` in the file's metadata."""
    _check_depth(schema, notes.type_name)
    sink = ChecksummedFile(file)
    noted = schema.with_metadata(notes.metadata())
    with pq.ParquetWriter(sink, noted, write_page_checksum=True) as writer:
        for group in _row_groups(batches):
            writer.write_table(pa.Table.from_batches(group))
            group.clear()
            # Arrow's allocator would hold on to the memory of several groups.
            pa.default_memory_pool().release_unused()
        sink.hold()
    sink.finish()


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    """Collect batches into lists that each make one row group of the file."""
    group: list[pa.RecordBatch] = []
    rows = size = 0
    for batch in batches:
        if not batch.num_columns:
            raise EncodeError("these records give no column, and a Parquet file needs at least one")
        group.append(batch)
        rows, size = rows + batch.num_rows, size + batch.get_total_buffer_size()
        if rows >= _GROUP_ROWS or size >= GROUP_BYTES:
            yield group
            group, rows, size = [], 0, 0
    if group:
        yield group


def _check_depth(schema: pa.Schema, type_name: str) -> None:
    """Refuse to write a file that could not be read again."""
    for column in schema:
        if _depth(column.type) > _DEEPEST_TYPE:
            limit = "62 levels of sub-messages, 31 of lists or 20 of maps"
            raise SchemaError(
                f"{type_name}.{column.name} is too deep for Parquet, which takes {limit}"
            )


def _depth(type: pa.DataType) -> int:
    below = (_depth(type.field(index).type) for index in range(type.num_fields))
    return 1 + max(below, default=0)
