"""The options that choose a schema and a format, and the reading of inputs by them."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple, TypeVar

import pywire
from pywire.catalog import candidates, find_class
from pywire.cli.terminal import note
from pywire.detect.document import Document, Reading
from pywire.detect.errors import Advice, UndetectedTypeError
from pywire.detect.mistakes import refuse_unless_binary
from pywire.detect.source import Source
from pywire.detect.types import detect, detect_records, name_better_types, read_as
from pywire.documents import model_file
from pywire.errors import DecodeError, ParseError, PywireError, SchemaError
from pywire.files.chunks import CHUNK, joined, look_ahead
from pywire.files.formats import FILE_FORMATS, Reader
from pywire.files.framing import FRAMINGS, Framing, Record
from pywire.files.progress import with_progress
from pywire.files.records import read_records
from pywire.files.sources import decompressed, opened, refuse_large_file
from pywire.files.spellings import SPELLINGS
from pywire.model.message import Message
from pywire.model.registry import Registry
from pywire.wire import MAX_DEPTH, MAX_SIZE

M = TypeVar("M", bound=Message)

_SAMPLED_RECORDS = 20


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
    _reading_group(parser, ("binary", *SPELLINGS), streams=True)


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
        "--force", action="store_true", help="read it as given, though it looks like something else"
    )
    add("--max-size", type=natural, default=MAX_SIZE, metavar="BYTES", help="default: 2 GiB")
    return group


def natural(text: str) -> int:
    """An argument that is a whole number, from 0 up."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, found {text!r}")
    return int(text)


def stored_chunks(name: str) -> AbstractContextManager[Iterator[bytes]]:
    """The bytes of a file or, for `-`, of standard input, as they are."""
    return opened(sys.stdin.buffer if name == "-" else name)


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
    with blaming(name), stored_chunks(name) as chunks:
        return joined(decompressed(chunks, name), max_size)


class TypedRecords(NamedTuple):
    """A stream whose type is known."""

    cls: type[Message]
    records: Iterator[Record]
    read: Callable[[bytes], Message]
    """Makes the message of one record's content, and raises for a misfit."""


class Schemas:
    """What the options of `add_schema_options` ask for. A command may lack any of them."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        option = vars(arguments).get
        self.registry: Registry | None = None
        if option("proto") and option("descriptor_set"):
            raise SchemaError("give --proto or --descriptor-set, not both")
        if option("proto"):
            self.registry = pywire.load_proto(*arguments.proto, include=arguments.include)
        elif option("descriptor_set"):
            self.registry = pywire.load_descriptor_set(arguments.descriptor_set)
        self.cls = find_class(arguments.type, self.registry) if option("type") else None


class Inputs(Schemas):
    """What the options of `add_reading_options` or `add_binary_options` ask for."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(arguments)
        option = vars(arguments).get
        self.arguments = arguments
        self.format = arguments.format
        self.framing: Framing | None = option("framing")
        self.reader = Reader(
            option("ignore_unknown", False),
            self.registry,
            option("max_depth", MAX_DEPTH),
            arguments.max_size,
        )

    @contextmanager
    def source(self, name: str, output: str = "-") -> Iterator[Source]:
        """An input that may hold one message or a stream. An error in the block will name it."""
        name = model_file(name)
        with blaming(name), stored_chunks(name) as chunks:
            if output != "-" or not sys.stdout.isatty():  # Or output would run through the bar.
                chunks = with_progress(chunks, name)
            force = self.arguments.force
            source = Source(chunks, name, self.reader, self.format, self.framing, force)
            if not source.is_stream:
                refuse_large_file(name, self.reader.max_size)
            yield source

    def document(self, name: str) -> Document:
        """An input that should hold one message."""
        with self.source(name) as source:
            return source.document()

    def message(self, document: Document, cls: type[Message] | None = None) -> Message:
        """Its message, of the type that the options, the caller, its header or its content tell."""
        with blaming(document.name):
            if cls := self.cls or cls or self._declared(document):
                return self.read_as(document, cls)
            message = self.read_as(document, detect(document, candidates(self.registry)))
        _note_type(document.name, type(message))
        return message

    def read_as(self, document: Document, cls: type[M]) -> M:
        """Its message, of this type whatever the options say."""
        with blaming(document.name):
            return read_as(document, cls, lambda: candidates(self.registry))

    def readings(self, source: Source, cls: type[Message] | None = None) -> Iterator[Reading]:
        """The one message of a source, or those of its records, with what each was read from."""
        if not source.is_stream:
            document = source.document()
            yield document.reading(type(self.message(document, cls)))
            return
        _, records, read = self._stream(source, cls)
        yield from read_records(read, records, self.on_damage(source))

    def typed_records(self, source: Source, cls: type[Message] | None = None) -> TypedRecords:
        """The records of a stream, and their type, which the first of them may have to tell."""
        cls, records, read = self._stream(source, cls)
        return TypedRecords(cls, records, lambda content: read(content).message)

    def binary_records(self, source: Source) -> Iterator[Record]:
        """The records of a source that must be binary. One message counts as one record."""
        if source.framing:
            return source.records(Message, self.on_damage(source))
        document = source.document()
        refuse_unless_binary(document)
        return iter([Record(0, 0, document.data)])

    def on_damage(self, source: Source) -> Callable[[PywireError], None] | None:
        """What `--skip-damaged` does with the error of a record, if it was given."""

        def report(error: PywireError) -> None:
            error.file = _called(source.name)
            note(f"skipped: {error}")
            self.arguments.status = 1

        return report if self.arguments.skip_damaged else None

    def _stream(
        self, source: Source, cls: type[Message] | None
    ) -> tuple[type[Message], Iterator[Record], Callable[[bytes], Reading]]:
        cls = self.cls or cls
        records = source.records(cls or Message, self.on_damage(source))
        first, records = look_ahead(records, 1 if cls else CHUNK, _weight)
        chosen = cls or self._type_of_records(source, first)

        def read(content: bytes) -> Reading:
            document = source.record_document(content)
            try:
                document.read(chosen)
            except (DecodeError, ParseError) as error:
                if content is first[0].content:
                    name_better_types(error, document, chosen, candidates(self.registry))
                raise
            return document.reading(chosen)

        return chosen, records, read

    def _declared(self, document: Document) -> type[Message] | None:
        name = document.declared_type()
        return find_class(name, self.registry) if name else None

    def _type_of_records(self, source: Source, first: list[Record]) -> type[Message]:
        if not first:
            return Message
        documents = [source.record_document(record.content) for record in first]
        if cls := self._declared(documents[0]):
            return cls
        try:
            cls = detect_records(documents, candidates(self.registry))
        except UndetectedTypeError as error:
            if source.framing not in (None, "tfrecord"):
                error.advice.append(Advice("no framing"))
            raise
        _note_type(source.name, cls)
        return cls


def _weight(record: Record) -> int:
    """The sample ends after `CHUNK` bytes, or after some records however small they are."""
    return max(len(record.content), CHUNK // _SAMPLED_RECORDS + 1)


def _note_type(name: str, cls: type[Message]) -> None:
    note(f"reading {_called(name)} as {pywire.full_name(cls)}")


def _called(name: str) -> str:
    return "standard input" if name == "-" else name
