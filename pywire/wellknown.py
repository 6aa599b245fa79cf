"""Converts between Python values and the well-known types, which are protobuf's standard messages.

- `Any` holds an encoded message of any type, with a URL that ends in the name of that type.
- `Timestamp` and `Duration` hold a moment and a length of time, as seconds and nanoseconds.
- `Struct` and `Value` hold a JSON object and any JSON value.
- `FieldMask` holds a list of field paths, such as `author.name`.

The types are recognised by their full names. So these functions accept classes that were loaded
from a `.proto`, as well as the bundled classes in `pywire.schemas.google`.
"""

from __future__ import annotations

import math
import typing
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone
from importlib import import_module
from itertools import dropwhile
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

MIN_TIMESTAMP_SECONDS = -62_135_596_800  # The start of the year 1.
MAX_TIMESTAMP_SECONDS = 253_402_300_799  # The end of the year 9999.
MAX_DURATION_SECONDS = 315_576_000_000  # 10,000 years.

_BUNDLED = "pywire.schemas."


def find_type(type_url: str, root: type[Message], registry: Types | None) -> type[Message] | None:
    """Return the class that the `type_url` of an `Any` names, or `None` if it is not found.

    `root` is the class of the outermost message. These places are searched, in order:

    1. `registry`, and then the Registry that `root` was loaded into.
    2. The types of the fields of `root`, at any depth.
    3. The bundled package that has `root`, and then the well-known types.
    4. The module or package that declares `root`, if `root` was not loaded into a Registry.
    """
    name = type_url.rpartition("/")[2]
    schema = root.__schema__
    found = None
    for types in (registry, schema.registry):
        if types and name in types:
            found = types[name]
            break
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
    """Return the class with the full name `name` from a bundled package, or `None`."""
    found: typing.Any = import_module(package)
    # Drop the protobuf package: `tensorflow.OpDef.ArgDef` is the attribute `OpDef.ArgDef`.
    attributes = name.split(".")
    exported = found.__all__
    for attribute in dropwhile(lambda word: word not in exported, attributes):
        found = getattr(found, attribute, None)
    schema = getattr(found, "__schema__", None)
    if isinstance(found, type) and schema and schema.name == name:
        return found
    return None


def pack(message: Message, prefix: str = "type.googleapis.com/") -> google.Any:
    """Return an `Any` that holds `message`. Its URL is `prefix` and then the type's full name."""
    value = encode(message, deterministic=True)
    return google.Any(type_url=f"{prefix.rstrip('/')}/{full_name(type(message))}", value=value)


def unpack(packed: google.Any, cls: type[M]) -> M:
    """Decode the message in an `Any`. Raise `SchemaError` if its type is not `cls`."""
    _require(packed, "Any")
    name = packed.type_url.rpartition("/")[2]
    if name != schema_of(cls).name:
        raise SchemaError(f"expected an Any that holds {full_name(cls)}, found {shown(name)}")
    return decode(cls, packed.value)


def from_datetime(moment: datetime) -> google.Timestamp:
    """Convert a datetime to a `Timestamp`. The datetime must have a time zone."""
    if not isinstance(moment, datetime):
        raise EncodeError(f"expected a datetime with a time zone, found {shown(moment)}")
    if moment != moment:  # Only pandas' "not a time" differs from itself.
        raise EncodeError("expected a datetime, found pandas' NaT")
    if moment.utcoffset() is None:
        raise EncodeError("expected a datetime with a time zone, found a datetime without one")
    seconds, nanos = _seconds_and_nanos(moment - EPOCH)
    check_timestamp(seconds, nanos)
    return google.Timestamp(seconds=seconds, nanos=nanos)


def _seconds_and_nanos(span: timedelta) -> tuple[int, int]:
    """Split a timedelta into whole seconds and the remaining nanoseconds.

    This divides instead of reading `.microseconds`, to keep the nanoseconds of pandas' `Timedelta`.
    """
    seconds, rest = divmod(span, timedelta(seconds=1))
    return seconds, rest * 1000 // timedelta(microseconds=1)


