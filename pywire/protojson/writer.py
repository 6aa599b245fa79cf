"""Messages to ProtoJSON."""

from __future__ import annotations

import json
import math
from functools import cache
from typing import Any, TypeAlias

from pywire.binary.reader import decode
from pywire.errors import DecodeError, EncodeError, UnknownFieldsError, shown
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.plans import (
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
from pywire.model.schema import UNKNOWN, Schema, full_name
from pywire.protojson.document import indented
from pywire.protojson.forms import AS_STRING, SPECIAL, VALUE
from pywire.protojson.scalars import format_string, formatter, quote
from pywire.wellknown import ANY, Types, find_type
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP

_Step: TypeAlias = tuple[int, str, str, Any, Any, Any]
"""The kind, the attribute, the key, a value's usual type, its formatter or plans, the `Field`."""

_CLASHING = OTHER + 1


def to_json(
    message: Message,
    *,
    indent: int | None = None,
    proto_names: bool = False,
    enum_numbers: bool = False,
    include_defaults: bool = False,
    drop_unknown: bool = True,
    registry: Types | None = None,
    max_depth: int = MAX_DEPTH,
) -> str:
    """Write a message as JSON, in ASCII, with fields by number and maps sorted.

    JSON has no place for unknown fields: they are left out or, with `drop_unknown=False`, refused.
    `include_defaults` adds the fields with no presence that are zero or empty.
    """
    planner = _planner(proto_names, enum_numbers, include_defaults)
    plans = planner.root_plans(message)
    writer = _Writer(type(message), planner, include_defaults, drop_unknown, registry)
    try:
        text = writer.message(message, plans, max_depth)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None
    return text if indent is None else indented(text, indent)


class _Writer:
    """Turns messages into JSON text on one line."""

    def __init__(
        self,
        root: type[Message],
        planner: Planner[_Step],
        include_defaults: bool,
        drop_unknown: bool,
        registry: Types | None,
    ) -> None:
        self.root = root
        self.planner = planner
        self.include_defaults = include_defaults
        self.drop_unknown = drop_unknown
        self.registry = registry

    def message(self, message: Any, plans: Plans[_Step], depth: int) -> str:
        members = self.members(message, plans, depth)
        if message.__schema__.name in SPECIAL:
            return self.special(message, members, depth)
        if self.include_defaults:
            members = self.with_defaults(message.__schema__, members)
        return f"{{{', '.join(members)}}}"

    def members(self, message: Any, plans: Plans[_Step], depth: int) -> list[str]:
        """The text of each field that is set, with its key."""
        # As in the binary writer, a flat loop takes the common cases, and hands over the rest.
        values = message.__dict__
        try:
            if len(values) == 1:
                (shape,) = values
            else:
                shape = tuple(values)
            steps = plans[shape]
        except (KeyError, ValueError):
            steps = self.planner.plan(message)
        members = []
        for kind, attribute, name, usual, detail, field in steps:
            value = values[attribute]
            if kind == SCALAR:
                if type(value) is usual and (value or field.presence):
                    try:
                        members.append(name + detail(value))
                        continue
                    except EncodeError:
                        pass
            elif kind < SCALAR and depth > 1:
                item = None
                try:
                    if kind == MESSAGE:
                        if type(value) is usual:
                            inner = ", ".join(self.members(value, detail, depth - 1))
                            members.append(f"{name}{{{inner}}}")
                            continue
                    elif kind == MESSAGES:
                        if type(value) is list and value:
                            parts = []
                            for item in value:
                                if type(item) is not usual:
                                    field.check(item)
                                parts.append(", ".join(self.members(item, detail, depth - 1)))
                            members.append(f"{name}[{{{'}, {'.join(parts)}}}]")
                            continue
                    elif keys := sorted_names(value, usual):
                        parts = []
                        for key in keys:
                            inner = ", ".join(self.members(value[key], detail, depth - 2))
                            parts.append(f"{quote(key)}: {{{inner}}}")
                        members.append(f"{name}{{{', '.join(parts)}}}")
                        continue
                except EncodeError as error:
                    error.within(field.step(key if field.entry else key_of(item, value)))
                    raise
            elif kind == SCALARS:
                if text := joined(value, usual, detail, ", "):
                    members.append(f"{name}[{text}]")
                    continue
            elif field is None:
                if value != b"":
                    self.unknown_fields(value, depth)
                continue
            if text := self.field(field, value, detail, depth):
                if kind == _CLASHING:
                    raise EncodeError(
                        "its key in JSON would read back as another field", field.name
                    )
                members.append(name + text)
        return members

    def field(self, field: Field, value: Any, format_scalar: Any, depth: int) -> str:
        """All that one field holds, or nothing if it is unset."""
        elements = field.elements(value, sort=True)
        if field.entry and elements and depth < 1:
            raise EncodeError(TOO_DEEP, field.name)
        parts = []
        for key, item in elements:
            try:
                label = f"{_map_key(key)}: " if field.entry else ""
                below = depth - bool(field.entry)
                parts.append(
                    label + (format_scalar(item) if field.scalar else self.child(item, below))
                )
            except EncodeError as error:
                error.within(field.step(key))
                raise
        return _enclosed(field, ", ".join(parts)) if parts else ""

    def child(self, message: Message, depth: int) -> str:
        if depth < 1:
            raise EncodeError(TOO_DEEP)
        return self.message(message, self.planner.plans(type(message)), depth - 1)

    def unknown_fields(self, value: Any, depth: int) -> None:
        fields = checked_unknown_fields(value, depth)
        if fields and not self.drop_unknown:
            raise UnknownFieldsError(f"JSON has no place for the unknown field {fields[0].number}")

    def with_defaults(self, schema: Schema, members: list[str]) -> list[str]:
        """`members`, which are in the order of their numbers, with the missing ones among them."""
        complete = []
        waiting = members[::-1]
        for field in schema.by_number.values():
            kind, _, name, _, format_scalar, _ = self.planner.step(schema, field)
            if kind == _CLASHING:
                continue
            if waiting and waiting[-1].startswith(name):
                complete.append(waiting.pop())
            elif not field.presence and not field.extension:
                zero = "" if field.default is None else format_scalar(field.default)
                complete.append(name + _enclosed(field, zero))
        return complete

    def special(self, message: Any, members: list[str], depth: int) -> str:
        """The form of a well-known type, whose fields are checked and written to `members`."""
        schema = message.__schema__
        if schema.name in AS_STRING:
            return quote(AS_STRING[schema.name][0](message))
        if schema.name == ANY:
            return self.any(message, depth) if message.type_url or message.value else "{}"
        if schema.name == VALUE and not math.isfinite(message.number_value or 0):
            raise EncodeError(f"a Value in JSON cannot be {message.number_value}")
        members = self.with_defaults(schema, members)
        return (
            members[0].partition(": ")[2]
            if members and getattr(message, "null_value", None) is None
            else "null"
        )

    def any(self, message: Any, depth: int) -> str:
        cls = find_type(message.type_url, self.root, self.registry)
        if cls is None:
            raise EncodeError(f"no schema is known for the type {shown(message.type_url)}")
        try:
            inner = self.child(decode(cls, message.value, max_depth=depth), depth)
        except DecodeError as error:
            raise EncodeError(f"expected a {cls.__schema__.name}: {error}", "value") from None
        rest = f'"value": {inner}' if cls.__schema__.name in SPECIAL else inner[1:-1]
        return f'{{"@type": {quote(message.type_url)}{", " if rest else ""}{rest}}}'


def _enclosed(field: Field, text: str) -> str:
    return f"{{{text}}}" if field.entry else f"[{text}]" if field.repeated else text


def _map_key(key: Any) -> str:
    return format_string(key) if isinstance(key, str) else f'"{json.dumps(key)}"'


@cache
def _planner(proto_names: bool, enum_numbers: bool, include_defaults: bool) -> Planner[_Step]:
    def key(field: Field) -> str:
        return field.name if proto_names else field.json_name

    def step(schema: Schema, field: Field) -> _Step:
        detail = (
            formatter(field.scalar, enum_numbers) if field.scalar else planner.plans(field.type)
        )
        is_plain = not field.message or not (include_defaults or full_name(field.type) in SPECIAL)
        kind = kind_of(field) if is_plain else OTHER
        if schema.by_json_key[key(field)] is not field:
            kind = _CLASHING
        return kind, field.attribute, f"{quote(key(field))}: ", usual_type(field), detail, field

    planner: Planner[_Step] = Planner(step, (OTHER, UNKNOWN, "", None, None, None))
    return planner
