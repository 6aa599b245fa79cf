"""Messages to text, as `protoc --decode` prints them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeAlias

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import DecodeError, EncodeError
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.plans import (
    BY_NAME,
    MESSAGE,
    MESSAGES,
    OTHER,
    SCALAR,
    SCALARS,
    Planner,
    Plans,
    checked_unknown_fields,
    explain_depth,
    key_of,
    kind_of,
    sorted_names,
    usual_type,
)
from pywire.model.scalars import BOOL, BYTES, DOUBLE, FLOAT, STRING, Integer, Scalar, String
from pywire.model.schema import UNKNOWN, Schema
from pywire.text.literals import escape, format_double, format_float, needs_escape
from pywire.text.names import text_name
from pywire.text.raw import unknown_lines
from pywire.wellknown import ANY, Types, find_type
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP

Speller: TypeAlias = Callable[[Any], str]

_Step: TypeAlias = tuple[int, str, str, Any, Any, Any]
"""The kind, the attribute, the name, a value's usual type, its `Speller` or plans, the `Field`."""

_TYPE_URL = re.compile(r"[\w.~-]+(?:/[\w.~-]+)+", re.ASCII)


def to_text(
    message: Message,
    *,
    one_line: bool = False,
    utf8: bool = False,
    drop_unknown: bool = False,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
) -> str:
    """Print a message, with fields by number and maps sorted.

    `utf8` keeps the printable characters of strings, where the default is octal. Like protoc, it
    prints an `Any` as a URL and bytes, unless a `registry` is given to expand it with.
    """
    printer = _Printer(type(message), "" if one_line else "  ", utf8, drop_unknown, registry)
    plans = printer.planner.root_plans(message)
    try:
        printer.fields(message, plans, "", max_depth)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    if one_line:
        return " ".join(printer.lines)
    printer.lines.append("")
    return "\n".join(printer.lines)


