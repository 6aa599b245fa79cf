"""The content of a file that should hold one message, and what to say when it does not."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeVar

from pywire.binary.writer import encode
from pywire.detect import looks
from pywire.detect.errors import Advice, MisfitError, OtherContentError
from pywire.detect.evidence import Evidence, examine, is_well_formed
from pywire.detect.foreign import foreign_format, kafka_header
from pywire.detect.framings import find_framing, read_framed
from pywire.errors import DecodeError, ParseError
from pywire.files.formats import Format, Reader
from pywire.files.names import format_of_name, framing_of_name
from pywire.model.message import Message
from pywire.model.schema import full_name
from pywire.wire import MAX_DEPTH

M = TypeVar("M", bound=Message)

FORMAT_NAMES = {"binary": "binary", "text": "the text format", "json": "JSON"}


class Reading(NamedTuple):
    """A document read as one type. There is no message if the data does not read at all."""

    message: Any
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

    def declared_type(self) -> str | None:
        """The name in a text file's `# proto-message:` header."""
        return looks.declared_type(self.data) if "text" in self.formats else None

    def read(self, cls: type[M]) -> M:
        """The message, unless it is a misfit or the content seems to be something else."""
        if not self.force:
            self.refuse_other_content(cls, self.reading(cls).evidence)
        return self.read_record(cls)

    def read_record(self, cls: type[M]) -> M:
        """The message, unless it is a misfit. For content whose format is beyond doubt."""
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
        """The evidence for `cls` in the first `horizon` bytes. Text counts as its encoding does."""
        if self.formats == ("binary",) and len(self.data) > horizon:
            return examine(cls, self.data, self.reader.max_depth, horizon)
        message, format, evidence = self.reading(cls)
        if format == "binary" or evidence.fault:
            return evidence
        return _evidence_of(message, self.reader.max_depth, horizon)

    def refuse_other_content(self, cls: type[Message], evidence: Evidence) -> None:
        """Raise if the content is better taken for something else than for a `cls`.

        `evidence` is that of reading it as one. The better it is, the fewer doubts are left.
        """
        self._refuse_pasted(cls, evidence)
        self._refuse_other_format(evidence)
        for format in self.formats:
            if looks.holds_records(self.data, format):
                kind = "JSON" if format == "json" else "text"
                reason = f"this is a stream of {kind} records, not one message"
                raise OtherContentError(reason, [Advice("records")])
        is_read = evidence.is_clean and (evidence.recognised or self.formats != ("binary",))
        if not is_read and (what := foreign_format(self.data)):
            raise OtherContentError(f"this is not protobuf: it is {what}")
        if evidence.is_clean:
            return
        self._refuse_frames(cls, evidence)
        if header := kafka_header(self.data):
            raise OtherContentError(
                "this starts with the header of a Kafka schema registry, with the schema id "
                "{}; drop the first {} bytes".format(*header)
            )

    def refuse_unless_binary(self) -> None:
        """Raise if the content seems to be something else than one binary message of any type."""
        if self.force:
            return
        self.formats = ("binary",)
        try:
            self.refuse_other_content(Message, Evidence(fault=examine(Message, self.data).fault))
        except OtherContentError as error:
            if {Advice("format", "text"), Advice("format", "json")} & {*error.advice}:
                error.advice = [Advice("convert"), Advice("force")]
            raise

    def _read_in(self, format: Format, cls: type[Message]) -> Reading:
        try:
            message = self.reader.read(cls, self.data, format)
        except (DecodeError, ParseError) as error:
            evidence = examine(cls, self.data) if format == "binary" else Evidence()
            evidence.fault = error.with_traceback(None)
            return Reading(None, format, evidence)
        if format != "binary":  # These parsers refuse a misfit themselves.
            return Reading(message, format, Evidence())
        evidence = examine(cls, self.data, self.reader.max_depth)
        if isinstance(evidence.fault, MisfitError):
            evidence.fault.reason = f"not a {full_name(cls)}: {evidence.fault.reason}"
        return Reading(message, format, evidence)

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
        return Reading(None, "binary", Evidence(fault=fault))

    def _refuse_pasted(self, cls: type[Message], evidence: Evidence) -> None:
        if self.given or (evidence.is_clean and "binary" not in self.formats):
            return
        if not (paste := looks.pasted(self.data)):
            return
        spelling, content = paste
        if evidence.is_clean and evidence.recognised and not examine(cls, content).is_clean:
            return
        reason, advice = f"this seems to be {spelling}", [Advice("format", spelling)]
        if is_well_formed(self.data):
            reason += ", though it also reads as binary"
            advice.append(Advice("format", "binary"))
        raise OtherContentError(reason, advice)

    def _refuse_other_format(self, evidence: Evidence) -> None:
        """Binary can pass for a comment in text, so only a format that was given escapes this."""
        if len(self.formats) > 1 or not self.data or (self.given and not evidence.fault):
            return
        if (self.formats == ("binary",)) != looks.is_printable(self.data) and not evidence.fault:
            return
        likely = looks.likely_format(self.data)
        if likely and likely not in self.formats:
            found, expected = FORMAT_NAMES[likely], FORMAT_NAMES[self.formats[0]]
            reason = f"this seems to be {found}, not {expected}"
            raise OtherContentError(reason, [Advice("format", likely)])

    def _refuse_frames(self, cls: type[Message], evidence: Evidence) -> None:
        framed = find_framing(self.data, cls, self.reader)
        # Fields of a newer schema are no fault, so then the records must fit better.
        if framed and (evidence.fault or framed.evidence.is_clean or framed.framing == "tfrecord"):
            reason = f"this is a stream of {framed.framing} records, not one message"
            raise OtherContentError(reason, [Advice("framing", framed.framing)])
        if framing_of_name(self.name) and evidence.fault and not is_well_formed(self.data):
            fault = read_framed(self.data, "tfrecord", cls, self.reader).evidence.fault
            if fault and not looks.likely_format(self.data):
                fault.reason += "; it is damaged, or not the TFRecord file that its name implies"
                raise fault


def _evidence_of(
    message: Message, max_depth: int = MAX_DEPTH, horizon: int | None = None
) -> Evidence:
    data = encode(message, partial=True, max_depth=max_depth)
    return examine(type(message), data, max_depth, horizon)
