"""What a check finds, and what it did not look at."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

_MOST_LISTED = 8


class Problem(NamedTuple):
    """One reason why a model will not load, or will not run."""

    kind: str
    """`missing op`, `bad node`, `dangling input`, `missing kernel`, `dangling reference`, `cycle`,
    `bad function`, `bad version`, `bad signature`, `Python callback`, `partial edit`,
    `bad checkpoint` or `missing asset`."""
    node: str
    """`node`, `function:node`, or another part of the model, such as `saver_def`."""
    reason: str


class Problems(list[Problem]):
    """The list of a model's problems. An empty list says nothing about `not_checked`."""

    def __init__(
        self, problems: Iterable[Problem] = (), needs: Mapping[str, tuple[str, ...]] | None = None
    ) -> None:
        super().__init__(problems)
        self.needs = dict(needs or {})
        """For each entry of `not_checked`, the arguments with which it is checked, if any."""

    @property
    def not_checked(self) -> list[str]:
        """What the check did not look at, in words."""
        return list(self.needs)


def listed(names: Iterable[str]) -> str:
    """Some names for a sentence: in order, and only the first few of many."""
    ordered = sorted(names)
    text = ", ".join(map(repr, ordered[:_MOST_LISTED]))
    if len(ordered) > _MOST_LISTED:
        return f"{text} and {len(ordered) - _MOST_LISTED} more"
    return text
