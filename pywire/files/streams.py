"""`read_stream` and `write_stream`: many messages, with one in memory at a time."""

from __future__ import annotations

import errno
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import Any, BinaryIO, NamedTuple, TypeVar, cast

from pywire.errors import PywireError, shown
from pywire.files.formats import Reader, Writer
from pywire.files.framing import Framing, choose_framing, decompressed, read_frames
from pywire.files.records import read_records, write_records
from pywire.files.storage import Path, read_chunks, write_content
from pywire.model.message import Message
from pywire.wire import MAX_DEPTH, MAX_SIZE

T = TypeVar("T", bound=Message | bytes)


def read_stream(
    cls: type[T],
    path_or_file: Path | BinaryIO,
    framing: Framing | None = None,
    *,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> Iterator[T]:
    """The messages of a stream, which may be compressed. With `bytes`, the records as they are.

    A faulty record raises `DecodeError` with its index and offset, after all those before it.
    """
    records = stream_records(path_or_file, framing, max_size)
    if cls is bytes:
        return cast("Iterator[T]", (record.content for record in records))
    pairs = ((record.place, record.content) for record in records)
    return read_records(cast("Any", cls), pairs, "binary", Reader(max_depth=max_depth))


class Record(NamedTuple):
    """One record of a stream."""

    number: int
    place: int
    content: bytes


def stream_records(
    path_or_file: Path | BinaryIO, framing: Framing | None = None, max_size: int = MAX_SIZE
) -> Iterator[Record]:
    """The records of a stream, with their places."""
    name = _name_of(path_or_file)
    framing = choose_framing(framing, name)
    with (
        open(path_or_file, "rb")
        if isinstance(path_or_file, (str, os.PathLike))
        else nullcontext(path_or_file)
    ) as file:
        frames = read_frames(decompressed(read_chunks(file), name, framing), framing, max_size)
        yield from (Record(number, *frame) for number, frame in enumerate(frames))


def write_stream(
    messages: Iterable[Message | bytes],
    path_or_file: Path | BinaryIO,
    framing: Framing | None = None,
    *,
    deterministic: bool = False,
    partial: bool = False,
) -> None:
    """Write messages as records. A path that ends in `.gz` or `.zlib` is compressed."""
    framing = choose_framing(framing, _name_of(path_or_file))
    records = write_records(messages, "binary", framing, Writer(deterministic, partial))
    if isinstance(path_or_file, (str, os.PathLike)):
        write_content(records, path_or_file)
    else:
        for record in records:
            # An unbuffered file may take only a part.
            while (taken := path_or_file.write(record)) is not None and taken < len(record):
                record = record[taken:]
            if taken is None and isinstance(path_or_file, io.RawIOBase):
                raise BlockingIOError(errno.EAGAIN, "the file would block")


def _name_of(path_or_file: Path | BinaryIO) -> str:
    if isinstance(path_or_file, (str, os.PathLike)):
        return os.fspath(path_or_file)
    is_file = hasattr(path_or_file, "read") or hasattr(path_or_file, "write")
    if not is_file or isinstance(path_or_file, io.TextIOBase):
        raise PywireError(f"expected a path or a binary file, found {shown(path_or_file)}")
    return str(getattr(path_or_file, "name", ""))
