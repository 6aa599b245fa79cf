"""Bytes from and to the disk. A file is replaced only once its new content is complete."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeAlias

from pywire.errors import DecodeError, WrongFileError
from pywire.files.compression import (
    CHUNK,
    GZIP_MAGIC,
    deflated,
    inflate,
    is_zlib,
    limited,
    split_name,
)
from pywire.wire.limits import too_large

Path: TypeAlias = str | os.PathLike[str]

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def model_file(path: Path) -> str:
    """The file that a path stands for: a SavedModel directory means the message in it."""
    if not os.path.isdir(path):
        return os.fspath(path)
    for wanted in ("saved_model.pb", "saved_model.pbtxt"):
        for name in sorted(os.listdir(path), reverse=True):
            if name.lower() == wanted:
                return os.path.join(path, name)
    raise IsADirectoryError(errno.EISDIR, "a directory with no saved_model.pb", os.fspath(path))


def read_chunks(file: BinaryIO) -> Iterator[bytes]:
    """The rest of a file. From a pipe or a socket, whatever has arrived comes at once."""
    read = getattr(file, "read1", file.read)
    while chunk := read(CHUNK):
        yield chunk


def read_content(file: BinaryIO, name: str, max_size: int) -> bytes:
    """All that a file holds, decompressed."""
    if os.path.isfile(name) and (size := os.path.getsize(name)) > max_size:
        raise DecodeError(too_large(size, max_size))
    data = b"".join(limited(read_chunks(file), max_size))
    refuse_lfs_pointer(data)
    # No message starts as gzip does, but some start as zlib does, so zlib needs its suffix too.
    compressed = data.startswith(GZIP_MAGIC) or (split_name(name)[1] and is_zlib(data))
    return inflate(data, max_size) if compressed else data


def refuse_lfs_pointer(head: bytes) -> None:
    """A clone made without Git LFS has a few lines of text in the place of each large file."""
    if head.removeprefix(b"\xef\xbb\xbf").startswith(_LFS_POINTER):
        raise WrongFileError("this is a Git LFS pointer; run `git lfs pull` to get the file itself")


def write_content(chunks: Iterable[bytes], path: Path) -> None:
    """Write a whole file, compressed if its name says so."""
    with replacing(path) as file:
        file.writelines(deflated(chunks, os.fspath(path)))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place, and the permissions, of `path` if all goes well."""
    is_special = os.path.exists(path) and not os.path.isfile(path)  # Such as a pipe.
    is_open = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/"))
    if is_special or is_open or not os.path.basename(path):
        with open(path, "ab") as file:
            yield file
        return
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    temporary = os.path.join(os.path.dirname(target), f".pywire-{os.urandom(8).hex()}")
    try:
        with open(temporary, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    except OSError as error:
        if error.filename == temporary:
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            os.remove(temporary)
