"""`pywire explain`: show every byte of a message beside its meaning."""

from __future__ import annotations

import argparse
from dataclasses import replace

from pywire.cli.options import (
    add_binary_options,
    add_input,
    add_schema_options,
    add_switches,
    natural,
    reading_options,
)
from pywire.cli.terminal import note, paint
from pywire.errors import PywireError
from pywire.files.paths import or_standard_output
from pywire.lab.explaining.inputs import pasted_bytes
from pywire.lab.explaining.selection import FieldSelection
from pywire.lab.explaining.text import TextOptions
from pywire.lab.on_files import explain_file, write_page


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_input(parser, "a binary file", nargs="?")
    add("--data", metavar="TEXT", help="pasted hex, base64 or escaped bytes, instead of INPUT")
    add("--html", metavar="PAGE", type=or_standard_output, help="write a page for a browser")
    add("--path", metavar="PATH", help="show only the fields at this path")
    add("--depth", type=natural, metavar="N", help="show only the top N levels")
    add("--sizes", action="store_true", help="list the bytes that each field takes, largest first")
    add("--varints", action="store_true", help="show the bits of each varint")
    add("--full", action="store_true", help="do not shorten long payloads")
    add_switches(parser, "--raw")
    add_binary_options(parser)
    add_schema_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if (arguments.input is None) == (arguments.data is None):
        raise PywireError("expected either an INPUT or --data")
    cls, options = reading_options(arguments)
    source, selection = arguments.input, FieldSelection(arguments.path, arguments.depth)
    if arguments.data is not None:
        source, options = pasted_bytes(arguments.data, options), replace(options, format="binary")
    if arguments.html is not None:
        left_out = write_page(
            source, cls, options, arguments.raw, selection, arguments.full, arguments.html
        )
        if left_out:
            note(left_out)
        return int(arguments.status)
    text_options = TextOptions(arguments.varints, arguments.full, arguments.sizes, paint)
    for line in explain_file(source, cls, options, arguments.raw, selection, text_options):
        print(line)
    return int(arguments.status)
