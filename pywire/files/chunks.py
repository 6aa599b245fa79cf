"""Input as an iterator of chunks of bytes, so that no step has to hold all of it."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, BinaryIO, TypeVar

from pywire.errors import DecodeError, PywireError

T = TypeVar("T")

CHUNK = 65536

_MOST_IN_MEMORY = 64 << 20


def read_chunks(file: BinaryIO) -> Iterator[bytes]:
    """The rest of a file. From a pipe or a socket, whatever has arrived comes at once."""
    read = getattr(file, "read1", file.read)
    while chunk := read(CHUNK):
        yield chunk


def as_file(chunks: Iterable[bytes]) -> io.BufferedReader:
    """The chunks as a file, which waits only for as many bytes as are asked for."""
    return io.BufferedReader(_ChunkReader(chunks), CHUNK)


def joined(chunks: Iterable[bytes], max_size: int) -> bytes:
    """All the chunks. It stops as soon as there are more than `max_size` bytes."""
    content = io.BytesIO()
    _copy(chunks, content, max_size)
    return content.getvalue()


def spooled(chunks: Iterable[bytes], max_size: int) -> bytes:
    """As `joined`, but long content waits in a temporary file until it is known to fit.

    This is for compressed input, where a small file could else claim `max_size` bytes of memory.
    """
    import tempfile  # It is slow to import, and most files are not compressed.

    with tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY) as content:
        _copy(chunks, content, max_size)
        content.seek(0)
        return content.read()


def _copy(chunks: Iterable[bytes], file: IO[bytes], max_size: int) -> None:
    for chunk in chunks:
        if file.tell() + len(chunk) > max_size:
            raise DecodeError(f"expected at most {max_size} bytes (max_size), found more")
        file.write(chunk)


def peek(chunks: Iterable[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """At least the first `size` bytes, if there are so many, and then all the chunks again."""
    first, again = look_ahead(chunks, size, len)
    return b"".join(first), again


def look_ahead(
    items: Iterable[T], enough: int, weight: Callable[[T], int]
) -> tuple[list[T], Iterator[T]]:
    """The first items, until their weights add up to `enough`, and then all the items again.

    An error among the first is kept back, and raised when the second pass gets to its place.
    """
    items = iter(items)
    first: list[T] = []
    fault = None
    try:
        for item in items:
            first.append(item)
            if (enough := enough - weight(item)) <= 0:
                break
    except PywireError as error:
        fault = error

    def again() -> Iterator[T]:
        yield from first
        if fault:
            raise fault
        yield from items

    return first, again()


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._current = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._current.readinto(buffer):
            return size
        self._current = io.BytesIO(next(self._chunks, b""))
        return self._current.readinto(buffer)
