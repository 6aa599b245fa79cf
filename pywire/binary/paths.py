"""The path of a fault in binary input, found as the error unwinds."""

from __future__ import annotations

from contextlib import suppress

from pywire.errors import DecodeError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.storage import held
from pywire.wire import iter_fields, read_length, read_tag


def step_at(message: Message, data: bytes, position: int, end: int) -> str:
    """The step of a path for the field at `position`. A map adds its own, with the key."""
    schema = message.__schema__
    try:
        number, wire_type, _ = read_tag(data, position, end)
    except DecodeError:
        return ""
    field = schema.by_number.get(number)
    if field is None:
        return "" if schema.message_set else str(number)
    if field.repeated and wire_type is field.wire_type:
        return field.step(len(held(message, field)))
    return "" if field.entry and wire_type is field.wire_type else field.name


def entry_step(field: Field, data: bytes, position: int, end: int) -> str:
    """The step for the map entry whose length is at `position`, with its key if that is sound."""
    assert field.entry
    key = field.entry[0]
    with suppress(DecodeError, UnicodeDecodeError):
        for raw in iter_fields(data[slice(*read_length(data, position, end))]):
            if key.scalar and raw[:2] == (key.number, key.wire_type):
                return field.step(key.scalar.from_raw(raw.value))
    return field.name
