"""Names the field in which a `DecodeError` happened, for the path that the error shows.

The decoder does not track its path. These functions run only after an error, and read the field's
tag again to find out which field it was.
"""

from __future__ import annotations

from contextlib import suppress

from pywire.errors import DecodeError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.storage import held
from pywire.wire import iter_fields, read_length, read_tag


def step_at(message: Message, data: bytes, position: int, end: int) -> str:
    """Return the step of a path, such as `node[3]`, for the field whose tag is at `position`.

    Return "" if the tag is invalid, or if the field's own reader adds the step, as those for maps
    and MessageSets do.
    """
    schema = message.__schema__
    try:
        number, wire_type, _ = read_tag(data, position, end)
    except DecodeError:
        return ""
    field = schema.by_number.get(number)
    if field is None:
        return "" if schema.message_set else str(number)
    if field.repeated and wire_type is field.wire_type:
        index = len(held(message, field))  # The bad element has not been appended.
        return field.step(index)
    if field.entry and wire_type is field.wire_type:
        return ""
    return field.name


def entry_step(field: Field, data: bytes, position: int, end: int) -> str:
    """Return the step, such as `attr["T"]`, for the map entry whose length is at `position`.

    If the entry's key cannot be read, the step is only the name of the map.
    """
    assert field.entry
    key = field.entry[0]
    with suppress(DecodeError, UnicodeDecodeError):
        start, stop = read_length(data, position, end)
        for raw in iter_fields(data[start:stop]):
            if key.scalar and raw.number == key.number and raw.wire_type == key.wire_type:
                return field.step(key.scalar.from_raw(raw.value))
    return field.name
