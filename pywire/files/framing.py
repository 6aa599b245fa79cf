"""A message does not mark its own end, so a stream puts each one in a frame.

delimited = varint(length) payload
grpc      = compressed:u8 length:u32be payload
tfrecord  = length:u64le crc(length) payload crc(payload)
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Literal, TypeAlias

from pywire.errors import DecodeError, PywireError, shown
from pywire.files.compression import GZIP_MAGIC, inflate, inflated, is_zlib, split_name
from pywire.files.crc import masked_crc
from pywire.files.storage import refuse_lfs_pointer
from pywire.wire import encode_varint, read_varint
from pywire.wire.limits import too_large

Framing: TypeAlias = Literal["delimited", "grpc", "tfrecord"]

FRAMINGS: tuple[Framing, ...] = ("delimited", "grpc", "tfrecord")

_TFRECORD_HEADER = 12


def framing_of_name(name: str) -> Framing | None:
    """The framing that a file's name implies."""
    name = os.path.basename(name).lower()
    return "tfrecord" if ".tfrecord" in name or "tfevents" in name else None


def choose_framing(framing: Framing | None, name: str) -> Framing:
    """The framing that was asked for or, failing that, the one that the name implies."""
    chosen = framing or framing_of_name(name)
    if chosen is None or chosen not in FRAMINGS:
        raise PywireError(f"expected one of the framings {FRAMINGS}, found {shown(framing)}")
    return chosen


def frame(payload: bytes, framing: Framing) -> bytes:
    """One record."""
    if framing == "delimited":
        return encode_varint(len(payload)) + payload
    if framing == "grpc":
        return b"\0" + len(payload).to_bytes(4, "big") + payload
    length = len(payload).to_bytes(8, "little")
    return b"".join((length, masked_crc(length), payload, masked_crc(payload)))


def is_tfrecord(head: bytes) -> bool:
    """Whether data starts with a length and its checksum."""
    return masked_crc(head[:8]) == head[8:_TFRECORD_HEADER]


def read_frames(
    chunks: Iterable[bytes], framing: Framing, max_size: int
) -> Iterator[tuple[int, bytes]]:
    """Each payload, after its offset."""
    source = _Source(iter(chunks), max_size)
    read_frame = _READERS[framing]
    index = 0
    while True:
        start = source.offset
        try:
            if source.at_end():
                return
            record = read_frame(source)
        except DecodeError as error:
            error.record, error.offset = index, start
            raise
        yield record
        index += 1


def decompressed(chunks: Iterator[bytes], name: str, framing: Framing) -> Iterator[bytes]:
    """A stream without its compression, if it has any. Offsets then count these bytes."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= _TFRECORD_HEADER or (framing != "tfrecord" and head[:1] != GZIP_MAGIC[:1]):
            break
    refuse_lfs_pointer(head)
    # A delimited record can start as zlib does, so there zlib needs its suffix too.
    may_be_zlib = framing != "delimited" or split_name(name)[1]
    compressed = head.startswith(GZIP_MAGIC) or (may_be_zlib and is_zlib(head))
    if framing == "tfrecord" and is_tfrecord(head):  # A length can look like either.
        compressed = False
    whole = chain([head], chunks)
    yield from inflated(whole) if compressed else whole


class _Source:
    """Hands out exact numbers of bytes. It allocates only for those that really arrive."""

    def __init__(self, chunks: Iterator[bytes], max_size: int) -> None:
        self.max_size = max_size
        self.offset = 0
        self._chunks = filter(None, chunks)
        self._chunk = b""
        self._used = 0

    def at_end(self) -> bool:
        if self._used == len(self._chunk):
            self._chunk, self._used = next(self._chunks, b""), 0
        return not self._chunk

    def take(self, size: int, what: str) -> bytes:
        start = self._used
        self.offset += size
        if start + size <= len(self._chunk):
            self._used += size
            return self._chunk[start : self._used]
        parts = []
        missing = size
        while missing:
            if self.at_end():
                found = size - missing
                raise DecodeError(f"cut short: expected {size} bytes of {what}, found {found}")
            parts.append(self._chunk[self._used : self._used + missing])
            self._used += len(parts[-1])
            missing -= len(parts[-1])
        return b"".join(parts)

    def payload(self, size: int) -> tuple[int, bytes]:
        if size > self.max_size:
            raise DecodeError(too_large(size, self.max_size))
        return self.offset, self.take(size, "payload")


def _read_delimited(source: _Source) -> tuple[int, bytes]:
    length = source.take(1, "length")
    while length[-1] > 0x7F and len(length) < 10 and not source.at_end():
        length += source.take(1, "length")
    return source.payload(read_varint(length, 0, len(length), what="length")[0])


def _read_grpc(source: _Source) -> tuple[int, bytes]:
    header = source.take(5, "header")
    if header[0] > 1:
        raise DecodeError(f"expected a compression flag of 0 or 1, found {header[0]}")
    offset, payload = source.payload(int.from_bytes(header[1:], "big"))
    return offset, inflate(payload, source.max_size) if header[0] else payload


def _read_tfrecord(source: _Source) -> tuple[int, bytes]:
    header = source.take(_TFRECORD_HEADER, "header")
    if not is_tfrecord(header):
        raise DecodeError("corrupt: the checksum of the length does not match")
    record = source.payload(int.from_bytes(header[:8], "little"))
    if source.take(4, "checksum") != masked_crc(record[1]):
        raise DecodeError("corrupt: the checksum of the payload does not match")
    return record


_READERS: dict[Framing, Callable[[_Source], tuple[int, bytes]]] = {
    "delimited": _read_delimited,
    "grpc": _read_grpc,
    "tfrecord": _read_tfrecord,
}
