"""Tags and fields. A message is a run of fields, each a tag and then a value.

tag   = varint(field number << 3 | wire type)
value = varint | 8 bytes | varint(length) bytes | fields end-group-tag | 4 bytes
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
"""Valid on the wire, but no schema may declare them."""


class WireType(IntEnum):
    """The low three bits of a tag: just enough to find where the value ends."""

    VARINT = 0
    I64 = 1
    LEN = 2
    SGROUP = 3
    EGROUP = 4
    I32 = 5


_WIRE_TYPES = _VARINT, _I64, _LEN, _SGROUP, _EGROUP, _I32 = tuple(WireType)
_FIXED_WIDTHS = {_I64: 8, _I32: 4}


class RawField(NamedTuple):
    """A field as far as it can be understood without a schema."""

    number: int
    wire_type: WireType
    value: Any
    """An unsigned `int`; for LEN the payload's bytes; for SGROUP a list of `RawField`."""


class Span(NamedTuple):
    """Where a field lies: all of it is `data[start:end]`."""

    number: int
    wire_type: WireType
    start: int
    value_start: int
    """After the tag and, for LEN, after the length."""
    value_end: int
    """The same as `end`, but for a group it is before the tag that ends the group."""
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
    """The tag that opens a field."""
    return encode_varint(number << 3 | wire_type)


def read_length(data: Buffer, position: int, end: int) -> tuple[int, int]:
    """Read a length, and return where the payload that it announces starts and stops.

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
    """Read the 4 bytes of an I32 or the 8 of an I64 as an unsigned number, lowest byte first."""
    width = _FIXED_WIDTHS[wire_type]
    if width > end - position:
        raise DecodeError(f"expected a value of {width} bytes, {end - position} remain", position)
    return int.from_bytes(data[position : position + width], "little"), position + width


def read_span(data: Buffer, position: int, end: int, depth: int = MAX_DEPTH) -> Span:
    """Find where one field and its value lie, and copy nothing. Groups may nest `depth` deep."""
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
        while True:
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
    if wire_type is _EGROUP:
        reason = f"expected a field, found the end of group {number}, which is not open here"
        raise DecodeError(reason, position)
    if depth < 1:
        raise DecodeError(TOO_DEEP, position)


def read_group_end(data: Buffer, position: int, end: int, number: int) -> int:
    """The position after the tag that ends group `number`, or 0 if a field comes next."""
    if position >= end:
        raise DecodeError(f"expected the end of group {number}, found the end of the data", end)
    if data[position] & 7 != _EGROUP:
        return 0
    closed, _, after = read_tag(data, position, end)
    if closed != number:
        raise DecodeError(f"expected the end of group {number}, found that of {closed}", position)
    return after


def iter_spans(
    data: Buffer, position: int = 0, end: int | None = None, depth: int = MAX_DEPTH
) -> Iterator[Span]:
    """Where each field of `data[position:end]` lies. A fault is raised after the sound fields."""
    end = len(data) if end is None else end
    while position < end:
        span = read_span(data, position, end, depth)
        yield span
        position = span.end


def iter_fields(data: Buffer, depth: int = MAX_DEPTH) -> Iterator[RawField]:
    """The fields of a message, in wire order."""
    position, end = 0, len(data)
    while position < end:
        field, position = read_field(data, position, end, depth)
        yield field


def encode_field(number: int, wire_type: int, value: Any) -> bytes:
    """The shortest encoding of a field: the inverse of `read_field`."""
    tag = encode_tag(number, wire_type)
    if wire_type == _VARINT:
        return tag + encode_varint(value)
    if wire_type == _LEN:
        return b"".join((tag, encode_varint(len(value)), value))
    if wire_type == _SGROUP:
        return b"".join((tag, *[encode_field(*f) for f in value], encode_tag(number, _EGROUP)))
    return tag + int.to_bytes(value, _FIXED_WIDTHS[_WIRE_TYPES[wire_type]], "little")
