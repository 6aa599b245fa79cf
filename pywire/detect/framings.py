"""Which framing some bytes are in. One counts only if it accounts for all, and its records fit."""

from __future__ import annotations

from typing import NamedTuple

from pywire.detect.evidence import Evidence, examine
from pywire.errors import DecodeError, PywireError
from pywire.files.formats import Reader
from pywire.files.framing import (
    FRAMINGS,
    CutShortError,
    FailedCallError,
    Framing,
    is_tfrecord,
    read_frames,
)
from pywire.model.message import Message


class Framed(NamedTuple):
    """Data read in one framing."""

    framing: Framing
    records: int
    evidence: Evidence


def read_framed(
    data: bytes, framing: Framing, cls: type[Message], reader: Reader, is_whole: bool = True
) -> Framed:
    """The evidence of all records. If `data` is only the start of a file, the last may be cut."""
    records, evidence = 0, Evidence()
    try:
        for record in read_frames([data], framing, reader.max_size, _allow_failed_call):
            records += 1
            evidence += examine(cls, record.content, reader.max_depth)
            if evidence.fault:
                break
    except DecodeError as error:
        if is_whole or not isinstance(error, CutShortError):
            evidence.fault = error
    return Framed(framing, records, evidence)


def find_framing(
    data: bytes, cls: type[Message], reader: Reader, is_whole: bool = True
) -> Framed | None:
    """The framing in which data is a stream of `cls`. For `Message`, any fields will do.

    Of several, it is the one with the fewest records: `delimited` would take each zero of a longer
    length for an empty record.
    """
    if is_tfrecord(data):  # The checksum proves it, whatever the records hold.
        return read_framed(data, "tfrecord", cls, reader, is_whole)
    readings = [read_framed(data, framing, cls, reader, is_whole) for framing in FRAMINGS]
    fits = [each for each in readings if _is_stream(data, each, is_whole)]
    return min(fits, key=lambda each: each.records, default=None)


def _is_stream(data: bytes, framed: Framed, is_whole: bool) -> bool:
    """Zeros alone are empty records in any framing, unless they are just one gRPC frame."""
    evidence = framed.evidence
    is_empty_reply = framed.framing == "grpc" and is_whole and (len(data) == 5 or any(data))
    return not evidence.fault and bool(evidence.recognised or evidence.unknown or is_empty_reply)


def _allow_failed_call(error: PywireError) -> None:
    if not isinstance(error, FailedCallError):
        raise error
