"""Talks to a program that was written for Google's conformance runner, its protobuf test suite.

pywire plays the runner, and the program under test is called the testee. Each request and response
comes after its length, as with `--persistent`. Only the fields that pywire uses are declared; the
rest of `conformance.proto` concerns a format internal to Google.
"""

from __future__ import annotations

from dataclasses import dataclass

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import DecodeError
from pywire.fuzz.formats.input_formats import InputFormat
from pywire.fuzz.targets.replies import Reply, Target, broken_harness
from pywire.model.declarations import field, optional
from pywire.model.editing import which_oneof
from pywire.model.enums import Enum
from pywire.model.message import Message
from pywire.model.scalars import BOOL, BYTES, STRING
from pywire.model.schema import full_name


class WireFormat(Enum, name="conformance.WireFormat"):
    UNSPECIFIED = 0
    PROTOBUF = 1
    JSON = 2
    TEXT_FORMAT = 4


class Category(Enum, name="conformance.TestCategory"):
    UNSPECIFIED_TEST = 0
    BINARY_TEST = 1
    JSON_TEST = 2
    JSON_IGNORE_UNKNOWN_PARSING_TEST = 3
    TEXT_FORMAT_TEST = 5


@dataclass
class Request(Message, name="conformance.ConformanceRequest"):
    protobuf_payload: bytes | None = optional(1, BYTES, oneof="payload")
    json_payload: str | None = optional(2, STRING, oneof="payload")
    text_payload: str | None = optional(8, STRING, oneof="payload")
    requested_output_format: WireFormat = field(3, WireFormat)
    message_type: str = field(4, STRING)
    test_category: Category = field(5, Category)
    print_unknown_fields: bool = field(9, BOOL)


@dataclass
class Response(Message, name="conformance.ConformanceResponse"):
    parse_error: str | None = optional(1, STRING, oneof="result", validate_utf8=False)
    runtime_error: str | None = optional(2, STRING, oneof="result", validate_utf8=False)
    protobuf_payload: bytes | None = optional(3, BYTES, oneof="result")
    json_payload: str | None = optional(4, STRING, oneof="result", validate_utf8=False)
    skipped: str | None = optional(5, STRING, oneof="result", validate_utf8=False)
    serialize_error: str | None = optional(6, STRING, oneof="result", validate_utf8=False)
    text_payload: str | None = optional(8, STRING, oneof="result", validate_utf8=False)
    timeout_error: str | None = optional(9, STRING, oneof="result", validate_utf8=False)


_BY_FORMAT = {
    "binary": ("protobuf_payload", WireFormat.PROTOBUF, Category.BINARY_TEST),
    "json": ("json_payload", WireFormat.JSON, Category.JSON_TEST),
    "text": ("text_payload", WireFormat.TEXT_FORMAT, Category.TEXT_FORMAT_TEST),
}
_FAILURES = {
    "parse_error": Reply("refused"),
    "serialize_error": Reply("refused"),
    "skipped": Reply("skipped"),
    "runtime_error": Reply("crashed"),
    "timeout_error": Reply("hung"),
}


def conformance_target(testee: Target, cls: type[Message], format: InputFormat) -> Target:
    """Return a target that asks a testee to read each input, and write it in the same format."""
    data_field, wire_format, category = _BY_FORMAT[format.name]
    has_answered = False

    def ask(data: bytes, timeout: float) -> Reply:
        nonlocal has_answered
        request = Request(
            requested_output_format=wire_format, message_type=full_name(cls), test_category=category
        )
        setattr(request, data_field, format.bytes_or_text(data))
        reply = testee(encode(request), timeout)
        if reply.outcome == "answered":
            reply = _reply_in(reply.output, data_field)
        # A testee that lacks the message type or the format may report that with any kind of error.
        # So any failure on the first input means that the harness is broken.
        if not has_answered and reply.outcome != "answered":
            raise broken_harness(reply)
        has_answered = True
        return reply

    return ask


def _reply_in(data: bytes, data_field: str) -> Reply:
    """Return the reply that an encoded `Response` stands for. The output is in `data_field`."""
    try:
        response = decode(Response, data)
    except DecodeError as error:
        return Reply("crashed", description=f"its reply is not a ConformanceResponse: {error}")
    result = which_oneof(response, "result")
    if result in _FAILURES:
        return _FAILURES[result]._replace(
            description=f"it replied {result}: {getattr(response, result)}"
        )
    if result != data_field:
        return Reply(
            "crashed", description=f"it replied with {result or 'nothing'}, not {data_field}"
        )
    output = getattr(response, data_field)
    return Reply(
        "answered", output.encode(errors="surrogateescape") if isinstance(output, str) else output
    )
