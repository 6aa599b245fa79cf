"""`Break`: one breaking change, and how it is shown to people and to programs."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import NamedTuple

from pywire.errors import printable

BINARY, JSON, TEXT = FORMATS = "binary", "JSON", "text"


class Break(NamedTuple):
    """A change at a path such as `shop.Order.count`."""

    path: str
    change: str
    effects: dict[str, str]
    """For each format that is hit, what would happen to a value."""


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


def break_lines(found: Break) -> Iterator[str]:
    """A heading, and then a line for each effect."""
    hit = [format for format in FORMATS if format in found.effects]
    only = "" if BINARY in hit else "only "
    yield printable(f"{found.path}: {found.change} (breaks {only}{_listed(hit)})")
    for sentence in dict.fromkeys(found.effects[format] for format in hit):
        formats = [format for format in hit if found.effects[format] == sentence]
        yield printable(f"  {_listed(formats)}: {sentence}")


def breaks_to_json(breaks: list[Break]) -> str:
    """A JSON array with a change on each line. A format that is not hit has `null`."""
    lines = [
        json.dumps({"path": path, "change": change} | {f.lower(): effects.get(f) for f in FORMATS})
        for path, change, effects in breaks
    ]
    return "[\n  " + ",\n  ".join(lines) + "\n]" if lines else "[]"


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
