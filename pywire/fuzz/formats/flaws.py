"""Defines a flaw, which makes an input invalid, and chooses the flaws that a run tries."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain, groupby, zip_longest
from typing import Any, NamedTuple, TypeAlias

from pywire.fuzz.generating.leaves import key_type
from pywire.fuzz.generating.routes import Route, routes
from pywire.fuzz.generating.values import Choose, pick
from pywire.model.enums import EnumSchema
from pywire.model.message import Message
from pywire.protojson.forms import is_special

FragmentsByReason: TypeAlias = dict[str, list[str]]
"""Maps the description of each broken rule to fragments of JSON or text that break the rule."""


class Flaw(NamedTuple):
    """One way to break a rule of a format.

    `reason` says which rule is broken, and becomes part of a finding's id. `route` leads to the
    field in which the rule is broken, and is empty if the flaw belongs to no field. `fragment` is
    the invalid bytes or text.
    """

    reason: str
    route: Route
    fragment: Any
    is_in_sub_message: bool = False
    """Whether the rule is broken inside the sub-message or map entry that `route` leads to.

    If so, `fragment` is the whole field that holds that sub-message or entry.
    """

    @property
    def message_route(self) -> Route:
        """The route to the sub-message that is malformed, which is empty for the root."""
        return self.route if self.is_in_sub_message else self.route[:-1]

    def __str__(self) -> str:
        place = ".".join(field.name for field in self.route)
        return f"{self.reason}, at {place}" if place else self.reason


def flaws_by_reason(
    cls: type[Message], flaws: Callable[[Route], Iterator[Flaw]]
) -> list[list[Flaw]]:
    """Return every flaw that `flaws` gives for a class, in one list for each broken rule.

    In each list, the flaws nearest to the top-level message come first.
    """
    found: dict[str, list[Flaw]] = {}
    for route in [(), *routes(cls)]:
        for flaw in flaws(route):
            found.setdefault(flaw.reason, []).append(flaw)
    return list(found.values())


def flaws_by_novelty(reasons: list[list[Flaw]]) -> Iterator[Flaw]:
    """Yield each variant of each broken rule, once for each kind of field that it applies to.

    A rule's variants are its different fragments, such as `1.5` and `1e-1` for an integer with a
    fraction. `reasons` is a result of `flaws_by_reason`.

    A run may end early, so the flaws that differ most come first: one for each rule, then one for
    each rule in a sub-message, then the other variants, and then the other kinds of field.
    """
    # Each list has a trait: (0) the rule alone, (1) whether the flaw is in a sub-message, (2) the
    # variant, and (3) the variant with the kind of field. A flaw goes into the first list for whose
    # trait it differs from all earlier flaws of its rule. If there is no such list, it is left out.
    by_novelty: list[list[Flaw]] = [[], [], [], []]
    seen: set[object] = set()
    for alike in reasons:
        for _, variants in groupby(alike, lambda flaw: flaw.route):
            for variant, flaw in enumerate(variants):
                traits = [
                    (),
                    bool(flaw.message_route),
                    variant,
                    (variant, _kind_of_field(flaw.route)),
                ]
                keys = [(flaw.reason, rank, trait) for rank, trait in enumerate(traits)]
                new = [rank for rank, key in enumerate(keys) if key not in seen]
                seen.update(keys)
                if new:
                    by_novelty[new[0]].append(flaw)
    for flaws in by_novelty:
        # Take the rules in turn, so that a rule with many flaws does not hold up the others.
        by_reason = [list(own) for _, own in groupby(flaws, lambda flaw: flaw.reason)]
        yield from filter(None, chain.from_iterable(zip_longest(*by_reason)))


def _kind_of_field(route: Route) -> object:
    """Return a key that is equal for fields that a parser is likely to read with the same code."""
    if not route:
        return None
    field = route[-1]
    kind: object = field.scalar or "message"
    if isinstance(field.scalar, EnumSchema):
        kind = "enum", field.scalar.closed
    elif field.message and is_special(field.message.__schema__):
        kind = field.message
    return kind, field.repeated, key_type(field) if field.entry else None


def random_flaw(alike: list[Flaw], choose: Choose) -> Flaw:
    """Pick one flaw from `alike`, a list of flaws that break the same rule.

    At least half of the picks are in the top-level message, if `alike` has any such flaws, since
    that is where an input that is cut short goes wrong.
    """
    top_level_count = bisect_left(alike, True, key=lambda flaw: len(flaw.route) > 1)
    if choose(2) == 0 and top_level_count:
        return alike[choose(top_level_count)]
    return pick(choose, alike)
