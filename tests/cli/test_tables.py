"""`pywire convert` with Parquet, and `pywire tf records`."""

import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from pywire import encode, read_stream, write_stream
from pywire.schemas.tensorflow import (
    Event,
    Example,
    FeatureList,
    FeatureLists,
    NodeDef,
    SequenceExample,
)
from pywire.tables import streams
from pywire.tensorflow import from_example, to_example, write_examples
from tests.samples import PROTOS, small_graph

NODES = small_graph().node
EXAMPLES = [to_example({"n": n, "words": ["a"] * (n + 1)}) for n in range(3)]
EXAMPLES.append(to_example({"n": 3, "late": 0.5}))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(streams, "BATCH_ROWS", 2)


def words_of(run):
    return [" ".join(line.split()) for line in run.out.splitlines()]


def test_examples_get_a_column_for_each_feature_and_come_back(cli):
    write_stream(EXAMPLES, "a.tfrecord")
    assert cli("convert", "-", "a.PARQUET", stdin=Path("a.tfrecord").read_bytes()).status == 0
    assert list(pd.read_parquet("a.PARQUET").columns) == ["n", "words", "late"]
    rows = duckdb.sql("select n[1], len(words), late from read_parquet('a.PARQUET')").fetchall()
    assert rows == [(0, 1, None), (1, 2, None), (2, 3, None), (3, None, [0.5])]
    assert cli("convert", "a.PARQUET", "b.tfrecord.gz").status == 0
    assert list(read_stream(Example, "b.tfrecord.gz")) == EXAMPLES
    assert sorted(os.listdir()) == ["a.PARQUET", "a.tfrecord", "b.tfrecord.gz"]


@pytest.mark.parametrize("name", ["b.bin", "b.jsonl", "b.txtpb"])
def test_any_stream_goes_to_parquet_and_back(cli, name):
    write_stream(NODES, "a.tfrecord")
    assert cli("convert", "a.tfrecord", "a.parquet", "-t", "NodeDef").status == 0
    assert cli("convert", "a.parquet", name, "--framing", "length32").status == 0
    assert cli("convert", name, "b.parquet", "--framing", "length32", "-t", "NodeDef").status == 0
    assert pd.read_parquet("b.parquet")["name"].tolist() == [node.name for node in NODES]
    assert cli("convert", "b.parquet", "c.tfrecord").status == 0
    assert list(read_stream(NodeDef, "c.tfrecord")) == NODES


def test_parquet_from_elsewhere_needs_a_type_unless_it_becomes_examples(cli):
    pd.DataFrame({"maybe": [5, 6, 7, 8]}).iloc[[0, 1, 3]].to_parquet("a.parquet")
    assert "--type" in cli("convert", "a.parquet").err
    own = "--proto", PROTOS / "open.proto", "-t", "All"
    assert cli("convert", "a.parquet", "--to", "json", *own).out.splitlines()[2] == '{"maybe": 8}'
    assert "as tensorflow.Example" in cli("convert", "a.parquet", "a.tfrecord").err
    assert from_example(next(read_stream(Example, "a.tfrecord"))) == {"maybe": [5]}
    run = cli("convert", "a.parquet", "b.tfrecord", "-t", "NodeDef")
    assert run.status == 2 and "has no field 'maybe'" in run.err
    assert "--framing" in cli("convert", "a.parquet", "a.bin", *own).err
    Path("b.parquet").write_bytes(b"PAR1")
    assert "b.parquet: not a readable Parquet file" in cli("convert", "b.parquet").err


@pytest.mark.parametrize(
    ("last", "text", "option"),
    [
        ("0801 0802", "comes twice", "--force"),
        ("088080808010", "too wide", "--force"),
        ("aa0105 8080808010", "too wide", "--force"),
        ("f8f00101", "unknown field 3855", "--drop-unknown"),
    ],
)
def test_a_record_that_would_lose_data_stops_the_command(cli, last, text, option):
    write_stream([b"\x08\x01"] * 30 + [bytes.fromhex(last)], "a.tfrecord")
    words = "convert", "a.tfrecord", "a.parquet", "--proto", PROTOS / "open.proto", "-t", "All"
    run = cli(*words)
    assert run.status == 2 and all(part in run.err for part in ("record 30", text, option))
    assert os.listdir() == ["a.tfrecord"]
    assert cli(*words, option).status == 0 and len(pd.read_parquet("a.parquet")) == 31


