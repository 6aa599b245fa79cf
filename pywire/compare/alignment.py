"""Finds which element of an old list became which element of a new list, in near-linear time.

The caller gives a key for each element, such as the element's name or its content.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

_Pair: TypeAlias = tuple[int, int]
"""An index in the old list and an index in the new list."""

Match: TypeAlias = tuple[int | None, int | None, bool]
"""An element's old index, its new index, and whether it has moved past other elements.

The old index is `None` for an added element, and the new index is `None` for a removed element.
"""


def align(
    old: Sequence[Hashable],
    new: Sequence[Hashable],
    is_name: Callable[[Hashable], bool] = lambda key: False,
) -> Iterator[Match]:
    """Yield a `Match` for each removed element, and then for each element of the new list.

    Equal keys are matched first. A leftover old key and a leftover new key are then matched as one
    edited element if they lie between the same matched neighbours, as `b` and `x` do in `a b c` and
    `a x c`. A key for which `is_name` is true is matched only with an equal key.
    """
    pairs = _equal_pairs(old, new)
    ordered = _longest_in_order(pairs)
    moved = set(pairs) - set(ordered)
    old_rest = set(range(len(old))) - {i for i, _ in pairs}
    new_rest = set(range(len(new))) - {j for _, j in pairs}
    edited = _pairs_between(
        ordered,
        {i for i in old_rest if not is_name(old[i])},
        {j for j in new_rest if not is_name(new[j])},
    )
    for i in sorted(old_rest - {i for i, _ in edited}):
        yield i, None, False
    old_indices = {j: i for i, j in pairs + edited}
    for j in range(len(new)):
        old_index = old_indices.get(j)
        yield old_index, j, (old_index, j) in moved


def _equal_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[_Pair]:
    """Pair the indices of equal keys, and return the pairs in the order of the old list.

    If both lists start or end with the same keys, those keys are paired first.
    """
    shorter = min(len(old), len(new))
    start = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    end = next((i for i in range(shorter - start) if old[-1 - i] != new[-1 - i]), shorter - start)
    pairs = [(i, i) for i in range(start)]
    pairs += [(len(old) - i, len(new) - i) for i in range(1, end + 1)]
    middle = range(start, len(old) - end)
    # If the lists are equally long and have the same key at an index, pair those two elements.
    # Otherwise a key that occurs twice could be paired with its occurrence at another index.
    stayed = {i for i in middle if old[i] == new[i]} if len(old) == len(new) else set()
    places: dict[Hashable, deque[int]] = {}
    for j in range(start, len(new) - end):
        if j not in stayed:
            places.setdefault(new[j], deque()).append(j)
    for i in middle:
        if i in stayed:
            pairs.append((i, i))
        elif places.get(old[i]):
            pairs.append((i, places[old[i]].popleft()))
    return sorted(pairs)


def _longest_in_order(pairs: list[_Pair]) -> list[_Pair]:
    """Return as many of `pairs` as possible whose new indices ascend. The other pairs have moved.

    This is the usual algorithm for a longest increasing subsequence, called patience sorting.
    """
    # Of the ascending subsequences with n + 1 pairs found so far, the best is the one that ends at
    # the lowest new index. Item n of the next two lists describes that subsequence's last pair.
    last_new_indices: list[int] = []  # The new index of the last pair.
    last_positions: list[int] = []  # The position of the last pair in `pairs`.
    previous: list[int] = []  # For each pair, the position of the pair before it, or -1.
    for position, (_, j) in enumerate(pairs):
        length = bisect_left(last_new_indices, j)
        previous.append(last_positions[length - 1] if length else -1)
        if length == len(last_positions):
            last_new_indices.append(j)
            last_positions.append(position)
        else:
            last_new_indices[length], last_positions[length] = j, position
    kept = []
    position = last_positions[-1] if last_positions else -1
    while position >= 0:
        kept.append(pairs[position])
        position = previous[position]
    return kept[::-1]


def _pairs_between(ordered: list[_Pair], old: set[int], new: set[int]) -> list[_Pair]:
    """Pair the indices in `old` and `new` that lie between the same two pairs of `ordered`."""
    pairs: list[_Pair] = []
    bounds = [(-1, -1), *ordered, (max(old, default=0) + 1, max(new, default=0) + 1)]
    for (i, j), (next_i, next_j) in pairwise(bounds):
        gap_old = [index for index in range(i + 1, next_i) if index in old]
        gap_new = [index for index in range(j + 1, next_j) if index in new]
        pairs += zip(gap_old, gap_new, strict=False)
    return pairs
