"""The steps of a conversion: open each input, choose the form of the output, and write it."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial as bind
from itertools import chain
from typing import Any, NamedTuple

from pywire.binary.writer import encode
from pywire.conversion import overwrite_checks
from pywire.errors import Advice, EncodeError, PywireError, UnknownFieldsError, printable
from pywire.files.element_streams import element_input, elements_of
from pywire.files.framing.binary_records import frame_payload
from pywire.files.framing.records import Record
from pywire.files.framing.text_records import RECORD_HEADING
from pywire.files.inputs import open_input
from pywire.files.kinds import (
    BINARY,
    JSON_LINES,
    PARQUET,
    TFRECORD,
    UNKNOWN,
    FileFormat,
    Format,
    Framing,
    kind_of_name,
    split_format,
    suffix_of,
)
from pywire.files.options import ReadOptions
from pywire.files.outputs import (
    implied_format,
    is_terminal,
    output_kind,
    protobuf_kind,
    refuse_terminal,
)
from pywire.files.paths import (
    FilePath,
    PathOrFile,
    is_same_file,
    name_of,
    regular_file,
)
from pywire.files.reading import TypedInput, advise_fuller_type, binary_input, typed_input
from pywire.files.saved_models import refuse_incomplete_folder
from pywire.files.writing import WriteOptions, write_in_format, write_message
from pywire.model.message import Message
from pywire.text.raw import raw_text


class _OpenInput(NamedTuple):
    """One input, open and ready to give its records."""

    typed: TypedInput
    framing: Framing | None = None
    is_table: bool = False


@dataclass
class Pipeline:
    """One run of `convert`. Most fields are the arguments of that function."""

    files: list[PathOrFile]
    target: PathOrFile
    cls: type[Message] | None
    to: FileFormat | None
    raw: bool
    each: str | None
    limit: int | None
    """How many more records are wanted."""
    reading: ReadOptions
    writing: WriteOptions
    folder: FilePath | None
    """The folder of a SavedModel, if the caller named one as the output."""
    parquet: dict[str, Any]
    """The options for Parquet output that were given."""
    feature_kinds: dict[str, str] = field(default_factory=dict)
    """The kind of each feature in the Parquet files that have been read."""

    def run(self) -> None:
        """Check the options against the output, and then convert every input."""
        is_table = output_kind(self.target) is PARQUET and not (self.to or self.raw)
        if not is_table:
            protobuf_kind(self.target)  # This raises for a name such as `a.csv`.
            if self.parquet:
                raise PywireError("an option for Parquet was given, but the output is not Parquet")
        is_part = self.each or self.reading.select or self.limit is not None
        is_lossy = bool(self.raw or is_part or self.reading.skip_bytes)
        overwrite_checks.refuse_lossy_overwrite(self.files, self.target, is_lossy)
        with closing(self._open_inputs()) as opened:
            first = next(opened)
            sources = chain([first], opened)
            format = "binary" if is_table else self._format(first)
            self._check_json_options(format)
            if format == "binary":
                refuse_terminal(self.target)
            if is_table:
                from pywire.conversion.parquet import write_rows  # It needs the `tables` extra.

                inputs = (source.typed for source in sources)
                write_rows(
                    inputs, self.target, self.reading, self.writing.drop_unknown, **self.parquet
                )
                return
            chunks = self._chunks(sources, split_format(format)[0], self._framing(first, format))
            is_live = not all(map(regular_file, self.files))
            write_in_format(chunks, self.target, format, flush=is_live)

    def _open_inputs(self) -> Generator[_OpenInput, None, None]:
        """Open and yield each input in turn.

        The first input that has a record decides the message type for the inputs after it.
        """
        for file in self.files:
            with self._opened(file) as source:
                typed = source.typed
                # With `each`, `typed.cls` is the type of the elements, and `_opened` has already
                # set `self.cls` to the type of the whole file.
                if typed.cls is not Message and not self.each:
                    self.cls = typed.cls
                if is_same_file(file, self.target) and not self.reading.force:
                    typed = overwrite_checks.refusing_comments(typed)
                if self.limit is not None:
                    typed = typed._replace(records=self._limited(typed.records))
                yield source._replace(typed=typed)
            if self.limit == 0:
                return

    @contextmanager
    def _opened(self, file: PathOrFile) -> Iterator[_OpenInput]:
        """Open one input, ready to give its records.

        With `raw`, each record is read as a string of text instead of as a message. With `each`,
        the records are the elements found at that field path.
        """
        name = name_of(file, allow_text=True)
        if kind_of_name(name) is PARQUET and not self.reading.format:
            if self.raw or self.reading.skip_bytes:
                raise PywireError("raw output and skipping bytes do not apply to a Parquet file")
            from pywire.conversion.parquet import read_rows  # It needs the `tables` extra.

            reading = replace(self.reading, select=None) if self.each else self.reading
            rows = read_rows(
                name, self.cls, self.target, reading, self.writing.partial, self.feature_kinds
            )
            if self.each:
                self.cls, rows = rows.cls, elements_of(rows, self.each, self.reading)
            yield _OpenInput(rows, is_table=not self.each)
            return
        # On a terminal, the output would run through a progress bar.
        with open_input(file, self.reading, progress=not is_terminal(self.target)) as input:
            overwrite_checks.refuse_empty_pipe(input, self.target)
            if self.raw:
                typed = binary_input(input, bind(raw_text, utf8=self.writing.utf8))
            elif self.each:
                cls, typed = element_input(input, self.cls, self.each)
                self.cls = None if cls is Message else cls
                if "[" in self.each:
                    typed = typed._replace(records=_at_least_one(typed.records, self.each))
            else:
                typed = typed_input(input, self.cls)
            yield _OpenInput(typed, input.framing)

    def _limited(self, records: Iterator[Record]) -> Iterator[Record]:
        """Yield records up to the limit. Never read one more, since a pipe might not send it."""
        while self.limit and (record := next(records, None)):
            self.limit -= 1
            yield record

    def _format(self, first: _OpenInput) -> FileFormat:
        """Return the output's format, from the options, the output's name or the first input."""
        if self.raw:
            kind = output_kind(self.target)
            if (self.to or kind.format or "text") != "text" or kind in (BINARY, TFRECORD):
                raise PywireError("raw output is text; print it, or name a file such as out.txt")
            return "text"
        if format := self.to or implied_format(self.target):
            return format
        # If both files have the same unknown suffix, as in `a.x` to `b.x`, keep the input's format.
        name = name_of(self.target, allow_text=True)
        has_unknown_suffix = suffix_of(name) and output_kind(self.target) is UNKNOWN
        if (
            has_unknown_suffix
            and suffix_of(name) == suffix_of(first.typed.name)
            and not first.framing
        ):
            return self.reading.format or first.typed.format
        return "binary"

    def _check_json_options(self, format: FileFormat) -> None:
        writing = self.writing
        has_json_option = writing.include_defaults or writing.proto_names or writing.enum_numbers
        if has_json_option and format != "json":
            error = PywireError("an option for JSON was given, but the output is not JSON")
            raise error.advise(Advice("pass {}", to="json"))

    def _framing(self, first: _OpenInput, format: FileFormat) -> Framing | None:
        """Return how the records of the output are separated, or `None` if it is one message.

        For a stream in text or JSON the result is "delimited", which there only means that the
        output is a stream of records.
        """
        kind = output_kind(self.target)
        is_stream = first.typed.is_stream or len(self.files) > 1
        if self.limit == 0 and not is_stream:
            raise PywireError("this is one message, so a limit of 0 leaves nothing to write")
        if format in ("text", "json"):
            return "delimited" if is_stream or kind is JSON_LINES else None
        framing = kind.framing or self.reading.framing or first.framing
        if framing or not is_stream:
            return framing
        if kind_of_name(first.typed.name) is JSON_LINES:
            return "delimited"
        error = PywireError("the output is a stream of records")
        raise error.advise(Advice("choose how to frame them with {}", framing=None))

    def _chunks(
        self, sources: Iterable[_OpenInput], format: Format, framing: Framing | None
    ) -> Iterator[bytes]:
        """Yield the bytes of the output, one record at a time.

        In text, each record has a heading with its number. Skipped records are counted too.
        """
        count = 0
        for source in sources:
            first = count
            for number, content in self._contents(source, format, one_line=bool(framing)):
                count = first + number + 1
                if framing and format == "binary":
                    yield frame_payload(content, framing)
                elif framing and format == "text":
                    yield RECORD_HEADING.format(count - 1).encode() + content
                else:
                    yield content

    def _contents(
        self, source: _OpenInput, format: Format, one_line: bool
    ) -> Iterator[tuple[int, bytes]]:
        """Yield the number of each record of one input, and the record's content in `format`."""
        typed, writing = source.typed, self.writing
        if format == "text":  # Like protoc, the command prints an `Any` as a URL and bytes.
            writing = replace(writing, registry=None)
        # From binary to binary, copy the bytes unless an option changes them. A copy is right even
        # if the message type is wrong.
        is_change = (
            writing.deterministic
            or writing.drop_unknown
            or self.reading.force
            or self.reading.select
        )
        is_copy = typed.format == format == "binary" and not is_change
        with typed.placing_errors():
            if is_copy and source.is_table and not self.folder:  # `read_rows` checked these.
                yield from ((record.number, record.content) for record in typed.records)
                return
            for record, message in typed.messages():
                try:
                    if self.raw:
                        content = message.encode()
                    elif not is_copy:
                        content = write_message(message, format, writing, one_line)
                    else:
                        content = record.content
                        if not writing.partial:  # This raises if a required field is unset.
                            encode(message, max_depth=writing.max_depth)
                except EncodeError as error:
                    error.record = record.number
                    if isinstance(error, UnknownFieldsError):
                        advise_fuller_type(error, record.content, typed.cls, self.reading)
                    raise
                if self.folder:
                    refuse_incomplete_folder(message, self.folder)
                yield record.number, content


def _at_least_one(records: Iterator[Record], path: str) -> Iterator[Record]:
    """Yield the records, but raise if there are none.

    This is for an `each` path with brackets, where no result probably means a wrong index or key.
    """
    first = next(records, None)
    if first is None:
        raise PywireError(f"there is no element at {printable(path)}")
    yield first
    yield from records
