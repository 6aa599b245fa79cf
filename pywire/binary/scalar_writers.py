"""The functions that write scalar fields: numbers, bools, enums, strings and bytes.

Each `..._writer` runs once for a field of a class. It returns a `write_...` function, which takes
one value and returns the bytes of the field: its tag and then the value.

A value of the usual Python type, such as a `str` for a string, is written directly. Any other value
is first passed to `check`, which converts it, raises `EncodeError`, or returns `None` if the field
is unset.

`writes_zero` is false for a singular field without presence. Such a field is left out when it is
zero or empty, since a reader takes a missing field to be zero anyway:
https://protobuf.dev/programming-guides/field_presence/
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any, TypeAlias

from pywire.binary.pieces import Encoded, length_prefixes, small_varint_fields
from pywire.model.fields import Field
from pywire.model.scalars import BYTES, Integer, Scalar, ZigZag
from pywire.wire import WireType, encode_field, encode_tag, encode_varint, encode_zigzag

Write: TypeAlias = Callable[[Any, int], Encoded]
"""`write(value, depth)` returns a field's bytes. `depth` more levels of messages are allowed."""

Check: TypeAlias = Callable[[Any], Any]


def scalar_writer(field: Field, check: Check) -> Write:
    """Return the function that writes one value of a scalar field."""
    scalar = field.scalar
    assert scalar
    writes_zero = field.presence or field.repeated
    if scalar is BYTES:
        make = _bytes_writer
    elif scalar.wire_type is WireType.LEN:
        make = _string_writer
    elif isinstance(scalar, ZigZag):
        make = _zigzag_writer
    elif scalar.wire_type is WireType.VARINT:
        make = _varint_writer
    else:
        make = _fixed_writer
    return make(field.number, scalar, check, writes_zero)


def _varint_writer(number: int, scalar: Scalar[Any], check: Check, writes_zero: bool) -> Write:
    tag, usual_type = encode_tag(number, WireType.VARINT), type(scalar.zero)
    low, high = (scalar.low, scalar.high) if isinstance(scalar, Integer) else (0, 1)
    ready_made = small_varint_fields(tag, writes_zero)

    def write_number(value: Any, depth: int) -> Encoded:
        """Write an integer, a bool or an enum as a varint ("Base 128 Varints")."""
        if type(value) is not usual_type:
            value = check(value)
            if value is None:
                return b""
        if 0 <= value < 128:
            # This is `tag + encode_varint(value)`, looked up in a table. The entry for 0 is empty
            # unless `writes_zero` is true.
            return ready_made[value]
        if not low <= value <= high:
            check(value)  # Raises, and names the range of the type.
        return tag + encode_varint(value)

    return write_number


def _zigzag_writer(number: int, scalar: Any, check: Check, writes_zero: bool) -> Write:
    tag, low, high = encode_tag(number, WireType.VARINT), scalar.low, scalar.high
    ready_made = small_varint_fields(tag, writes_zero)

    def write_zigzag(value: Any, depth: int) -> Encoded:
        """Write a sint32 or sint64, with its sign moved to the lowest bit ("Signed Integers")."""
        if type(value) is not int or not low <= value <= high:
            value = check(value)
            if value is None:
                return b""
        value = encode_zigzag(value)
        if value < 128:
            # This is `tag + encode_varint(value)`, looked up in a table. The entry for 0 is empty
            # unless `writes_zero` is true.
            return ready_made[value]
        return tag + encode_varint(value)

    return write_zigzag


def _fixed_writer(number: int, scalar: Scalar[Any], check: Check, writes_zero: bool) -> Write:
    tag, usual_type = encode_tag(number, scalar.wire_type), type(scalar.zero)
    pack = struct.Struct(f"<{len(tag)}s{scalar.array_code}").pack
    # Zero is recognised by its bytes, so -0.0 does not count as zero and is written.
    left_out = b"" if writes_zero else pack(tag, 0)

    def from_bits(value: Any) -> bytes:
        """Write the field the slow way, which raises the exact error and keeps a NaN's bits."""
        return encode_field(number, scalar.wire_type, scalar.to_raw(check(value)))

    def write_fixed_width(value: Any, depth: int) -> Encoded:
        """Write a float, double or fixed integer, lowest byte first ("Non-varint Numbers")."""
        if type(value) is not usual_type:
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
    short, long = length_prefixes(number, writes_zero)

    def write_bytes(value: Any, depth: int) -> Encoded:
        """Write a length, and then the bytes ("Length-Delimited Records")."""
        if type(value) is not bytes:
            value = check(value)
            if value is None:
                return b""
        size = len(value)
        # This is `tag + encode_varint(size)`, looked up in a table.
        tag_and_length = short[size] if size < 128 else long[size]
        return tag_and_length + value

    return write_bytes


def _string_writer(number: int, scalar: Scalar[Any], check: Check, writes_zero: bool) -> Write:
    short, long = length_prefixes(number, writes_zero)

    def write_string(value: Any, depth: int) -> Encoded:
        """Write a length in bytes, and then the text in UTF-8 ("Length-Delimited Records")."""
        if type(value) is not str:
            value = check(value)
            if value is None:
                return b""
        try:
            payload = value.encode()
        except UnicodeEncodeError:
            # The text has lone surrogates. With `validate_utf8=False` they stand for bytes that
            # were not UTF-8, and `to_raw` restores those. Otherwise `to_raw` raises.
            payload = scalar.to_raw(value)
        size = len(payload)
        # This is `tag + encode_varint(size)`, looked up in a table.
        tag_and_length = short[size] if size < 128 else long[size]
        return tag_and_length + payload

    return write_string
