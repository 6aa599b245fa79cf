"""The content of a file that should hold one message, and what to say when it does not."""

from __future__ import annotations

import re
from typing import TypeVar

from pywire.binary.reader import decode
from pywire.errors import DecodeError, ParseError, PywireError, WrongFileError
from pywire.files.formats import Format, Reader, format_of_name, formats_of_content, opening
from pywire.files.framing import FRAMINGS, Framing, is_tfrecord, read_frames
from pywire.files.records import is_text_stream
from pywire.model.message import Message
from pywire.wire import iter_fields

M = TypeVar("M", bound=Message)

_TYPE_HEADER = re.compile(r"^[ \t]*#[ \t]*proto-message:[ \t]*\.?([\w.]+)", re.MULTILINE)
_LEADING_COMMENTS = re.compile(r"(?:\s*#.*)*")
_SECOND_OBJECT = re.compile(r"^(?:\{.*)?\}[ \t\r]*\n+\{", re.MULTILINE)


class Document:
    """Decompressed content, and the formats that it could be in."""

    def __init__(self, data: bytes, name: str, format: Format | None, reader: Reader) -> None:
        self.data = data
        self.name = name
        self.reader = reader
        format = format or format_of_name(name)
        self.formats = (format,) if format else formats_of_content(data)

    def declared_type(self) -> str | None:
        """The name in a text file's `# proto-message:` header."""
        comments = _LEADING_COMMENTS.match(opening(self.data)) if "text" in self.formats else None
        header = _TYPE_HEADER.search(comments[0]) if comments else None
        return header[1] if header else None

    def read(self, cls: type[M]) -> M:
        """The message. If the content turns out to be a stream, the error says so."""
        try:
            message = self.parse(cls)
        except (DecodeError, ParseError):
            self.refuse_stream()
            raise
        if "text" in self.formats and is_text_stream(self.data):
            raise _stream_error("text records", "delimited")
        if message.unknown_fields and "binary" in self.formats:
            self.refuse_stream(cls)
        return message

    def parse(self, cls: type[M]) -> M:
        """The message, in whichever of the possible formats makes sense of the content."""
        if len(self.formats) == 1:
            return self.reader.read(cls, self.data, self.formats[0])
        try:
            binary = self.reader.read(cls, self.data, "binary")
        except DecodeError:
            return self.reader.read(cls, self.data, self.formats[1])
        try:
            textual = self.reader.read(cls, self.data, self.formats[1])
        except ParseError:
            if _has_known_fields(binary):
                return binary
            raise
        if binary.unknown_fields or binary == textual:
            return textual
        if _has_known_fields(textual):
            raise PywireError("this reads both as binary and as text; say which format it is in")
        return binary

    def refuse_stream(self, cls: type[Message] | None = None) -> None:
        """Raise if the content is a stream: of `cls` with no field unknown, or of any messages."""
        for framing in reversed(FRAMINGS):
            if self._is_framed(framing, cls):
                raise _stream_error(f"{framing} records", framing) from None
        if "json" in self.formats and _SECOND_OBJECT.search(opening(self.data)):
            raise _stream_error("JSON records", "delimited") from None
        if "text" in self.formats and is_text_stream(self.data):
            raise _stream_error("text records", "delimited") from None

    def _is_framed(self, framing: Framing, cls: type[Message] | None) -> bool:
        if framing == "tfrecord":
            return is_tfrecord(self.data)
        fields = 0
        try:
            for _, payload in read_frames([self.data], framing, self.reader.max_size):
                fields += sum(1 for _ in iter_fields(payload))
                if cls and decode(cls, payload).unknown_fields:
                    return False
        except DecodeError:
            return False
        return fields > 0 or (framing == "grpc" and len(self.data) == 5)


def _stream_error(what: str, framing: Framing) -> WrongFileError:
    way = ("read_stream or " if framing in what else "") + f"convert --framing {framing}"
    return WrongFileError(f"this is a stream of {what}, not one message; read it with {way}")


def _has_known_fields(message: Message) -> bool:
    return not vars(message).keys().isdisjoint(message.__schema__.by_attribute)
