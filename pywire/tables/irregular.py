"""Rewrites an irregular record in a form that the batch reader in `reader` can take.

An irregular record is an unusual one, such as a record in which a field comes twice. The ordinary
`pywire.decode` reads it first, so that function alone decides what a record means and which errors
it has. This module encodes the resulting message again. Each field is then written once, and a
group or an item of a MessageSet is written with a length, like any other sub-message.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pywire.binary.writer import encode
from pywire.errors import EncodeError, UnknownFieldsError
from pywire.model import editing
from pywire.model.message import Message
from pywire.model.scalars import UNVALIDATED_STRING
from pywire.model.storage import blank, stored
from pywire.tables.columns import Column, ElementKind
from pywire.tables.times import check_fit
from pywire.wire import WireType, encode_field, iter_fields


def rewritten_record(
    message: Message, columns: Sequence[Column], drop_unknown: bool, depth: int
) -> bytes:
    """Encode the fields of `message` that `columns` lists, in the form that the batch reader takes.

    Raise `EncodeError` for data that a table cannot hold, such as an unknown field.
    """
    if message.unknown_fields and not drop_unknown:
        raise _unknown_field_error(message, depth)
    values = stored(message)
    scalars = blank(type(message))  # Collects the fields that `encode` can write as they are.
    pieces: list[bytes] = []
    for column in columns:
        if (name := column.field.attribute) not in values:
            continue
        if column.kind is ElementKind.SCALAR and column.field.scalar is not UNVALIDATED_STRING:
            stored(scalars)[name] = values[name]
        else:
            pieces += _field(values[name], column, drop_unknown, depth)
    return encode(scalars, partial=True) + b"".join(pieces)


def _field(value: Any, column: Column, drop_unknown: bool, depth: int) -> Iterator[bytes]:
    """Yield the encoding of each element or map entry of one field."""
    field = column.field
    for key, element in field.elements(value):
        if column.keys is not None and key not in column.keys:
            continue
        try:
            if column.kind is ElementKind.ENTRY:
                key_column, value_column = column.children
                entry = _element(key, key_column, drop_unknown, depth)
                entry += _element(element, value_column, drop_unknown, depth)
                yield encode_field(field.number, WireType.LEN, entry)
            else:
                yield _element(element, column, drop_unknown, depth)
        except EncodeError as error:
            error.within(field.step(key))
            raise


def _element(element: Any, column: Column, drop_unknown: bool, depth: int) -> bytes:
    """Encode one value with its tag."""
    number, scalar = column.field.number, column.field.scalar
    if scalar:
        raw = scalar.to_raw(element)
        if scalar is UNVALIDATED_STRING and raw.decode(errors="replace") != element:
            raise EncodeError("a column of strings holds only UTF-8, and these bytes are not UTF-8")
        return encode_field(number, scalar.wire_type, raw)
    if column.kind is ElementKind.ENCODED:
        if drop_unknown:
            editing.drop_unknown(element)
        else:
            for inner, path in editing.walk(element):
                if inner.unknown_fields:
                    raise _unknown_field_error(inner, depth, path())
        return encode_field(number, WireType.LEN, encode(element, partial=True, max_depth=depth))
    if column.kind is ElementKind.TIME:
        check_fit(column.element_type, element)
    payload = rewritten_record(element, column.children, drop_unknown, depth)
    return encode_field(number, WireType.LEN, payload)


def _unknown_field_error(message: Message, depth: int, path: str = "") -> UnknownFieldsError:
    number = next(iter_fields(message.unknown_fields, depth)).number
    return UnknownFieldsError(f"a table has no place for the unknown field {number}", path, number)
