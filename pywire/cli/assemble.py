"""`pywire assemble`."""

from __future__ import annotations

import argparse

from pywire.files.kinds import PASTED_FORMATS
from pywire.files.paths import or_standard_input, or_standard_output
from pywire.lab.on_files import assemble_file


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "input", metavar="INPUT", type=or_standard_input, help="Protoscope, or - for standard input"
    )
    add("output", metavar="OUTPUT", type=or_standard_output, nargs="?", default="-")
    add("--to", choices=("binary", *PASTED_FORMATS), help="default: binary")


def run(arguments: argparse.Namespace) -> int:
    assemble_file(arguments.input, arguments.output, arguments.to)
    return 0
