"""Files that are not what they were taken for: each stops, with advice that is right."""

import gzip
import io
import zipfile
from pathlib import Path

import pytest

from pywire import decode, encode, read_stream, to_text, write_stream
from pywire.files.kinds import FRAMINGS
from pywire.schemas.tensorflow import GraphDef, NodeDef
from tests.samples import GRAPH_BYTES, PROTOS, small_graph

AS_M = "--proto", PROTOS / "small.proto", "-t", "M"
NODES = [NodeDef(name="x", op="Const"), NodeDef(name="y", op="Identity")]
NODES_TEXT = '# record 0\nname: "x"\nop: "Const"\n# record 1\nname: "y"\nop: "Identity"\n'
# A model of another framework: a number in field 1, then strings and a graph.
OTHER_MODEL = b"\x08\x03\x12\x05maker\x1a\x031.5\x3a\x07\x0a\x05\x0a\x03abc"


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a", "b")
    return file.getvalue()


def test_a_field_that_comes_twice_fits_no_type(cli):
    Path("a").write_bytes(bytes.fromhex("0a03616e6e 0a026379 12026d65"))
    Path("b").write_bytes(bytes.fromhex("0a03585858 0a026379 12026d65"))
    result = cli("diff", "a", "b")
    assert result.status == 2 and "no type fits" in result.err
    assert cli("diff", "a", "b", "--raw") == (1, b'~ 1[0]: "ann" -> "XXX"\n', "")


def test_a_wrong_type_stops_and_names_the_one_that_fits(cli):
    for name, first in (("a", NODES[0]), ("b", NodeDef(name="z", op="Const"))):
        Path(name).write_bytes(encode(GraphDef(node=[first, NodeDef(name="y", input=["x"])])))
    assert cli("diff", "a", "b", "-t", "NodeDef") == (
        2,
        b"",
        "pywire: error: a: offset 12: not a tensorflow.NodeDef: field 1 (name) comes twice, so a "
        "value would be lost; it fits tensorflow.GraphDef; pass --force to read it anyway\n",
    )


def test_a_real_model_is_not_cut_down_to_an_event(cli, shared):
    result = cli("convert", shared / "corpus/onnx_lgbm_classifier.onnx", "o.pb", "-t", "Event")
    assert result.status == 2 and "another wire type" in result.err and not Path("o.pb").exists()


def test_messages_end_to_end_are_merged_only_by_force(cli):
    newer = encode(GraphDef(node=NODES)) + b"\x22\x02\x08\x63"
    result = cli("convert", "-", stdin=GRAPH_BYTES + newer)
    assert result.status == 2 and "pass --type tensorflow.GraphDef --force" in result.err
    result = cli("convert", "-", "-t", "GraphDef", "--force", stdin=GRAPH_BYTES + newer)
    assert result.out.count("node {") == 5 and "producer: 99" in result.out


@pytest.mark.parametrize("data", [b"\x0a\1a\xa0\6\5", b"\xa0\6\5", b"HA", b"\x0a\1a\x48\1\x48\2"])
def test_data_from_a_newer_schema_passes(cli, data):
    assert cli("convert", "-", "-", "-t", "NodeDef", stdin=data) == (0, data, "")


@pytest.mark.parametrize("framing", FRAMINGS[:-1])
@pytest.mark.parametrize("words", [(), ("-t", "NodeDef")])
def test_a_stream_is_not_one_message_and_the_advice_reads_it(cli, framing, words):
    write_stream(NODES, "s", framing)
    result = cli("convert", "s", *words)
    assert result.status == 2 and result.err.endswith(f"; pass --framing {framing}\n")
    assert cli("convert", "s", *words, "--framing", framing)[:2] == (0, NODES_TEXT.encode())


@pytest.mark.parametrize("given", FRAMINGS)
@pytest.mark.parametrize("framing", FRAMINGS[:-1])
def test_a_wrong_framing_names_the_right_one(cli, framing, given):
    write_stream(NODES, "s", framing)
    result = cli("convert", "s", "-t", "NodeDef", "--framing", given)
    if given == framing:
        assert result.out == NODES_TEXT
    else:
        assert result[:2] == (2, b"") and f"pass --framing {framing}" in result.err


def test_force_takes_the_framing_as_given(cli):
    data = bytes.fromhex("00000002 0801 00000002 0802")
    assert "--framing length32" in cli("convert", "-", stdin=data).err
    result = cli("convert", "-", *AS_M, "--framing", "delimited", "--force", stdin=data)
    assert result.out.count("# record") == 8