def test_a_feature_that_comes_twice_stops_the_command(cli):
    write_stream([*EXAMPLES, b"\x0a\x0a" + b"\x0a\x03\x0a\x01n" * 2], "a.tfrecord")
    run = cli("convert", "a.tfrecord", "a.parquet", "-t", "Example")
    assert run.status == 2 and "record 4" in run.err and "comes twice" in run.err


def test_records_of_another_type_stop_the_command_though_unknown_fields_are_dropped(cli):
    write_stream([Event(wall_time=1, step=2)], "a.tfrecord")
    run = cli("convert", "a.tfrecord", "a.parquet", "-t", "NodeDef", "--drop-unknown")
    assert run.status == 2 and "another wire type" in run.err


def test_damaged_records_are_skipped_on_request(cli):
    write_stream([EXAMPLES[0], b"\x0a\x05", EXAMPLES[1]], "a.tfrecord")
    assert cli("convert", "a.tfrecord", "a.parquet", "-t", "Example").status == 2
    run = cli("convert", "a.tfrecord", "a.parquet", "-t", "Example", "--skip-damaged")
    assert run.status == 1 and "record 1" in run.err and len(pd.read_parquet("a.parquet")) == 2


def test_shards_become_one_file_with_the_features_of_all(cli):
    write_stream(EXAMPLES[:3], "a-0.tfrecord")
    write_stream(EXAMPLES[3:], "a-1.tfrecord")
    assert cli("convert", "a-*.tfrecord", "-o", "all.parquet", "-t", "Example").status == 0
    assert list(pd.read_parquet("all.parquet").columns) == ["n", "words", "late"]
    for shard in "01":
        assert cli("convert", f"a-{shard}.tfrecord", f"b-{shard}.parquet").status == 0
    assert cli("convert", "b-*.parquet", "-o", "again.parquet").status == 0
    assert Path("again.parquet").read_bytes() == Path("all.parquet").read_bytes()


def test_squeeze_makes_a_plain_column_of_a_feature_that_never_has_several_values(cli):
    write_stream(EXAMPLES, "a.tfrecord")
    assert cli("convert", "a.tfrecord", "a.parquet", "--squeeze").status == 0
    rows = duckdb.sql("select n, len(words), late from 'a.parquet'").fetchall()
    assert rows == [(0, 1, None), (1, 2, None), (2, 3, None), (3, None, 0.5)]
    assert cli("convert", "a.parquet", "b.tfrecord").status == 0
    assert list(read_stream(Example, "b.tfrecord")) == EXAMPLES


def test_an_option_for_parquet_is_not_dropped(cli):
    write_stream(NODES, "a.tfrecord")
    for option in (["--squeeze"], ["--enum-names"], ["--time-unit", "us"]):
        assert "is not Parquet" in cli("convert", "a.tfrecord", "b.tfrecord", *option).err
    assert "only Examples" in cli("convert", "a.tfrecord", "a.parquet", "--squeeze").err


def test_times_and_enums_go_to_parquet_as_asked_and_come_back(cli):
    Path("a.proto").write_text(
        'syntax = "proto3"; import "google/protobuf/timestamp.proto"; enum E { NO = 0; YES = 1; }'
        "message M { google.protobuf.Timestamp t = 1; E e = 2; }"
    )
    Path("a.jsonl").write_text(line := '{"t": "9999-12-31T00:00:00Z", "e": "YES"}\n')
    words = "convert", "a.jsonl", "a.parquet", "--proto", "a.proto", "-t", "M"
    assert "pass --time-unit us" in cli(*words).err
    assert cli(*words, "--time-unit", "us", "--enum-names").status == 0
    assert cli("convert", "a.parquet", "b.parquet", "--proto", "a.proto").status == 0
    assert duckdb.sql("select year(t), e from 'b.parquet'").fetchall() == [(9999, "YES")]
    assert cli("convert", "b.parquet", "--to", "json", "--proto", "a.proto").out == line


@pytest.mark.parametrize("source", ["t", "t/*", "t/**", "t/*/*.parquet"])
def test_a_hive_folder_becomes_examples_with_its_partitions(cli, source):
    pd.DataFrame({"x": [5, 6], "label": [0, 1]}).to_parquet("t", partition_cols=["label"])
    assert cli("convert", source, "-o", "a.tfrecord").status == 0
    rows = [{"x": [5], "label": [0]}, {"x": [6], "label": [1]}]
    assert list(map(from_example, read_stream(Example, "a.tfrecord"))) == rows


