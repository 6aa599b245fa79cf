"""What else a document may be than the one message that it was taken for.

Each check gets the evidence of reading it as that message. The better the evidence, the fewer
other explanations are worth looking for.
"""

from __future__ import annotations

from collections.abc import Iterable

from pywire.detect import looks
from pywire.detect.document import Document, Reading
from pywire.detect.errors import Advice, OtherContentError
from pywire.detect.evidence import Evidence, examine, is_well_formed
from pywire.detect.foreign import foreign_format, kafka_header
from pywire.detect.framings import find_framing, read_framed
from pywire.files.names import framing_of_name
from pywire.model.message import Message
from pywire.model.schema import full_name

_FORMAT_NAMES = {"binary": "binary", "text": "the text format", "json": "JSON"}


def refuse_other_content(document: Document, cls: type[Message], evidence: Evidence) -> None:
    """Raise if the content is better taken for something else than for one `cls`."""
    _refuse_pasted(document, cls, evidence)
    _refuse_foreign(document, evidence)
    _refuse_other_format(document, evidence)
    _refuse_text_records(document)
    if not evidence.is_clean:
        _refuse_frames(document, cls, evidence)
        _refuse_kafka(document)


def refuse_unless_binary(document: Document) -> None:
    """Raise if the content seems to be something else than one binary message of any type."""
    if document.force:
        return
    document.formats = ("binary",)
    try:
        fault = examine(Message, document.data).fault
        refuse_other_content(document, Message, Evidence(fault=fault))
    except OtherContentError as error:
        if {Advice("format", "text"), Advice("format", "json")} & {*error.advice}:
            error.advice = [Advice("convert"), Advice("force")]  # Those formats need a schema.
        raise


def refuse_hidden_difference(pairs: Iterable[tuple[Reading, Reading]], is_guess: bool) -> None:
    """Raise if readings whose messages are equal may be so only because their type is wrong.

    A type that was given is believed, unless it lacks some fields or the data has an anomaly.
    """
    for old, new in pairs:
        both = old.evidence + new.evidence
        is_in_doubt = both.anomalies or (both.oddities and (is_guess or both.unknown))
        if is_in_doubt and old.format == new.format and old.data != new.data:
            name = full_name(type(old.message))
            reason = f"the files differ in a way that {name} ignores, and that type may be wrong"
            raise OtherContentError(reason, [Advice("force type", name), Advice("raw")])


def _refuse_pasted(document: Document, cls: type[Message], evidence: Evidence) -> None:
    is_sound_text = evidence.is_clean and "binary" not in document.formats
    if document.given or is_sound_text or not (paste := looks.pasted(document.data)):
        return
    spelling, content = paste
    if evidence.is_clean and evidence.recognised and not examine(cls, content).is_clean:
        return  # It fits as it is, and not as a paste.
    reason, advice = f"this seems to be {spelling}", [Advice("format", spelling)]
    if is_well_formed(document.data):
        reason += ", though it also reads as binary"
        advice.append(Advice("format", "binary"))
    raise OtherContentError(reason, advice)


def _refuse_foreign(document: Document, evidence: Evidence) -> None:
    is_sound_text = evidence.is_clean and not document.is_binary
    is_read = is_sound_text or (evidence.recognised and not evidence.fault)
    if not is_read and (what := foreign_format(document.data)):
        raise OtherContentError(f"this is not protobuf: it is {what}")


def _refuse_other_format(document: Document, evidence: Evidence) -> None:
    """A reading can succeed in the wrong format, as when binary passes for a comment in text."""
    data, formats = document.data, document.formats
    if len(formats) > 1 or not data:
        return
    if not evidence.fault and (document.given or looks.is_printable(data) != document.is_binary):
        return
    likely = looks.likely_format(data)
    if likely and likely not in formats:
        reason = f"this seems to be {_FORMAT_NAMES[likely]}, not {_FORMAT_NAMES[formats[0]]}"
        raise OtherContentError(reason, [Advice("format", likely)])
    if not (likely or document.given) and document.is_binary and looks.is_prose(data):
        raise OtherContentError("this seems to be plain text, not binary", [Advice("force")])


def _refuse_text_records(document: Document) -> None:
    for format in document.formats:
        if looks.holds_records(document.data, format):
            kind = "JSON" if format == "json" else "text"
            reason = f"this is a stream of {kind} records, not one message"
            raise OtherContentError(reason, [Advice("records")])


def _refuse_frames(document: Document, cls: type[Message], evidence: Evidence) -> None:
    data = document.data
    framed = find_framing(data, cls, document.reader)
    # Fields of a newer schema are no fault, so with only those the records must fit better.
    if framed and (evidence.fault or framed.evidence.is_clean or framed.framing == "tfrecord"):
        reason = f"this is a stream of {framed.framing} records, not one message"
        raise OtherContentError(reason, [Advice("framing", framed.framing)])
    is_misnamed = framing_of_name(document.name) and not looks.likely_format(data)
    if is_misnamed and (
        fault := read_framed(data, "tfrecord", cls, document.reader).evidence.fault
    ):
        fault.reason += "; it is damaged, or not the TFRecord file that its name implies"
        raise fault


def _refuse_kafka(document: Document) -> None:
    if header := kafka_header(document.data):
        schema_id, size = header
        raise OtherContentError(
            "this starts with the header of a Kafka schema registry, with the schema id "
            f"{schema_id}; drop the first {size} bytes"
        )
