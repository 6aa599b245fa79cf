"""`pywire diff`."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import Inputs, add_reading_options
from pywire.cli.terminal import paint
from pywire.compare.changes import diff
from pywire.compare.report import change_line, changes_to_json, count_lines
from pywire.errors import PywireError
from pywire.files.detection import UndetectedTypeError
from pywire.model.editing import drop_unknown
from pywire.model.message import Message


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD")
    parser.add_argument("new", metavar="NEW")
    parser.add_argument("--json", action="store_true", help="print the changes as JSON")
    parser.add_argument("--drop-unknown", action="store_true", help="do not compare unknown fields")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    old, new = _read_both(Inputs(arguments), arguments.old, arguments.new)
    if arguments.drop_unknown:
        drop_unknown(old)
        drop_unknown(new)
    changes = diff(old, new, max_depth=arguments.max_depth)
    arguments.status = status = 1 if changes else 0
    if arguments.json:
        print(changes_to_json(changes))
    elif changes:
        for change in changes:
            print(paint(change_line(change), change.kind))
        print("", *(paint(line, "heading") for line in count_lines(changes)), sep="\n")
    return status


def _read_both(inputs: Inputs, old_name: str, new_name: str) -> tuple[Message, Message]:
    """Either file can tell the type of both, as when the other is empty."""
    if old_name == new_name == "-":
        raise PywireError("only one of the two can be standard input")
    before, after = inputs.document(old_name), inputs.document(new_name)
    try:
        old = inputs.message(before)
    except UndetectedTypeError:
        new = inputs.message(after)
        return inputs.message(before, type(new)), new
    return old, inputs.message(after, type(old))
