"""The rules that messages and enums share: unique numbers, reserved ranges, limits, visibility."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pywire.model.reserved import Reserved
from pywire.proto.linking.symbols import Symbol
from pywire.schemas.google.descriptor import DescriptorProto, SymbolVisibility


class NumberRange(NamedTuple):
    """The numbers from `low` to `high`, both included. `node` is the range in the descriptor."""

    low: int
    high: int
    node: Any

    def __str__(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"


def sorted_ranges(symbol: Symbol, ranges: Sequence[Any]) -> list[NumberRange]:
    """Convert `ranges` to `NumberRange`s, in ascending order.

    `ranges` are reserved ranges or extension ranges of the message or enum `symbol`.
    """
    pairs = zip(numbers_in(symbol, ranges), ranges, strict=True)
    found = [NumberRange(numbers.start, numbers.stop - 1, node) for numbers, node in pairs]
    return sorted(found, key=lambda each: each.low)


def numbers_in(symbol: Symbol, ranges: Sequence[Any]) -> list[range]:
    """Convert `ranges`, which the message or enum `symbol` declares, to Python ranges.

    In a descriptor, an enum's range includes its `end`, and a message's range does not.
    """
    extra = 1 if symbol.kind == "enum" else 0
    return [range(each.start or 0, (each.end or 0) + extra) for each in ranges]


def reserved_items(symbol: Symbol) -> list[range | str]:
    """Return the reserved ranges and then the reserved names of a message or enum, as written."""
    return [*numbers_in(symbol, symbol.node.reserved_range), *symbol.node.reserved_name]


def reservations_of(symbol: Symbol) -> Reserved:
    """Return the numbers and names that a message or an enum reserves, ready for look-ups."""
    return Reserved(reserved_items(symbol))


def check_unique_numbers(symbol: Symbol, parts: Sequence[Any], hint: str = "") -> None:
    """Raise `SchemaError` if two of `parts`, which are fields or members, have the same number."""
    taken: dict[int, Any] = {}
    for part in parts:
        first = taken.setdefault(part.number or 0, part)
        if first is not part:
            reason = f"the number {part.number} of {part.name} is already used by {first.name}"
            raise symbol.error(reason + hint, "number", part)


def check_set_aside(symbol: Symbol, parts: Sequence[Any], spans: list[NumberRange]) -> None:
    """Raise `SchemaError` if ranges overlap, or a field or member uses something set aside.

    `parts` are the fields or members. `spans` are the reserved ranges and extension ranges, sorted.
    """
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
    """Raise `SchemaError` if `count` is above `limit` in a parsed file of edition 2026."""
    limited = symbol.features["enforce_proto_limits"] == "PROTO_LIMITS2026" and symbol.file.source
    if limited and count > limit:
        how_to_allow = "features.enforce_proto_limits = LEGACY_NO_EXPLICIT_LIMITS allows more"
        raise symbol.error(f"expected at most {limit} {what}, found {count}; {how_to_allow}")


def check_visibility(symbol: Symbol) -> None:
    """Raise `SchemaError` for `export` on a nested type, where the visibility is STRICT.

    One case is allowed: an enum in a top-level message that only serves as a namespace.
    """
    strict = symbol.features["default_symbol_visibility"] == "STRICT" and symbol.file.source
    exported = symbol.node.visibility is SymbolVisibility.VISIBILITY_EXPORT
    outer = symbol.parent
    if strict and exported and outer.kind != "file":
        is_scope = outer.parent.kind == "file" and _is_only_a_namespace(outer.node)
        if not (symbol.kind == "enum" and is_scope):
            raise symbol.error("a nested type cannot be exported where the visibility is STRICT")


def _is_only_a_namespace(message: DescriptorProto) -> bool:
    """Whether a message is not marked `export`, and has `reserved 1 to max;`."""
    local = message.visibility is not SymbolVisibility.VISIBILITY_EXPORT
    return local and [(r.start, r.end) for r in message.reserved_range] == [(1, 2**29)]
