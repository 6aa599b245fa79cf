"""What lets every reader store a field without a look at what the message holds.

Writers put fields in the order of their numbers. So a reader remembers the rank of the last field,
and if that is below the limit of the next, no earlier value or rival can be in the way. It may then
store with `setattr`, which matters: an object whose `__dict__` is never asked for is half the work
for the garbage collector. Any other field takes the reader's plain route.
"""

from __future__ import annotations

from typing import Any

from pywire.model.fields import Field
from pywire.model.schema import Schema

ABOVE_ALL = 2**32
"""The last rank, for a message that may already hold anything."""


class Entry:
    """A map entry, while it is read."""

    key: Any = None
    value: Any = None
    unknown_fields: Any = None


def is_hooked(cls: Any) -> bool:
    """Whether a class has its own `__setattr__`. Reading must run no user code."""
    return cls.__setattr__ is not object.__setattr__


def rank_and_limit(schema: Schema | None, field: Field) -> tuple[int, int]:
    """Both numbers for a field of a message or, with no schema, of a map entry.

    Only a list or a map has a limit above its rank, so that it can follow itself.
    """
    rank = 2 * field.number
    if schema and is_hooked(schema.cls):
        return rank, 0
    if schema and field.oneof:
        return rank, 2 * min(member.number for member in schema.oneofs[field.oneof])
    return rank, rank + bool(field.repeated or field.entry)


def after_plain_route(last: int, number: int) -> int:
    """The last rank, once the plain route has stored a field. Not even its list may be reused."""
    return max(last, 2 * number + 1)
