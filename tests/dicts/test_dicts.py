import math
from datetime import datetime, timedelta, timezone
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from pywire import EncodeError, decode, encode, from_dict, set_extension, to_dict
from pywire.fuzz import messages
from pywire.schemas import google
from pywire.schemas.tensorflow import NodeDef
from tests.samples import EVERY_KIND, TYPES, Closed, E, Known, M, Open, Sub, corpus

Colour = TYPES["open.Colour"]


def assert_plain(value):
    if type(value) is dict:
        value = [*value, *value.values()]
    if type(value) is list:
        for item in value:
            assert_plain(item)
    else:
        assert isinstance(value, int) or type(value) in (float, str, bytes)


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_a_dict_of_plain_values_gives_back_the_same_message(cls, data):
    message = data.draw(messages(cls))
    written = to_dict(message)
    assert_plain(written)
    back = from_dict(cls, written)
    assert back == message
    assert encode(back, deterministic=True) == encode(message, deterministic=True)


def test_real_files_come_back_whole(shared):
    small = [(path, cls) for path, cls in corpus(shared, "binary") if path.stat().st_size < 800_000]
    assert small
    for path, cls in small:
        message = decode(cls, path.read_bytes())
        assert from_dict(cls, to_dict(message)) == message


def test_fields_come_in_their_order_and_only_those_with_presence_are_left_out():
    written = to_dict(NodeDef(device="cpu", name="a", experimental_type=None))
    assert list(written.items()) == [
        ("name", "a"),
        ("op", ""),
        ("input", []),
        ("device", "cpu"),
        ("attr", {}),
    ]
    assert to_dict(Closed(number=0)).items() >= {("number", 0)}
    assert "number" not in to_dict(Closed())
    assert to_dict(Open(from_=True))["from_"] is True


def test_no_list_or_dict_is_shared():
    message = NodeDef(input=["a"])
    first = to_dict(message)
    first["input"].append("b")
    first["attr"]["c"] = {}
    assert to_dict(message) == {"name": "", "op": "", "input": ["a"], "device": "", "attr": {}}
    assert from_dict(NodeDef, first).input is not first["input"]


def test_unknown_fields_and_extensions_appear_only_if_they_hold_something():
    message = decode(Closed, b"\xf8\x01\x05")
    set_extension(message, "closed.extra", 0)
    set_extension(message, "closed.notes", [])
    written = to_dict(message)
    assert written.keys() - to_dict(Closed(unknown_fields=b"")).keys() == {
        "[closed.extra]",
        "unknown_fields",
    }
    assert (written["[closed.extra]"], written["unknown_fields"]) == (0, b"\xf8\x01\x05")
    assert from_dict(Closed, written) == message


@pytest.mark.parametrize(
    "message",
    [
        Open(colour=77, colours=[Colour.FAR, -9], one_double=-0.0, one_float=math.nan),
        Known(time=google.Timestamp(seconds=2**60, nanos=1), any=google.Any(value=b"\xff")),
        Closed(text="\udcff"),
    ],
)
def test_what_json_cannot_hold_is_kept(message):
    assert encode(from_dict(type(message), to_dict(message))) == encode(message)


def test_to_dict_gives_pythons_types_for_numpys():
    written = to_dict(M(i=np.int8(1), d=np.float32(0.5), r=np.array([2]), e=-1, by=bytearray(b"a")))
    assert_plain(written)
    assert written["e"] is E.N


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"i": None, "r": None, "sub": None, "oi": None, "os": ""}, M(os="")),
        ({"e": "N"}, M(e=E.N)),
        ({"duration": np.timedelta64(3, "m")}, Known(duration=google.Duration(seconds=180))),
        ({"duration": np.timedelta64(-1, "ns")}, Known(duration=google.Duration(nanos=-1))),
        (
            {"i": 3.0, "e": -1.0, "r": (np.float32(4),), "m": {"k": -0.0}},
            M(i=3, e=-1, r=[4], m={"k": 0}),
        ),
        ({"sub": Sub(a=1), "me": MappingProxyType({"sub": {}})}, M(sub=Sub(a=1), me=M(sub=Sub()))),
        ({"r": np.array([1.0, 2.0]), "s": np.str_("a"), "f": 2}, M(r=[1, 2], s="a", f=2.0)),
        (
            {"one_bool": np.True_, "by_int": {np.int64(1): "a"}},
            Open(one_bool=True, by_int={1: "a"}),
        ),
        (
            {"time": datetime(1970, 1, 1, 1, 0, 1, 5, timezone(timedelta(hours=1)))},
            Known(time=google.Timestamp(seconds=1, nanos=5000)),
        ),
        (
            {"time": pd.Timestamp(-1, tz="UTC"), "duration": pd.Timedelta(-1_000_000_001)},
            Known(
                time=google.Timestamp(seconds=-1, nanos=999_999_999),
                duration=google.Duration(seconds=-1, nanos=-1),
            ),
        ),
    ],
)
def test_from_dict_takes_what_people_have(data, expected):
    message = from_dict(type(expected), data)
    assert encode(message) == encode(expected)


