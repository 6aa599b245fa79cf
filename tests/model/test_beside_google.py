"""Google's objects where pywire's are expected, and the differences in docs/from-google.md."""

import copy
from dataclasses import dataclass

import pytest
from google.protobuf import field_mask_pb2, text_format

import pywire
from pywire import Message, PywireError, SchemaError, decode, from_text, optional, wellknown
from tests.oracle import protoc, upb
from tests.samples import Closed, M, Sub


def declare(cls):
    @dataclass
    class Holder(Message):
        held: object = optional(1, cls)

    return Holder()


@pytest.mark.parametrize(
    "call",
    [
        pywire.encode,
        pywire.to_text,
        pywire.to_json,
        pywire.to_dict,
        wellknown.pack,
        lambda theirs: pywire.encode(M(me=theirs)),
        lambda theirs: pywire.merge(M(), theirs),
        lambda theirs: pywire.diff(M(), theirs),
        lambda theirs: pywire.from_dict(M, {"me": theirs}),
        lambda theirs: pywire.set_path(M(), "me", theirs),
    ],
)
def test_the_error_for_a_message_of_googles_says_how_to_convert_it(call):
    with pytest.raises(PywireError, match=r"M of Google's .*SerializeToString") as caught:
        call(upb(M)(i=1))
    assert "another schema" not in str(caught.value)


@pytest.mark.parametrize(
    "call",
    [
        pywire.fields,
        declare,
        lambda theirs: decode(theirs, b""),
        lambda theirs: from_text(theirs, ""),
        lambda theirs: pywire.from_json(theirs, "{}"),
        lambda theirs: pywire.from_dict(theirs, {}),
        lambda theirs: pywire.Registry([theirs]),
    ],
)
def test_the_error_for_a_class_of_googles_says_how_to_load_its_schema(call):
    with pytest.raises(SchemaError, match=r"class M of Google's .*load_descriptor_set"):
        call(upb(M))


def test_the_command_line_takes_a_class_of_a_generated_module(cli, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "till.proto").write_text(
        'syntax = "proto3"; package till; import "google/protobuf/duration.proto";'
        "message Order { message Line { google.protobuf.Duration wait = 1; } }"
    )
    assert protoc(f"-I{tmp_path}", f"--python_out={tmp_path}", "till.proto").returncode == 0
    (tmp_path / "line.pb").write_bytes(b"\x0a\x02\x08\x03")
    cli("convert", "line.pb", "line.json", "-t", "till_pb2:Order.Line")
    assert "".join((tmp_path / "line.json").read_text().split()) == '{"wait":"3s"}'


def merged_by_google(target, source, paths, replace):
    target, source = (text_format.Parse(text, upb(M)()) for text in (target, source))
    field_mask_pb2.FieldMask(paths=paths).MergeMessage(source, target, replace, replace)
    return decode(M, target.SerializeToString())


FULL = 'i: 1 r: 1 sub { a: 1 } m { key: "a" value: 1 } os: "x" me { r: 1 sub { a: 1 } }'


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("path", ["i", "r", "sub", "m", "om", "me", "me.r", "me.sub"])
@pytest.mark.parametrize(
    "source", ["me {}", 'r: 2 sub { b: 2 } m { key: "b" } om {} me { r: 2 sub { b: 2 } }']
)
def test_a_mask_merges_and_replaces_as_googles_does(source, path, replace):
    target = from_text(M, FULL)
    wellknown.merge_masked(target, from_text(M, source), [path], replace=replace)
    assert target == merged_by_google(FULL, source, [path], replace)


def test_a_replaced_value_is_not_shared_with_the_source():
    target, source = M(), M(r=[1], sub=Sub(a=1))
    wellknown.merge_masked(target, source, ["r", "sub"], replace=True)
    source.r.append(2)
    source.sub.a = 2
    assert target == M(r=[1], sub=Sub(a=1))


def test_a_path_below_a_sub_message_that_the_source_lacks_is_reset_unlike_googles():
    before, paths = "me { i: 1 r: 1 }", ["me.i", "me.r"]
    target = from_text(M, before)
    assert merged_by_google(before, "", paths, True) == target
    wellknown.merge_masked(target, M(), paths, replace=True)
    assert target == M(me=M())


def test_google_merges_the_paths_before_a_bad_one():
    target = upb(M)()
    with pytest.raises(KeyError):
        field_mask_pb2.FieldMask(paths=["i", "zz"]).MergeMessage(upb(M)(i=2), target)
    assert target.i == 2


def test_a_shallow_copy_shares_sub_messages_unlike_googles():
    ours, theirs = M(sub=Sub(a=1)), upb(M)(sub={"a": 1})
    copy.copy(ours).sub.a = copy.copy(theirs).sub.a = 2
    assert (ours.sub.a, theirs.sub.a) == (2, 1)


def test_a_proto2_string_that_is_not_utf8_stays_a_str_unlike_googles():
    data = b"\x12\x01\xff"
    assert (decode(Closed, data).text, upb(Closed).FromString(data).text) == ("\udcff", b"\xff")
