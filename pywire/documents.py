"""`load` and `dump`: one message in one file."""

from __future__ import annotations

import errno
import os
from collections.abc import Mapping
from typing import IO, Any, TypeVar

from pywire.catalog import candidates
from pywire.detect.errors import AdvisedError, Step
from pywire.detect.outputs import output_format
from pywire.detect.source import Source
from pywire.detect.types import read_as
from pywire.errors import DecodeError, EncodeError, UnknownFieldsError
from pywire.files.formats import FileFormat, Reader, Writer, split_format
from pywire.files.names import format_to_write, framing_of_name
from pywire.files.sources import is_text_file, name_of, opened, refuse_large_file
from pywire.files.spellings import spelled
from pywire.files.storage import Path, write_content
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH, MAX_SIZE

M = TypeVar("M", bound=Message)

_MODEL_FILES = {"binary": "saved_model.pb", "text": "saved_model.pbtxt"}
_NEEDS_BINARY_MODE = "binary needs a file that is opened in binary mode"
_WORDING: Mapping[Step, str] = {
    "format": 'pass format="{}"',
    "framing": 'read it with read_stream(..., framing="{0}") or `pywire convert --framing {0}`',
    "records": "turn it into a binary stream with `pywire convert --framing delimited`",
    "force": "pass force=True to read it anyway",
}


def load(
    cls: type[M],
    path: Path | IO[Any],
    *,
    format: FileFormat | None = None,
    force: bool = False,
    ignore_unknown: bool = False,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Read a path, an open file or a SavedModel folder. Its name or content tells the format.

    Content that does not fit `cls`, or seems to be something else, raises `DecodeError`. With
    `force`, it is read as `decode` would read it.
    """
    schema = schema_of(cls)
    if isinstance(path, (str, os.PathLike)):
        path = model_file(path)
        refuse_large_file(path, max_size)
    name = name_of(path, allow_text=True)
    reader = Reader(ignore_unknown, registry, max_depth, max_size)
    with opened(path) as chunks:
        source = Source(chunks, name, reader, format, force=force)
        document = source.document()
    try:
        message = read_as(document, cls, lambda: candidates(schema.registry))
    except AdvisedError as error:
        error.advise(_WORDING)
        raise
    is_binary = document.data and not source.spelling and document.reading(cls).format == "binary"
    if is_binary and is_text_file(path):  # Text mode changes each byte that is a CR.
        raise DecodeError(_NEEDS_BINARY_MODE)
    return message


def dump(
    message: Message,
    path: Path | IO[Any],
    *,
    format: FileFormat | None = None,
    deterministic: bool = False,
    partial: bool = False,
    drop_unknown: bool = False,
    utf8: bool = False,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
) -> None:
    """Write to a path, an open file or a SavedModel folder. `message` is not changed.

    The format is the one that the name implies, or that the file holds now, and else binary.
    """
    if isinstance(path, (str, os.PathLike)):
        path = model_file_to_write(path, type(message), format)
    format, spelling = split_format(format or _implied_format(path))
    writer = Writer(deterministic, partial, drop_unknown, registry, max_depth, utf8)
    try:
        data = writer.write(message, format)
    except UnknownFieldsError as error:
        error.reason += "; pass drop_unknown=True to leave such fields out"
        raise
    chunks = spelled([data], spelling) if spelling else [data]
    if isinstance(path, str) or not is_text_file(path):
        write_content(chunks, path)
    elif format == "binary" and not spelling:
        raise EncodeError(_NEEDS_BINARY_MODE)
    else:
        path.write(b"".join(chunks).decode())


def model_file(path: Path) -> str:
    """The file that a path stands for: a SavedModel folder means the message in it."""
    path = os.fsdecode(path)
    if not os.path.isdir(path):
        return path
    if found := _model_in(path):
        return found
    raise IsADirectoryError(errno.EISDIR, "a directory with no saved_model.pb", path)


def model_file_to_write(path: Path, cls: type, format: FileFormat | None) -> str:
    """As `model_file`, for writing a `cls`. Only a SavedModel goes into a folder."""
    path = os.fsdecode(path)
    if not os.path.isdir(path):
        return path
    if not issubclass(cls, Message) or full_name(cls) != "tensorflow.SavedModel":
        raise IsADirectoryError(errno.EISDIR, "a directory takes only a SavedModel", path)
    found = _model_in(path) or os.path.join(path, _MODEL_FILES.get(format or "", "saved_model.pb"))
    if format and os.path.basename(found).lower() != _MODEL_FILES.get(format):
        raise EncodeError(f"{found} cannot hold {format}; name a file in the place of the folder")
    return found


def _model_in(folder: str) -> str | None:
    names = sorted(os.listdir(folder), reverse=True)  # Lower case first.
    found = (name for wanted in _MODEL_FILES.values() for name in names if name.lower() == wanted)
    return next((os.path.join(folder, name) for name in found), None)


def _implied_format(path: str | IO[Any]) -> FileFormat:
    name = name_of(path, allow_text=True)
    if framing_of_name(name):
        raise EncodeError("a file of this name holds records; write it with write_stream")
    format = output_format(path) if isinstance(path, str) else format_to_write(name)
    return format or ("text" if is_text_file(path) else "binary")
