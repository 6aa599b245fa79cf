"""Errors that explain why a file was read with the wrong format, framing or header.

These checks run after reading a file has failed, or when the result is in doubt. They get the
`Evidence` of how well the data fitted its type. If it fitted well, most checks are skipped.
"""

from __future__ import annotations

from pywire.errors import Advice, DecodeError, WrongFileError
from pywire.files.diagnosis import sniffing
from pywire.files.diagnosis.evidence import Evidence, examine, is_well_formed
from pywire.files.diagnosis.framing_trials import find_framing, try_framing
from pywire.files.document import Document
from pywire.files.errors import DROP_FRAMING, USE_FORCE
from pywire.files.kinds import Framing, kind_of_name
from pywire.files.raw_bytes.sources import refuse_non_protobuf
from pywire.model.message import Message
from pywire.wire import read_varint

_FORMAT_NAMES = {"binary": "binary", "text": "the text format", "json": "JSON"}
_KUBERNETES_MAGIC = b"k8s\0"
_KAFKA_ID_END = 5


def refuse_other_content(document: Document, cls: type[Message], evidence: Evidence) -> None:
    """Raise if a file is probably not a single message of type `cls`.

    The file may instead be pasted bytes, another format, a stream, or a message after a header.
    """
    _refuse_pasted(document, cls, evidence)
    is_clean_text = evidence.is_clean and not document.is_binary
    if not is_clean_text and (evidence.fault or not evidence.recognised):
        refuse_non_protobuf(document.data)
    _refuse_other_format(document, evidence)
    _refuse_text_records(document)
    if not evidence.is_clean:
        _refuse_frames(document, cls, evidence)
        if not document.options.skip_bytes:
            refuse_header(document.data)


def refuse_unless_binary(document: Document) -> None:
    """Raise if a file is probably not one binary message of any type."""
    document.formats = ("binary",)
    fault = examine(Message, document.data).fault
    try:
        refuse_other_content(document, Message, Evidence(fault=fault))
    except WrongFileError as error:
        # Text and JSON cannot be read without a schema, so naming their format would not help.
        if any(advice.options.get("format") in ("text", "json") for advice in error.advice):
            error.advice = [Advice("turn it into binary with `pywire convert`"), USE_FORCE]
        raise


def refuse_other_framing(
    head: Document, is_whole: bool, framing: Framing, cls: type[Message]
) -> None:
    """Raise if the start of a file shows that it is probably not a stream in this framing."""
    data, options = head.data, head.options
    own = try_framing(data, framing, cls, options, is_whole)
    best = find_framing(data, cls, options, is_whole)
    # Zeros alone are empty records in any framing.
    if best and (own.evidence.fault or (best.records < own.records and any(data))):
        reason = f"this seems to be a stream of {best.framing} records, not of {framing} ones"
        raise WrongFileError(reason).advise(Advice("pass {}", framing=best.framing), USE_FORCE)
    if not own.evidence.is_clean and is_whole and examine(cls, data).is_clean:
        reason = f"this seems to be one message, not a stream of {framing} records"
        raise WrongFileError(reason).advise(DROP_FRAMING, USE_FORCE)
    if own.evidence.fault and own.records <= 1:
        refuse_other_content(head, cls, own.evidence)


def refuse_header(data: bytes) -> None:
    """Raise if `data` starts with a header from Kubernetes or from a Kafka schema registry."""
    if data[:4] == _KUBERNETES_MAGIC:
        reason = "this is a Kubernetes envelope, with the object in field 2 of its message"
        size = len(_KUBERNETES_MAGIC)
    elif size := _kafka_header_size(data):
        schema_id = int.from_bytes(data[1:_KAFKA_ID_END], "big")
        reason = f"this has the header of a Kafka schema registry, with the schema id {schema_id}"
    else:
        return
    advice = Advice(f"drop the first {size} bytes with {{}}", skip_bytes=size)
    raise WrongFileError(reason).advise(advice)


