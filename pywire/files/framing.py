"""A message does not mark its own end, so a stream puts each one in a frame.

delimited = varint(length) payload
length32  = length:u32be payload
grpc      = flags:u8 length:u32be payload
tfrecord  = length:u64le crc(length) payload crc(payload)

In gRPC, the lowest flag says that the payload is compressed. gRPC-Web adds the highest one, for a
frame that holds the call's status as HTTP headers in the place of a message.
"""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from struct import Struct
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import unquote

from pywire.errors import DecodeError, PywireError, shown
from pywire.files.chunks import CHUNK, as_file, joined
from pywire.files.compression import inflated
from pywire.files.crc import masked_crc
from pywire.wire import encode_varint, read_varint
from pywire.wire.limits import too_large

Framing: TypeAlias = Literal["delimited", "length32", "grpc", "tfrecord"]
OnDamage: TypeAlias = Callable[[PywireError], object]

FRAMINGS: tuple[Framing, ...] = ("delimited", "length32", "grpc", "tfrecord")
TFRECORD_HEADER = 12

_COMPRESSED, _TRAILERS = 0x01, 0x80
_SIZE = Struct("<Q")
_TRAILER = re.compile(r"^([\w-]+):(.*)", re.MULTILINE)


class Record(NamedTuple):
    """One message of a stream, not yet read."""

    number: int
    """Its index in the stream."""
    place: int
    """The offset of its payload or, in text and JSON, the number of lines before it."""
    content: bytes


class Run(NamedTuple):
    """Records that follow one another."""

    first: int
    """The index of the first in the stream."""
    places: list[int]
    contents: list[bytes]

    @classmethod
    def of(cls, record: Record) -> Run:
        """A run of one."""
        return cls(record.number, [record.place], [record.content])


class CutShortError(DecodeError):
    """A frame that the end of the data cuts off."""


class DamagedRecordError(DecodeError):
    """A fault inside a whole frame, so that the next frame can still be found."""


class FailedCallError(DamagedRecordError):
    """A gRPC status other than 0. The records before it may be only a part of the answer."""


def frame(payload: bytes, framing: Framing) -> bytes:
    """One record."""
    if framing == "delimited":
        return encode_varint(len(payload)) + payload
    if framing == "length32":
        return len(payload).to_bytes(4, "big") + payload
    if framing == "grpc":
        return b"\0" + len(payload).to_bytes(4, "big") + payload
    return b"".join((_tfrecord_header(len(payload)), payload, masked_crc(payload)))


def tfrecord_frames(payloads: list[bytes]) -> bytes:
    """Many TFRecords, as `frame` makes them."""
    parts = [b""] * (3 * len(payloads))
    parts[0::3] = map(_tfrecord_header, map(len, payloads))
    parts[1::3], parts[2::3] = payloads, map(masked_crc, payloads)
    return b"".join(parts)


@lru_cache(4096)
def _tfrecord_header(size: int) -> bytes:
    """The records of a file have few sizes, and this is half of the checksums to work out."""
    length = size.to_bytes(8, "little")
    return length + masked_crc(length)


def is_tfrecord(head: bytes) -> bool:
    """Whether data starts with a length and its checksum."""
    return masked_crc(head[:8]) == head[8:TFRECORD_HEADER]


def read_frames(
    chunks: Iterable[bytes], framing: Framing, max_size: int, on_damage: OnDamage | None = None
) -> Iterator[Record]:
    """Each record. One that is damaged inside a whole frame goes to `on_damage`, if given."""
    return _FrameReader(as_file(chunks), max_size).records(framing, on_damage)


def read_runs(chunks: Iterable[bytes], framing: Framing, max_size: int) -> Iterator[Run]:
    """The same records and errors, with less work for each where many are wanted at once."""
    reader = _FrameReader(as_file(chunks), max_size)
    for record in reader.records(framing, None):
        yield Run.of(record)
        if framing == "tfrecord":
            yield reader.buffered_tfrecords()


