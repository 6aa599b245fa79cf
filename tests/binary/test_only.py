"""`only=` gives what a full decode gives, with the other fields cleared."""

import gzip
import io
import tracemalloc
from pathlib import Path
from random import Random

import pyarrow.parquet as pq
import pytest

import pywire
from pywire import (
    DecodeError,
    SchemaError,
    decode,
    dump,
    encode,
    load,
    read_stream,
    tables,
    write_stream,
)
from pywire.schemas.tensorflow import AttrValue, GraphDef, NodeDef, SavedModel, TensorProto
from tests.made_schemas import made_class, random_fields, valid_encodings
from tests.samples import EVERY_KIND, GRAPH_BYTES, small_graph

NAMES = GraphDef(node=[NodeDef(name=node.name) for node in small_graph().node])


def cleared(message, paths):
    """A copy with only the fields on these paths, each of which is a list of fields."""
    kept = {}
    for field in {path[0] for path in paths}:
        value = getattr(message, field.attribute)
        rests = [path[1:] for path in paths if path[0] is field]
        if all(rests) and value is not None:
            if field.entry:
                value = {key: cleared(item, rests) for key, item in value.items()}
            elif field.repeated:
                value = [cleared(item, rests) for item in value]
            else:
                value = cleared(value, rests)
        kept[field.attribute] = value
    return type(message)(**kept)


@pytest.mark.parametrize("seed", range(24))
def test_it_equals_a_full_decode_with_the_other_fields_cleared(seed):
    dice = Random(seed)
    cls = EVERY_KIND[seed] if seed < len(EVERY_KIND) else made_class(seed)
    for data in valid_encodings(cls, 40, seed):
        paths = [random_fields(dice, cls) for _ in range(dice.choice([1, 2, 6, 12]))]
        only = [".".join(field.name for field in path) for path in paths]
        expected = cleared(decode(cls, data), paths)
        assert decode(cls, data, only=only) == expected, (only, data.hex())
        assert pywire.decode(cls, encode(expected, partial=True)) == expected
        try:
            loaded = load(cls, io.BytesIO(data), only=only, format="binary")
        except DecodeError:  # The strict table may refuse only what it refuses in the whole.
            with pytest.raises(DecodeError):
                load(cls, io.BytesIO(data), format="binary")
        else:
            assert loaded == expected, (only, data.hex())


def test_a_skipped_member_of_a_oneof_unsets_the_one_before_it():
    number, text = encode(AttrValue(i=5)), encode(AttrValue(s=b"a"))
    assert decode(AttrValue, number + text, only=["i"]) == AttrValue()
    assert decode(AttrValue, text + number, only="i") == AttrValue(i=5)


def test_the_inside_of_a_skipped_field_is_not_checked_but_its_length_is():
    assert decode(NodeDef, b"\x12\1\xff\x2a\1\xff\x0a\1a", only=["name"]) == NodeDef(name="a")
    with pytest.raises(DecodeError, match=r"offset 4, op: 5 bytes declared"):
        decode(NodeDef, b"\x0a\1a\x12\5", only=["name"])


@pytest.mark.parametrize(
    ("path", "error"),
    [
        ("node.nmae", "did you mean 'name'"),
        ("node[0].name", "write node.name"),
        ("node.name.x", "node.name is not a message"),
        ("node..name", "expected a path"),
        ("", "expected a path"),
        ("node.99", "no declared field"),
        (5, "as a string"),
    ],
)
def test_a_bad_path_is_refused(path, error):
    for read in (decode, load):
        with pytest.raises(SchemaError, match=error):
            read(GraphDef, GRAPH_BYTES if read is decode else "missing.pb", only=[path])


@pytest.mark.parametrize("name", ["g.pb", "g.pb.gz", "g.pbtxt", "g.json", "g.hex"])
def test_every_format_takes_it(cli, name):
    dump(small_graph(), name)
    assert load(GraphDef, name, only=["node.name"]) == NAMES
    assert cli("convert", name, "out.pb", "--only", "node.name").status == 0
    assert load(GraphDef, "out.pb") == NAMES
    assert "overwrite" in cli("convert", name, name, "--only", "node.name").err


def test_streams_take_it(cli):
    write_stream(small_graph().node, "a.tfrecord")
    assert list(read_stream(NodeDef, "a.tfrecord", only=["name"])) == NAMES.node
    cli("convert", "a.tfrecord", "a.jsonl")
    for name in ("a.tfrecord", "a.jsonl"):
        assert cli("convert", name, "b.tfrecord", "--only", "name").status == 0
        assert list(read_stream(NodeDef, "b.tfrecord")) == NAMES.node


def test_a_wrong_type_or_a_stream_is_still_refused(tmp_path):
    with pytest.raises(DecodeError, match=r"fits tensorflow\.GraphDef"):
        load(SavedModel, io.BytesIO(GRAPH_BYTES), only=["meta_graphs.graph_def"])
    write_stream(small_graph().node * 3000, tmp_path / "s", "delimited")
    with pytest.raises(DecodeError, match="delimited"):
        load(NodeDef, tmp_path / "s", only=["name"])
    (tmp_path / "s").write_bytes(gzip.compress(GRAPH_BYTES[:-9]))
    with pytest.raises(DecodeError, match="bytes declared"):
        load(GraphDef, tmp_path / "s", only=["node.name"])


def test_the_skipped_bytes_of_a_file_are_not_held(tmp_path):
    weights = {"value": AttrValue(tensor=TensorProto(tensor_content=b"\1" * 5_000_000))}
    graph = GraphDef(node=[NodeDef(name=name, attr=weights) for name in "abc"])
    dump(graph, path := tmp_path / "g.pb")
    assert load(GraphDef, path, only=["node"]) == graph
    tracemalloc.start()
    names = [node.name for node in load(GraphDef, path, only=["node.name"]).node]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert names == list("abc") and peak < 500_000


@pytest.mark.parametrize("seed", range(8))
def test_the_columns_of_a_table_take_the_same_paths(seed):
    dice, cls = Random(seed), made_class(seed)
    records = valid_encodings(cls, 20, seed)
    only = [".".join(f.name for f in random_fields(dice, cls)) for _ in range(5)]
    expected = [decode(cls, data, only=only) for data in records]
    for message in expected:
        pywire.drop_unknown(message)
    table = tables.decode(cls, records, columns=only, drop_unknown=True)
    assert [decode(cls, data) for data in tables.encode(cls, table)] == expected, only


def test_parquet_gets_and_gives_only_the_chosen_fields(cli):
    Path("g.pb").write_bytes(GRAPH_BYTES)
    cli(
        "convert",
        "g.pb",
        "nodes.parquet",
        "--each",
        "node",
        "--only",
        "name",
        "--only",
        "attr.type",
    )
    rows = pq.read_table("nodes.parquet").to_pylist()
    assert rows[0] == {"name": "x", "attr": [("dtype", {"type": 1}), ("shape", {"type": None})]}
    cli("convert", "g.pb", "g.parquet")
    for words in (("--each", "node", "--only", "name"), ("--only", "node.name")):
        printed = cli("convert", "g.parquet", *words).out
        assert printed.count("name:") == 3 and "op:" not in printed
