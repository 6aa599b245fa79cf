"""The rules that messages and enums share: which numbers and names are free, and their limits."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pywire.model.reserved import Reserved
from pywire.proto.linking.symbols import Symbol
from pywire.schemas.google.descriptor import DescriptorProto, SymbolVisibility


class NumberRange(NamedTuple):
    """The numbers from `low` to `high`, both included, and the range in the descriptor."""

    low: int
    high: int
    node: Any

    def __str__(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"


def sorted_ranges(symbol: Symbol, ranges: Sequence[Any]) -> list[NumberRange]:
    """Ranges in ascending order. That of a message ends before `end`, and that of an enum at it."""
    past = symbol.kind == "message"
    spans = [NumberRange(each.start or 0, (each.end or 0) - past, each) for each in ranges]
    return sorted(spans, key=lambda span: span.low)


def numbers_in(symbol: Symbol, ranges: Sequence[Any]) -> list[range]:
    """Some ranges of a message or an enum, as Python's ranges."""
    return [range(span.low, span.high + 1) for span in sorted_ranges(symbol, ranges)]


def reservations_of(symbol: Symbol) -> Reserved:
    """The numbers and names that a message or an enum reserves."""
    return Reserved([*numbers_in(symbol, symbol.node.reserved_range), *symbol.node.reserved_name])


def check_unique_numbers(symbol: Symbol, parts: Sequence[Any], hint: str = "") -> None:
    """No two fields, or two members, may have the same number."""
    taken: dict[int, Any] = {}
    for part in parts:
        first = taken.setdefault(part.number or 0, part)
        if first is not part:
            reason = f"the number {part.number} of {part.name} is already used by {first.name}"
            raise symbol.error(reason + hint, "number", part)


def check_set_aside(symbol: Symbol, parts: Sequence[Any], spans: list[NumberRange]) -> None:
    """The spans must be apart, and no field or member may use them or a reserved name."""
    for span in spans:
        if span.low > span.high:
            raise symbol.error(f"the range {span} ends before it starts", node=span.node)
    for before, span in pairwise(spans):
        if span.low <= before.high:
            raise symbol.error(f"the ranges {before} and {span} overlap", node=span.node)
    reserved = reservations_of(symbol)
    set_aside = Reserved(range(span.low, span.high + 1) for span in spans)
    if len(reserved.names) < len(symbol.node.reserved_name):
        raise symbol.error("a name is reserved twice")
    for part in parts:
        number = part.number or 0
        if part.name in reserved.names:
            raise symbol.error(f"the name {part.name} is reserved", node=part)
        if number in set_aside:
            use = "reserved" if number in reserved else "for extensions"
            raise symbol.error(f"the number {part.number} of {part.name} is {use}", "number", part)


def check_limit(symbol: Symbol, what: str, count: int, limit: int) -> None:
    """From edition 2026, source may declare only so many parts."""
    limited = symbol.features["enforce_proto_limits"] == "PROTO_LIMITS2026" and symbol.file.source
    if limited and count > limit:
        how_to_allow = "features.enforce_proto_limits = LEGACY_NO_EXPLICIT_LIMITS allows more"
        raise symbol.error(f"expected at most {limit} {what}, found {count}; {how_to_allow}")


def check_visibility(symbol: Symbol) -> None:
    """Under STRICT, a nested type is exported only as an enum in a message that is a mere scope."""
    strict = symbol.features["default_symbol_visibility"] == "STRICT" and symbol.file.source
    exported = symbol.node.visibility is SymbolVisibility.VISIBILITY_EXPORT
    outer = symbol.parent
    if strict and exported and outer.kind != "file":
        is_scope = outer.parent.kind == "file" and _reserves_all(outer.node)
        if not (symbol.kind == "enum" and is_scope):
            raise symbol.error("a nested type cannot be exported where the visibility is STRICT")


def _reserves_all(message: DescriptorProto) -> bool:
    local = message.visibility is not SymbolVisibility.VISIBILITY_EXPORT
    return local and [(r.start, r.end) for r in message.reserved_range] == [(1, 2**29)]
