import gzip
import io
import os
import tempfile
import tracemalloc
import zlib

import pytest

from pywire import (
    DecodeError,
    EncodeError,
    ParseError,
    PywireError,
    dump,
    encode,
    load,
    to_json,
    to_text,
    write_stream,
)
from pywire.schemas.tensorflow import GraphDef, NodeDef, SavedModel
from tests.samples import GRAPH_BYTES, M, small_graph


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("g.pb", GRAPH_BYTES[:4]),
        ("g", GRAPH_BYTES[:4]),
        ("g.pbtxt", b"node {"),
        ("G.TextProto", b"node {"),
        ("g.JSON", b"{"),
        ("g.json.GZ", b"\x1f\x8b"),
        ("g.pb.zlib", b"\x78"),
    ],
)
def test_the_name_chooses_the_format(tmp_path, name, start):
    dump(small_graph(), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert load(GraphDef, tmp_path / name) == small_graph()


@pytest.mark.parametrize("write", [to_text, lambda message: to_json(message, indent=1)])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_any_other_name_leaves_it_to_the_content(tmp_path, write, encoding, pack):
    text = "\n" + write(small_graph())
    (tmp_path / "g.pb").write_bytes(pack(text.replace("\n", "\r\n").encode(encoding)))
    assert load(GraphDef, tmp_path / "g.pb") == small_graph()


@pytest.mark.parametrize("name", ["abcdefghi", "#abcdefghi", " " * 32, "{" * 123, "x" * 35])
def test_binary_that_is_all_printable_is_still_binary(tmp_path, name):
    dump(NodeDef(name=name), tmp_path / "n.pb")
    assert load(NodeDef, tmp_path / "n.pb") == NodeDef(name=name)


def test_content_that_reads_both_ways_is_not_guessed(tmp_path):
    (tmp_path / "n.pb").write_bytes(b'\n\nop: "abc"\n')
    with pytest.raises(PywireError, match="both as binary and as text"):
        load(NodeDef, tmp_path / "n.pb")
    assert load(NodeDef, tmp_path / "n.pb", format="text") == NodeDef(op="abc")


def test_a_slip_in_text_named_pb_is_reported_as_text(tmp_path):
    (tmp_path / "n.pb").write_text('nmae: "a"')
    with pytest.raises(ParseError, match="did you mean"):
        load(NodeDef, tmp_path / "n.pb")


def test_a_directory_stands_for_its_saved_model(tmp_path):
    with pytest.raises(IsADirectoryError, match=r"no saved_model\.pb"):
        load(SavedModel, tmp_path)
    dump(SavedModel(saved_model_schema_version=1), tmp_path / "Saved_Model.PB")
    assert load(SavedModel, tmp_path).saved_model_schema_version == 1


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n", "git lfs pull"),
        (bytes.fromhex("00000000020801"), "--framing grpc"),
        (bytes.fromhex("020801 020802"), "--framing delimited"),
        (bytes.fromhex("000000000000000029039807d8ea82a2"), "--framing tfrecord"),
        (b'{"i": 1}\n{"i": 2}\n', "JSON records"),
        (b"# reviewed\n\n# record 0\nr: 1\n# record 1\nr: 2\n", "text records"),
        (b"# record 0\nr: 1\n# record 1\nr: 2\n", "text records"),
        (gzip.compress(b"\x08\1")[:-3], "cut short"),
    ],
)
def test_a_file_that_is_something_else_is_named(tmp_path, content, reason):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(DecodeError, match=reason):
        load(M, tmp_path / "m")


