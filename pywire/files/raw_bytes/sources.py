"""From a path or an open file to its content, with any compression undone."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, cast

from pywire.binary.mapped import MappedFile
from pywire.errors import DecodeError, PywireError, WrongFileError
from pywire.files.framing.binary_records import TFRECORD_HEADER, is_tfrecord
from pywire.files.kinds import (
    PARQUET,
    Framing,
    PastedFormat,
    compression_of_name,
    foreign_kind_of,
    kind_of_name,
)
from pywire.files.paths import (
    NEEDS_BINARY_MODE,
    PathOrFile,
    is_text_file,
    is_unwrapped_file,
    name_of,
    regular_file,
)
from pywire.files.raw_bytes.chunks import CHUNK, Chunks, slices
from pywire.files.raw_bytes.compression import (
    GZIP_MAGIC,
    could_start_zlib,
    has_zlib_header,
    inflated,
    inflates,
)
from pywire.files.raw_bytes.pasted import read_pasted
from pywire.files.raw_bytes.progress import reading_bar
from pywire.source import source_text
from pywire.wire.limits import too_large

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_ZLIB_TRIAL = 4096
"""Data counts as zlib if this many bytes of it decompress without an error."""
_ZLIB_TRIAL_IN_STREAM = 121
"""In a stream of records, data counts as zlib if this many bytes decompress without an error.

