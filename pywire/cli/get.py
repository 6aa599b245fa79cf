"""`pywire get`: print the values at a field path."""

from __future__ import annotations

import argparse
import sys

from pywire.cli.options import add_input, add_reading_options, add_switches, reading_options
from pywire.cli.terminal import note
from pywire.conversion.getting import get_from_file
from pywire.errors import printable
from pywire.files.outputs import refuse_terminal


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_input(parser, "a file")
    add(
        "path", metavar="PATH", help="a field path, such as node.name or 'node[3].attr[\"T\"].type'"
    )
    purpose = "the output's format (default: text)"
    add("--to", choices=("text", "json", "binary"), default="text", help=purpose)
    add_switches(parser, "--utf8")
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
