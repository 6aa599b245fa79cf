"""`pywire get`: prints the values at a field path in a file, as text, JSON or bare bytes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import pywire
from pywire.errors import PywireError
from pywire.files.inputs import open_input
from pywire.files.kinds import Format
from pywire.files.options import ReadOptions
from pywire.files.paths import PathOrFile
from pywire.files.reading import typed_input
from pywire.model.element_names import element_name
from pywire.model.message import Message
from pywire.model.path_access import values_at
from pywire.model.paths import Step, parse_path, split_record
from pywire.model.scalars import BYTES, Scalar
from pywire.model.selection import Selection, selection_for_lookup
from pywire.protojson.formatters import formatter, quote_ascii, quote_utf8
from pywire.text.formatters import text_formatter
from pywire.wire import WireType


def get_from_file(
    source: PathOrFile,
    path: str,
    cls: type[Message] | None,
    options: ReadOptions,
    to: Format,
    utf8: bool,
) -> Iterator[bytes]:
    """Yield a line of text or JSON for each value at the field path `path` in `source`.

    If `to` is "binary", the path must have at most one value, and its bare bytes are yielded.
    """
    values = _values(source, path, cls, options)
    if to != "binary":
        for scalar, value in values:
            yield f"{_line(scalar, value, to, utf8, options)}\n".encode()
    elif first := next(values, None):
        if next(values, None):
            raise PywireError("binary output holds one value, but the path has several; choose one")
        yield _bare_content(*first, options.max_depth)


def _values(
    source: PathOrFile, path: str, cls: type[Message] | None, options: ReadOptions
) -> Iterator[tuple[Scalar[Any], Any]]:
    """Yield (scalar type, value) for each value at the path. Only fields on the path are read.

    The type is `BYTES` for an unknown field, and has no meaning if the value is a message.
    """

    @cache
    def select(cls: type[Message]) -> Selection | None:
        record, steps = _parse(cls, path)
        return None if isinstance(record, str) else selection_for_lookup(cls, steps)

    with open_input(source, replace(options, select=select)) as input:
        typed = typed_input(input, cls)
        if typed.cls is Message:  # An empty stream.
            return
        wanted, steps = _parse(typed.cls, path)
        field = steps[-1].field if steps else None
        scalar = field.scalar if field and field.scalar else BYTES
        for record, message in typed.messages():
            if wanted in (None, record.number) or wanted == element_name(message):
                for value in values_at(message, steps):
                    yield scalar, value
            if wanted == record.number:
                return


def _parse(cls: type[Message], path: str) -> tuple[int | str | None, Sequence[Step]]:
    """Split a path such as `record[3].name` into the chosen record, if any, and the other steps."""
    record, rest = split_record(cls, path)
    return record, () if rest is None else parse_path(cls, rest)


def _line(scalar: Scalar[Any], value: Any, to: Format, utf8: bool, options: ReadOptions) -> str:
    if isinstance(value, Message):
        depth = options.max_depth
        if to == "text":
            return pywire.to_text(value, one_line=True, utf8=utf8, max_depth=depth)
        return pywire.to_json(
            value, utf8=utf8, drop_unknown=False, registry=options.registry, max_depth=depth
        )
    if to == "text":
        return text_formatter(scalar, utf8)(value)
    return formatter(scalar, enum_numbers=False, quote=quote_utf8 if utf8 else quote_ascii)(value)


def _bare_content(scalar: Scalar[Any], value: Any, max_depth: int) -> bytes:
    """Return the bytes of a string, a bytes value or a message, with no tag and no length."""
    if isinstance(value, Message):
        return pywire.encode(value, partial=True, max_depth=max_depth)
    if scalar.wire_type is not WireType.LEN:
        raise PywireError(f"binary output is for a string, bytes or a message, not {scalar.name}")
    content: bytes = scalar.to_raw(value)
    return content