def test_a_column_that_is_no_field_is_skipped_on_request(cli):
    pd.DataFrame({"name": ["a"], "extra": [1]}).to_parquet("a.parquet")
    words = "convert", "a.parquet", "-t", "NodeDef", "--to", "json"
    assert "pass --ignore-unknown" in cli(*words).err
    assert cli(*words, "--ignore-unknown").out == '{"name": "a"}\n'


def test_sequences_that_start_late_are_not_to_be_dropped(cli):
    steps = FeatureList(feature=[EXAMPLES[0].features.feature["n"]])
    late = SequenceExample(feature_lists=FeatureLists(feature_list={"s": steps}))
    write_stream([*map(encode, EXAMPLES * 10), encode(late)], "a.tfrecord")
    run = cli("convert", "a.tfrecord", "a.parquet", "-t", "Example")
    assert "-t SequenceExample" in run.err and "--drop-unknown" not in run.err


def test_records_describes_every_feature_of_every_file(cli):
    write_stream(EXAMPLES, "train-0", "tfrecord")
    write_stream([to_example({"n": "x", "\x1b": []})], "train-1", "tfrecord")
    Path("train-2").touch()
    assert words_of(cli("tf", "records", "train-*")) == [
        "5 Examples",
        "feature kind length records share",
        r"\x1b no kind 0 1 20%",
        "late float 1 1 20%",
        "n int64 1 4 80%",
        "n bytes 1 1 20%",
        "words bytes 1 to 3 3 60%",
        "n changes kind: int64, bytes",
    ]


def test_records_never_rounds_a_share_to_none_or_all(cli, monkeypatch):
    monkeypatch.setattr(streams, "BATCH_ROWS", 1000)
    write_stream([encode(to_example({"a": 1}))] * 2999 + [to_example({"b": 1})], "a.tfrecord")
    assert words_of(cli("tf", "records", "a.tfrecord"))[2:] == [
        "a int64 1 2,999 >99.9%",
        "b int64 1 1 <0.1%",
    ]


def test_records_describes_sequences_and_names_any_other_type(cli):
    steps = FeatureList(feature=[example.features.feature["n"] for example in EXAMPLES])
    write_stream(
        [SequenceExample(feature_lists=FeatureLists(feature_list={"s": steps}))], "a.tfrec"
    )
    lines = words_of(cli("tf", "records", "a.tfrec"))
    assert (lines[0], lines[2]) == ("1 SequenceExample", "s sequence of int64 4 1 100%")
    write_stream(NODES, "b.tfrec")
    run = cli("tf", "records", "b.tfrec")
    assert (run.status, run.out) == (2, "") and "tensorflow.NodeDef, not Examples" in run.err
    assert "not a TFRecord file" in cli("tf", "records", "-", stdin=encode(EXAMPLES[0])).err


@pytest.mark.heavy
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_peak_memory_does_not_grow_with_the_number_of_records(tmp_path):
    def peak(command):
        program = (
            "import sys; from pywire.cli.main import main; assert not main(sys.argv[1:]); "
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        words = [sys.executable, "-c", program, *command.split()]
        return int(subprocess.check_output(words, cwd=tmp_path).split()[-1])

    commands = (
        "convert a.tfrecord a.parquet",
        "convert a.parquet b.tfrecord",
        "tf records a.tfrecord",
    )
    peaks = []
    for count in (100_000, 1_000_000):
        columns = {"n": range(count), "text": [f"record {n}" for n in range(count)]}
        write_examples(columns, tmp_path / "a.tfrecord")
        peaks.append(list(map(peak, commands)))
    assert all(large < 1.1 * small for small, large in zip(*peaks, strict=True)), peaks


def test_a_feature_keeps_its_kind_from_one_parquet_file_to_the_next(cli):
    os.mkdir("parts")
    pd.DataFrame({"a": [1]}).to_parquet("parts/0.parquet")
    pd.DataFrame({"a": [2, None]}).to_parquet("parts/1.parquet")
    run = cli("convert", "parts", "a.tfrecord")
    assert run.status == 2 and "float here but int64" in run.err and os.listdir() == ["parts"]
