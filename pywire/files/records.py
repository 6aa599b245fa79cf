"""Streams in all three formats: framed binary, a line of JSON each, or text under headings."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from typing import TypeAlias, TypeVar

from pywire.errors import DecodeError, EncodeError, ParseError, PywireError
from pywire.files.formats import (
    Format,
    Reader,
    Writer,
    format_of_name,
    formats_of_content,
    holds_json_lines,
    is_comment,
    opening,
)
from pywire.files.framing import Framing, decompressed, frame, framing_of_name, read_frames
from pywire.model.message import Message
from pywire.wire.limits import too_large

M = TypeVar("M", bound=Message)

Record: TypeAlias = tuple[int, bytes]
"""A payload after its offset, or text in UTF-8 after the number of lines before it."""

RECORD_HEADING = "# record {}\n"

_HEADING = re.compile(RECORD_HEADING.format(r"\d+\r?"))
_SAMPLED, _SAMPLED_BYTES = 20, 65536


def stream_framings(
    source: str, target: str, target_format: Format, given: Framing | None
) -> tuple[Framing | None, Framing | None]:
    """How the input and the output of a conversion are framed; `None` for a single message.

    A name that implies a framing has it, and `given` is for the other side. Text and JSON have no
    frames, so for them any framing only says that they hold records. With no other binary side,
    `given` overrides the name.
    """
    source_format = format_of_name(source)
    incoming = None if source_format else framing_of_name(source)
    outgoing = framing_of_name(target) if target_format == "binary" else None
    if given and (not incoming or outgoing or target_format != "binary"):
        incoming = given
    if not incoming and (holds_json_lines(source) or (source_format and outgoing)):
        incoming = outgoing or "delimited"
    if not incoming and holds_json_lines(target):
        outgoing = "delimited"
    return incoming, outgoing or given or incoming


def is_text_stream(data: bytes) -> bool:
    """Whether text has the headings of two or more records."""
    if not _opens_with_heading(data):
        return False
    return len(_HEADING.findall(data.decode(json.detect_encoding(data), "replace"))) > 1


def first_records(records: Iterator[Record]) -> tuple[list[Record], Iterator[Record]]:
    """Enough records to tell their type by, and all the records again. A fault waits its turn."""
    first: list[Record] = []
    faults = []
    try:
        while len(first) < _SAMPLED and sum(len(content) for _, content in first) < _SAMPLED_BYTES:
            first.append(next(records))
    except StopIteration:
        pass
    except PywireError as error:
        faults.append(error)

    def again() -> Iterator[Record]:
        yield from first
        if faults:
            raise faults[0]
        yield from records

    return first, again()


def split_records(
    chunks: Iterator[bytes], name: str, format: Format | None, framing: Framing, max_size: int
) -> tuple[Format, Iterator[Record]]:
    """The format of a stream, as given or else by its name or content, and its records."""
    chunks = filter(None, decompressed(chunks, name, framing))
    head = next(chunks, b"")
    format = format or format_of_name(name)
    if format is None:
        format = formats_of_content(head)[-1]
        if format == "text" and not _opens_with_heading(head):
            format = "binary"
    if format == "binary":
        return format, read_frames(chain([head], chunks), framing, max_size)
    lines = _lines(codecs.iterdecode(chain([head], chunks), json.detect_encoding(head)), max_size)
    return format, _json_records(lines) if format == "json" else _under_headings(lines)


def read_records(
    cls: type[M], records: Iterable[Record], format: Format, reader: Reader
) -> Iterator[M]:
    """The message of each record. An error's place is one in the whole stream."""
    for index, (place, content) in enumerate(records):
        try:
            message = reader.read(cls, content, format)
        except DecodeError as error:
            error.record, error.offset = index, place + error.offset
            raise
        except ParseError as error:
            error.record, error.line = index, place + error.line
            raise
        yield message


def write_records(
    messages: Iterable[Message | bytes], format: Format, framing: Framing, writer: Writer
) -> Iterator[bytes]:
    """The record of each message."""
    for index, message in enumerate(messages):
        try:
            if isinstance(message, (bytes, bytearray, memoryview)):
                content = bytes(message)
            else:
                content = writer.write(message, format, indent=None)
        except EncodeError as error:
            error.record = index
            raise
        if format == "text":
            content = RECORD_HEADING.format(index).encode() + content
        yield frame(content, framing) if format == "binary" else content


def _lines(pieces: Iterator[str], max_size: int) -> Iterator[str]:
    unfinished: list[str] = []
    size = count = 0
    try:
        for piece in pieces:
            *finished, rest = piece.split("\n")
            for line in finished:
                yield "".join([*unfinished, line, "\n"])
                unfinished, size, count = [], 0, count + 1
            unfinished.append(rest)
            if (size := size + len(rest)) > max_size:
                raise ParseError(too_large(size, max_size), count + 1)
    except UnicodeDecodeError as error:
        line_number = count + 1 + error.object.count(b"\n", 0, error.start)
        reason = f"expected {error.encoding.upper()}; save the file as UTF-8"
        raise ParseError(reason, line_number) from None
    yield "".join(unfinished)


def _json_records(lines: Iterator[str]) -> Iterator[Record]:
    """One on each line. An indented one goes from a lone `{` to the `}` in the first column."""
    numbered = enumerate(lines)
    for start, line in numbered:
        held = [line]
        for _, more in numbered if line.rstrip() == "{" else ():
            held.append(more)
            if more.startswith("}"):
                break
        if line.strip():
            yield start, "".join(held).encode()


def _opens_with_heading(data: bytes) -> bool:
    return any(map(_HEADING.match, takewhile(is_comment, opening(data).splitlines(keepends=True))))


def _under_headings(lines: Iterator[str]) -> Iterator[Record]:
    start = 0
    held: list[str] = []
    is_record = False  # Comments before the first heading are not an empty message.
    for number, line in enumerate(lines):
        is_heading = bool(_HEADING.match(line))
        if is_heading and is_record:
            yield start, "".join(held).encode()
            start, held = number, []
        is_record = is_record or is_heading or not is_comment(line)
        held.append(line)
    if is_record:
        yield start, "".join(held).encode()
