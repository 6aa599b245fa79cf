"""`pywire convert`."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_reading_options, natural, reading_options
from pywire.conversion.converting import convert
from pywire.conversion.overwrite_checks import refuse_second_match
from pywire.errors import PywireError
from pywire.files.kinds import FILE_FORMATS
from pywire.files.outputs import implied_format

_SWITCHES = {
    "utf8": "do not escape printable characters",
    "deterministic": "write fields by number, and sort maps",
    "drop_unknown": "leave out fields that the schema lacks",
    "include_defaults": "in JSON, write the fields that are zero or empty too",
    "proto_names": "in JSON, name fields as the schema does, not in camel case",
    "enum_numbers": "in JSON, write enums as numbers",
    "enum_names": "in Parquet, write enums as names",
    "squeeze": "in Parquet, write a feature that never has several values as a plain column",
}
"""The switches that change how a message is written."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT [OUTPUT] [options]\n       %(prog)s INPUT... -o OUTPUT [options]"
    add = parser.add_argument
    add(
        "names",
        metavar="INPUT [OUTPUT]",
        nargs="+",
        help="a file, a SavedModel directory or -; with no OUTPUT, text is printed",
    )
    add("-o", "--output", metavar="OUTPUT", help="the output, so that all other names are inputs")
    add(
        "--to", choices=FILE_FORMATS, help="default: by what OUTPUT is called or holds, else binary"
    )
    for name, purpose in _SWITCHES.items():
        add(f"--{name.replace('_', '-')}", action="store_true", help=purpose)
    add("--time-unit", choices=["ns", "us"], help="in Parquet; us holds the years 1 to 9999")
    add("--partial", action="store_true", help="allow required fields to be unset")
    add("--raw", action="store_true", help="print with no schema, as protoc --decode_raw does")
    add("--only", action="append", metavar="PATH", help="only these fields; may repeat")
    add("--each", metavar="PATH", help="the elements of this list of messages, as a stream")
    add("--limit", type=natural, metavar="N", help="only the first N records of a stream")
    add_reading_options(parser, streams=True)


def run(arguments: argparse.Namespace) -> int:
    switches = {name: getattr(arguments, name) for name in _SWITCHES}
    sources, target = arguments.names, arguments.output
    if target is None and len(sources) > 2:
        raise PywireError("several inputs need -o OUTPUT; to print them, add -o - --to text")
    if target is None and len(sources) == 2:
        target = sources.pop()
        changes = {name for name, is_on in switches.items() if is_on}
        if not implied_format(target):  # Binary has no escapes.
            changes.discard("utf8")
        if not (arguments.to or arguments.time_unit or changes):
            refuse_second_match(sources[0], target)
    cls, options = reading_options(arguments)
    convert(
        sources,
        target,
        cls,
        from_=options.format,
        to=arguments.to,
        framing=options.framing,
        raw=arguments.raw,
        only=arguments.only,
        each=arguments.each,
        limit=arguments.limit,
        skip_bytes=options.skip_bytes,
        skip_damaged=options.on_damage or False,
        force=options.force,
        registry=options.registry,
        on_guess=options.on_guess,
        ignore_unknown=options.ignore_unknown,
        partial=arguments.partial,
        time_unit=arguments.time_unit,
        max_depth=options.max_depth,
        max_size=options.max_size,
        **switches,
    )
    return int(arguments.status)
