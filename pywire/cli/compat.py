"""`pywire compat`: tell whether a change of schema breaks stored data."""

from __future__ import annotations

import argparse

from pywire.cli.options import SCHEMA_SOURCES, add_include_option, add_switches
from pywire.cli.terminal import paint
from pywire.compare.compat.breaks import FORMATS, break_lines, breaks_to_json, chosen_formats
from pywire.compare.compat.versions import compat


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "old", metavar="OLD", help=f"the earlier schema: a folder of .proto files, {SCHEMA_SOURCES}"
    )
    add("new", metavar="NEW", help="the later schema, given in any of the same ways")
    add_include_option(parser)
    purpose = "the formats to check, with commas between them (default: binary,json,text)"
    add("--formats", default=FORMATS, metavar="LIST", help=purpose)
    add_switches(parser, "--json")


def run(arguments: argparse.Namespace) -> int:
    formats = chosen_formats(arguments.formats)
    breaks = compat(arguments.old, arguments.new, formats=formats, include=arguments.include)
    arguments.status = status = 1 if breaks else 0
    if arguments.json:
        print(breaks_to_json(breaks))
        return status
    for found in breaks:
        heading, *effects = break_lines(found, formats)
        print(paint(heading, "heading"), *effects, sep="\n")
    return status
