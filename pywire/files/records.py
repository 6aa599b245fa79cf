"""Streams in all three formats: framed binary, a line of JSON each, or text under headings."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pywire.errors import DecodeError, EncodeError, ParseError
from pywire.files.chunks import as_file, peek
from pywire.files.formats import Format, Writer
from pywire.files.framing import Framing, OnDamage, Record, frame
from pywire.model.message import Message

T = TypeVar("T")

RECORD_HEADING = "# record {}\n"
HEADING = re.compile(r"^[ \t\ufeff]*#[ \t]*record[ \t]+\d+[ \t]*$", re.MULTILINE | re.IGNORECASE)


def is_comment(line: str) -> bool:
    """Whether a line of the text format holds no more than a comment."""
    return line.lstrip()[:1] in ("", "#")


def split_text(chunks: Iterable[bytes], format: Format, max_size: int) -> Iterator[Record]:
    """The records of a stream in text or JSON, each in UTF-8.

    In JSON, a record is a line, or goes from a lone `{` to the next `}` in the first column. In
    text, it goes from one heading to the next.
    """
    head, chunks = peek(chunks, 4)
    encoding = json.detect_encoding(head)
    # What cannot be decoded stays in its record, whose parser will point at it.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    lines = _Lines(io.TextIOWrapper(as_file(chunks), encoding, errors), max_size)
    texts = _json_objects(lines) if format == "json" else _under_headings(lines)
    try:
        for number, (start, text) in enumerate(texts):
            yield Record(number, start, text.encode(errors=errors))
    except UnicodeDecodeError as error:
        reason = f"expected {error.encoding.upper()}; save the file as UTF-8"
        raise ParseError(reason, lines.count + 1) from None


def read_records(
    read: Callable[[bytes], T], records: Iterable[Record], on_damage: OnDamage | None = None
) -> Iterator[T]:
    """What `read` makes of each record. An error's place is one in the whole stream."""
    for record in records:
        try:
            result = read(record.content)
        except (DecodeError, ParseError) as error:
            place_in_stream(error, record)
            if not on_damage:
                raise
            on_damage(error)
        else:
            yield result


def place_in_stream(error: DecodeError | ParseError, record: Record) -> None:
    """Turn an error's place in a record into its place in the stream."""
    error.record = record.number
    if isinstance(error, DecodeError):
        error.offset += record.place
    else:
        error.line += record.place


def write_records(
    messages: Iterable[Message | bytes], format: Format, framing: Framing, writer: Writer
) -> Iterator[bytes]:
    """The record of each message. Bytes stand for a message that is written already."""
    for number, message in enumerate(messages):
        try:
            if isinstance(message, (bytes, bytearray, memoryview)):
                content = bytes(message)
            else:
                content = writer.write(message, format, indent=None)
        except EncodeError as error:
            error.record = number
            raise
        if format == "text":
            content = RECORD_HEADING.format(number).encode() + content
        yield frame(content, framing) if format == "binary" else content


class _Lines:
    """Reads lines, and holds those of the current record up to `max_size` characters."""

    def __init__(self, file: io.TextIOWrapper, max_size: int) -> None:
        self.count = 0
        self._file = file
        self._max_size = max_size
        self._held = io.StringIO()
        self._start = 0

    def __iter__(self) -> Iterator[str]:
        while line := self._file.readline(self._max_size + 1):
            self.count += 1
            yield line

    def hold(self, line: str) -> None:
        if not self._held.tell():
            self._start = self.count - 1
        self._held.write(line)
        if self._held.tell() > self._max_size:
            reason = f"expected a record of at most {self._max_size} bytes (max_size), found more"
            raise ParseError(reason, self._start + 1)

    def release(self) -> tuple[int, str]:
        """The number of lines before the record, and its text."""
        text, self._held = self._held.getvalue(), io.StringIO()
        return self._start, text


def _json_objects(lines: _Lines) -> Iterator[tuple[int, str]]:
    for line in lines:
        if line.isspace():
            continue
        lines.hold(line)
        if line.rstrip() == "{":
            for more in lines:
                lines.hold(more)
                if more.startswith("}"):
                    break
        start, text = lines.release()
        yield start, text.rstrip()  # So that an error at its end is not on the next line.


def _under_headings(lines: _Lines) -> Iterator[tuple[int, str]]:
    is_record = False  # Comments before the first heading are not an empty message.
    for line in lines:
        is_heading = bool(HEADING.match(line))
        if is_heading and is_record:
            yield lines.release()
        is_record = is_record or is_heading or not is_comment(line)
        lines.hold(line)
    if is_record:
        yield lines.release()
