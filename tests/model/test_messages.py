import copy
import dataclasses
import math
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, strategies as st

from pywire import EncodeError, SchemaError, decode, drop_unknown, encode, merge, which_oneof
from pywire.fuzz import messages
from pywire.model.storage import held_fields
from pywire.schemas.tensorflow import GraphDef, NodeDef, TensorProto
from tests.oracle import upb
from tests.samples import EVERY_KIND, GRAPH_BYTES, E, M, Sub


def test_equality_is_of_content():
    assert M(f=0.1, d=math.nan) == decode(M, encode(M(f=0.1, d=math.nan)))
    assert M(r=[], i=0) == M()
    assert M(d=0.1) != M(d=0.10000000149011612)
    assert M(p=0) != M() != M(sub=Sub())
    assert M(unknown_fields=b"\xa0\1\5") != M() != Sub()


def test_comparing_and_showing_make_no_lists():
    message = decode(M, b"\x08\1")
    assert message == M(i=1) and repr(message) == "M(i=1)"
    assert [field.name for field, _ in held_fields(message)] == ["i"]


def test_a_list_that_was_never_set_is_the_messages_own():
    first, second = M(), M()
    first.r.append(1)
    assert (encode(first), second.r) == (b"\x22\1\1", [])


def test_repr_shortens_long_values():
    text = repr(TensorProto(tensor_content=bytes(10**6), float_val=[0.5] * 10**5))
    assert len(text) < 400 and "1000000 bytes" in text and "99990 more" in text


@pytest.mark.parametrize(
    "clone",
    [copy.copy, copy.deepcopy, dataclasses.replace, lambda m: pickle.loads(pickle.dumps(m))],
)
def test_a_copy_keeps_unknown_fields(clone):
    data = bytes.fromhex("0801a00105")
    assert encode(clone(decode(M, data))) == data


def test_a_shallow_copy_has_its_own_lists():
    original = M(r=[1], m={"a": 1})
    clone = copy.copy(original)
    clone.r.append(2)
    clone.m.clear()
    assert original == M(r=[1], m={"a": 1})


def test_a_message_unpickles_where_its_class_was_never_used():
    program = (
        "import pickle, sys, pywire; graph = pickle.load(sys.stdin.buffer); "
        "assert graph.node[0].input == []; sys.stdout.buffer.write(pywire.encode(graph))"
    )
    pickled = pickle.dumps(decode(GraphDef, GRAPH_BYTES))
    assert subprocess.check_output([sys.executable, "-c", program], input=pickled) == GRAPH_BYTES


def test_an_unnamed_enum_number_works_and_is_not_cached():
    value = decode(M, b"\x18\5").e
    assert isinstance(value, E) and value == 5 == pickle.loads(pickle.dumps(value))
    assert 5 not in E._value2member_map_ and repr(value) == "E(5)"


def test_which_oneof_names_the_member():
    assert [which_oneof(m, "o") for m in (M(), M(oi=0), M(om=Sub()))] == [None, "oi", "om"]
    with pytest.raises(SchemaError, match="no oneof"):
        which_oneof(M(), "nope")


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_merging_is_reading_one_after_the_other(cls, data):
    target, source = data.draw(messages(cls)), data.draw(messages(cls))
    expected = upb(cls).FromString(encode(target) + encode(source)).SerializeToString()
    merge(target, source)
    assert target == decode(cls, expected)


def test_merged_messages_share_nothing():
    target, source = M(), M(sub=Sub(a=1), r=[1])
    merge(target, source)
    target.sub.a = 2
    target.r.append(2)
    assert source == M(sub=Sub(a=1), r=[1])


def test_a_faulty_merge_changes_nothing():
    target = M(i=1)
    with pytest.raises(EncodeError, match=r"sub\.a"):
        merge(target, M(i=2, sub=Sub(a="x")))
    with pytest.raises(EncodeError, match="one class"):
        merge(target, NodeDef())
    assert target == M(i=1)


def test_drop_unknown_reaches_every_level():
    message = decode(M, bytes.fromhex("2a03a00105 a00105"))
    drop_unknown(message)
    assert encode(message).hex() == "2a00"


@pytest.mark.parametrize(
    ("target", "source"),
    [
        (M(), M(oi=1, os="a")),
        (M(), M(unknown_fields="x")),
        (M(r="ab"), M(i=1, r=[1])),
        (M(m=None), M(i=1, m={"a": 1})),
        (M(sub=3), M(i=1, sub=Sub())),
    ],
)
def test_merge_refuses_what_a_writer_would(target, source):
    with pytest.raises(EncodeError):
        merge(target, source)
    assert target.i == 0
