"""A function for each kind of scalar field, which returns a tag and one value as bytes.

A value of the usual type, such as a `str` for a string, is written as it is. Anything else goes to
`check`, which converts it, refuses it, or returns `None` for a field that is unset.

A field with no presence is left out when it is zero, since a reader would find zero anyway:
https://protobuf.dev/programming-guides/field_presence/
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.binary.pieces import Encoded, openings_of, short_fields
from pywire.model.fields import Field
from pywire.model.scalars import BYTES, Integer, Scalar, ZigZag
from pywire.wire import WireType, encode_field, encode_tag, encode_varint, encode_zigzag

Write: TypeAlias = Callable[[Any, int], Encoded]
"""`write(value, depth)`, where `depth` is the levels left below the message that holds `value`."""

Check: TypeAlias = Callable[[Any], Any]


def scalar_writer(field: Field, check: Check) -> Write:
    """The function for one value of a scalar field."""
    scalar = field.scalar
    assert scalar
    writes_zero = field.presence or field.repeated
    if scalar.wire_type is WireType.LEN:
        make = _bytes_writer if scalar is BYTES else _string_writer
    elif scalar.wire_type is WireType.VARINT:
        make = _zigzag_writer if isinstance(scalar, ZigZag) else _varint_writer
    else:
        make = _fixed_writer
    return make(field.number, scalar, check, writes_zero)


def _varint_writer(number: int, scalar: Scalar[Any], check: Check, writes_zero: bool) -> Write:
    tag, usual = encode_tag(number, WireType.VARINT), type(scalar.zero)
    low, high = (scalar.low, scalar.high) if isinstance(scalar, Integer) else (0, 1)
    ready_made = short_fields(tag, writes_zero)

    def write_number(value: Any, depth: int) -> Encoded:
        """An integer, a bool or an enum. A negative one takes ten bytes ("Base 128 Varints")."""
        if type(value) is not usual:
            value = check(value)
            if value is None:
                return b""
        if 0 <= value < 128:
            # A shortcut for the last line. The entry for 0 is empty if the field has no presence.
            return ready_made[value]
        if not low <= value <= high:
            check(value)  # Raises, and names the range of the type.
        return tag + encode_varint(value)

    return write_number


def _zigzag_writer(number: int, scalar: Any, check: Check, writes_zero: bool) -> Write:
    tag, low, high = encode_tag(number, WireType.VARINT), scalar.low, scalar.high
    ready_made = short_fields(tag, writes_zero)

    def write_zigzag(value: Any, depth: int) -> Encoded:
        """A sint32 or sint64 moves its sign to the lowest bit ("Signed Integers")."""
        if type(value) is not int or not low <= value <= high:
            value = check(value)
            if value is None:
                return b""
        value = encode_zigzag(value)
        if value < 128:
            # A shortcut for the last line. The entry for 0 is empty if the field has no presence.
            return ready_made[value]
        return tag + encode_varint(value)

    return write_zigzag


def _fixed_writer(number: int, scalar: Scalar[Any], check: Check, writes_zero: bool) -> Write:
    tag, usual = encode_tag(number, scalar.wire_type), type(scalar.zero)
    pack = struct.Struct(f"<{len(tag)}s{scalar.array_code}").pack
    left_out = b"" if writes_zero else pack(tag, 0)  # By its bits, so -0.0 is written.

    def from_bits(value: Any) -> bytes:
        return encode_field(number, scalar.wire_type, scalar.to_raw(check(value)))

    def write_fixed_width(value: Any, depth: int) -> Encoded:
        """A float, a double or a fixed integer, lowest byte first ("Non-varint Numbers")."""
        if type(value) is not usual:
            value = check(value)
            if value is None:
                return b""
        try:
            encoded = pack(tag, value)
        except (struct.error, OverflowError):  # The value is out of range.
            return from_bits(value)
        if value != value:  # Only a NaN differs from itself, and `struct` may change its bits.
            return from_bits(value)
        if encoded == left_out:
            return b""
        return encoded

    return write_fixed_width


def _bytes_writer(number: int, scalar: Scalar[Any], check: Check, writes_zero: bool) -> Write:
    short, long = openings_of(number, writes_zero)

    def write_bytes(value: Any, depth: int) -> Encoded:
        """A length, and then the bytes ("Length-Delimited Records")."""
        if type(value) is not bytes:
            value = check(value)
            if value is None:
                return b""
        size = len(value)
        # The tag and the length are looked up: `openings_of` joins them ahead of time.
        tag_and_length = short[size] if size < 128 else long[size]
        return tag_and_length + value

    return write_bytes


def _string_writer(number: int, scalar: Scalar[Any], check: Check, writes_zero: bool) -> Write:
    short, long = openings_of(number, writes_zero)

    def write_string(value: Any, depth: int) -> Encoded:
        """The length of the UTF-8 in bytes, and then the UTF-8 ("Length-Delimited Records")."""
        if type(value) is not str:
            value = check(value)
            if value is None:
                return b""
        try:
            payload = value.encode()
        except UnicodeEncodeError:  # In a proto2 string, these stand for stray bytes.
            payload = scalar.to_raw(value)
        size = len(payload)
        # The tag and the length are looked up: `openings_of` joins them ahead of time.
        tag_and_length = short[size] if size < 128 else long[size]
        return tag_and_length + payload

    return write_string
