"""The three formats behind one reader and one writer, and how to tell which a file is in."""

from __future__ import annotations

import codecs
import json
import os
import re
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

import pywire
from pywire.errors import DecodeError, PywireError, shown
from pywire.files.compression import split_name
from pywire.model.message import Message
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH, MAX_SIZE, iter_fields

M = TypeVar("M", bound=Message)

Format: TypeAlias = Literal["binary", "text", "json"]

FORMATS: tuple[Format, ...] = ("binary", "text", "json")

_JSON_LINES = (".jsonl", ".ndjson")

_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys((".json", *_JSON_LINES), "json"),
    **dict.fromkeys((".pbtxt", ".prototxt", ".txtpb", ".textproto"), "text"),
}
# Each starts with the wire type 6 or 7, so no message does.
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_OBJECT = re.compile(r"""\s*\{\s*(?:["'}\u201c]|\w+\s*:|$)""")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def format_of_name(name: str) -> Format | None:
    """The format that a file's name implies."""
    return _BY_SUFFIX.get(os.path.splitext(split_name(name)[0])[1])


def holds_json_lines(name: str) -> bool:
    """Whether a file's name implies a stream in JSON."""
    return split_name(name)[0].endswith(_JSON_LINES)


def opening(data: bytes) -> str:
    """The start of a file as text, good enough to recognise it by."""
    return data[:65536].decode(json.detect_encoding(data), "replace")


def is_comment(line: str) -> bool:
    """Whether a line of the text format holds no more than a comment."""
    return line.lstrip()[:1] in ("", "#")


def formats_of_content(data: bytes) -> tuple[Format, ...]:
    """The formats that data could be in. A message with only short strings can be all printable."""
    if not data or (_CONTROL.search(data) and not data.startswith(_BYTE_ORDER_MARKS)):
        return ("binary",)
    head = opening(data)
    # A first field of 35 bytes starts with a line end and "#", and would pass for a comment.
    if (
        data[:1].isspace()
        and len(data) == len(head.encode())
        and all(map(is_comment, head.split("\n")))
    ):
        return ("binary",)
    textual: Format = "json" if _OBJECT.match(head) else "text"
    try:
        for _ in iter_fields(data):
            pass
    except DecodeError:
        return (textual,)
    return ("binary", textual)


@dataclass(frozen=True)
class Reader:
    """The options of all three readers."""

    ignore_unknown: bool = False
    registry: Types | None = None
    max_depth: int = MAX_DEPTH
    max_size: int = MAX_SIZE

    def read(self, cls: type[M], data: bytes, format: Format) -> M:
        """One message."""
        limits = {"max_depth": self.max_depth, "max_size": self.max_size}
        if _checked(format) == "binary":
            return pywire.decode(cls, data, **limits)
        if format == "json":
            return pywire.from_json(
                cls, data, ignore_unknown=self.ignore_unknown, registry=self.registry, **limits
            )
        skip = (lambda name: None) if self.ignore_unknown else None
        return pywire.from_text(cls, data, on_unknown=skip, registry=self.registry, **limits)


@dataclass(frozen=True)
class Writer:
    """The options of all three writers. Unknown fields are never dropped unasked."""

    deterministic: bool = False
    partial: bool = False
    drop_unknown: bool = False
    registry: Types | None = None
    max_depth: int = MAX_DEPTH

    def write(self, message: Message, format: Format, indent: int | None = 2) -> bytes:
        """One message. Text and JSON end with a line end."""
        depth, drop = self.max_depth, self.drop_unknown
        if _checked(format) == "text":
            return pywire.to_text(message, drop_unknown=drop, max_depth=depth).encode()
        if format == "json":
            text = pywire.to_json(
                message, indent=indent, drop_unknown=drop, registry=self.registry, max_depth=depth
            )
            return text.encode() + b"\n"
        if drop:  # From a copy, which keeps the order of the fields.
            data = pywire.encode(message, partial=True, max_depth=depth)
            message = pywire.decode(type(message), data, max_depth=depth)
            pywire.drop_unknown(message)
        return pywire.encode(
            message, deterministic=self.deterministic, partial=self.partial, max_depth=depth
        )


def _checked(format: Format) -> Format:
    if format not in FORMATS:
        raise PywireError(f"expected one of the formats {FORMATS}, found {shown(format)}")
    return format
