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
from pywire.protojson.forms import VALUE
from pywire.wellknown import ANY
from pywire.wire import MAX_DEPTH

_MOST_NANOS = 10**9 - 1
_MASK_PATHS = ("snake_case", "a", "a.b", "x1.long_name_here")


def make_valid(message: Message, depth: int = 0) -> None:
    """Set the required fields of one message, and bring a well-known type into its range."""
    set_required(message, depth)
    if rule := _WELL_KNOWN.get(message.__schema__.name):
        rule(message)


def set_required(message: Message, depth: int = 0) -> None:
    """Give each required field that is unset its default."""
    schema = message.__schema__
    if depth > MAX_DEPTH:
        raise SchemaError(f"{schema.name} requires itself, so no message of it is valid")
    for field in schema.fields:
        if field.required and held(message, field) is None:
            value = field.default
            if field.message:
                value = blank(field.message)
                make_valid(value, depth + 1)
            store(message, field, value)


def _timestamp(timestamp: Any) -> None:
    timestamp.seconds = max(-62_135_596_800, min(timestamp.seconds, 253_402_300_799))
    timestamp.nanos = min(abs(timestamp.nanos), _MOST_NANOS)


def _duration(duration: Any) -> None:
    sign = -1 if (duration.seconds or duration.nanos) < 0 else 1
    duration.seconds = sign * min(abs(duration.seconds), 315_576_000_000)
    duration.nanos = sign * min(abs(duration.nanos), _MOST_NANOS)


def _field_mask(mask: Any) -> None:
    mask.paths = [_MASK_PATHS[len(path) % len(_MASK_PATHS)] for path in mask.paths]


def _any(packed: Any) -> None:
    if packed.type_url or packed.value:
        packed.type_url = "type.googleapis.com/google.protobuf.Int32Value"
        packed.value = b"\x08\x01"


def _value(value: Any) -> None:
    """A `Value` must have a kind, and its number must be finite."""
    if not held_fields(value) or not math.isfinite(value.number_value or 0):
        null = value.__schema__.by_name["null_value"]
        store(value, null, null.default)


_WELL_KNOWN: dict[str, Callable[[Any], None]] = {
    "google.protobuf.Timestamp": _timestamp,
    "google.protobuf.Duration": _duration,
    "google.protobuf.FieldMask": _field_mask,
    ANY: _any,
    VALUE: _value,
}
