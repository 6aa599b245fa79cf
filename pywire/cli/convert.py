"""`pywire convert`: print a file, or convert it to another format."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_reading_options, add_switches, natural, reading_options
from pywire.conversion.converting import convert
from pywire.conversion.overwrite_checks import refuse_output_matched_by_glob
from pywire.errors import PywireError
from pywire.files.kinds import FILE_FORMATS
from pywire.files.outputs import implied_format

_SWITCHES = {
    "deterministic": "write fields in the order of their numbers, and sort maps",
    "include_defaults": "in JSON, write the fields that are zero or empty too",
    "proto_names": "in JSON, name fields as the schema does, not in camel case",
    "enum_numbers": "in JSON, write enums as numbers",
    "enum_names": "in Parquet, write enums as names",
    "squeeze": "in Parquet, write a feature that never has several values as a plain column",
}
"""The switches that change how a message is written, and that only this command has."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT [OUTPUT] [options]\n       %(prog)s INPUT... -o OUTPUT [options]"
    add = parser.add_argument
    add(
        "names",
        metavar="INPUT [OUTPUT]",
        nargs="+",
        help="a file, a SavedModel folder, or - for standard input; no OUTPUT prints text",
    )
    add("-o", "--output", metavar="OUTPUT", help="the file to write; all other names are inputs")
    purpose = "the output's format (default: told from its name or present content, or else binary)"
    add("--to", choices=FILE_FORMATS, help=purpose)
    add_switches(parser, "--raw", "--utf8", "--drop-unknown")
    for name, purpose in _SWITCHES.items():
        add(f"--{name.replace('_', '-')}", action="store_true", help=purpose)
    purpose = "in Parquet, the unit of times; only us can hold all the years from 1 to 9999"
    add("--time-unit", choices=["ns", "us"], help=purpose)
    add("--partial", action="store_true", help="allow required fields to be unset")
    add("--only", action="append", metavar="PATH", help="read only this field; may repeat")
    add("--each", metavar="PATH", help="write the elements of this list of messages as a stream")
    add("--limit", type=natural, metavar="N", help="read only the first N records of a stream")
    add_reading_options(parser, streams=True)


def run(arguments: argparse.Namespace) -> int:
    switches = {name: getattr(arguments, name) for name in ("utf8", "drop_unknown", *_SWITCHES)}
    sources, target = arguments.names, arguments.output
    if target is None and len(sources) > 2:
        raise PywireError("several inputs need -o OUTPUT; to print them, add -o - --to text")
    if target is None and len(sources) == 2:
        target = sources.pop()
        changes = {name for name, is_on in switches.items() if is_on}
        # If the output implies no format, it is written in binary, where `--utf8` changes nothing.
        if not implied_format(target):
            changes.discard("utf8")
        if not (arguments.to or arguments.time_unit or changes):
            refuse_output_matched_by_glob(sources[0], target)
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
