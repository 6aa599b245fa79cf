"""Finds the range of numbers on which a target fails: values, lengths or code points."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

Fails: TypeAlias = Callable[[Any], bool | None]
"""Returns whether the target fails on a value.

`None` means that nothing was learnt, for example because another fault hid the answer.
"""


class Range(NamedTuple):
    """The failing numbers from `low` to `high`, both included.

    `is_open_below` and `is_open_above` say that no number beyond that end was seen to pass. The
    range is then taken to go on without limit on that side.
    """

    low: int
    high: int
    is_open_below: bool
    is_open_above: bool

    def contains(self, number: int) -> bool:
        """Whether the number is in the range."""
        is_too_low = number < self.low and not self.is_open_below
        return not is_too_low and (number <= self.high or self.is_open_above)


def failing_range(
    start: int, probes: Iterable[int], fails: Fails, max_ranges: int = 3
) -> Range | None:
    """Return the range of failing numbers around `start`, or `None` if they are scattered.

    `start` is known to fail. Every number in `probes` is tried, and each end of the range is then
    found by bisection. So the result is the same from any start in the range. The numbers count as
    scattered if the range has gaps, or if the failing probes form more than `max_ranges` ranges.
    """
    results = {number: number == start or fails(number) for number in sorted({start, *probes})}
    answered = [number for number, result in results.items() if result is not None]
    stretches = [list(stretch) for failed, stretch in groupby(answered, key=results.get) if failed]
    if len(stretches) > max_ranges:
        return None
    stretch = next(stretch for stretch in stretches if start in stretch)
    below = [number for number in answered if number < stretch[0]]
    above = [number for number in answered if number > stretch[-1]]
    low = last_failing(stretch[0], below[-1], fails) if below else stretch[0]
    high = last_failing(stretch[-1], above[0], fails) if above else stretch[-1]
    middle = (low + high) // 2
    inside = [number for number in (low + 1, middle, middle + 1, high - 1) if low < number < high]
    if any(fails(number) is False for number in inside):
        return None
    return Range(low, high, not below, not above)


def last_failing(failing: int, passing: int, fails: Fails) -> int:
    """Search from a failing number towards a passing number, and return the last that fails."""
    # Most limits lie right beside a probe, so the two neighbours are tried before any bisection.
    step = 1 if passing > failing else -1
    guesses = [passing - step, failing + step]
    while abs(passing - failing) > 1:
        middle = guesses.pop() if guesses else (failing + passing) // 2
        if fails(middle):
            failing = middle
        else:
            passing = middle
    return failing
