"""Tables from files of records and into them, a batch at a time."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TypeAlias, TypeVar

import pyarrow as pa

from pywire.errors import DecodeError, PywireError, shown
from pywire.files.errors import blaming
from pywire.files.kinds import PARQUET, Framing, kind_of_name
from pywire.files.outputs import opened_output, output_kind, require_kind
from pywire.files.paths import Path, expanded, name_of
from pywire.files.progress import counted
from pywire.files.records import Run
from pywire.files.streams import stream_runs
from pywire.files.writing import write_stream
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.tables.batches import BATCH_BYTES, BATCH_ROWS, Batch
from pywire.tables.columns import columns_of
from pywire.tables.parquet import read_parquet, write_parquet
from pywire.tables.reader import Decoder, Read
from pywire.tables.writer import encoded
from pywire.wire import MAX_DEPTH, MAX_SIZE

T = TypeVar("T")

Paths: TypeAlias = Path | Iterable[Path]


def read(
    cls: type[Message],
    paths: Paths,
    framing: Framing | None = None,
    *,
    columns: Iterable[str] | None = None,
    drop_unknown: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> pa.RecordBatchReader:
    """The records of one path, a list or a glob, as `decode` gives them, in batches."""
    schema = schema_of(cls)
    decoder = Decoder(schema, columns_of(schema, columns), drop_unknown, max_depth)

    def runs(name: str) -> Iterable[Run]:
        if kind_of_name(name) is not PARQUET:
            return stream_runs(name, framing, max_size, progress=True)
        return _numbered(encoded(schema, read_parquet(name)[1], partial=True))

    batches = read_files(file_names(paths), runs, decoder.decode)
    return pa.RecordBatchReader.from_batches(decoder.arrow_schema, batches)


def write(
    cls: type[Message],
    table: Any,
    path: Path,
    framing: Framing | None = None,
    *,
    partial: bool = False,
) -> None:
    """Write a record for each row, as `encode` makes them, or a Parquet file of such records."""
    records = encoded(schema_of(cls), table, partial)
    if output_kind(path) is not PARQUET:
        write_stream(records, path, framing)
        return
    require_kind(path, PARQUET)
    decoder = parquet_decoder(cls)
    with opened_output(path) as file:
        batches = converted(_numbered(records), decoder.decode)
        write_parquet(batches, decoder.arrow_schema, full_name(cls), file)


def parquet_decoder(
    cls: type[Message],
    drop_unknown: bool = False,
    max_depth: int = MAX_DEPTH,
    read: Read | None = None,
) -> Decoder:
    """A decoder whose columns Parquet can hold."""
    schema = schema_of(cls)
    return Decoder(schema, columns_of(schema, empty_structs=False), drop_unknown, max_depth, read)


def file_names(paths: Paths) -> list[str]:
    """The files that some paths or globs stand for. Each must stand for at least one."""
    files = expanded(paths)
    for file in files:
        if not isinstance(file, (str, os.PathLike)):
            raise PywireError(f"expected a path or a glob, found {shown(file)}")
    return list(map(name_of, files))


def read_files(
    names: list[str], runs: Callable[[str], Iterable[Run]], convert: Callable[[Batch], T]
) -> Iterator[T]:
    """What `convert` makes of each batch of each file."""
    for name in counted(names):
        with blaming(name):
            yield from converted(runs(name), convert)


def converted(runs: Iterable[Run], convert: Callable[[Batch], T]) -> Iterator[T]:
    """What `convert` makes of each batch. An error's place becomes one in the whole stream."""
    for some in _gathered(runs):
        try:
            yield convert(Batch.of([*chain.from_iterable(run.contents for run in some)]))
        except PywireError as error:
            places = [place for run in some for place in enumerate(run.places, run.first)]
            error.record, offset = places[error.record or 0]
            if isinstance(error, DecodeError):
                error.offset += offset
            raise


def _numbered(contents: Iterable[bytes]) -> Iterator[Run]:
    return (Run(number, [0], [content]) for number, content in enumerate(contents))


def _gathered(runs: Iterable[Run]) -> Iterator[list[Run]]:
    """A fault in the stream waits until the records before it have been delivered."""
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
        yield from filter(None, [some])
        raise
    yield from filter(None, [some])