def test_one_message_is_no_stream(cli):
    result = cli("convert", "-", "-t", "GraphDef", "--framing", "delimited", stdin=GRAPH_BYTES)
    assert result.status == 2 and "leave out --framing" in result.err


@pytest.mark.parametrize("data", ["00000002 0801 00000002 08", "00000003 0a0161"])
def test_no_framing_is_suggested_that_leaves_a_rest_or_does_not_fit(cli, data):
    result = cli("convert", "-", *AS_M, stdin=bytes.fromhex(data))
    assert result.status == 2 and "--framing" not in result.err


def test_a_misfit_in_a_late_record_stops_the_stream(cli):
    write_stream([*NODES * 20, b"\x0a\1a\x0a\1b"], "s.tfrecord")
    result = cli("convert", "s.tfrecord", "out.jsonl")
    assert result.status == 2 and "record 40, offset " in result.err and "twice" in result.err


@pytest.mark.parametrize(
    "name", ["train.record", "a.tfrec", "train-00000-of-00002", "a.json", "a.gz"]
)
def test_a_checksum_proves_a_tfrecord_under_any_name(cli, name):
    write_stream(NODES, "s", "tfrecord")
    Path(name).write_bytes((gzip.compress if name == "a.gz" else bytes)(Path("s").read_bytes()))
    assert cli("convert", name).out == NODES_TEXT
    assert list(read_stream(NodeDef, name)) == NODES


@pytest.mark.parametrize("name", ["data.tfrecord.stats.pb", "data.tfrecord"])
def test_a_name_alone_makes_no_tfrecord(cli, name):
    Path(name).write_bytes(GRAPH_BYTES)
    assert cli("convert", name).out == to_text(small_graph())


def test_a_tfrecord_with_a_bad_first_header_is_called_corrupt(cli):
    write_stream(NODES, "a.tfrecord")
    Path("a.tfrecord").write_bytes(b"\x0b" + Path("a.tfrecord").read_bytes()[1:])
    assert "record 0, offset 0: corrupt" in cli("convert", "a.tfrecord").err


@pytest.mark.parametrize("name", ["a.pbtxt", "a.json"])
def test_binary_under_a_name_for_text_is_named(cli, name):
    Path(name).write_bytes(GRAPH_BYTES)
    assert "seems to be binary" in cli("convert", name).err
    assert cli("convert", name, "--from", "binary").out == to_text(small_graph())


def test_binary_never_passes_for_a_comment(cli):
    Path("a.pbtxt").write_bytes(encode(NodeDef(name="x" * 35, op="Const")))
    assert "seems to be binary" in cli("convert", "a.pbtxt", "-t", "NodeDef").err


@pytest.mark.parametrize("words", ["explain -", "convert - --raw", "diff - other --raw"])
@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (b'name: "a"\n', "the text format"),
        (b"i: 12345\n", "the text format"),
        (b'{"a": 1}', "JSON"),
    ],
)
def test_text_is_not_taken_apart_as_binary(cli, words, text, kind):
    Path("other").touch()
    result = cli(*words.split(), stdin=text)
    assert result[:2] == (2, b"") and f"seems to be {kind}, not binary" in result.err
    assert "--from text" not in result.err and "--from json" not in result.err


def test_force_explains_any_bytes(cli):
    assert "13:I64" in cli("explain", "-", "--force", stdin=b"i: 12345\n").out


def test_a_forgotten_brace_is_not_blamed_on_a_name(cli):
    result = cli("convert", "-", stdin=b'node {\n  name: "a"\nnode {\n  name: "b"\n}\n')
    assert result.status == 2 and "--ignore-unknown" not in result.err and "}" in result.err