class _FrameReader:
    """Has a method for each framing, which returns the next payload, or `None` at the end."""

    def __init__(self, file: io.BufferedReader, max_size: int) -> None:
        self.read, self.peek = file.read, file.peek
        self.max_size = max_size
        self.count = self.frame_start = self.payload_start = self.frame_end = 0

    def records(self, framing: Framing, on_damage: OnDamage | None) -> Iterator[Record]:
        read_payload = getattr(self, framing)
        while True:
            number = self.count
            self.count += 1
            try:
                payload = read_payload()
            except DecodeError as error:
                error.record, error.offset = number, self.frame_start
                if not (on_damage and isinstance(error, DamagedRecordError)):
                    raise
                on_damage(error)
                continue
            if payload is None:
                return
            yield Record(number, self.payload_start, payload)

    def buffered_tfrecords(self) -> Run:
        """Frames that have arrived whole. A faulty one is left for `tfrecord` to explain."""
        try:
            data = self.peek()
        except DecodeError as error:
            error.record, error.offset = self.count, self.frame_end
            raise
        places, contents = [], []
        start, limit, before = TFRECORD_HEADER, len(data), self.frame_end
        while start < limit:
            size = _SIZE.unpack_from(data, start - TFRECORD_HEADER)[0]
            if start + size + 4 > limit or size > self.max_size:
                break
            places.append(before + start)
            contents.append(data[start : start + size])
            start += size + 4 + TFRECORD_HEADER
        # They are sound if writing them gives the same bytes.
        while not data.startswith(frames := tfrecord_frames(contents)):
            del places[len(places) // 2 :], contents[len(contents) // 2 :]
        self.frame_end += len(self.read(len(frames)))
        self.count += len(contents)
        return Run(self.count - len(contents), places, contents)

    def delimited(self) -> bytes | None:
        if not (length := self._header(1)):
            return None
        while length[-1] > 0x7F and len(length) < 10:
            if not (byte := self.read(1)):
                raise CutShortError("cut short: expected the rest of a length")
            length += byte
        return self._payload(length, read_varint(length, 0, len(length), what="length")[0])

    def length32(self) -> bytes | None:
        if not (length := self._header(4)):
            return None
        return self._payload(length, int.from_bytes(length, "big"))

    def grpc(self) -> bytes | None:
        while header := self._header(5):
            flags = header[0]
            if flags & ~(_COMPRESSED | _TRAILERS):
                raise DecodeError(f"expected the flags 0, 1, 128 or 129, found {flags}")
            payload = self._payload(header, int.from_bytes(header[1:], "big"))
            if flags & _COMPRESSED:
                try:
                    payload = joined(inflated([payload]), self.max_size)
                except DecodeError as error:
                    raise DamagedRecordError(error.reason) from None
            if not flags & _TRAILERS:
                return payload
            _check_status(payload)
        return None

    def tfrecord(self) -> bytes | None:
        if not (header := self._header(TFRECORD_HEADER)):
            return None
        size = _SIZE.unpack_from(header)[0]
        if header != _tfrecord_header(size):
            raise DecodeError("corrupt: the checksum of the length does not match")
        payload = self._payload(header, size)
        checksum = self.read(4)
        self.frame_end += 4
        if checksum == masked_crc(payload):
            return payload
        if len(checksum) < 4:
            raise _cut_short(4, "checksum", checksum)
        raise DamagedRecordError("corrupt: the checksum of the payload does not match")

    def _header(self, size: int) -> bytes:
        self.frame_start = self.frame_end
        header = self.read(size)
        if 0 < len(header) < size:
            raise _cut_short(size, "header", header)
        return header

    def _payload(self, header: bytes, size: int) -> bytes:
        if size > self.max_size:
            raise DecodeError(too_large(size, self.max_size))
        self.payload_start = self.frame_start + len(header)
        self.frame_end = self.payload_start + size
        payload = self.read(size) if size <= CHUNK else joined(self._pieces(size), size)
        if len(payload) < size:
            raise _cut_short(size, "payload", payload)
        return payload

    def _pieces(self, size: int) -> Iterator[bytes]:
        """`read(size)` would allocate all that a length claims, before any of it has arrived."""
        while piece := self.read(min(size, CHUNK)):
            size -= len(piece)
            yield piece


def _cut_short(size: int, what: str, found: bytes) -> CutShortError:
    return CutShortError(f"cut short: expected {size} bytes of {what}, found {len(found)}")


def _check_status(trailers: bytes) -> None:
    text = trailers.decode(errors="replace")
    values = {name.lower(): value.strip() for name, value in _TRAILER.findall(text)}
    status = values.get("grpc-status", "")
    if not status.isdecimal():
        raise DecodeError(f"expected trailers with a grpc-status, found {shown(trailers)}")
    if status != "0":
        detail = f": {shown(unquote(values['grpc-message']))}" if "grpc-message" in values else ""
        raise FailedCallError(f"the call ended with grpc-status {status}{detail}")
