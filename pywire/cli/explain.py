"""`pywire explain`."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import Inputs, add_binary_options, add_schema_options
from pywire.cli.terminal import paint
from pywire.files.records import place_in_stream
from pywire.lab.explanation import Explanation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a binary file, or - for standard input")
    parser.add_argument("--varints", action="store_true", help="take each varint apart")
    parser.add_argument("--full", action="store_true", help="do not shorten long payloads")
    add_binary_options(parser)
    add_schema_options(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs = Inputs(arguments)
    with inputs.source(arguments.input) as source:
        on_damage = inputs.on_damage(source) if source.is_stream else None
        for record in inputs.binary_records(source):
            if source.is_stream:
                size = len(record.content)
                heading = f"# record {record.number}: {size} bytes at offset {record.place}"
                print(paint(heading, "heading"))
            lines = Explanation(
                record.content, inputs.cls, arguments.varints, arguments.full, paint
            )
            for line in lines:
                print(line)
            if lines.fault:
                if source.is_stream:
                    place_in_stream(lines.fault, record)
                if not on_damage:
                    raise lines.fault
                on_damage(lines.fault)
    return int(arguments.status)
