"""Reads and writes fields. An encoded message is just its fields, one after another.

A field is a tag and then a value. The tag is the varint `field number << 3 | wire type`. The wire
type says how the value is laid out:

    VARINT  a varint                                 integers, bools and enums
    I64     8 bytes                                  double, fixed64, sfixed64
    LEN     a varint length, then that many bytes    strings, bytes, sub-messages, packed lists
    SGROUP  more fields, up to an EGROUP tag         groups, an old form of sub-message
    I32     4 bytes                                  float, fixed32, sfixed32

The bytes after a length are called the payload. For example, `12 02 68 69` is field 2 with the wire
type LEN (0x12 is 2 << 3 | 2), the length 2 and the payload `b"hi"`.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from pywire.errors import DecodeError
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP
from pywire.wire.varint import Buffer, encode_varint, read_varint

MAX_FIELD_NUMBER = 2**29 - 1
RESERVED_NUMBERS = range(19000, 20000)
"""Field numbers that no schema may declare, although they are valid in encoded data."""


class WireType(IntEnum):
    """The low three bits of a tag. They tell a reader how to find the end of the value."""

    VARINT = 0
    I64 = 1
    LEN = 2
    SGROUP = 3
    EGROUP = 4
    I32 = 5


_WIRE_TYPES = _VARINT, _I64, _LEN, _SGROUP, _EGROUP, _I32 = tuple(WireType)
_FIXED_WIDTHS = {_I64: 8, _I32: 4}


class RawField(NamedTuple):
    """A field as it is read without a schema: its number, its wire type and its raw value."""

    number: int
    wire_type: WireType
    value: Any
    """The payload for LEN, a list of `RawField` for SGROUP, and otherwise an unsigned `int`."""


class Span(NamedTuple):
    """The position of a field in the data. The whole field, with its tag, is `data[start:end]`."""

    number: int
    wire_type: WireType
    start: int
    value_start: int
    """Where the value starts: after the tag and, for LEN, after the length."""
    value_end: int
    """Where the value ends. This equals `end`, except that a group's end tag comes after it."""
    end: int


def read_tag(data: Buffer, position: int, end: int) -> tuple[int, WireType, int]:
    """Read a tag, and return its field number, its wire type and the position after it."""
    if position < end and data[position] < 0x80:  # A shortcut for a varint of one byte.
        tag, after = data[position], position + 1
    else:
        tag, after = read_varint(data, position, end, 5, "tag")
    number, wire_type = tag >> 3, tag & 7
    if not 1 <= number <= MAX_FIELD_NUMBER:
        reason = f"expected a field number from 1 to {MAX_FIELD_NUMBER}, found {number}"
        raise DecodeError(reason, position)
    if wire_type > 5:
        raise DecodeError(f"expected a wire type from 0 to 5, found {wire_type}", position)
    return number, _WIRE_TYPES[wire_type], after


def encode_tag(number: int, wire_type: int) -> bytes:
    """Return the bytes of the tag that starts a field."""
    return encode_varint(number << 3 | wire_type)


def read_length(data: Buffer, position: int, end: int) -> tuple[int, int]:
    """Read a length, and return the positions where the payload after it starts and stops.

    A length is a varint. The first two branches are shortcuts for `read_varint`, for lengths of
    one byte and of two.
    """
    if position < end and data[position] < 0x80:
        length, start = data[position], position + 1
    elif position + 1 < end and data[position + 1] < 0x80:
        length, start = (data[position] & 0x7F) | (data[position + 1] << 7), position + 2
    else:
        length, start = read_varint(data, position, end, 5, "length")
    if length > end - start:
        raise DecodeError(f"{length} bytes declared, {end - start} remain", position)
    return start, start + length


def read_fixed(data: Buffer, position: int, end: int, wire_type: WireType) -> tuple[int, int]:
    """Read an I32 or I64 value, and return it as an unsigned number with the position after it.

    The value has 4 or 8 bytes, lowest byte first.
    """
    width = _FIXED_WIDTHS[wire_type]
    if width > end - position:
        raise DecodeError(f"expected a value of {width} bytes, {end - position} remain", position)
    return int.from_bytes(data[position : position + width], "little"), position + width


