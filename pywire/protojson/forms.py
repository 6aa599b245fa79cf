"""The types that have a JSON form of their own (ProtoJSON, "Well-Known Types").

Most messages are JSON objects with a key for each field. These types from Google's standard
`.proto` files are not: a `Duration` is the string "1.5s", and an `Int32Value` is a bare number.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from pywire.errors import EncodeError, ParseError, shown
from pywire.model.fields import Field, camel_case
from pywire.model.schema import Schema
from pywire.schemas import google
from pywire.wellknown import ANY, EPOCH, check_duration, check_timestamp

VALUE = "google.protobuf.Value"
NULL_VALUE = "google.protobuf.NullValue"

_WRAPPED = ("Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes")

AS_ONE_FIELD = {
    "google.protobuf.Struct": "fields",
    "google.protobuf.ListValue": "values",
    **{f"google.protobuf.{kind}Value": "value" for kind in _WRAPPED},
}
"""The types that are written as the value of their only field, each with that field's name."""

_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d{1,9}))?(?:Z|([+-])(\d\d):([0-5]\d))",
    re.ASCII,
)
_DURATION = re.compile(r"(-?)(\d{1,20})(?:\.(\d{1,9}))?s", re.ASCII)


def _fraction(nanos: int) -> str:
    """Return the decimal point with 3, 6 or 9 digits, as few as are needed, or "" for zero."""
    return f".{nanos:09}".removesuffix("000").removesuffix("000").removesuffix(".000")


def _nanos(fraction: str | None) -> int:
    """Return the nanoseconds for the digits after a decimal point: "5" gives 500,000,000."""
    return int((fraction or "").ljust(9, "0"))


def _format_timestamp(timestamp: Any) -> str:
    check_timestamp(timestamp.seconds, timestamp.nanos)
    moment = EPOCH.replace(tzinfo=None) + timedelta(seconds=int(timestamp.seconds))
    return f"{moment.isoformat()}{_fraction(timestamp.nanos)}Z"


def _parse_timestamp(text: str) -> dict[str, Any]:
    refusal = ParseError(f"expected a time such as 1972-01-01T10:00:20.021Z, found {shown(text)}")
    match = _TIMESTAMP.fullmatch(text)
    if not match:
        raise refusal
    year, month, day, hour, minute, second = map(int, match.groups()[:6])
    offset = timedelta(hours=int(match[9] or 0), minutes=int(match[10] or 0))
    try:
        zone = timezone(-offset if match[8] == "-" else offset)
        moment = datetime(year, month, day, hour, minute, second, tzinfo=zone)
    except ValueError:
        raise refusal from None
    seconds, nanos = (moment - EPOCH) // timedelta(seconds=1), _nanos(match[7])
    check_timestamp(seconds, nanos)
    return {"seconds": seconds, "nanos": nanos}


def _format_duration(duration: Any) -> str:
    seconds, nanos = duration.seconds, duration.nanos
    check_duration(seconds, nanos)
    sign = "-" if seconds < 0 or nanos < 0 else ""
    return f"{sign}{abs(seconds)}{_fraction(abs(nanos))}s"


def _parse_duration(text: str) -> dict[str, Any]:
    match = _DURATION.fullmatch(text)
    if not match:
        raise ParseError(f"expected a duration such as 1.5s, found {shown(text)}")
    sign = -1 if match[1] else 1
    seconds, nanos = sign * int(match[2]), sign * _nanos(match[3])
    check_duration(seconds, nanos)
    return {"seconds": seconds, "nanos": nanos}


def _snake_case(path: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), path)


def _format_field_mask(mask: Any) -> str:
    for path in mask.paths:
        if _snake_case(camel_case(path)) != path or "," in path or not path:
            expected = "a path that converts to camel case and back without a change"
            raise EncodeError(f"expected {expected}, found {shown(path)}")
    return ",".join(map(camel_case, mask.paths))


def _parse_field_mask(text: str) -> dict[str, Any]:
    if "_" in text:
        raise ParseError(f"expected paths in camel case, found {shown(text)}")
    return {"paths": [_snake_case(path) for path in text.split(",") if path]}


class StringForm(NamedTuple):
    """The functions that turn a message into a string, and a string into the message's fields."""

    format: Callable[[Any], str]
    parse: Callable[[str], dict[str, Any]]


AS_STRING = {
    "google.protobuf.Timestamp": StringForm(_format_timestamp, _parse_timestamp),
    "google.protobuf.Duration": StringForm(_format_duration, _parse_duration),
    "google.protobuf.FieldMask": StringForm(_format_field_mask, _parse_field_mask),
}
"""The types that are written as a string."""

SPECIAL = frozenset([ANY, VALUE, *AS_ONE_FIELD, *AS_STRING])
"""The names of all the types with a form of their own. To test a class, use `is_special`."""


def is_special(schema: Schema) -> bool:
    """Return whether messages of `schema` have a JSON form of their own.

    The type must have a name in `SPECIAL`, and the same fields as the type of that name which comes
    with pywire. A user's copy with other fields is written as an ordinary message.
    """
    if is_special not in schema.derived:
        special = False
        if schema.name in SPECIAL:
            bundled = getattr(google, schema.name.rpartition(".")[2])
            special = _field_signatures(schema) == _field_signatures(bundled.__schema__)
        schema.derived[is_special] = special
    return bool(schema.derived[is_special])


def _field_signatures(schema: Schema) -> set[tuple[object, ...]]:
    return {
        (f.number, f.attribute, f.repeated, f.presence, (f.scalar or f.type.__schema__).name)
        for f in schema.fields
    }


def wrapper_value_field(schema: Schema) -> Field | None:
    """Return the only field of a wrapper type such as `Int32Value`, or `None` for another type."""
    is_wrapper = len(schema.fields) == 1 and is_special(schema)
    return schema.by_name.get("value") if is_wrapper else None


def takes_null(field: Field) -> bool:
    """Return whether null is a value of the field, and does not mean that the field is unset.

    That is so only for the types `NullValue` and `Value` (ProtoJSON, "Null values").
    """
    if field.scalar:
        return field.scalar.name == NULL_VALUE
    return field.type.__schema__.name == VALUE and is_special(field.type.__schema__)
