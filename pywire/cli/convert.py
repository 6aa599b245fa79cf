"""`pywire convert`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from pywire.binary.writer import encode
from pywire.catalog import find_class
from pywire.cli.inputs import Inputs, add_reading_options, blaming
from pywire.cli.terminal import refuse_overwrite, write_output
from pywire.detect.document import Reading
from pywire.detect.looks import likely_format
from pywire.detect.outputs import output_format
from pywire.detect.source import Source
from pywire.documents import model_file_to_write
from pywire.errors import PywireError
from pywire.files.formats import FILE_FORMATS, FileFormat, Format, Writer, split_format
from pywire.files.framing import Framing
from pywire.files.names import (
    format_to_write,
    framing_of_name,
    holds_json_lines,
    holds_parquet,
    is_same_kind,
)
from pywire.files.records import RECORD_HEADING, read_records, write_records
from pywire.files.spellings import spelled
from pywire.text.raw import raw_text

_NO_FRAMING = "this is a stream of records; choose how to frame them with --framing"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="a file, a SavedModel directory, or - for standard input")
    add("output", metavar="OUTPUT", nargs="?", help="default: text on standard output")
    add(
        "--to", choices=FILE_FORMATS, help="default: by what OUTPUT is called or holds, else binary"
    )
    add("--utf8", action="store_true", help="do not escape printable characters")
    add("--deterministic", action="store_true", help="write fields by number, and sort maps")
    add("--drop-unknown", action="store_true", help="leave out fields that the schema lacks")
    add("--partial", action="store_true", help="allow required fields to be unset")
    add("--raw", action="store_true", help="print with no schema, as protoc --decode_raw does")
    add_reading_options(parser, streams=True)


def run(arguments: argparse.Namespace) -> int:
    inputs = Inputs(arguments)
    output = arguments.output or "-"
    if output != "-" and os.path.isdir(output):
        inputs.cls = inputs.cls or find_class("tensorflow.SavedModel", None)
        output = model_file_to_write(output, inputs.cls, arguments.to)
    if holds_parquet(arguments.input) and not arguments.format:
        _from_parquet(arguments, inputs, output)
        return 0
    with inputs.source(arguments.input, output) as source:
        if arguments.raw:
            _write_raw(arguments, inputs, source, output)
        elif holds_parquet(output) and not arguments.to:
            from pywire.cli.parquet import write_rows

            write_rows(inputs, source, output)
        else:
            format = arguments.to or _format(source, arguments.output and output)
            framing = _framing(source, arguments.framing, output, split_format(format)[0])
            messages = (_to_write(each, format, arguments) for each in inputs.readings(source))
            _write_messages(inputs, messages, output, format, framing)
    return int(arguments.status)


def _to_write(reading: Reading, format: FileFormat, arguments: argparse.Namespace) -> Any:
    """The message or, from binary to binary, its very bytes, which no wrong type can harm."""
    is_copy = reading.format == split_format(format)[0] == "binary"
    if not is_copy or arguments.deterministic or arguments.drop_unknown or arguments.force:
        return reading.message
    if not arguments.partial:  # Raises if a required field is unset.
        encode(reading.message, max_depth=arguments.max_depth)
    return reading.data


def _from_parquet(arguments: argparse.Namespace, inputs: Inputs, output: str) -> None:
    from pywire.cli.parquet import read_rows

    if arguments.raw or holds_parquet(output):
        raise PywireError("Parquet converts only to a stream of records, and not with --raw")
    format = arguments.to or (output_format(output) or "binary" if arguments.output else "text")
    framing = framing_of_name(output) or arguments.framing
    is_binary = split_format(format)[0] == "binary"
    with blaming(arguments.input):
        if is_binary and not framing:
            raise PywireError(_NO_FRAMING)
        cls, records = read_rows(inputs, arguments.input, output)
        read = partial(inputs.reader.read, cls, format="binary")
        messages = records if is_binary and not arguments.deterministic else map(read, records)
        _write_messages(inputs, messages, output, format, framing or "delimited")


def _write_messages(
    inputs: Inputs,
    messages: Iterable[Any],
    output: str,
    file_format: FileFormat,
    framing: Framing | None,
) -> None:
    arguments = inputs.arguments
    format, spelling = split_format(file_format)
    writer = Writer(
        arguments.deterministic,
        arguments.partial,
        arguments.drop_unknown,
        inputs.registry,
        arguments.max_depth,
        arguments.utf8,
    )
    if framing:
        chunks = write_records(messages, format, framing, writer)
    else:
        chunks = (m if isinstance(m, bytes) else writer.write(m, format) for m in messages)
    if spelling:
        chunks = spelled(chunks, spelling)
    write_output(chunks, output, binary=format == "binary" and not spelling)


def _format(source: Source, output: str | None) -> FileFormat:
    if not output:
        return "text"
    if output != "-" and (format := output_format(output)):
        return format
    if is_same_kind(source.name, output) and not source.framing:
        return source.spelling or likely_format(source.head) or "binary"
    return "binary"


def _framing(source: Source, given: Framing | None, output: str, format: Format) -> Framing | None:
    """The framing of the output, or `None` for one message. In text and JSON, any will do."""
    if format != "binary":
        return "delimited" if source.is_stream or holds_json_lines(output) else None
    framing = framing_of_name(output) or given or source.framing
    if framing or not source.is_stream:
        return framing
    if holds_json_lines(source.name):
        return "delimited"
    raise PywireError(_NO_FRAMING)


def _write_raw(arguments: argparse.Namespace, inputs: Inputs, source: Source, output: str) -> None:
    if arguments.type or (arguments.to or format_to_write(output) or "text") != "text":
        raise PywireError("--raw prints text with no schema; it takes no --type or other format")
    refuse_overwrite(output, source.name)  # That text cannot always be turned back.
    write_output(_raw_chunks(inputs, source, arguments.utf8), output, binary=False)


def _raw_chunks(inputs: Inputs, source: Source, utf8: bool) -> Iterator[bytes]:
    records = inputs.binary_records(source)
    if not source.is_stream:
        yield raw_text(next(records).content, utf8).encode()
        return
    texts = read_records(partial(raw_text, utf8=utf8), records, inputs.on_damage(source))
    for number, text in enumerate(texts):
        yield (RECORD_HEADING.format(number) + text).encode()
