"""The well-known types as Python values: `Any`, times, `Struct`, `Value` and `FieldMask`.

They are recognised by full name, so loaded classes work as well as the bundled ones.
"""

from __future__ import annotations

import typing
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone
from importlib import import_module
from numbers import Real
from typing import TypeVar

from pywire.binary.merging import checked_copy, merge
from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import EncodeError, SchemaError, no_such_field, shown, subscript
from pywire.model.editing import check_fields, ensure, value_or_default, which_oneof
from pywire.model.fields import Field
from pywire.model.lookup import find_in_same_package
from pywire.model.message import Message
from pywire.model.scalars import DOUBLE, STRING
from pywire.model.schema import full_name, same_type, schema_of
from pywire.model.storage import blank, held, store
from pywire.model.writing import root_schema
from pywire.schemas import google
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP

M = TypeVar("M", bound=Message)

Types: typing.TypeAlias = Mapping[str, typing.Any]
"""A `Registry`, or any other mapping from full names to classes."""

ANY = "google.protobuf.Any"
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)

_BUNDLED = "pywire.schemas."


def find_type(type_url: str, root: type[Message], registry: Types | None) -> type[Message] | None:
    """The class for an `Any` that lies somewhere in a `root` message.

    It is sought in `registry`, in the root's own Registry, among the types that the root leads to,
    in the root's bundled package, among the well-known types, and in the root's own module or
    printed package.
    """
    name = type_url.rpartition("/")[2]
    schema = root.__schema__
    found = next(
        (each[name] for each in (registry, schema.registry) if each and name in each), None
    )
    if found is None:
        found = next((each.cls for each in schema.reachable if each.name == name), None)
    if found is None and root.__module__.startswith(_BUNDLED):
        found = _bundled(root.__module__.rpartition(".")[0], name)
    if found is None:
        found = _bundled(google.__name__, name)
    if found is None and schema.registry is None:
        found = find_in_same_package(root, name)
    return found if isinstance(found, type) and issubclass(found, Message) else None


def _bundled(package: str, name: str) -> type | None:
    """The class with this full name in a bundled package."""
    found: typing.Any = import_module(package)
    parts = name.split(".")
    exported = [index for index, part in enumerate(parts) if part in found.__all__]
    for part in parts[exported[0] :] if exported else ():
        found = getattr(found, part, None)
    schema = getattr(found, "__schema__", None)
    return found if isinstance(found, type) and schema and schema.name == name else None


def pack(message: Message, prefix: str = "type.googleapis.com/") -> google.Any:
    """An `Any` that holds `message`."""
    value = encode(message, deterministic=True)
    return google.Any(type_url=f"{prefix.rstrip('/')}/{full_name(type(message))}", value=value)


def unpack(packed: google.Any, cls: type[M]) -> M:
    """The message in an `Any`, which must be a `cls`."""
    _require(packed, "Any")
    name = packed.type_url.rpartition("/")[2]
    if name != schema_of(cls).name:
        raise SchemaError(f"expected an Any that holds {full_name(cls)}, found {shown(name)}")
    return decode(cls, packed.value)


def from_datetime(moment: datetime) -> google.Timestamp:
    """A `Timestamp`. The datetime must have a time zone, or the moment would be a guess."""
    if isinstance(moment, datetime) and moment != moment:
        raise EncodeError("expected a datetime, found pandas' NaT")
    if not isinstance(moment, datetime) or moment.utcoffset() is None:
        found = "one with none" if isinstance(moment, datetime) else shown(moment)
        raise EncodeError(f"expected a datetime with a time zone, found {found}")
    seconds, nanos = _seconds_and_nanos(moment - EPOCH)
    check_timestamp(seconds, nanos)
    return google.Timestamp(seconds=seconds, nanos=nanos)


def _seconds_and_nanos(span: timedelta) -> tuple[int, int]:
    """By arithmetic alone, which keeps the nanoseconds of pandas' subclass."""
    seconds, rest = divmod(span, timedelta(seconds=1))
    return seconds, rest * 1000 // timedelta(microseconds=1)


