"""`load` and `dump`: one message in one file."""

from __future__ import annotations

import os
from typing import TypeVar

from pywire.errors import EncodeError, UnknownFieldsError
from pywire.files.documents import Document
from pywire.files.formats import Format, Reader, Writer, format_of_name
from pywire.files.framing import framing_of_name
from pywire.files.storage import Path, model_file, read_content, write_content
from pywire.model.message import Message
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH, MAX_SIZE

M = TypeVar("M", bound=Message)


def load(
    cls: type[M],
    path: Path,
    *,
    format: Format | None = None,
    ignore_unknown: bool = False,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Read a file, or a SavedModel directory. Its name or else its content tells the format."""
    name = model_file(path)
    with open(name, "rb") as file:
        data = read_content(file, name, max_size)
    reader = Reader(ignore_unknown, registry, max_depth, max_size)
    return Document(data, name, format, reader).read(cls)


def dump(
    message: Message,
    path: Path,
    *,
    format: Format | None = None,
    deterministic: bool = False,
    partial: bool = False,
    drop_unknown: bool = False,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
) -> None:
    """Write a file in the format that its name implies, else binary. `message` is not changed."""
    name = os.fspath(path)
    format = format or format_of_name(name)
    if format is None and framing_of_name(name):
        raise EncodeError("a file of this name holds records; write it with write_stream")
    writer = Writer(deterministic, partial, drop_unknown, registry, max_depth)
    try:
        write_content([writer.write(message, format or "binary")], name)
    except UnknownFieldsError as error:
        error.reason += "; pass drop_unknown=True to leave such fields out"
        raise