def _kafka_header_size(data: bytes) -> int:
    """The size of the header that a Kafka schema registry puts before a message, or else 0.

    header = 0x00 id:u32be zigzag(count) zigzag(index)...

    The indices choose one message of the `.proto`. In zigzag, the lowest bit is the sign and the
    other bits give the number. Neither the count nor an index may be negative.
    """
    if data[:1] != b"\0" or not any(data[1:_KAFKA_ID_END]):
        return 0
    try:
        count, size = read_varint(data, _KAFKA_ID_END, len(data))
        signs = count & 1
        for _ in range(count >> 1):
            index, size = read_varint(data, size, len(data))
            signs |= index & 1
    except DecodeError:
        return 0
    return size if not signs and is_well_formed(data[size:]) else 0


def _refuse_pasted(document: Document, cls: type[Message], evidence: Evidence) -> None:
    is_clean_text = evidence.is_clean and "binary" not in document.formats
    if document.given_format or is_clean_text:
        return
    paste = sniffing.pasted(document.data)
    if not paste:
        return
    format, content = paste
    if evidence.is_clean and evidence.recognised and not examine(cls, content).is_clean:
        # The file fits `cls` as it is. Decoding it from hex, base64 or escapes gives bytes that do
        # not fit, so the file only looks like such text by chance.
        return
    reason = f"this seems to be {'escaped bytes' if format == 'escaped' else format}"
    advice = [Advice("pass {}", format=format)]
    if is_well_formed(document.data):
        reason += ", though it also reads as binary"
        advice.append(Advice("pass {}", format="binary"))
    raise WrongFileError(reason).advise(*advice)


def _refuse_other_format(document: Document, evidence: Evidence) -> None:
    """Raise if the file seems to have a format other than the one in which it was read.

    Even a read that succeeded can be wrong, as when binary looks like a comment in the text format.
    """
    data, formats = document.data, document.formats
    if len(formats) > 1 or not data:
        return
    looks_right = sniffing.is_printable(data) != document.is_binary
    if not evidence.fault and (document.given_format or looks_right):
        return
    likely = sniffing.likely_format(data)
    if likely and likely not in formats:
        reason = f"this seems to be {_FORMAT_NAMES[likely]}, not {_FORMAT_NAMES[formats[0]]}"
        raise WrongFileError(reason).advise(Advice("pass {}", format=likely))
    if not (likely or document.given_format) and document.is_binary and sniffing.is_prose(data):
        raise WrongFileError("this seems to be plain text, not binary").advise(USE_FORCE)


def _refuse_text_records(document: Document) -> None:
    for format in document.formats:
        if sniffing.holds_records(document.data, format):
            kind = "JSON" if format == "json" else "text"
            reason = f"this is a stream of {kind} records, not one message"
            raise WrongFileError(reason).advise(Advice("read it with `pywire convert`"))


def _refuse_frames(document: Document, cls: type[Message], evidence: Evidence) -> None:
    """Raise if the file seems to be a binary stream, or is wrongly named as a TFRecord file."""
    data, options = document.data, document.options
    if options.skip_bytes:  # The start of the file, where a frame would begin, is gone.
        return
    trial = find_framing(data, cls, options)
    # Unknown fields may just come from a newer schema. If they are the only problem, a framing is
    # suggested only if its records have none, or if a checksum proves it.
    if trial and (evidence.fault or trial.evidence.is_clean or trial.framing == "tfrecord"):
        reason = f"this is a stream of {trial.framing} records, not one message"
        raise WrongFileError(reason).advise(Advice("pass {}", framing=trial.framing))
    is_misnamed = kind_of_name(document.name).framing and not sniffing.likely_format(data)
    if not is_misnamed:
        return
    if fault := try_framing(data, "tfrecord", cls, options).evidence.fault:
        fault.add_remark("it is damaged, or not the TFRecord file that its name implies")
        raise fault
