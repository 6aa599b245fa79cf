from __future__ import annotations

import dataclasses
import inspect
from dataclasses import dataclass

import pytest

import pywire
from pywire import (
    BYTES,
    FLOAT,
    INT32,
    STRING,
    Enum,
    Message,
    SchemaError,
    decode,
    encode,
    field,
    mapping,
    optional,
    repeated,
)


class Shut(Enum, closed=True):
    ONE = 1
    None_ = pywire.enum_value(2, name="None")


@dataclass(kw_only=True)
class Awkward(Message, name="pkg.Awkward"):
    list: bytes = field(1, BYTES)
    from_: str = field(2, STRING, name="from")
    type: Shut | None = optional(3, Shut, default=Shut.None_)
    later: Later | None = optional(4, lambda: Later)
    _note: str = ""


@dataclass(kw_only=True)
class Later(Message):
    calls = ()
    size: int = field(1, INT32, json_name="Size")

    def __post_init__(self):
        Later.calls += (self.size,)


def make(options=(), **fields):
    body = {"__annotations__": dict.fromkeys(fields, "object"), **fields}
    return dataclass(kw_only=True, **dict(options))(type(Message)("Bad", (Message,), body))


def test_fields_may_have_any_name():
    message = Awkward(list=b"x", from_="y", type=Shut.None_, later=Later(size=3), _note="mine")
    text = 'list: "x" from: "y" type: None later { size: 3 }'
    assert pywire.to_text(message, one_line=True) == text
    assert '"Size": 3' in pywire.to_json(message)
    assert pywire.from_text(Awkward, text) == message


def test_reflection_gives_the_declared_facts():
    facts = [(f.attribute, f.name, f.number, f.presence) for f in pywire.fields(Awkward)]
    assert facts[1:3] == [("from_", "from", 2, False), ("type", "type", 3, True)]
    assert (pywire.full_name(Awkward), pywire.full_name(Later)) == ("pkg.Awkward", "Later")


def test_a_default_is_no_value():
    assert Awkward().type is None
    assert pywire.value_or_default(Awkward(), "type") is Shut.None_
    assert encode(Awkward()) == b""


def test_decoding_runs_no_user_code():
    before = Later.calls
    assert decode(Later, b"\x08\x05").size == 5
    assert Later.calls == before
    Later(size=6)
    assert Later.calls == (*before, 6)


def test_the_constructor_is_that_of_a_dataclass():
    assert list(inspect.signature(Later).parameters) == ["unknown_fields", "size"]
    assert [member.name for member in dataclasses.fields(Later)] == ["unknown_fields", "size"]
    with pytest.raises(TypeError, match="nmae"):
        Later(nmae=1)


@pytest.mark.parametrize(
    ("declare", "reason"),
    [
        (lambda: make(a=field(1, INT32), b=field(1, INT32)), "number 1 is already used by a"),
        (lambda: make(a=mapping(1, FLOAT, INT32)), "integer, bool or string key"),
        (lambda: make(a=field(0, INT32)), "field number from 1"),
        (lambda: make(a=field(2**29, INT32)), "field number from 1"),
        (lambda: make(a=field(19000, INT32)), "reserved for protobuf"),
        (lambda: make(a=field(1, Later)), "declare it with optional"),
        (lambda: make(a=field(1, int)), "expected a scalar"),
        (lambda: make(a=optional(1, lambda: Missing)), "cannot be resolved"),  # noqa: F821
        (lambda: make(a=repeated(1, STRING, packed=True)), "can be packed"),
        (lambda: make(a=optional(1, INT32, default="x")), "bad default"),
        (lambda: make(a=5), "declare it with field"),
        (lambda: make({"slots": True}, a=field(1, INT32)), "slots"),
        (lambda: make({"frozen": True}, a=field(1, INT32)), "frozen"),
        (lambda: type(Message)("Bare", (Message,), {"a": field(1, INT32)}), "@dataclass"),
    ],
)
def test_a_faulty_schema_is_refused_by_first_use(declare, reason):
    with pytest.raises(SchemaError, match=reason):
        decode(declare(), b"")


def test_a_base_with_no_decorator_is_refused():
    class Base(Message):
        a: int = field(1, INT32)

    @dataclass(kw_only=True)
    class Child(Base):
        b: int = field(2, INT32)

    with pytest.raises(SchemaError, match="Base, a base of Child"):
        decode(Child, b"")


def test_a_subclass_is_a_schema_of_its_own():
    @dataclass(kw_only=True)
    class Wider(Later):
        more: int = field(2, INT32)

    assert decode(Wider, encode(Wider(size=1, more=2))) == Wider(size=1, more=2)
    with pytest.raises(pywire.EncodeError, match="a subclass"):
        encode(Awkward(later=Wider()))


def test_no_reader_calls_setattr():
    @dataclass(kw_only=True)
    class Guarded(Message):
        size: int = field(1, INT32)
        inner: list[Guarded] = repeated(2, lambda: Guarded)

        def __setattr__(self, name, value):
            raise AssertionError(name)

    expected = Guarded(size=1, inner=[Guarded(size=2)])
    assert decode(Guarded, encode(expected)) == expected
    assert pywire.from_text(Guarded, pywire.to_text(expected)) == expected
    assert pywire.from_json(Guarded, pywire.to_json(expected)) == expected


def test_a_key_that_would_read_back_as_another_field_is_refused():
    cls = make(a_b=field(1, INT32), aB=field(2, INT32))
    assert pywire.from_json(cls, pywire.to_json(cls(a_b=1), include_defaults=True)) == cls(a_b=1)
    with pytest.raises(pywire.EncodeError, match="another field"):
        pywire.to_json(cls(aB=1))
