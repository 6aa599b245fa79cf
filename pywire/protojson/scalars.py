"""Scalars to and from JSON values. The values that are read are those of `document.parse`."""

from __future__ import annotations

import base64
import binascii
import json
import math
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from pywire.errors import EncodeError, UnknownNameError, shown, suggestion
from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, BYTES, FLOAT, INT32, STRING, Float, Integer, Scalar
from pywire.protojson.document import unexpected
from pywire.protojson.forms import NULL_VALUE
from pywire.wire import round_to_float32
from pywire.wire.floats import shortest_float32

quote: Callable[[str], str] = json.encoder.encode_basestring_ascii

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


def formatter(scalar: Scalar[Any], enum_numbers: bool) -> Callable[[Any], str]:
    """The function from a value of this type's own Python type to JSON, or to an `EncodeError`."""
    if isinstance(scalar, EnumSchema):
        names = {} if enum_numbers else {n: quote(name) for n, name in scalar.names.items()}
        names |= {0: "null"} if scalar.name == NULL_VALUE else {}
        return lambda number: names.get(number) or str(scalar.check(number))
    if isinstance(scalar, Integer):
        low, high = scalar.low, scalar.high
        form = '"%d"' if scalar.bits == 64 else "%d"  # JavaScript's numbers hold only 53 bits.
        return lambda number: form % (number if low <= number <= high else scalar.check(number))
    if isinstance(scalar, Float):
        return _format_float if scalar is FLOAT else _format_double
    return _format_bool if scalar is BOOL else _format_bytes if scalar is BYTES else format_string


def format_string(value: str) -> str:
    """A string in quotes. A proto2 string may hold bytes that JSON cannot."""
    if not value.isascii() and _SURROGATE.search(value):
        raise EncodeError(f"JSON cannot hold a lone surrogate, or bytes not UTF-8: {shown(value)}")
    return quote(value)


def _format_bool(value: bool) -> str:
    return "true" if value else "false"


def _format_bytes(value: bytes) -> str:
    return f'"{binascii.b2a_base64(value, newline=False).decode()}"'


def _format_double(value: float) -> str:
    return repr(value) if math.isfinite(value) else f'"{json.dumps(value)}"'


def _format_float(value: float) -> str:
    return _format_double(shortest_float32(round_to_float32(value)))


def parser(scalar: Scalar[Any]) -> Callable[[Any], Any]:
    """The function from a JSON value to a value of this type. It may raise `EncodeError` too."""
    if isinstance(scalar, EnumSchema):
        return partial(_parse_enum, scalar)
    if isinstance(scalar, Integer):
        return partial(_parse_integer, scalar)
    if isinstance(scalar, Float):
        return partial(_parse_float, scalar)
    return _parse_bool if scalar is BOOL else _parse_bytes if scalar is BYTES else parse_string


def parse_string(value: Any) -> str:
    """A string that UTF-8 can hold. JSON's escapes can spell one that it cannot."""
    if type(value) is not str:
        raise unexpected("a string", value)
    return value if value.isascii() else STRING.check(value)


def _parse_bool(value: Any) -> bool:
    if type(value) is not bool:
        raise unexpected("true or false", value)
    return value


def _parse_bytes(value: Any) -> bytes:
    """Either alphabet of base64, with or without padding."""
    try:
        data = binascii.a2b_base64(value)
        if binascii.b2a_base64(data, newline=False).decode() == value:  # As writers spell it.
            return data
    except (TypeError, ValueError):
        pass
    text = parse_string(value).rstrip("=")
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), b"-_", validate=True)
    except ValueError:
        raise unexpected("base64", value) from None


def _digits(value: Any, expected: str) -> str:
    """The spelling of a number, which may stand in quotes."""
    if type(value) is bytes:
        return value.decode()
    if type(value) is str and _NUMBER.fullmatch(value):
        return value
    raise unexpected(expected, value)


def _parse_integer(scalar: Integer, value: Any) -> int:
    if type(value) in (str, bytes) and len(value) < 10 and value.isascii() and value.isdigit():
        return int(value)  # So few digits fit every type.
    digits = _digits(value, "an integer")
    # Through a float, 9007199254740993.0 would lose its last digit.
    try:
        if abs(float(digits)) <= 2**64 and (exact := Decimal(digits)) == exact.to_integral_value():
            return scalar.check(int(exact))
    except ArithmeticError:
        pass
    raise unexpected(f"an integer that fits {scalar.name}", value)


def _parse_float(scalar: Float, value: Any) -> float:
    if type(value) is str and value in _NOT_FINITE:
        return _NOT_FINITE[value]
    number = float(_digits(value, "a number"))
    if scalar is FLOAT:
        number = round_to_float32(number)
    if math.isinf(number):
        raise unexpected(f"a number that fits a {scalar.name}", value)
    return number


def _parse_enum(scalar: EnumSchema, value: Any) -> int:
    if type(value) is str and value in scalar.by_name:
        return scalar.by_name[value]
    if value is None and scalar.name == NULL_VALUE:
        return scalar.zero
    if type(value) is str and not _NUMBER.fullmatch(value):
        hint = suggestion(value, list(scalar.by_name))
        raise UnknownNameError(f"{scalar.name} has no member {shown(value)}{hint}")
    if type(value) not in (str, bytes):
        raise unexpected(f"a member of {scalar.name}", value)
    number = _parse_integer(INT32, value)
    if not scalar.admits(number):
        raise UnknownNameError(f"the closed enum {scalar.name} has no member {number}")
    return scalar.member(number)
