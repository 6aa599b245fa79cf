"""For each scalar type, the function that reads one value ("Value Types").

Each is given the first token of the value. Nearly always that is the whole of it.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.errors import EncodeError, ParseError
from pywire.model.enums import EnumSchema
from pywire.model.scalars import FLOAT, Bool, Bytes, Float, Float32, Integer, Scalar, String, ZigZag
from pywire.text.cursor import Cursor
from pywire.text.literals import parse_bool, parse_float, parse_integer
from pywire.text.tokens import STRING_STARTS, expected
from pywire.wire import round_to_float32

ReadValue: TypeAlias = Callable[[str, Cursor, int], Any]
"""Takes a token, the cursor and the depth that is left. Gives `None` if it skipped the value."""

# The usual spellings of a float, which Python's `float` reads as the text format does.
_DECIMAL_FLOAT = re.compile(r"-?(?:[1-9][0-9]*|0)(?:\.[0-9]*|)(?:e[+-][0-9]+|)")


def scalar_reader(scalar: Scalar[Any]) -> ReadValue:
    """The function for the values of one type."""
    return _READERS[type(scalar)](scalar)


def _integer_reader(scalar: Integer) -> ReadValue:
    low, high = scalar.low, scalar.high

    def read_integer(token: str, cursor: Cursor, depth: int) -> int:
        """Decimal, octal or hexadecimal, in the type's range. An unsigned type refuses even -0."""
        digits = token.removeprefix("-")
        is_decimal = (digits.isdigit() and digits[0] in "123456789") or token == "0"
        if is_decimal and len(digits) <= 20 and low <= (value := int(token)) <= high:
            return value
        if not low and token.startswith("-"):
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
        """A decimal number, `inf` or `nan`. One that is too large for the type is infinite."""
        value = float(token) if is_decimal(token) else parse_float(cursor.word(token, "a number"))
        return round_to_float32(value) if is_single else value

    return read_float


def _read_bool(token: str, cursor: Cursor, depth: int) -> bool:
    """`true`, `True`, `t` or 1, or their opposites."""
    if token in ("true", "false"):
        return token == "true"
    return parse_bool(cursor.word(token, "true or false"))


def _enum_reader(enum: EnumSchema) -> ReadValue:
    members = enum.by_name

    def read_enum(token: str, cursor: Cursor, depth: int) -> int | None:
        """The name of a member, or a number. A closed enum takes only the numbers that it names."""
        member = members.get(token)
        if member is None:
            if not (token.isascii() and token.isidentifier()):
                return enum.member(_checked_integer(enum, cursor.word(token, f"a {enum.name}")))
            cursor.unknown(token, f"{enum.name} has no member", members)
        return member

    return read_enum


def _string_reader(scalar: String) -> ReadValue:
    errors = scalar.errors

    def read_string(token: str, cursor: Cursor, depth: int) -> str:
        """Adjacent strings are joined. With their escapes undone, the bytes must be UTF-8."""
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
    """As a string, but any bytes will do."""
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
