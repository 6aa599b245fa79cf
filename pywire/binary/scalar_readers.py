"""The functions that read scalar fields: numbers, bools, enums, strings and bytes.

Each `..._reader` runs once for a field of a class. It returns a `read_...` function, which runs for
every value of that field. These names are used throughout:

- `position` is just after the field's tag, and `end` is the end of the enclosing message. A
  `read_...` function returns the position after the value.
- `depth` is how many more levels of sub-messages are allowed.
- `store(message, attribute, value)` sets the field, or appends to it. See `stores.py`.
- `tag_size` is the length of the tag in bytes, so the field starts at `position - tag_size`.

Most lengths and varints are one byte long, and a Python call to read that byte would take longer
than the rest of the field. So each function has a shortcut for that case. Longer or malformed
values go to `pywire.wire`, which has the whole rule and raises the exact error.
"""

from __future__ import annotations

from collections.abc import Callable
from struct import Struct
from typing import Any, TypeAlias

from pywire.binary.packed import one_byte_values, read_packed_values, unpacker
from pywire.binary.stores import GetContainer, keep_unknown
from pywire.errors import DecodeError
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import BYTES, UINT64, Integer, Scalar
from pywire.model.storage import Setter
from pywire.wire import WireType, encode_field, read_fixed, read_length, read_varint

Read: TypeAlias = Callable[[Any, bytes, int, int, int], int]
"""`read(message, data, position, end, depth)` reads one value, and returns the position after it.
"""


def scalar_reader(field: Field, store: Setter, tag_size: int) -> Read:
    """Return the function that reads one value of a scalar field, which is not packed."""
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
    # Up to this value, a varint needs no converting. Zigzag, bools and enums always need it.
    highest_plain = scalar.high if type(scalar) is Integer else -1

    def read_number(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """Read a varint as the field's integer, bool or enum type ("Base 128 Varints")."""
        if position < end:
            # A shortcut for a varint of one byte: the result of the steps below is in a table.
            value = by_first_byte[data[position]]
            if value is not None:
                store(message, attribute, value)
                return position + 1
        value, position = read_varint(data, position, end)
        if value > highest_plain:
            value = from_raw(value)
        store(message, attribute, value)
        return position

    return read_number


def _closed_enum_reader(attribute: str, enum: EnumSchema, store: Setter, tag_size: int) -> Read:
    by_first_byte = one_byte_values(enum)

    def read_closed_enum(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """Read a closed enum, which can hold only the numbers that it names.

        Any other number is kept as an unknown field:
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
        """Read a float, double or fixed integer, lowest byte first ("Non-varint Numbers")."""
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
        """Read a length, and then that many bytes ("Length-Delimited Records")."""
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
        """Read a length, and then that many bytes of UTF-8 ("Length-Delimited Records")."""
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
    """Handle a string that is not valid UTF-8. Return it if the field allows that, or raise.

    A field with `validate_utf8=False`, as in proto2, may hold any bytes.
    """
    try:
        return scalar.from_raw(payload)
    except UnicodeDecodeError as error:
        reason = f"expected UTF-8, found the byte 0x{payload[error.start]:02x} ({error.reason})"
        raise DecodeError(reason, offset + error.start) from None


def packed_reader(field: Field, container: GetContainer) -> Read:
    """Return the function that reads a packed list of numbers."""
    scalar = field.scalar
    assert scalar
    unpack_values = unpacker(scalar)
    closed_enum = scalar if isinstance(scalar, EnumSchema) and scalar.closed else None

    def read_packed(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        """Read a length, and then values back to back, with no tags ("Packed Repeated Fields")."""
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
    """Add an unknown field for each number in a packed payload that a closed enum does not name."""
    for raw in read_packed_values(UINT64, payload, 0, len(payload)):
        if not enum.admits(enum.from_raw(raw)):
            keep_unknown(message, encode_field(number, WireType.VARINT, raw))
