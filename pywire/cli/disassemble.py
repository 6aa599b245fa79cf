"""`pywire disassemble`."""

from __future__ import annotations

import argparse
import sys

from pywire.cli.inputs import Schemas, add_schema_options, opened
from pywire.files.storage import model_file
from pywire.lab.disassembler import disassembled_lines


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="any file, or - for standard input")
    add_schema_options(parser)


def run(arguments: argparse.Namespace) -> int:
    cls = Schemas(arguments).cls
    with opened(model_file(arguments.input)) as file:
        data = file.read()  # Not decompressed, since these very bytes must come back.
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in disassembled_lines(data, cls))
    return 0