class _Printer:
    """Collects the lines of one message."""

    def __init__(
        self, root: type[Message], step: str, utf8: bool, drop_unknown: bool, registry: Types | None
    ) -> None:
        self.lines: list[str] = []
        self.root = root
        self.step = step
        self.utf8 = utf8
        self.drop_unknown = drop_unknown
        self.registry = registry
        self.planner = _planner(utf8)

    def fields(self, message: Any, plans: Plans[_Step], indent: str, depth: int) -> None:
        # As in the binary writer, a flat loop takes the common cases, and hands over the rest.
        values = message.__dict__
        steps = plans.get(tuple(values) if len(values) != 1 else next(iter(values)))
        if steps is None:
            steps = self.planner.plan(message)
        if self.registry is not None and self.expanded_any(message, indent, depth):
            return
        lines = self.lines
        for kind, attribute, name, usual, detail, field in steps:
            value = values[attribute]
            if kind == SCALAR:
                if type(value) is usual and (value or field.presence):
                    try:
                        lines.append(f"{indent}{name}: {detail(value)}")
                        continue
                    except EncodeError:
                        pass
            elif kind < SCALAR and depth > 1:
                inner = indent + self.step
                item = None
                try:
                    if kind == MESSAGE and type(value) is usual:
                        lines.append(f"{indent}{name} {{")
                        self.fields(value, detail, inner, depth - 1)
                        lines.append(indent + "}")
                        continue
                    if kind == MESSAGES and type(value) is list:
                        for item in value:
                            if type(item) is usual:
                                lines.append(f"{indent}{name} {{")
                                self.fields(item, detail, inner, depth - 1)
                                lines.append(indent + "}")
                            else:
                                self.block(name, field.check(item), indent, depth)
                        continue
                    if kind == BY_NAME and (keys := sorted_names(value, usual)):
                        opening, closing = f"{indent}{name} {{", (inner + "}", indent + "}")
                        for key in keys:
                            lines += (
                                opening,
                                f"{inner}key: {_spell_string(STRING, key)}",
                                inner + "value {",
                            )
                            self.fields(value[key], detail, inner + self.step, depth - 2)
                            lines += closing
                        continue
                except EncodeError as error:
                    error.within(field.step(key if field.entry else key_of(item, value)))
                    raise
            elif kind == SCALARS:
                if type(value) is list and {*map(type, value)} == {usual}:
                    try:
                        lines += [f"{indent}{name}: {text}" for text in map(detail, value)]
                        continue
                    except EncodeError:
                        pass
            elif field is None:
                if value != b"" and not self.drop_unknown:
                    unknown = checked_unknown_fields(value, depth)
                    lines += unknown_lines(unknown, indent, self.step, depth)
                continue
            self.field(field, name, value, indent, depth)

    def field(self, field: Field, name: str, value: Any, indent: str, depth: int) -> None:
        """Print all that one field holds."""
        for key, element in field.elements(value, sort=True):
            try:
                if field.entry:
                    self.entry(field.entry, name, key, element, indent, depth)
                else:
                    self.element(field, name, element, indent, depth)
            except EncodeError as error:
                error.within(field.step(key))
                raise

    def element(self, field: Field, name: str, value: Any, indent: str, depth: int) -> None:
        if field.scalar:
            self.lines.append(f"{indent}{name}: {speller(field.scalar, self.utf8)(value)}")
        else:
            self.block(name, value, indent, depth)

    def block(self, name: str, message: Message, indent: str, depth: int) -> None:
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        self.lines.append(f"{indent}{name} {{")
        self.fields(message, self.planner.plans(type(message)), indent + self.step, depth - 1)
        self.lines.append(indent + "}")

    def entry(
        self, parts: tuple[Field, Field], name: str, key: Any, value: Any, indent: str, depth: int
    ) -> None:
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        self.lines.append(f"{indent}{name} {{")
        for part, content in zip(parts, (key, value), strict=True):
            self.element(part, part.name, content, indent + self.step, depth - 1)
        self.lines.append(indent + "}")

    def expanded_any(self, message: Any, indent: str, depth: int) -> bool:
        """Print an `Any` as the message in it, if that reads back as the same bytes."""
        if message.__schema__.name != ANY or message.unknown_fields:
            return False
        url = message.type_url
        if not isinstance(url, str) or not _TYPE_URL.fullmatch(url):
            return False
        cls = find_type(url, self.root, self.registry)
        if cls is None:
            return False
        try:
            inner = decode(cls, message.value, max_depth=depth - 1)
        except DecodeError:
            return False
        if encode(inner, deterministic=True, partial=True) != message.value:
            return False
        self.block(f"[{url}]", inner, indent, depth)
        return True


def speller(scalar: Scalar[Any], utf8: bool = False) -> Speller:
    """The function that spells a value of this type's own Python type, or raises `EncodeError`."""
    if isinstance(scalar, String):
        return partial(_spell_utf8 if utf8 else _spell_string, scalar)
    if isinstance(scalar, EnumSchema):
        names = scalar.names
        return lambda number: names.get(number) or str(scalar.check(number))
    if isinstance(scalar, Integer):
        low, high = scalar.low, scalar.high
        return lambda number: str(number if low <= number <= high else scalar.check(number))
    return _SPELLERS[scalar]


def _spell_string(scalar: String, value: str) -> str:
    return f'"{escape(scalar.to_raw(value))}"' if needs_escape(value) else f'"{value}"'


def _spell_utf8(scalar: String, value: str) -> str:
    if value.isascii():
        return _spell_string(scalar, value)
    characters = (c if c > "~" and c.isprintable() else escape(scalar.to_raw(c)) for c in value)
    return f'"{"".join(characters)}"'


_SPELLERS: dict[Scalar[Any], Speller] = {
    BOOL: lambda value: "true" if value else "false",
    BYTES: lambda value: f'"{escape(value)}"',
    DOUBLE: format_double,
    FLOAT: format_float,
}


@cache
def _planner(utf8: bool) -> Planner[_Step]:
    def step(schema: Schema, field: Field) -> _Step:
        detail = speller(field.scalar, utf8) if field.scalar else planner.plans(field.type)
        name = text_name(schema, field)
        return kind_of(field), field.attribute, name, usual_type(field), detail, field

    planner: Planner[_Step] = Planner(step, (OTHER, UNKNOWN, "", None, None, None))
    return planner
