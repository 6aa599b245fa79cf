"""Writing and reading the frames of a binary stream.

A message does not mark its own end, so a stream puts each message, the payload, in a frame that
gives its length. These are the framings (`u32be` is an unsigned 32-bit number, big-endian):

delimited  = varint(length) payload
length32   = length:u32be payload
length32le = length:u32le payload
grpc       = flags:u8 length:u32be payload
tfrecord   = length:u64le crc(length) payload crc(payload)

In gRPC, the lowest bit of the flags says that the payload is compressed. In gRPC-Web, the highest
bit says that the payload is not a message but trailers: HTTP headers with the status of the call.

This module does no I/O. Bytes go into a `Splitter`, and records come out.
"""

from __future__ import annotations

import re
from functools import lru_cache
from struct import Struct

from pywire.errors import Advice, DecodeError, shown
from pywire.files.errors import CutShortError, DamagedRecordError, FailedCallError
from pywire.files.framing.crc import masked_crc
from pywire.files.framing.records import Run
from pywire.files.kinds import Framing, checked_framing
from pywire.files.raw_bytes.chunks import CHUNK, slices
from pywire.files.raw_bytes.compression import inflated
from pywire.wire import encode_varint, read_varint
from pywire.wire.limits import too_large

TFRECORD_HEADER = 12

_SHORTEST_HEADER = {"delimited": 1, "length32": 4, "length32le": 4, "grpc": 5, "tfrecord": 12}
_LONGEST_VARINT = 10
_CHECKSUM = 4
_MOST_HELD_WHILE_MEASURING = 1 << 20
_COMPRESSED, _TRAILERS = 0x01, 0x80
_U64 = Struct("<Q")
_TRAILER = re.compile(r"^([\w-]+):(.*)", re.MULTILINE)


def frame_payload(payload: bytes, framing: Framing) -> bytes:
    """Return `payload` inside its frame."""
    if framing == "delimited":
        return encode_varint(len(payload)) + payload
    if framing == "length32":
        return len(payload).to_bytes(4, "big") + payload
    if framing == "length32le":
        return len(payload).to_bytes(4, "little") + payload
    if framing == "grpc":
        return b"\0" + len(payload).to_bytes(4, "big") + payload
    return b"".join((_tfrecord_header(len(payload)), payload, masked_crc(payload)))


def tfrecord_frames(payloads: list[bytes]) -> bytes:
    """Return the joined TFRecord frames of all `payloads`, faster than `frame_payload` would."""
    parts = [b""] * (3 * len(payloads))
    parts[0::3] = map(_tfrecord_header, map(len, payloads))
    parts[1::3], parts[2::3] = payloads, map(masked_crc, payloads)
    return b"".join(parts)


@lru_cache(4096)
def _tfrecord_header(size: int) -> bytes:
    """Return a length and its checksum. The records of a file have few sizes, so this is cached."""
    length = size.to_bytes(8, "little")
    return length + masked_crc(length)


def is_tfrecord(head: bytes) -> bool:
    """Whether data starts as a TFRecord file does: with a length and its checksum."""
    return masked_crc(head[:8]) == head[8:TFRECORD_HEADER]


