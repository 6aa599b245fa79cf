"""Finding the framing that splits all of some bytes into records of a given type."""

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
"""After records with so many fields have fitted, only the frames of the others are checked."""


class FramingTrial(NamedTuple):
    """Data read in one framing."""

    framing: Framing
    records: int
    evidence: Evidence


def try_framing(
    data: bytes, framing: Framing, cls: type[Message], options: ReadOptions, is_whole: bool = True
) -> FramingTrial:
    """The evidence of the records. If `data` is only the start of a file, the last may be cut."""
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
    """The framing in which data is a stream of `cls`. For `Message`, any fields will do.

    Of several, it is the one with the fewest records: `delimited` would take each zero of a longer
    length for an empty record.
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
    is_empty_reply = trial.framing == "grpc" and is_whole and (len(data) == 5 or any(data))
    return bool(trial.evidence.recognised or trial.evidence.unknown or is_empty_reply)


def _allow_failed_call(error: PywireError) -> None:
    if not isinstance(error, FailedCallError):
        raise error
