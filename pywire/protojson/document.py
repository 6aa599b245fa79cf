"""Parses JSON text into a tree, finds where a node of the tree is in the text, and indents JSON.

The tree keeps two things that `json.loads` would lose. An object is a tuple of (key, value) pairs,
so a repeated key can be seen. A number is its digits as `bytes`, so each field can read it at its
own precision. Arrays, strings, bools and null are lists, `str`, `bool` and `None`.

The tree has several small containers for each message, and all are alive until the parse ends. On a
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
    raise ParseError(f'expected "{name}" in quotes, found it without quotes')


_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_int=str.encode,
    parse_float=str.encode,
    parse_constant=_refuse_constant,
)


def parse(text: str) -> Any:
    """Return the tree for `text`. If it is not JSON, raise a `ParseError` with the position."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as fault:
        position = fault.pos
        if position >= len(text):
            found = "the end"
        elif text[position] in "\u201c\u201d":
            found = f"the curly quote {text[position]}"
        else:
            found = shown(text[position])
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
    """Return the position of the first bracket that is nested deeper than `MAX_DEPTH` allows.

    Each level of messages can take two brackets: one for an array, and one for the object in it.
    """
    depth = 0
    for match in _STRING_OR_BRACKET.finditer(text):
        opening, closing = match.groups()
        if opening:
            depth += 1
        elif closing:
            depth -= 1
        if depth > 2 * MAX_DEPTH + 2:
            return match.start()
    return 0


def position_of(text: str, trail: Iterable[int], at_key: bool) -> int:
    """Return the position in `text` of a node of the tree or, with `at_key`, of the node's key.

    `trail` leads to the node. It has the index of the pair or element at each level, outermost
    first.
    """
    key = position = len(text) - len(text.lstrip())
    for index in trail:
        in_object = text[position] == "{"
        position = after_punctuation(text, position + 1)
        # In an object, skip the key and value of each earlier pair, and then this pair's key.
        for _ in range(2 * index + 1 if in_object else index):
            key = position
            position = after_punctuation(text, _DECODER.raw_decode(text, position)[1])
    return key if at_key else position


def after_punctuation(text: str, position: int) -> int:
    """Return the position after any white space, and one comma or colon, at `position`."""
    match = _PUNCTUATION.match(text, position)
    return match.end() if match else position


def with_indentation(text: str, width: int) -> str:
    """Return the writer's one line of JSON, laid out as `json.dumps(indent=width)` would do it.

    `json.dumps` is far slower when it indents.
    """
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
    """Return the error "expected ..., found ..." for a node of the tree that is not acceptable."""
    if isinstance(value, tuple):
        found = "an object"
    elif isinstance(value, list):
        found = "an array"
    elif isinstance(value, bytes):  # A number.
        found = value.decode() if len(value) <= 60 else value[:60].decode() + "..."
    elif isinstance(value, str):
        found = shown(value)
    else:
        found = json.dumps(value)
    return ParseError(f"expected {expected}, found {found}")
