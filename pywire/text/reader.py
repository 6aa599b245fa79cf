"""Text to messages, by the text format specification.

Beyond it, this reads the numbered fields that `to_text` prints, and TensorFlow's heredocs.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from pywire.binary.writer import encode
from pywire.errors import EncodeError, ParseError, UnknownNameError, shown, suggestion
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message, blank
from pywire.model.scalars import BOOL, FLOAT, Float, Integer, Scalar
from pywire.model.schema import UNKNOWN, Schema, schema_of
from pywire.source import source_text
from pywire.text.cursor import Cursor
from pywire.text.literals import parse_float, parse_integer
from pywire.text.names import text_name
from pywire.text.tokens import END, position_of
from pywire.wellknown import ANY, Types, find_type
from pywire.wire import MAX_DEPTH, MAX_SIZE, WireType, round_to_float32

M = TypeVar("M", bound=Message)

Values: TypeAlias = dict[str, Any]

_BOOLS = {"true": True, "True": True, "t": True, "false": False, "False": False, "f": False}
_SKIPPED = object()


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
    _ = schema_of(cls).reachable
    text = source_text(text, max_size)
    parser = _Parser(text, cls, on_unknown, registry)
    try:
        return parser.message(cls, END, max_depth)
    except ParseError as fault:
        error = fault
    except RecursionError:
        error = ParseError("nested deeper than Python's recursion limit allows")
    error.locate(text, position_of(text, parser.index))
    raise error


class _Scope:
    """The fields that may be named inside one pair of braces: a message's, or a map entry's."""

    def __init__(self, name: str, fields: dict[str, Field], schema: Schema | None) -> None:
        self.name = name
        self.fields = fields
        self.schema = schema
        self.entries = {
            field: _Scope(f"an entry of {field.name}", {f.name: f for f in field.entry}, None)
            for field in fields.values()
            if field.entry
        }

    @staticmethod
    def of(schema: Schema) -> _Scope:
        scope: _Scope | None = schema.derived.get(_Scope)
        if scope is None:
            fields = schema.by_name | {text_name(schema, field): field for field in schema.fields}
            scope = schema.derived[_Scope] = _Scope(schema.name, fields, schema)
        return scope


class _Parser(Cursor):
    """The part of the grammar that the schema decides."""

    def __init__(
        self,
        text: str,
        root: type[Message],
        on_unknown: Callable[[str], object] | None,
        registry: Types | None,
    ) -> None:
        super().__init__(text)
        self.root = root
        self.on_unknown = on_unknown
        self.registry = registry

    def message(self, cls: type[M], closer: str, depth: int) -> M:
        message = blank(cls)
        self.fields(_Scope.of(cls.__schema__), message.__dict__, closer, depth)
        return message

    def fields(self, scope: _Scope, values: Values, closer: str, depth: int) -> None:
        """Read fields into `values`, up to and including `closer`."""
        while not self.accept(closer):
            start = self.index
            name = self.field_name(closer)
            field = scope.fields.get(name)
            if field:
                self.field(scope, field, values, start, depth)
            elif name.isdigit() and scope.schema:
                self.index = start
                unknown = values[UNKNOWN] = values[UNKNOWN] or bytearray()
                unknown += self.numbered_field(depth)
            elif "/" in name and scope.name == ANY:
                self.expanded_any(name[1:-1], values, start, depth)
            else:
                if not (scope.schema and name in scope.schema.reserved):
                    self.unknown(name, start, f"{scope.name} has no field", list(scope.fields))
                self.skip_value(depth)
            self.separator()
        if values.get(UNKNOWN):
            values[UNKNOWN] = bytes(values[UNKNOWN])

    def field(self, scope: _Scope, field: Field, values: Values, start: int, depth: int) -> None:
        """Read what follows a field's name: one value, or a list of them."""
        many = field.repeated or field.entry
        try:
            if not many:
                self.refuse_second(scope, field, values, start)
            if not self.accept(":") and field.scalar and not field.entry:
                raise self.expected("':'")
            for _ in self.list_items() if many and self.peek() == "[" else [None]:
                if field.entry:
                    self.entry(scope.entries[field], field, values, depth)
                elif (value := self.value(field, depth)) is _SKIPPED:
                    if scope.schema is None:
                        values[field.attribute] = _SKIPPED
                elif field.repeated:
                    values.setdefault(field.attribute, []).append(value)
                else:
                    values[field.attribute] = value
        except ParseError as error:
            if scope.schema and not field.entry:
                count = len(values.get(field.attribute, ())) if field.repeated else None
                error.within(field.step(count))
            raise

    def refuse_second(self, scope: _Scope, field: Field, values: Values, start: int) -> None:
        """A second value for a singular field or a oneof would silently replace the first."""
        if field.attribute in values and (
            field.presence or field.elements(values[field.attribute])
        ):
            self.index = start
            raise ParseError(f"expected one value for {field.name}, found a second")
        for rival in scope.schema.oneofs[field.oneof] if field.oneof and scope.schema else ():
            if rival.attribute in values:
                self.index = start
                found = f"{rival.name} and {field.name}"
                raise ParseError(f"expected one member of the oneof {field.oneof!r}, found {found}")

    def entry(self, scope: _Scope, field: Field, values: Values, depth: int) -> None:
        entry: Values = {}
        try:
            self.fields(scope, entry, self.open_block(depth), depth - 1)
        except ParseError as error:
            error.within(field.step(entry.get("key")))
            raise
        key, value = (entry.get(name, part.default) for name, part in scope.fields.items())
        if value is not _SKIPPED:
            entries = values.setdefault(field.attribute, {})
            entries[key] = blank(field.type) if value is None else value

    def value(self, field: Field, depth: int) -> Any:
        if field.scalar is None:
            return self.message(field.type, self.open_block(depth), depth - 1)
        start = self.index
        try:
            return self.scalar(field.scalar)
        except EncodeError as error:
            reason = error.reason
        except UnicodeDecodeError as error:
            reason = f"expected UTF-8 in a string, found the byte 0x{error.object[error.start]:02x}"
        self.index = start
        raise ParseError(reason)

    def scalar(self, scalar: Scalar[Any]) -> Any:
        if scalar.wire_type is WireType.LEN:
            return scalar.from_raw(self.string())
        if isinstance(scalar, Float):
            number = self.word("a number", parse_float)
            return round_to_float32(number) if scalar is FLOAT else number
        if scalar is BOOL:
            return self.word("true or false", _parse_bool)
        if isinstance(scalar, EnumSchema):
            name = self.peek()
            if not (name.isascii() and name.isidentifier()):
                return scalar.member(scalar.check(self.word(f"a {scalar.name}", parse_integer)))
            self.index += 1
            if name not in scalar.by_name:
                self.unknown(
                    name, self.index - 1, f"{scalar.name} has no member", [*scalar.by_name]
                )
            return scalar.by_name.get(name, _SKIPPED)
        assert isinstance(scalar, Integer)
        if not scalar.low and self.peek().startswith("-"):
            raise self.expected(f"{scalar.name}, which has no sign")
        return scalar.check(self.word("an integer", parse_integer))

    def expanded_any(self, url: str, values: Values, start: int, depth: int) -> None:
        """`[type.googleapis.com/pkg.Name] { ... }` stands for both fields of an `Any`."""
        if "type_url" in values or "value" in values:
            self.index = start
            raise ParseError("expected one message in an Any, found a second")
        cls = find_type(url, self.root, self.registry)
        if cls is None:
            self.unknown(url, start, "no schema is known for the type", [])
            self.skip_value(depth)
            return
        self.accept(":")
        inner = self.message(cls, self.open_block(depth), depth - 1)
        value = encode(inner, deterministic=True, partial=True, max_depth=depth)
        values.update(type_url=url, value=value)

    def unknown(self, name: str, start: int, complaint: str, known: list[str]) -> None:
        if self.on_unknown is None:
            self.index = start
            raise UnknownNameError(f"{complaint} {shown(name)}{suggestion(name, known)}")
        self.on_unknown(name)


def _parse_bool(token: str) -> bool:
    if token in _BOOLS:
        return _BOOLS[token]
    if token[0] in "01" and parse_integer(token) < 2:
        return parse_integer(token) == 1
    raise ParseError(f"expected true or false, found {shown(token)}")
