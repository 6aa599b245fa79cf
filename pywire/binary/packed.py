"""The payload of a packed field: values back to back, with no tags."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Any

from pywire.errors import DecodeError
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import FLOAT, UINT64, Float, Integer, Scalar, ZigZag
from pywire.wire import WireType, bulk, encode_varint, read_varint

_WORTH_BULK = 48  # Fewer values than this are quicker one by one.
_CONTINUING = bytes(range(0x80, 0x100))
_VARINT = WireType.VARINT


def unpack(scalar: Scalar[Any], data: bytes, start: int, stop: int) -> list[Any]:
    """The values in `data[start:stop]`."""
    if scalar.wire_type is not _VARINT:
        return _unpack_fixed(scalar, data[start:stop], start)
    if stop - start < _WORTH_BULK:
        return _unpack_few(scalar, data, start, stop)
    plain = type(scalar) is Integer
    values: list[Any] = []
    while start < stop:
        batch = data[start : min(stop, start + bulk.BATCH)]
        if start + len(batch) < stop:  # Leave a cut varint to the next batch.
            batch = batch.rstrip(_CONTINUING) or batch
        code = (scalar if plain else UINT64).array_code
        numbers = batch if batch.isascii() else bulk.read_varints(batch, code)
        if numbers is None:
            return _unpack_few(scalar, data, start, stop)  # Raises, with the place.
        values += numbers if plain else map(scalar.from_raw, numbers)
        start += len(batch)
    return values


def _unpack_few(scalar: Scalar[Any], data: bytes, position: int, stop: int) -> list[Any]:
    payload = data[position:stop]
    if payload.isascii():  # Each byte is a whole varint.
        if type(scalar) is Integer:
            return list(payload)
        if type(scalar) is EnumSchema:
            try:
                return list(map(scalar.by_number.__getitem__, payload))
            except KeyError:
                pass
    values = []
    while position < stop:
        raw, position = read_varint(data, position, stop)
        values.append(scalar.from_raw(raw))
    return values


def _unpack_fixed(scalar: Scalar[Any], payload: bytes, offset: int) -> list[Any]:
    width = 4 if scalar.wire_type is WireType.I32 else 8
    if rest := len(payload) % width:
        reason = f"expected a value of {width} bytes, {rest} remain"
        raise DecodeError(reason, offset + len(payload) - rest)
    values = bulk.little_endian_array(scalar.array_code, payload).tolist()
    if scalar is FLOAT:
        for index in _possible_nans(payload):
            bits = int.from_bytes(payload[4 * index : 4 * index + 4], "little")
            values[index] = FLOAT.from_raw(bits)
    return values


def _possible_nans(floats: bytes) -> list[int]:
    """The indices of floats with a full exponent, whose bits a bulk conversion may change."""
    tops = floats[3::4]
    if 0x7F not in tops and 0xFF not in tops:
        return []
    return [index for index, top in enumerate(tops) if top & 0x7F == 0x7F]


def pack(field: Field, values: Sequence[Any]) -> bytes:
    """The payload for a list. An `EncodeError` from here has the field and index in its path."""
    scalar = field.scalar
    assert scalar
    try:
        payload = _pack_in_bulk(scalar, values)
    except (struct.error, OverflowError, TypeError, ValueError):
        payload = None
    if payload is not None:
        return payload
    raws = [scalar.to_raw(value) for _, value in field.elements(values)]
    if scalar.wire_type is WireType.VARINT:
        return _pack_varints(raws, "Q")
    return struct.pack(f"<{len(raws)}{'I' if scalar.wire_type is WireType.I32 else 'Q'}", *raws)


def _pack_in_bulk(scalar: Scalar[Any], values: Sequence[Any]) -> bytes | None:
    """Let `struct` check and convert. What it cannot settle is `None`, or its own error."""
    if isinstance(scalar, Float):
        payload = struct.pack(f"<{len(values)}{scalar.array_code}", *values)
        if scalar is FLOAT and (indices := _possible_nans(payload)):
            patched = bytearray(payload)
            for index in indices:
                struct.pack_into("<I", patched, 4 * index, FLOAT.to_raw(FLOAT.check(values[index])))
            return bytes(patched)
        return payload
    if list(map(type, values)).count(type(scalar.zero)) < len(values):
        return None
    if scalar.wire_type is _VARINT and type(scalar) is not ZigZag:
        try:
            if (payload := bytes(values)).isascii():  # Each byte is a whole varint.
                return payload
        except ValueError:
            pass
    if type(scalar) is not Integer:
        return None
    if scalar.wire_type is not WireType.VARINT:
        return struct.pack(f"<{len(values)}{scalar.array_code}", *values)
    try:
        return _pack_varints(values, "i")
    except struct.error:
        return _pack_varints(values, scalar.array_code)


def _pack_varints(numbers: Sequence[int], code: str) -> bytes:
    """Varints for numbers that must fit the `struct` type `code`."""
    parts: list[bytes] = []
    for start in range(0, len(numbers), bulk.BATCH):
        batch = numbers[start : start + bulk.BATCH]
        fixed = struct.pack(f"<{len(batch)}{code}", *batch)
        if len(batch) < _WORTH_BULK:
            parts += map(encode_varint, batch)
            continue
        if code == "i" and not fixed[3::4].isascii():  # A negative number takes all 64 bits.
            fixed = struct.pack(f"<{len(batch)}q", *batch)
        parts.append(bulk.encode_varints(fixed, len(fixed) // len(batch)))
    return b"".join(parts)
