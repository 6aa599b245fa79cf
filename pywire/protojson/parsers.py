"""Reads scalars from JSON values (ProtoJSON, "Representation of each type").

A parser is a function that takes a node of the tree from `document.parse`, in which a number is its
digits as `bytes`. It raises `ParseError`, or `EncodeError` if `Scalar.check` refuses the value.
"""

from __future__ import annotations

import re
from binascii import a2b_base64
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from math import inf, isinf, nan
from typing import Any, TypeAlias

from pywire.errors import UnknownNameError, no_such_member
from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, FLOAT, INT32, STRING, Bool, Bytes, Integer, Scalar, String
from pywire.protojson.document import unexpected
from pywire.protojson.forms import NULL_VALUE
from pywire.wire import round_to_float32

Parser: TypeAlias = Callable[[Any], Any]

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_NOT_FINITE = {"NaN": nan, "Infinity": inf, "-Infinity": -inf}
_LONGEST_INTEGER = len(str(-(2**63)))


def parser(scalar: Scalar[Any]) -> Parser:
    """Return the function that turns a node into a value of the type `scalar`."""
    match scalar:
        case EnumSchema():
            return _enum_parser(scalar)
        case Integer():
            return _integer_parser(scalar)
        case String():
            return parse_json_string
        case Bool():
            return _parse_bool
        case Bytes():
            return _parse_bytes
    return _float_parser(scalar)


def key_parser(scalar: Scalar[Any]) -> Parser:
    """Return the function that turns the key of a JSON object, always a string, into a map key."""
    if scalar is BOOL:
        return lambda key: _parse_bool({"true": True, "false": False}.get(key, key))
    return parser(scalar)


def parse_json_string(node: Any) -> str:
    """Return the node if it is a string that UTF-8 can encode, and otherwise raise.

    A JSON escape can give a lone surrogate, which UTF-8 cannot encode.
    """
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
    """Decode standard or URL-safe base64, with or without padding."""
    digits = len(parse_json_string(node).rstrip("="))
    try:
        data = a2b_base64(node.replace("-", "+").replace("_", "/") + "==")
    except ValueError:
        raise unexpected("base64", node) from None
    # `a2b_base64` silently skips characters that are not base64 digits. Each digit holds six bits,
    # so a result that is too short shows that some were skipped.
    if len(data) != digits * 6 // 8 or digits % 4 == 1:
        raise unexpected("base64", node)
    return data


def _integer_parser(scalar: Integer) -> Parser:
    low, high = scalar.low, scalar.high

    def parse_integer(node: Any) -> int:
        """Read an integer in the type's range (ProtoJSON, "Out of range numeric values")."""
        if type(node) is bytes:
            is_decimal = node.removeprefix(b"-").isdigit()
        else:
            is_decimal = type(node) is str and node.isascii() and node.removeprefix("-").isdigit()
        if is_decimal and len(node) <= _LONGEST_INTEGER and low <= (number := int(node)) <= high:
            return number
        return scalar.check(_whole_number(node, scalar))

    return parse_integer


def _whole_number(node: Any, scalar: Integer) -> int:
    """Read an integer that may have an exponent or a fraction of zero, such as 1e2 or 1.0."""
    digits = node.decode() if type(node) is bytes else _quoted_number(node, "an integer")
    # Through a float, 9007199254740993.0 would lose its last digit.
    with suppress(ArithmeticError):
        if abs(float(digits)) <= 2**64 and (exact := Decimal(digits)) == exact.to_integral_value():
            return int(exact)
    raise unexpected(f"an integer that fits {scalar.name}", node)


def _float_parser(scalar: Scalar[Any]) -> Parser:
    has_32_bits = scalar is FLOAT

    def parse_float(node: Any) -> float:
        """Read a number, or one of the strings "NaN", "Infinity" and "-Infinity"."""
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
    """Return the node if it is a string that holds a number, which ProtoJSON also accepts."""
    if type(node) is not str or not _NUMBER.fullmatch(node):
        raise unexpected(expected, node)
    return node


def _enum_parser(scalar: EnumSchema) -> Parser:
    members, parse_number = scalar.by_json_name, _integer_parser(INT32)

    def parse_enum(node: Any) -> int:
        """Read a member's name or a number. The enum `NullValue` also takes JSON's null."""
        if type(node) is str:
            if node in members:
                return members[node]
            if not _NUMBER.fullmatch(node):
                raise UnknownNameError(no_such_member(scalar.name, node, members))
        elif node is None and scalar.name == NULL_VALUE:
            return scalar.zero
        elif type(node) is not bytes:
            raise unexpected(f"a member of {scalar.name}", node)
        number = parse_number(node)
        if not scalar.admits(number):
            raise UnknownNameError(f"the closed enum {scalar.name} has no member {number}")
        return scalar.member(number)

    return parse_enum
