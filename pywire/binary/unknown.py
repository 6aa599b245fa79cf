"""Checks the bytes that a program assigned to `unknown_fields`, before they are written.

Unknown fields are fields that the schema does not declare. A message keeps them as encoded bytes.
"""

from __future__ import annotations

from typing import Any

from pywire.binary.reader import decode
from pywire.errors import DecodeError, EncodeError
from pywire.model.scalars import BYTES
from pywire.model.schema import Schema
from pywire.model.storage import UNKNOWN
from pywire.wire import WireType, iter_spans


def checked_unknown(schema: Schema, value: Any, depth: int) -> bytes:
    """Return `value` as bytes, or raise `EncodeError` unless it is well-formed unknown fields.

    A declared field is refused. Otherwise the binary format would carry its value while JSON would
    not, and the two outputs would differ.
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
        is_item = schema.message_set and span.number == 1 and span.wire_type is WireType.SGROUP
        may_be_known = span.number in schema.by_number or is_item
        if may_be_known and _is_known(schema, data[span.start : span.end], depth):
            field = "an extension" if is_item else f"the field {schema.by_number[span.number].name}"
            raise EncodeError(f"expected fields that {schema.name} lacks, found {field}", UNKNOWN)
    return data


def _is_known(schema: Schema, field: bytes, depth: int) -> bool:
    """Whether `decode` would read the encoded `field` as a declared field.

    A declared number is not enough. The field is still unknown if it has the wrong wire type, or a
    value that a closed enum does not name.
    """
    try:
        return decode(schema.cls, field, max_depth=depth).unknown_fields != field
    except DecodeError:
        return True
