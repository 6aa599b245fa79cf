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
from pywire.model.ranks import Entry, after_plain_route
from pywire.model.scalars import BOOL, FLOAT, Float, Integer, Scalar
from pywire.model.schema import UNKNOWN, schema_of
from pywire.source import source_text
from pywire.text.cursor import SEPARATORS, Cursor
from pywire.text.literals import parse_bool, parse_float, parse_integer
from pywire.text.scopes import Row, Scope, scope_of
from pywire.text.tokens import END, position_of
from pywire.wellknown import ANY, Types, find_type
from pywire.wire import MAX_DEPTH, MAX_FIELD_NUMBER, MAX_SIZE, WireType, round_to_float32
from pywire.wire.limits import TOO_DEEP_FOR_PYTHON

M = TypeVar("M", bound=Message)

Values: TypeAlias = dict[str, Any]

_NO_ROW: Row = (None, "", None, None, 0, 0)
_new = object.__new__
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
        error = ParseError(TOO_DEEP_FOR_PYTHON)
    error.locate(text, position_of(text, parser.index))
    raise error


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
        self.index = self.fields(scope_of(cls.__schema__), message, self.index, closer, depth)
        return message

    def fields(self, scope: Scope, message: Any, index: int, closer: str, depth: int) -> int:
        """Read fields into `message`, and return the index after `closer`."""
        # As in the binary reader, a flat loop takes what printers write, and hands over the rest.
        tokens, rows = self.tokens, scope.rows
        last = 0
        items: Any
        while (token := tokens[index]) != closer:
            parse, name, inner, field, rank, limit = rows.get(token, _NO_ROW)
            value = None
            if last >= limit:
                pass
            elif parse:
                if tokens[index + 1] == ":" and tokens[index + 3] in scope.after_value:
                    try:
                        value = parse(tokens[index + 2])
                        index += 3
                    except (ValueError, LookupError):
                        pass
            elif tokens[index + 1] == "{" and depth > 0:
                value = _new(inner.cls)
                value.unknown_fields = b""
                try:
                    index = self.fields(inner, value, index + 2, "}", depth - 1)
                except ParseError as error:
                    if scope.schema:
                        count = len(getattr(message, name)) if field.repeated else None
                        error.within(field.step(value.key if field.entry else count))
                    raise
                if tokens[index] in SEPARATORS:
                    index += 1
            if value is None:
                self.index = index
                last = after_plain_route(
                    last, self.any_field(scope, message.__dict__, closer, depth)
                )
                index = self.index
                continue
            if limit <= rank:
                setattr(message, name, value)
            elif not field.entry:
                if rank != last:
                    items = []
                    setattr(message, name, items)
                items.append(value)
            elif value.key is None or value.value is None or value.value is _SKIPPED:
                _store_entry(field, message.__dict__, value)
                rank += 1
            else:
                if rank != last:
                    items = {}
                    setattr(message, name, items)
                items[value.key] = value.value
            last = rank
        if message.unknown_fields:
            message.__dict__[UNKNOWN] = bytes(message.unknown_fields)
        return index + 1

    def any_field(self, scope: Scope, values: Values, closer: str, depth: int) -> int:
        """Read one field, however it is spelt. Return the highest number that it may have set."""
        start = self.index
        name = self.field_name(closer)
        field = scope.fields.get(name)
        number = field.number if field else 0
        if field:
            self.field(scope, field, values, start, depth)
        elif name.isdigit() and scope.schema:
            self.index = start
            unknown = values[UNKNOWN] = values[UNKNOWN] or bytearray()
            unknown += self.numbered_field(depth)
        elif "/" in name and scope.name == ANY:
            self.expanded_any(name[1:-1], values, start, depth)
            number = MAX_FIELD_NUMBER
        else:
            if not (scope.schema and name in scope.schema.reserved):
                self.unknown(name, start, f"{scope.name} has no field", list(scope.fields))
            self.skip_value(depth)
        self.separator()
        return number

    def field(self, scope: Scope, field: Field, values: Values, start: int, depth: int) -> None:
        """Read what follows a field's name: one value, or a list of them."""
        many = field.repeated or field.entry
        try:
            if not many:
                self.refuse_second(scope, field, values, start)
            if not self.accept(":") and field.scalar and not field.entry:
                raise self.expected("':'")
            for _ in self.list_items() if many and self.peek() == "[" else [None]:
                if field.entry:
                    self.entry(scope.inner[field], field, values, depth)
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

    def refuse_second(self, scope: Scope, field: Field, values: Values, start: int) -> None:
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

    def entry(self, scope: Scope, field: Field, values: Values, depth: int) -> None:
        entry = Entry()
        try:
            closer = self.open_block(depth)
            self.index = self.fields(scope, entry, self.index, closer, depth - 1)
        except ParseError as error:
            error.within(field.step(entry.key))
            raise
        _store_entry(field, values, entry)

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
            return self.word("true or false", parse_bool)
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


def _store_entry(field: Field, values: Values, entry: Entry) -> None:
    assert field.entry
    key, value = (vars(entry).get(part.attribute, part.default) for part in field.entry)
    if value is not _SKIPPED:
        values.setdefault(field.attribute, {})[key] = blank(field.type) if value is None else value
