"""Checks scalar values, and turns them into Python's own types.

A value that is not of the usual type goes to `Scalar.check`, which converts it or raises.
"""

from __future__ import annotations

from numbers import Rational, Real
from typing import Any

from pywire.dicts.fields import Convert
from pywire.errors import EncodeError, no_such_member
from pywire.model.enums import EnumSchema
from pywire.model.scalars import FLOAT, FLOAT_OVERFLOW, Float32, Integer, Scalar, String


def scalar_converter(scalar: Scalar[Any], *, lenient: bool) -> Convert:
    """Return the function that checks and converts one value of the type `scalar`.

    If `lenient`, the function also takes a whole float for an integer, and an enum member's name.
    """
    match scalar:
        case EnumSchema():
            return _enum_converter(scalar, lenient)
        case Integer():
            return _integer_converter(scalar, lenient)
        case Float32():
            return _convert_float
        case String():
            return lambda value, _: (
                value if type(value) is str and value.isascii() else scalar.check(value)
            )
    usual = type(scalar.zero)
    return lambda value, _: value if type(value) is usual else scalar.check(value)


def _convert_float(value: Any, depth: int) -> float:
    if type(value) is float and abs(value) < FLOAT_OVERFLOW:
        return value
    return FLOAT.check(value)


def _integer_converter(scalar: Integer, lenient: bool) -> Convert:
    low, high = scalar.low, scalar.high

    def convert_integer(value: Any, depth: int) -> int:
        if type(value) is int and low <= value <= high:
            return value
        return scalar.check(_integer_if_whole(value) if lenient else value)

    return convert_integer


def _enum_converter(scalar: EnumSchema, lenient: bool) -> Convert:
    cls = scalar.cls

    def convert_enum(value: Any, depth: int) -> int:
        if type(value) is cls and value in scalar.by_number:
            return value
        if lenient and isinstance(value, str):
            if value not in scalar.by_name:
                raise EncodeError(no_such_member(scalar.name, value, scalar.by_name))
            return scalar.by_name[value]
        return scalar.member(scalar.check(_integer_if_whole(value) if lenient else value))

    return convert_enum


def _integer_if_whole(value: Any) -> Any:
    """Return a whole float as an `int`, and any other value unchanged.

    This is needed because pandas turns a column of integers into floats if one of them is missing.
    """
    if isinstance(value, Rational) or not isinstance(value, Real) or not float(value).is_integer():
        return value
    # From 2**53 up, a float cannot hold every integer, and adding 1 no longer adds exactly 1. For
    # numpy's float32, the same happens from 2**24 up.
    size: Any = abs(value)
    if size + 1 - size != 1:
        found = f"the float {value}, which is so large that it may have been rounded"
        raise EncodeError(f"expected an integer, found {found}")
    return int(float(value))
