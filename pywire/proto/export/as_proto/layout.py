"""Statements and blocks of a `.proto`, laid out so that each comment stays with its part."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pywire.errors import printable
from pywire.proto.export.outline import comment_lines, start_of
from pywire.schemas.google import SourceCodeInfo

_ESCAPABLE = re.compile("[^\xa0\u200c\u200d\u3000]+")
"""A comment has no escapes, so the spaces and joiners that some scripts need stay as they are."""


class PrintedStatement(NamedTuple):
    """The lines of a statement or a block, comments included, and where its source started."""

    lines: list[str]
    start: list[int]
    starts_detached: bool
    """Whether it opens with a comment that is not about it, and that must not trail another."""


def statement(location: SourceCodeInfo.Location, lines: list[str]) -> PrintedStatement:
    """`lines` among their comments. A short trailing comment shares the line."""
    before = [line for each in location.leading_detached_comments for line in (*_comment(each), "")]
    after = _comment(location.trailing_comments)
    if len(after) == 1:
        lines, after = [*lines[:-1], f"{lines[-1]}  {after[0]}"], []
    lines = [*before, *_comment(location.leading_comments), *lines, *after]
    return PrintedStatement(lines, start_of(location), bool(before))


def block(location: SourceCodeInfo.Location, head: str, body: list[PrintedStatement]) -> PrintedStatement:
    """The trailing comment of a block is the one that follows its opening brace."""
    opening = statement(location, f"{head} {{".split("\n"))
    lines = opening.lines
    if not body and not location.trailing_comments:
        return opening._replace(lines=[*lines[:-1], f"{lines[-1]}}}"])
    gap = [""] * (lines[-1].startswith("//") or any(each.starts_detached for each in body[:1]))
    return opening._replace(lines=[*lines, *gap, *indented(spaced(body)), "}"])


def _comment(text: str | None) -> list[str]:
    lines = (_ESCAPABLE.sub(lambda run: printable(run[0]), line) for line in comment_lines(text))
    return [f"// {line}".rstrip() for line in lines]


def in_order(statements: Iterable[PrintedStatement]) -> list[PrintedStatement]:
    """As they stood in the source or, if there was none, as they are given."""
    return sorted(statements, key=lambda each: each.start)


def spaced(statements: list[PrintedStatement]) -> Iterator[str]:
    """Statements of one line stand together. Any other has a blank line on each side."""
    for index, current in enumerate(statements):
        pair = statements[index - 1 : index + 1] if index else []
        if any(each.lines[1:] or each.lines[0].endswith("}") for each in pair):
            yield ""
        yield from current.lines


def indented(lines: Iterable[str]) -> list[str]:
    """The lines, one level further in."""
    return [line and f"  {line}" for line in lines]
