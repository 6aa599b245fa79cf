"""Guesses the format of some bytes, without using a schema.

They may be binary, text, JSON, a stream of several messages, or "pasted" bytes, which are binary
written out as hex, base64 or escapes.
"""

from __future__ import annotations

import codecs
import json
import re
from itertools import takewhile

from pywire.errors import ParseError
from pywire.files.diagnosis.evidence import is_well_formed
from pywire.files.framing.text_records import HEADING, is_comment
from pywire.files.kinds import Format, PastedFormat
from pywire.files.raw_bytes.chunks import CHUNK
from pywire.files.raw_bytes.compression import GZIP_MAGIC
from pywire.files.raw_bytes.hex_dumps import is_dump
from pywire.files.raw_bytes.pasted import C_ARRAY, QUOTED_STRING, read_pasted

# No binary message starts with one of these, since as a tag it has the invalid wire type 6 or 7.
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_OBJECT = re.compile(r"""\s*\{\s*(?:["'}\u201c]|\w+\s*:|$)""")
_NEXT_OBJECT = re.compile(r"^(?:\{.*)?\}[ \t]*\n\s*?^\{", re.MULTILINE)
_FIRST_KEY = re.compile(r'\s*\{\s*"([^"]*)"')
_FIRST_FIELD = re.compile(r"\s*(\w+|\[[\w./]+\])\s*[:{<]")
_TYPE_HEADER = re.compile(r"^[ \t]*#[ \t]*proto-message:[ \t]*\.?([\w.]+)", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(rf"{QUOTED_STRING.pattern}|(#.*)")
_LOOKS_PASTED: dict[PastedFormat, re.Pattern[str]] = {
    "hex": re.compile(r"""(?!.*(?:: |":|\w \{))[\s0-9a-fA-FxX\\,:;'"()\[\]{}-]+""", re.DOTALL),
    "base64": re.compile(r"""\s*(?:b?['"])?[A-Za-z0-9+/_=%\r\n-]+['"]?\s*"""),
    "escaped": re.compile(r"""(?=.*\\)\s*(?:(?:bytearray\()?b?['"]|\\).*""", re.DOTALL),
}
_SURELY_PASTED = {"hex": 2, "base64": 24, "escaped": 2}
"""Text that stands for at least this many bytes counts as pasted, even if they are not protobuf."""
_MOST_PASTED = 1 << 24
"""The most bytes to which a hex dump is expanded while it is only being recognised."""


def as_text(data: bytes) -> str:
    """Decode `data` as text with Unix line ends. Invalid bytes are replaced, and never raise."""
    text = data.decode(json.detect_encoding(data), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_printable(data: bytes) -> bool:
    """Whether the start of `data` could be text. A binary message of short strings can pass too."""
    if data[:4].startswith(_BYTE_ORDER_MARKS):
        return True
    return bool(data) and not _CONTROL.search(data, 0, CHUNK)


def is_prose(data: bytes) -> bool:
    """Whether `data` seems to be ordinary text, and not a binary message that is printable.

    Such a message usually starts with 0x0A, which is both the tag of a string in field 1 and a line
    end.
    """
    return is_printable(data) and not data[:1].isspace() and "\ufffd" not in as_text(data[:100])


def possible_formats(data: bytes) -> tuple[Format, ...]:
    """Return the formats that `data` could have: a single format, or binary and then one other."""
    if not is_printable(data):
        return ("binary",)
    head = as_text(data[:CHUNK])
    # A string of 35 bytes in field 1 starts with 0x0A 0x23, which is a line end and "#". Such
    # binary would look like a comment in the text format.
    if data[:1].isspace() and len(data) <= CHUNK and _leading_comments(head) == head:
        return ("binary",)
    textual: Format = "json" if _OBJECT.match(head) else "text"
    return ("binary", textual) if is_well_formed(data) else (textual,)


def likely_format(data: bytes) -> Format | None:
    """Return the format that `data` most likely has, or `None` if it seems to have none."""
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
    match = _FIRST_KEY.match(head) or _FIRST_FIELD.match(head, len(_leading_comments(head)))
    return match[1] if match else None


def declared_type(data: bytes) -> str | None:
    """The name in a text file's `# proto-message:` header."""
    header = _TYPE_HEADER.search(_leading_comments(as_text(data[:CHUNK])))
    return header[1] if header else None


def opens_with_heading(data: bytes) -> bool:
    """Whether text has the heading of a record before its first field."""
    return bool(HEADING.search(_leading_comments(as_text(data[:CHUNK]))))


def holds_records(data: bytes, format: Format) -> bool:
    """Whether text or JSON has the starts of two or more records."""
    if format == "json":
        return bool(_NEXT_OBJECT.search(as_text(data)))
    return format == "text" and opens_with_heading(data) and len(HEADING.findall(as_text(data))) > 1


def has_comments(data: bytes) -> bool:
    """Whether the text format has a comment, other than the heading of a record."""
    text = as_text(data)
    comments = (match[1] for match in _STRING_OR_COMMENT.finditer(text) if match[1])
    return "#" in text and any(not HEADING.match(comment) for comment in comments)


def pasted(data: bytes) -> tuple[PastedFormat, bytes] | None:
    """If `data` seems to be hex, base64 or escaped bytes, return that format and the bytes."""
    if not is_printable(data) or (data[:1].isspace() and is_well_formed(data)):
        return None
    head, found = as_text(data[:CHUNK]), []
    for format, pattern in _LOOKS_PASTED.items():
        has_offsets = format == "hex" and is_dump(head)
        is_array = format == "hex" and C_ARRAY.fullmatch(head)
        if not (has_offsets or is_array or pattern.fullmatch(head)):
            continue
        try:
            content = read_pasted(as_text(data), format, _MOST_PASTED)
        except ParseError:
            if has_offsets and head.lstrip().startswith("0000"):
                return format, b""  # Reading it as hex will say what is wrong with the dump.
            continue
        if content and _could_be_protobuf(content):
            return format, content
        if len(content) >= _SURELY_PASTED[format]:
            found.append((format, content))
    return found[0] if found else None


def _could_be_protobuf(content: bytes) -> bool:
    """Whether `content` could be a message, a stream, or either of those compressed.

    Most frames start with a zero byte, and so does a Kafka header. A delimited record starts with
    its length.
    """
    starts_well = content.startswith((b"\0", GZIP_MAGIC)) or content[0] == len(content) - 1
    return starts_well or is_well_formed(content)


def _leading_comments(text: str) -> str:
    """Return the comments and blank lines that come before the first field of the text format."""
    lines = (line + "\n" for line in text.split("\n"))
    comments = "".join(takewhile(is_comment, lines))
    return comments[: len(text)]  # The last line of `text` had no line end.
