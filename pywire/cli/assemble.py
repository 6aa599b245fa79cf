"""`pywire assemble`: turn text in the Protoscope language into bytes."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_input
from pywire.files.kinds import PASTED_FORMATS
from pywire.files.paths import or_standard_output
from pywire.lab.on_files import assemble_file


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_input(parser, "a file in the Protoscope language")
    purpose = "the file to write (default: standard output)"
    add("output", metavar="OUTPUT", type=or_standard_output, nargs="?", default="-", help=purpose)
    add("--to", choices=("binary", *PASTED_FORMATS), help="the output's format (default: binary)")


def run(arguments: argparse.Namespace) -> int:
    assemble_file(arguments.input, arguments.output, arguments.to)
    return 0