def to_datetime(timestamp: google.Timestamp) -> datetime:
    """Convert a `Timestamp` to a datetime in UTC. Digits beyond microseconds are cut off."""
    _require(timestamp, "Timestamp")
    check_timestamp(timestamp.seconds, timestamp.nanos)
    return EPOCH + timedelta(seconds=timestamp.seconds, microseconds=timestamp.nanos // 1000)


def check_timestamp(seconds: int, nanos: int) -> None:
    """Raise `EncodeError` unless these are the fields of a `Timestamp` in the years 1 to 9999."""
    if not MIN_TIMESTAMP_SECONDS <= seconds <= MAX_TIMESTAMP_SECONDS:
        raise EncodeError(f"expected a time in the years 1 to 9999, found {shown(seconds)} seconds")
    if not 0 <= nanos < 10**9:
        raise EncodeError(f"expected nanos from 0 to 999999999, found {shown(nanos)}")


def from_timedelta(span: timedelta) -> google.Duration:
    """Convert a timedelta to a `Duration`, whose seconds and nanos have the same sign."""
    if not isinstance(span, timedelta):
        raise EncodeError(f"expected a timedelta, found {shown(span)}")
    sign = -1 if span < timedelta() else 1
    seconds, nanos = _seconds_and_nanos(abs(span))
    check_duration(seconds, nanos)
    return google.Duration(seconds=sign * seconds, nanos=sign * nanos)


def to_timedelta(duration: google.Duration) -> timedelta:
    """Convert a `Duration` to a timedelta. Digits beyond microseconds are cut off."""
    _require(duration, "Duration")
    check_duration(duration.seconds, duration.nanos)
    return timedelta(seconds=duration.seconds, microseconds=int(duration.nanos / 1000))


def check_duration(seconds: int, nanos: int) -> None:
    """Raise `EncodeError` unless these are the fields of a `Duration` of at most 10,000 years."""
    if abs(seconds) > MAX_DURATION_SECONDS:
        raise EncodeError(f"expected at most 10,000 years, found {shown(seconds)} seconds")
    if abs(nanos) >= 10**9 or seconds * nanos < 0:
        expected = "nanos below one second and of the same sign as seconds"
        raise EncodeError(f"expected {expected}, found {shown(nanos)}")


def from_dict(values: Mapping[str, typing.Any]) -> google.Struct:
    """Convert a dict to a `Struct`. The dict may hold only values that JSON can hold."""
    struct = from_python(values).struct_value
    if struct is None:
        raise EncodeError(f"expected a dict, found {shown(values)}")
    return struct


def to_dict(struct: google.Struct) -> dict[str, typing.Any]:
    """Convert a `Struct` to a dict. Every number in the result is a float."""
    _require(struct, "Struct")
    return {key: to_python(value) for key, value in struct.fields.items()}


def from_python(value: typing.Any, *, max_depth: int = MAX_DEPTH) -> google.Value:
    """Convert `None`, a bool, a number, a string, or lists and dicts of these, to a `Value`."""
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
        pairs = value.items() if isinstance(value, Mapping) else enumerate(value)
        for key, item in pairs:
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
    if number != value and not math.isnan(number):
        raise EncodeError(f"expected a number that a double holds exactly, found {shown(value)}")
    return google.Value(number_value=number)


def to_python(value: google.Value, *, max_depth: int = MAX_DEPTH) -> typing.Any:
    """Convert a `Value` to `None`, a bool, a float, a string, a list or a dict."""
    _require(value, "Value")
    if max_depth < 0:
        raise EncodeError(TOO_DEEP)
    if value.struct_value is not None:
        items = value.struct_value.fields.items()
        return {key: to_python(item, max_depth=max_depth - 1) for key, item in items}
    if value.list_value is not None:
        return [to_python(item, max_depth=max_depth - 1) for item in value.list_value.values]
    kind = which_oneof(value, "kind")
    if kind is None or kind == "null_value":
        return None
    return getattr(value, kind)


def merge_masked(
    target: Message,
    source: Message,
    mask: google.FieldMask | Sequence[str],
    *,
    replace: bool = False,
) -> None:
    """Update those fields of `target` that a `FieldMask`, or a list of paths, names.

    The rules are those of `field_mask.proto`. A scalar takes its value in `source`, and is reset if
    it is unset there. A list is appended to, and a map or a sub-message is merged.

    With `replace`, a list, a map or a sub-message is replaced by its value in `source`. The Update
    method of an API usually needs that.
    """
    cls = root_schema(target).cls
    if not same_type(target, source):
        raise EncodeError(f"expected two messages of one class, found {shown(source)}")
    if not isinstance(mask, (list, tuple)):
        _require(mask, "FieldMask")
    paths: typing.Any = getattr(mask, "paths", mask)
    resolved = {_fields_along(cls, path) for path in paths}
    source = checked_copy(source)
    for path in sorted(resolved, key=lambda path: [field.number for field in path]):
        # If the mask has `author`, then `author.name` must not be merged a second time.
        is_covered = any(path[:length] in resolved for length in range(1, len(path)))
        if not is_covered:
            _merge_path(target, source, path, replace)


def _fields_along(cls: type[Message], path: str) -> tuple[Field, ...]:
    """Return the field for each name in a path such as `author.name`."""
    fields: list[Field] = []
    for name in STRING.check(path).split("."):
        if fields:
            parent = fields[-1]
            if not (parent.message and parent.presence):
                reason = f"{parent.name} is not a singular sub-message"
                raise SchemaError(f"the path {shown(path)} goes too far: {reason}")
            cls = parent.message
        schema = cls.__schema__
        if name not in schema.by_name:
            raise SchemaError(no_such_field(schema.name, name, schema.by_name))
        fields.append(schema.by_name[name])
    return tuple(fields)


def _merge_path(target: Message, source: Message, path: tuple[Field, ...], replace: bool) -> None:
    """Update the field of `target` at one path, by the rules of `merge_masked`."""
    *parents, last = path
    if not replace and last.message and last.presence and not _is_set(source, path):
        # `source` has nothing to merge. Do not create the sub-messages along the path in `target`:
        # if one of them belongs to a oneof, creating it would unset the member that is set now.
        return
    for field in parents:
        if getattr(source, field.attribute) is None and getattr(target, field.attribute) is None:
            return
        target, source = ensure(target, field.attribute), value_or_default(source, field.attribute)
    if not replace and (last.message or last.repeated or last.entry):
        only_last = blank(type(target))
        store(only_last, last, held(source, last))
        merge(target, only_last)
    else:
        store(target, last, held(source, last))


def _is_set(message: Message, path: tuple[Field, ...]) -> bool:
    """Whether every sub-message along a path is set."""
    for field in path:
        message = getattr(message, field.attribute)
        if message is None:
            return False
    return True


def _require(value: object, short_name: str) -> None:
    """Raise `EncodeError` unless `value` is a valid message of the named well-known type."""
    name = f"google.protobuf.{short_name}"
    if not isinstance(value, Message) or value.__schema__.name != name:
        raise EncodeError(f"expected {name}, found {shown(value)}")
    check_fields(value)
