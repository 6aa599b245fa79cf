"""Lists the fields that can be reached from a message class, each with a route to the field."""

from __future__ import annotations

from typing import TypeAlias

from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import schema_of
from pywire.wire import MAX_DEPTH

Route: TypeAlias = tuple[Field, ...]
"""The fields to follow from a root message to reach a field. That field is the last item.

A route describes the schema only. The path of a `Leaf` also has the map key for each step.
"""

# Stay well below the limit on nesting. A map in a route counts as two levels (the entry and its
# value), and the last field may hold further sub-messages.
_LONGEST_ROUTE = MAX_DEPTH // 4


def routes(cls: type[Message]) -> list[Route]:
    """Return a shortest route to each field of `cls` and of its sub-messages, shortest first."""
    found: list[Route] = [(field,) for field in schema_of(cls).fields]
    entered = {cls}
    for route in found:
        inner = route[-1].message
        if inner and inner not in entered and len(route) < _LONGEST_ROUTE:
            entered.add(inner)
            found += [(*route, field) for field in inner.__schema__.fields]
    return found


def other_members(field: Field) -> list[Field]:
    """Return the other fields of the field's oneof.

    A oneof is a set of fields of which only one may be set.
    """
    members = field.owner.__schema__.oneofs[field.oneof] if field.oneof else []
    return [member for member in members if member is not field]
