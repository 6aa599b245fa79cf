"""The expected values are those of protobuf's encoding guide."""

import struct

import pytest
from hypothesis import given, strategies as st

from pywire import DecodeError, EncodeError, wire
from pywire.wire import WireType, bulk

ANY_WIDTH = st.integers(0, 64).flatmap(lambda bits: st.integers(0, 2**bits - 1))


@pytest.mark.parametrize(
    ("value", "spelling"),
    [(0, "00"), (1, "01"), (150, "9601"), (2**64 - 2, "feffffffffffffffff01")],
)
def test_a_varint_has_seven_bits_in_each_byte(value, spelling):
    data = bytes.fromhex(spelling)
    assert wire.encode_varint(value) == data
    assert wire.read_varint(data, 0, len(data)) == (value, len(data))


def test_a_negative_varint_is_a_twos_complement():
    assert wire.encode_varint(-2).hex() == "feffffffffffffffff01"
    assert wire.to_signed(2**64 - 2, 64) == -2


def test_padding_adds_empty_groups():
    assert wire.encode_varint(150, padding=2).hex() == "96818000"
    assert wire.encode_varint(0, padding=1).hex() == "8000"


def test_bits_past_the_64th_are_dropped():
    assert wire.read_varint(b"\xff" * 9 + b"\x7f", 0, 10) == (2**64 - 1, 10)


@pytest.mark.parametrize(
    ("raw", "signed"), [(2**31 - 1, 2**31 - 1), (2**31, -(2**31)), (2**32 + 5, 5), (2**64 - 1, -1)]
)
def test_the_upper_half_of_the_low_bits_is_negative(raw, signed):
    assert wire.to_signed(raw, 32) == signed


@pytest.mark.parametrize("value", [2**64, -(2**63) - 1])
def test_a_varint_holds_64_bits(value):
    with pytest.raises(EncodeError, match="fits 64 bits"):
        wire.encode_varint(value)


@pytest.mark.parametrize(("signed", "coded"), [(0, 0), (-1, 1), (1, 2), (-(2**31), 2**32 - 1)])
def test_zigzag_alternates_signs(signed, coded):
    assert (wire.encode_zigzag(signed), wire.decode_zigzag(coded)) == (coded, signed)


def test_fields_are_read_with_no_schema():
    data = bytes.fromhex("089601 120774657374696e67 1b 0801 1c 2501000000")
    fields = list(wire.iter_fields(data))
    assert fields == [
        (1, WireType.VARINT, 150),
        (2, WireType.LEN, b"testing"),
        (3, WireType.SGROUP, [(1, WireType.VARINT, 1)]),
        (4, WireType.I32, 1),
    ]
    assert b"".join(wire.encode_field(*field) for field in fields) == data


def test_a_reader_never_looks_past_its_end():
    with pytest.raises(DecodeError, match="found the end of the data"):
        wire.read_varint(b"\x96\x01", 0, 1)


@pytest.mark.parametrize("bits", [0x7FA00001, 0xFFC12345, 0x7F800000, 0x80000000, 1])
def test_every_bit_of_a_float32_survives(bits):
    assert wire.float32_to_bits(wire.float32_from_bits(bits)) == bits


@given(st.lists(ANY_WIDTH, min_size=1, max_size=80))
def test_bulk_varints_are_those_of_the_loop(numbers):
    data = b"".join(map(wire.encode_varint, numbers))
    low = [number % 2**32 for number in numbers]
    assert bulk.read_varints(data, "Q") == numbers
    assert bulk.read_varints(data, "i") == [wire.to_signed(number, 32) for number in numbers]
    assert bulk.encode_varints(struct.pack(f"<{len(numbers)}Q", *numbers), 8) == data
    narrow = bulk.encode_varints(struct.pack(f"<{len(low)}I", *low), 4)
    assert narrow == b"".join(map(wire.encode_varint, low))
