"""`Break`: one breaking change, and how it is shown to people and to programs."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from pywire.errors import PywireError, printable, shown

BINARY, JSON, TEXT = FORMATS = "binary", "json", "text"


class Break(NamedTuple):
    """A change at a path such as `shop.Order.count`."""

    path: str
    change: str
    effects: dict[str, str]
    """For each format that is hit, of "binary", "json" and "text", what would happen to a value."""


def effect(value: str, fate: str, is_old_data: bool = True) -> str:
    """A sentence such as "1 in old data is read as -1". Otherwise it is old readers that suffer."""
    return (
        f"{value} in old data {fate}"
        if is_old_data
        else f"{value} in new data {fate} by old readers"
    )


def everywhere(sentence: str) -> dict[str, str]:
    """One effect in all formats."""
    return dict.fromkeys(FORMATS, sentence)


def chosen_formats(formats: str | Iterable[str]) -> set[str]:
    """The formats in a list, or in a string such as "binary,json". Letter case does not matter."""
    names = formats.split(",") if isinstance(formats, str) else list(formats)
    chosen = {str(name).strip().lower() for name in names}
    if not chosen or not chosen.issubset(FORMATS):
        found = shown(",".join(map(str, names)))
        raise PywireError(f"expected one or more formats of binary, json and text, found {found}")
    return chosen


def only_in(formats: Collection[str], breaks: Iterable[Break]) -> list[Break]:
    """The breaks that hit any of `formats`, with only their effects in those formats."""
    kept = []
    for path, change, effects in breaks:
        if hit := {f: effects[f] for f in FORMATS if f in effects and f in formats}:
            kept.append(Break(path, change, hit))
    return kept


def break_lines(found: Break, looked_at: Collection[str]) -> Iterator[str]:
    """A heading, and then a line for each effect. The heading says "only" if binary is safe."""
    hit = list(found.effects)
    only = "only " if BINARY in looked_at and BINARY not in hit else ""
    yield printable(f"{found.path}: {found.change} (breaks {only}{_listed(hit)})")
    for sentence in dict.fromkeys(found.effects[format] for format in hit):
        formats = [format for format in hit if found.effects[format] == sentence]
        yield printable(f"  {_listed(formats)}: {sentence}")


def breaks_to_json(breaks: list[Break]) -> str:
    """A JSON array with a change on each line. A format that is not hit has `null`."""
    lines = [
        json.dumps({"path": path, "change": change} | {f: effects.get(f) for f in FORMATS})
        for path, change, effects in breaks
    ]
    return "[\n  " + ",\n  ".join(lines) + "\n]" if lines else "[]"


def _listed(formats: list[str]) -> str:
    words = ["JSON" if format == JSON else format for format in formats]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
