"""`pywire assemble`."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import blaming, read_bytes
from pywire.cli.terminal import binary_output, refuse_overwrite, write_output
from pywire.detect.looks import is_printable
from pywire.detect.outputs import output_format
from pywire.errors import PywireError
from pywire.files.spellings import SPELLINGS, spelled
from pywire.lab.assembler import assemble


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="Protoscope, or - for standard input")
    parser.add_argument("output", metavar="OUTPUT", nargs="?", default="-")
    parser.add_argument("--to", choices=("binary", *SPELLINGS), help="default: binary")


def run(arguments: argparse.Namespace) -> int:
    output = arguments.output
    refuse_overwrite(output, arguments.input)
    with blaming(arguments.input):
        data = assemble(read_bytes(arguments.input))
    format = arguments.to or (output_format(output) if output != "-" else None)
    if format == "hex" or format == "base64":
        write_output(spelled([data], format), output, binary=False)
    elif format in (None, "binary") or is_printable(data):
        with binary_output(output) as file:  # These very bytes, even under a name such as `a.gz`.
            file.write(data)
    else:
        raise PywireError(f"{output} is for text, but these bytes are not; pass --to binary")
    return 0
