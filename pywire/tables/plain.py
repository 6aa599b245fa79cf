"""The route of an irregular record: the ordinary decoder reads it, and it is written out plainly.

So `decode` alone says what a record means, and what is wrong with it. In the plain form each field
comes once, and a group or an item of a MessageSet is a payload with a length, like any sub-message.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pywire.binary.writer import encode
from pywire.errors import EncodeError, UnknownFieldsError
from pywire.model.editing import walk
from pywire.model.message import Message
from pywire.model.scalars import UNVALIDATED_STRING
from pywire.model.storage import blank, store_unknown, stored
from pywire.tables.columns import Column, Kind
from pywire.tables.times import check_fit
from pywire.wire import WireType, encode_field, iter_fields


def rewritten_record(
    message: Message, columns: Sequence[Column], drop_unknown: bool, depth: int
) -> bytes:
    """Encode the fields of `message` that `columns` lists, in the form that the batch reader takes.

    Raise `EncodeError` for data that a table cannot hold, such as an unknown field.
    """
    if message.unknown_fields and not drop_unknown:
        raise _refusal(message, depth)
    values = stored(message)
    scalars = blank(type(message))  # The fields that `encode` writes plainly, and faster.
    pieces: list[bytes] = []
    for column in columns:
        if (name := column.field.attribute) not in values:
            continue
        if column.kind is Kind.SCALAR and column.field.scalar is not UNVALIDATED_STRING:
            stored(scalars)[name] = values[name]
        else:
            pieces += _field(values[name], column, drop_unknown, depth)
    return encode(scalars, partial=True) + b"".join(pieces)


def _field(value: Any, column: Column, drop_unknown: bool, depth: int) -> Iterator[bytes]:
    field = column.field
    for key, element in field.elements(value):
        if column.keys is not None and key not in column.keys:
            continue
        try:
            if column.kind is Kind.ENTRY:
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
    number, scalar = column.field.number, column.field.scalar
    if scalar:
        raw = scalar.to_raw(element)
        if scalar is UNVALIDATED_STRING and raw.decode(errors="replace") != element:
            raise EncodeError("a column of strings holds only UTF-8, which these bytes are not")
        return encode_field(number, scalar.wire_type, raw)
    if column.kind is Kind.ENCODED:
        for inner, path in walk(element):
            if inner.unknown_fields:
                if not drop_unknown:
                    raise _refusal(inner, depth, path())
                store_unknown(inner, b"")
        return encode_field(number, WireType.LEN, encode(element, partial=True, max_depth=depth))
    if column.kind is Kind.TIME:
        check_fit(column.element_type, element)
    payload = rewritten_record(element, column.children, drop_unknown, depth)
    return encode_field(number, WireType.LEN, payload)


def _refusal(message: Message, depth: int, path: str = "") -> UnknownFieldsError:
    number = next(iter_fields(message.unknown_fields, depth)).number
    return UnknownFieldsError(f"a table has no place for the unknown field {number}", path, number)
