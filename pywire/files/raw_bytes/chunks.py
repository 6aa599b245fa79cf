"""Input as chunks of bytes, so that no step has to hold all of it."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import IO, Any, TypeVar

from pywire.errors import DecodeError, PywireError

T = TypeVar("T")

CHUNK = 65536

_MOST_IN_MEMORY = 64 << 20


class Chunks:
    """Bytes that arrive in chunks. `look` shows the next bytes, and `take` consumes them."""

    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self.head = b""
        """The bytes that have been looked at, and not yet taken."""
        self.has_ended = False
        """Whether nothing follows `head`."""
        self._chunks = filter(None, chunks)
        self._error: PywireError | None = None

    def look(self, size: int) -> bytes:
        """Read until `head` has at least `size` bytes, or the input ends. Return `head`.

        An error in reading is not raised here. `take` raises it, after the bytes that came before
        it.
        """
        while len(self.head) < size and not (self.has_ended or self._error):
            try:
                chunk = self._read(size - len(self.head))
            except DecodeError as error:
                self._error = error
            else:
                self.head += chunk
                self.has_ended = not chunk
        return self.head

    def take(self, wanted: int = 0) -> bytes:
        """Return the next chunk, or `b""` at the end. `wanted` is the size needed, if known."""
        if self.head:
            chunk, self.head = self.head, b""
            return chunk
        if self._error:
            raise self._error
        return b"" if self.has_ended else self._read(wanted)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.take, b"")

    def whole(self, max_size: int) -> bytes:
        """Take and return all the bytes. Raise as soon as there are more than `max_size`."""
        with closing(Collector()) as content:
            for chunk in self:
                if content.size + len(chunk) > max_size:
                    raise DecodeError(f"expected at most {max_size} bytes (max_size), found more")
                content.add(chunk)
            return content.release()

    def mapped(self, max_size: int) -> bytes:
        """Return all the bytes, as `whole` does. The subclass for files maps them with `mmap`."""
        return self.whole(max_size)

    def _read(self, wanted: int) -> bytes:
        return next(self._chunks, b"")


class Collector:
    """Collects bytes whose total size is not known yet.

    Past 64 MB they wait in a temporary file. Otherwise a small compressed file could claim
    `max_size` bytes of memory before it is refused.
    """

    def __init__(self) -> None:
        self.size = 0
        self._file: IO[bytes] = io.BytesIO()

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if self.size > _MOST_IN_MEMORY and isinstance(self._file, io.BytesIO):
            import tempfile  # It is slow to import, and seldom needed.

            memory = self._file
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            self._file.write(memory.getvalue())
        self._file.write(chunk)

    def release(self) -> bytes:
        """Return all the bytes so far, and start again with none."""
        with self._file as file:
            self.size, self._file = 0, io.BytesIO()
            file.seek(0)
            return file.read()

    def close(self) -> None:
        self._file.close()


def slices(data: bytes, size: int = CHUNK) -> Iterator[bytes]:
    """`data` in pieces of `size` bytes."""
    return (data[start : start + size] for start in range(0, len(data), size))


def as_file(chunks: Iterable[bytes]) -> io.BufferedReader:
    """The chunks as a file, which waits only for as many bytes as are asked for."""
    return io.BufferedReader(_ChunkReader(chunks), CHUNK)


def look_ahead(
    items: Iterable[T], enough: int, weight: Callable[[T], int]
) -> tuple[list[T], Iterator[T]]:
    """Return a list of the first items, and an iterator over all the items, including those.

    The list ends once the weights of its items add up to `enough`. An error that comes up while the
    list is made is not raised here: the iterator raises it, at the same position.
    """
    items = iter(items)
    first: list[T] = []
    fault = None
    try:
        for item in items:
            first.append(item)
            enough -= weight(item)
            if enough <= 0:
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
