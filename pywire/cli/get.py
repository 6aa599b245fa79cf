"""`pywire get`."""

from __future__ import annotations

import argparse
import sys

from pywire.cli.options import add_reading_options, reading_options
from pywire.cli.terminal import note
from pywire.conversion.getting import get_from_file
from pywire.errors import printable
from pywire.files.outputs import refuse_terminal
from pywire.files.paths import or_standard_input


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", type=or_standard_input, help="a file, or - for standard input")
    add("path", metavar="PATH", help="such as node.name or 'node[3].attr[\"T\"].type'")
    add("--to", choices=("text", "json", "binary"), default="text", help="default: text")
    add("--utf8", action="store_true", help="do not escape printable characters")
    add_reading_options(parser, streams=True)


def run(arguments: argparse.Namespace) -> int:
    cls, options = reading_options(arguments)
    if arguments.to == "binary":
        refuse_terminal(sys.stdout)
    found = False
    values = get_from_file(
        arguments.input, arguments.path, cls, options, arguments.to, arguments.utf8
    )
    for content in values:
        sys.stdout.buffer.write(content)
        found = True
    if not found:
        note(f"there is no value at {printable(arguments.path)}")
    return int(arguments.status) if found else 1
