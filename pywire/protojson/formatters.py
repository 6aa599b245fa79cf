"""Writes scalars as JSON text (ProtoJSON, "Representation of each type").

A formatter is a function that takes any object. An object that is not of the usual Python type, or
is out of range, goes to `Scalar.check`, which converts it or raises `EncodeError`.
"""

from __future__ import annotations

import json
from binascii import b2a_base64
from collections.abc import Callable
from math import isfinite
from typing import Any, TypeAlias

from pywire.errors import EncodeError, shown
from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, BYTES, DOUBLE, FLOAT, Bool, Bytes, Integer, Scalar, String
from pywire.protojson.forms import NULL_VALUE
from pywire.wire import round_to_float32
from pywire.wire.floats import shortest_float32

Formatter: TypeAlias = Callable[[Any], str]

quote_ascii: Formatter = json.encoder.encode_basestring_ascii


def quote_utf8(text: str) -> str:
    """Return a JSON string in which printable characters outside ASCII are not escaped."""
    quoted = json.encoder.encode_basestring(text)
    if quoted.isprintable():
        return quoted
    return "".join([char if char.isprintable() else quote_ascii(char)[1:-1] for char in quoted])


def formatter(scalar: Scalar[Any], enum_numbers: bool, quote: Formatter = quote_ascii) -> Formatter:
    """Return the function that turns a value of the type `scalar` into JSON text."""
    match scalar:
        case EnumSchema():
            return _enum_formatter(scalar, enum_numbers, quote)
        case Integer():
            return _integer_formatter(scalar, '"' if scalar.bits == 64 else "")
        case String():
            return _string_formatter(scalar, quote)
        case Bool():
            return _format_bool
        case Bytes():
            return _format_bytes
    return _format_float if scalar is FLOAT else _format_double


def key_formatter(scalar: Scalar[Any], quote: Formatter) -> Formatter:
    """Return the function that turns a map key into JSON text. A key is always in quotes."""
    match scalar:
        case Integer():
            return _integer_formatter(scalar, '"')
        case String():
            return _string_formatter(scalar, quote)
    return lambda key: f'"{_format_bool(key)}"'


def _enum_formatter(scalar: EnumSchema, as_numbers: bool, quote: Formatter) -> Formatter:
    cls = scalar.cls
    names = {} if as_numbers else {n: quote(name) for n, name in scalar.json_names.items()}
    if scalar.name == NULL_VALUE:
        names[0] = "null"

    def format_enum(value: Any) -> str:
        """Return the member's name, or the number if no member has that number."""
        if type(value) is cls and value in names:
            return names[value]
        number = scalar.check(value)
        return names.get(number) or str(number)

    return format_enum


def _integer_formatter(scalar: Integer, mark: str) -> Formatter:
    low, high = scalar.low, scalar.high

    def format_integer(value: Any) -> str:
        """Return the digits. A 64-bit type is in quotes, since JavaScript would round it."""
        if type(value) is not int or not low <= value <= high:
            value = scalar.check(value)
        return f"{mark}{value}{mark}"

    return format_integer


def _string_formatter(scalar: String, quote: Formatter) -> Formatter:
    def format_string(value: Any) -> str:
        """Return the string in quotes. Raise for a proto2 string whose bytes are not UTF-8."""
        if type(value) is not str:
            value = scalar.check(value)
        if not value.isascii():
            try:
                value.encode("utf-16")  # The quickest way to find a surrogate.
            except UnicodeEncodeError:
                found = shown(scalar.check(value))
                reason = f"JSON cannot hold a lone surrogate, or bytes that are not UTF-8: {found}"
                raise EncodeError(reason) from None
        return quote(value)

    return format_string


def _format_bool(value: Any) -> str:
    if type(value) is not bool:
        value = BOOL.check(value)
    return "true" if value else "false"


def _format_bytes(value: Any) -> str:
    """Return the bytes in quotes, as standard base64 with padding."""
    if type(value) is not bytes:
        value = BYTES.check(value)
    return f'"{b2a_base64(value, newline=False).decode()}"'


def _format_double(value: Any) -> str:
    """Return a number, or one of the strings "NaN", "Infinity" and "-Infinity"."""
    if type(value) is not float:
        value = DOUBLE.check(value)
    return repr(value) if isfinite(value) else f'"{json.dumps(value)}"'


def _format_float(value: Any) -> str:
    """Format like a double, but with only the digits that 32 bits need.

    For example, the result is 0.1 and not 0.10000000149011612.
    """
    if type(value) is not float:
        value = FLOAT.check(value)
    digits = shortest_float32(round_to_float32(value))
    if "." in digits and "e" not in digits:
        return digits
    if "inf" in digits:
        FLOAT.check(value)  # This raises for a finite number that is too large for 32 bits.
    # A whole number, an exponent, infinity and NaN must be written as they are for a double.
    return _format_double(float(digits))
