"""Rows of text in columns."""

from __future__ import annotations

from collections.abc import Iterable

from pywire.errors import printable

_WIDEST = 70


def table_lines(rows: Iterable[tuple[str, ...]]) -> list[str]:
    """A line for each row. A very wide cell pushes only its own row aside."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
