"""Records the position and the comments of each statement, as protoc does in `source_code_info`.

`descriptor.proto` gives the rules for the comments between two statements. The first comment may be
the trailing comment of the statement before. The last may be the leading comment of the statement
after. The rest are "detached", and are stored with the statement after.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from pywire.model.storage import held_fields
from pywire.proto.parsing.parsed_file import SourceTokens
from pywire.proto.parsing.tokens import COMMENT_PATTERN
from pywire.schemas.google.descriptor import FileDescriptorProto, SourceCodeInfo

_COMMENT = re.compile(COMMENT_PATTERN)
_MARGIN = re.compile(r"(?<=\n)[ \t\v\f]*\*?")
"""The indentation and the star at the start of a line in a block comment, which are removed."""


class _Block(NamedTuple):
    """A block comment, or line comments in a row. Line 0 is the line of the previous token."""

    texts: list[str]
    first_line: int
    last_line: int


class _Gap(NamedTuple):
    """The comments between two tokens, sorted by which token they belong to."""

    trailing: str | None
    detached: list[str]
    leading: str | None


def source_info(file: FileDescriptorProto, source: SourceTokens) -> SourceCodeInfo:
    """Return a location for each statement, in the order of the file."""
    paths = dict(_paths(file, []))
    positions = _positions(source)
    ends = {statement.last for statement in source.statements.values()}
    locations = []
    for first, (node, steps, last) in sorted(source.statements.items()):
        fields = node.__schema__.by_name
        (line, column), (last_line, last_column) = positions[first], positions[last]
        end = last_column + len(source.all[last].encode(errors="surrogateescape"))
        numbers = [fields[step].number if isinstance(step, str) else step for step in steps]
        location = SourceCodeInfo.Location(
            path=paths[id(node)] + numbers,
            span=[line, column, end] if line == last_line else [line, column, last_line, end],
        )
        if source.all[last] in (";", "}"):
            _add_comments(location, source, first, last, ends)
        locations.append(location)
    return SourceCodeInfo(location=locations)


def _add_comments(
    location: SourceCodeInfo.Location, source: SourceTokens, first: int, last: int, ends: set[int]
) -> None:
    """Give `location` the comments of the statement from the token `first` to the token `last`.

    `ends` has the index of the last token of every statement in the file.
    """
    start = first
    while start and source.all[start - 1] == ";" and start - 1 not in ends:
        start -= 1  # Detached comments before a stray `;` belong to this statement.
    gaps = [_gap(source, at) for at in range(start, first + 1)]
    location.leading_comments = gaps[-1].leading or None
    location.trailing_comments = (
        _gap(source, _end_of_head(source, first, last) + 1).trailing or None
    )
    location.leading_detached_comments = [comment for gap in gaps for comment in gap.detached]


def _paths(node: Any, path: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Yield the `id` and the location path of `node` and of each node inside it.

    A location path has a field number and a list index for each step down from the file.
    """
    yield id(node), path
    for field, parts in held_fields(node):
        if field.repeated and field.message:
            for index, part in enumerate(parts):
                yield from _paths(part, [*path, field.number, index])


def _positions(source: SourceTokens) -> list[tuple[int, int]]:
    """Return the line and the column of each token, counted from 0.

    As in protoc, a column counts bytes, and a tab moves to the next multiple of 8.
    """
    positions = []
    line = column = 0
    for done, offset in pairwise([0, *source.offsets]):
        *lines, rest = source.file_text[done:offset].encode(errors="surrogateescape").split(b"\n")
        if lines:
            line, column = line + len(lines), 0
        past_tab_stop = column % 8
        column += len((b" " * past_tab_stop + rest).expandtabs()) - past_tab_stop
        positions.append((line, column))
    return positions


def _end_of_head(source: SourceTokens, first: int, last: int) -> int:
    """Return the index of the token that a statement's trailing comment follows.

    That token is the final `;`, or the `{` that opens the body. Braces inside `[...]` belong to
    options, and are skipped.
    """
    if source.all[last] == ";":
        return last
    at, depth = first, 0
    while depth or source.all[at] != "{":
        depth += {"[": 1, "]": -1}.get(source.all[at], 0)
        at += 1
    return at


def _gap(source: SourceTokens, at: int) -> _Gap:
    """Return the comments between the token with the index `at` and the token before it."""
    start = source.offsets[at - 1] + len(source.all[at - 1]) if at else 0
    # At the start of the file, add a blank line so that no comment counts as a trailing comment.
    text = ("" if at else "\n\n") + source.file_text[start : source.offsets[at]]
    blocks, token_line = _blocks(text), text.count("\n")
    texts = ["".join(block.texts) for block in blocks]
    if not blocks:
        return _Gap(None, [], None)
    touches_next = blocks[-1].last_line >= token_line - 1 and source.all[at] not in ("}", "")
    if len(blocks) == 1 and blocks[0].first_line == 0:
        # A comment that shares a line with both tokens belongs to neither token.
        is_between = blocks[0].last_line == token_line and source.all[at]
        return _Gap(None, texts, None) if is_between else _Gap(texts[0], [], None)
    leading = texts.pop() if touches_next else None
    trailing = texts.pop(0) if texts and blocks[0].first_line <= 1 else None
    return _Gap(trailing, texts, leading)


def _blocks(text: str) -> list[_Block]:
    """Return the comments in `text`. Line comments on consecutive lines form one block."""
    blocks: list[_Block] = []
    line = done = 0
    continues_at = None
    for match in _COMMENT.finditer(text):
        comment, first = match[0], line + text.count("\n", done, match.start())
        line, done = first + comment.count("\n"), match.end()
        if comment.startswith("/*"):
            blocks.append(_Block([_MARGIN.sub("", comment[2:-2])], first, line))
            continues_at = None
            continue
        block = blocks.pop() if first == continues_at else _Block([], first, line)
        block.texts.append(comment[2:] + text[done : done + 1])
        # A comment on the line of the previous token is a block by itself.
        continues_at = line + 1 if first or blocks else None
        blocks.append(block._replace(last_line=line))
    return blocks