zlib data usually starts with the byte 0x78, or 120. An uncompressed stream starts with the same
byte if that byte is the length of a first record of 120 bytes. The test reads only the length and
that record, 121 bytes in all, because waiting for more could block on a socket.
"""
_NOT_BLOCKING = (
    "this file does not wait for its data; read the bytes as they arrive, and feed them to a "
    "pywire.StreamDecoder"
)


@contextmanager
def open_chunks(
    source: PathOrFile, exact: bool = False, progress: bool = False
) -> Iterator[Chunks]:
    """Open a file, and give its bytes as they are stored. A file that was open already stays open.

    With `exact`, no more bytes are taken from the file than the reader says that it wants.
    """
    with ExitStack() as stack:
        on_read = None
        if progress:
            on_read = stack.enter_context(reading_bar(name_of(source, allow_text=True)))
        if isinstance(source, (str, os.PathLike)):
            yield _FileChunks(stack.enter_context(open(source, "rb")), exact, on_read)
        elif is_text_file(source):
            yield Chunks(_encoded_text(source))
        else:
            yield _FileChunks(source, exact, on_read)


def decompressed(chunks: Chunks, name: str, framing: Framing | None = None) -> Chunks:
    """Return `chunks` decompressed if they are gzip or zlib, and otherwise `chunks` itself.

    The offsets in later errors count the decompressed bytes.
    """
    framing = framing or kind_of_name(name).framing
    if _is_compressed(chunks, name, framing):
        return Chunks(inflated(chunks))
    refuse_lfs_pointer(chunks.head)
    return chunks


def decode_pasted_text(chunks: Chunks, format: PastedFormat, max_size: int) -> Chunks:
    """Return the bytes that text such as hex stands for, decompressed if they are gzip or zlib."""
    text = source_text(chunks.whole(max_size), max_size)
    return decompressed(Chunks(slices(read_pasted(text, format, max_size))), "")


def refuse_lfs_pointer(head: bytes) -> None:
    """Raise if `head` is the placeholder that a clone without Git LFS has for a large file."""
    if head.removeprefix(b"\xef\xbb\xbf").startswith(_LFS_POINTER):
        raise WrongFileError("this is a Git LFS pointer; run `git lfs pull` to get the file itself")


def refuse_non_protobuf(data: bytes) -> None:
    """Raise if data has the signature of a format that is not protobuf."""
    if kind := foreign_kind_of(data):
        reason = f"this is not protobuf: it is {kind.description}"
        if kind.program:
            reason += f"; decompress it first, as in `{kind.program} -dc FILE | pywire convert -`"
        elif kind is PARQUET:
            reason += "; `pywire convert` can turn its rows into messages"
        raise WrongFileError(reason)


def _is_compressed(chunks: Chunks, name: str, framing: Framing | None) -> bool:
    """Whether the data is gzip or zlib.

    `framing` says how the records of a stream are separated. If it is given, this function reads
    no byte past the first record, since waiting for more bytes could block on a socket.
    """
    head = chunks.look(1)
    if not head or not (head[0] == GZIP_MAGIC[0] or could_start_zlib(head[0])):
        return False
    has_long_header = framing in (None, "tfrecord")
    head = chunks.look(TFRECORD_HEADER if has_long_header else len(GZIP_MAGIC))
    if is_tfrecord(head):  # The length of a TFRecord can look like the start of gzip or zlib.
        return False
    if not has_zlib_header(head):
        return head.startswith(GZIP_MAGIC) and not _is_little_endian_length(chunks, framing)
    if framing in ("grpc", "tfrecord") or compression_of_name(name) == "zlib":
        return True
    if framing:
        return inflates(chunks.look(1 + head[0])[:_ZLIB_TRIAL], _ZLIB_TRIAL_IN_STREAM)
    return inflates(chunks.look(_ZLIB_TRIAL)[:_ZLIB_TRIAL], _ZLIB_TRIAL)


def _is_little_endian_length(chunks: Chunks, framing: Framing | None) -> bool:
    """Whether the first bytes, which look like the start of gzip, are really a record's length.

    The framing `length32le` writes a length of 4 bytes before each record. The length 559,903 is
    `1f 8b 08 00`, and gzip data can start with the same bytes. So try to decompress the data, and
    take the bytes for a length if that fails.
    """
    return framing == "length32le" and not inflates(chunks.look(_ZLIB_TRIAL)[:_ZLIB_TRIAL], 0)


def _encoded_text(file: Any) -> Iterator[bytes]:
    try:
        for line in file:
            yield line.encode(errors="surrogatepass")
    except UnicodeDecodeError as error:
        raise WrongFileError(f"expected {error.encoding.upper()}; {NEEDS_BINARY_MODE}") from None


class _FileChunks(Chunks):
    def __init__(self, file: Any, exact: bool, on_read: Callable[[int], object] | None) -> None:
        super().__init__()
        self._file = file
        self._exact = exact
        self._on_read = on_read
        # `read1` returns what has arrived, where `read` would wait for a full chunk.
        self._read_some = getattr(file, "read1", file.read)

    def whole(self, max_size: int) -> bytes:
        """Return all the bytes. A file on disk or in memory is read in one call, to save a copy."""
        file = self._file
        status = regular_file(file) if is_unwrapped_file(file) else None
        if not (status or type(file) is io.BytesIO):
            return super().whole(max_size)
        start = file.tell() - len(self.head)
        size = (status.st_size if status else file.seek(0, os.SEEK_END)) - start
        if size > max_size:
            raise DecodeError(too_large(size, max_size))
        file.seek(start)
        self.head, self.has_ended = b"", True
        data: bytes = file.read()
        return data

    def mapped(self, max_size: int) -> bytes:
        status = regular_file(self._file) if is_unwrapped_file(self._file) else None
        is_large = status and CHUNK < status.st_size <= max_size
        if is_large and self._file.tell() == len(self.head):  # No byte has been taken yet.
            with suppress(OSError):  # Some file systems cannot map a file.
                return cast("bytes", MappedFile.of(self._file))
        return self.whole(max_size)

    def _read(self, wanted: int) -> bytes:
        try:
            chunk = self._read_some(min(wanted, CHUNK) if wanted and self._exact else CHUNK)
            # `read1` returns b"" both at the end and if a non-blocking file has no data yet.
            # `read` tells the two apart, since it returns `None` in the second case.
            if chunk == b"" and isinstance(self._file, io.BufferedIOBase):
                chunk = b"" if self._file.isatty() else self._file.read(1)
        except BlockingIOError:
            chunk = None
        if chunk is None or hasattr(chunk, "__await__"):
            if hasattr(chunk, "close"):  # Python would warn of a coroutine that never ran.
                chunk.close()
            raise PywireError(_NOT_BLOCKING)
        if self._on_read:
            self._on_read(len(chunk))
        return bytes(chunk)
