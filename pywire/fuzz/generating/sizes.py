"""Gives the leaves of large inputs: long strings, long lists and maps, and deep nesting.

Large inputs take time. So only the first twenty string, bytes, list or map fields are tried at
every size at the start of a run. The other fields are tried as the run goes on.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

from pywire.binary.writer import encode
from pywire.errors import EncodeError
from pywire.fuzz.generating.leaves import (
    Leaf,
    build,
    can_be_long,
    key_type,
    nesting_depth,
    plain_leaf,
    plain_path,
    split_into_messages,
)
from pywire.fuzz.generating.routes import Route, routes
from pywire.fuzz.generating.values import plain_value
from pywire.model.message import Message
from pywire.model.scalars import BYTES, Scalar, String


def _around(*edges: int) -> list[int]:
    """Return each size in `edges`, plus one and minus one.

    The sizes that are one larger come first, since they are the most likely to show a fault.
    """
    return [edge + offset for offset in (1, 0, -1) for edge in edges]


LENGTHS = _around(256, 16_384, 65_536, 128)
"""The lengths of strings and bytes."""

COUNTS = _around(16, 256, 1024, 128)
"""The numbers of elements in lists and maps."""

_FIRST_FIELDS = 20
_MAX_CYCLES = 3
_BYTES_PER_ELEMENT = 64
"""A string of this length takes about as long to handle as one element of a list."""


def first_sizes(cls: type[Message], depth: int) -> Iterator[list[Leaf]]:
    """Yield the leaves of each large input that a run starts with.

    `depth` is the deepest nesting that the target must accept.
    """
    yield from ([leaf] for leaf in islice(_deep_leaves(cls, depth), _MAX_CYCLES))
    chosen = _sized_routes(cls)[:_FIRST_FIELDS]
    for length, count in zip(LENGTHS, COUNTS, strict=True):
        strings = (leaf for route in chosen for leaf in _long_strings(route, length))
        lists = (leaf for route in chosen for leaf in _long_lists(route, count))
        yield from split_into_messages(cls, strings)
        yield from split_into_messages(cls, lists)


def later_sizes(cls: type[Message], depth: int) -> Iterator[Leaf]:
    """Yield the large values that `first_sizes` leaves out. Each gets an input of its own."""
    rest = _sized_routes(cls)[_FIRST_FIELDS:]
    for length, count in zip(LENGTHS, COUNTS, strict=True):
        for route in rest:
            yield from _long_strings(route, length)
            yield from _long_lists(route, count)
    yield from islice(_deep_leaves(cls, depth), _MAX_CYCLES, None)


def time_cost(leaf: Leaf) -> int:
    """Return roughly how long a leaf takes to handle. One element of a list costs 1."""
    strings = [each for each in (leaf.value, leaf.path[-1].key) if isinstance(each, (str, bytes))]
    return leaf.copies + len(leaf.path) + sum(map(len, strings)) // _BYTES_PER_ELEMENT


def _sized_routes(cls: type[Message]) -> list[Route]:
    """Return the routes to the string, bytes, list and map fields."""
    return [r for r in routes(cls) if can_be_long(r[-1]) or _has_length(r[-1].scalar)]


def _has_length(scalar: Scalar[Any] | None) -> bool:
    return isinstance(scalar, String) or scalar is BYTES


def _long_strings(route: Route, length: int) -> Iterator[Leaf]:
    plain, field = plain_leaf(route), route[-1]
    if _has_length(field.scalar):
        yield plain._replace(value=plain.value * length)
    if field.entry and _has_length(key_type(field)):
        yield plain.with_key(len(route) - 1, plain_value(key_type(field)) * length)


def _long_lists(route: Route, count: int) -> Iterator[Leaf]:
    if can_be_long(route[-1]):
        yield plain_leaf(route)._replace(copies=count)


def _deep_leaves(cls: type[Message], depth: int) -> Iterator[Leaf]:
    """For each route by which a type can contain itself, yield a leaf nested up to `depth` levels.

    Routes without a map come first, since implementations differ on whether a map entry counts as a
    level.
    """
    for route in sorted(routes(cls), key=lambda route: any(field.entry for field in route)):
        owners = [field.owner for field in route]
        if route[-1].message not in owners:
            continue
        loop = route[owners.index(route[-1].message) :]
        path = plain_path((*route, *islice(cycle(loop), depth)))
        for end in range(len(path), 0, -1):
            leaf = Leaf(path[:end], None)
            if nesting_depth(leaf.path) <= depth and _fits(cls, leaf, depth):
                yield leaf
                break


def _fits(cls: type[Message], leaf: Leaf, depth: int) -> bool:
    """Whether the leaf's message is at most `depth` levels deep, with its required fields set."""
    try:
        encode(build(cls, [leaf]), max_depth=depth)
    except EncodeError:
        return False
    return True
