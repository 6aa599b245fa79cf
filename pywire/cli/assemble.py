"""`pywire assemble`."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import blaming, read_bytes
from pywire.cli.terminal import binary_output
from pywire.lab.assembler import assemble


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="Protoscope, or - for standard input")
    parser.add_argument("output", metavar="OUTPUT", nargs="?", default="-")


def run(arguments: argparse.Namespace) -> int:
    with blaming(arguments.input):
        data = assemble(read_bytes(arguments.input))
    with binary_output(arguments.output) as file:  # These very bytes, whatever the name.
        file.write(data)
    return 0
