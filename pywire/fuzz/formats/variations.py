"""`Style` decides which tricks are used in writing a message, and on which fields.

A trick is an unusual but legal way to write a message, such as putting its fields out of order.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar
from zlib import crc32

T = TypeVar("T")


class Style(NamedTuple):
    """The names of the tricks to use, and a seed that decides where and how to use them.

    Each decision depends only on the seed and on a `place`, such as a field number. So a field is
    written the same way when other fields are removed, and a failing input keeps failing as it
    shrinks.
    """

    tricks: frozenset[str] = frozenset()
    seed: int = 0

    def plays(self, trick: str, *place: int) -> bool:
        """Whether to use a trick at this place.

        A trick that is in `tricks` is used at about three places out of four or, with the seed 0,
        at every place.
        """
        if trick not in self.tricks:
            return False
        return self.seed == 0 or self._roll(crc32(trick.encode()), *place) % 4 > 0

    def pick(self, options: Sequence[T], *place: int) -> T:
        """One of the options."""
        return options[self._roll(*place) % len(options)]

    def ordered(self, groups: Iterable[tuple[int, Sequence[T]]]) -> list[T]:
        """Join groups of items, given as (field number, items), into one list.

        With the trick "reorder" the groups are interleaved. The items of each group always keep
        their order.
        """
        if "reorder" not in self.tricks:
            return [item for _, items in groups for item in items]
        turns: list[tuple[int, Iterator[T]]] = []
        for number, items in groups:
            queue = iter(items)
            turns += [(self._roll(number, index), queue) for index in range(len(items))]
        return [next(queue) for _, queue in sorted(turns, key=lambda turn: turn[0])]

    def _roll(self, *place: int) -> int:
        # The hash of a tuple of integers is the same in every run, and far quicker than a `Random`.
        return hash((self.seed, *place)) >> 16
