import gzip
import json
import os
from itertools import pairwise
from pathlib import Path

import pytest

from pywire import decode, encode, full_name, read_stream, to_json, to_text, write_stream
from pywire.schemas.tensorflow import Example, Feature, Features, GraphDef, Int64List
from tests.samples import GRAPH_BYTES, PROTOS, corpus, small_graph

AS_M = "--proto", PROTOS / "small.proto", "-t", "M"
EXAMPLES = [
    Example(features=Features(feature={"n": Feature(int64_list=Int64List(value=[n]))}))
    for n in range(3)
]


def test_a_graph_is_recognised_and_printed(cli):
    result = cli("convert", "-", stdin=GRAPH_BYTES)
    assert result == (
        0,
        to_text(small_graph()).encode(),
        "pywire: reading standard input as tensorflow.GraphDef\n",
    )


def test_every_format_leads_to_every_other(cli):
    Path("a.pb").write_bytes(GRAPH_BYTES)
    names = ["a.pb", "b.pbtxt", "c.json", "d.PBTXT.gz", "e.bin", "f.json.gz", "g.pb"]
    for source, target in pairwise(names):
        assert cli("convert", source, target).status == 0
    assert decode(GraphDef, Path("g.pb").read_bytes()) == small_graph()


@pytest.mark.parametrize(
    ("words", "stdin", "expected"),
    [
        (["-"], "30020801", "30020801"),
        (["-", "--deterministic"], "30020801", "08013002"),
        (["-"], "0801a00105", "0801a00105"),
        (["-", "--drop-unknown"], "0801a00105", "0801"),
        ([], gzip.compress(b"\x08\1").hex(), b"i: 1\n".hex()),
        (["--framing", "grpc"], "00000000020801", b"# record 0\ni: 1\n".hex()),
        (["-", "--ignore-unknown"], b"i: 1 new: 2".hex(), "0801"),
        ([], "", ""),
    ],
)
def test_options_have_their_effect(cli, words, stdin, expected):
    assert cli("convert", "-", *words, *AS_M, stdin=bytes.fromhex(stdin)) == (
        0,
        bytes.fromhex(expected),
        "",
    )


@pytest.mark.parametrize(
    "name",
    [
        "GraphDef",
        "tensorflow.GraphDef",
        ".tensorflow.GraphDef",
        "pywire.schemas.tensorflow:GraphDef",
    ],
)
def test_a_type_has_several_names(cli, name):
    assert cli("convert", "-", "-t", name, stdin=b"\x18\1") == (0, b"version: 1\n", "")


def test_a_header_names_the_type(cli):
    text = b"\xef\xbb\xbf# proto-file: x.proto\r\n# proto-message: VersionDef\r\nproducer: 1\r\n"
    assert cli("convert", "-", stdin=text) == (0, b"producer: 1\n", "")


