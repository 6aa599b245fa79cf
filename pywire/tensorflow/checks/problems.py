"""What a check finds."""

from typing import NamedTuple


class Problem(NamedTuple):
    """One reason why a model will not load."""

    kind: str
    """`missing op`, `bad node`, `dangling input`, `missing kernel`, `dangling reference`, `cycle`,
    `bad function`, `bad version`, `bad checkpoint` or `missing asset`."""
    node: str
    """`node`, `function:node`, or another part of the model, such as `saver_def`."""
    reason: str
