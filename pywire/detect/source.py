"""An input of which it is not yet known whether it holds one message or a stream."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pywire.detect import looks
from pywire.detect.document import Document
from pywire.detect.errors import Advice, OtherContentError
from pywire.detect.evidence import examine
from pywire.detect.framings import find_framing, read_framed
from pywire.detect.mistakes import refuse_other_content
from pywire.files.chunks import CHUNK, joined, peek, spooled
from pywire.files.compression import GZIP_MAGIC, is_compressed
from pywire.files.formats import FileFormat, Format, Reader, split_format
from pywire.files.framing import Framing, OnDamage, Record, is_tfrecord, read_frames
from pywire.files.names import format_of_name, framing_of_name, holds_json_lines
from pywire.files.records import split_text
from pywire.files.sources import decompressed, unspelled
from pywire.files.spellings import Spelling
from pywire.model.message import Message


class Source:
    """The content of a file, with what the user said of it.

    It is a stream if a framing is given, if a checksum proves it a TFRecord, or if it is text or
    JSON with several records. No other framing is ever assumed, only suggested.
    """

    def __init__(
        self,
        chunks: Iterable[bytes],
        name: str,
        reader: Reader,
        format: FileFormat | None = None,
        framing: Framing | None = None,
        force: bool = False,
    ) -> None:
        self.name = name
        self.reader = reader
        self.force = force
        self._document: Document | None = None
        self.given: Format | None = None
        self.spelling: Spelling | None = None
        if format:
            self.given, self.spelling = split_format(format)
        start, chunks = peek(chunks, len(GZIP_MAGIC))
        self._join = spooled if is_compressed(start, expect_zlib=True) else joined
        chunks = decompressed(chunks, name, None if self.spelling else framing)
        if self.spelling:
            chunks = unspelled(chunks, self.spelling, reader.max_size)
        self.head, self.chunks = peek(chunks, CHUNK)
        self.format = self.given or format_of_name(name) or self._format_of_head(framing)
        self.framing = framing if self.format == "binary" else None
        """The framing of a binary stream."""
        if self.given in (None, "binary") and self._is_tfrecord():
            self.format, self.framing = "binary", "tfrecord"
        self.is_stream = bool(
            framing
            or self.framing
            or (holds_json_lines(name) and self.format == "json")
            or looks.holds_records(self.head, self.format)
        )
        if not self.is_stream and self.format != "binary" and len(self.head) >= CHUNK:
            self.chunks = iter([data := self.document().data])  # The first record may be long.
            self.is_stream = looks.holds_records(data, self.format)

    def document(self) -> Document:
        """All of the content, as that of one message."""
        if self._document is None:
            data = self._join(self.chunks, self.reader.max_size)
            self._document = Document(data, self.name, self.given, self.reader, self.force)
        return self._document

    def records(self, cls: type[Message], on_damage: OnDamage | None = None) -> Iterator[Record]:
        """The records of a stream, unless they seem to be framed otherwise than was said."""
        if not self.framing:
            self._refuse_binary()
            return split_text(self.chunks, self.format, self.reader.max_size)
        if not (self.force or is_tfrecord(self.head)):
            self._confirm(self.framing, cls)
        return read_frames(self.chunks, self.framing, self.reader.max_size, on_damage)

    def record_document(self, content: bytes) -> Document:
        """One of those records."""
        return Document(content, "", self.format, self.reader, self.force)

    def _format_of_head(self, framing: Framing | None) -> Format:
        format = looks.possible_formats(self.head)[-1]
        if format == "text" and framing and not looks.opens_with_heading(self.head):
            return "binary"
        return format

    def _is_tfrecord(self) -> bool:
        """An empty file has no checksum, so there the name decides."""
        return is_tfrecord(self.head) if self.head else bool(framing_of_name(self.name))

    def _confirm(self, framing: Framing, cls: type[Message]) -> None:
        is_whole = len(self.head) < CHUNK
        own = read_framed(self.head, framing, cls, self.reader, is_whole)
        best = find_framing(self.head, cls, self.reader, is_whole)
        # Zeros alone are empty records in any framing.
        if best and (own.evidence.fault or (best.records < own.records and any(self.head))):
            reason = f"this seems to be a stream of {best.framing} records, not of {framing} ones"
            raise OtherContentError(reason, [Advice("framing", best.framing), Advice("force")])
        if not own.evidence.is_clean and is_whole and examine(cls, self.head).is_clean:
            reason = f"this seems to be one message, not a stream of {framing} records"
            raise OtherContentError(reason, [Advice("no framing"), Advice("force")])
        if own.evidence.fault and own.records <= 1:
            document = Document(self.head, "", self.given, self.reader)
            refuse_other_content(document, cls, own.evidence)

    def _refuse_binary(self) -> None:
        if self.force or self.given or looks.is_printable(self.head):
            return
        if framed := find_framing(self.head, Message, self.reader, len(self.head) < CHUNK):
            reason = f"this seems to be binary, in {framed.framing} records"
            raise OtherContentError(reason, [Advice("format", "binary")])
