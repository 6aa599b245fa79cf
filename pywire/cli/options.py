"""The options that several commands share, and what they stand for in Python."""

from __future__ import annotations

import argparse

from pywire.cli.terminal import note
from pywire.errors import PywireError
from pywire.files.kinds import FILE_FORMATS, FRAMINGS, PASTED_FORMATS
from pywire.files.options import ReadOptions
from pywire.files.type_names import chosen_schema
from pywire.model.message import Message
from pywire.model.schema import full_name
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH, MAX_SIZE


def add_schema_options(parser: argparse.ArgumentParser) -> None:
    """`--type`, and the options that load a schema."""
    add = parser.add_argument_group("choosing the schema").add_argument
    add("-t", "--type", metavar="NAME", help="a full name, a short name, or module:Class")
    add("--proto", action="append", default=[], metavar="FILE", help="a .proto file; may repeat")
    add("-I", dest="include", action="append", default=[], metavar="DIR", help="where imports are")
    add("--descriptor-set", metavar="FILE", help="a FileDescriptorSet, in the place of --proto")


def add_reading_options(
    parser: argparse.ArgumentParser, own_schemas: bool = True, streams: bool = False
) -> None:
    """The options of a command that reads messages in any format."""
    add = _reading_group(parser, FILE_FORMATS, streams).add_argument
    add("--ignore-unknown", action="store_true", help="skip names that the schema lacks")
    add("--max-depth", type=natural, default=MAX_DEPTH, metavar="N", help="default: %(default)s")
    if own_schemas:
        add_schema_options(parser)
    else:
        add("-t", "--type", metavar="NAME", help="default: the type that fits best")


def add_binary_options(parser: argparse.ArgumentParser) -> None:
    """The options of a command that reads only binary, as one message or as a stream."""
    _reading_group(parser, ("binary", *PASTED_FORMATS), streams=True)


def _reading_group(
    parser: argparse.ArgumentParser, formats: tuple[str, ...], streams: bool
) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("reading")
    add = group.add_argument
    add("--from", dest="format", choices=formats, help="default: by name, else by content")
    if streams:
        add("--framing", choices=FRAMINGS, help="of a stream; a TFRecord needs none")
        add("--skip-damaged", action="store_true", help="go on after a bad record, and exit with 1")
    add(
        "--skip-bytes",
        type=natural,
        default=0,
        metavar="N",
        help="drop a header before each message",
    )
    add(
        "--force", action="store_true", help="read it as given, though it looks like something else"
    )
    add("--max-size", type=natural, default=MAX_SIZE, metavar="BYTES", help="default: 2 GiB")
    return group


def natural(text: str) -> int:
    """An argument that is a whole number, from 0 up."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, found {text!r}")
    return int(text)


def schema_options(arguments: argparse.Namespace) -> tuple[type[Message] | None, Types | None]:
    """The class and the registry that the options name. A command may lack any of them."""
    option = vars(arguments).get
    return chosen_schema(
        option("type"), None, option("proto", ()), option("include", ()), option("descriptor_set")
    )


def reading_options(arguments: argparse.Namespace) -> tuple[type[Message] | None, ReadOptions]:
    """The class and the rest of what `add_reading_options` or `add_binary_options` ask for."""
    option = vars(arguments).get
    cls, registry = schema_options(arguments)

    def note_damage(error: PywireError) -> None:
        error.advice = []
        note(f"skipped: {error}")
        arguments.status = 1

    return cls, ReadOptions(
        format=arguments.format,
        framing=option("framing"),
        skip_bytes=arguments.skip_bytes,
        force=arguments.force,
        ignore_unknown=option("ignore_unknown", False),
        registry=registry,
        max_depth=option("max_depth", MAX_DEPTH),
        max_size=arguments.max_size,
        on_damage=note_damage if option("skip_damaged") else None,
        on_guess=lambda name, guessed: note(f"reading {name} as {full_name(guessed)}"),
    )
