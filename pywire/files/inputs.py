"""An open input file, and the decision whether it holds one message or a stream of records."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from pywire.errors import Advice, DecodeError, PywireError, WrongFileError
from pywire.files.diagnosis import sniffing
from pywire.files.diagnosis.framing_trials import find_framing, try_framing
from pywire.files.diagnosis.refusals import refuse_other_framing
from pywire.files.document import Document
from pywire.files.errors import errors_in_file
from pywire.files.framing.binary_records import is_tfrecord
from pywire.files.framing.records import Record, naming_file, read_records
from pywire.files.framing.text_records import split_text
from pywire.files.kinds import (
    JSON_LINES,
    PASTED_FORMATS,
    Compression,
    Format,
    Framing,
    PastedFormat,
    kind_of_name,
    split_format,
)
from pywire.files.options import ReadOptions
from pywire.files.paths import (
    NEEDS_BINARY_MODE,
    PathOrFile,
    is_text_file,
    model_file,
    name_of,
    regular_file,
)
from pywire.files.raw_bytes.chunks import CHUNK, Chunks, slices
from pywire.files.raw_bytes.compression import GZIP_MAGIC
from pywire.files.raw_bytes.sources import decode_pasted_text, decompressed, open_chunks
from pywire.files.streams import records_of, split_runs
from pywire.model.message import Message


@contextmanager
def open_input(source: PathOrFile, options: ReadOptions, progress: bool = False) -> Iterator[Input]:
    """Open a path, a SavedModel folder or an open file. Errors in the block get its name."""
    source = model_file(source)
    name = name_of(source, allow_text=True)
    with errors_in_file(name), open_chunks(source, progress=progress) as chunks:
        yield Input(chunks, source, options)


class Input:
    """The content of a file, decompressed, together with the caller's options.

    The content is a stream if a framing is given, if a checksum proves that it is a TFRecord file,
    or if it is text or JSON with several records. Any other framing is never assumed, though an
    error may suggest it.
    """

    def __init__(self, stored: Chunks, source: PathOrFile, options: ReadOptions) -> None:
        self.source = source
        self.name = name = name_of(source, allow_text=True)
        self.options = options
        self.kind = kind_of_name(name)
        self.on_damage = naming_file(options.on_damage, name)
        self.may_map = options.select is not None
        """Whether to map a large binary file into memory with `mmap`, instead of reading it."""
        self.chunks = decompressed(stored, name, options.framing)
        self.compression: Compression | None = None
        if self.chunks is not stored:
            self.compression = "gzip" if stored.head.startswith(GZIP_MAGIC) else "zlib"
        format = options.format
        # Binary under a name such as `a.hex` is still binary.
        is_named_as_pasted = not format and self.kind.format in PASTED_FORMATS
        if is_named_as_pasted and sniffing.is_printable(self.chunks.look(CHUNK)):
            format = self.kind.format
        self.given_format: Format | None = None
        """The format of the messages, if it was given."""
        self.pasted: PastedFormat | None = None
        if format:
            self.given_format, self.pasted = split_format(format)
        if self.pasted:
            self.chunks = decode_pasted_text(self.chunks, self.pasted, options.max_size)

    @cached_property
    def is_live(self) -> bool:
        """Whether a read may have to wait for data, as with a pipe or a socket."""
        is_in_memory = self.pasted or isinstance(self.source, (io.BytesIO, io.StringIO))
        return not (is_in_memory or regular_file(self.source))

    @cached_property
    def head(self) -> bytes:
        """The start of the content. From a pipe, only enough is read to recognise a stream."""
        if not self.is_live:
            return self.chunks.look(CHUNK)
        head = self.chunks.look(1)
        while head and len(head) < CHUNK and not self._is_surely_stream(head):
            longer = self.chunks.look(len(head) + 1)
            if len(longer) == len(head):
                break
            head = longer
        return head

    @property
    def is_whole(self) -> bool:
        """Whether `head` is all of the content."""
        return len(self.head) < CHUNK and self.chunks.has_ended

    @cached_property
    def format(self) -> Format:
        """The format of a stream, or the likeliest format of one message."""
        if self._is_tfrecord():
            return "binary"
        if format := self.given_format or self.kind.read_as:
            return format
        format = sniffing.possible_formats(self.head)[-1]
        if format == "text" and self.options.framing and not sniffing.opens_with_heading(self.head):
            return "binary"
        return format

    @cached_property
    def framing(self) -> Framing | None:
        """The framing of a binary stream."""
        if self._is_tfrecord():
            return "tfrecord"
        return self.options.framing if self.format == "binary" else None

    @cached_property
    def is_stream(self) -> bool:
        """Whether the content is a stream of records, and not a single message."""
        if self.options.framing or self.framing:
            return True
        if self.format == "binary":
            return False
        if self.kind is JSON_LINES and self.format == "json":
            return True
        if sniffing.holds_records(self.head, self.format):
            return True
        if len(self.head) < CHUNK:
            return False
        data = self.document.data  # The first record may be longer than the head.
        self.chunks = Chunks(slices(data))
        return sniffing.holds_records(data, self.format)

    @cached_property
    def document(self) -> Document:
        """The whole content, taken as a single message."""
        max_size, is_path = self.options.max_size, isinstance(self.source, (str, os.PathLike))
        if self.may_map and is_path and not self.options.skip_bytes and self._is_surely_binary():
            data = self.chunks.mapped(max_size)
        else:
            data = self._without_header(self.chunks.whole(max_size))
        return Document(data, self.name, self.given_format, self.options)

    def records(self, cls: type[Message]) -> Iterator[Record]:
        """The records of a stream.

        This raises if they seem to have another framing than the given one.
        """
        options = self.options
        if not self.framing:
            self._check_text_stream()
            return split_text(self.chunks, self.format, options.max_size)
        self.refuse_text_mode()
        if not (options.force or is_tfrecord(self.head)):
            head = Document(self.head, "", self.given_format, options)
            refuse_other_framing(head, self.is_whole, self.framing, cls)
        runs = split_runs(self.chunks, self.framing, options.max_size, self.on_damage)
        return self._without_headers(records_of(runs)) if options.skip_bytes else records_of(runs)

    def record_document(self, content: bytes) -> Document:
        """Return the content of one record as a `Document`, so that types can be tried on it."""
        return Document(content, "", self.format, self.options)

    def refuse_text_mode(self) -> None:
        """Raise if the file is open in text mode, which would change each byte 0x0D in binary."""
        if is_text_file(self.source) and not self.pasted:
            raise WrongFileError(NEEDS_BINARY_MODE)

    def _is_surely_binary(self) -> bool:
        format = self.given_format or self.kind.read_as
        return format in (None, "binary") and not sniffing.is_printable(self.chunks.look(CHUNK))

    def _is_tfrecord(self) -> bool:
        """Whether the content starts as a TFRecord file does, with a length and its checksum.

        An empty file counts as a TFRecord file if it has a name such as `a.tfrecord`.
        """
        if self.given_format not in (None, "binary"):
            return False
        return is_tfrecord(self.head) if self.head else bool(self.kind.framing)

    def _is_surely_stream(self, head: bytes) -> bool:
        """Whether the bytes so far show a stream, so that there is no need to wait for more."""
        if is_tfrecord(head):
            return True
        format = self.given_format or sniffing.likely_format(head)
        if format == "text" or format == "json":
            is_json_line = format == "json" and head.rstrip(b"\r\n ").endswith(b"}")
            if self.options.framing and is_json_line:  # The caller has said that it is a stream.
                return True
            return sniffing.holds_records(head, format)
        if not self.options.framing:
            return False
        trial = try_framing(head, self.options.framing, Message, self.options, is_whole=False)
        return bool(trial.evidence.unknown) and not trial.evidence.fault

    def _check_text_stream(self) -> None:
        """Raise if a text or JSON stream has `skip_bytes` set, or seems to be binary after all."""
        if self.options.skip_bytes:
            raise PywireError(f"only binary records have a header to skip; these are {self.format}")
        if self.options.force or self.given_format or sniffing.is_printable(self.head):
            return
        if trial := find_framing(self.head, Message, self.options, self.is_whole):
            reason = f"this seems to be binary, in {trial.framing} records"
            raise WrongFileError(reason).advise(Advice("pass {}", format="binary"))

    def _without_header(self, content: bytes) -> bytes:
        size = self.options.skip_bytes
        if len(content) < size:
            raise DecodeError(f"expected a header of {size} bytes to skip, found {len(content)}")
        return content[size:]

    def _without_headers(self, records: Iterator[Record]) -> Iterator[Record]:
        for record, content in read_records(self._without_header, records, self.on_damage):
            yield Record(record.number, record.place + self.options.skip_bytes, content)
