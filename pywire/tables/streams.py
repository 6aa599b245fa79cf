"""Reads files of records as tables, and writes tables as files of records, a batch at a time."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, TypeAlias, TypeVar

import pyarrow as pa

from pywire.errors import DecodeError, PywireError, shown
from pywire.files.errors import errors_in_file
from pywire.files.framing.records import Run
from pywire.files.kinds import PARQUET, Framing, kind_of_name
from pywire.files.outputs import opened_output, output_kind, require_kind
from pywire.files.parquet_folders import with_parquet_parts
from pywire.files.paths import FilePath, expanded, name_of
from pywire.files.raw_bytes.progress import with_progress
from pywire.files.streams import stream_runs
from pywire.files.writing import write_stream
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.model.selection import Selection
from pywire.tables.batches import BATCH_BYTES, BATCH_ROWS, Batch, in_parts
from pywire.tables.columns import ColumnOptions, columns_of, selected_columns
from pywire.tables.frames import record_batches
from pywire.tables.parquet.notes import Notes
from pywire.tables.parquet.reader import ParquetRows, recorded_options
from pywire.tables.parquet.writer import write_parquet
from pywire.tables.reader import Decoder, Read
from pywire.tables.writer import Encoder, encoded
from pywire.wire import MAX_DEPTH, MAX_SIZE

T = TypeVar("T")

Paths: TypeAlias = FilePath | Iterable[FilePath]


def read(
    cls: type[Message],
    paths: Paths,
    framing: Framing | None = None,
    *,
    columns: Iterable[str] | None = None,
    time_unit: str | None = None,
    enum_names: bool | None = None,
    drop_unknown: bool = False,
    ignore_unknown: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> pa.RecordBatchReader:
    """Read the records of a path, a list of paths, a glob or a Parquet folder as batches of rows.

    The columns are the same as in `decode`. If the first file is Parquet, `time_unit` and
    `enum_names` default to the values stored in it. With `ignore_unknown` or `drop_unknown`, a
    Parquet column that matches no field is skipped.
    """
    schema, names = schema_of(cls), file_names(paths)
    defaults = ColumnOptions()
    if names and kind_of_name(names[0]) is PARQUET:
        defaults = recorded_options(names[0])
    chosen = columns_of(schema, columns, defaults.with_overrides(time_unit, enum_names))
    decoder = Decoder(schema, chosen, drop_unknown, max_depth)
    encoder = Encoder(partial=True, ignore_unknown=ignore_unknown or drop_unknown)
    only = None if columns is None else {column.field.attribute for column in chosen}

    def runs(name: str) -> Iterable[Run]:
        if kind_of_name(name) is not PARQUET:
            return stream_runs(name, framing, max_size, progress=True)
        return _numbered(ParquetRows(name).records(schema, encoder, only))

    batches = read_files(names, runs, decoder.decode)
    return pa.RecordBatchReader.from_batches(decoder.arrow_schema, batches)


def write(
    cls: type[Message],
    table: Any,
    path: FilePath,
    framing: Framing | None = None,
    *,
    time_unit: str | None = None,
    enum_names: bool = False,
    partial: bool = False,
) -> None:
    """Encode each row of `table` as `encode` does, and write the records to `path`.

    If the file is Parquet, `time_unit` and `enum_names` say how it holds times and enums.
    """
    schema, options = schema_of(cls), ColumnOptions().with_overrides(time_unit, enum_names)
    records = encoded(schema, record_batches(table, schema.by_attribute), Encoder(partial))
    if output_kind(path) is not PARQUET:
        if time_unit or enum_names:
            raise PywireError("an option for Parquet was given, but the output is not Parquet")
        write_stream(records, path, framing)
        return
    require_kind(path, PARQUET)
    decoder = parquet_decoder(cls, options)
    with opened_output(path) as file:
        batches = converted(_numbered(records), decoder.decode)
        write_parquet(batches, decoder.arrow_schema, Notes(full_name(cls), options), file)


def parquet_decoder(
    cls: type[Message],
    options: ColumnOptions,
    drop_unknown: bool = False,
    max_depth: int = MAX_DEPTH,
    read: Read | None = None,
    selection: Selection | None = None,
) -> Decoder:
    """Return a decoder whose columns can be stored in Parquet, which has no empty struct."""
    schema = schema_of(cls)
    columns = selected_columns(schema, selection, replace(options, empty_structs=False))
    return Decoder(schema, columns, drop_unknown, max_depth, read)


def file_names(paths: Paths) -> list[str]:
    """Expand paths, globs and Parquet folders into file names. Raise for anything but a path."""
    files = expanded(paths)
    for file in files:
        if not isinstance(file, (str, os.PathLike)):
            raise PywireError(f"expected a path or a glob, found {shown(file)}")
    return list(map(name_of, with_parquet_parts(files)))


def read_files(
    names: list[str], runs: Callable[[str], Iterable[Run]], convert: Callable[[Batch], T]
) -> Iterator[T]:
    """Yield the result of `convert` for each batch of each file.

    `runs(name)` reads the records of one file. An error gets the name of the file that caused it.
    """
    for name in with_progress(names):
        with errors_in_file(name):
            yield from converted(runs(name), convert)


def converted(runs: Iterable[Run], convert: Callable[[Batch], T]) -> Iterator[T]:
    """Group the records into batches, and yield the result of `convert` for each batch.

    An error's `record` and `offset` are changed to count from the start of the stream.
    """
    for some in _gathered(runs):
        try:
            batch = Batch.of([*chain.from_iterable(run.contents for run in some)])
            yield from in_parts(batch, convert)
        except PywireError as error:
            places = [place for run in some for place in enumerate(run.places, run.first)]
            error.record, offset = places[error.record or 0]
            if isinstance(error, DecodeError):
                error.offset += offset
            raise


def _numbered(contents: Iterable[bytes]) -> Iterator[Run]:
    """Wrap records that have no position in a file as runs of one record, numbered from 0."""
    return (Run(number, [0], [content]) for number, content in enumerate(contents))


def _gathered(runs: Iterable[Run]) -> Iterator[list[Run]]:
    """Group the runs into lists that each hold about one batch of records.

    If reading fails, the runs read so far are yielded before the error is raised.
    """
    some: list[Run] = []
    rows = size = 0
    try:
        for run in runs:
            more = sum(map(len, run.contents))
            if rows and run.contents and (size + more > BATCH_BYTES or rows >= BATCH_ROWS):
                yield some
                some, rows, size = [], 0, 0
            some.append(run)
            rows, size = rows + len(run.contents), size + more
    except PywireError:
        if some:
            yield some
        raise
    if some:
        yield some
