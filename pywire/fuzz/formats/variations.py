"""Decides which variations are used in writing a message, and on which fields.

A variation is an unusual but legal way to write a message, such as putting fields out of order.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar
from zlib import crc32

T = TypeVar("T")


class VariationPlan(NamedTuple):
    """The names of the variations to use, and a seed that decides where and how to use them.

    Each decision depends only on the seed and on a `place`, which is one or more integers such as a
    field number. So a field is written the same way when other fields are removed, and a failing
    input keeps failing as it shrinks.
    """

    variations: frozenset[str] = frozenset()
    seed: int = 0

    def uses(self, variation: str, *place: int) -> bool:
        """Whether to use a variation at this place.

        A variation of this plan is used at about three places out of four or, with the seed 0, at
        every place. The places depend on the variation's name, so renaming a variation changes the
        inputs that a seed gives.
        """
        if variation not in self.variations:
            return False
        return self.seed == 0 or self._random_number(crc32(variation.encode()), *place) % 4 > 0

    def pick(self, options: Sequence[T], *place: int) -> T:
        """Return one of the options. The same seed and place always give the same option."""
        return options[self._random_number(*place) % len(options)]

    def ordered(self, per_field: Iterable[tuple[int, Sequence[T]]]) -> list[T]:
        """Return the items of all fields in one list. Each field is given as (number, items).

        With the variation "reorder", the items of different fields are mixed. The items of one
        field always keep their order, since the order of a list matters.
        """
        if "reorder" not in self.variations:
            return [item for _, items in per_field for item in items]
        turns: list[tuple[int, Iterator[T]]] = []
        for number, items in per_field:
            queue = iter(items)
            turns += [(self._random_number(number, index), queue) for index in range(len(items))]
        return [next(queue) for _, queue in sorted(turns, key=lambda turn: turn[0])]

    def _random_number(self, *place: int) -> int:
        # The hash of a tuple of integers is the same in every run, and far quicker than a `Random`.
        return hash((self.seed, *place)) >> 16
