"""Given one failing value, tries other values to find which sort of value fails.

A sort is a class of values, such as "a negative number". The same values are always tried, so every
failing value of a sort leads to the same description.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from pywire.fuzz.causes.ranges import Range, failing_range
from pywire.fuzz.generating.sizes import COUNTS
from pywire.fuzz.generating.values import (
    FLOAT_MAX,
    ascending_values,
    boundary_values,
    peculiarity,
    rounded,
)
from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, FLOAT, Float, Integer, Scalar

Fails: TypeAlias = Callable[[Any], bool | None]

SMALL_SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 32, 64)
_INTEGERS = (2, 3, 100, 255, 256, 1001, 2**15, 2**16 - 1, 10**6, 2**24 + 1, 2**32 - 1, 10**12)
_FLOATS = (1e-30, 0.1, 1 / 3, 0.5, 1.0, math.pi, 100.0, 1e5 / 7, 1e6, 2**0.5 * 1e9, 1e10, 1e30)
_LARGE = 2**24
_ROUND = (2, 1000, 2**16, 10**6)


class Sort(NamedTuple):
    """Words such as "a negative number", a test for such a value, and the simplest example."""

    words: str
    holds: Callable[[Any], bool]
    example: Any
    gist: str = ""
    """A looser description than `words`, used to group findings.

    For example, one fault may give different ranges in a signed and an unsigned field. Both ranges
    then have the same gist.
    """


def any_value_fails(scalar: Scalar[Any], fails: Fails) -> bool:
    """Whether values of every sort fail, apart from zero: small, extreme and round ones."""
    probes = [each for each in boundary_values(scalar) if each]
    probes = [*probes[:3], *probes[-2:]]
    if isinstance(scalar, Float):
        probes += map(float, _ROUND)
    elif isinstance(scalar, Integer) and not isinstance(scalar, EnumSchema):
        probes += _ROUND
    return all(fails(each) is not False for each in probes)


def sort_of_number(scalar: Scalar[Any], value: Any, fails: Fails) -> Sort:
    """The sort of a failing number, enum value or bool."""
    if isinstance(scalar, EnumSchema):
        return _enum_sort(scalar, value, fails)
    if scalar is BOOL:
        return exactly(value, str(value).lower())
    assert isinstance(scalar, (Integer, Float))
    named = [sort for sort, test in _named_sorts(scalar) if test(fails)]
    for sort in named:
        if sort.holds(value):
            return sort

    def fails_otherwise(number: Any) -> bool | None:
        return None if any(sort.holds(number) for sort in named) else fails(number)

    if isinstance(scalar, Float):
        return _float_sort(scalar, value, fails_otherwise)
    return _integer_sort(scalar, value, fails_otherwise)


def sort_of_count(count: int, unit: str, fails: Fails) -> Sort:
    """The sort of a failing number of elements. `unit` is "elements" or "entries"."""
    found = failing_range(count, [*SMALL_SIZES, *COUNTS], fails)
    if found is None:
        return Sort(f"certain numbers of {unit}", lambda size: size > 1, count)
    return Sort(f"{amount(found)} {unit}", found.holds, found.low)


def sort_of_list(scalar: Scalar[Any], values: list[Any], fails: Fails) -> Sort | None:
    """The sort of a list whose values fail only together, or `None` if any two values fail.

    Three pairs are tried: ascending, descending and equal. `fails` takes a list.
    """
    pair = ascending_values(scalar, 2)
    up, down, same = pair, pair[::-1], pair[:1] * 2
    fails_up, fails_down, fails_same = map(fails, (up, down, same))
    if fails_up and fails_down and fails_same:
        return None
    sorts = []
    if fails_same:
        sorts.append(Sort("has equal values", lambda each: len({*each}) < len(each), same))
    if fails_up and fails_down:
        sorts.append(Sort("has different values", lambda each: len({*each}) > 1, up))
    elif fails_down:
        sorts.append(Sort("is not in ascending order", _is_unsorted, down))
    elif fails_up:
        sorts.append(Sort("is not in descending order", lambda each: _is_unsorted(each[::-1]), up))
    for sort in sorts:
        if sort.holds(values):
            return sort
    # The target may compare values in its own way, such as strings without regard to case.
    nearest = sorts[-1] if sorts else Sort("has certain values together", bool, values)
    return nearest._replace(holds=lambda each: len({*each}) > 1 or each == values)


def _is_unsorted(values: list[Any]) -> bool:
    return not all(first <= second for first, second in pairwise(values))


def amount(found: Range) -> str:
    """A range of sizes in words, such as "over 255"."""
    if found.is_open_above:
        return f"over {found.low - 1:,}"
    if found.low == found.high:
        return f"exactly {found.low:,}"
    return f"{found.low:,} to {found.high:,}"


def exactly(value: Any, words: str) -> Sort:
    """The sort that has only one value."""
    return Sort(words, lambda other: repr(other) == repr(value), value)


def _enum_sort(scalar: EnumSchema, value: Any, fails: Fails) -> Sort:
    sorts: list[tuple[str, Callable[[Any], bool]]] = [
        ("a number that the enum does not name", lambda number: number not in scalar.by_number),
        ("a negative number", lambda number: number < 0),
    ]
    for words, holds in sorts:
        samples = [each for each in (*boundary_values(scalar), value) if holds(each)]
        if holds(value) and all(map(fails, samples)):
            return Sort(words, holds, samples[0])
    return exactly(value, str(int(value)) if value else "zero")


def _named_sorts(scalar: Integer | Float) -> list[tuple[Sort, Callable[[Fails], bool]]]:
    """Return the sorts that are not ranges, such as "an infinity", each with a test.

    The test takes a `fails` function, and returns whether the target fails on that sort.
    """
    # Each row has a description, a test for values of the sort, examples that must fail, and
    # similar values outside the sort that must pass.
    rows: list[tuple[str, Callable[[Any], bool], list[Any], list[Any]]] = []
    if isinstance(scalar, Float):
        infinities = [math.inf, -math.inf]
        rows += [
            ("NaN or an infinity", lambda x: not math.isfinite(x), [math.nan, *infinities], [1.0]),
            ("an infinity", math.isinf, infinities, [FLOAT_MAX]),
            ("a number with a fraction", _has_fraction, [0.5, -1.5, 1000.25], [2.0, -2.0]),
        ]
        if scalar is not FLOAT:
            words, exact = "a number that a float cannot hold", rounded(FLOAT, 0.1)
            rows.append((words, _is_too_fine_for_a_float, [0.1, -1 / 3, 2.0**24 + 1], [exact]))
    else:
        for step in (1000, 10**6):  # A time is often rounded to one of these.
            words, uneven = f"a number that is not a multiple of {step:,}", [1, step // 2, 2**29]
            rows.append((words, partial(_has_remainder, step), uneven, [step, 7 * step]))
        if scalar.bits == 64:
            # The type's largest number is no example: a target that rounds it up past the type's
            # range often clamps the result, and so gets it right by luck.
            sizes = (2**53 + 1, 2**60 + 1, 2**63 - 3)
            inexact = [n for size in sizes for n in (size, -size) if n >= scalar.low]
            words = "a number that a double cannot hold"
            rows.append((words, lambda n: float(n) != n, inexact, [2**53 + 2]))
    return [
        (Sort(words, holds, failing[0]), partial(_is_confirmed, failing, passing))
        for words, holds, failing, passing in rows
    ]


def _is_confirmed(failing: list[Any], passing: list[Any], fails: Fails) -> bool:
    return all(map(fails, failing)) and not any(map(fails, passing))


def _has_remainder(step: int, number: int) -> bool:
    return number % step != 0


def _has_fraction(number: float) -> bool:
    return math.isfinite(number) and not number.is_integer()


def _is_too_fine_for_a_float(number: float) -> bool:
    return math.isfinite(number) and (abs(number) > FLOAT_MAX or rounded(FLOAT, number) != number)


def _integer_sort(scalar: Integer, value: int, fails: Fails) -> Sort:
    sizes = {*_INTEGERS, *boundary_values(scalar)}
    probes = [n for size in sizes for n in (size, -size) if scalar.low <= n <= scalar.high]
    gaps = set()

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

    sort = _number_sort(value, probes, fails_here_or_beside, int, int)
    if any(map(sort.holds, gaps)):
        return sort._replace(words=sort.words.replace("a number", "almost any number"))
    return sort


def _float_sort(scalar: Float, value: float, fails: Fails) -> Sort:
    """Return the sort of a failing float.

    Among floats of one sign, a larger magnitude has larger bits when the bits are read as an
    integer. So the search for a range of integers works for floats too.
    """
    if math.isnan(value):
        return Sort("NaN", math.isnan, value)
    if value == 0:
        return exactly(value, peculiarity(scalar, value))

    def rank(number: float) -> int:
        return int(scalar.to_raw(abs(number))) * (-1 if number < 0 else 1)

    def number_at(position: int) -> float:
        return math.copysign(scalar.from_raw(abs(position)), position)

    sizes = [abs(each) for each in (*_FLOATS, *boundary_values(scalar)) if not math.isnan(each)]
    probes = [sign * rank(size) for size in sizes for sign in (1, -1)]
    sort = _number_sort(rank(value), probes, lambda at: fails(number_at(at)), rank, number_at)
    return sort._replace(holds=lambda number: not math.isnan(number) and sort.holds(number))


def _number_sort(
    start: int,
    probes: list[int],
    fails: Fails,
    rank: Callable[[Any], int],
    number_at: Callable[[int], Any],
) -> Sort:
    """Return the sort of a failing number.

    `rank` maps a number to an integer, keeping the order, and `number_at` maps the integer back.
    `start`, `probes` and the argument of `fails` are such integers.
    """
    found = failing_range(start, probes, fails)
    if found is None:
        first = next(filter(fails, sorted(probes, key=abs)), start)
        return Sort("certain numbers", lambda number: True, number_at(first))
    if both := _both_tails(found, probes, fails):
        under, over = both
        words = f"a number outside {number_at(under.high + 1)} to {number_at(over.low - 1)}"
        return Sort(
            words, lambda n: not under.high < rank(n) < over.low, number_at(over.low), _gist(over)
        )
    low, high = number_at(found.low), number_at(found.high)
    if found.low == found.high:
        words = str(low) if low else "zero"
    elif found.is_open_below and found.high == -1:
        words = "a negative number"
    elif found.is_open_above:
        words = f"a number over {number_at(found.low - 1)}"
    elif found.is_open_below:
        words = f"a number under {number_at(found.high + 1)}"
    else:
        words = f"a number from {low} to {high}"
    return Sort(
        words, lambda number: found.holds(rank(number)), min(low, high, key=abs), _gist(found)
    )


def _gist(found: Range) -> str:
    """Return a grouping key for the magnitude at which a wide range starts, or "" for other ranges.

    The magnitude is halved and rounded down, so that ranges that start at 2**31 and at -2**31 - 1
    get the same key.
    """
    near, far = sorted([abs(found.low), abs(found.high)])
    is_wide = found.low * found.high > 0 and near > 1 and far > 1.5 * near
    return f"from a size of twice {near // 2}" if is_wide else ""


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
