"""Reads a Parquet file, written by any program, as batches of rows."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pywire.errors import Advice, PywireError, WrongFileError, printable
from pywire.files.errors import errors_in_file
from pywire.model.fields import Field
from pywire.model.schema import Schema
from pywire.tables import arrays
from pywire.tables.batches import BATCH_BYTES, BATCH_CELLS, BATCH_ROWS
from pywire.tables.columns import ColumnOptions
from pywire.tables.parquet.checksum import verify_checksum
from pywire.tables.parquet.int96 import exact_times
from pywire.tables.parquet.notes import Notes
from pywire.tables.parquet.partitions import partitions_of
from pywire.tables.parquet.writer import GROUP_BYTES
from pywire.tables.writer import Encoder, UnknownColumnError, encoded


def recorded_options(path: str) -> ColumnOptions:
    """Return how a file holds times and enums, or the default options if the file does not say."""
    os.stat(path)  # Arrow's own error does not name the file as Python's does.
    with errors_in_file(path), _readable(), pa.OSFile(path) as file:
        return Notes.of(pq.read_schema(file).metadata).options or ColumnOptions()


class ParquetRows:
    """The rows of one file. Opening it verifies pywire's checksum, if the file has one."""

    def __init__(self, path: str) -> None:
        self._path = path
        has_checksum = verify_checksum(path)
        with _readable(), pa.OSFile(path) as source:
            file = pq.ParquetFile(source)
            self._metadata = file.metadata
            self.schema: pa.Schema = file.schema_arrow
            self.notes = Notes.of(self.schema.metadata)
            self._unnamed, self._ranges = _pandas_indexes(self.schema, file.metadata.num_rows)
        # A program that rewrites a file keeps the notes, but not the checksum.
        # An older pywire wrote no checksum, and noted the type but no options.
        is_older = bool(self.notes.type_name) and not self.notes.options
        self._is_from_pywire = has_checksum or is_older

    def records(
        self, schema: Schema, encoder: Encoder, only: Collection[str] | None = None
    ) -> Iterator[bytes]:
        """Encode each row as a message. If `only` is given, read only those columns."""
        if only is None and encoder.ignore_unknown:
            only = schema.by_attribute
        try:
            yield from encoded(schema, self.batches(schema.by_attribute, only), encoder)
        except UnknownColumnError as error:
            error.advise(Advice("pass {} to skip such columns", ignore_unknown=True))
            raise

    def batches(
        self, fields: Mapping[str, Field], only: Collection[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """Yield the rows in batches. If `only` is given, read only those columns.

        Besides the stored columns, a batch has a column for each named pandas index and for each
        `key=value` folder around the file.
        """

        def is_wanted(name: str) -> bool:
            return name not in self._unnamed and (only is None or name in only)

        # pywire writes all columns into the file. So for a file from pywire, a `key=value` folder
        # adds a column only if `key` is one of `fields`.
        constants = {}
        for partition in partitions_of(self._path):
            name = partition.column
            is_new = name not in self.schema.names and name not in self._ranges
            if is_wanted(name) and is_new and (name in fields or not self._is_from_pywire):
                constants[name] = partition.value(fields.get(name))
        first = 0
        for batch in self._stored_batches(list(filter(is_wanted, self.schema.names))):
            count = batch.num_rows
            for name in filter(is_wanted, self._ranges):
                numbers = np.array(self._ranges[name][first : first + count], np.int64)
                batch = batch.append_column(name, arrays.to_arrow(pa.int64(), numbers))
            for name, value in constants.items():
                batch = batch.append_column(name, arrays.take(value, np.zeros(count, np.int64)))
            first += count
            yield batch

    def _stored_batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        with _readable(), pa.OSFile(self._path) as source:
            has_int96 = any(leaf.physical_type == "INT96" for leaf in self._metadata.schema)
            for index in range(self._metadata.num_row_groups):
                batches = self._row_group(source, index, names, "ns")
                if has_int96:
                    batches = map(_with_times, batches, self._row_group(source, index, names, "s"))
                yield from batches

    def _row_group(
        self, source: pa.NativeFile, index: int, names: list[str], int96_unit: str
    ) -> Iterator[pa.RecordBatch]:
        """Yield the columns `names` of one row group, in batches of a limited size."""
        group = self._metadata.row_group(index)
        chunks = [group.column(leaf) for leaf in range(group.num_columns)]
        # A small dictionary may expand to gigabytes, so it is expanded later, a part at a time.
        dictionaries = [
            leaf
            for leaf, chunk in enumerate(chunks)
            if chunk.has_dictionary_page and chunk.total_uncompressed_size <= GROUP_BYTES
        ]
        file = pq.ParquetFile(
            source,
            metadata=self._metadata,
            read_dictionary=dictionaries,
            buffer_size=BATCH_BYTES,
            pre_buffer=False,
            coerce_int96_timestamp_unit=int96_unit,
            page_checksum_verification=True,
        )
        cells = sum(chunk.num_values for chunk in chunks)
        parts = max(group.total_byte_size / BATCH_BYTES, cells / BATCH_CELLS, 1)
        size = min(max(int(group.num_rows / parts), 1), BATCH_ROWS)
        wanted = set(names)
        chosen = None if len(names) == len(self.schema) else names
        for batch in file.iter_batches(size, [index], chosen, use_threads=False):
            yield batch.select([i for i, name in enumerate(batch.schema.names) if name in wanted])


def _with_times(in_nanoseconds: pa.RecordBatch, in_seconds: pa.RecordBatch) -> pa.RecordBatch:
    """Combine a batch that was read in both units into one whose INT96 times are exact."""
    if in_nanoseconds.schema == in_seconds.schema:
        return in_nanoseconds
    columns = list(map(exact_times, in_nanoseconds.columns, in_seconds.columns))
    return pa.RecordBatch.from_arrays(columns, in_nanoseconds.schema.names)


def _pandas_indexes(schema: pa.Schema, rows: int) -> tuple[list[str], dict[str, range]]:
    """Find the indexes that pandas stored in a file.

    Returns the columns that hold an unnamed index, which are not data, and the named indexes that
    are ranges. For a range, pandas writes no column, only the start, the stop and the step.
    """
    unnamed, ranges = [], {}
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, str):
            if index.startswith("__index_level_"):
                unnamed.append(index)
        elif index["name"] is not None and index["name"] not in schema.names:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == rows:  # Otherwise the note is left over from a larger table.
                ranges[str(index["name"])] = numbers
    return unnamed, ranges


@contextmanager
def _readable() -> Iterator[None]:
    """Turn the errors that Arrow raises for a bad file into `WrongFileError`."""
    try:
        yield
    except PywireError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise WrongFileError(f"not a readable Parquet file: {printable(str(error))}") from None
