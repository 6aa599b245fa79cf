"""Opens the input of `explain`: reads its records from any source, and finds their type."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from pywire.binary.schemaless import is_all_printable
from pywire.binary.writer import encode
from pywire.errors import Advice, DecodeError, ParseError, PywireError
from pywire.files.diagnosis import sniffing
from pywire.files.diagnosis.guessing import guess_despite_damage, guess_records
from pywire.files.document import Document
from pywire.files.framing.records import Record, place_in_stream
from pywire.files.inputs import open_input
from pywire.files.kinds import PastedFormat, split_format
from pywire.files.options import ReadOptions
from pywire.files.paths import is_path_or_file
from pywire.files.raw_bytes.chunks import CHUNK, look_ahead
from pywire.files.raw_bytes.pasted import read_pasted
from pywire.files.reading import binary_input
from pywire.lab.dissection import as_bytes
from pywire.lab.parts import read_parts
from pywire.lab.type_guesser import TypeGuesser
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.wire import MAX_DEPTH, WireType, encode_field, iter_spans

_FIELDS_FOR_A_GUESS = 4
_RECORDS_TO_GUESS_FROM = 20
_RECORDS_TO_SAMPLE = 1000
_BYTES_TO_SAMPLE = 16 * CHUNK
_LOOKS_LIKE_HEX = re.compile(r"(?:0[xX]|[0-9a-fA-F\s,:;()\[\]{}])*")


@dataclass
class ExplainInput:
    """The opened input of `explain`. An input that is a single message has one record."""

    name: str
    cls: type[Message] | None
    is_guessed: bool
    is_stream: bool
    records: Iterable[Record | PywireError]
    """The records. Where a record's length or checksum is damaged, an error takes its place."""
    guesser: TypeGuesser

    @property
    def type_name(self) -> str:
        """The full name of the type, marked if it is a guess. Empty with no type."""
        if self.cls is None:
            return ""
        return full_name(self.cls) + (" (a guess)" if self.is_guessed else "")

    def error_in_file(self, fault: DecodeError, record: Record) -> DecodeError:
        """Return a copy of a fault in `record` that also says where in which file the fault is."""
        error = DecodeError(fault.reason, fault.offset)
        place_in_stream(error, record)
        error.file = self.name
        if not self.is_stream:
            error.record = None
        return error


@contextmanager
def open_explain_input(
    source: Any, cls: type[Message] | None, options: ReadOptions, raw: bool
) -> Iterator[ExplainInput]:
    """Open bytes, a message, a path or a file. With no class, guess the type unless `raw` is set.

    Bytes are taken as one message just as they are, unless `options` name a framing or a format.
    """
    if raw and cls:
        raise PywireError("raw output uses no schema, so a type cannot be given too").advise(
            Advice("leave out {}", raw=None)
        )
    if isinstance(source, Message):
        if cls is None and not raw:
            cls = type(source)
        source = encode(source, partial=True)
    if cls:
        schema_of(cls)  # Raises if `cls` is not a message class.
    if not is_path_or_file(source):
        data = as_bytes(source)
        if not options.changes_bytes:
            yield _with_type_guessed("", iter([Record(0, 0, data)]), False, cls, options, raw)
            return
        source = io.BytesIO(data)
    skipped: list[PywireError] = []
    reading = replace(options, on_damage=skipped.append if options.on_damage else None)
    with open_input(source, reading) as opened:
        binary = binary_input(opened)
        records = _with_damage(binary.records, skipped, opened.name)
        yield _with_type_guessed(opened.name, records, binary.is_stream, cls, options, raw)


def pasted_bytes(text: str, options: ReadOptions) -> bytes:
    """Decode hex, base64 or escaped text to bytes.

    If `options` name no format, the format is guessed from the text.
    """
    format = split_format(options.format)[1] if options.format else _pasted_format(text)
    if format is None:
        return os.fsencode(text)
    try:
        return read_pasted(text, format, options.max_size)
    except ParseError as error:
        if not (options.format or error.advice):
            error.advise(
                Advice(f"it was read as {format}; name another format with {{}}", format=None)
            )
        raise


