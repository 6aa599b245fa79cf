"""`read_stream` and `write_stream`: many messages, with one in memory at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, TypeVar, cast

from pywire.binary.reader import decode
from pywire.errors import PywireError, shown
from pywire.files.chunks import peek
from pywire.files.formats import Writer
from pywire.files.framing import (
    FRAMINGS,
    TFRECORD_HEADER,
    Framing,
    OnDamage,
    Record,
    Run,
    is_tfrecord,
    read_frames,
    read_runs,
)
from pywire.files.names import format_to_write, framing_of_name
from pywire.files.progress import with_progress
from pywire.files.records import read_records, write_records
from pywire.files.sources import decompressed, name_of, opened
from pywire.files.storage import Path, write_content
from pywire.model.message import Message
from pywire.wire import MAX_DEPTH, MAX_SIZE

T = TypeVar("T", bound=Message | bytes)


def read_stream(
    cls: type[T],
    path_or_file: Path | IO[bytes],
    framing: Framing | None = None,
    *,
    on_damage: OnDamage | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> Iterator[T]:
    """The messages of a stream, which may be compressed. With `bytes`, the records as they are.

    A faulty record raises `DecodeError` with its index and offset, after all those before it. If
    its frame is whole and `on_damage` is given, that is called with the error and reading goes on.
    """
    records = stream_records(path_or_file, framing, max_size, on_damage)
    if cls is bytes:
        yield from (cast("T", record.content) for record in records)
    else:
        read = partial(decode, cast("Any", cls), max_depth=max_depth, max_size=max_size)
        yield from read_records(read, records, on_damage)


def stream_records(
    path_or_file: Path | IO[bytes],
    framing: Framing | None = None,
    max_size: int = MAX_SIZE,
    on_damage: OnDamage | None = None,
) -> Iterator[Record]:
    """The records of a stream, with their places. A TFRecord needs no `framing`."""
    with _framed(path_or_file, framing, progress=False) as (chunks, framing):
        yield from read_frames(chunks, framing, max_size, on_damage)


def stream_runs(path: Path, framing: Framing | None, max_size: int) -> Iterator[Run]:
    """As `stream_records`, but many at a time, and with progress on a terminal."""
    with _framed(path, framing, progress=True) as (chunks, framing):
        yield from read_runs(chunks, framing, max_size)


@contextmanager
def _framed(
    path_or_file: Path | IO[bytes], framing: Framing | None, progress: bool
) -> Iterator[tuple[Iterator[bytes], Framing]]:
    name = name_of(path_or_file)
    with opened(path_or_file) as chunks:
        chunks = decompressed(with_progress(chunks, name) if progress else chunks, name, framing)
        if framing is None:
            head, chunks = peek(chunks, TFRECORD_HEADER)
            # An empty file, such as an empty shard, has no records in any framing.
            framing = "tfrecord" if is_tfrecord(head) or not head else framing_of_name(name)
        yield chunks, _checked(framing)


def write_stream(
    messages: Iterable[Message | bytes],
    path_or_file: Path | IO[bytes],
    framing: Framing | None = None,
    *,
    deterministic: bool = False,
    partial: bool = False,
) -> None:
    """Write messages, or bytes as they are, as records. A path such as `a.gz` is compressed."""
    name = name_of(path_or_file)
    if format := format_to_write(name):
        raise PywireError(
            f"a stream is written in binary, but a file of this name holds {format}; "
            "choose another name, or write each record with to_json or to_text"
        )
    framing = _checked(framing or framing_of_name(name))
    records = write_records(messages, "binary", framing, Writer(deterministic, partial))
    write_content(records, path_or_file)


def _checked(framing: Framing | None) -> Framing:
    if framing is None or framing not in FRAMINGS:
        raise PywireError(f"expected one of the framings {FRAMINGS}, found {shown(framing)}")
    return framing
