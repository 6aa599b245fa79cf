"""Reading binary streams: `read_stream` from files, and `StreamDecoder` from bytes as they arrive.

A stream holds many messages, called records. Its framing says how the end of each record is marked.
Both readers hand their bytes to a `Splitter`, so they give the same messages and the same errors.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, Generic, TypeVar, cast

from pywire.binary.reader import Readers, read_root
from pywire.binary.selecting import table_for_paths
from pywire.errors import DecodeError, PywireError, WrongFileError, shown
from pywire.files.errors import DamagedRecordError, errors_in_file
from pywire.files.framing.binary_records import TFRECORD_HEADER, Splitter, is_tfrecord
from pywire.files.framing.records import OnDamage, Record, Run, naming_file, read_records
from pywire.files.kinds import Framing, checked_framing, kind_of_name
from pywire.files.paths import PathOrFile, expanded, name_of, regular_file
from pywire.files.raw_bytes.chunks import CHUNK, Chunks
from pywire.files.raw_bytes.sources import decompressed, open_chunks, refuse_non_protobuf
from pywire.model.message import Message
from pywire.model.schema import schema_of
from pywire.wire import MAX_DEPTH, MAX_SIZE, Buffer

T = TypeVar("T", bound=Message | bytes)


def read_stream(
    cls: type[T],
    path_or_file: PathOrFile | Iterable[PathOrFile],
    framing: Framing | None = None,
    *,
    only: Iterable[str] | None = None,
    on_damage: OnDamage | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> Iterator[T]:
    """Yield the messages of a binary stream, which may be compressed.

    If `cls` is `bytes`, the records are yielded without being decoded. A list of files or a glob is
    read as one stream. If you pass an open, uncompressed file, there is no reading ahead: when a
    message is yielded, the file has been read only up to the end of that message's record.

    A damaged record raises `DecodeError` with its index and offset, after the records before it
    have been yielded. If `on_damage` is given and the next record can still be found, `on_damage`
    is called with the error and reading goes on.
    """
    read = _record_reader(cls, only, max_depth, max_size)
    for source in expanded(path_or_file):
        name = name_of(source)
        report = naming_file(on_damage, name)
        with errors_in_file(name), _explaining_wrong_content(source):
            runs = stream_runs(source, framing, max_size, report)
            for _, message in read_records(read, records_of(runs), report):
                yield message


class StreamDecoder(Generic[T]):
    """Turns bytes into messages as they arrive, for code that does its own I/O, as with asyncio.

    `cls` and the keywords are those of `read_stream`. The stream as a whole cannot be compressed.
    """

    def __init__(
        self,
        cls: type[T],
        framing: Framing,
        *,
        only: Iterable[str] | None = None,
        on_damage: OnDamage | None = None,
        max_depth: int = MAX_DEPTH,
        max_size: int = MAX_SIZE,
    ) -> None:
        self._read = _record_reader(cls, only, max_depth, max_size)
        self._splitter = Splitter(framing, max_size)
        self._on_damage = on_damage
        self._error: Exception | None = None

    def feed(self, chunk: Buffer) -> list[T]:
        """Add `chunk` to the stream, and return the messages that are now complete.

        No message is lost to an error: if the chunk has messages before the damage, they are
        returned, and the next call raises. After an error, every call raises that error again.
        """
        if self._error:
            raise self._error
        if not isinstance(chunk, (bytes, bytearray, memoryview)):
            raise DecodeError(f"expected bytes to decode, found {shown(chunk)}")
        runs = _undamaged_runs(self._splitter.feed(bytes(chunk)), self._on_damage)
        messages = []
        try:
            for _, message in read_records(self._read, records_of(runs), self._on_damage):
                messages.append(message)
        except Exception as error:  # `on_damage` may raise anything.
            self._error = error
            if not messages:
                raise
        return messages

    def close(self) -> None:
        """Say that no more bytes will come. This raises if a message is cut short."""
        if self._error:
            raise self._error
        self._splitter.close()


def stream_runs(
    source: PathOrFile,
    framing: Framing | None,
    max_size: int,
    on_damage: OnDamage | None = None,
    progress: bool = False,
) -> Iterator[Run]:
    """Yield the records of one file, many at a time. A TFRecord file needs no `framing`."""
    name, is_path = name_of(source), isinstance(source, (str, os.PathLike))
    with open_chunks(source, exact=not is_path, progress=progress) as stored:
        chunks = decompressed(stored, name, framing)
        if framing is None:
            head = chunks.look(TFRECORD_HEADER)
            framing = kind_of_name(name).framing
            if is_tfrecord(head) or not head:  # For an empty file, any framing will do.
                framing = "tfrecord"
        yield from split_runs(chunks, checked_framing(framing), max_size, on_damage)


def split_runs(
    chunks: Chunks, framing: Framing, max_size: int, on_damage: OnDamage | None = None
) -> Iterator[Run]:
    """Cut `chunks` into records, and yield them many at a time.

    `on_damage` gets the error of each damaged record after which reading can go on.
    """
    splitter = Splitter(framing, max_size)
    while True:
        try:
            chunk = chunks.take(splitter.wanted)
        except DecodeError as error:  # The compressed data is damaged.
            raise splitter.placed(error) from None
        if not chunk:
            return splitter.close()
        yield from _undamaged_runs(splitter.feed(chunk), on_damage)


def records_of(runs: Iterable[Run]) -> Iterator[Record]:
    """The records of some runs, one by one."""
    return chain.from_iterable(map(Run.records, runs))


@contextmanager
def _explaining_wrong_content(source: PathOrFile) -> Iterator[None]:
    """If the block fails on a file's first record, check whether the file is binary protobuf.

    If it is not, the error is replaced by an error that says what the file is.
    """
    try:
        yield
    except PywireError as error:
        if not error.record and isinstance(source, (str, os.PathLike)) and regular_file(source):
            with open_chunks(source) as stored:
                head = decompressed(stored, name_of(source)).look(CHUNK)
            if not is_tfrecord(head):
                refuse_non_protobuf(head)
                if format := kind_of_name(name_of(source)).read_as:
                    reason = f"read_stream reads only binary, and this is named as {format}"
                    raise WrongFileError(f"{reason}; turn it into binary with convert") from None
        raise


def _undamaged_runs(found: list[Run | DecodeError], on_damage: OnDamage | None) -> Iterator[Run]:
    """Yield the runs that a `Splitter` found. Raise its errors, or pass them to `on_damage`."""
    for item in found:
        if isinstance(item, Run):
            if item.contents:
                yield item
        elif on_damage and isinstance(item, DamagedRecordError):
            on_damage(item)
        else:
            raise item


def _record_reader(
    cls: type[T], only: Iterable[str] | None, max_depth: int, max_size: int
) -> Callable[[bytes], T]:
    if cls is bytes and only is None:
        return cast("Callable[[bytes], T]", bytes)
    schema = schema_of(cls).checked
    table = Readers.table_of(schema) if only is None else table_for_paths(schema.cls, only)
    message_class: Any = cls
    return lambda data: read_root(message_class, table, data, max_depth, max_size)
