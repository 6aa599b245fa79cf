"""On generated and on damaged input, pywire and upb both accept or both refuse, and agree."""

import random

import pytest
from google.protobuf.message import DecodeError as UpbError
from hypothesis import given, settings, strategies as st

from pywire import DecodeError, decode, encode, fields
from pywire.fuzz import encodings, messages
from pywire.fuzz.cases import cases
from tests.oracle import upb
from tests.samples import EVERY_KIND


def assert_same_values(ours, theirs):
    """Field by field, so that a fault common to our reader and writer cannot hide."""
    for field in fields(type(ours)):
        mine, other = getattr(ours, field.attribute), getattr(theirs, field.name)
        if field.presence:
            assert (mine is not None) == theirs.HasField(field.name)
        if field.entry:
            other = {
                as_ours(field.entry[0], key): other[key] for key in other if type(key) is not bytes
            }
            pairs = [(mine[key], value) for key, value in other.items()]
        else:
            pairs = zip(mine, other, strict=True) if field.repeated else [(mine, other)]
        for a, b in pairs:
            if field.message and a is not None:
                assert_same_values(a, b)
            elif a is not None:
                assert a == as_ours(field, b) or (a != a and b != b)


def as_ours(field, value):
    is_text = isinstance(field.scalar.zero, str) and isinstance(value, bytes)
    return value.decode("utf-8", "surrogateescape") if is_text else value


def assert_agreement(cls, data):
    try:
        theirs = upb(cls).FromString(data)
    except UpbError:
        with pytest.raises(DecodeError):
            decode(cls, data)
        return False
    ours = decode(cls, data)
    assert_same_values(ours, theirs)
    # By way of upb on both sides, since it rewrites a map entry that it sets aside as unknown.
    again = upb(cls).FromString(encode(ours, partial=True))
    assert len({each.SerializePartialToString(deterministic=True) for each in (theirs, again)}) == 1
    return True


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_generated_messages_in_any_encoding(cls, data):
    message = data.draw(messages(cls))
    for encoding in (encode(message), data.draw(encodings(message))):
        assert assert_agreement(cls, encoding)
        assert decode(cls, encoding) == message


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        byte = rng.choice([0, 1, 0x7F, 0x80, 0xFF, rng.randrange(256), *data[:20]])
        data[at : at + rng.choice([0, 1, 1, 1, 2, len(data)])] = [byte] * rng.choice([0, 1, 1, 1])
    return bytes(data)


@pytest.mark.parametrize("cls", EVERY_KIND)
def test_damaged_input(cls):
    rng = random.Random(1)
    bases = [data for data in cases(cls, 200, seed=1) if len(data) < 300]
    outcomes = []
    for _ in range(50 * settings().max_examples):
        data = mutated(rng.choice(bases), rng)
        try:
            outcomes.append(assert_agreement(cls, data))
        except BaseException as error:
            raise AssertionError(data.hex()) from error
    assert 0.02 < sum(outcomes) / len(outcomes) < 0.98
