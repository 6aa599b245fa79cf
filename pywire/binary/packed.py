"""Reads and writes the payload of a packed field ("Packed Repeated Fields").

A packed field holds a whole list of numbers after one tag and one length. Its payload is the values
back to back. For example, the int32 list `[3, 150]` has the payload `03 96 01`.

A list can hold millions of numbers, so a loop in Python is avoided where possible. `struct` and
`array` convert values of a fixed width, and `wire.bulk` converts long lists of varints. The plain
loops are in `unpack_varints` and `pack_varints`.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeAlias

from pywire.binary.pieces import small_varint_fields
from pywire.errors import DecodeError
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import FLOAT, UINT64, Float, Integer, Scalar, ZigZag
from pywire.wire import WireType, bulk, encode_varint, encode_zigzag, read_varint

Unpack: TypeAlias = Callable[[bytes, int, int], list[Any]]
"""`unpack(data, start, stop)` gives the values in `data[start:stop]`."""

Pack: TypeAlias = Callable[[list[Any]], bytes]
"""`pack(values)` gives the payload, or raises an `EncodeError` that has the bad value's index."""

_WORTH_BULK = 48  # Fewer values than this are quicker one by one.
_ONE_BYTE = small_varint_fields(tag=b"")
_CONTINUING = bytes(range(0x80, 0x100))  # The bytes after which a varint goes on.


def read_packed_values(scalar: Scalar[Any], data: bytes, start: int, stop: int) -> list[Any]:
    """Return the values in the payload `data[start:stop]`."""
    return unpacker(scalar)(data, start, stop)


def unpacker(scalar: Scalar[Any]) -> Unpack:
    """Return the function that reads a packed payload of this type."""
    if scalar.wire_type is WireType.VARINT:
        return _varint_unpacker(scalar)
    return _fixed_unpacker(scalar)


def one_byte_values(scalar: Scalar[Any]) -> list[Any]:
    """Return a table that gives the value of a one-byte varint, indexed by that byte.

    The table has `None` for a byte that starts a longer varint, and for a number that an enum does
    not name.
    """
    if isinstance(scalar, EnumSchema):
        return [*map(scalar.by_number.get, range(128)), *[None] * 128]
    return _one_byte_numbers(scalar)


@cache
def _one_byte_numbers(scalar: Scalar[Any]) -> list[Any]:
    """Make the table for a type that is not an enum. Caching an enum would keep its class alive."""
    return [*map(scalar.from_raw, range(128)), *[None] * 128]


def _varint_unpacker(scalar: Scalar[Any]) -> Unpack:
    from_raw = scalar.from_raw
    is_plain = type(scalar) is Integer  # Not zigzag, a bool or an enum, which need converting.
    one_byte_value = one_byte_values(scalar).__getitem__

    def unpack_varints(data: bytes, position: int, stop: int) -> list[Any]:
        values: list[Any] = []
        if stop - position >= _WORTH_BULK:
            position = _unpack_in_bulk(scalar, values, data, position, stop)
        elif (payload := data[position:stop]).isascii():  # Each byte is a whole varint.
            if is_plain:
                return list(payload)
            converted = list(map(one_byte_value, payload))
            if None not in converted:
                return converted
        while position < stop:
            raw, position = read_varint(data, position, stop)
            values.append(from_raw(raw))
        return values

    return unpack_varints


def _unpack_in_bulk(
    scalar: Scalar[Any], values: list[Any], data: bytes, position: int, stop: int
) -> int:
    """Append the varints of `data[position:stop]` to `values`, and return how far that got.

    The result is `stop`, unless a batch has a malformed varint. Then it is the start of that batch,
    and the caller's loop goes on from there and raises the exact error.
    """
    is_plain = type(scalar) is Integer
    code = (scalar if is_plain else UINT64).array_code
    while position < stop:
        batch = data[position : min(stop, position + bulk.BATCH)]
        if position + len(batch) < stop:  # If the batch ends inside a varint, end it earlier.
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
        rest = (stop - start) % width
        if rest:
            raise DecodeError(f"expected a value of {width} bytes, {rest} remain", stop - rest)
        payload = data[start:stop]
        values = bulk.little_endian_array(code, payload).tolist()
        if scalar is FLOAT:
            for index in _possible_nans(payload):
                values[index] = FLOAT.from_raw(struct.unpack_from("<I", payload, 4 * index)[0])
        return values

    return unpack_fixed


