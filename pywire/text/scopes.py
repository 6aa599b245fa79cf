"""For each message class, a table from a field's name in text to what the reader should do."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.ranks import Entry, is_hooked, rank_and_limit
from pywire.model.scalars import BOOL, BYTES, FLOAT, Float, Integer, Scalar
from pywire.model.schema import Schema
from pywire.text.literals import parse_bool, parse_float, parse_integer, unescape
from pywire.text.names import text_name
from pywire.text.tokens import END
from pywire.wire import round_to_float32

Parser: TypeAlias = Callable[[str], Any]

Row: TypeAlias = tuple[Parser | None, str, Any, Any, int, int]
"""A scalar's parser, the attribute, the inner `Scope`, the `Field`, its rank and its limit."""


class Scope:
    """The fields that may be named inside one pair of braces: a message's, or a map entry's."""

    def __init__(self, name: str, fields: dict[str, Field], schema: Schema | None) -> None:
        self.name = name
        self.fields = fields
        self.schema = schema
        self.cls: type = schema.cls if schema else Entry
        self.after_value = frozenset([*fields, "}", END])
        """Tokens which show that the one before them was a whole value."""
        self.inner: dict[Field, Scope] = {}
        self.rows: dict[str, Row] = {}


def scope_of(root: Schema) -> Scope:
    """The scope of a message class, made on first use along with all that it leads to."""

    def new(schema: Schema) -> Scope:
        aliases = {text_name(schema, field): field for field in schema.fields}
        return Scope(schema.name, schema.by_name | aliases, schema)

    return root.derive(Scope, new, _fill)


def _fill(scope: Scope, scopes: dict[Schema, Scope]) -> None:
    for name, field in scope.fields.items():
        parse = inner = None
        if field.entry:
            parts = {part.name: part for part in field.entry}
            inner = scope.inner[field] = Scope(f"an entry of {field.name}", parts, None)
            _fill(inner, scopes)
        elif field.scalar:
            parse = _parser(field.scalar)
        else:
            inner = scopes[field.type.__schema__]
        if parse or (inner and not is_hooked(inner.cls)):
            rank, limit = rank_and_limit(scope.schema, field)
            scope.rows[name] = parse, field.attribute, inner, field, rank, limit


def _parser(scalar: Scalar[Any]) -> Parser:
    """Reads a value that is one plain token. For anything else it raises, with no explanation."""
    if isinstance(scalar, EnumSchema):
        return scalar.by_name.__getitem__
    if isinstance(scalar, Integer):
        return partial(_integer, scalar)
    if isinstance(scalar, Float):
        return (
            (lambda token: round_to_float32(parse_float(token))) if scalar is FLOAT else parse_float
        )
    return parse_bool if scalar is BOOL else _bytes if scalar is BYTES else _string


def _integer(scalar: Integer, token: str) -> int:
    if len(token) < 10 and token.isdigit() and "1" <= token < ":":
        return int(token)  # So few digits fit every type.
    if token[0] == "-" and not scalar.low:
        raise ValueError
    return scalar.check(parse_integer(token))


def _string(token: str) -> str:
    if token[0] == '"' == token[-1] and len(token) > 1 and "\\" not in token:
        return token[1:-1]
    return _bytes(token).decode()


def _bytes(token: str) -> bytes:
    if token[0] == '"' == token[-1] and len(token) > 1:
        return unescape(token[1:-1])
    raise ValueError
