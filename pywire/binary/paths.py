"""The path of a fault in binary input, found as the error unwinds."""

from __future__ import annotations

from contextlib import suppress

from pywire.errors import DecodeError
from pywire.model.message import Message
from pywire.model.storage import held
from pywire.wire import WireType, iter_fields, read_length, read_tag


def step_at(message: Message, data: bytes, position: int, end: int) -> str:
    """The step of a path for the field at `position`, as far as it can be made out."""
    schema, step = message.__schema__, ""
    with suppress(DecodeError, UnicodeDecodeError):
        number, wire_type, after_tag = read_tag(data, position, end)
        field = schema.by_number.get(number)
        if field is None:
            return "" if schema.message_set else str(number)
        step = field.name
        if field.repeated and wire_type is field.wire_type:
            return field.step(len(held(message, field)))
        if field.entry and wire_type is WireType.LEN:
            key = field.entry[0]
            for raw in iter_fields(data[slice(*read_length(data, after_tag, end))]):
                if key.scalar and raw[:2] == (key.number, key.wire_type):
                    return field.step(key.scalar.from_raw(raw.value))
    return step
