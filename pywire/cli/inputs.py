"""The options that choose a schema and a format, and the reading of inputs by them."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import BinaryIO

import pywire
from pywire.cli.terminal import note
from pywire.errors import PywireError, SchemaError
from pywire.files.catalog import file_types, find_class, own_types
from pywire.files.detection import Fit, detect, read_as, refuse_other_type
from pywire.files.documents import Document
from pywire.files.formats import FORMATS, Reader
from pywire.files.storage import model_file, read_content
from pywire.model.message import Message
from pywire.model.registry import Registry
from pywire.wire import MAX_DEPTH, MAX_SIZE


def add_schema_options(parser: argparse.ArgumentParser) -> None:
    """`--type`, and the options that load a schema."""
    add = parser.add_argument_group("choosing the schema").add_argument
    add("-t", "--type", metavar="NAME", help="a full name, a short name, or module:Class")
    add("--proto", action="append", default=[], metavar="FILE", help="a .proto file; may repeat")
    add("-I", dest="include", action="append", default=[], metavar="DIR", help="where imports are")
    add("--descriptor-set", metavar="FILE", help="a FileDescriptorSet, in the place of --proto")


def add_reading_options(parser: argparse.ArgumentParser, own_schemas: bool = True) -> None:
    """The options of a command that reads messages in any format."""
    add = parser.add_argument_group("reading").add_argument
    add("--from", dest="format", choices=FORMATS, help="default: by name, else by content")
    add("--ignore-unknown", action="store_true", help="skip names that the schema lacks")
    add("--max-depth", type=natural, default=MAX_DEPTH, metavar="N", help="default: %(default)s")
    add("--max-size", type=natural, default=MAX_SIZE, metavar="BYTES", help="default: 2 GiB")
    if own_schemas:
        add_schema_options(parser)
    else:
        add("-t", "--type", metavar="NAME", help="default: the type that fits best")
        parser.set_defaults(proto=[], descriptor_set=None)


def natural(text: str) -> int:
    """An argument that is a whole number, from 0 up."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, found {text!r}")
    return int(text)


@contextmanager
def opened(name: str) -> Iterator[BinaryIO]:
    """A file or, for `-`, standard input."""
    with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
        yield file


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Name the input in any error that names no file yet."""
    try:
        yield
    except PywireError as error:
        error.file = error.file or _called(name)
        raise


def read_bytes(name: str, max_size: int = MAX_SIZE) -> bytes:
    """The content of an input, decompressed."""
    name = model_file(name)
    with blaming(name), opened(name) as file:
        return read_content(file, name, max_size)


class Schemas:
    """What the options of `add_schema_options` ask for."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.registry: Registry | None = None
        if arguments.proto and arguments.descriptor_set:
            raise SchemaError("give --proto or --descriptor-set, not both")
        if arguments.proto:
            self.registry = pywire.load_proto(*arguments.proto, include=arguments.include)
        elif arguments.descriptor_set:
            self.registry = pywire.load_descriptor_set(arguments.descriptor_set)
        if ":" in (arguments.type or ""):
            sys.path.insert(0, os.getcwd())  # As `python -m pywire` would have it.
        self.cls = find_class(arguments.type, self.registry) if arguments.type else None


class Inputs(Schemas):
    """What the options of `add_reading_options` ask for."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(arguments)
        self.format = arguments.format
        self.reader = Reader(
            arguments.ignore_unknown, self.registry, arguments.max_depth, arguments.max_size
        )

    def document(self, name: str) -> Document:
        """An input that should hold one message."""
        name = model_file(name)
        return Document(read_bytes(name, self.reader.max_size), name, self.format, self.reader)

    def message(self, document: Document, cls: type[Message] | None = None) -> Message:
        """Its message, of the type that the options, the caller, its header or its content tell."""
        with blaming(document.name):
            if cls := self.cls or cls or self._declared(document):
                return read_as(document, cls)
            return self._detect([document]).messages[0]

    def stream_type(self, first: list[Document]) -> type[Message]:
        """The type of a stream, by its first records. A faulty one among them must not hide it."""
        if not first:
            return Message
        if cls := self.cls or self._declared(first[0]):
            refuse_other_type(first[0], cls)
            return cls
        with suppress(PywireError):
            return self._detect(first).cls
        return self._detect(first[:1]).cls

    def _declared(self, document: Document) -> type[Message] | None:
        name = document.declared_type()
        return find_class(name, self.registry) if name else None

    def _detect(self, documents: list[Document]) -> Fit:
        fit = detect(documents, own_types(self.registry) if self.registry else file_types())
        note(f"reading {_called(documents[0].name)} as {pywire.full_name(fit.cls)}")
        return fit


def _called(name: str) -> str:
    return "standard input" if name == "-" else name
