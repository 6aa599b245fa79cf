"""Scalars to and from JSON values. The values that are read are those of `document.parse`."""

from __future__ import annotations

import base64
import math
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from pywire.errors import EncodeError, UnknownNameError, shown, suggestion
from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, BYTES, FLOAT, INT32, STRING, Float, Integer, Scalar, String
from pywire.protojson.document import unexpected
from pywire.protojson.forms import NULL_VALUE
from pywire.wire import round_to_float32

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_NOT_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


def formatter(scalar: Scalar[Any], enum_numbers: bool) -> Callable[[Any], Any]:
    """The function from a checked value of this type to its JSON value."""
    if isinstance(scalar, EnumSchema):
        if scalar.name == NULL_VALUE:
            return lambda number: number or None
        return int if enum_numbers else lambda number: scalar.names.get(number, number)
    if isinstance(scalar, Integer):
        return str if scalar.bits == 64 else int  # JavaScript's numbers hold only 53 bits.
    if isinstance(scalar, Float):
        return _format_float if scalar is FLOAT else _format_double
    if isinstance(scalar, String):
        return str if scalar is STRING else _format_unvalidated
    return bool if scalar is BOOL else lambda value: base64.b64encode(value).decode()


def _format_double(value: float) -> float | str:
    if math.isfinite(value):
        return value
    return "NaN" if value != value else "Infinity" if value > 0 else "-Infinity"


def _format_float(value: float) -> float | str:
    """The fewest digits that read back as the same 32-bit float."""
    value = round_to_float32(value)
    for digits in range(6, 10):
        if round_to_float32(short := float(f"{value:.{digits}g}")) == value:
            return _format_double(short)
    return "NaN"


def _format_unvalidated(value: str) -> str:
    try:
        return STRING.check(value)
    except EncodeError:
        raise EncodeError(f"JSON cannot hold a string that is not UTF-8: {shown(value)}") from None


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
