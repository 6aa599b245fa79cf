"""The options that several commands share, and what they stand for in Python."""

from __future__ import annotations

import argparse

from pywire.cli.terminal import note
from pywire.errors import PywireError
from pywire.files.framing.records import OnDamage
from pywire.files.kinds import FILE_FORMATS, FRAMINGS, PASTED_FORMATS
from pywire.files.options import ReadOptions
from pywire.files.paths import or_standard_input
from pywire.files.type_names import chosen_schema
from pywire.model.message import Message
from pywire.model.schema import full_name
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH, MAX_SIZE

SCHEMA_SOURCES = "a .proto file, a descriptor set, a module, or module:Class"

_SWITCHES = {
    "--json": "print the result as JSON",
    "--raw": "use no schema, and show fields by their numbers",
    "--utf8": "do not escape printable characters",
    "--drop-unknown": "leave out fields that the schema lacks",
}
_TYPE_HELP = "the message type: a full name, a short name, or module:Class"


def add_switches(parser: argparse.ArgumentParser, *flags: str) -> None:
    """Add switches that several commands have, so that each has the same help everywhere."""
    for flag in flags:
        parser.add_argument(flag, action="store_true", help=_SWITCHES[flag])


def add_input(
    parser: argparse.ArgumentParser, what: str, name: str = "input", nargs: str | None = None
) -> None:
    """Add a positional argument for a file to read, for which `-` is standard input."""
    parser.add_argument(
        name,
        metavar=name.upper().removesuffix("S"),
        nargs=nargs,
        type=or_standard_input,
        help=f"{what}, or - for standard input",
    )


def add_include_option(parser: argparse._ActionsContainer) -> None:
    """Add `-I`."""
    purpose = "a folder in which to look for imported .proto files; may repeat"
    parser.add_argument(
        "-I", dest="include", action="append", default=[], metavar="DIR", help=purpose
    )


def add_schema_options(parser: argparse.ArgumentParser) -> None:
    """Add `--type`, and the options that load a schema."""
    group = parser.add_argument_group("choosing the schema")
    add = group.add_argument
    add("-t", "--type", metavar="NAME", help=_TYPE_HELP)
    add("--proto", action="append", default=[], metavar="FILE", help="a .proto file; may repeat")
    add_include_option(group)
    add("--descriptor-set", metavar="FILE", help="a compiled schema, instead of --proto")


def add_reading_options(
    parser: argparse.ArgumentParser, own_schemas: bool = True, streams: bool = False
) -> None:
    """Add the options of a command that reads messages in any format.

    `own_schemas` adds the options that load the user's schema, and `streams` adds those for
    streams.
    """
    add = _reading_group(parser, FILE_FORMATS, streams).add_argument
    add("--ignore-unknown", action="store_true", help="skip field names that the schema lacks")
    purpose = "the most levels of nested messages (default: %(default)s)"
    add("--max-depth", type=natural, default=MAX_DEPTH, metavar="N", help=purpose)
    if own_schemas:
        add_schema_options(parser)
    else:
        add("-t", "--type", metavar="NAME", help=_TYPE_HELP)


def add_binary_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of a command that reads only binary, as one message or as a stream."""
    _reading_group(parser, ("binary", *PASTED_FORMATS), streams=True)


def _reading_group(
    parser: argparse.ArgumentParser, formats: tuple[str, ...], streams: bool
) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("reading")
    add = group.add_argument
    purpose = "the input's format (default: told from its name, or else its content)"
    add("--from", dest="format", choices=formats, help=purpose)
    if streams:
        purpose = "how a binary stream marks its records; a TFRecord file needs none"
        add("--framing", choices=FRAMINGS, help=purpose)
        add("--skip-damaged", action="store_true", help="skip damaged records, and exit with 1")
    purpose = "drop a header of N bytes before each message"
    add("--skip-bytes", type=natural, default=0, metavar="N", help=purpose)
    add("--force", action="store_true", help="read the input even if it looks like something else")
    purpose = "the most bytes in one message (default: 2 GiB)"
    add("--max-size", type=natural, default=MAX_SIZE, metavar="BYTES", help=purpose)
    return group


def natural(text: str) -> int:
    """Parse an argument that must be a whole number, from 0 up."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, found {text!r}")
    return int(text)


def schema_options(arguments: argparse.Namespace) -> tuple[type[Message] | None, Types | None]:
    """Return the message class and the registry of types that the user chose, or `None` for each.

    This reads `--type`, `--proto`, `-I` and `--descriptor-set`. If the running command does not
    have one of these options, that option counts as not given.
    """
    option = vars(arguments).get
    return chosen_schema(
        option("type"), None, option("proto", ()), option("include", ()), option("descriptor_set")
    )


def damage_reporter(arguments: argparse.Namespace) -> OnDamage:
    """Return an `on_damage` function that reports each skipped record and sets the status to 1."""

    def report(error: PywireError) -> None:
        error.advice = []
        note(f"skipped: {error}")
        arguments.status = 1

    return report


def reading_options(arguments: argparse.Namespace) -> tuple[type[Message] | None, ReadOptions]:
    """Return the message class, if one was named, and the `ReadOptions` for the arguments."""
    option = vars(arguments).get
    cls, registry = schema_options(arguments)
    return cls, ReadOptions(
        format=arguments.format,
        framing=option("framing"),
        skip_bytes=arguments.skip_bytes,
        force=arguments.force,
        ignore_unknown=option("ignore_unknown", False),
        registry=registry,
        max_depth=option("max_depth", MAX_DEPTH),
        max_size=arguments.max_size,
        on_damage=damage_reporter(arguments) if option("skip_damaged") else None,
        on_guess=lambda name, guessed: note(f"reading {name} as {full_name(guessed)}"),
    )