def _pasted_format(text: str) -> PastedFormat:
    if "\\" in text or text.lstrip().startswith(("b'", 'b"')):
        return "escaped"
    # Hex with a typo is often valid base64. Real base64 has few decimal digits.
    letters = "".join(text.split())
    if sum(map(str.isdecimal, letters)) > len(letters) / 2:
        return "hex"
    if paste := sniffing.pasted(os.fsencode(text)):
        return paste[0]
    return "hex" if _LOOKS_LIKE_HEX.fullmatch(text) else "base64"


def _with_damage(
    records: Iterator[Record], skipped: list[PywireError], name: str
) -> Iterator[Record | PywireError]:
    """Yield the records in file order, with an error in the place of each damaged frame.

    The reader of `records` appends an error to `skipped` whenever it skips a frame.
    """
    try:
        for record in records:
            yield from skipped
            skipped.clear()
            yield record
    except DecodeError as error:
        error.file = name
        skipped.append(error)
    yield from skipped


def _with_type_guessed(
    name: str,
    records: Iterator[Record | PywireError],
    is_stream: bool,
    cls: type[Message] | None,
    options: ReadOptions,
    raw: bool,
) -> ExplainInput:
    """Return an `ExplainInput`. With no class, its first records are read ahead to guess from."""
    first, records = look_ahead(records, 1 if cls else _BYTES_TO_SAMPLE, _counted_size)
    contents = [record.content for record in first if isinstance(record, Record)]
    guessed = None
    if contents and not (cls or raw):
        guessed = _guessed_type(contents, is_stream, options)
    if guessed and options.on_guess:
        options.on_guess(name or "the data", guessed)
    return ExplainInput(
        name, cls or guessed, bool(guessed), is_stream, records, TypeGuesser(lambda: contents)
    )


def _guessed_type(
    contents: list[bytes], is_stream: bool, options: ReadOptions
) -> type[Message] | None:
    """Return the type that `convert` would guess, or `None` to go on with no schema.

    If the user gave a schema and none of its types fits, that is an error.
    """
    first = (
        contents[:_RECORDS_TO_GUESS_FROM] if is_stream else [_repaired_if_cut_short(contents[0])]
    )
    documents = [Document(data, "", "binary", options) for data in first]
    try:
        cls = guess_records(documents) if is_stream else guess_despite_damage(documents[0])
    except PywireError:
        if options.registry:
            raise
        return None
    # A short input often fits one of pywire's bundled types by chance. Field numbers are more
    # useful than the field names of a wrong type, so require several recognised fields.
    recognised = sum(document.evidence(cls).recognised for document in documents)
    return cls if options.registry or recognised >= _FIELDS_FOR_A_GUESS else None


def _repaired_if_cut_short(data: bytes) -> bytes:
    """Return `data` or, if it is cut short, a valid message made from its start.

    A file such as a SavedModel is one large field. If that field is cut short, the file's type can
    be guessed only from the complete fields inside it.
    """
    with suppress(DecodeError):
        for _ in iter_spans(data):
            pass
        return data
    return _valid_start(data[:CHUNK], MAX_DEPTH) or data


def _valid_start(data: bytes, levels_left: int) -> bytes:
    """Return a valid message made of the fields of `data` that come before the first bad field.

    If the bad field seems to be a sub-message that is cut short, repair that sub-message in the
    same way and include it too.
    """
    for part in read_parts(data, 0, len(data), levels_left):
        if not part.is_well_formed:
            payload = data[part.payload_start :]
            may_be_message = part.has_length and levels_left > 0 and not is_all_printable(payload)
            valid = data[: part.start]
            if may_be_message and (inner := _valid_start(payload, levels_left - 1)):
                valid += encode_field(part.number, WireType.LEN, inner)
            return valid
    return data


def _counted_size(record: Record | PywireError) -> int:
    """The number of bytes that a record counts for against `_BYTES_TO_SAMPLE`.

    A small record counts for more than its size, so that only about `_RECORDS_TO_SAMPLE`
    records are sampled at most.
    """
    size = len(record.content) if isinstance(record, Record) else 0
    return max(size, _BYTES_TO_SAMPLE // _RECORDS_TO_SAMPLE)
