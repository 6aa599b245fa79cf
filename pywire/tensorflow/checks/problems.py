"""The result of `check_model`: the problems that it found, and the things that it did not check."""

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
    """Where the problem is: `node`, `function:node`, or another part, such as `saver_def`."""
    reason: str


class Problems(list[Problem]):
    """The list of a model's problems.

    Even if it is empty, the things in `not_checked` may be wrong.
    """

    def __init__(
        self, problems: Iterable[Problem] = (), needs: Mapping[str, tuple[str, ...]] | None = None
    ) -> None:
        super().__init__(problems)
        self.needs = dict(needs or {})
        """Maps each text in `not_checked` to the arguments of `check_model` that would check it."""

    @property
    def not_checked(self) -> list[str]:
        """A description of each thing that was not checked."""
        return list(self.needs)


def quoted_names(names: Iterable[str]) -> str:
    """Return the names sorted, quoted and joined with commas.

    Only the first `_MOST_LISTED` names are shown. A count, such as `and 3 more`, replaces the rest.
    """
    ordered = sorted(names)
    text = ", ".join(map(repr, ordered[:_MOST_LISTED]))
    if len(ordered) > _MOST_LISTED:
        return f"{text} and {len(ordered) - _MOST_LISTED} more"
    return text
