"""Decodes from a file that is mapped into memory, without holding the whole file in memory.

The operating system loads a page of a mapped file when the page is first read, and the page then
counts as the program's memory. So the decoder releases the pages as it moves through the file.
"""

from __future__ import annotations

import mmap
from typing import IO, Any

from pywire.binary.scalar_readers import Read
from pywire.model.storage import Setter
from pywire.wire import read_length

RELEASE_BLOCK_BITS = 21
"""Mapped memory is released when a skipped or `bytes` field crosses a multiple of 2 MB.

`(start ^ stop) >> RELEASE_BLOCK_BITS` is not zero when the offsets lie in different blocks.
"""


class MappedFile(mmap.mmap):
    """A read-only view of an open file. It can be indexed and sliced as `bytes` can."""

    file: IO[bytes]

    @classmethod
    def of(cls, file: IO[bytes]) -> MappedFile:
        """Map the whole of a file. The file must stay open while the result is in use."""
        mapped = cls(file.fileno(), 0, access=mmap.ACCESS_READ)
        mapped.file = file
        return mapped

    def release_pages(self) -> None:
        """Free the memory of the pages read so far. A page is loaded again if it is read again."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self.madvise(mmap.MADV_DONTNEED)

    def copy(self, start: int, stop: int) -> bytes:
        """Return the bytes from `start` to `stop`, read with an ordinary `file.read`.

        Slicing the mapping would hold them in memory twice: as mapped pages and as the result.
        """
        self.release_pages()
        self.file.seek(start)
        return self.file.read(stop - start)


def mapped_bytes_reader(attribute: str, store: Setter) -> Read:
    """Return the function that reads a `bytes` field, which may fill most of a `MappedFile`."""

    def read_bytes(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        start, stop = read_length(data, position, end)
        if (start ^ stop) >> RELEASE_BLOCK_BITS and isinstance(data, MappedFile):
            store(message, attribute, data.copy(start, stop))
        else:
            store(message, attribute, data[start:stop])
        return stop

    return read_bytes
