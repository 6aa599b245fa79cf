"""The program that Google's conformance runner talks to. Its argument is the suite's folder.

Each request and response is a 32-bit little-endian length and then a message.
"""

import sys
from pathlib import Path

import pywire

folder = Path(sys.argv[1])
own = [*folder.rglob("conformance.proto"), *folder.rglob("test_messages_*.proto")]
types = pywire.load_proto(*(path for path in own if "unstable" not in path.name), include=[folder])
Request, Response = (
    types["conformance.ConformanceRequest"],
    types["conformance.ConformanceResponse"],
)


def read(cls, request):
    if request.protobuf_payload is not None:
        return pywire.decode(cls, request.protobuf_payload)
    if request.text_payload is not None:
        return pywire.from_text(cls, request.text_payload)
    lenient = request.test_category.name == "JSON_IGNORE_UNKNOWN_PARSING_TEST"
    return pywire.from_json(cls, request.json_payload, ignore_unknown=lenient)


def write(message, request):
    if request.requested_output_format.name == "PROTOBUF":
        return Response(protobuf_payload=pywire.encode(message))
    if request.requested_output_format.name == "JSON":
        return Response(json_payload=pywire.to_json(message))
    text = pywire.to_text(message, drop_unknown=not request.print_unknown_fields)
    return Response(text_payload=text)


def answer(request):
    if request.message_type not in types:
        return Response(skipped="its edition is not released")
    try:
        message = read(types[request.message_type], request)
    except (pywire.DecodeError, pywire.ParseError) as error:
        return Response(parse_error=str(error))
    try:
        return write(message, request)
    except pywire.EncodeError as error:
        return Response(serialize_error=str(error))


while header := sys.stdin.buffer.read(4):
    request = pywire.decode(Request, sys.stdin.buffer.read(int.from_bytes(header, "little")))
    response = pywire.encode(answer(request))
    sys.stdout.buffer.write(len(response).to_bytes(4, "little") + response)
    sys.stdout.buffer.flush()
