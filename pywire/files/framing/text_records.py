"""Cutting a stream in the text format or in JSON into records.

In text, a record goes from one `# record N` heading to the next. In JSON, a record is one line, or
goes from a line with only `{` to the next line that starts with `}`.
"""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from contextlib import closing

from pywire.errors import ParseError
from pywire.files.framing.records import Record
from pywire.files.kinds import Format
from pywire.files.raw_bytes.chunks import CHUNK, Chunks, Collector, as_file

RECORD_HEADING = "# record {}\n"
HEADING = re.compile(r"^[ \t\ufeff]*#[ \t]*record[ \t]+\d+[ \t]*$", re.MULTILINE | re.IGNORECASE)


def is_comment(line: str) -> bool:
    """Whether a line of the text format is blank or has only a comment."""
    text = line.lstrip()
    return not text or text.startswith("#")


def split_text(chunks: Chunks, format: Format, max_size: int) -> Iterator[Record]:
    """The records of a stream in text or JSON, each in UTF-8."""
    lines = _Lines(chunks, max_size)
    try:
        with closing(lines.held):
            yield from _json_objects(lines) if format == "json" else _under_headings(lines)
    except UnicodeDecodeError as error:
        reason = f"expected {error.encoding.upper()}; save the file as UTF-8"
        raise ParseError(reason, lines.count + 1) from None


class _Lines:
    """Reads lines, and holds those of the current record up to `max_size` bytes."""

    def __init__(self, chunks: Chunks, max_size: int) -> None:
        encoding = json.detect_encoding(chunks.look(4))
        # Invalid bytes are kept in their record, so that the parser's error can point at them.
        self._errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
        self._file = io.TextIOWrapper(as_file(chunks), encoding, self._errors)
        self._max_size = max_size
        self._records = self._lines_before = 0
        self.count = 0
        self.held = Collector()

    def __iter__(self) -> Iterator[str]:
        """Yield each line. Of a very long line this yields the start, and `hold` reads the rest."""
        while line := self._file.readline(CHUNK):
            self.count += 1
            yield line

    def hold(self, line: str) -> None:
        """Add a line to the current record."""
        if not self.held.size:
            self._lines_before = self.count - 1
        while line:
            self.held.add(line.encode(errors=self._errors))
            if self.held.size > self._max_size:
                limit = f"at most {self._max_size} bytes (max_size)"
                raise ParseError(
                    f"expected a record of {limit}, found more", self._lines_before + 1
                )
            line = "" if line.endswith("\n") else self._file.readline(CHUNK)

    def release(self) -> Record:
        """End the current record, and return it."""
        self._records += 1
        return Record(self._records - 1, self._lines_before, self.held.release())


def _json_objects(lines: _Lines) -> Iterator[Record]:
    for line in lines:
        if line.isspace():
            continue
        lines.hold(line)
        if line.rstrip() == "{":
            for more in lines:
                lines.hold(more)
                if more.startswith("}"):
                    break
        number, place, content = lines.release()
        # Strip the line end, so that an error at the end of a record does not name the next line.
        yield Record(number, place, content.rstrip())


def _under_headings(lines: _Lines) -> Iterator[Record]:
    """Yield the records of the text format, each of which starts at a `# record N` heading."""
    is_record = False  # Comments before the first heading are not an empty message.
    for line in lines:
        is_heading = bool(HEADING.match(line))
        if is_heading and is_record:
            yield lines.release()
        is_record = is_record or is_heading or not is_comment(line)
        lines.hold(line)
    if is_record:
        yield lines.release()
