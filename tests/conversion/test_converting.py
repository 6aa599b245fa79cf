"""`pywire.convert` and `pywire.guess_type`, and the options that the command hands to them."""

import gzip
import io
import json
import tracemalloc
from pathlib import Path

import pytest

import pywire
from pywire import (
    DecodeError,
    PywireError,
    convert,
    decode,
    dump,
    encode,
    frame,
    guess_type,
    load,
    read_stream,
    to_text,
    wellknown,
    write_stream,
)
from pywire.files.raw_bytes import chunks
from pywire.schemas.google import FileDescriptorSet
from pywire.schemas.tensorflow import (
    AttrValue,
    Example,
    FeatureList,
    FeatureLists,
    GraphDef,
    NodeDef,
    OpDef,
    SequenceExample,
    TensorProto,
)
from pywire.tensorflow import to_example
from tests.samples import GRAPH_BYTES, PROTOS, M, small_graph

AS_M = "--proto", PROTOS / "small.proto", "-t", "M"
NODES = [NodeDef(name=name, op="Const") for name in "abc"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_the_function_writes_what_the_command_writes(cli):
    Path("g.pb").write_bytes(GRAPH_BYTES)
    guesses = []
    convert(Path("g.pb"), "a.json", proto_names=True, on_guess=lambda *guess: guesses.append(guess))
    cli("convert", "g.pb", "b.json", "--proto-names")
    assert Path("a.json").read_text() == Path("b.json").read_text()
    assert guesses == [("g.pb", GraphDef)]


def test_the_function_takes_open_files_and_prints_by_default(capsys):
    convert(io.StringIO("i: 1"), binary := io.BytesIO(), "M", proto=PROTOS / "small.proto")
    convert(io.BytesIO(binary.getvalue()), text := io.StringIO(), M)
    convert(io.BytesIO(b"0801"), from_="hex", raw=True)
    assert (binary.getvalue(), text.getvalue()) == (b"\x08\1", "i: 1\n")
    assert capsys.readouterr().out == "1: 1\n"


def test_advice_names_the_keywords_of_the_function_that_was_called():
    with pytest.raises(DecodeError, match=r'pass from_="hex"$'):
        convert(io.BytesIO(b"08 96 01"), io.BytesIO(), M)
    with pytest.raises(DecodeError, match=r'pass format="hex"$'):
        load(M, io.BytesIO(b"08 96 01"))
    with pytest.raises(DecodeError, match=r"no type fits$"):
        guess_type(io.BytesIO(b"\x08\1"))


def test_several_inputs_become_one_stream(cli):
    write_stream(NODES[:2], "a-0.tfrecord.gz")
    Path("a-1.tfrecord").touch()
    dump(NODES[2], "a-2.json")
    assert cli("convert", "a-*", "-o", "all.tfrecord").status == 0
    assert list(read_stream(NodeDef, "all.tfrecord")) == NODES
    assert list(read_stream(NodeDef, ["a-[01]*", Path("all.tfrecord")])) == NODES[:2] + NODES
    printed = cli("convert", "all.tfrecord", "all.tfrecord", "-o", "-", "--to", "text").out
    assert printed.count("# record") == 6 and "# record 5\n" in printed
    convert(["a-*", "all.tfrecord"], "all.parquet", limit=4)
    convert(["all.parquet", "a-2.json"], "back.tfrecord")
    assert list(read_stream(NodeDef, "back.tfrecord")) == [*NODES, NODES[0], NODES[2]]


def test_an_error_names_the_file_that_it_is_in():
    write_stream(NODES, "a.tfrecord")
    write_stream([NODES[0], b"\x0a\5"], "b.tfrecord")
    for read in (
        lambda: list(read_stream(NodeDef, "*.tfrecord")),
        lambda: convert("*.tfrecord", "out.jsonl"),
    ):
        with pytest.raises(DecodeError) as caught:
            read()
        assert (caught.value.file, caught.value.record) == ("b.tfrecord", 1)
    Path("0.tfrecord").write_bytes(Path("a.tfrecord").read_bytes()[:14])
    with pytest.raises(DecodeError, match=r"^0\.tfrecord: record 0.*cut short"):
        convert(["0.tfrecord", "a.tfrecord"], "out.parquet")
    with pytest.raises(FileNotFoundError):
        next(read_stream(NodeDef, "none-*"))


@pytest.mark.parametrize(
    "content", [b"\x0a\5", b"nmae: 1", b"08 96 01", gzip.compress(b"")[:-2], b"\x08\1" * 99]
)
def test_every_error_of_load_has_its_file(content):
    Path("m").write_bytes(content)
    with pytest.raises(PywireError) as caught:
        load(NodeDef, Path("m"), max_size=100)
    assert caught.value.file == "m"


def test_a_limit_stops_before_later_damage(cli):
    write_stream([*NODES, b"\xff"], "a.tfrecord")
    result = cli("convert", "a.tfrecord", "--limit", 2)
    assert (result.status, result.out.count("# record")) == (0, 2)
    assert cli("convert", "a.tfrecord", "--limit", 0)[:2] == (0, b"")


@pytest.mark.parametrize("words", [("-t", "NodeDef"), ("--raw",)])
def test_a_record_keeps_its_number_after_a_skipped_one(cli, words):
    write_stream([NODES[0], b"\x0a\5", NODES[2]], "a.tfrecord")
    result = cli("convert", "a.tfrecord", "--skip-damaged", *words)
    assert [line for line in result.out.split("\n") if "#" in line] == ["# record 0", "# record 2"]


def test_skipping_with_no_callback_warns():
    write_stream([b"\x0a\5", NODES[2]], "a.tfrecord")
    with pytest.warns(UserWarning, match="skipped: a.tfrecord: record 0"):
        convert("a.tfrecord", "b.tfrecord", NodeDef, skip_damaged=True)
    assert list(read_stream(NodeDef, "b.tfrecord")) == NODES[2:]


def test_the_options_for_json_have_their_effect_and_need_json(cli):
    data = encode(OpDef.ArgDef(type=1, type_attr="T"))
    words = "convert", "-", "-t", "OpDef.ArgDef"
    options = "--include-defaults", "--proto-names", "--enum-numbers"
    found = json.loads(cli(*words, *options, "--to", "json", stdin=data).out)
    assert (found["type"], found["type_attr"], found["name"]) == (1, "T", "")
    assert "pass --to json" in cli(*words, options[0], stdin=data).err


def test_a_kubernetes_envelope_is_named_and_skipped(cli):
    data = bytes.fromhex("6b387300 0a09 0a027631 1203506f64")
    for words in (["convert"], ["convert", "--raw"], ["explain"]):
        error = cli(*words, "-", stdin=data).err
        assert "Kubernetes" in error and "--skip-bytes 4" in error
    assert '2: "Pod"' in cli("convert", "-", "--raw", "--skip-bytes", 4, stdin=data).out
    assert load(GraphDef, io.BytesIO(data), skip_bytes=4).node == [NodeDef(name="v1", op="Pod")]
    with pytest.raises(DecodeError, match=r"^offset 5, node\[0\]: 9 bytes declared"):
        load(GraphDef, io.BytesIO(data[:-1]), skip_bytes=4)
    with pytest.raises(DecodeError, match="a header of 4 bytes to skip, found 3"):
        load(GraphDef, io.BytesIO(data[:3]), skip_bytes=4)


def test_a_header_is_skipped_before_each_record(cli):
    data = b"".join(frame(b"\0\0\0\0\7\0" + encode(node), "delimited") for node in NODES)
    words = "convert", "-", "--framing", "delimited"
    for more in ((), ("-t", "NodeDef")):
        assert "--skip-bytes 6" in cli(*words, *more, stdin=data).err
        assert cli(*words, *more, "--skip-bytes", 6, stdin=data).out.count("Const") == 3


def test_a_little_endian_length_is_named_and_read(cli):
    data = bytes.fromhex("03000000 089601 02000000 0807")
    for words in ((), ("--framing", "length32")):
        assert "pass --framing length32le" in cli("convert", "-", *AS_M, *words, stdin=data).err
    with pytest.raises(DecodeError, match='if the length is 3, pass framing="length32le"'):
        list(read_stream(M, io.BytesIO(data), "length32"))
    assert list(read_stream(M, io.BytesIO(data), "length32le")) == [M(i=150), M(i=7)]


@pytest.mark.parametrize("name", ["set.pb", "set.txtpb", "set.json"])
def test_a_descriptor_set_is_recognised(name):
    registry = pywire.load_proto(PROTOS / "open.proto")
    dump(pywire.to_descriptor_set(registry["open.All"]), name)
    assert guess_type(name) is FileDescriptorSet


def test_a_sound_file_is_not_called_damaged_on_a_guess(cli):
    nearly_a_graph = GRAPH_BYTES + b"\x0a\x03\x2a\x01\xff"
    error = cli("convert", "-", stdin=nearly_a_graph).err
    assert "no type fits" in error and "--proto" in error and "damaged" not in error


def test_the_type_of_a_stream_or_of_a_given_schema_is_guessed():
    write_stream([to_example({"n": 1})], "a.tfrecord")
    write_stream(NODES, "b", "grpc")
    assert (guess_type("a.tfrecord"), guess_type("b", framing="grpc")) == (Example, NodeDef)
    registry = pywire.load_proto(PROTOS / "small.proto")
    assert guess_type(io.BytesIO(encode(M(i=1, s="a"))), registry) is registry["M"]
    with pytest.raises(DecodeError, match=r"tensorflow.GraphDef, .*tensorflow.OpList.* equally"):
        guess_type(io.BytesIO(b"\x0a\3\x0a\1a"))


@pytest.mark.parametrize("command", ["explain", "disassemble"])
def test_a_schema_with_no_type_is_used_by_the_lab(cli, command):
    Path("p.proto").write_text('syntax = "proto3"; message P { int32 id = 1; string city = 2; }')
    for words, data in (((), b"\x08\1\x12\1a"), (("--framing", "delimited"), b"\5\x08\1\x12\1a")):
        assert "city" in cli(command, "-", "--proto", "p.proto", *words, stdin=data).out


@pytest.mark.parametrize("output", ["a.parquet", "a.jsonl"])
def test_late_sequences_name_their_type_and_not_the_way_to_lose_them(cli, output):
    context = to_example({"n": 1}).features
    lists = FeatureLists(feature_list={"s": FeatureList(feature=[context.feature["n"]])})
    late = SequenceExample(context=context, feature_lists=lists)
    write_stream([SequenceExample(context=context)] * 26 + [late], "a.tfrecord")
    error = cli("convert", "a.tfrecord", output).err
    assert "record 26" in error and "-t SequenceExample" in error and "drop" not in error
    assert cli("convert", "a.tfrecord", output, "-t", "SequenceExample").status == 0


def test_dump_expands_an_any_with_its_registry_and_keeps_json_lines_to_one():
    dump(wellknown.pack(M(i=1)), "a.pbtxt", registry=pywire.Registry([M]))
    assert Path("a.pbtxt").read_text() == "[type.googleapis.com/M] {\n  i: 1\n}\n"
    dump(small_graph(), "g.jsonl")
    assert Path("g.jsonl").read_text().count("\n") == 1
    assert to_text(load(GraphDef, "g.jsonl")) == to_text(small_graph())


@pytest.mark.parametrize(
    ("cls", "before", "after"),
    [
        (NodeDef, "1a0161 0a0162 1a0163", "1a0161 1a0163 0a0162"),
        (TensorProto, "3801 3802", "3a020102"),
        (AttrValue, "a00605 1801", "1801 a00605"),
    ],
)
def test_unusual_bytes_keep_their_content_and_only_convert_keeps_the_bytes(cls, before, after):
    data = bytes.fromhex(before)
    assert encode(decode(cls, data)) == bytes.fromhex(after)
    convert(io.BytesIO(data), copy := io.BytesIO(), cls)
    assert copy.getvalue() == data


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (b"", "convert a.gz --raw"),
        (b"", "explain a.gz"),
        (b"", "assemble a.gz"),
        (b"", "disassemble a.gz --framing grpc"),
        (b"", "convert a.gz --from hex"),
        (b'{"name": "a"}\n{"name": "', "convert a.gz -t NodeDef"),
    ],
)
def test_compressed_input_past_the_limit_claims_little_memory(cli, monkeypatch, start, words):
    monkeypatch.setattr(chunks, "_MOST_IN_MEMORY", 500_000)
    monkeypatch.setattr("pywire.lab.on_files.MAX_SIZE", 19_000_000)
    Path("a.gz").write_bytes(gzip.compress(start + b"a" * 20_000_000, 1))
    words = words.split() + ["--max-size", 19_000_000] * (words != "assemble a.gz")
    cli(*words)  # Imports are not to be counted.
    tracemalloc.start()
    result = cli(*words)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "max_size" in result.err and peak < 3_000_000


def test_a_guess_leaves_an_open_file_ready_to_load():
    file = io.BytesIO(GRAPH_BYTES)
    assert load(guess_type(file), file) == small_graph()
