"""Text to messages, by the text format specification.

Beyond it, this reads the numbered fields that `to_text` prints, and TensorFlow's heredocs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import TypeVar

from pywire.errors import ParseError, UnknownNameError, locate
from pywire.model.message import Message
from pywire.model.schema import Schema, schema_of
from pywire.source import source_text
from pywire.text.cursor import CLOSERS, Cursor
from pywire.text.scopes import scope_of
from pywire.text.tokens import BEGIN, END, position_of, token_batches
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
    """Parse a message.

    The name of a field or enum member that the schema lacks is an error, unless `on_unknown` is
    given: it is called with the name, and the field is skipped.
    """
    schemas = schema_of(cls).reachable
    text = source_text(text, max_size)
    cursor = Cursor(text, on_unknown, lambda url: find_type(url, cls, registry))
    try:
        message: M = scope_of(schemas[0]).read(BEGIN, cursor, max_depth + 1)
        return message
    except ParseError as fault:
        error = _with_missing_brace(fault, text, cursor.index(), schemas)
    except RecursionError:
        error = ParseError(TOO_DEEP_FOR_PYTHON)
    error.locate(text, position_of(text, cursor.index()))
    raise error


def _with_missing_brace(
    error: ParseError, text: str, blamed: int, schemas: Iterable[Schema]
) -> ParseError:
    """The error, with the brace that is open if the text has too few closing ones.

    After a forgotten `}`, the fields that follow seem to be unknown or to come twice. Skipping them
    would not help, so the result is then no `UnknownNameError`.
    """
    tokens = list(chain.from_iterable(token_batches(text)))
    token = tokens[blamed]
    is_misplaced = token in (END, "[") or any(token in scope_of(s).fields for s in schemas)
    if not (is_misplaced or isinstance(error, UnknownNameError)):
        return error
    never_closed = _open_braces(tokens)
    if not never_closed:
        return error
    open_here = _open_braces(islice(tokens, blamed)) if is_misplaced else []
    index = (open_here or never_closed)[-1]
    brace = tokens[index]
    line, column, _ = locate(text, position_of(text, index))
    hint = f"a {CLOSERS[brace]!r} may be missing: the {brace!r} at {line}:{column} is still open"
    joint = " Also, " if error.reason.endswith("?") else "; "
    return ParseError(error.reason + joint + hint, path=error.path)


def _open_braces(tokens: Iterable[str]) -> list[int]:
    """The index of each `{` or `<` that is still open after these tokens, outermost first."""
    indices = []
    for index, token in enumerate(tokens):
        if token in CLOSERS:
            indices.append(index)
        elif token in ("}", ">") and indices:
            indices.pop()
    return indices
