"""Makes generated messages valid, so that they can be written as binary, JSON and text.

Values of the right types are not enough. Required fields must be set, and Google's standard
("well-known") types, such as `Timestamp`, have rules of their own.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from pywire.errors import SchemaError
from pywire.model.message import Message
from pywire.model.storage import blank, held, held_fields, store
from pywire.protojson.forms import VALUE, is_special
from pywire.wellknown import ANY, MAX_DURATION_SECONDS, MAX_TIMESTAMP_SECONDS, MIN_TIMESTAMP_SECONDS
from pywire.wire import MAX_DEPTH

_MAX_NANOS = 10**9 - 1
_MASK_PATHS = ("snake_case", "a", "a.b", "x1.long_name_here")


def make_valid(message: Message, depth: int = 0) -> None:
    """Set the required fields of one message, and bring a well-known type into its range."""
    set_required(message, depth)
    schema = message.__schema__
    if schema.name in _FIXES and is_special(schema):
        _FIXES[schema.name](message)


def set_required(message: Message, depth: int = 0) -> None:
    """Set each required field that is unset to its default value."""
    schema = message.__schema__
    if depth > MAX_DEPTH:
        raise SchemaError(
            f"cannot make a valid {schema.name}, because its required fields nest without end"
        )
    for field in schema.fields:
        if field.required and held(message, field) is None:
            value = field.default
            if field.message:
                value = blank(field.message)
                make_valid(value, depth + 1)
            store(message, field, value)


def _fix_timestamp(timestamp: Any) -> None:
    timestamp.seconds = max(MIN_TIMESTAMP_SECONDS, min(timestamp.seconds, MAX_TIMESTAMP_SECONDS))
    timestamp.nanos = min(abs(timestamp.nanos), _MAX_NANOS)


def _fix_duration(duration: Any) -> None:
    sign = -1 if (duration.seconds or duration.nanos) < 0 else 1
    duration.seconds = sign * min(abs(duration.seconds), MAX_DURATION_SECONDS)
    duration.nanos = sign * min(abs(duration.nanos), _MAX_NANOS)


def _fix_field_mask(mask: Any) -> None:
    """Replace the paths with ones that JSON can write. JSON changes them to camel case."""
    mask.paths = [_MASK_PATHS[len(path) % len(_MASK_PATHS)] for path in mask.paths]


def _fix_any(wrapper: Any) -> None:
    """Give an `Any` that is not empty a real message of a type that every library knows."""
    if wrapper.type_url or wrapper.value:
        wrapper.type_url = "type.googleapis.com/google.protobuf.Int32Value"
        wrapper.value = b"\x08\x01"


def _fix_value(value: Any) -> None:
    """Set a `Value` to null if no field is set, or if JSON cannot write its number."""
    if not held_fields(value) or not math.isfinite(value.number_value or 0):
        null = value.__schema__.by_name["null_value"]
        store(value, null, null.default)


_FIXES: dict[str, Callable[[Any], None]] = {
    "google.protobuf.Timestamp": _fix_timestamp,
    "google.protobuf.Duration": _fix_duration,
    "google.protobuf.FieldMask": _fix_field_mask,
    ANY: _fix_any,
    VALUE: _fix_value,
}