def read_span(data: Buffer, position: int, end: int, depth: int = MAX_DEPTH) -> Span:
    """Return the position of the field that starts at `position`, without copying its value.

    Groups may nest `depth` levels deep.
    """
    number, wire_type, start = read_tag(data, position, end)
    if wire_type is _LEN:
        start, stop = read_length(data, start, end)
    elif wire_type is _VARINT:
        stop = read_varint(data, start, end)[1]
    elif wire_type in _FIXED_WIDTHS:
        stop = read_fixed(data, start, end, wire_type)[1]
    else:
        _check_group_start(number, wire_type, position, depth)
        stop = start
        while True:  # A group has no length, so its end is found by passing over its fields.
            after_group = read_group_end(data, stop, end, number)
            if after_group:
                return Span(number, wire_type, position, start, stop, after_group)
            stop = read_span(data, stop, end, depth - 1).end
    return Span(number, wire_type, position, start, stop, stop)


def read_field(
    data: Buffer, position: int, end: int, depth: int = MAX_DEPTH
) -> tuple[RawField, int]:
    """Read a tag and its value, and return the field and the position after it.

    Groups may nest `depth` levels deep.
    """
    number, wire_type, after_tag = read_tag(data, position, end)
    value: Any
    if wire_type is _VARINT:
        value, stop = read_varint(data, after_tag, end)
    elif wire_type is _LEN:
        start, stop = read_length(data, after_tag, end)
        value = data[start:stop]
    elif wire_type in _FIXED_WIDTHS:
        value, stop = read_fixed(data, after_tag, end, wire_type)
    else:
        _check_group_start(number, wire_type, position, depth)
        value, position = [], after_tag
        while True:
            stop = read_group_end(data, position, end, number)
            if stop:
                break
            field, position = read_field(data, position, end, depth - 1)
            value.append(field)
    return RawField(number, wire_type, value), stop


def _check_group_start(number: int, wire_type: WireType, position: int, depth: int) -> None:
    """Raise if a group's tag is an end tag with no start, or starts a group nested too deeply."""
    if wire_type is _EGROUP:
        reason = f"expected a field, found the end of group {number}, which is not open here"
        raise DecodeError(reason, position)
    if depth < 1:
        raise DecodeError(TOO_DEEP, position)


def read_group_end(data: Buffer, position: int, end: int, number: int) -> int:
    """If the end tag of group `number` is at `position`, return the position after the tag.

    Return 0 if a field of the group is there instead. Raise `DecodeError` if no data is left, or if
    the end tag of a different group is there.
    """
    if position >= end:
        raise DecodeError(f"expected the end of group {number}, found the end of the data", end)
    if data[position] & 7 != _EGROUP:
        return 0
    found, _, after = read_tag(data, position, end)
    if found != number:
        reason = f"expected the end of group {number}, found the end of group {found}"
        raise DecodeError(reason, position)
    return after


def iter_spans(
    data: Buffer, position: int = 0, end: int | None = None, depth: int = MAX_DEPTH
) -> Iterator[Span]:
    """Yield the position of each field in `data[position:end]`.

    If a field is malformed, the fields before it are yielded and then `DecodeError` is raised.
    """
    end = len(data) if end is None else end
    while position < end:
        span = read_span(data, position, end, depth)
        yield span
        position = span.end


def iter_fields(data: Buffer, depth: int = MAX_DEPTH) -> Iterator[RawField]:
    """Yield the fields of an encoded message, in the order in which they appear."""
    position, end = 0, len(data)
    while position < end:
        field, position = read_field(data, position, end, depth)
        yield field


def encode_field(number: int, wire_type: int, value: Any) -> bytes:
    """Return the bytes of a field, in their shortest form. This is the inverse of `read_field`."""
    tag = encode_tag(number, wire_type)
    if wire_type == _VARINT:
        return tag + encode_varint(value)
    if wire_type == _LEN:
        return b"".join((tag, encode_varint(len(value)), value))
    if wire_type == _SGROUP:
        inner_fields = [encode_field(*field) for field in value]
        return b"".join((tag, *inner_fields, encode_tag(number, _EGROUP)))
    return tag + int.to_bytes(value, _FIXED_WIDTHS[_WIRE_TYPES[wire_type]], "little")
