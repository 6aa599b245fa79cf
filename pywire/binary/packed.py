"""The payload of a packed field: values back to back, with no tags.

A list can hold millions of numbers, so it is converted as a whole: by `struct` and `array` where
values have a fixed width, and by `wire.bulk` where they are many varints.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeAlias

from pywire.binary.pieces import short_fields
from pywire.errors import DecodeError
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import FLOAT, UINT64, Float, Integer, Scalar, ZigZag
from pywire.wire import WireType, bulk, encode_varint, encode_zigzag, read_varint

Unpack: TypeAlias = Callable[[bytes, int, int], list[Any]]
"""`unpack(data, start, stop)` gives the values in `data[start:stop]`."""

Pack: TypeAlias = Callable[[list[Any]], bytes]
"""`pack(values)` gives the payload. Its `EncodeError` has the field and the index as its path."""

_WORTH_BULK = 48  # Fewer values than this are quicker one by one.
_ONE_BYTE = short_fields(tag=b"")
_CONTINUING = bytes(range(0x80, 0x100))


def unpack(scalar: Scalar[Any], data: bytes, start: int, stop: int) -> list[Any]:
    """The values in the payload `data[start:stop]`."""
    return unpacker(scalar)(data, start, stop)


def unpacker(scalar: Scalar[Any]) -> Unpack:
    """The function that reads a payload of this type."""
    if scalar.wire_type is WireType.VARINT:
        return _varint_unpacker(scalar)
    return _fixed_unpacker(scalar)


def one_byte_values(scalar: Scalar[Any]) -> list[Any]:
    """By its first byte, the value of a varint; `None` where that byte does not settle it."""
    if isinstance(scalar, EnumSchema):
        return [*map(scalar.by_number.get, range(128)), *[None] * 128]
    return _one_byte_numbers(scalar)


@cache
def _one_byte_numbers(scalar: Scalar[Any]) -> list[Any]:
    return [*map(scalar.from_raw, range(128)), *[None] * 128]


def _varint_unpacker(scalar: Scalar[Any]) -> Unpack:
    from_raw, is_plain = scalar.from_raw, type(scalar) is Integer
    one_byte_value = one_byte_values(scalar).__getitem__

    def unpack_varints(data: bytes, position: int, stop: int) -> list[Any]:
        values: list[Any] = []
        if stop - position >= _WORTH_BULK:
            position = _unpack_in_bulk(scalar, values, data, position, stop)
        elif (payload := data[position:stop]).isascii():  # Each byte is a whole varint.
            if is_plain:
                return list(payload)
            if None not in (members := list(map(one_byte_value, payload))):
                return members
        while position < stop:
            raw, position = read_varint(data, position, stop)
            values.append(from_raw(raw))
        return values

    return unpack_varints


def _unpack_in_bulk(
    scalar: Scalar[Any], values: list[Any], data: bytes, position: int, stop: int
) -> int:
    """Add varints to `values`. Return `stop`, or the start of a batch that is malformed."""
    is_plain = type(scalar) is Integer
    code = (scalar if is_plain else UINT64).array_code
    while position < stop:
        batch = data[position : min(stop, position + bulk.BATCH)]
        if position + len(batch) < stop:  # Leave a cut varint to the next batch.
            batch = batch.rstrip(_CONTINUING) or batch
        numbers = batch if batch.isascii() else bulk.read_varints(batch, code)
        if numbers is None:
            break
        values += numbers if is_plain else map(scalar.from_raw, numbers)
        position += len(batch)
    return position


def _fixed_unpacker(scalar: Scalar[Any]) -> Unpack:
    code, width = scalar.array_code, struct.calcsize(f"<{scalar.array_code}")

    def unpack_fixed(data: bytes, start: int, stop: int) -> list[Any]:
        if rest := (stop - start) % width:
            raise DecodeError(f"expected a value of {width} bytes, {rest} remain", stop - rest)
        payload = data[start:stop]
        values = bulk.little_endian_array(code, payload).tolist()
        for index in _possible_nans(payload) if scalar is FLOAT else ():
            values[index] = FLOAT.from_raw(struct.unpack_from("<I", payload, 4 * index)[0])
        return values

    return unpack_fixed


def _possible_nans(floats: bytes) -> list[int]:
    """The indices of floats with a full exponent, whose bits a bulk conversion may change."""
    tops = floats[3::4]
    if 0x7F not in tops and 0xFF not in tops:
        return []
    return [index for index, top in enumerate(tops) if top & 0x7F == 0x7F]


def pack(field: Field, values: Any) -> bytes:
    """The payload for a list."""
    return packer(field)(field.checked_list(values))


def packer(field: Field) -> Pack:
    """The function that writes the payload of this field."""
    assert field.scalar
    if isinstance(field.scalar, Float):
        return partial(_pack_floats, field, field.scalar)
    if field.scalar.wire_type is WireType.VARINT:
        return _varint_packer(field, field.scalar)
    return partial(_pack_fixed_integers, field, field.scalar.array_code)


def _checked(field: Field, values: list[Any]) -> list[Any]:
    return [value for _, value in field.elements(values)]


def _pack_floats(field: Field, scalar: Float, values: list[Any]) -> bytes:
    try:
        payload = struct.pack(f"<{len(values)}{scalar.array_code}", *values)
    except (struct.error, OverflowError, TypeError, ValueError):
        bits = [scalar.to_raw(value) for value in _checked(field, values)]
        return struct.pack(f"<{len(bits)}{'I' if scalar is FLOAT else 'Q'}", *bits)
    if scalar is FLOAT and (indices := _possible_nans(payload)):
        patched = bytearray(payload)
        for index in indices:
            struct.pack_into("<I", patched, 4 * index, FLOAT.to_raw(FLOAT.check(values[index])))
        return bytes(patched)
    return payload


def _pack_fixed_integers(field: Field, code: str, values: list[Any]) -> bytes:
    if list(map(type, values)).count(int) == len(values):
        with suppress(struct.error):
            return struct.pack(f"<{len(values)}{code}", *values)
    return struct.pack(f"<{len(values)}{code}", *_checked(field, values))


def _varint_packer(field: Field, scalar: Scalar[Any]) -> Pack:
    usual, is_zigzag = type(scalar.zero), isinstance(scalar, ZigZag)
    low, high = (scalar.low, scalar.high) if isinstance(scalar, Integer) else (0, 1)

    def pack_varints(values: list[Any]) -> bytes:
        if len(values) >= _WORTH_BULK:
            return _pack_in_bulk(field, scalar, values)
        payload = b""
        for value in values:
            if type(value) is not usual or not low <= value <= high:
                return _pack_in_bulk(field, scalar, values)
            if is_zigzag:
                value = encode_zigzag(value)
            payload += _ONE_BYTE[value] if 0 <= value < 128 else encode_varint(value)
        return payload

    return pack_varints


def _pack_in_bulk(field: Field, scalar: Scalar[Any], values: list[Any]) -> bytes:
    numbers, code = values, scalar.array_code or "i"
    if list(map(type, values)).count(type(scalar.zero)) < len(values):
        numbers = _checked(field, values)
    if isinstance(scalar, ZigZag):
        numbers, code = list(map(encode_zigzag, numbers)), code.upper()
    with suppress(ValueError):
        if (payload := bytes(numbers)).isascii():  # Each byte is a whole varint.
            return payload
    starts = range(0, len(numbers), bulk.BATCH)
    try:
        return b"".join([_pack_batch(numbers[at : at + bulk.BATCH], code) for at in starts])
    except struct.error:
        _checked(field, values)  # Raises, with the index of the number that does not fit.
        raise


def _pack_batch(numbers: list[int], code: str) -> bytes:
    """Varints for numbers that must fit the `struct` type `code`."""
    with suppress(struct.error):  # Narrow lanes are quicker, and most numbers fit them.
        if (narrow := struct.pack(f"<{len(numbers)}i", *numbers))[3::4].isascii():
            return bulk.encode_varints(narrow, 4)
    fixed = struct.pack(f"<{len(numbers)}{code}", *numbers)
    if code == "i":  # A negative int32 takes all 64 bits.
        fixed = struct.pack(f"<{len(numbers)}q", *numbers)
    return bulk.encode_varints(fixed, len(fixed) // len(numbers))
