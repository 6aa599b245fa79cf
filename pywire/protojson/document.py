"""JSON text as a tree that has lost nothing, and the way from a node back to its place in the text.

An object is a tuple of pairs, so a repeated key can be seen. A number is its digits as `bytes`, so
each field can read it at its own precision. Arrays, strings, bools and null are as usual.

The tree is several small containers for each message, and all are alive until the parse ends. On a
large text, Python's garbage collector takes longer to search them than `json` takes to make them.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any, NoReturn

from pywire.errors import ParseError, shown
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP_FOR_PYTHON

_LAYOUT = re.compile(r'("[^"\\]*"|".*?(?<!\\)(?:\\\\)*"|\{\}|\[\]|[{}\[\]]|, )')
_PUNCTUATION = re.compile(r"\s*[,:]?\s*")
_STRING_OR_CONSTANT = re.compile(r'".*?(?<!\\)(?:\\\\)*"|(NaN|-?Infinity)')
_STRING_OR_BRACKET = re.compile(r'".*?(?<!\\)(?:\\\\)*"|".*|([{\[])|([}\]])')


def _refuse_constant(name: str) -> NoReturn:
    raise ParseError(f'expected "{name}" in quotes, found it bare')


_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_int=str.encode,
    parse_float=str.encode,
    parse_constant=_refuse_constant,
)


def parse(text: str) -> Any:
    """The tree for `text`, or a `ParseError` that points at the fault."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as fault:
        position = fault.pos
        found = shown(text[position : position + 1]) if position < len(text) else "the end"
        if text[position : position + 1] in ("\u201c", "\u201d"):
            found = f"the curly quote {text[position]}"
        error = ParseError(f"not JSON: {fault.msg.lower().removesuffix(' at')}, found {found}")
    except ParseError as fault:
        error = fault
        position = next(m.start() for m in _STRING_OR_CONSTANT.finditer(text) if m[1])
    except RecursionError:
        error = ParseError(TOO_DEEP_FOR_PYTHON)
        position = _too_deep_at(text)
    error.locate(text, position)
    raise error


def _too_deep_at(text: str) -> int:
    """The first bracket that lies deeper than any message within the default limit can reach."""
    depth = 0
    for match in _STRING_OR_BRACKET.finditer(text):
        depth += bool(match[1]) - bool(match[2])
        if depth > 2 * MAX_DEPTH + 2:
            return match.start()
    return 0


def position_of(text: str, trail: Iterable[int], at_key: bool) -> int:
    """Where a node starts, given the index of the member or element to enter at each level."""
    key = position = len(text) - len(text.lstrip())
    for index in trail:
        in_object = text[position] == "{"
        position = _after_punctuation(text, position + 1)
        for _ in range(2 * index + 1 if in_object else index):
            key = position
            position = _after_punctuation(text, _DECODER.raw_decode(text, position)[1])
    return key if at_key else position


def _after_punctuation(text: str, position: int) -> int:
    match = _PUNCTUATION.match(text, position)
    return match.end() if match else position


def indented(text: str, width: int) -> str:
    """What the writer put on one line, laid out as `json.dumps` would. That is far slower at it."""
    pieces = _LAYOUT.split(text)
    step, margin = " " * width, "\n"
    for index in range(1, len(pieces), 2):
        mark = pieces[index]
        if mark in "{[":
            margin += step
            pieces[index] = mark + margin
        elif mark in "}]":
            margin = margin.removesuffix(step)
            pieces[index] = margin + mark
        elif mark == ", ":
            pieces[index] = "," + margin
    return "".join(pieces)


def unexpected(expected: str, value: Any) -> ParseError:
    """The error for a node of the wrong kind."""
    if isinstance(value, (tuple, list)):
        found = "an object" if isinstance(value, tuple) else "an array"
    elif isinstance(value, bytes):
        found = value[:60].decode() + "..." * (len(value) > 60)
    else:
        found = shown(value) if isinstance(value, str) else json.dumps(value)
    return ParseError(f"expected {expected}, found {found}")
