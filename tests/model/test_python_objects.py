"""Messages among the other things in a Python program: subclasses, numpy, caches, pydantic."""

import copy
import dataclasses
import pickle
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pydantic
import pytest

import pywire
from pywire import (
    BOOL,
    FLOAT,
    INT32,
    STRING,
    EncodeError,
    Message,
    SchemaError,
    decode,
    encode,
    field,
    mapping,
    optional,
    repeated,
    wellknown,
)
from tests.samples import Closed, M, Open, Sub

WRITERS = [encode, pywire.to_text, pywire.to_json, pywire.to_dict]


@dataclass(kw_only=True)
class Base(Message, name="pkg.Base", reserved=[9, "gone"]):
    i: int = field(1, INT32)
    f: list[float] = repeated(2, FLOAT)
    b: bool = field(3, BOOL)
    s: str = field(4, STRING)


@dataclass(kw_only=True)
class Holder(Message):
    one: Base | None = optional(1, Base)
    many: list[Base] = repeated(2, Base)
    named: dict[str, Base] = mapping(3, STRING, Base)


def holders(inner):
    return [Holder(one=inner), Holder(many=[inner]), Holder(named={"k": inner})]


class Mine(Base):
    @cached_property
    def doubled(self):
        return 2 * self.i


class Secret(Base):
    def __repr__(self):
        return "Secret(...)"

    def __eq__(self, other):
        return self.s.lower() == other.s.lower()


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize(
    "message",
    [
        M(i=1, unknown_fields=b"\x08\x07"),
        M(unknown_fields=b"\xa0\1\5\x22\1\1"),
        M(unknown_fields=b"\x22\0"),
        M(unknown_fields=b"\x52\1\xff"),
        M(sub=Sub(unknown_fields=b"\x88\0\7")),
        Closed(unknown_fields=bytes.fromhex("2a020105")),
    ],
)
def test_every_writer_refuses_a_known_field_among_the_unknown(write, message):
    with pytest.raises(EncodeError, match=r"unknown_fields: expected fields that \S+ lacks"):
        write(message)


@pytest.mark.parametrize(
    ("cls", "data"), [(M, "0d01000000"), (Closed, "1805"), (M, "42070a016110021801")]
)
def test_a_known_number_that_the_decoder_keeps_as_unknown_may_be_assigned(cls, data):
    assert encode(cls(unknown_fields=bytes.fromhex(data))).hex() == data


def test_assigned_unknown_fields_replace_those_that_were_decoded():
    message = decode(M, b"\xa0\1\5")
    message.unknown_fields = b"\x08\7"
    with pytest.raises(EncodeError, match="the field i"):
        encode(message)
    message.unknown_fields = b"\xa0\1\6"
    assert encode(message) == encode(pickle.loads(pickle.dumps(message))) == b"\xa0\1\6"


def cleared(message):
    vars(message).clear()
    return message


class ByHand(Base):
    def __init__(self):
        self.s = "x"


@pytest.mark.parametrize(
    "make", [ByHand, lambda: cleared(Base(i=3)), lambda: cleared(decode(Base, b"\x18\1\x08\3"))]
)
def test_a_message_that_was_not_decoded_is_written_by_number(make):
    message = make()
    message.s, message.b, message.i = "a", True, 1
    assert encode(message).hex() == "08011801220161"


def test_a_sub_message_is_shown_and_compared_as_its_class_says():
    pairs = zip(holders(Secret(s="hunter2")), holders(Secret(s="HUNTER2")), strict=True)
    for holder, other in pairs:
        assert "Secret(...)" in repr(holder) and "hunter2" not in repr(holder)
        assert holder == other
    assert Holder(one=Secret(s="a")) != Holder(one=Secret(s="b"))


@pytest.mark.parametrize("write", WRITERS)
def test_a_cached_property_is_no_misspelling(write):
    message = Mine(i=2)
    assert message.doubled == 4
    assert write(message) == write(Base(i=2))
    assert write(Holder(one=message)) == write(Holder(one=Base(i=2)))
    message.doubeld = 4
    with pytest.raises(EncodeError, match="no field 'doubeld'"):
        write(message)


def test_a_subclass_that_only_adds_methods_is_the_same_type():
    assert wellknown.pack(Mine()).type_url == "type.googleapis.com/pkg.Base"
    assert type(wellknown.unpack(wellknown.pack(Base(i=1)), Mine)) is Mine
    assert pywire.from_text(Mine, "gone: 1 i: 2") == Base(i=2)
    for holder, plain in zip(holders(Mine(i=1)), holders(Base(i=1)), strict=True):
        assert holder == plain and pywire.diff(holder, plain) == []
        assert [write(holder) for write in WRITERS] == [write(plain) for write in WRITERS]
        pywire.merge(target := Holder(one=Base()), holder)
        assert decode(Holder, b"\x0a\0" + encode(plain)) == target


def test_a_base_with_no_fields_and_no_name_lends_only_its_methods():
    class Methods(Message):
        pass

    class Ping(Methods):
        pass

    assert pywire.full_name(Ping) == "Ping"


@pytest.mark.parametrize("write", WRITERS)
def test_numpy_values_are_written_as_pythons_own(write):
    given = Open(
        one_bool=np.True_,
        one_int32=np.int8(-3),
        many_float=np.array([1.5, 2], "float32"),
        many_bool=np.array([True, False]),
        many_int64=np.arange(60),
        many_string=np.array(["a", "b"]),
    )
    plain = Open(
        one_bool=True,
        one_int32=-3,
        many_float=[1.5, 2],
        many_bool=[True, False],
        many_int64=list(range(60)),
        many_string=["a", "b"],
    )
    assert write(given) == write(plain)
    assert given == plain and plain == given and pywire.diff(given, plain) == []


def test_numpy_values_have_the_bytes_that_googles_library_writes():
    assert encode(Base(b=np.True_)).hex() == "1801"
    assert encode(Base(f=np.array([1.5, 2], "float32"))).hex() == "12080000c03f00000040"
    assert Base(f=np.array([1.5, 2])) != Base(f=[1.5])


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (Base(i=np.True_), "expected int32, found an object of type numpy.bool"),
        (Base(b=np.array([True])), "expected bool"),
        (Base(f=np.zeros((2, 2))), "expected a list, found an array of 2 dimensions"),
        (Base(i=np.array([1, 2])), "expected int32"),
    ],
)
def test_a_numpy_value_of_another_kind_is_refused(message, reason):
    with pytest.raises(EncodeError, match=reason):
        encode(message)
    assert message != Base(f=[0.0, 0.0])


def test_pydantics_decorator_gets_an_error_that_says_what_to_do():
    with pytest.raises(SchemaError, match=r"dataclasses\.dataclass"):

        @pydantic.dataclasses.dataclass(kw_only=True)
        class Checked(Message):
            i: int = field(1, INT32)

        encode(Checked(i=1))


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, dataclasses.replace])
def test_a_copy_of_many_unknown_fields_is_its_own(clone):
    data = b"\xa0\1\5\x08\1\xa0\1\6"
    original = decode(M, data)
    pywire.merge(other := clone(original), b"\xa0\1\7")
    assert original.unknown_fields == b"\xa0\1\5\xa0\1\6" == other.unknown_fields[:-3]
    assert type(original.unknown_fields) is bytes
