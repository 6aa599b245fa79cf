"""Gives values for scalar fields: boundary values, random values, and simpler values.

A scalar is a number, a bool, an enum value, a string or bytes.

All randomness comes through a `Choose` function, so the same code serves Hypothesis, the fuzzer and
the mutator. Hypothesis shrinks each choice towards 0, so 0 always gives the simpler result.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import takewhile
from string import punctuation
from typing import Any, TypeAlias, TypeVar

from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, BYTES, FLOAT, Float, Integer, Scalar, String
from pywire.protojson.forms import NULL_VALUE

T = TypeVar("T")

Choose: TypeAlias = Callable[[int], int]
"""Given n, returns a number from 0 to n - 1, as `Random.randrange` does."""

FLOAT_MAX = 3.4028234663852886e38

EMOJI = "\U0001f600"
OFTEN_ALTERED = "\xa0\xc9\u037e\u0416\u200b\u2028\u2126\u3000\uf900\ufb01\ufffd"
"""Characters that trimming, a change of case or Unicode normalisation is likely to alter."""

_INTEGERS = (1, 0, -1, 127, 128, 2**16, 2**31 - 1, 2**31, -(2**31), 2**32, 2**53 + 1, 2**63)
_FLOATS = (1.0, 0.0, -1.0, 0.1, -0.0, math.nan, math.inf, -math.inf)
_BYTES = (b"a", b"", b"\0", b"\xfb\xff", b" a\r\nB ", bytes(range(256)))
_STRINGS = (
    *("a", "", "\0", "\"'\\n/\n", "a" * 128),
    *("\xe9", "\uffff", EMOJI),
    *("a\r\nb", " a ", "a  b", "aB", "e\u0301", punctuation, OFTEN_ALTERED),
    "\ufeffa",  # Some decoders of UTF-8 take this for a byte order mark, and drop it.
    "__proto__",  # As a key, this is special in JavaScript.
)
_AS_LETTERS = str.maketrans("0123456789", "abcdefghij")
_ALPHABETS = (
    *(range(ord("a"), ord("z") + 1), range(0x20, 0x7F), range(0x80)),
    *(range(0x800), range(0xD800), range(0xE000, 0x110000)),
)


def pick(choose: Choose, options: Sequence[T]) -> T:
    """Return one of the options, as `choose` decides."""
    return options[choose(len(options))]


def boundary_values(scalar: Scalar[Any]) -> Sequence[Any]:
    """Return the values of a type that implementations often get wrong.

    The first is an ordinary value, such as 1 or "a", and is not zero if the type has any other
    value.
    """
    if isinstance(scalar, EnumSchema):
        numbers = sorted(scalar.by_number, key=lambda number: (number <= 0, abs(number)))
        edges = [numbers[0], min(numbers), max(numbers)]
        if not scalar.closed and scalar.name != NULL_VALUE:
            edges += [-1, scalar.high]  # An open enum also allows numbers that have no name.
        return [scalar.member(number) for number in dict.fromkeys(edges)]
    if isinstance(scalar, Integer):
        inside = [number for number in _INTEGERS if scalar.low <= number <= scalar.high]
        return list(dict.fromkeys([*inside, scalar.high, scalar.low]))
    if isinstance(scalar, Float):
        extremes = (FLOAT_MAX, 2.0**-149) if scalar is FLOAT else (1.7976931348623157e308, 5e-324)
        return [rounded(scalar, number) for number in (*_FLOATS, *extremes)]
    if scalar is BOOL:
        return True, False
    return _BYTES if scalar is BYTES else _STRINGS


def plain_value(scalar: Scalar[Any]) -> Any:
    """Return a value that no implementation has trouble with, such as 1 or "a"."""
    return boundary_values(scalar)[0]


def ascending_values(scalar: Scalar[Any], count: int) -> list[Any]:
    """Return `count` different ordinary values in ascending order, or as many as the type has."""
    if scalar is BOOL:
        return [False, True][:count]
    if isinstance(scalar, EnumSchema):
        return sorted(sorted(scalar.by_number.values(), key=abs)[:count])
    if isinstance(scalar, (Integer, Float)):
        number_type = float if isinstance(scalar, Float) else int
        return [number_type(number) for number in range(1, count + 1)]
    width = len(str(count - 1))
    words = [as_letters(f"{number:0{width}}") for number in range(count)]
    return [word.encode() for word in words] if scalar is BYTES else words


def as_letters(digits: str) -> str:
    """Replace the digits 0 to 9 with the letters a to j."""
    return digits.translate(_AS_LETTERS)


def random_value(scalar: Scalar[Any], choose: Choose) -> Any:
    """Return a random value of the type. One time in three, that is a boundary value."""
    if isinstance(scalar, Integer) and not isinstance(scalar, EnumSchema):
        return _random_integer(scalar, choose)
    if choose(3) == 2 or scalar is BOOL:
        return pick(choose, boundary_values(scalar))
    if isinstance(scalar, EnumSchema):
        return pick(choose, list(scalar.by_number.values()))
    if isinstance(scalar, Float):
        if choose(2):
            number = scalar.from_raw(choose(2 ** (32 if scalar is FLOAT else 64)))
            return math.nan if math.isnan(number) else number
        return rounded(scalar, choose(100_000) / pick(choose, (1, -1, 100, -100)))
    length = choose(pick(choose, (4, 8, 24)))
    if scalar is BYTES:
        return choose(256**length).to_bytes(length, "little")
    alphabet = pick(choose, _ALPHABETS)
    return "".join([chr(pick(choose, alphabet)) for _ in range(length)])


def _random_integer(scalar: Integer, choose: Choose) -> int:
    """Return a random integer of the type.

    The sign is chosen first, so that Hypothesis can shrink the magnitude and keep the sign.
    """
    is_negative = scalar.low < 0 and choose(2) == 1
    if choose(3) == 2:
        edges: list[int] = [edge for edge in boundary_values(scalar) if (edge < 0) == is_negative]
        return pick(choose, edges)
    magnitude = choose(2 << choose(scalar.high.bit_length()))
    return ~magnitude if is_negative else magnitude


def rounded(scalar: Float, number: float) -> float:
    """Return the nearest number that the type can hold."""
    return scalar.from_raw(scalar.to_raw(number))


def value_category(scalar: Scalar[Any], value: Any) -> str:
    """Return a rough category for a value, such as "NaN" or "an empty string".

    The result is only compared with other results, to tell whether two values are alike.
    """
    if value == plain_value(scalar):
        return "the plain value"
    if isinstance(value, (str, bytes)):
        return _string_category(value)
    if isinstance(scalar, EnumSchema) and value not in scalar.by_number:
        return "a number that the enum does not name"
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "an infinity"
    if value == 0:
        return "-0.0" if math.copysign(1, value) < 0 else "zero"
    return "a negative number" if value < 0 else "a positive number"


def _string_category(value: str | bytes) -> str:
    if not value:
        return "an empty string"
    if isinstance(value, bytes):
        return "certain bytes"
    if max(value) > "\uffff":
        return "a character past U+FFFF"
    if not value.isascii():
        return "a character past ASCII"
    return "a NUL character" if "\0" in value else "a certain string"


def simpler_values(scalar: Scalar[Any], value: Any) -> list[Any]:
    """Return simpler values to try in the place of a failing value, the simplest first.

    A value of another `value_category` could trigger a different fault, so the list has few such
    values.
    """
    if value == plain_value(scalar):
        return []
    if isinstance(value, (str, bytes)):
        candidates = _simpler_strings(scalar, value)
    else:
        candidates = _simpler_numbers(scalar, value)
    return [each for each in dict.fromkeys(candidates) if each != value]


def _simpler_strings(scalar: Scalar[Any], value: Any) -> list[Any]:
    letter = plain_value(scalar)
    found = [letter]
    if value == letter * len(value):
        return found  # Only the length can matter, and the failing lengths are searched later.
    if isinstance(scalar, String) and not value.isascii():
        found.append("\xe9")
    found.append(letter * len(scalar.to_raw(value)))
    # JSON writes bytes as base64, and the target may fail on its `=` padding. Removing exactly 3
    # bytes shortens the value and leaves that padding as it was.
    for cut in (len(value) // 2, len(value) // 4, 3, 1):
        found += [value[:-cut], value[cut:]]
    return [each for each in found if each]


def _simpler_numbers(scalar: Scalar[Any], value: Any) -> list[Any]:
    one = plain_value(scalar)
    found = [one]
    if math.isnan(value):
        return found
    if math.copysign(1, value) < 0 and not isinstance(scalar, EnumSchema):
        opposite = min(-value, scalar.high) if isinstance(scalar, Integer) else -value
        found += [opposite, -one]
    category = value_category(scalar, value)
    for edge in takewhile(lambda edge: edge != value, boundary_values(scalar)):
        if value_category(scalar, edge) == category and abs(edge) < abs(value):
            found.append(edge)
    return found
