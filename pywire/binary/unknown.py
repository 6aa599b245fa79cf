"""Unknown fields: those that a schema has no place for, kept as the bytes that they came in."""

from __future__ import annotations

from typing import Any

from pywire.binary.reader import decode
from pywire.errors import DecodeError, EncodeError
from pywire.model.scalars import BYTES
from pywire.model.schema import Schema
from pywire.model.storage import UNKNOWN
from pywire.wire import WireType, iter_spans


def checked_unknown(schema: Schema, value: Any, depth: int) -> bytes:
    """What a program put into `unknown_fields`, or an `EncodeError` if it is not that.

    A known field must not hide there: binary would carry its value, and JSON would not.
    """
    if type(value) is bytes and not value:
        return value
    try:
        data = BYTES.check(value)
        spans = list(iter_spans(data, depth=depth))
    except DecodeError as error:
        raise EncodeError(f"malformed at {error}", UNKNOWN) from None
    except EncodeError as error:
        raise EncodeError(error.reason, UNKNOWN) from None
    for span in spans:
        is_item = schema.message_set and span[:2] == (1, WireType.SGROUP)
        is_suspect = span.number in schema.by_number or is_item
        if is_suspect and _is_known(schema, data[span.start : span.end], depth):
            field = "an extension" if is_item else f"the field {schema.by_number[span.number].name}"
            raise EncodeError(f"expected fields that {schema.name} lacks, found {field}", UNKNOWN)
    return data


def _is_known(schema: Schema, field: bytes, depth: int) -> bool:
    """A known number is still unknown with another wire type, or a value that an enum lacks."""
    try:
        return decode(schema.cls, field, max_depth=depth).unknown_fields != field
    except DecodeError:
        return True
