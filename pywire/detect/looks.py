"""What content looks like, with no schema: binary, text, JSON, several records, or pasted bytes."""

from __future__ import annotations

import codecs
import json
import re
from itertools import takewhile

from pywire.detect.evidence import is_well_formed
from pywire.errors import PywireError
from pywire.files.chunks import CHUNK
from pywire.files.compression import GZIP_MAGIC
from pywire.files.formats import Format
from pywire.files.records import HEADING, is_comment
from pywire.files.spellings import SPELLINGS, Spelling, read_spelled

# Each starts with the wire type 6 or 7, so no message does.
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_OBJECT = re.compile(r"""\s*\{\s*(?:["'}\u201c]|\w+\s*:|$)""")
_NEXT_OBJECT = re.compile(r"^(?:\{.*)?\}[ \t]*\n\s*?^\{", re.MULTILINE)
_FIRST_KEY = re.compile(r'\s*\{\s*"([^"]*)"')
_FIRST_FIELD = re.compile(r"\s*(\w+|\[[\w./]+\])\s*[:{<]")
_TYPE_HEADER = re.compile(r"^[ \t]*#[ \t]*proto-message:[ \t]*\.?([\w.]+)", re.MULTILINE)
_LOOKS_SPELLED = {
    "hex": re.compile(r"""(?!.*(?:: |":|\w \{))[\s0-9a-fA-FxX\\,:;'"()\[\]{}-]+""", re.DOTALL),
    "base64": re.compile(r"""\s*(?:b?['"])?[A-Za-z0-9+/_=\r\n-]+['"]?\s*"""),
}
_BEYOND_CHANCE = {"hex": 2, "base64": 24}
"""So many spelled bytes are taken for a paste even if they are damaged."""


def as_text(data: bytes) -> str:
    """Data as text with plain line ends, good enough to recognise it by."""
    text = data.decode(json.detect_encoding(data), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_printable(data: bytes) -> bool:
    """Whether data could be text of any kind. So can a message that has only short strings."""
    return data.startswith(_BYTE_ORDER_MARKS) or bool(data and not _CONTROL.search(data))


def is_prose(data: bytes) -> bool:
    """Whether data is printable, and does not start as a message with a string in field 1 does."""
    return is_printable(data) and not data[:1].isspace() and "\ufffd" not in as_text(data[:100])


def possible_formats(data: bytes) -> tuple[Format, ...]:
    """The formats that data could be in: one, or binary and another."""
    if not is_printable(data):
        return ("binary",)
    head = as_text(data[:CHUNK])
    # A first field of 35 bytes starts with a line end and "#", and would pass for a comment.
    if data[:1].isspace() and len(data) <= CHUNK and _comments(head) == head:
        return ("binary",)
    textual: Format = "json" if _OBJECT.match(head) else "text"
    return ("binary", textual) if is_well_formed(data) else (textual,)


def likely_format(data: bytes) -> Format | None:
    """The one format that data seems to be in, or `None` if it seems to be in none."""
    formats = possible_formats(data)
    # A line end or a tab is also the tag of field 1, with which most messages start.
    if formats[0] == "binary" and (len(formats) == 1 or data[:1].isspace()):
        return "binary" if is_well_formed(data) else None
    head = as_text(data[:CHUNK])
    if formats[-1] == "json" or head.lstrip().startswith("#") or _FIRST_FIELD.match(head):
        return formats[-1]
    return "binary" if formats[0] == "binary" else None


def first_name(data: bytes) -> str | None:
    """The name of the first field in text or JSON."""
    head = as_text(data[:CHUNK])
    match = _FIRST_KEY.match(head) or _FIRST_FIELD.match(head, len(_comments(head)))
    return match[1] if match else None


def declared_type(data: bytes) -> str | None:
    """The name in a text file's `# proto-message:` header."""
    header = _TYPE_HEADER.search(_comments(as_text(data[:CHUNK])))
    return header[1] if header else None


def opens_with_heading(data: bytes) -> bool:
    """Whether text has the heading of a record before its first field."""
    return bool(HEADING.search(_comments(as_text(data[:CHUNK]))))


def holds_records(data: bytes, format: Format) -> bool:
    """Whether text or JSON has the starts of two or more records."""
    if format == "json":
        return bool(_NEXT_OBJECT.search(as_text(data)))
    return format == "text" and opens_with_heading(data) and len(HEADING.findall(as_text(data))) > 1


def pasted(data: bytes) -> tuple[Spelling, bytes] | None:
    """If data seems to be hex or base64: which of them, and the bytes that it spells."""
    if not is_printable(data) or (data[:1].isspace() and is_well_formed(data)):
        return None
    found = []
    for spelling in SPELLINGS:
        if _LOOKS_SPELLED[spelling].fullmatch(as_text(data[:CHUNK])):
            try:
                content = read_spelled(as_text(data), spelling)
            except PywireError:
                continue
            if content and _could_be_protobuf(content):
                return spelling, content
            if len(content) >= _BEYOND_CHANCE[spelling]:
                found.append((spelling, content))
    return found[0] if found else None


def _could_be_protobuf(content: bytes) -> bool:
    """Most frames, and a Kafka header, start with a zero. A delimited one starts with a length."""
    starts_well = content.startswith((b"\0", GZIP_MAGIC)) or content[0] == len(content) - 1
    return starts_well or is_well_formed(content)


def _comments(text: str) -> str:
    """The lines before the first field."""
    return "".join(takewhile(is_comment, (line + "\n" for line in text.split("\n"))))[: len(text)]
