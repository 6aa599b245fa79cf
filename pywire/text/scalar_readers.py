"""Makes the function that reads one value of a scalar type ("Value Types").

Such a function is given the first token of the value, which is nearly always the only token.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.errors import (
    EncodeError,
    ParseError,
    UnknownNameError,
    no_such_member,
)
from pywire.model.enums import EnumSchema
from pywire.model.scalars import FLOAT, Bool, Bytes, Float, Float32, Integer, Scalar, String, ZigZag
from pywire.text.cursor import Cursor
from pywire.text.literals import parse_bool, parse_float, parse_integer
from pywire.text.tokens import STRING_STARTS, expected
from pywire.wire import round_to_float32

ReadValue: TypeAlias = Callable[[str, Cursor, int], Any]
"""Takes the first token, the cursor, and how many more levels of nesting are allowed.

Returns the value, or `None` if the value was an unknown name and was skipped.
"""

# The usual forms of a float. They mean the same to Python's `float` as in the text format.
_DECIMAL_FLOAT = re.compile(r"-?(?:[1-9][0-9]*|0)(?:\.[0-9]*|)(?:e[+-][0-9]+|)")


def scalar_reader(scalar: Scalar[Any]) -> ReadValue:
    """Return the function that reads one value of the type `scalar`."""
    return _READERS[type(scalar)](scalar)


def _integer_reader(scalar: Integer) -> ReadValue:
    low, high = scalar.low, scalar.high

    def read_integer(token: str, cursor: Cursor, depth: int) -> int:
        """Read a decimal, octal or hexadecimal integer. An unsigned type refuses even -0."""
        digits = token.removeprefix("-")
        is_decimal = (digits.isdigit() and digits[0] in "123456789") or token == "0"
        if is_decimal and len(digits) <= 20 and low <= (value := int(token)) <= high:
            return value
        if low == 0 and token.startswith("-"):
            raise expected(f"{scalar.name}, which has no sign", token)
        return _checked_integer(scalar, cursor.word(token, "an integer"))

    return read_integer


def _checked_integer(scalar: Integer, word: str) -> int:
    try:
        return scalar.check(parse_integer(word))
    except EncodeError as error:
        raise ParseError(error.reason) from None


def _float_reader(scalar: Float) -> ReadValue:
    is_single, is_decimal = scalar is FLOAT, _DECIMAL_FLOAT.fullmatch

    def read_float(token: str, cursor: Cursor, depth: int) -> float:
        """Read a decimal number, `inf` or `nan`. A number too large for the type is infinite."""
        value = float(token) if is_decimal(token) else parse_float(cursor.word(token, "a number"))
        return round_to_float32(value) if is_single else value

    return read_float


def _read_bool(token: str, cursor: Cursor, depth: int) -> bool:
    """Read a bool. `parse_bool` handles the rarer forms, such as `t` and `1`."""
    if token in ("true", "false"):
        return token == "true"
    return parse_bool(cursor.word(token, "true or false"))


def _enum_reader(enum: EnumSchema) -> ReadValue:
    members = enum.by_name

    def read_enum(token: str, cursor: Cursor, depth: int) -> int | None:
        """Read a member's name or a number. A closed enum takes only its members' numbers."""
        member = members.get(token)
        if member is None:
            if not (token.isascii() and token.isidentifier()):
                return enum.member(_checked_integer(enum, cursor.word(token, f"a {enum.name}")))
            if not cursor.skips_unknown(token):
                raise UnknownNameError(no_such_member(enum.name, token, members))
        return member

    return read_enum


def _string_reader(scalar: String) -> ReadValue:
    errors = scalar.errors

    def read_string(token: str, cursor: Cursor, depth: int) -> str:
        """Read one string or several adjacent strings, and decode their bytes as UTF-8."""
        content = token[1:-1]
        is_plain = "\\" not in content and "\n" not in content and token == f'"{content}"'
        if is_plain and not cursor.tokens[-1].startswith(STRING_STARTS):
            return content
        try:
            return cursor.string(token).decode("utf-8", errors)
        except UnicodeDecodeError as error:
            found = f"the byte 0x{error.object[error.start]:02x}"
            raise ParseError(f"expected UTF-8 in a string, found {found}") from None

    return read_string


def _read_bytes(token: str, cursor: Cursor, depth: int) -> bytes:
    """Read one string or several adjacent strings, which may hold any bytes."""
    return cursor.string(token)


_READERS: dict[type, Callable[[Any], ReadValue]] = {
    Integer: _integer_reader,
    ZigZag: _integer_reader,
    Float: _float_reader,
    Float32: _float_reader,
    Bool: lambda scalar: _read_bool,
    EnumSchema: _enum_reader,
    String: _string_reader,
    Bytes: lambda scalar: _read_bytes,
}