def _possible_nans(floats: bytes) -> list[int]:
    """Return the indexes of the 32-bit floats that may be NaNs, judging by their highest byte.

    `array` and `struct` may change the bits of a NaN, so the callers convert these floats again.
    """
    tops = floats[3::4]
    if 0x7F not in tops and 0xFF not in tops:
        return []
    return [index for index, top in enumerate(tops) if top & 0x7F == 0x7F]


def encode_packed_values(field: Field, values: Any) -> bytes:
    """Check a list of values for `field`, and return their packed payload."""
    return packer(field)(field.checked_list(values))


def packer(field: Field) -> Pack:
    """Return the function that writes the packed payload of this field."""
    assert field.scalar
    if isinstance(field.scalar, Float):
        return partial(_pack_floats, field, field.scalar)
    if field.scalar.wire_type is WireType.VARINT:
        return _varint_packer(field, field.scalar)
    return partial(_pack_fixed_integers, field, field.scalar.array_code)


def _checked(field: Field, values: list[Any]) -> list[Any]:
    """Return the values as plain numbers, or raise `EncodeError` for the first bad value."""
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
    # `struct` would accept a bool too, so the shortcut is only for a list of plain integers.
    if list(map(type, values)).count(int) == len(values):
        with suppress(struct.error):
            return struct.pack(f"<{len(values)}{code}", *values)
    return struct.pack(f"<{len(values)}{code}", *_checked(field, values))


def _varint_packer(field: Field, scalar: Scalar[Any]) -> Pack:
    usual_type, is_zigzag = type(scalar.zero), isinstance(scalar, ZigZag)
    low, high = (scalar.low, scalar.high) if isinstance(scalar, Integer) else (0, 1)

    def pack_varints(values: list[Any]) -> bytes:
        if len(values) >= _WORTH_BULK:
            return _pack_in_bulk(field, scalar, values)
        payload = b""
        for value in values:
            if type(value) is not usual_type or not low <= value <= high:
                return _pack_in_bulk(field, scalar, values)  # It converts or refuses the value.
            if is_zigzag:
                value = encode_zigzag(value)
            payload += _ONE_BYTE[value] if 0 <= value < 128 else encode_varint(value)
        return payload

    return pack_varints


def _pack_in_bulk(field: Field, scalar: Scalar[Any], values: list[Any]) -> bytes:
    """Check the values, and return their varints, made with `wire.bulk`."""
    numbers, code = values, scalar.array_code or "i"
    if list(map(type, values)).count(type(scalar.zero)) < len(values):
        numbers = _checked(field, values)
    if isinstance(scalar, ZigZag):
        numbers, code = list(map(encode_zigzag, numbers)), code.upper()
    with suppress(ValueError):  # `bytes` raises it for a number outside 0 to 255.
        if (payload := bytes(numbers)).isascii():  # Each byte is a whole varint.
            return payload
    starts = range(0, len(numbers), bulk.BATCH)
    try:
        return b"".join([_pack_batch(numbers[at : at + bulk.BATCH], code) for at in starts])
    except struct.error:
        _checked(field, values)  # Raises, with the index of the number that does not fit.
        raise


def _pack_batch(numbers: list[int], code: str) -> bytes:
    """Return the varints for `numbers`. Raise `struct.error` if a number does not fit `code`."""
    with suppress(struct.error):  # Most numbers fit four bytes, and those are quicker to convert.
        narrow = struct.pack(f"<{len(numbers)}i", *numbers)
        if narrow[3::4].isascii():  # No sign bit is set.
            return bulk.encode_varints(narrow, 4)
    fixed = struct.pack(f"<{len(numbers)}{code}", *numbers)
    if code == "i":  # A negative int32 takes all 64 bits.
        fixed = struct.pack(f"<{len(numbers)}q", *numbers)
    return bulk.encode_varints(fixed, len(fixed) // len(numbers))
