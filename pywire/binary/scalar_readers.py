"""A function for each kind of scalar field, which reads one value and stores it.

Each is called with the position after the tag, and returns the position after the value. Most
lengths and varints are one byte, and are taken on the spot. All others, and all faulty ones, go to
`pywire.wire`, which raises the exact error.
"""

from __future__ import annotations

from collections.abc import Callable
from struct import Struct
from typing import Any, TypeAlias

from pywire.binary.packed import one_byte_values, unpack, unpacker
from pywire.binary.stores import Container, keep_unknown
from pywire.errors import DecodeError
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import BYTES, UINT64, Integer, Scalar
from pywire.model.storage import Setter
from pywire.wire import WireType, encode_field, read_fixed, read_length, read_varint

Read: TypeAlias = Callable[[Any, bytes, int, int, int], int]
"""`read(message, data, position, end, depth)`, where `depth` is the levels left below `message`."""


def scalar_reader(field: Field, store: Setter, tag_size: int) -> Read:
    """The function for a scalar field that is not packed."""
    scalar, attribute = field.scalar, field.attribute
    assert scalar
    if scalar is BYTES:
        return _bytes_reader(attribute, store)
    if scalar.wire_type is WireType.LEN:
        return _string_reader(attribute, scalar, store)
    if scalar.wire_type is not WireType.VARINT:
        return _fixed_reader(attribute, scalar, store)
    if isinstance(scalar, EnumSchema) and scalar.closed:
        return _closed_enum_reader(attribute, scalar, store, tag_size)
    return _varint_reader(attribute, scalar, store)


def _varint_reader(attribute: str, scalar: Scalar[Any], store: Setter) -> Read:
    by_first_byte, from_raw = one_byte_values(scalar), scalar.from_raw
    highest_plain = scalar.high if type(scalar) is Integer else -1  # Up to here, raw is the value.

    def read_number(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """An integer, a bool or an open enum. The type gives the meaning ("Base 128 Varints")."""
        if position < end and (value := by_first_byte[data[position]]) is not None:
            store(message, attribute, value)
            return position + 1
        raw, position = read_varint(data, position, end)
        store(message, attribute, raw if raw <= highest_plain else from_raw(raw))
        return position

    return read_number


def _closed_enum_reader(attribute: str, enum: EnumSchema, store: Setter, tag_size: int) -> Read:
    by_first_byte = one_byte_values(enum)

    def read_closed_enum(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A number that a closed enum does not name is an unknown field.

        https://protobuf.dev/programming-guides/enum/#definitions
        """
        if position < end and (value := by_first_byte[data[position]]) is not None:
            store(message, attribute, value)
            return position + 1
        raw, stop = read_varint(data, position, end)
        if enum.admits(value := enum.from_raw(raw)):
            store(message, attribute, value)
        else:
            keep_unknown(message, data[position - tag_size : stop])
        return stop

    return read_closed_enum


def _fixed_reader(attribute: str, scalar: Scalar[Any], store: Setter) -> Read:
    layout = Struct(f"<{scalar.array_code}")
    width, unpack_from = layout.size, layout.unpack_from

    def read_fixed_width(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A float, a double or a fixed integer, lowest byte first ("Non-varint Numbers")."""
        stop = position + width
        # Only a NaN differs from itself, and `struct` may change the bits of one.
        if stop > end or (value := unpack_from(data, position)[0]) != value:
            value = scalar.from_raw(read_fixed(data, position, end, scalar.wire_type)[0])
        store(message, attribute, value)
        return stop

    return read_fixed_width


def _bytes_reader(attribute: str, store: Setter) -> Read:
    def read_bytes(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A length, and then that many bytes ("Length-Delimited Records")."""
        start = position + 1
        if start > end or (size := data[position]) > 127 or (stop := start + size) > end:
            start, stop = read_length(data, position, end)
        store(message, attribute, data[start:stop])
        return stop

    return read_bytes


def _string_reader(attribute: str, scalar: Scalar[Any], store: Setter) -> Read:
    def read_string(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A length, and then that many bytes of UTF-8 ("Length-Delimited Records")."""
        start = position + 1
        if start > end or (size := data[position]) > 127 or (stop := start + size) > end:
            start, stop = read_length(data, position, end)
        try:
            value = data[start:stop].decode()
        except UnicodeDecodeError:
            value = _not_utf8(scalar, data[start:stop], start)
        store(message, attribute, value)
        return stop

    return read_string


def _not_utf8(scalar: Scalar[Any], payload: bytes, offset: int) -> Any:
    """A proto2 string may hold any bytes. In any other, they are an error."""
    try:
        return scalar.from_raw(payload)
    except UnicodeDecodeError as error:
        reason = f"expected UTF-8, found the byte 0x{payload[error.start]:02x} ({error.reason})"
        raise DecodeError(reason, offset + error.start) from None


def packed_reader(field: Field, container: Container) -> Read:
    """The function for a list of numbers that comes packed, however it was declared."""
    scalar = field.scalar
    assert scalar
    unpack_values = unpacker(scalar)
    closed_enum = scalar if isinstance(scalar, EnumSchema) and scalar.closed else None

    def read_packed(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A length, and then values back to back, with no tags ("Packed Repeated Fields")."""
        start = position + 1
        if start > end or (size := data[position]) > 127 or (stop := start + size) > end:
            start, stop = read_length(data, position, end)
        values = unpack_values(data, start, stop)
        if closed_enum and not all(map(closed_enum.admits, values)):
            raws = unpack(UINT64, data, start, stop)
            for raw, value in zip(raws, values, strict=True):
                if not closed_enum.admits(value):
                    keep_unknown(message, encode_field(field.number, WireType.VARINT, raw))
            values = list(filter(closed_enum.admits, values))
        if (items := container(message, values)) is not values:
            items += values
        return stop

    return read_packed