def to_datetime(timestamp: google.Timestamp) -> datetime:
    """A datetime in UTC, cut to the microseconds that it can hold."""
    _require(timestamp, "Timestamp")
    check_timestamp(timestamp.seconds, timestamp.nanos)
    return EPOCH + timedelta(seconds=timestamp.seconds, microseconds=timestamp.nanos // 1000)


def check_timestamp(seconds: int, nanos: int) -> None:
    """Refuse a moment outside the years 1 to 9999."""
    if not -62_135_596_800 <= seconds <= 253_402_300_799:
        raise EncodeError(f"expected a time in the years 1 to 9999, found {shown(seconds)} seconds")
    if not 0 <= nanos < 10**9:
        raise EncodeError(f"expected nanos from 0 to 999999999, found {shown(nanos)}")


def from_timedelta(span: timedelta) -> google.Duration:
    """A `Duration`. Its seconds and nanos have the same sign."""
    if not isinstance(span, timedelta):
        raise EncodeError(f"expected a timedelta, found {shown(span)}")
    sign = -1 if span < timedelta() else 1
    seconds, nanos = _seconds_and_nanos(abs(span))
    check_duration(seconds, nanos)
    return google.Duration(seconds=sign * seconds, nanos=sign * nanos)


def to_timedelta(duration: google.Duration) -> timedelta:
    """A timedelta, cut towards zero to the microseconds that it can hold."""
    _require(duration, "Duration")
    check_duration(duration.seconds, duration.nanos)
    return timedelta(seconds=duration.seconds, microseconds=int(duration.nanos / 1000))


def check_duration(seconds: int, nanos: int) -> None:
    """Refuse a span of over 10,000 years, or one whose parts disagree."""
    if abs(seconds) > 315_576_000_000:
        raise EncodeError(f"expected at most 10,000 years, found {shown(seconds)} seconds")
    if abs(nanos) >= 10**9 or seconds * nanos < 0:
        expected = "nanos below one second and of the same sign as seconds"
        raise EncodeError(f"expected {expected}, found {shown(nanos)}")


def from_dict(values: Mapping[str, typing.Any]) -> google.Struct:
    """A `Struct` from a dict of what JSON can hold."""
    struct = from_python(values).struct_value
    if struct is None:
        raise EncodeError(f"expected a dict, found {shown(values)}")
    return struct


def to_dict(struct: google.Struct) -> dict[str, typing.Any]:
    """The dict that a `Struct` stands for. Every number is a float."""
    _require(struct, "Struct")
    return {key: to_python(value) for key, value in struct.fields.items()}


def from_python(value: typing.Any, *, max_depth: int = MAX_DEPTH) -> google.Value:
    """A `Value` from `None`, a bool, a number, a string, or lists and dicts of these."""
    if max_depth < 0:
        raise EncodeError(TOO_DEEP)
    if value is None:
        return google.Value(null_value=google.NullValue.NULL_VALUE)
    if isinstance(value, bool):
        return google.Value(bool_value=value)
    if isinstance(value, str):
        return google.Value(string_value=value)
    if isinstance(value, (Mapping, list, tuple)):
        items: dict[typing.Any, google.Value] = {}
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            if isinstance(value, Mapping) and not isinstance(key, str):
                raise EncodeError(f"expected a string as the key, found {shown(key)}")
            try:
                items[key] = from_python(item, max_depth=max_depth - 1)
            except EncodeError as error:
                error.path = subscript(key) + error.path
                raise
        if isinstance(value, Mapping):
            return google.Value(struct_value=google.Struct(fields=items))
        return google.Value(list_value=google.ListValue(values=list(items.values())))
    if not isinstance(value, Real):
        raise EncodeError(f"expected a value that JSON can hold, found {shown(value)}")
    number = DOUBLE.check(value)
    if number != value and number == number:
        raise EncodeError(f"expected a number that a double holds exactly, found {shown(value)}")
    return google.Value(number_value=number)


def to_python(value: google.Value, *, max_depth: int = MAX_DEPTH) -> typing.Any:
    """What a `Value` stands for."""
    _require(value, "Value")
    if max_depth < 0:
        raise EncodeError(TOO_DEEP)
    if value.struct_value is not None:
        items = value.struct_value.fields.items()
        return {key: to_python(item, max_depth=max_depth - 1) for key, item in items}
    if value.list_value is not None:
        return [to_python(item, max_depth=max_depth - 1) for item in value.list_value.values]
    kind = which_oneof(value, "kind")
    return None if kind in (None, "null_value") else getattr(value, str(kind))


def merge_masked(
    target: Message,
    source: Message,
    mask: google.FieldMask | Sequence[str],
    *,
    replace: bool = False,
) -> None:
    """Update the fields of `target` that a `FieldMask`, or a list of paths, names.

    As `field_mask.proto` says: a scalar takes the value in `source`, even if that is unset; a list
    grows, and a map or a sub-message is merged. With `replace`, a list, a map or a sub-message
    also takes the value in `source`, as an Update method needs.
    """
    cls = root_schema(target).cls
    if not same_type(target, source):
        raise EncodeError(f"expected two messages of one class, found {shown(source)}")
    if not isinstance(mask, (list, tuple)):
        _require(mask, "FieldMask")
    paths: typing.Any = getattr(mask, "paths", mask)
    routes = {_route(cls, path) for path in paths}
    source = checked_copy(source)
    for route in sorted(routes, key=lambda route: [field.number for field in route]):
        if not any(route[:length] in routes for length in range(1, len(route))):
            _merge_route(target, source, route, replace)


def _route(cls: type[Message], path: str) -> tuple[Field, ...]:
    """The fields that a path such as `author.name` goes through."""
    route: list[Field] = []
    for name in STRING.check(path).split("."):
        if route and not (route[-1].message and route[-1].presence):
            reason = f"{route[-1].name} is not a singular sub-message"
            raise SchemaError(f"the path {shown(path)} cannot go on: {reason}")
        schema = (route[-1].type if route else cls).__schema__
        if name not in schema.by_name:
            raise SchemaError(no_such_field(schema.name, name, schema.by_name))
        route.append(schema.by_name[name])
    return tuple(route)


def _merge_route(target: Message, source: Message, route: tuple[Field, ...], replace: bool) -> None:
    *parents, last = route
    if not replace and last.message and last.presence and not _is_set(source, route):
        return  # There is nothing to merge, and making the parents could displace a oneof member.
    for field in parents:
        if getattr(source, field.attribute) is None and getattr(target, field.attribute) is None:
            return
        target, source = ensure(target, field.attribute), value_or_default(source, field.attribute)
    if not replace and (last.message or last.repeated or last.entry):
        part = blank(type(target))
        store(part, last, held(source, last))
        merge(target, part)
    else:
        store(target, last, held(source, last))


def _is_set(message: Message, route: tuple[Field, ...]) -> bool:
    """Whether every sub-message along a route is set."""
    for field in route:
        message = getattr(message, field.attribute)
        if message is None:
            return False
    return True


def _require(value: object, short_name: str) -> None:
    name = f"google.protobuf.{short_name}"
    if not isinstance(value, Message) or value.__schema__.name != name:
        raise EncodeError(f"expected {name}, found {shown(value)}")
    check_fields(value)