@pytest.mark.parametrize(
    ("words", "stdin", "reason"),
    [
        (
            ["-t", "GraphDef"],
            bytes.fromhex("0801120d120b0a090a016112044e6f4f70"),
            "fits tensorflow.SavedModel",
        ),
        (["-t", "OpList"], to_text(small_graph()).encode(), "fits tensorflow.GraphDef"),
        (["-t", "NodeDef"], b'name: "a" future { x: 1 }', "--ignore-unknown"),
        ([], b'node { nmae: "a" }', "did you mean 'name'"),
        ([], GRAPH_BYTES[:-20], "node[2]: "),
        ([], b"\x08\1", "--type"),
        ([], b"\x0a\3\x0a\1a", "equally"),
        ([], b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ([*AS_M], bytes.fromhex("00000000020801"), "--framing grpc"),
        ([*AS_M, "--to", "json"], b"\xa0\1\5", "--drop-unknown"),
        (["-t", "ListValue"], b"", "could mean"),
        (["-t", "GrahpDef"], b"", "did you mean 'GraphDef'"),
        (["-t", "nowhere:A"], b"", "no such file or module"),
        (["--proto", "gone.proto"], b"", "gone.proto: No such file"),
        (["-t", "NodeDef"], b'"\x1b[2J\x9b"'.replace(b"\x9b", b"\xc2\x9b"), "offset"),
    ],
)
def test_bad_input_gives_one_message_and_leaves_the_output_alone(cli, words, stdin, reason):
    Path("out").write_text("old")
    status, out, err = cli("convert", "-", "out", *words, stdin=stdin)
    assert (status, out) == (2, b"") and reason in err and err.count("pywire:") == 1
    assert (os.listdir(), Path("out").read_text()) == (["out"], "old")


def test_raw_needs_no_schema(cli):
    assert cli("convert", "-", "--raw", stdin=b"\x0a\2hi") == (0, b"1 {\n  13: 105\n}\n", "")


@pytest.mark.parametrize("middle", ["b.json", "b.jsonl.gz", "b.pbtxt"])
def test_a_stream_goes_through_text_or_json_and_back(cli, middle):
    write_stream([*EXAMPLES, Example()], "a.tfrecord")
    assert cli("convert", "a.tfrecord", middle).status == 0
    assert cli("convert", middle, "c.tfrecord").status == 0
    assert Path("c.tfrecord").read_bytes() == Path("a.tfrecord").read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_records_are_one_a_line_and_read_back_however_saved(cli, encoding):
    write_stream(EXAMPLES, "a.tfrecord")
    lines = cli("convert", "a.tfrecord", "--to", "json").out
    assert [list(json.loads(line)) for line in lines.splitlines()] == [["features"]] * 3
    cli(
        "convert",
        "-",
        "b",
        "--framing",
        "grpc",
        stdin=lines.replace("\n", "\r\n\r\n").encode(encoding),
    )
    assert list(read_stream(Example, "b", "grpc")) == EXAMPLES


def test_one_framing_converts_to_another(cli):
    write_stream(EXAMPLES, "a.tfrecord")
    cli("convert", "a.tfrecord", "b", "--framing", "delimited")
    assert list(read_stream(Example, "b", "delimited")) == EXAMPLES
    cli("convert", "b", "c.tfrecord", "--framing", "delimited")
    assert list(read_stream(Example, "c.tfrecord")) == EXAMPLES


def test_good_records_are_printed_before_a_cut_one(cli):
    write_stream(EXAMPLES, "a.tfrecord")
    Path("a.tfrecord").write_bytes(Path("a.tfrecord").read_bytes()[:-1])
    status, out, err = cli("convert", "a.tfrecord", "--to", "json")
    assert (status, out.count(b"\n")) == (2, 2) and "a.tfrecord: record 2, offset " in err


def test_a_slip_in_a_json_record_has_its_line_in_the_file(cli):
    result = cli("convert", "-", "--framing", "grpc", *AS_M, stdin=b'{"i": 1}\n\n{"i": x}\n')
    assert result.status == 2 and "record 1, 3:7" in result.err


def test_every_real_file_is_recognised(cli, shared):
    for path, cls in corpus(shared, ""):
        assert cli("convert", path, "out") == (
            0,
            b"",
            f"pywire: reading {path} as {full_name(cls)}\n",
        )


def test_the_op_list_converts_to_its_published_text(cli, shared):
    result = cli("convert", shared / "corpus/oplist_java_2021-04.pb", "--drop-unknown")
    is_same = result.data == (shared / "corpus/oplist_java_2021-04.pbtxt").read_bytes()
    assert is_same


def test_a_missing_required_field_is_written_only_on_request(cli):
    words = "convert", "-", "-", "--proto", PROTOS / "closed.proto", "-t", "Strict"
    assert "id: a required field" in cli(*words).err
    assert cli(*words, "--partial") == (0, encode(Example()), "")


def test_options_may_stand_between_the_names(cli):
    assert (
        cli("convert", "-", "--to", "json", *AS_M, "-", stdin=b"\x08\1").out == '{\n  "i": 1\n}\n'
    )


def test_drop_unknown_reaches_into_an_any(cli):
    text = b'any { type_url: "x/open.All" value: "\\010\\001\\270\\076\\001" }'
    words = "convert", "-", "--proto", PROTOS / "open.proto", "-t", "Known", "--to", "json"
    assert cli(*words, stdin=text).status == 2
    assert json.loads(cli(*words, "--drop-unknown", stdin=text).out)["any"]["oneInt32"] == 1


def test_a_faulty_early_record_does_not_hide_the_type(cli):
    lines = [to_json(example) for example in EXAMPLES] + ['{"features": ']
    Path("a.jsonl").write_text("\n".join(lines))
    result = cli("convert", "a.jsonl")
    assert (result.status, result.out.count("# record")) == (2, 3) and "record 3, 4:" in result.err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", to_json(EXAMPLES[0], indent=2)),
        ("a.txtpb", "# proto-message: Example\n" + to_text(EXAMPLES[0])),
    ],
)
def test_one_message_in_text_or_json_becomes_one_record(cli, name, text):
    Path(name).write_text(text)
    assert cli("convert", name, "b.tfrecord").status == 0
    assert list(read_stream(Example, "b.tfrecord")) == EXAMPLES[:1]


@pytest.mark.parametrize("words", ["convert - --raw", "explain -", "convert -"])
def test_every_reader_names_a_frame_that_was_left_on(cli, words):
    assert "--framing grpc" in cli(*words.split(), stdin=bytes.fromhex("00000000020801")).err


def test_damage_with_no_sign_of_a_type_is_blamed_on_none(cli):
    assert cli("convert", "-", stdin=b"\0\1\2").err.endswith(
        "it is damaged, or it is not protobuf\n"
    )


def test_a_name_that_ends_in_a_slash_is_no_file(cli):
    assert (cli("convert", "-", "new/", stdin=GRAPH_BYTES).status, os.listdir()) == (2, [])
