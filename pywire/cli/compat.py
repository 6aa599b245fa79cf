"""`pywire compat`."""

from __future__ import annotations

import argparse

from pywire.cli.terminal import paint
from pywire.compare.compat.breaks import FORMATS, break_lines, breaks_to_json, chosen_formats
from pywire.compare.compat.versions import compat

_SOURCE = "a .proto or a folder of them, a descriptor set, module or module:Class"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help=_SOURCE)
    add("new", metavar="NEW", help="the same, for the later version")
    add("-I", dest="include", action="append", default=[], metavar="DIR", help="where imports are")
    add("--formats", default=FORMATS, metavar="LIST", help="look only at these of binary,json,text")
    add("--json", action="store_true", help="print the changes as JSON")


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
