"""ProtoJSON to messages.

As for binary, a flat loop takes the common cases, and hands the rest over to the plain reader. That
one then reads a faulty document again from its start, to find the place of the error.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

from pywire.errors import EncodeError, ParseError, UnknownNameError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.plans import BY_NAME, MESSAGE, MESSAGES, OTHER, SCALAR, kind_of
from pywire.model.ranks import is_hooked, rank_and_limit
from pywire.model.scalars import STRING
from pywire.model.schema import Schema, schema_of
from pywire.protojson import document
from pywire.protojson.forms import SPECIAL
from pywire.protojson.rules import Reader, members_of
from pywire.source import source_text
from pywire.wellknown import Types
from pywire.wire.limits import MAX_DEPTH, MAX_SIZE, TOO_DEEP_FOR_PYTHON

M = TypeVar("M", bound=Message)

_Rows: TypeAlias = dict[str, tuple[int, str, Any, Any, int, int]]
"""By key: the kind, the attribute, a parser or a class, its rows, the rank and the limit."""

_NO_ROW = OTHER, "", None, None, 0, 0
_new = object.__new__


def from_json(
    cls: type[M],
    text: str | bytes,
    *,
    ignore_unknown: bool = False,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Parse a message. A field may have its JSON name or its own.

    `ignore_unknown` skips the fields and enum members that the schema lacks.
    """
    _ = schema_of(cls).reachable
    text = source_text(text, max_size)
    tree = document.parse(text)
    with suppress(ParseError, EncodeError, RecursionError):
        return _QuickReader(cls, ignore_unknown, registry).message(cls, tree, max_depth)
    reader = Reader(cls, ignore_unknown, registry)
    try:
        return reader.message(cls, document.parse(text), max_depth)
    except ParseError as fault:
        error = fault
    except EncodeError as fault:  # A value that its field cannot hold.
        error = ParseError(fault.reason, path=fault.path)
    except RecursionError:
        error = ParseError(TOO_DEEP_FOR_PYTHON)
    error.locate(text, document.position_of(text, reversed(reader.trail), reader.blame_key))
    raise error


class _QuickReader(Reader):
    def message(self, cls: type[M], node: Any, depth: int) -> M:
        if not _is_ordinary(cls):
            return super().message(cls, node, depth)
        _, rows = cls.__schema__.derive(_QuickReader, lambda schema: (schema, {}), _fill)
        message: M = self.quickly(cls, rows, node, depth)
        return message

    def quickly(self, cls: Any, rows: _Rows, pairs: Any, depth: int) -> Any:
        if type(pairs) is not tuple or depth < 0:
            return super().message(cls, pairs, depth)
        message = _new(cls)
        message.unknown_fields = b""
        last = 0
        seen: set[Field] | None = None
        for key, node in pairs:
            kind, name, detail, inner, rank, limit = rows.get(key, _NO_ROW)
            value: Any = None
            if last >= limit or node is None:
                pass
            elif kind == MESSAGE:
                value = self.quickly(detail, inner, node, depth - 1)
            elif kind == MESSAGES:
                if type(node) is list:
                    value = []
                    # The tree is freed as the messages are made, which keeps the collector idle.
                    node.reverse()
                    while node:
                        value.append(self.quickly(detail, inner, node.pop(), depth - 1))
            elif kind == BY_NAME:
                if type(node) is tuple:
                    value = {}
                    for label, item in node:
                        if label in value or not label.isascii():
                            self.map_key(STRING, label, value)
                        value[label] = self.quickly(detail, inner, item, depth - 2)
            elif kind == SCALAR or type(node) is list:
                try:
                    value = detail(node) if kind == SCALAR else list(map(detail, node))
                except UnknownNameError:
                    value = None
            if value is None:
                seen = seen or set()
                self.member(cls.__schema__, message.__dict__, seen, key, node, depth)
                last = max(last, rank)
            else:
                setattr(message, name, value)
                last = rank
        return message


def _is_ordinary(cls: type[Message]) -> bool:
    return cls.__schema__.name not in SPECIAL and not is_hooked(cls)


def _fill(table: tuple[Schema, _Rows], tables: dict[Schema, tuple[Schema, _Rows]]) -> None:
    schema, rows = table
    for key, (field, parse) in members_of(schema).items():
        kind, inner = kind_of(field), None
        rank, limit = rank_and_limit(schema, field)
        if field.message:
            inner = tables[field.message.__schema__][1]
        if kind == OTHER or (field.message and not _is_ordinary(field.message)):
            limit = 0
        # In JSON, not even a list may come twice.
        rows[key] = kind, field.attribute, parse or field.message, inner, rank, min(rank, limit)