def test_a_gzip_bomb_is_refused_at_the_limit(tmp_path):
    member = gzip.compress(bytes(10**7))
    (tmp_path / "bomb").write_bytes(member * 30)
    tracemalloc.start()
    with pytest.raises(DecodeError, match="max_size"):
        load(M, tmp_path / "bomb", max_size=10**6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7


def test_json_takes_no_unknown_fields_unless_they_are_dropped(tmp_path):
    path, message = tmp_path / "m.json", M(me=M(unknown_fields=b"\xa0\1\5"))
    path.write_text("old")
    with pytest.raises(EncodeError, match=r"^me: .*field 20.*drop_unknown"):
        dump(message, path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["m.json"])
    dump(message, path, drop_unknown=True)
    assert load(M, path) == M(me=M()) and message.me.unknown_fields


def test_replacing_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    dump(M(i=1), link)
    assert link.is_symlink() and real.read_bytes() == encode(M(i=1))
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_message_that_starts_like_zlib_is_no_zlib(tmp_path):
    assert zlib.compress(b"", 1)[:2] == encode(M(p=1))
    dump(M(p=1), tmp_path / "m.pb")
    assert load(M, tmp_path / "m.pb") == M(p=1)


def test_binary_that_looks_like_a_comment_is_never_an_empty_message(tmp_path):
    message = NodeDef(name="x" * 35, unknown_fields=b"HA")
    dump(message, tmp_path / "n.pb")
    assert load(NodeDef, tmp_path / "n.pb") == message
    (tmp_path / "n.pb").write_bytes(encode(message)[:20])
    with pytest.raises(DecodeError, match="35 bytes declared"):
        load(NodeDef, tmp_path / "n.pb")


def test_zeros_after_gzip_are_padding(tmp_path):
    (tmp_path / "m").write_bytes(gzip.compress(b"\x08\1") + bytes(512))
    assert load(M, tmp_path / "m") == M(i=1)


def test_a_misfit_is_loaded_only_by_force():
    with pytest.raises(
        DecodeError, match=r"field 1 .* another wire type.*fits tensorflow.GraphDef"
    ):
        load(SavedModel, io.BytesIO(GRAPH_BYTES))
    with pytest.raises(DecodeError, match="force=True"):
        load(M, io.BytesIO(b"\x08\1\x08\2"))
    assert load(M, io.BytesIO(b"\x08\1\x08\2"), force=True) == M(i=2)


@pytest.mark.parametrize("names", [("x", "y"), ("some_node", "next_node")])
def test_a_stream_is_not_loaded_as_its_last_record(tmp_path, names):
    ops = ("Const", "Identity") if names[0] == "x" else ("", "")
    nodes = [NodeDef(name=name, op=op) for name, op in zip(names, ops, strict=True)]
    write_stream(nodes, tmp_path / "s", "delimited")
    with pytest.raises(DecodeError, match='framing="delimited"'):
        load(NodeDef, tmp_path / "s")


@pytest.mark.parametrize(
    ("opener", "mode", "name", "start"),
    [
        (open, "b", "g.pb", GRAPH_BYTES[:4]),
        (open, "b", "g.json", b"{"),
        (open, "t", "g", b"node {"),
        (gzip.open, "b", "g.pbtxt.gz", b"node {"),
    ],
)
def test_an_open_file_serves_as_a_path_does_and_stays_open(tmp_path, opener, mode, name, start):
    with opener(tmp_path / name, "w" + mode) as file:
        dump(small_graph(), file)
        assert not file.closed
    with opener(tmp_path / name, "rb") as file:
        assert file.read().startswith(start)
    with opener(tmp_path / name, "r" + mode) as file:
        assert load(GraphDef, file) == small_graph() and not file.closed


@pytest.mark.parametrize(("name", "start"), [(None, b"\x08\2"), ("saved_model.pbtxt", b"saved_")])
def test_a_directory_takes_a_saved_model_and_nothing_else(tmp_path, name, start):
    if name:
        (tmp_path / name).touch()
    dump(SavedModel(saved_model_schema_version=2), tmp_path)
    with pytest.raises(IsADirectoryError, match="only a SavedModel"):
        dump(small_graph(), tmp_path)
    (written,) = tmp_path.iterdir()
    assert written.name == (name or "saved_model.pb") and written.read_bytes().startswith(start)


def test_zlib_is_proved_by_its_checksum_under_any_name():
    assert load(GraphDef, io.BytesIO(zlib.compress(GRAPH_BYTES))) == small_graph()


@pytest.mark.parametrize("make", [tempfile.NamedTemporaryFile, tempfile.SpooledTemporaryFile])
@pytest.mark.parametrize("mode", ["w+", "w+b"])
def test_a_temporary_file_works_in_either_mode(make, mode):
    with make(mode=mode) as file:
        dump(small_graph(), file)
        file.seek(0)
        assert load(GraphDef, file) == small_graph()


def test_binary_is_not_read_through_text_mode(tmp_path):
    dump(NodeDef(name="a\rb"), tmp_path / "a.pb")
    with open(tmp_path / "a.pb") as file, pytest.raises(DecodeError, match="binary mode"):
        load(NodeDef, file)


def test_only_a_message_is_dumped(tmp_path):
    with pytest.raises(PywireError):
        dump(b"abc", tmp_path / "a.pbtxt")
