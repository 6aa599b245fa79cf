"""Builds messages from dicts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from pywire.binary.unknown import checked_unknown
from pywire.dicts.fields import Convert, field_converter, key_of, name_for_error_path
from pywire.dicts.scalars import scalar_converter
from pywire.dicts.structs import JSON_TYPES, with_plain_values
from pywire.errors import EncodeError, no_such_field, several_members, shown
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import Schema, schema_of
from pywire.model.storage import UNKNOWN, blank, setter
from pywire.wellknown import from_datetime, from_timedelta
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP, TOO_DEEP_FOR_PYTHON

M = TypeVar("M", bound=Message)


@dataclass(slots=True)
class _Member:
    """How one key of a dict is read."""

    attribute: str
    read: Convert
    step: str = ""
    oneof: str | None = None
    unset_if_empty: type | None = None
    """A zero or empty value of this type means the same as unset, so it is not stored."""


def from_dict(cls: type[M], data: Mapping[str, Any], *, max_depth: int = MAX_DEPTH) -> M:
    """Build a message of `cls` from a dict whose keys are attribute names, as from `to_dict`.

    The dict may also hold `None` for an unset field, names and numbers for enums, messages in the
    place of dicts, datetimes, timedeltas, numpy values, whole floats for integers, and plain dicts,
    lists and scalars for a `Struct`, a `ListValue` or a `Value`.
    """
    read = _message_reader(schema_of(cls).checked, None)
    try:
        message: M = read(data, max_depth)
    except RecursionError:
        raise EncodeError(TOO_DEEP_FOR_PYTHON) from None
    return message


def _message_reader(schema: Schema, field: Field | None) -> Convert:
    """Return the function that builds a message from a dict. `field` is `None` at the top level."""
    cls, assign = schema.cls, setter(schema.cls)
    members: dict[str, _Member] = schema.derived.setdefault(_Member, {})

    def read_message(data: Any, depth: int) -> Any:
        if depth < 0:
            raise EncodeError(TOO_DEEP)
        if type(data) is not dict:
            if field and isinstance(data, Message):
                return field.check(data)
            data = _as_mapping(schema, data)
        message = blank(cls)
        chosen: dict[str, _Member] = {}
        for key, value in data.items():
            member = members.get(key) or members.setdefault(key, _member(schema, key))
            if value is None or (type(value) is member.unset_if_empty and not value):
                continue
            if member.oneof and chosen.setdefault(member.oneof, member) is not member:
                reason = several_members(member.oneof, [chosen[member.oneof].step, member.step])
                raise EncodeError(reason, member.step)
            try:
                assign(message, member.attribute, member.read(value, depth - 1))
            except EncodeError as error:
                error.within(member.step)
                raise
        return message

    # A `Struct`, `ListValue` or `Value` may be given as plain data, such as `{"a": 1.0}`, or as a
    # dict of its fields, as `to_dict` writes it. These types contain each other, and only the
    # reader of the outermost message checks which of the two forms was given.
    is_nested = field is not None and field.owner.__schema__.name in JSON_TYPES
    if schema.name in JSON_TYPES and not is_nested:
        return with_plain_values(schema, read_message)
    return read_message


def _as_mapping(schema: Schema, data: Any) -> Mapping[Any, Any]:
    """Return `data` as a mapping of fields. A datetime or a timedelta is converted to one."""
    if isinstance(data, Mapping):
        return data
    if schema.name == "google.protobuf.Timestamp":
        time = from_datetime(data)
        return {"seconds": time.seconds, "nanos": time.nanos}
    if schema.name == "google.protobuf.Duration":
        return _duration_fields(data)
    raise EncodeError(f"expected a dict for {schema.name}, found {shown(data)}")


def _duration_fields(delta: Any) -> dict[str, int]:
    """Return the fields of a `Duration` for a `timedelta` or for numpy's `timedelta64`."""
    # numpy's NaT ("not a time") is not equal to itself, and `from_timedelta` refuses it.
    if type(delta).__name__ == "timedelta64" and delta == delta:
        item = delta.item()  # This is a `timedelta` for the units from weeks to microseconds.
        if delta.dtype.name == "timedelta64[ns]":
            sign = -1 if item < 0 else 1
            seconds, nanos = divmod(abs(item), 10**9)
            return {"seconds": sign * seconds, "nanos": sign * nanos}
        if isinstance(item, timedelta):
            delta = item
    duration = from_timedelta(delta)
    return {"seconds": duration.seconds, "nanos": duration.nanos}


def _member(schema: Schema, key: Any) -> _Member:
    if key == UNKNOWN:
        return _Member(UNKNOWN, lambda fields, depth: checked_unknown(schema, fields, depth + 1))
    field = schema.by_attribute.get(key) or schema.by_name.get(key)
    if field is None or key != key_of(field):
        raise EncodeError(no_such_field(schema.name, key, map(key_of, schema.fields)))
    read = field_converter(field, _element_reader)
    return _Member(
        field.attribute, read, name_for_error_path(field), field.oneof, _unset_if_empty(field)
    )


def _unset_if_empty(field: Field) -> type | None:
    if field.entry or field.repeated:
        return dict if field.entry else list
    # A float is always stored: -0.0 is false in Python, but differs from the 0.0 of an unset field.
    return None if field.presence or type(field.default) is float else type(field.default)


def _element_reader(field: Field) -> Convert:
    if field.scalar:
        return scalar_converter(field.scalar, lenient=True)
    return _message_reader(field.type.__schema__, field)
