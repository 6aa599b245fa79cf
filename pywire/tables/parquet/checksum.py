"""A checksum of a whole Parquet file.

Parquet's own checksums cover the content of each page. They miss a page's header and the file's
footer, where one changed bit can drop rows or rename a column. So pywire adds one of its own:

    "PAR1" pages  "pywire.crc32" crc:u32le  footer length:u32le "PAR1"

The CRC covers all the other bytes. Other readers find pages by the offsets in the footer, so they
never see the checksum. Unlike metadata, it is not copied by a program that rewrites the file.
"""

from __future__ import annotations

import os
from typing import BinaryIO
from zlib import crc32

from pywire.errors import WrongFileError

_MARK = b"pywire.crc32"
_STAMP_SIZE = len(_MARK) + 4
_ENDING_SIZE = 8
_CHUNK = 2**20


class ChecksummedFile:
    """Takes the bytes of a Parquet writer, and passes them on to a file with the checksum added."""

    closed = False

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._crc = 0
        self._held: list[bytes] | None = None

    def write(self, data: bytes) -> None:
        """Write `data` to the file or, after `hold` was called, keep it for `finish`."""
        if self._held is None:
            self._crc = crc32(data, self._crc)
            self._file.write(data)
        else:
            self._held.append(bytes(data))

    def hold(self) -> None:
        """Start keeping bytes back for `finish`.

        Call this just before closing the Parquet writer, which then writes the footer.
        """
        self._held = []

    def finish(self) -> None:
        """Write the bytes that were held, with the checksum in front of the footer."""
        tail = b"".join(self._held or ())
        footer = len(tail) - _footer_size(tail[-_ENDING_SIZE:])
        stamp = _MARK + crc32(tail, self._crc).to_bytes(4, "little")
        self._file.write(tail[:footer] + stamp + tail[footer:])


def verify_checksum(path: str) -> bool:
    """Return whether a file has pywire's checksum. Raise if the checksum does not match."""
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _ENDING_SIZE, 0))
        start = size - _footer_size(file.read()) - _STAMP_SIZE
        file.seek(max(start, 0))
        stamp = file.read(_STAMP_SIZE)
        if start < 0 or not stamp.startswith(_MARK):
            return False
        footer, crc = file.read(), 0
        file.seek(0)
        for position in range(0, start, _CHUNK):
            crc = crc32(file.read(min(_CHUNK, start - position)), crc)
    if crc32(footer, crc).to_bytes(4, "little") != stamp[len(_MARK) :]:
        raise WrongFileError("corrupt: the checksum of this Parquet file does not match")
    return True


def _footer_size(ending: bytes) -> int:
    """Return the size of the footer and what follows it, given the last eight bytes of the file."""
    return int.from_bytes(ending[:4], "little") + _ENDING_SIZE
