"""How to get from a message to each field below it, and the values worth putting there."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, BYTES, FLOAT, Float, Integer, Scalar
from pywire.model.schema import schema_of
from pywire.wire import MAX_DEPTH, round_to_float32

Route: TypeAlias = tuple[Field, ...]

_LONGEST_ROUTE = MAX_DEPTH // 4  # A map takes two levels, and more may be nested at the end.


def routes(cls: type[Message]) -> list[Route]:
    """A shortest route to every field of every type that `cls` leads to, short ones first."""
    found: list[Route] = [(field,) for field in schema_of(cls).fields]
    entered = {cls}
    for route in found:
        inner = route[-1].message
        if inner and inner not in entered and len(route) < _LONGEST_ROUTE:
            entered.add(inner)
            found += [(*route, field) for field in inner.__schema__.fields]
    return found


def boundary_values(scalar: Scalar[Any]) -> list[Any]:
    """The values where implementations slip, the most telling first."""
    if isinstance(scalar, EnumSchema):
        members = sorted(scalar.by_number.values())
        unnamed = [] if scalar.closed else [scalar.member(-1), scalar.member(scalar.high)]
        return [members[-1], *unnamed, members[0]]
    if isinstance(scalar, Integer):
        edges = [-1, scalar.high, scalar.low, 0, 1, 127, 128, 2**31, 2**32, 2**53 + 1, 2**63]
        return [edge for edge in dict.fromkeys(edges) if scalar.low <= edge <= scalar.high]
    if isinstance(scalar, Float):
        extremes = (
            (3.4028234663852886e38, 2.0**-149)
            if scalar is FLOAT
            else (1.7976931348623157e308, 5e-324)
        )
        tenth = round_to_float32(0.1) if scalar is FLOAT else 0.1
        return [-tenth, -0.0, math.nan, -math.inf, *extremes, 0.0]
    if scalar is BOOL:
        return [True, False]
    if scalar is BYTES:
        return [b"\0\xff\x80", b"", bytes(range(256))]
    return ["a\0\xe9\uffff\U0001f600", "", "x" * 128, "\"'\\\n"]
