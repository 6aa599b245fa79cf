"""Finds out which framing a stream uses, by trying each framing on the stream's bytes.

A stream is a file of many messages, which are called records. A framing is a way to mark where each
record ends, such as a length before the record.
"""

from __future__ import annotations

from typing import NamedTuple

from pywire.errors import DecodeError, PywireError
from pywire.files.diagnosis.evidence import Evidence, examine
from pywire.files.document import FIRST_SAMPLE_SIZE
from pywire.files.errors import CutShortError, FailedCallError
from pywire.files.framing.binary_records import is_tfrecord
from pywire.files.kinds import FRAMINGS, Framing
from pywire.files.options import ReadOptions
from pywire.files.raw_bytes.chunks import Chunks, slices
from pywire.files.streams import records_of, split_runs
from pywire.model.message import Message

_ENOUGH_FIELDS = 2000
"""Once this many fields have been examined, only the frames of later records are checked."""


class FramingTrial(NamedTuple):
    """The result of reading data in one framing: the number of records, and how well they fit."""

    framing: Framing
    records: int
    evidence: Evidence


def try_framing(
    data: bytes, framing: Framing, cls: type[Message], options: ReadOptions, is_whole: bool = True
) -> FramingTrial:
    """Split `data` into records in one framing, and examine them as messages of type `cls`.

    If `is_whole` is false, `data` is only the start of a file, so its last record may be cut short.
    """
    records, evidence = 0, Evidence()
    max_size = min(options.max_size, len(data)) if is_whole else options.max_size
    chunks = Chunks(slices(data, FIRST_SAMPLE_SIZE))
    try:
        for record in records_of(split_runs(chunks, framing, max_size, _allow_failed_call)):
            records += 1
            if evidence.recognised + evidence.unknown < _ENOUGH_FIELDS:
                content = record.content[options.skip_bytes :]
                evidence += examine(cls, content, options.max_depth, FIRST_SAMPLE_SIZE)
            if evidence.fault:
                break
    except DecodeError as error:
        if is_whole or not isinstance(error, CutShortError):
            evidence.fault = error
    return FramingTrial(framing, records, evidence)


def find_framing(
    data: bytes, cls: type[Message], options: ReadOptions, is_whole: bool = True
) -> FramingTrial | None:
    """Return the trial of the framing in which `data` is a stream of `cls`, or `None`.

    If `cls` is `Message`, the records may have any fields. If several framings work, the framing
    with the fewest records wins. The reason is that `delimited` can split other streams too: it
    reads the four-byte length `00 00 00 05` as three empty records and then a length of 5.
    """
    if is_tfrecord(data):  # The checksum proves it, whatever the records hold.
        return FramingTrial("tfrecord", 0, Evidence())
    trials = [try_framing(data, framing, cls, options, is_whole) for framing in FRAMINGS]
    fits = [trial for trial in trials if _is_stream(data, trial, is_whole)]
    return min(fits, key=lambda trial: trial.records, default=None)


def _is_stream(data: bytes, trial: FramingTrial, is_whole: bool) -> bool:
    if trial.evidence.fault:
        return False
    # A run of zero bytes reads as empty records in most framings, so those prove nothing. But one
    # empty gRPC frame, with or without trailers, is an ordinary reply.
    if trial.evidence.recognised or trial.evidence.unknown:
        return True
    return trial.framing == "grpc" and is_whole and (len(data) == 5 or any(data))


def _allow_failed_call(error: PywireError) -> None:
    """Raise any error but that of a failed gRPC call, whose frames are still valid."""
    if not isinstance(error, FailedCallError):
        raise error
