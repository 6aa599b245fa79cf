"""Formats logged scalars as a table with a small chart for each curve, or as rows of CSV.

A curve is all the values of one tag in one run.
"""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pywire.errors import printable
from pywire.tensorflow.logs.event_files import Scalar
from pywire.tensorflow.text_tables import table_lines

_LEVELS = "▁▂▃▄▅▆▇█"
_CHART_WIDTH = 24
_FORMULA_STARTS = ("=", "+", "-", "@")


def curve_lines(scalars: Iterable[Scalar]) -> list[str]:
    """Return a heading and a line for each curve: its count, last step, last value and chart."""
    values: dict[tuple[str, str], array[float]] = {}
    steps: dict[tuple[str, str], int] = {}
    for run, tag, step, _, value in scalars:
        values.setdefault((run, tag), array("d")).append(value)
        steps[run, tag] = step
    rows = [
        (*curve, f"{len(found):,}", str(steps[curve]), f"{found[-1]:.6g}", chart(found))
        for curve, found in sorted(values.items())
    ]
    return table_lines([("run", "tag", "values", "step", "last", ""), *rows]) if rows else []


def chart(values: Sequence[float]) -> str:
    """Draw values as a short line of bars. Each bar shows the mean of some consecutive values.

    `!` takes the place of a bar if any of its values is not finite.
    """
    width = min(len(values), _CHART_WIDTH)
    bounds = [len(values) * index // width for index in range(width + 1)]
    # Each value is halved and divided first, so that no sum or difference can overflow.
    means = [
        sum(v / 2 / (stop - start) for v in values[start:stop]) for start, stop in pairwise(bounds)
    ]
    finite = list(filter(math.isfinite, means)) or [0]
    low, span = min(finite), max(finite) - min(finite)
    if math.isclose(low, low + span):  # A flat curve, whose means differ only by rounding.
        span = math.inf
    return "".join(
        _LEVELS[round((mean - low) / span * (len(_LEVELS) - 1))] if math.isfinite(mean) else "!"
        for mean in means
    )


def csv_row(scalar: Scalar) -> tuple[object, ...]:
    """Return the CSV cells of one scalar.

    The run and the tag are escaped, so that they cannot act as a formula or control a terminal.
    """
    names = (printable(name) for name in (scalar.run, scalar.tag))
    safe = ("'" + name if name.lstrip().startswith(_FORMULA_STARTS) else name for name in names)
    return (*safe, scalar.step, scalar.wall_time, scalar.value)
