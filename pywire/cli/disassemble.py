"""`pywire disassemble`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import suppress

from pywire.cli.inputs import Inputs, add_binary_options, add_schema_options, blaming, stored_chunks
from pywire.cli.terminal import note, write_output
from pywire.detect.looks import pasted
from pywire.detect.source import Source
from pywire.documents import model_file
from pywire.errors import DecodeError
from pywire.files.chunks import joined
from pywire.files.framing import Record, is_tfrecord, read_frames
from pywire.files.sources import decompressed, unspelled
from pywire.files.spellings import SPELLINGS
from pywire.lab.disassembler import disassembled_lines, disassembled_stream
from pywire.model.message import Message


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="any file, or - for standard input")
    add_binary_options(parser)
    add_schema_options(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs = Inputs(arguments)
    name, max_size = model_file(arguments.input), arguments.max_size
    with blaming(name), stored_chunks(name) as chunks:
        if inputs.format in SPELLINGS:
            chunks = unspelled(chunks, inputs.format, max_size)
        if inputs.framing:  # Otherwise these very bytes must come back.
            chunks = decompressed(chunks, name, inputs.framing)
        data = joined(chunks, max_size)
        if not inputs.format and (paste := pasted(data)):
            note(
                f"this seems to be {paste[0]}; pass --from {paste[0]} for the bytes that it spells"
            )
        if inputs.framing or is_tfrecord(data):
            lines = disassembled_stream(data, _records(inputs, name, data), inputs.cls)
        else:
            lines = disassembled_lines(data, inputs.cls)
        write_output((f"{line}\n".encode() for line in lines), "-", binary=False)
    return int(arguments.status)


def _records(inputs: Inputs, name: str, data: bytes) -> Iterator[Record]:
    """Any bytes disassemble, so damage is an error only in a framing that was asked for."""
    if inputs.framing:
        source = Source(
            [data], name, inputs.reader, "binary", inputs.framing, inputs.arguments.force
        )
        yield from source.records(Message, inputs.on_damage(source))
        return
    with suppress(DecodeError):
        yield from read_frames([data], "tfrecord", len(data), lambda error: None)
