"""The format to write when none was asked for. Text is never replaced by binary unasked."""

from __future__ import annotations

import os
from contextlib import suppress

from pywire.detect.evidence import is_well_formed
from pywire.detect.looks import is_printable, likely_format, pasted, possible_formats
from pywire.errors import PywireError
from pywire.files.chunks import CHUNK, peek
from pywire.files.formats import FileFormat, Reader
from pywire.files.names import format_to_write, framing_of_name, holds_settings
from pywire.files.sources import decompressed, opened
from pywire.files.storage import is_replaceable
from pywire.model.message import Message


def output_format(path: str) -> FileFormat | None:
    """The format that a path calls for: by its name, or by the text or JSON that is there now."""
    if format := format_to_write(path):
        return format
    held = None if framing_of_name(path) else _held_format(path)
    if holds_settings(path):
        return held or "text"
    return None if held == "binary" else held


def _held_format(path: str) -> FileFormat | None:
    if not (os.path.isfile(path) and is_replaceable(path)):
        return None
    with suppress(OSError, PywireError), opened(path) as chunks:
        if head := peek(decompressed(chunks, path), CHUNK)[0]:
            if (paste := pasted(head)) and (head.endswith(b"\n") or not is_well_formed(head)):
                return paste[0]
            if is_well_formed(head) and not _parses(head):
                return "binary"
            return likely_format(head) or (None if is_printable(head) else "binary")
    return None


def _parses(data: bytes) -> bool:
    """Whether data has the syntax of text or JSON. A message of strings can start as if it had."""
    format = possible_formats(data)[-1]
    with suppress(PywireError):
        Reader(ignore_unknown=True).read(Message, data, format)
        return format != "binary"
    return False
