"""JSON values as scalars, by the table in ProtoJSON, "Representation of each type".

A parser takes a node of `document.parse`, in which a number is its digits as `bytes`. It raises
`ParseError`, or the `EncodeError` of the type's own `check`.
"""

from __future__ import annotations

import re
from binascii import a2b_base64
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from math import inf, isinf, nan
from typing import Any, TypeAlias

from pywire.errors import UnknownNameError, shown, suggestion
from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, FLOAT, INT32, STRING, Bool, Bytes, Integer, Scalar, String
from pywire.protojson.document import unexpected
from pywire.protojson.forms import NULL_VALUE
from pywire.wire import round_to_float32

Parse: TypeAlias = Callable[[Any], Any]

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_NOT_FINITE = {"NaN": nan, "Infinity": inf, "-Infinity": -inf}
_LONGEST_INTEGER = len(str(-(2**63)))


def parser(scalar: Scalar[Any]) -> Parse:
    """The function from a node to a value of this type."""
    match scalar:
        case EnumSchema():
            return _enum_parser(scalar)
        case Integer():
            return _integer_parser(scalar)
        case String():
            return parse_string
        case Bool():
            return _parse_bool
        case Bytes():
            return _parse_bytes
    return _float_parser(scalar)


def key_parser(scalar: Scalar[Any]) -> Parse:
    """The same for the key of a map, which in JSON is always a string."""
    if scalar is BOOL:
        return lambda key: _parse_bool({"true": True, "false": False}.get(key, key))
    return parser(scalar)


def parse_string(node: Any) -> str:
    """A string that UTF-8 can hold. JSON's escapes can spell one that it cannot."""
    if type(node) is not str:
        raise unexpected("a string", node)
    if not node.isascii():
        STRING.to_raw(node)
    return node


def _parse_bool(node: Any) -> bool:
    if type(node) is not bool:
        raise unexpected("true or false", node)
    return node


def _parse_bytes(node: Any) -> bytes:
    """Either alphabet of base64, with or without padding."""
    digits = len(parse_string(node).rstrip("="))
    try:
        data = a2b_base64(node.replace("-", "+").replace("_", "/") + "==")
    except ValueError:
        raise unexpected("base64", node) from None
    # `a2b_base64` skips what is not a digit. Each digit holds six bits, so the length tells.
    if len(data) != digits * 6 // 8 or digits % 4 == 1:
        raise unexpected("base64", node)
    return data


def _integer_parser(scalar: Integer) -> Parse:
    low, high = scalar.low, scalar.high

    def parse_integer(node: Any) -> int:
        """A whole number within the type's range (ProtoJSON, "Out of range numeric values")."""
        if type(node) is bytes:
            is_decimal = node.removeprefix(b"-").isdigit()
        else:
            is_decimal = type(node) is str and node.isascii() and node.removeprefix("-").isdigit()
        if is_decimal and len(node) <= _LONGEST_INTEGER and low <= (number := int(node)) <= high:
            return number
        return scalar.check(_whole_number(node, scalar))

    return parse_integer


def _whole_number(node: Any, scalar: Integer) -> int:
    """An integer may also have an exponent or a fraction of zero, as in 1e2 and 1.0."""
    digits = node.decode() if type(node) is bytes else _quoted_number(node, "an integer")
    # Through a float, 9007199254740993.0 would lose its last digit.
    with suppress(ArithmeticError):
        if abs(float(digits)) <= 2**64 and (exact := Decimal(digits)) == exact.to_integral_value():
            return int(exact)
    raise unexpected(f"an integer that fits {scalar.name}", node)


def _float_parser(scalar: Scalar[Any]) -> Parse:
    has_32_bits = scalar is FLOAT

    def parse_float(node: Any) -> float:
        """A number, or one of the strings "NaN", "Infinity" and "-Infinity"."""
        if type(node) is str and node in _NOT_FINITE:
            return _NOT_FINITE[node]
        number = float(node if type(node) is bytes else _quoted_number(node, "a number"))
        if has_32_bits:
            number = round_to_float32(number)
        if isinf(number):
            raise unexpected(f"a number that fits a {scalar.name}", node)
        return number

    return parse_float


def _quoted_number(node: Any, expected: str) -> str:
    """Any number may stand in quotes."""
    if type(node) is not str or not _NUMBER.fullmatch(node):
        raise unexpected(expected, node)
    return node


def _enum_parser(scalar: EnumSchema) -> Parse:
    members, parse_number = scalar.by_json_name, _integer_parser(INT32)

    def parse_enum(node: Any) -> int:
        """A member's name or a number. `NullValue` is also spelt null."""
        if type(node) is str:
            if node in members:
                return members[node]
            if not _NUMBER.fullmatch(node):
                hint = suggestion(node, list(members))
                raise UnknownNameError(f"{scalar.name} has no member {shown(node)}{hint}")
        elif node is None and scalar.name == NULL_VALUE:
            return scalar.zero
        elif type(node) is not bytes:
            raise unexpected(f"a member of {scalar.name}", node)
        number = parse_number(node)
        if not scalar.admits(number):
            raise UnknownNameError(f"the closed enum {scalar.name} has no member {number}")
        return scalar.member(number)

    return parse_enum
