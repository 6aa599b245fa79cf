"""`pywire explain`."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_binary_options, add_schema_options, reading_options
from pywire.cli.terminal import paint
from pywire.files.paths import or_standard_input
from pywire.lab.on_files import explain_file


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "input",
        metavar="INPUT",
        type=or_standard_input,
        help="a binary file, or - for standard input",
    )
    add("--varints", action="store_true", help="take each varint apart")
    add("--full", action="store_true", help="do not shorten long payloads")
    add_binary_options(parser)
    add_schema_options(parser)


def run(arguments: argparse.Namespace) -> int:
    cls, options = reading_options(arguments)
    for line in explain_file(
        arguments.input, cls, options, arguments.varints, arguments.full, paint
    ):
        print(line)
    return int(arguments.status)
