"""`pywire diff`."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import Inputs, add_reading_options, blaming
from pywire.cli.terminal import paint
from pywire.compare.changes import Change, diff
from pywire.compare.raw import diff_raw, diff_raw_records
from pywire.compare.report import change_line, changes_to_json, count_lines
from pywire.compare.streams import diff_records
from pywire.detect.document import Reading
from pywire.detect.errors import UndetectedTypeError
from pywire.detect.evidence import well_formed
from pywire.detect.mistakes import refuse_hidden_difference
from pywire.detect.source import Source
from pywire.errors import PywireError
from pywire.files.records import read_records
from pywire.model.editing import drop_unknown
from pywire.model.message import Message
from pywire.model.schema import full_name

_MODELS = ("tensorflow.GraphDef", "tensorflow.MetaGraphDef", "tensorflow.SavedModel")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD")
    add("new", metavar="NEW")
    add("--json", action="store_true", help="print the changes as JSON")
    add("--drop-unknown", action="store_true", help="do not compare unknown fields")
    add("--raw", action="store_true", help="compare by field number, with no schema")
    add_reading_options(parser, streams=True)


def run(arguments: argparse.Namespace) -> int:
    if arguments.old == arguments.new == "-":
        raise PywireError("only one of the two can be standard input")
    if arguments.raw and (arguments.type or arguments.drop_unknown):
        raise PywireError("--raw uses no schema; it takes no --type or --drop-unknown")
    inputs = Inputs(arguments)
    with inputs.source(arguments.old) as old, inputs.source(arguments.new) as new:
        changes, counts = (_raw_changes if arguments.raw else _changes)(inputs, old, new)
    arguments.status = status = 1 if changes else int(arguments.status)
    if arguments.json:
        print(changes_to_json(changes))
    elif changes:
        for change in changes:
            print(paint(change_line(change), change.kind))
        if counts:
            print("", *(paint(line, "heading") for line in counts), sep="\n")
    return status


def _changes(inputs: Inputs, old: Source, new: Source) -> tuple[list[Change], list[str]]:
    """The changes, and the lines that count them."""
    readings = _read_both(inputs, old, new)
    before, after = ([each.message for each in side] for side in readings)
    for message in (*before, *after) if inputs.arguments.drop_unknown else ():
        drop_unknown(message)
    cls = type(before[0]) if before else Message
    max_depth, counts = inputs.reader.max_depth, None
    if old.is_stream or new.is_stream:
        changes = diff_records(before, after, max_depth)
    elif cls.__module__.startswith("pywire.schemas.") and full_name(cls) in _MODELS:
        from pywire.cli.diff_models import compare_models

        changes, counts = compare_models(before[0], after[0], inputs.arguments)
    else:
        changes = diff(before[0], after[0], max_depth=max_depth)
    if not (changes or inputs.arguments.force):
        refuse_hidden_difference(zip(*readings, strict=True), is_guess=not inputs.cls)
    return changes, list(count_lines(changes) if counts is None else counts)


def _read_both(inputs: Inputs, old: Source, new: Source) -> tuple[list[Reading], list[Reading]]:
    """Either file can tell the type of both, as when the other is empty."""

    def read(source: Source, others: list[Reading]) -> list[Reading]:
        with blaming(source.name):
            return list(inputs.readings(source, type(others[0].message) if others else None))

    try:
        before = read(old, [])
    except UndetectedTypeError:
        if old.is_stream:
            raise
        after = read(new, [])
        return read(old, after), after
    return before, read(new, before)


def _raw_changes(inputs: Inputs, old: Source, new: Source) -> tuple[list[Change], list[str]]:
    def read(source: Source) -> list[bytes]:
        with blaming(source.name):
            records = inputs.binary_records(source)
            if not source.is_stream:
                return [well_formed(next(records).content)]
            return list(read_records(well_formed, records, inputs.on_damage(source)))

    before, after = read(old), read(new)
    if old.is_stream or new.is_stream:
        return diff_raw_records(before, after), []
    return diff_raw(before[0], after[0]), []
