"""Parses the text format into messages.

Beyond the specification, this reads two more things:

- Unknown fields as `to_text` prints them, such as `20: 5`.
- TensorFlow's heredocs, which are strings of several lines from `<<END` to `END`.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, islice
from typing import TypeVar

from pywire.errors import ParseError, UnknownNameError, locate
from pywire.model.message import Message
from pywire.model.schema import schema_of
from pywire.source import source_text
from pywire.text.cursor import CLOSERS, Cursor
from pywire.text.scopes import scope_of
from pywire.text.tokens import BEGIN, END, find_token, token_batches
from pywire.wellknown import Types, find_type
from pywire.wire import MAX_DEPTH, MAX_SIZE
from pywire.wire.limits import TOO_DEEP_FOR_PYTHON

M = TypeVar("M", bound=Message)


def from_text(
    cls: type[M],
    text: str | bytes,
    *,
    on_unknown: Callable[[str], object] | None = None,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Parse `text`, which is in the text format, and return a message of `cls`.

    A name of a field or of an enum member that the schema lacks is an error. If `on_unknown` is
    given, it is called with the name instead, and the field is skipped.
    """
    schemas = schema_of(cls).reachable
    text = source_text(text, max_size)
    cursor = Cursor(text, on_unknown, lambda url: find_type(url, cls, registry))
    try:
        message: M = scope_of(schemas[0]).read(BEGIN, cursor, max_depth + 1)
        return message
    except ParseError as fault:
        error = fault
    except RecursionError:
        error = ParseError(TOO_DEEP_FOR_PYTHON)
    token, position = find_token(text, cursor.index())
    # A forgotten `}` shows up as another error: a field seems to be unknown or to come twice, or
    # the text ends too soon. For such errors, check whether a brace is missing.
    if token in (END, "[") or any(token in scope_of(schema).fields for schema in schemas):
        error = _with_missing_brace(error, text, cursor.index())
    elif isinstance(error, UnknownNameError):
        error = _with_missing_brace(error, text, 0)
    error.locate(text, position)
    raise error


def _with_missing_brace(error: ParseError, text: str, misplaced: int) -> ParseError:
    """Return `error`, or a copy that names an open brace if the text has too few closing braces.

    The copy names the innermost brace that is open at the token with the index `misplaced`. If none
    is open there, it names the last brace that is never closed. The copy is never an
    `UnknownNameError`, because skipping unknown names would not help.
    """
    never_closed = _open_braces(text)
    if not never_closed:
        return error
    brace, position = find_token(text, (_open_braces(text, misplaced) or never_closed)[-1])
    line, column, _ = locate(text, position)
    hint = f"a {CLOSERS[brace]!r} may be missing: the {brace!r} at {line}:{column} is still open"
    result = ParseError(error.reason, path=error.path)
    result.add_remark(hint)
    return result


def _open_braces(text: str, count: int | None = None) -> list[int]:
    """Return the index of each `{` or `<` that is open after `count` tokens, outermost first."""
    indices = []
    for index, token in enumerate(islice(chain.from_iterable(token_batches(text)), count)):
        if token in CLOSERS:
            indices.append(index)
        elif token in ("}", ">") and indices:
            indices.pop()
    return indices
