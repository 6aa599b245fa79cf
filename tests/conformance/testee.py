"""The program that Google's conformance runner talks to. Usage: testee.py INCLUDE FILE..."""

import sys

import pywire
from pywire.fuzz.targets.conformance import Request, Response
from pywire.fuzz.targets.processes import LENGTH

types = pywire.load_proto(*sys.argv[2:], include=[sys.argv[1]])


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
        return Response(skipped=f"it has no type {request.message_type}")
    try:
        message = read(types[request.message_type], request)
    except (pywire.DecodeError, pywire.ParseError) as error:
        return Response(parse_error=str(error))
    try:
        return write(message, request)
    except pywire.EncodeError as error:
        return Response(serialize_error=str(error))


while header := sys.stdin.buffer.read(LENGTH.size):
    request = pywire.decode(Request, sys.stdin.buffer.read(*LENGTH.unpack(header)))
    response = pywire.encode(answer(request))
    sys.stdout.buffer.write(LENGTH.pack(len(response)) + response)
    sys.stdout.buffer.flush()
