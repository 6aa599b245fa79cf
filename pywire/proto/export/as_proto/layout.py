"""Lays out the statements and blocks of a `.proto`.

Blank lines decide which statement a comment belongs to. They are placed so that each comment stays
with its statement when the printed file is parsed again.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pywire.errors import printable
from pywire.proto.export.outline import comment_lines, start_of
from pywire.schemas.google import SourceCodeInfo

_ESCAPABLE = re.compile("[^\xa0\u200c\u200d\u3000]+")
"""Text in which unprintable characters are escaped.

A parser does not turn an escape in a comment back into its character, so escaping changes the
comment for good. The pattern therefore leaves out four special spaces and joiners, which some
writing systems need.
"""


class PrintedStatement(NamedTuple):
    """The lines of a statement or a block, with its comments."""

    lines: list[str]
    start: list[int]
    """The line and the column of the statement in the original file, for sorting."""
    starts_detached: bool
    """Whether the lines start with a detached comment, which needs a blank line before it."""


def statement(location: SourceCodeInfo.Location, lines: list[str]) -> PrintedStatement:
    """Return a statement made of `lines` and the comments in `location`.

    A trailing comment of one line goes at the end of the statement's last line.
    """
    before: list[str] = []
    for detached in location.leading_detached_comments:
        before += [*_comment(detached), ""]
    after = _comment(location.trailing_comments)
    if len(after) == 1:
        lines, after = [*lines[:-1], f"{lines[-1]}  {after[0]}"], []
    lines = [*before, *_comment(location.leading_comments), *lines, *after]
    return PrintedStatement(lines, start_of(location), bool(before))


def block(
    location: SourceCodeInfo.Location, head: str, body: list[PrintedStatement]
) -> PrintedStatement:
    """Return `head { body }` with its comments. A trailing comment follows the opening brace."""
    opening = statement(location, f"{head} {{".split("\n"))
    lines = opening.lines
    if not body and not location.trailing_comments:
        return opening._replace(lines=[*lines[:-1], f"{lines[-1]}}}"])
    if lines[-1].startswith("//") or (body and body[0].starts_detached):
        lines = [*lines, ""]
    return opening._replace(lines=[*lines, *indented(spaced(body)), "}"])


def _comment(text: str | None) -> list[str]:
    lines = (_ESCAPABLE.sub(lambda run: printable(run[0]), line) for line in comment_lines(text))
    return [f"// {line}".rstrip() for line in lines]


def in_order(statements: Iterable[PrintedStatement]) -> list[PrintedStatement]:
    """Sort statements by their place in the original file. With no such file, keep their order."""
    return sorted(statements, key=lambda each: each.start)


def spaced(statements: list[PrintedStatement]) -> Iterator[str]:
    """Yield the lines of the statements, with a blank line around each block or long statement."""
    for index, current in enumerate(statements):
        if index and (_stands_apart(statements[index - 1]) or _stands_apart(current)):
            yield ""
        yield from current.lines


def _stands_apart(printed: PrintedStatement) -> bool:
    return len(printed.lines) > 1 or printed.lines[0].endswith("}")


def indented(lines: Iterable[str]) -> list[str]:
    """Return the lines, indented by one level. Blank lines stay empty."""
    return [f"  {line}" if line else "" for line in lines]
