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
    Planner,
    checked_unknown_fields,
    explain_depth,
    require_message,
    verify,
)
from pywire.model.schema import UNKNOWN, Schema
from pywire.protojson.forms import AS_ONE_FIELD, AS_STRING, SPECIAL, VALUE
from pywire.protojson.scalars import formatter
from pywire.wellknown import Types, find_type
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP

_Step: TypeAlias = tuple[str, Any, str, Any]
"""The attribute, the `Field`, its key in JSON, and for a scalar its formatter."""

_UNSET = object()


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
    require_message(message)
    planner = _planner(proto_names, enum_numbers)
    writer = _Writer(type(message), planner, include_defaults, drop_unknown, registry)
    try:
        return json.dumps(writer.message(message, max_depth), indent=indent, check_circular=False)
    except (EncodeError, RecursionError) as error:
        raise explain_depth(message, error) from None


class _Writer:
    """Turns messages into what `json.dumps` takes."""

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

    def message(self, message: Message, depth: int) -> Any:
        if depth < 0:
            raise EncodeError(TOO_DEEP)
        steps, in_doubt = self.planner.plan(message)
        if in_doubt:
            verify(message)
        schema = message.__schema__
        values = message.__dict__
        members: dict[str, Any] = {}
        for attribute, field, key, format_scalar in steps:
            if field is None:
                self.unknown_fields(values[UNKNOWN], depth)
            elif (
                value := self.field(field, values[attribute], format_scalar, depth)
            ) is not _UNSET:
                if key in members:
                    raise EncodeError(f"two fields have the JSON name {shown(key)}", field.name)
                members[key] = value
        if schema.name in SPECIAL:
            return self.special(message, members, depth)
        return self.with_defaults(schema, members) if self.include_defaults else members

    def field(self, field: Field, value: Any, format_scalar: Any, depth: int) -> Any:
        elements = field.elements(value, True)
        if not elements:
            return _UNSET
        if field.entry and depth < 1:
            raise EncodeError(TOO_DEEP, field.name)
        below = depth - 2 if field.entry else depth - 1
        items = []
        for key, item in elements:
            try:
                items.append(format_scalar(item) if format_scalar else self.message(item, below))
            except EncodeError as error:
                error.within(field.step(key))
                raise
        if field.entry:
            return {
                _map_key(field, key): item for (key, _), item in zip(elements, items, strict=True)
            }
        return items if field.repeated else items[0]

    def unknown_fields(self, value: Any, depth: int) -> None:
        if (
            value != b""
            and (fields := checked_unknown_fields(value, depth))
            and not self.drop_unknown
        ):
            raise UnknownFieldsError(f"JSON has no place for the unknown field {fields[0].number}")

    def with_defaults(self, schema: Schema, members: dict[str, Any]) -> dict[str, Any]:
        complete = {}
        for field in schema.by_number.values():
            _, _, key, format_scalar = self.planner.step(schema, field)
            if key in members:
                complete[key] = members[key]
            elif not field.presence and not field.extension:
                complete[key] = _empty(field, format_scalar)
        return complete

    def special(self, message: Any, members: dict[str, Any], depth: int) -> Any:
        """The form of a well-known type, whose fields are checked and written to `members`."""
        schema = message.__schema__
        if schema.name in AS_STRING:
            return AS_STRING[schema.name][0](message)
        if schema.name in AS_ONE_FIELD:
            return next(iter(self.with_defaults(schema, members).values()))
        if schema.name == VALUE:
            if message.number_value is not None and not math.isfinite(message.number_value):
                raise EncodeError(f"a Value in JSON cannot be {message.number_value}")
            return next(iter(members.values()), None)
        return self.any(message, depth) if members else {}

    def any(self, message: Any, depth: int) -> dict[str, Any]:
        cls = find_type(message.type_url, self.root, self.registry)
        if cls is None:
            raise EncodeError(f"no schema is known for the type {shown(message.type_url)}")
        try:
            inner = self.message(decode(cls, message.value, max_depth=depth), depth - 1)
        except DecodeError as error:
            raise EncodeError(f"expected a {cls.__schema__.name}: {error}", "value") from None
        members = {"value": inner} if cls.__schema__.name in SPECIAL else inner
        return {"@type": message.type_url, **members}


def _empty(field: Field, format_scalar: Any) -> Any:
    return {} if field.entry else [] if field.repeated else format_scalar(field.default)


def _map_key(field: Field, key: Any) -> str:
    if not isinstance(key, str):
        return json.dumps(key)
    if not key.isascii():
        try:
            key.encode()
        except UnicodeEncodeError:
            raise EncodeError("JSON cannot hold a key that is not UTF-8", field.step(key)) from None
    return key


@cache
def _planner(proto_names: bool, enum_numbers: bool) -> Planner[_Step]:
    def step(schema: Schema, field: Field) -> _Step:
        key = field.name if proto_names else field.json_name
        return field.attribute, field, key, field.scalar and formatter(field.scalar, enum_numbers)

    return Planner(step, (UNKNOWN, None, "", None))
