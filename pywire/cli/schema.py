"""`pywire schema`."""

from __future__ import annotations

import argparse

from pywire.conversion.schemas import write_schema


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    kinds = "a .proto, a descriptor set, module or module:Class"
    add("sources", metavar="SOURCE", nargs="+", help=kinds)
    add("-I", dest="include", action="append", default=[], metavar="DIR", help="where imports are")
    add("--to", required=True, choices=("proto", "python", "descriptors"))
    add("-o", "--output", default="-", metavar="OUT", help="a file, or FOLDER/ for several files")


def run(arguments: argparse.Namespace) -> int:
    write_schema(arguments.sources, arguments.output, to=arguments.to, include=arguments.include)
    return 0
