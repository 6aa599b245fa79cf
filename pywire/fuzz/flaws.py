"""`Flaw`: one way to make a valid input into one that must be refused."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pywire.fuzz.routes import Route, routes
from pywire.fuzz.values import Choose
from pywire.model.message import Message


class Flaw(NamedTuple):
    """One way to break a rule of a format.

    `reason` names the broken rule, `route` leads to the field in which it is broken, and `piece` is
    the invalid bytes or text. With an empty route, the flaw belongs to no field.
    """

    reason: str
    route: Route
    piece: Any
    is_inside: bool = False
    """Whether the piece is a whole field, with the broken rule in its sub-message or map entry."""

    @property
    def holder(self) -> Route:
        """The route to the sub-message that is malformed, which is empty for the root."""
        return self.route if self.is_inside else self.route[:-1]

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


def random_flaw(alike: list[Flaw], choose: Choose) -> Flaw:
    """Pick one flaw from `alike`, a list of flaws that break the same rule.

    At least half of the picks are in the top-level message, if `alike` has any such flaws, since
    that is where an input that is cut short goes wrong.
    """
    at_top = bisect_left(alike, True, key=lambda flaw: len(flaw.route) > 1)
    return alike[choose(len(alike) if choose(2) or not at_top else at_top)]
