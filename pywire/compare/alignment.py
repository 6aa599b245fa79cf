"""Which element of one list became which of another, in time close to linear."""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]


def equal_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """The indices of equal keys, in the old order. A common start and end stay in place."""
    shorter = min(len(old), len(new))
    start = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    end = next((i for i in range(shorter - start) if old[~i] != new[~i]), shorter - start)
    pairs = [(i, i) for i in range(start)]
    pairs += [(len(old) - i, len(new) - i) for i in range(1, end + 1)]
    middle = range(start, len(old) - end)
    # In lists of one length, a key that is still in its place pairs with itself, not with a copy.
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


def in_order(pairs: list[Pair]) -> list[Pair]:
    """The most pairs that keep their order: a longest increasing subsequence. The rest moved."""
    tails: list[int] = []
    ends: list[int] = []
    before: list[int] = []
    for index, (_, j) in enumerate(pairs):
        length = bisect_left(tails, j)
        before.append(ends[length - 1] if length else -1)
        tails[length : length + 1] = [j]
        ends[length : length + 1] = [index]
    kept = []
    index = ends[-1] if ends else -1
    while index >= 0:
        kept.append(pairs[index])
        index = before[index]
    return kept[::-1]


def pairs_between(anchors: list[Pair], old: set[int], new: set[int]) -> list[Pair]:
    """Pair the leftover indices that lie between the same two anchors: they were edited."""
    pairs: list[Pair] = []
    bounds = [(-1, -1), *anchors, (max(old, default=0) + 1, max(new, default=0) + 1)]
    for (i, j), (next_i, next_j) in pairwise(bounds):
        gap_old = [index for index in range(i + 1, next_i) if index in old]
        gap_new = [index for index in range(j + 1, next_j) if index in new]
        pairs += zip(gap_old, gap_new, strict=False)
    return pairs
