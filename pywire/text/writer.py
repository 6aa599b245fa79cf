"""Messages to text, as `protoc --decode` prints them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import DecodeError, EncodeError
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.plans import (
    Planner,
    checked_unknown_fields,
    explain_depth,
    require_message,
    verify,
)
from pywire.model.scalars import BOOL, BYTES, DOUBLE, FLOAT, UNVALIDATED_STRING, Scalar, String
from pywire.model.schema import UNKNOWN, Schema
from pywire.text.literals import escape, format_double, format_float, needs_escape
from pywire.text.names import text_name
from pywire.text.raw import unknown_lines
from pywire.wellknown import ANY, Types, find_type
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP

Speller: TypeAlias = Callable[[Any], str]

_Step: TypeAlias = tuple[str, Any, str, Any]
"""The attribute, the `Field`, its name in text, and for a scalar its `Speller`."""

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
    require_message(message)
    printer = _Printer(type(message), "" if one_line else "  ", utf8, drop_unknown, registry)
    try:
        printer.fields(message, "", max_depth)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    return " ".join(printer.lines) if one_line else "\n".join([*printer.lines, ""])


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
        self.plan = (_UTF8_PLANNER if utf8 else _PLANNER).plan

    def fields(self, message: Message, indent: str, depth: int) -> None:
        steps, in_doubt = self.plan(message)
        if in_doubt:
            verify(message)
        if self.registry is not None and self.expanded_any(message, indent, depth):
            return
        values = message.__dict__
        lines = self.lines
        for attribute, field, name, spell in steps:
            if field is None:
                if values[UNKNOWN] != b"" and not self.drop_unknown:
                    unknown = checked_unknown_fields(values[UNKNOWN], depth)
                    lines += unknown_lines(unknown, indent, self.step, depth)
                continue
            for key, value in field.elements(values[attribute], True):
                try:
                    if field.entry:
                        self.entry(name, key, value, spell, indent, depth)
                    elif spell:
                        lines.append(f"{indent}{name}: {spell(value)}")
                    else:
                        self.block(name, value, indent, depth)
                except EncodeError as error:
                    error.within(field.step(key))
                    raise

    def block(self, name: str, message: Message, indent: str, depth: int) -> None:
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        self.lines.append(f"{indent}{name} {{")
        self.fields(message, indent + self.step, depth - 1)
        self.lines.append(indent + "}")

    def entry(self, name: str, key: Any, value: Any, spell: Any, indent: str, depth: int) -> None:
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        spell_key, spell_value = spell
        inner = indent + self.step
        self.lines += f"{indent}{name} {{", f"{inner}key: {spell_key(key)}"
        if spell_value:
            self.lines.append(f"{inner}value: {spell_value(value)}")
        else:
            self.block("value", value, inner, depth - 1)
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
    """The function that spells a checked value of this type."""
    if isinstance(scalar, String):
        return _spell_utf8 if utf8 else _spell_string
    if isinstance(scalar, EnumSchema):
        return lambda number: scalar.names.get(number) or str(number)
    return _SPELLERS.get(scalar, str)


def _spell_string(value: str) -> str:
    return f'"{escape(UNVALIDATED_STRING.to_raw(value)) if needs_escape(value) else value}"'


def _spell_utf8(value: str) -> str:
    characters = (c if c > "~" and c.isprintable() else _spell_string(c)[1:-1] for c in value)
    return _spell_string(value) if value.isascii() else f'"{"".join(characters)}"'


_SPELLERS: dict[Scalar[Any], Speller] = {
    BOOL: lambda value: "true" if value else "false",
    BYTES: lambda value: f'"{escape(value)}"',
    DOUBLE: format_double,
    FLOAT: format_float,
}


def _planner(utf8: bool) -> Planner[_Step]:
    def spell(field: Field) -> Any:
        if field.entry:
            return tuple(map(spell, field.entry))
        return field.scalar and speller(field.scalar, utf8)

    def step(schema: Schema, field: Field) -> _Step:
        return field.attribute, field, text_name(schema, field), spell(field)

    return Planner(step, (UNKNOWN, None, "", None))


_PLANNER, _UTF8_PLANNER = _planner(utf8=False), _planner(utf8=True)