def test_the_rows_of_a_frame_with_gaps_are_read():
    frame = pd.DataFrame({"oi": [1, None], "s": [None, "a"]})
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    assert [from_dict(M, row) for row in rows] == [M(oi=1), M(s="a")]


@pytest.mark.parametrize(
    ("cls", "data", "path", "reason"),
    [
        (M, [], "", "expected a dict for M"),
        (M, {"me": {"sbu": None}}, "me", "did you mean 'sub'"),
        (M, {1: 1}, "", "no field 1"),
        (M, {"me": {"r": [1, 1.5]}}, "me.r[1]", "expected int32, found 1.5"),
        (M, {"r": [None]}, "r[0]", "found None"),
        (M, {"r": ""}, "r", "expected a list"),
        (M, {"m": []}, "m", "expected a dict"),
        (M, {"m": {"k": "1"}}, 'm["k"]', "found '1'"),
        (M, {"m": {1: 1}}, "m[1]", "expected string"),
        (M, {"i": False}, "i", "found False"),
        (M, {"i": math.nan}, "i", "found nan"),
        (M, {"i": 2.0**31}, "i", "to 2147483647"),
        (M, {"x": 2.0**53}, "x", "may have been rounded"),
        (M, {"e": "n"}, "e", "did you mean 'N'"),
        (M, {"s": "\ud800"}, "s", "lone surrogate"),
        (M, {"sub": M()}, "sub", "expected Sub"),
        (M, {"oi": 0, "os": ""}, "os", "at most one member"),
        (M, {"me": {"unknown_fields": b"\x08\x07"}}, "me.unknown_fields", "the field i"),
        (Closed, {"size": 3}, "size", "closed enum"),
        (Known, {"time": datetime(2020, 1, 1)}, "time", "time zone"),
        (Known, {"time": pd.NaT}, "time", "NaT"),
        (Known, {"duration": np.timedelta64("NaT", "ns")}, "duration", "expected a timedelta"),
        (Known, {"duration": np.timedelta64(1, "M")}, "duration", "expected a timedelta"),
        (M, {"i": np.float32(2**24 + 1)}, "i", "may have been rounded"),
        (Known, {"duration": 1}, "duration", "expected a timedelta"),
    ],
)
def test_anything_else_is_refused_with_its_path(cls, data, path, reason):
    with pytest.raises(EncodeError, match=reason) as caught:
        from_dict(cls, data)
    assert caught.value.path == path


@pytest.mark.parametrize(
    ("message", "path"),
    [(M(me=M(r=[1, 2.0])), "me.r[1]"), (M(e="N"), "e"), (M(i=None), "i"), (M(oi=1, os=""), "os")],
)
def test_to_dict_refuses_what_encode_refuses(message, path):
    for write in (encode, to_dict):
        with pytest.raises(EncodeError) as caught:
            write(message)
        assert caught.value.path == path


def test_depth_is_limited_as_in_binary():
    message = Open(by_name={"k": Open(children=[Open()])})
    data = to_dict(message, max_depth=3)
    assert encode(from_dict(Open, data, max_depth=3), max_depth=3) == encode(message)
    with pytest.raises(EncodeError, match="max_depth"):
        to_dict(message, max_depth=2)
    with pytest.raises(EncodeError, match="max_depth"):
        from_dict(Open, data, max_depth=2)


@pytest.mark.parametrize("max_depth", [100, 10**6])
def test_a_cycle_is_refused(max_depth):
    message, data = M(), {}
    message.me, data["me"] = message, data
    with pytest.raises(EncodeError, match="itself"):
        to_dict(message, max_depth=max_depth)
    with pytest.raises(EncodeError, match="nested deeper"):
        from_dict(M, data, max_depth=max_depth)
