"""`pywire convert`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from pywire.cli.inputs import Inputs, add_reading_options, blaming, opened
from pywire.cli.terminal import with_progress, write_output
from pywire.errors import DecodeError, PywireError
from pywire.files.documents import Document
from pywire.files.formats import FORMATS, Format, Writer, format_of_name
from pywire.files.framing import FRAMINGS, Framing
from pywire.files.records import (
    RECORD_HEADING,
    first_records,
    read_records,
    split_records,
    stream_framings,
    write_records,
)
from pywire.files.storage import model_file, read_chunks
from pywire.model.message import Message
from pywire.text.raw import raw_text


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="a file, a SavedModel directory, or - for standard input")
    add("output", metavar="OUTPUT", nargs="?", help="default: text on standard output")
    add("--to", choices=FORMATS, help="default: by the name of OUTPUT, else binary")
    add("--deterministic", action="store_true", help="write fields by number, and sort maps")
    add("--drop-unknown", action="store_true", help="leave out fields that the schema lacks")
    add("--partial", action="store_true", help="allow required fields to be unset")
    add("--framing", choices=FRAMINGS, help="convert a stream of records")
    add("--raw", action="store_true", help="print with no schema, as protoc --decode_raw does")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    name, output = model_file(arguments.input), arguments.output or "-"
    printed = not arguments.output or arguments.raw
    format: Format = arguments.to or format_of_name(output) or ("text" if printed else "binary")
    incoming, outgoing = stream_framings(name, output, format, arguments.framing)
    if arguments.raw and (format != "text" or arguments.type):
        raise PywireError("--raw prints text with no schema; it takes no --type or other format")
    inputs = Inputs(arguments)
    choices = arguments.deterministic, arguments.partial, arguments.drop_unknown
    writer = Writer(*choices, inputs.registry, arguments.max_depth)
    with blaming(name):
        if arguments.raw:
            chunks = _raw(inputs, name, incoming)
        else:
            messages = _messages(inputs, name, output, incoming)
            if outgoing:
                chunks = write_records(messages, format, outgoing, writer)
            else:
                chunks = (writer.write(message, format) for message in messages)
        write_output(chunks, output, binary=format == "binary")
    return 0


def _messages(inputs: Inputs, name: str, output: str, framing: Framing | None) -> Iterator[Message]:
    if framing is None:
        yield inputs.message(inputs.document(name))
        return
    with opened(name) as file:
        chunks = with_progress(read_chunks(file), name, output)
        format, records = split_records(
            chunks, name, inputs.format, framing, inputs.reader.max_size
        )
        first, records = first_records(records)
        cls = inputs.stream_type(
            [Document(content, name, format, inputs.reader) for _, content in first]
        )
        yield from read_records(cls, records, format, inputs.reader)


def _raw(inputs: Inputs, name: str, framing: Framing | None) -> Iterator[bytes]:
    if framing is None:
        document = inputs.document(name)
        try:
            yield raw_text(document.data).encode()
        except DecodeError:
            document.refuse_stream()
            raise
        return
    with opened(name) as file:
        _, records = split_records(
            read_chunks(file), name, "binary", framing, inputs.reader.max_size
        )
        for index, (_, payload) in enumerate(records):
            yield (RECORD_HEADING.format(index) + raw_text(payload)).encode()
