"""From a path or an open file to its content, with compression, hex and base64 undone."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

from pywire.errors import DecodeError, PywireError, WrongFileError, shown
from pywire.files.chunks import joined, peek, read_chunks
from pywire.files.compression import GZIP_MAGIC, inflated, is_compressed
from pywire.files.framing import TFRECORD_HEADER, Framing, is_tfrecord
from pywire.files.names import ZLIB_SUFFIXES, framing_of_name
from pywire.files.spellings import Spelling, read_spelled
from pywire.files.storage import Path
from pywire.source import source_text
from pywire.wire.limits import too_large

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def name_of(path_or_file: Path | IO[Any], allow_text: bool = False) -> str:
    """The path, or the name of an open file, which may be empty. Anything else is refused."""
    if isinstance(path_or_file, (str, os.PathLike)):
        return os.fsdecode(path_or_file)
    is_file = hasattr(path_or_file, "read") or hasattr(path_or_file, "write")
    if not is_file or (is_text_file(path_or_file) and not allow_text):
        raise PywireError(f"expected a path or a binary file, found {shown(path_or_file)}")
    return str(getattr(path_or_file, "name", ""))


def is_text_file(file: object) -> bool:
    """Whether an open file is in text mode. Those of `tempfile` are no `TextIOBase`."""
    return hasattr(file, "encoding")


@contextmanager
def opened(path_or_file: Path | IO[Any]) -> Iterator[Iterator[bytes]]:
    """The chunks of a file as they are stored. A file that was open already stays open."""
    if isinstance(path_or_file, (str, os.PathLike)):
        with open(path_or_file, "rb") as file:
            yield read_chunks(file)
    elif is_text_file(path_or_file):
        yield (line.encode(errors="surrogatepass") for line in path_or_file)
    else:
        yield read_chunks(cast("Any", path_or_file))


def refuse_large_file(path: str, max_size: int) -> None:
    """Raise if a file is too large for one message, without reading it."""
    if os.path.isfile(path) and (size := os.path.getsize(path)) > max_size:
        raise DecodeError(too_large(size, max_size))


def decompressed(
    chunks: Iterable[bytes], name: str, framing: Framing | None = None
) -> Iterator[bytes]:
    """The content without its compression, if it has any. Offsets then count these bytes."""
    # A socket may have only one short record for now, so wait for no more than is needed.
    head, chunks = peek(chunks, 1)
    if framing in (None, "tfrecord") or head[:1] == GZIP_MAGIC[:1]:
        head, chunks = peek(chunks, TFRECORD_HEADER)
    refuse_lfs_pointer(head)
    framing = framing or framing_of_name(name)
    expect_zlib = framing in ("grpc", "tfrecord") or name.lower().endswith(ZLIB_SUFFIXES)
    # The length of a TFRecord can look like the start of gzip or zlib.
    is_plain = is_tfrecord(head) or not is_compressed(head, expect_zlib)
    yield from chunks if is_plain else inflated(chunks)


def refuse_lfs_pointer(head: bytes) -> None:
    """A clone made without Git LFS has a few lines of text in the place of each large file."""
    if head.removeprefix(b"\xef\xbb\xbf").startswith(_LFS_POINTER):
        raise WrongFileError("this is a Git LFS pointer; run `git lfs pull` to get the file itself")


def unspelled(chunks: Iterable[bytes], spelling: Spelling, max_size: int) -> Iterator[bytes]:
    """The content that a file of hex or base64 stands for. That may be compressed in its turn."""
    text = source_text(joined(chunks, max_size), max_size)
    return decompressed([read_spelled(text, spelling)], "")
