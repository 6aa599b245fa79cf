"""Lays out rows of text in aligned columns."""

from __future__ import annotations

from collections.abc import Iterable

from pywire.errors import printable

_WIDEST = 70


def table_lines(rows: Iterable[tuple[str, ...]]) -> list[str]:
    """Return a line for each row, with the cells padded so that the columns line up.

    No column is padded beyond `_WIDEST`, so a very wide cell shifts only the rest of its own row.
    """
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
