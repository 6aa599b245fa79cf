"""Makes the function that formats one value of a scalar type, exactly as protoc prints it.

Such a function takes any object. An object that is not of the usual Python type, or is out of
range, goes to `Scalar.check`, which converts it or raises `EncodeError`.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any, TypeAlias

from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, BYTES, DOUBLE, FLOAT, Integer, Scalar, String
from pywire.text.literals import escape, quoted
from pywire.wire import round_to_float32

Formatter: TypeAlias = Callable[[Any], str]

_SMALLEST_NORMAL_FLOAT = 2.0**-126


def text_formatter(scalar: Scalar[Any], utf8: bool = False) -> Formatter:
    """Return the function that turns a value of the type `scalar` into text.

    With `utf8`, the printable characters of a string are kept even if they are not ASCII.
    """
    if isinstance(scalar, String):
        return _string_formatter(scalar, utf8)
    if isinstance(scalar, EnumSchema):
        return _enum_formatter(scalar)
    if isinstance(scalar, Integer):
        return _integer_formatter(scalar)
    return _FORMATTERS[scalar]


def _integer_formatter(scalar: Integer) -> Formatter:
    low, high = scalar.low, scalar.high

    def format_integer(value: Any) -> str:
        """Return the integer in decimal, even if its type has a fixed width."""
        if type(value) is not int or not low <= value <= high:
            value = scalar.check(value)
        return f"{value}"

    return format_integer


def _enum_formatter(enum: EnumSchema) -> Formatter:
    cls, names = enum.cls, enum.names

    def format_enum(value: Any) -> str:
        """Return the member's name, or the number if no member has that number."""
        if type(value) is not cls:
            value = enum.check(value)
        return names.get(value) or str(enum.check(value))

    return format_enum


def _format_bool(value: Any) -> str:
    if type(value) is not bool:
        value = BOOL.check(value)
    return "true" if value else "false"


def _format_double(value: Any) -> str:
    """Return 15 significant digits if they parse back to the same value, and otherwise 17."""
    if type(value) is not float:
        value = DOUBLE.check(value)
    text = f"{value:.15g}"
    return text if float(text) == value else f"{value:.17g}"


def _format_float(value: Any) -> str:
    """Return 6 significant digits if they parse back to the same 32-bit value, and otherwise 9.

    A subnormal number (one that is very close to zero) always gets 9 digits.
    """
    rounded = round_to_float32(value if type(value) is float else FLOAT.check(value))
    if _SMALLEST_NORMAL_FLOAT <= abs(rounded) < inf:
        text = f"{rounded:.6g}"
        if round_to_float32(float(text)) == rounded:
            return text
    else:
        FLOAT.check(value)  # This raises for a finite number that is too large for 32 bits.
    return f"{rounded:.9g}"


def _format_bytes(value: Any) -> str:
    """Return the bytes in double quotes, with an escape for each that is not printable ASCII."""
    return quoted(value if type(value) is bytes else BYTES.check(value))


def _string_formatter(scalar: String, utf8: bool) -> Formatter:
    def format_string(value: Any) -> str:
        """Return the string in double quotes. Unless `utf8` is set, all but ASCII is escaped."""
        if type(value) is not str:
            value = scalar.check(value)
        if not (value.isascii() or utf8):
            return quoted(scalar.to_raw(value))
        if "\\" in value or '"' in value or "'" in value:
            value = value.replace("\\", "\\\\").replace('"', '\\"').replace("'", "\\'")
        return f'"{value if value.isprintable() else _escape_unprintable(scalar, value)}"'

    return format_string


def _escape_unprintable(scalar: String, text: str) -> str:
    text = text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")
    if text.isprintable():
        return text
    hidden = [character for character in dict.fromkeys(text) if not character.isprintable()]
    return text.translate({ord(each): escape(scalar.to_raw(each)) for each in hidden})


_FORMATTERS: dict[Scalar[Any], Formatter] = {
    BOOL: _format_bool,
    BYTES: _format_bytes,
    DOUBLE: _format_double,
    FLOAT: _format_float,
}
