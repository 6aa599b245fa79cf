import pytest
from google.protobuf.field_mask_pb2 import FieldMask as TheirMask
from hypothesis import given, strategies as st

from pywire import DecodeError, SchemaError, decode, encode, ensure, merge, set_field
from pywire.fuzz import encodings, messages
from pywire.schemas.google import FieldMask
from pywire.wellknown import merge_masked
from tests.oracle import upb
from tests.samples import EVERY_KIND, M, Sub


def test_a_zero_in_merged_bytes_overwrites():
    merge(target := M(i=5), b"\x08\0")
    assert target.i == 0


def test_a_member_that_came_between_clears_the_one_in_the_target():
    data = bytes.fromhex("3001 6a021002")
    merge(target := M(om=Sub(a=1)), data)
    assert target == M(om=Sub(b=2)) == decode(M, encode(M(om=Sub(a=1))) + data)


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_merging_bytes_is_merge_from_string(cls, data):
    target = data.draw(messages(cls))
    incoming = data.draw(encodings(data.draw(messages(cls))))
    theirs = upb(cls).FromString(encode(target))
    theirs.MergeFromString(incoming)
    merge(target, incoming)
    assert target == decode(cls, theirs.SerializeToString())


def test_faulty_bytes_change_nothing():
    target = M(i=1)
    with pytest.raises(DecodeError):
        merge(target, b"\x08\2\x52\5")
    assert target == M(i=1)


def test_ensure_makes_a_sub_message_once():
    message = M(oi=1)
    ensure(message, "om").a = 1
    ensure(message, "om").b = 2
    assert message == M(om=Sub(a=1, b=2))
    with pytest.raises(SchemaError, match="singular sub-message"):
        ensure(message, "i")


def test_set_field_clears_the_other_members_of_a_oneof():
    message = M(oi=1, i=3)
    set_field(message, "os", "a")
    set_field(message, "oi", None)
    assert message == M(os="a", i=3)
    with pytest.raises(SchemaError, match="did you mean 'sub'"):
        set_field(message, "subb", None)


@pytest.mark.parametrize(
    "paths",
    [["i", "s"], ["sub"], ["sub.a"], ["sub.a", "sub"], ["r", "r"], ["m"], ["os"], ["p"], ["me.i"]],
)
def test_a_mask_is_applied_as_googles_library_does(paths):
    target = M(i=1, s="a", sub=Sub(a=1, b=2), r=[1], m={"a": 1, "b": 1}, oi=4, p=3)
    source = M(i=2, sub=Sub(b=5), r=[2], m={"b": 2}, os="x", me=M(i=7, s="b"))
    theirs = upb(M).FromString(encode(target))
    TheirMask(paths=paths).MergeMessage(upb(M).FromString(encode(source)), theirs)
    merge_masked(target, source, FieldMask(paths=paths))
    assert target == decode(M, theirs.SerializeToString())


def test_a_masked_field_is_reset_when_its_parent_is_unset_in_the_source():
    target = M(sub=Sub(a=1, b=2))
    merge_masked(target, M(), ["sub.a", "me.i"])
    assert target == M(sub=Sub(b=2))


@pytest.mark.parametrize("path", ["nope", "sub.nope", "r.a", "m.a", ""])
def test_a_bad_path_changes_nothing(path):
    target = M(i=1)
    with pytest.raises(SchemaError):
        merge_masked(target, M(i=2), ["i", path])
    assert target == M(i=1)
