"""A scalar's value as the text format prints it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, BYTES, DOUBLE, FLOAT, Integer, Scalar, String
from pywire.text.literals import escape, format_double, format_float

Speller: TypeAlias = Callable[[Any], str]

_FIXED_SPELLERS: dict[Scalar[Any], Speller] = {
    BOOL: lambda value: "true" if value else "false",
    BYTES: lambda value: f'"{escape(value)}"',
    DOUBLE: format_double,
    FLOAT: format_float,
}


def speller(scalar: Scalar[Any], utf8: bool = False) -> Speller:
    """The function that spells a value of this type's own Python type, or raises `EncodeError`."""
    if isinstance(scalar, String):
        return _string_speller(scalar, utf8)
    if isinstance(scalar, EnumSchema):
        names = scalar.names
        return lambda number: names.get(number) or str(scalar.check(number))
    if isinstance(scalar, Integer):
        low, high = scalar.low, scalar.high
        return lambda number: f"{number if low <= number <= high else scalar.check(number)}"
    return _FIXED_SPELLERS[scalar]


def _string_speller(scalar: String, utf8: bool) -> Speller:
    def spell(value: str) -> str:
        if value.isascii():
            return f'"{escape(value.encode())}"'
        if not utf8:
            return f'"{escape(scalar.to_raw(value))}"'
        characters = (c if c > "~" and c.isprintable() else escape(scalar.to_raw(c)) for c in value)
        return f'"{"".join(characters)}"'

    return spell
