"""Messages to text, as `protoc --decode` prints them."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import DecodeError, EncodeError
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
    joined,
    key_of,
    kind_of,
    sorted_names,
    usual_type,
)
from pywire.model.schema import UNKNOWN, Schema
from pywire.text.literals import escape
from pywire.text.names import text_name
from pywire.text.raw import unknown_lines
from pywire.text.spelling import speller
from pywire.wellknown import ANY, Types, find_type
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP

_Step: TypeAlias = tuple[int, str, Any, Any, str, str, Any]
"""The kind, the attribute, a value's usual type, its speller or plans, the text before and after a
value, and the `Field`."""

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
    style = _Style(utf8, "" if one_line else "  ", " " if one_line else "\n")
    plans = _planner(style, "").root_plans(message)
    printer = _Printer(type(message), style, drop_unknown, registry, max_depth)
    try:
        printer.fields(message, plans, max_depth)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    return "".join(printer.pieces).removesuffix(" ")


class _Style(NamedTuple):
    utf8: bool
    step: str
    """One level of indentation."""
    line_end: str


class _Printer:
    """Collects the text of one message."""

    def __init__(
        self,
        root: type[Message],
        style: _Style,
        drop_unknown: bool,
        registry: Types | None,
        max_depth: int,
    ) -> None:
        self.pieces: list[str] = []
        self.root = root
        self.style = style
        self.drop_unknown = drop_unknown
        self.registry = registry
        self.max_depth = max_depth

    def fields(self, message: Any, plans: Plans[_Step], depth: int) -> None:
        # As in the binary writer, a flat loop takes the common cases, and hands over the rest.
        values = message.__dict__
        try:
            if len(values) == 1:
                (shape,) = values
            else:
                shape = tuple(values)
            steps = plans[shape]
        except (KeyError, ValueError):
            steps = _planner(self.style, self.indent(depth)).plan(message)
        if self.registry is not None and self.expanded_any(message, depth):
            return
        pieces = self.pieces
        for kind, attribute, usual, detail, before, after, field in steps:
            value = values[attribute]
            if kind == SCALAR:
                if type(value) is usual and (value or field.presence):
                    try:
                        pieces += before, detail(value), after
                        continue
                    except EncodeError:
                        pass
            elif kind < SCALAR and depth > 1:
                item = None
                try:
                    if kind == MESSAGE:
                        if type(value) is usual:
                            pieces.append(before)
                            self.fields(value, detail, depth - 1)
                            pieces.append(after)
                            continue
                    elif kind == MESSAGES:
                        if type(value) is list:
                            for item in value:
                                if type(item) is not usual:
                                    field.check(item)
                                pieces.append(before)
                                self.fields(item, detail, depth - 1)
                                pieces.append(after)
                            continue
                    elif keys := sorted_names(value, usual):
                        inner, between = detail
                        for key in keys:
                            pieces += (
                                before,
                                key if key.isidentifier() else escape(key.encode()),
                                between,
                            )
                            self.fields(value[key], inner, depth - 2)
                            pieces.append(after)
                        continue
                except EncodeError as error:
                    error.within(field.step(key if field.entry else key_of(item, value)))
                    raise
            elif kind == SCALARS:
                if text := joined(value, usual, detail, after + before):
                    pieces += before, text, after
                    continue
            elif field is None:
                if value != b"" and not self.drop_unknown:
                    unknown = checked_unknown_fields(value, depth)
                    for line in unknown_lines(unknown, "", self.style.step, depth):
                        self.line(line, depth)
                continue
            self.field(field, text_name(message.__schema__, field), value, depth)

    def field(self, field: Field, name: str, value: Any, depth: int) -> None:
        """Print all that one field holds."""
        for key, element in field.elements(value, sort=True):
            try:
                if field.entry:
                    self.entry(field.entry, name, key, element, depth)
                else:
                    self.element(field, name, element, depth)
            except EncodeError as error:
                error.within(field.step(key))
                raise

    def element(self, field: Field, name: str, value: Any, depth: int) -> None:
        if field.scalar:
            self.line(f"{name}: {speller(field.scalar, self.style.utf8)(value)}", depth)
        else:
            self.block(name, value, depth)

    def entry(
        self, parts: tuple[Field, Field], name: str, key: Any, value: Any, depth: int
    ) -> None:
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        self.line(name + " {", depth)
        for part, content in zip(parts, (key, value), strict=True):
            self.element(part, part.name, content, depth - 1)
        self.line("}", depth)

    def block(self, name: str, message: Message, depth: int) -> None:
        self.line(name + " {", depth)
        self.child(message, depth)
        self.line("}", depth)

    def child(self, message: Message, depth: int) -> None:
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        planner = _planner(self.style, self.indent(depth - 1))
        self.fields(message, planner.plans(type(message)), depth - 1)

    def line(self, text: str, depth: int) -> None:
        self.pieces.append(self.indent(depth) + text + self.style.line_end)

    def indent(self, depth: int) -> str:
        return self.style.step * (self.max_depth - depth)

    def expanded_any(self, message: Any, depth: int) -> bool:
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
        self.block(f"[{url}]", inner, depth)
        return True


@cache
def _planner(style: _Style, indent: str) -> Planner[_Step]:
    """Each level of indentation has its own plans, so that their text is ready to use."""
    inner, end = indent + style.step, style.line_end

    def step(schema: Schema, field: Field) -> _Step:
        kind, name = kind_of(field), text_name(schema, field)
        before, after = f"{indent}{name} {{{end}", f"{indent}}}{end}"
        detail: Any
        if field.scalar:
            detail, before, after = speller(field.scalar, style.utf8), f"{indent}{name}: ", end
        elif kind == BY_NAME:
            detail = (
                _planner(style, inner + style.step).plans(field.type),
                f'"{end}{inner}value {{{end}',
            )
            before, after = f'{before}{inner}key: "', f"{inner}}}{end}{after}"
        else:
            detail = _planner(style, inner).plans(field.type)
        return kind, field.attribute, usual_type(field), detail, before, after, field

    return Planner(step, (OTHER, UNKNOWN, None, None, "", "", None))
