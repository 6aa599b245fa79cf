"""`Break`: one breaking change, and how it is shown to people and to programs."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from pywire.compare.report import json_array
from pywire.errors import PywireError, printable, shown

BINARY, JSON, TEXT = FORMATS = "binary", "json", "text"


class Break(NamedTuple):
    """One breaking change. `path` names the changed declaration, such as `shop.Order.count`."""

    path: str
    change: str
    effects: dict[str, str]
    """Maps each format that breaks ("binary", "json" or "text") to what happens to a value."""


def effect(value: str, outcome: str, is_old_data: bool = True) -> str:
    """Return a sentence such as "1 in old data is read as -1".

    If `is_old_data` is false, the sentence is about programs that still have the old schema: "1 in
    new data is read as -1 by old readers".
    """
    if is_old_data:
        return f"{value} in old data {outcome}"
    return f"{value} in new data {outcome} by old readers"


def in_all_formats(sentence: str) -> dict[str, str]:
    """Return a dict for `Break.effects` that has the same sentence for every format."""
    return dict.fromkeys(FORMATS, sentence)


def chosen_formats(formats: str | Iterable[str]) -> set[str]:
    """Check and return the formats in a list, or in a string such as "binary,JSON"."""
    names = formats.split(",") if isinstance(formats, str) else list(formats)
    chosen = {str(name).strip().lower() for name in names}
    if not chosen or not chosen.issubset(FORMATS):
        found = shown(",".join(map(str, names)))
        raise PywireError(f"expected one or more formats of binary, json and text, found {found}")
    return chosen


def filter_by_format(formats: Collection[str], breaks: Iterable[Break]) -> list[Break]:
    """Return the breaks that affect any of `formats`, without their effects in other formats."""
    kept = []
    for path, change, effects in breaks:
        affected = {f: effects[f] for f in FORMATS if f in effects and f in formats}
        if affected:
            kept.append(Break(path, change, affected))
    return kept


def break_lines(found: Break, checked_formats: Collection[str]) -> Iterator[str]:
    """Yield the lines that describe one break: a heading, and then a line for each effect.

    The heading says "breaks only ..." if binary is among the formats in `checked_formats`, and the
    change is safe in binary.
    """
    affected = list(found.effects)
    only = "only " if BINARY in checked_formats and BINARY not in affected else ""
    yield printable(f"{found.path}: {found.change} (breaks {only}{_format_names(affected)})")
    for sentence in dict.fromkeys(found.effects[format] for format in affected):
        formats = [format for format in affected if found.effects[format] == sentence]
        yield printable(f"  {_format_names(formats)}: {sentence}")


def breaks_to_json(breaks: list[Break]) -> str:
    """Return a JSON array with one change on each line. An unaffected format has `null`."""
    return json_array(
        {"path": path, "change": change} | {format: effects.get(format) for format in FORMATS}
        for path, change, effects in breaks
    )


def _format_names(formats: list[str]) -> str:
    """Return a phrase such as "binary, JSON and text"."""
    *others, last = ["JSON" if format == JSON else format for format in formats]
    return f"{', '.join(others)} and {last}" if others else last
