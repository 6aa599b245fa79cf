"""Making a failing input small in few tries, by deleting whole fields at every level."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

from pywire.errors import DecodeError
from pywire.fuzz.scrambling import fields_inside, split_packed
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.wire import WireType, encode_field, read_field

Test: TypeAlias = Callable[[bytes], bool]


def shrink(cls: type[Message], data: bytes, still_fails: Test) -> bytes:
    """The smallest input found for which `still_fails` holds."""
    return _message(cls.__schema__.by_number, data, still_fails)


def _message(fields: dict[int, Field], data: bytes, still_fails: Test) -> bytes:
    parts = _fewest(_split(data), still_fails)
    for index in range(len(parts)):
        before, after = b"".join(parts[:index]), b"".join(parts[index + 1 :])
        parts[index] = _field(fields, parts[index], _between(before, after, still_fails))
    return b"".join(parts)


def _between(before: bytes, after: bytes, still_fails: Test) -> Test:
    return lambda data: still_fails(before + data + after)


def _field(fields: dict[int, Field], data: bytes, still_fails: Test) -> bytes:
    try:
        (number, wire_type, payload), _ = read_field(data, 0, len(data))
    except DecodeError:
        return data
    shortest = encode_field(number, wire_type, payload)
    if shortest != data and not still_fails(shortest):
        return data  # The padding is what matters.
    field = fields.get(number)
    if wire_type is not WireType.LEN or not field:
        return shortest

    def fails_with(inner: bytes) -> bool:
        return still_fails(encode_field(number, wire_type, inner))

    if field.entry or field.message:
        payload = _message(fields_inside(field), payload, fails_with)
    elif field.packable:
        payload = b"".join(_fewest(split_packed(payload, field.wire_type), fails_with))
    else:
        shorter = (small for small in (b"", b"a") if len(small) < len(payload))
        payload = next(filter(fails_with, shorter), payload)
    return encode_field(number, wire_type, payload)


def _fewest(parts: list[bytes], still_fails: Test) -> list[bytes]:
    """Delete everything, then halves, then quarters, and so on down to single parts."""
    size = len(parts)
    while size and parts:
        start = 0
        while start < len(parts):
            fewer = parts[:start] + parts[start + size :]
            if still_fails(b"".join(fewer)):
                parts = fewer
            else:
                start += size
        size = 0 if size == 1 or len(parts) == 1 else (min(size, len(parts)) + 1) // 2
    return parts


def _split(data: bytes) -> list[bytes]:
    """The fields, and last whatever cannot be read."""
    parts = []
    position = 0
    with suppress(DecodeError):
        while position < len(data):
            start, position = position, read_field(data, position, len(data))[1]
            parts.append(data[start:position])
    return [*parts, data[position:]] if position < len(data) else parts