@pytest.mark.parametrize("words", ["convert -", "convert - -t GraphDef", "explain -", "tf nodes -"])
@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"\x1c\0\0\0TFL3\x14\0", "TFLite"),
        (b"\x89HDF\r\n\x1a\n\0", "HDF5"),
        (zipped(), "zip"),
        (bytes.fromhex("28b52ffd 2002 110000 0801"), "zstd"),
        (b"<!DOCTYPE html>\n<html>", "HTML"),
        (bytes.fromhex("00 0000002a 00 0801"), "id 42; drop the first 6 bytes with --skip-bytes 6"),
        (bytes.fromhex("00 00000007 040200 0801"), "schema id 7; drop the first 8 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_protobuf_is_named(cli, words, data, name):
    result = cli(*words.split(), stdin=data)
    assert result[:2] == (2, b"") and name in result.err


def test_an_empty_file_is_named(cli):
    assert "empty" in cli("convert", "-").err


def test_a_message_of_another_schema_gets_one_short_line(cli):
    assert cli("convert", "-", stdin=OTHER_MODEL).err == (
        "pywire: error: standard input: no type fits; give its schema with --proto and --type, "
        "or pass --raw to use no schema\n"
    )


def test_no_real_file_of_another_schema_is_taken_for_a_bundled_type(cli, shared):
    patterns = "onnx_*", "gtfs_*", "mvt_*", "sentencepiece_*"
    for path in (path for pattern in patterns for path in shared.glob(f"corpus/{pattern}")):
        result = cli("convert", path)
        assert result.status == 2 and "no type fits; give its schema" in result.err


def test_a_guessed_type_does_not_hide_a_zero(cli):
    Path("a").write_bytes(b"\x0a\1a\x12\1b")
    Path("b").write_bytes(b"\x0a\1a\x12\1b\x22\0")
    assert cli("diff", "a", "b").status == 2
    assert cli("diff", "a", "b", "-t", "NodeDef").status == 0


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("GraphDef", "22020801 22021002", "2204 0801 1002"),
        ("GraphDef", "22020801 220410021800", "220408011002 22021800"),
        ("TensorProto", "3a028100", "3a0101"),
        ("NodeDef", "0a0161 a00605", "0a0161 2200 a00605"),
    ],
)
def test_a_given_type_that_is_in_doubt_hides_no_difference(cli, name, old, new):
    Path("a").write_bytes(bytes.fromhex(old))
    Path("b").write_bytes(bytes.fromhex(new))
    result = cli("diff", "a", "b", "-t", name)
    assert result.status == 2 and f"--type tensorflow.{name} --force" in result.err
    assert cli("diff", "a", "b", "-t", name, "--force").status == 0
    assert cli("diff", "b", "b", "-t", name).status == 0


@pytest.mark.parametrize("data", ["1800", "22020801 22021002", "a00605 2203 188100"])
def test_binary_is_copied_as_it_is_unless_a_change_is_asked_for(cli, data):
    data = bytes.fromhex(data)
    words = "convert", "-", "-", "-t", "GraphDef"
    assert cli(*words, stdin=data).data == data
    assert cli(*words, "--to", "hex", stdin=data).out == data.hex() + "\n"
    for option in ("--deterministic", "--force"):
        assert cli(*words, option, stdin=data).data == encode(decode(GraphDef, data)) != data


@pytest.mark.parametrize("data", ["0800 120161", "120161 1801 1802", "120161 1a00"])
def test_a_given_schema_is_recognised_as_any_encoder_writes_it(cli, data):
    fields = "int32 id = 1; string name = 2; repeated int32 values = 3;"
    Path("p.proto").write_text(f'syntax = "proto3"; message P {{ {fields} }}')
    result = cli("convert", "-", "--proto", "p.proto", stdin=bytes.fromhex(data))
    assert result.status == 0 and 'name: "a"' in result.out


def test_a_schema_that_was_given_is_not_asked_for(cli):
    result = cli("convert", "-", *AS_M[:2], stdin=b"\xa0\x06\x05")
    assert result.status == 2 and "no type fits; name its type with --type" in result.err


@pytest.mark.parametrize(("framing", "count"), [("delimited", 5), ("length32", 5), ("grpc", 4)])
def test_empty_records_are_read_in_the_framing_given(cli, framing, count):
    write_stream([NodeDef()] * count, "a.bin", framing)
    result = cli("convert", "a.bin", "-t", "NodeDef", "--framing", framing)
    assert result.status == 0 and result.out.count("# record") == count


def test_a_string_in_data_of_a_newer_schema_is_not_taken_for_another_format(cli):
    data = encode(NodeDef(name="<html>abcd", unknown_fields=b"\xa0\x06\x05"))
    assert "<html>abcd" in cli("convert", "-", "-t", "NodeDef", stdin=data).out


def test_binary_that_starts_like_text_is_not_replaced_by_text(cli):
    Path("out.pb").write_bytes(b"B0https://example.com/" + b"a" * 28)
    assert cli("convert", "-", "out.pb", stdin=GRAPH_BYTES).status == 0
    assert Path("out.pb").read_bytes() == GRAPH_BYTES


def test_a_misfit_is_named_before_the_fault_that_it_leads_to(cli):
    words, data = ("convert", "-", "-t", "SavedModel"), b"\x0a\x00\x12\x01\xff"
    result = cli(*words, stdin=data)
    assert "another wire type" in result.err and "--force" not in result.err
    assert "offset 4" in cli(*words, "--force", stdin=data).err


def test_prose_is_not_explained_letter_by_letter(cli):
    result = cli("explain", "-", stdin=b"hello world\n")
    assert result[:2] == (2, b"") and "plain text" in result.err
