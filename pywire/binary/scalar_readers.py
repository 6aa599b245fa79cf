"""A function for each kind of scalar field, which reads one value and stores it.

Each is called with the position after the tag, and returns the position after the value. Most
lengths and varints are one byte, and a call to read that byte would cost more than the rest of the
field, so each function has a shortcut for them. All others, and all faulty ones, go to
`pywire.wire`, which has the whole rule and raises the exact error.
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
    highest_plain = scalar.high if type(scalar) is Integer else -1

    def read_number(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A varint, read as the field's integer, bool or enum type ("Base 128 Varints")."""
        if position < end:
            # A shortcut for a varint of one byte: the result of the steps below is in a table.
            value = by_first_byte[data[position]]
            if value is not None:
                store(message, attribute, value)
                return position + 1
        value, position = read_varint(data, position, end)
        if value > highest_plain:  # Up to there, an integer needs no converting.
            value = from_raw(value)
        store(message, attribute, value)
        return position

    return read_number


def _closed_enum_reader(attribute: str, enum: EnumSchema, store: Setter, tag_size: int) -> Read:
    by_first_byte = one_byte_values(enum)

    def read_closed_enum(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A number that a closed enum does not name is an unknown field.

        https://protobuf.dev/programming-guides/enum/#definitions
        """
        if position < end:
            # A shortcut for a varint of one byte: the result of the steps below is in a table.
            value = by_first_byte[data[position]]
            if value is not None:
                store(message, attribute, value)
                return position + 1
        raw, stop = read_varint(data, position, end)
        value = enum.from_raw(raw)
        if enum.admits(value):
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
        if stop > end:
            read_fixed(data, position, end, scalar.wire_type)  # Raises: the value is cut short.
        value = unpack_from(data, position)[0]
        if value != value:  # Only a NaN differs from itself, and `struct` may change its bits.
            bits, stop = read_fixed(data, position, end, scalar.wire_type)
            value = scalar.from_raw(bits)
        store(message, attribute, value)
        return stop

    return read_fixed_width


def _bytes_reader(attribute: str, store: Setter) -> Read:
    def read_bytes(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A length, and then that many bytes ("Length-Delimited Records")."""
        # A shortcut for a length of one byte. `read_length` has the whole rule.
        length = data[position] if position < end else 0
        start = position + 1
        stop = start + length
        if length > 0x7F or stop > end:
            start, stop = read_length(data, position, end)
        store(message, attribute, data[start:stop])
        return stop

    return read_bytes


def _string_reader(attribute: str, scalar: Scalar[Any], store: Setter) -> Read:
    def read_string(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """A length, and then that many bytes of UTF-8 ("Length-Delimited Records")."""
        # A shortcut for a length of one byte. `read_length` has the whole rule.
        length = data[position] if position < end else 0
        start = position + 1
        stop = start + length
        if length > 0x7F or stop > end:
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
        # A shortcut for a length of one byte. `read_length` has the whole rule.
        length = data[position] if position < end else 0
        start = position + 1
        stop = start + length
        if length > 0x7F or stop > end:
            start, stop = read_length(data, position, end)
        values = unpack_values(data, start, stop)
        if closed_enum and not all(map(closed_enum.admits, values)):
            _keep_unnamed(message, field.number, closed_enum, data[start:stop])
            values = list(filter(closed_enum.admits, values))
        items = container(message, values)
        if items is not values:  # The field has come before, so its list grows.
            items += values
        return stop

    return read_packed


def _keep_unnamed(message: Any, number: int, enum: EnumSchema, payload: bytes) -> None:
    """Keep each number of a packed list that a closed enum does not name as an unknown field."""
    for raw in unpack(UINT64, payload, 0, len(payload)):
        if not enum.admits(enum.from_raw(raw)):
            keep_unknown(message, encode_field(number, WireType.VARINT, raw))
