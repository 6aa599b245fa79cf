"""Given one failing value, tries other values to find which class of values fails.

An example of a class is "a negative number". The values that are tried, called probes, are always
the same. So every failing value of a class leads to the same description.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from pywire.fuzz.causes.ranges import Fails, Range, failing_range
from pywire.fuzz.generating.values import (
    FLOAT_MAX,
    ascending_values,
    boundary_values,
    rounded,
)
from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, FLOAT, Float, Integer, Scalar

SMALL_SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 32, 64)
_INTEGERS = (2, 3, 100, 255, 256, 1001, 2**15, 2**16 - 1, 10**6, 2**24 + 1, 2**32 - 1, 10**12)
_FLOATS = (1e-30, 0.1, 1 / 3, 0.5, 1.0, math.pi, 100.0, 1e5 / 7, 1e6, 2**0.5 * 1e9, 1e10, 1e30)
_LARGE = 2**24
_ROUND = (2, 1000, 2**16, 10**6)


class ValueClass(NamedTuple):
    """A class of values, such as "a negative number", with its simplest example.

    The function `contains` tells whether a value is in the class.
    """

    description: str
    contains: Callable[[Any], bool]
    example: Any
    group_key: str = ""
    """A looser description than `description`, used to group findings.

    For example, one fault may give different ranges in a signed and an unsigned field. Both ranges
    then have the same key.
    """


def any_value_fails(scalar: Scalar[Any], fails: Fails) -> bool:
    """Whether small, extreme and round values all fail. Zero is not tried."""
    probes = [each for each in boundary_values(scalar) if each]
    probes = [*probes[:3], *probes[-2:]]
    if isinstance(scalar, Float):
        probes += map(float, _ROUND)
    elif isinstance(scalar, Integer) and not isinstance(scalar, EnumSchema):
        probes += _ROUND
    return all(fails(each) is not False for each in probes)


def classify_number(scalar: Scalar[Any], value: Any, fails: Fails) -> ValueClass:
    """Return the class of failing values that a number, an enum value or a bool belongs to."""
    if isinstance(scalar, EnumSchema):
        return _classify_enum(scalar, value, fails)
    if scalar is BOOL:
        return single_value(value, str(value).lower())
    assert isinstance(scalar, (Integer, Float))
    named = [value_class for value_class, test in _named_classes(scalar) if test(fails)]
    for value_class in named:
        if value_class.contains(value):
            return value_class

    def fails_otherwise(number: Any) -> bool | None:
        """Like `fails`, but ignores the numbers that one of the named classes explains."""
        return None if any(value_class.contains(number) for value_class in named) else fails(number)

    if isinstance(scalar, Float):
        return _classify_float(scalar, value, fails_otherwise)
    return _classify_integer(scalar, value, fails_otherwise)


def classify_list(scalar: Scalar[Any], values: list[Any], fails: Fails) -> ValueClass | None:
    """Return the class of a list whose values fail only together, such as "has equal values".

    Three pairs are tried: ascending, descending and equal. Return `None` if all three fail. `fails`
    takes a list.
    """
    pair = ascending_values(scalar, 2)
    up, down, same = pair, pair[::-1], pair[:1] * 2
    fails_up, fails_down, fails_same = map(fails, (up, down, same))
    if fails_up and fails_down and fails_same:
        return None
    classes = []
    if fails_same:
        classes.append(ValueClass("has equal values", lambda each: len({*each}) < len(each), same))
    if fails_up and fails_down:
        classes.append(ValueClass("has different values", lambda each: len({*each}) > 1, up))
    elif fails_down:
        classes.append(ValueClass("is not in ascending order", _is_unsorted, down))
    elif fails_up:
        classes.append(
            ValueClass("is not in descending order", lambda each: _is_unsorted(each[::-1]), up)
        )
    for value_class in classes:
        if value_class.contains(values):
            return value_class
    # The target may compare values in its own way, such as strings without regard to case.
    nearest = classes[-1] if classes else ValueClass("has certain values together", bool, values)
    return nearest._replace(contains=lambda each: len({*each}) > 1 or each == values)


def _is_unsorted(values: list[Any]) -> bool:
    return not all(first <= second for first, second in pairwise(values))


def describe_sizes(found: Range) -> str:
    """Return a range of sizes in words, such as "over 255"."""
    if found.is_open_above:
        return f"over {found.low - 1:,}"
    if found.low == found.high:
        return f"exactly {found.low:,}"
    return f"{found.low:,} to {found.high:,}"


def single_value(value: Any, description: str) -> ValueClass:
    """Return a class that contains only `value`."""
    return ValueClass(description, lambda other: repr(other) == repr(value), value)


def _classify_enum(scalar: EnumSchema, value: Any, fails: Fails) -> ValueClass:
    classes: list[tuple[str, Callable[[Any], bool]]] = [
        ("a number that the enum does not name", lambda number: number not in scalar.by_number),
        ("a negative number", lambda number: number < 0),
    ]
    for description, contains in classes:
        samples = [each for each in (*boundary_values(scalar), value) if contains(each)]
        if contains(value) and all(map(fails, samples)):
            return ValueClass(description, contains, samples[0])
    return single_value(value, str(int(value)) if value else "zero")


def _named_classes(scalar: Integer | Float) -> list[tuple[ValueClass, Callable[[Fails], bool]]]:
    """Return the classes that are not ranges, such as "an infinity", each with a test.

    The test takes a `fails` function, and returns whether the target fails on that class.
    """
    # Each row has a description, a test for values of the class, examples that must fail, and
    # similar values outside the class that must pass.
    rows: list[tuple[str, Callable[[Any], bool], list[Any], list[Any]]] = []
    if isinstance(scalar, Float):
        infinities = [math.inf, -math.inf]
        rows += [
            ("NaN or an infinity", lambda x: not math.isfinite(x), [math.nan, *infinities], [1.0]),
            ("an infinity", math.isinf, infinities, [FLOAT_MAX]),
            ("a number with a fraction", _has_fraction, [0.5, -1.5, 1000.25], [2.0, -2.0]),
        ]
        if scalar is not FLOAT:
            description, exact = "a number that a float cannot hold", rounded(FLOAT, 0.1)
            rows.append(
                (description, _is_too_fine_for_a_float, [0.1, -1 / 3, 2.0**24 + 1], [exact])
            )
    else:
        for step in (1000, 10**6):  # A time is often rounded to one of these.
            description = f"a number that is not a multiple of {step:,}"
            uneven = [1, step // 2, 2**29]
            rows.append((description, partial(_has_remainder, step), uneven, [step, 7 * step]))
        if scalar.bits == 64:
            # The type's largest number is left out: a target that rounds it up past the type's
            # range often clamps the result, and so gets it right by luck.
            sizes = (2**53 + 1, 2**60 + 1, 2**63 - 3)
            inexact = [n for size in sizes for n in (size, -size) if n >= scalar.low]
            description = "a number that a double cannot hold"
            rows.append((description, lambda n: float(n) != n, inexact, [2**53 + 2]))
    return [
        (ValueClass(description, contains, failing[0]), partial(_is_confirmed, failing, passing))
        for description, contains, failing, passing in rows
    ]


def _is_confirmed(failing: list[Any], passing: list[Any], fails: Fails) -> bool:
    return all(map(fails, failing)) and not any(map(fails, passing))


def _has_remainder(step: int, number: int) -> bool:
    return number % step != 0


def _has_fraction(number: float) -> bool:
    return math.isfinite(number) and not number.is_integer()


def _is_too_fine_for_a_float(number: float) -> bool:
    return math.isfinite(number) and (abs(number) > FLOAT_MAX or rounded(FLOAT, number) != number)


def _classify_integer(scalar: Integer, value: int, fails: Fails) -> ValueClass:
    sizes = {*_INTEGERS, *boundary_values(scalar)}
    probes = [n for size in sizes for n in (size, -size) if scalar.low <= n <= scalar.high]
    gaps: set[int] = set()

    def fails_here_or_beside(number: int) -> bool | None:
        """Like `fails`, but a large number also counts as failing if both its neighbours fail.

        A target that rounds large numbers gets 2**60 right by luck. Such a number must not split
        the failing range in two.
        """
        result = fails(number)
        if result is False and abs(number) > _LARGE:
            beside = [n for n in (number - 1, number + 1) if scalar.low <= n <= scalar.high]
            if len(beside) == 2 and all(map(fails, beside)):
                gaps.add(number)
                return True
        return result

    return _classify_by_range(value, probes, fails_here_or_beside, int, int, gaps)


def _classify_float(scalar: Float, value: float, fails: Fails) -> ValueClass:
    """Return the class of a failing float.

    Among floats of one sign, a larger magnitude has larger bits when the bits are read as an
    integer. So the search for a range of integers works for floats too.
    """
    if math.isnan(value):
        return ValueClass("NaN", math.isnan, value)
    if value == 0:
        return single_value(value, "-0.0" if math.copysign(1, value) < 0 else "zero")

    def rank(number: float) -> int:
        return int(scalar.to_raw(abs(number))) * (-1 if number < 0 else 1)

    def number_at(position: int) -> float:
        return math.copysign(scalar.from_raw(abs(position)), position)

    sizes = [abs(each) for each in (*_FLOATS, *boundary_values(scalar)) if not math.isnan(each)]
    probes = [sign * rank(size) for size in sizes for sign in (1, -1)]
    value_class = _classify_by_range(
        rank(value), probes, lambda at: fails(number_at(at)), rank, number_at
    )
    return value_class._replace(
        contains=lambda number: not math.isnan(number) and value_class.contains(number)
    )


def _classify_by_range(
    start: int,
    probes: list[int],
    fails: Fails,
    rank: Callable[[Any], int],
    number_at: Callable[[int], Any],
    gaps: Collection[int] = (),
) -> ValueClass:
    """Return the class of a failing number, by searching for the range of numbers that fail.

    `rank` maps a number to an integer, keeping the order, and `number_at` maps the integer back.
    `start`, `probes` and the argument of `fails` are such integers. While it runs, `fails` may add
    to `gaps` the numbers that it counts as failing though they passed.
    """
    found = failing_range(start, probes, fails)
    if found is None:
        first = next(filter(fails, sorted(probes, key=abs)), start)
        return ValueClass("certain numbers", lambda number: True, number_at(first))
    tails = _both_tails(found, probes, fails)

    def contains(number: Any) -> bool:
        return any(each.contains(rank(number)) for each in tails or [found])

    noun = "almost any number" if any(map(contains, gaps)) else "a number"
    if tails:
        under, over = tails
        description = f"{noun} outside {number_at(under.high + 1)} to {number_at(over.low - 1)}"
        return ValueClass(description, contains, number_at(over.low), _group_key(over))
    low, high = number_at(found.low), number_at(found.high)
    if found.low == found.high:
        description = str(low) if low else "zero"
    elif found.is_open_below and found.high == -1:
        description = "a negative number"
    elif found.is_open_above:
        description = f"{noun} over {number_at(found.low - 1)}"
    elif found.is_open_below:
        description = f"{noun} under {number_at(found.high + 1)}"
    else:
        description = f"{noun} from {low} to {high}"
    return ValueClass(description, contains, min(low, high, key=abs), _group_key(found))


def _group_key(found: Range) -> str:
    """Return the `ValueClass.group_key` for a range of failing numbers.

    The key is made from the magnitude of the end nearer to zero. It is "" if that magnitude is 0 or
    1, if the range crosses zero, or if the far end is at most 1.5 times as large as the near end.

    The magnitude is halved and rounded down, so that ranges that start at 2**31 and at -2**31 - 1
    get the same key.
    """
    near, far = sorted([abs(found.low), abs(found.high)])
    is_wide = found.low * found.high > 0 and near > 1 and far > 1.5 * near
    return f"half magnitude {near // 2}" if is_wide else ""


def _both_tails(found: Range, probes: list[int], fails: Fails) -> tuple[Range, Range] | None:
    """Return the negative and the positive failing range, if both start at about one magnitude.

    An example is a target that fails on every number outside 32 bits. Otherwise return `None`.
    """
    far_end = min(probes) if found.is_open_above else max(probes)
    if found.is_open_above == found.is_open_below or min(probes) >= 0 or not fails(far_end):
        return None
    other = failing_range(far_end, probes, fails)
    if other is None:
        return None
    under, over = sorted([found, other])
    return (under, over) if abs(under.high + over.low) <= 1 else None
