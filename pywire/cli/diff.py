"""`pywire diff`: show what changed between two files."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_reading_options, add_switches, reading_options
from pywire.cli.terminal import note, paint
from pywire.compare.report import change_line, changes_to_json
from pywire.conversion.comparing import compare_files, compare_raw_files
from pywire.errors import PywireError
from pywire.files.paths import or_standard_input


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="the earlier file, or - for standard input")
    add("new", metavar="NEW", help="the later file, or - for standard input")
    add_switches(parser, "--json", "--drop-unknown", "--raw")
    add_reading_options(parser, streams=True)


def run(arguments: argparse.Namespace) -> int:
    if arguments.old == arguments.new == "-":
        raise PywireError("only one of the two can be standard input")
    if arguments.raw and (arguments.type or arguments.drop_unknown):
        raise PywireError("--raw uses no schema; it takes no --type or --drop-unknown")
    old, new = or_standard_input(arguments.old), or_standard_input(arguments.new)
    cls, options = reading_options(arguments)
    if arguments.raw:
        found = compare_raw_files(old, new, options)
    else:
        found = compare_files(old, new, cls, options, arguments.drop_unknown)
    if found.left_out:
        note(found.left_out)
    arguments.status = status = 1 if found.changes else int(arguments.status)
    if arguments.json:
        print(changes_to_json(found.changes))
    elif found.changes:
        for change in found.abridged:
            print(paint(change_line(change), change.kind))
        if counts := [paint(line, "heading") for line in found.counts]:
            print("", *counts, sep="\n")
    return status
