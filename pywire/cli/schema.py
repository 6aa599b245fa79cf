"""`pywire schema`: write a schema as `.proto`, as Python or as a descriptor set."""

from __future__ import annotations

import argparse

from pywire.cli.options import SCHEMA_SOURCES, add_include_option
from pywire.conversion.schemas import write_schema


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", metavar="SOURCE", nargs="+", help=SCHEMA_SOURCES)
    add_include_option(parser)
    add(
        "--to",
        required=True,
        choices=("proto", "python", "descriptors"),
        help="the output's format",
    )
    purpose = "the file to write, or FOLDER/ for several files (default: standard output)"
    add("-o", "--output", default="-", metavar="OUTPUT", help=purpose)


def run(arguments: argparse.Namespace) -> int:
    write_schema(arguments.sources, arguments.output, to=arguments.to, include=arguments.include)
    return 0
