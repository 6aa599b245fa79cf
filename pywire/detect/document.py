"""The content of a file that should hold one message, and how it reads as a type."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeVar

from pywire.binary.writer import encode
from pywire.detect import looks
from pywire.detect.errors import Advice, MisfitError, OtherContentError
from pywire.detect.evidence import Evidence, examine
from pywire.errors import DecodeError, ParseError
from pywire.files.formats import Format, Reader
from pywire.files.names import format_of_name
from pywire.model.message import Message
from pywire.model.schema import full_name
from pywire.wire import MAX_DEPTH

M = TypeVar("M", bound=Message)

_SMALL = 65536


class Reading(NamedTuple):
    """A document read as one type. There is no message if the data does not read at all."""

    message: Any
    data: bytes
    format: Format
    evidence: Evidence


class Document:
    """Decompressed content. `format` is the one that the user gave, if any."""

    def __init__(
        self, data: bytes, name: str, format: Format | None, reader: Reader, force: bool = False
    ) -> None:
        self.data = data
        self.name = name
        self.reader = reader
        self.force = force
        self.given = format
        format = format or format_of_name(name)
        self.formats = (format,) if format else looks.possible_formats(data)
        self._readings: dict[type[Message], Reading] = {}

    @property
    def is_binary(self) -> bool:
        """Whether no other format is possible."""
        return self.formats == ("binary",)

    def declared_type(self) -> str | None:
        """The name in a text file's `# proto-message:` header."""
        return looks.declared_type(self.data) if "text" in self.formats else None

    def read(self, cls: type[M]) -> M:
        """The message. A misfit raises, unless it is forced."""
        reading = self.reading(cls)
        fault = reading.evidence.fault
        if fault and not (self.force and isinstance(fault, MisfitError)):
            raise fault
        message: M = reading.message
        return message

    def reading(self, cls: type[Message]) -> Reading:
        """The content as `cls`, in whichever of the possible formats makes sense of it."""
        if cls not in self._readings:
            readings = [self._read_in(format, cls) for format in self.formats]
            self._readings[cls] = self._either(*readings) if len(readings) > 1 else readings[0]
        return self._readings[cls]

    def evidence(self, cls: type[Message], horizon: int) -> Evidence:
        """The evidence for `cls` in the first `horizon` bytes. Text counts as its encoding does.

        Only small binary is decoded for this, which also checks its strings.
        """
        if self.is_binary and len(self.data) > min(horizon, _SMALL):
            return examine(cls, self.data, self.reader.max_depth, horizon)
        message, _, format, evidence = self.reading(cls)
        if format == "binary" or evidence.fault:
            return evidence
        return _evidence_of(message, self.reader.max_depth, horizon)

    def _read_in(self, format: Format, cls: type[Message]) -> Reading:
        message = fault = None
        try:
            message = self.reader.read(cls, self.data, format)
        except (DecodeError, ParseError) as error:
            fault = error.with_traceback(None)
        if format != "binary":  # These parsers refuse a misfit themselves.
            return Reading(message, self.data, format, Evidence(fault=fault))
        evidence = examine(cls, self.data, self.reader.max_depth)
        misfit = evidence.fault if isinstance(evidence.fault, MisfitError) else None
        if misfit:
            misfit.reason = f"not a {full_name(cls)}: {misfit.reason}"
        if isinstance(fault, DecodeError):
            if misfit and misfit.offset < fault.offset and not self.force:
                misfit.advice = []  # It is the likely cause, but force would not get past the rest.
            else:
                evidence.fault = fault
        return Reading(message, self.data, format, evidence)

    def _either(self, binary: Reading, textual: Reading) -> Reading:
        """Which reading to take, of printable content that is also well-formed binary."""
        if textual.evidence.fault:
            is_binary = binary.evidence.recognised and not binary.evidence.fault
            return binary if is_binary or looks.likely_format(self.data) == "binary" else textual
        if not binary.evidence.is_clean or binary.message == textual.message:
            return textual
        if not _evidence_of(textual.message).recognised:
            return binary
        advice = [Advice("format", "binary"), Advice("format", textual.format)]
        fault = OtherContentError("this reads both as binary and as text", advice)
        return Reading(None, self.data, "binary", Evidence(fault=fault))


def _evidence_of(
    message: Message, max_depth: int = MAX_DEPTH, horizon: int | None = None
) -> Evidence:
    data = encode(message, partial=True, max_depth=max_depth)
    return examine(type(message), data, max_depth, horizon)
