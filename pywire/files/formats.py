"""The three formats behind one reader and one writer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

import pywire
from pywire.errors import PywireError, shown
from pywire.files.spellings import SPELLINGS, Spelling
from pywire.model.message import Message
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH, MAX_SIZE

M = TypeVar("M", bound=Message)

Format: TypeAlias = Literal["binary", "text", "json"]
FileFormat: TypeAlias = Format | Spelling
"""What a user can ask for: a format, or binary in one of its spellings."""

FILE_FORMATS: tuple[FileFormat, ...] = ("binary", "text", "json", *SPELLINGS)


def split_format(format: FileFormat) -> tuple[Format, Spelling | None]:
    """The format of the messages, and how their bytes are spelled."""
    if format == "hex" or format == "base64":
        return "binary", format
    if format not in FILE_FORMATS:
        raise PywireError(f"expected one of the formats {FILE_FORMATS}, found {shown(format)}")
    return format, None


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
        if format == "binary":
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
    utf8: bool = False

    def write(self, message: Message, format: Format, indent: int | None = 2) -> bytes:
        """One message. Text and JSON end with a line end."""
        depth, drop, utf8 = self.max_depth, self.drop_unknown, self.utf8
        if format == "text":
            return pywire.to_text(message, utf8=utf8, drop_unknown=drop, max_depth=depth).encode()
        if format == "json":
            text = pywire.to_json(
                message,
                indent=indent,
                utf8=utf8,
                drop_unknown=drop,
                registry=self.registry,
                max_depth=depth,
            )
            return text.encode() + b"\n"
        if drop:  # From a copy, which keeps the order of the fields.
            data = pywire.encode(message, partial=True, max_depth=depth)
            message = pywire.decode(type(message), data, max_depth=depth)
            pywire.drop_unknown(message)
        return pywire.encode(
            message, deterministic=self.deterministic, partial=self.partial, max_depth=depth
        )