class Splitter:
    """Cuts a stream into records, wherever its chunks happen to end."""

    def __init__(self, framing: Framing, max_size: int) -> None:
        self._framing = checked_framing(framing)
        self._max_size = max_size
        self._header_size = _SHORTEST_HEADER[framing]
        self._checksum_size = _CHECKSUM if framing == "tfrecord" else 0
        self._pending: list[bytes] = []  # The start of a frame that is not whole yet.
        self._offset = 0  # Where that frame starts in the stream.
        self._count = 0
        self.wanted = self._header_size
        """How many more bytes the current frame needs at least."""

    def feed(self, chunk: bytes) -> list[Run | DecodeError]:
        """Add `chunk`, and return the records that are now complete, with any errors between them.

        The stream can go on only after a `DamagedRecordError`. Any other error is the last item.
        """
        self._pending.append(chunk)
        self.wanted -= len(chunk)
        if self.wanted > 0:
            return []
        data = b"".join(self._pending)
        self._pending.clear()
        run, position = self._verified_tfrecords(data)
        found: list[Run | DecodeError] = [run]
        while True:
            try:
                start, stop = self._find_payload(data, position)
                end = stop + self._checksum_size
                if end > len(data):
                    break
                payload = self._checked_payload(data, position, start, stop)
            except DecodeError as error:
                found.append(self.placed(error, position))
                if not isinstance(error, DamagedRecordError):
                    return found
                self._count += 1
                run = Run(self._count, [], [])
                found.append(run)
            else:
                if payload is not None:
                    run.places.append(self._offset + start)
                    run.contents.append(payload)
                    self._count += 1
            position = end
        is_header_cut = start > len(data)
        self.wanted = (start if is_header_cut else end) - len(data)
        self._pending.append(data[position:])
        self._offset += position
        return found

    def close(self) -> None:
        """Raise if the stream ends inside a frame."""
        data = b"".join(self._pending)
        if not data:
            return
        start, stop = self._find_payload(data, 0)
        if len(data) >= stop:
            reason = f"expected {_CHECKSUM} bytes of checksum, found {len(data) - stop}"
        elif len(data) >= start:
            reason = f"expected {stop - start} bytes of payload, found {len(data) - start}"
        elif self._framing == "delimited":
            reason = "expected the rest of a length"
        else:
            reason = f"expected {start} bytes of header, found {len(data)}"
        advice = self._other_byte_order(data[:4])
        raise self.placed(CutShortError(f"cut short: {reason}").advise(*advice))

    def placed(self, error: DecodeError, position: int = 0) -> DecodeError:
        """Give an error the number and the offset of the current frame."""
        error.record, error.offset = self._count, self._offset + position
        return error

    def _find_payload(self, data: bytes, position: int) -> tuple[int, int]:
        """Where the payload of the frame at `position` starts and stops.

        If the header is not all there, both are past the end of the data.
        """
        framing, start = self._framing, position + self._header_size
        if framing == "delimited":
            while start <= len(data) and data[start - 1] > 0x7F:
                if start - position == _LONGEST_VARINT:
                    break
                start += 1
        if start > len(data):
            return start, start
        if framing == "delimited":
            size = read_varint(data, position, start, what="length")[0]
        elif framing == "tfrecord":
            size = _U64.unpack_from(data, position)[0]
            if not data.startswith(_tfrecord_header(size), position):
                raise DecodeError("corrupt: the checksum of the length does not match")
        elif framing == "grpc" and data[position] & ~(_COMPRESSED | _TRAILERS):
            raise DecodeError(f"expected the flags 0, 1, 128 or 129, found {data[position]}")
        else:
            length = data[start - 4 : start]
            size = int.from_bytes(length, "little" if framing == "length32le" else "big")
        if size > self._max_size:
            advice = self._other_byte_order(data[position:start])
            raise DecodeError(too_large(size, self._max_size)).advise(*advice)
        return start, start + size

    def _checked_payload(self, data: bytes, position: int, start: int, stop: int) -> bytes | None:
        """The payload of a whole frame, or `None` for gRPC-Web's trailers."""
        payload = data[start:stop]
        if self._framing == "tfrecord" and not data.startswith(masked_crc(payload), stop):
            raise DamagedRecordError("corrupt: the checksum of the payload does not match")
        if self._framing == "grpc":
            if data[position] & _COMPRESSED:
                payload = _inflated_payload(payload, self._max_size)
            if data[position] & _TRAILERS:
                _check_status(payload)
                return None
        return payload

    def _verified_tfrecords(self, data: bytes) -> tuple[Run, int]:
        """Return the small TFRecords at the start of `data`, and their total size.

        This is a shortcut that speeds up reading tables. It verifies all the checksums at once, by
        framing the payloads again and comparing the result with `data`. If they differ, it returns
        no records, and `feed` checks the records one by one.
        """
        run = Run(self._count, [], [])
        if self._framing != "tfrecord":
            return run, 0
        start, largest = TFRECORD_HEADER, min(self._max_size, CHUNK)
        while start < len(data):
            size = _U64.unpack_from(data, start - TFRECORD_HEADER)[0]
            if start + size + _CHECKSUM > len(data) or size > largest:
                break
            run.places.append(self._offset + start)
            run.contents.append(data[start : start + size])
            start += size + _CHECKSUM + TFRECORD_HEADER
        if not run.contents or not data.startswith(tfrecord_frames(run.contents)):
            return Run(self._count, [], []), 0
        self._count += len(run.contents)
        return run, start - TFRECORD_HEADER

    def _other_byte_order(self, length: bytes) -> list[Advice]:
        """Advise the other byte order, if that makes the stream's first 4-byte length smaller."""
        if self._count or len(length) < 4:
            return []
        big, little = int.from_bytes(length, "big"), int.from_bytes(length, "little")
        if self._framing == "length32" and little < big:
            return [Advice(f"if the length is {little}, pass {{}}", framing="length32le")]
        if self._framing == "length32le" and big < little:
            return [Advice(f"if the length is {big}, pass {{}}", framing="length32")]
        return []


def _inflated_payload(payload: bytes, max_size: int) -> bytes:
    """Return a gRPC payload, decompressed.

    A long payload is decompressed twice, the first time only to measure it. So a payload that is
    over `max_size` is refused without being held in memory.
    """
    size, pieces = 0, []
    try:
        for chunk in inflated(slices(payload)):
            size += len(chunk)
            if size > max_size:
                raise DecodeError(f"expected at most {max_size} bytes (max_size), found more")
            if size <= _MOST_HELD_WHILE_MEASURING:
                pieces.append(chunk)
    except DecodeError as error:
        raise DamagedRecordError(error.reason) from None
    if size <= _MOST_HELD_WHILE_MEASURING:
        return b"".join(pieces)
    return b"".join(inflated(slices(payload)))


def _check_status(trailers: bytes) -> None:
    """Raise unless the trailers of a gRPC-Web call have the status 0, which means success."""
    from urllib.parse import unquote  # It is slow to import, and only gRPC-Web needs it.

    text = trailers.decode(errors="replace")
    values = {name.lower(): value.strip() for name, value in _TRAILER.findall(text)}
    status = values.get("grpc-status", "")
    if not status.isdecimal():
        raise DecodeError(f"expected trailers with a grpc-status, found {shown(trailers)}")
    if status != "0":
        detail = f": {shown(unquote(values['grpc-message']))}" if "grpc-message" in values else ""
        raise FailedCallError(f"the call ended with grpc-status {status}{detail}")
