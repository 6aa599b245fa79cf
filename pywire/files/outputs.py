"""Writing to an output, and refusing a name that does not match the content, such as `a.csv`."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import IO, BinaryIO, cast

from pywire.errors import Advice, EncodeError, PywireError, printable
from pywire.files.diagnosis import sniffing
from pywire.files.diagnosis.evidence import is_well_formed
from pywire.files.document import read_message
from pywire.files.kinds import (
    ANY_TEXT,
    FOREIGN_KINDS,
    SETTINGS,
    UNKNOWN,
    Compression,
    FileFormat,
    Kind,
    compression_of_name,
    kind_of_name,
)
from pywire.files.options import ReadOptions
from pywire.files.paths import (
    NEEDS_BINARY_MODE,
    PathOrFile,
    is_text_file,
    is_unwrapped_file,
    name_of,
    regular_file,
)
from pywire.files.raw_bytes.chunks import CHUNK
from pywire.files.raw_bytes.compression import deflated
from pywire.files.raw_bytes.sources import decompressed, open_chunks
from pywire.files.replacing import forward_only, is_replaceable, replacing
from pywire.model.message import Message


def output_kind(target: PathOrFile) -> Kind:
    """Return the kind of file that the name of an output implies."""
    name = name_of(target, allow_text=True)
    kind = kind_of_name(name)
    is_open = not isinstance(target, (str, os.PathLike))
    if kind.program and is_open and not is_unwrapped_file(target):
        # A wrapper such as `bz2.open("a.pb.bz2", "wb")` compresses by itself, so ignore `.bz2`.
        return kind_of_name(os.path.splitext(name)[0])
    return kind


def protobuf_kind(target: PathOrFile) -> Kind:
    """Return the kind of an output for protobuf. Raise for a name such as `a.csv`."""
    kind = output_kind(target)
    if kind in FOREIGN_KINDS:
        raise wrong_name(target, "protobuf")
    return kind


def require_kind(target: PathOrFile, wanted: Kind) -> None:
    """Raise if the name of an output implies a kind other than `wanted`, or compression."""
    if output_kind(target) not in (wanted, UNKNOWN):
        raise wrong_name(target, wanted.description)
    if _compression(target):
        name = printable(name_of(target))
        reason = f"{wanted.description} is not compressed as a whole"
        raise EncodeError(f"cannot write {name}: {reason}; drop the last suffix")


def require_source_kind(target: PathOrFile, wanted: Kind) -> None:
    """Raise if the name of an output for source code implies neither `wanted` nor plain text.

    A name that implies no kind at all is allowed.
    """
    if output_kind(target) not in (wanted, UNKNOWN, ANY_TEXT):
        raise wrong_name(target, wanted.description)


def require_binary_kind(target: PathOrFile) -> None:
    """Raise if the name of an output calls for anything but one binary message."""
    kind = protobuf_kind(target)
    if kind.format or kind.framing:
        raise wrong_name(target, "one binary message")


def wrong_name(target: PathOrFile, content: str) -> EncodeError:
    """Return the error for an output whose name does not suit `content`, such as "protobuf"."""
    name, kind = printable(name_of(target, allow_text=True)), output_kind(target)
    reason = f"cannot write {content} to {name}: a file of this name is {kind.description}"
    if kind.program:
        pipe = f"pywire convert INPUT - | {kind.program} > OUTPUT"
        return EncodeError(f"{reason}; compress it through a pipe, as in `{pipe}`")
    return EncodeError(reason).advise(Advice("choose another name"))


def implied_format(target: PathOrFile) -> FileFormat | None:
    """Return the format that an output's name implies, or else the format of the text it holds now.

    The second rule keeps a text file from being replaced by binary by accident. `None` means that
    the caller may choose.
    """
    kind = output_kind(target)
    if kind.format or kind.framing:
        return kind.format
    if not isinstance(target, (str, os.PathLike)):
        return "text" if is_text_file(target) else None
    held = _held_format(os.fsdecode(target))
    if kind is SETTINGS:  # Most of these are text, but some are binary.
        return held or "text"
    return None if held == "binary" else held


def write_chunks(
    chunks: Iterable[bytes], target: PathOrFile, is_text: bool = False, flush: bool = False
) -> None:
    """Write to an open file or replace a path, compressed if the name says so.

    With `flush`, a binary file is flushed after each chunk. A compressor still holds data back.
    """
    if is_text_file(target):
        if not is_text:
            raise EncodeError(NEEDS_BINARY_MODE)
        cast("IO[str]", target).writelines(chunk.decode() for chunk in chunks)
        return
    if compression := _compression(target):
        chunks = deflated(chunks, compression)
    with opened_output(target) as file:
        for chunk in chunks:
            file.write(chunk)
            if flush:
                file.flush()


def opened_output(target: PathOrFile) -> AbstractContextManager[BinaryIO]:
    """A binary file to write to in a `with` block.

    A path is replaced when the block succeeds. An open file is written to directly, and stays open.
    """
    if isinstance(target, (str, os.PathLike)):
        return replacing(target)
    return nullcontext(forward_only(target))


def is_terminal(target: PathOrFile) -> bool:
    """Whether an output leads to a terminal."""
    with suppress(OSError, AttributeError):
        if not isinstance(target, (str, os.PathLike)):
            return target.isatty()
        if stat.S_ISCHR(os.stat(target).st_mode):
            with open(target, "ab") as device:
                return device.isatty()
    return False


def refuse_terminal(target: PathOrFile) -> None:
    """Raise if `target`, to which binary is about to be written, is a terminal."""
    if is_terminal(target):
        raise PywireError("binary output would garble the terminal; name a file, or redirect it")


def looks_like_another_input(source: PathOrFile, target: PathOrFile) -> bool:
    """Whether an output seems to be a second input, matched by a glob such as `train-*`.

    That is so if the output exists, and the two names differ only in their digits.
    """
    if not (isinstance(source, str) and isinstance(target, str)) or source == target:
        return False
    return re.sub(r"\d+", "0", source) == re.sub(r"\d+", "0", target) and os.path.isfile(target)


def refuse_emptying(target: PathOrFile, empty_source: PathOrFile, advice: Advice) -> None:
    """Raise if an empty input from a pipe is about to replace a file that has content.

    A pipe is often empty because the program that writes to it failed. An empty input that is given
    as the path of a regular file is allowed.
    """
    is_file = isinstance(empty_source, (str, os.PathLike)) and regular_file(empty_source)
    if has_content(target) and not is_file:
        reason = f"it is empty, so {printable(name_of(target))} would be emptied"
        raise PywireError(reason).advise(advice)


def has_content(target: PathOrFile) -> bool:
    """Whether writing to an output would replace a file that is not empty."""
    if not (isinstance(target, (str, os.PathLike)) and is_replaceable(os.fsdecode(target))):
        return False
    status = regular_file(target)
    return bool(status and status.st_size)


def _compression(target: PathOrFile) -> Compression | None:
    """The compression that an output's name asks for.

    A wrapper such as `gzip.open(...)` needs none, since it compresses by itself.
    """
    if isinstance(target, (str, os.PathLike)) or is_unwrapped_file(target):
        return compression_of_name(name_of(target))
    return None


def _held_format(path: str) -> FileFormat | None:
    """Return the format that the file at `path` has now, or `None` if it is empty or unclear."""
    head = b""
    if has_content(path):
        with suppress(OSError, PywireError), open_chunks(path) as stored:
            head = decompressed(stored, path).look(CHUNK)
    if not head:
        return None
    paste = sniffing.pasted(head)
    if paste and (head.endswith(b"\n") or not is_well_formed(head)):
        return paste[0]
    if is_well_formed(head) and not _parses(head):
        return "binary"
    if format := sniffing.likely_format(head):
        return format
    return None if sniffing.is_printable(head) else "binary"


def _parses(data: bytes) -> bool:
    """Whether data has the syntax of text or JSON.

    Binary that holds only strings can look like text at first, so this parses all of it.
    """
    format = sniffing.possible_formats(data)[-1]
    with suppress(PywireError):
        read_message(Message, data, format, ReadOptions(ignore_unknown=True))
        return format != "binary"
    return False
