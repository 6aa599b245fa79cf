"""`read_elements` and `--each`: one repeated field as a stream."""

import io
import tracemalloc
from pathlib import Path
from random import Random

import pytest

from pywire import (
    DecodeError,
    SchemaError,
    decode,
    dump,
    encode,
    get_path,
    read_elements,
    read_stream,
    write_stream,
)
from pywire.files.raw_bytes import sources
from pywire.schemas.tensorflow import GraphDef, MetaGraphDef, NodeDef, SavedModel
from pywire.wire import WireType, encode_field, encode_varint
from tests.made_schemas import made_class, random_fields, valid_encodings
from tests.samples import GRAPH_BYTES, small_graph

NODES = small_graph().node
MODEL = SavedModel(
    saved_model_schema_version=1,
    meta_graphs=[
        MetaGraphDef(graph_def=GraphDef(node=part)) for part in (NODES[:1], [], NODES[1:])
    ],
)
PATH = "meta_graphs.graph_def.node"


# The classes of the seeds that are left out have no list of messages.
@pytest.mark.parametrize("seed", [0, 2, 4, 7, 8, 9, 11])
def test_the_elements_are_those_of_the_whole_message(monkeypatch, seed):
    dice, cls = Random(seed), made_class(seed)
    monkeypatch.setattr(sources, "CHUNK", dice.choice([1, 7, 100, 65536]))
    monkeypatch.setattr("pywire.files.inputs.CHUNK", 16)
    routes = [random_fields(dice, cls) for _ in range(200)]
    lists = [r for r in routes if r[-1].message and (r[-1].repeated or r[-1].entry)]
    paths = sorted({".".join(field.name for field in route) for route in lists})
    assert paths
    for data in valid_encodings(cls, 30, seed):
        message = decode(cls, data)
        # Encoded again, since a stream cannot know of a later value that displaces an earlier one.
        data = encode(message)
        for path in dice.sample(paths, min(len(paths), 3)):
            found = list(read_elements(cls, data, path, format="binary"))
            assert found == get_path(message, path), (path, data.hex())


@pytest.mark.parametrize("name", ["m.pb", "m.pb.gz", "m.pbtxt", "m.json"])
def test_any_format_gives_its_elements_to_any_output(cli, name):
    dump(MODEL, name)
    assert list(read_elements(SavedModel, name, PATH)) == NODES
    assert list(read_elements(SavedModel, name, "meta_graphs[2].graph_def.node")) == NODES[1:]
    names = read_elements(SavedModel, name, PATH, only=["name"])
    assert list(names) == [NodeDef(name=node.name) for node in NODES]
    for output in ("n.tfrecord", "n.jsonl", "n.parquet", "n.bin"):
        assert cli("convert", name, output, "--each", PATH, "--framing", "grpc").status == 0
        back = cli("convert", output, "back.tfrecord", "-t", "NodeDef", "--framing", "grpc")
        assert back.status == 0
        assert list(read_stream(NodeDef, "back.tfrecord")) == NODES
    assert cli("convert", name, "--each", PATH, "--only", "op", "--limit", 1).out == (
        '# record 0\nop: "Placeholder"\n'
    )
    assert "overwrite" in cli("convert", name, name, "--each", PATH).err


def test_a_stream_gives_the_elements_of_all_its_records(cli):
    write_stream([small_graph()] * 2, "a.tfrecord")
    write_stream([small_graph()] * 2, "b", "delimited")
    assert list(read_elements(GraphDef, "a.tfrecord", "node")) == NODES * 2
    assert cli("convert", "b", "--framing", "delimited", "--each", "node").out.count("# rec") == 6


def test_a_cut_anywhere_is_an_error_after_the_whole_elements():
    data = encode(MODEL)
    for size in range(len(data)):
        found = []
        try:
            found.extend(read_elements(SavedModel, data[:size], PATH, format="binary"))
        except DecodeError as error:
            assert error.record == len(found) and error.offset <= size
            with pytest.raises(DecodeError):
                decode(SavedModel, data[:size])
        else:
            assert found == get_path(decode(SavedModel, data[:size]), PATH)
        assert found == NODES[: len(found)]


def test_a_damaged_element_can_be_skipped():
    data, skipped = b"\x0a\3\x0a\1a" + b"\x0a\2\x0a\5" + b"\x0a\3\x0a\1c", []
    nodes = read_elements(GraphDef, data, "node", on_damage=skipped.append)
    assert [node.name for node in nodes] == ["a", "c"]
    assert list(map(str, skipped)) == ["record 1, offset 8, name: 5 bytes declared, 0 remain"]


@pytest.mark.parametrize("path", ["versions", "node.input", "node[0]", "nodes"])
def test_a_path_must_lead_to_a_list_of_messages(path):
    with pytest.raises(SchemaError):
        read_elements(GraphDef, GRAPH_BYTES, path)


def test_the_command_refuses_a_wrong_type_and_names_another_format(cli):
    result = cli("convert", "-", "--each", PATH, "-t", "SavedModel", stdin=GRAPH_BYTES)
    assert result.status == 2 and "another wire type" in result.err
    Path("a").write_bytes(bytes.fromhex("28b52ffd 2002 110000 0801"))
    assert "zstd" in cli("convert", "a", "--each", "node").err


def test_max_size_is_for_one_element_and_a_length_may_pass_four_gigabytes():
    node = encode_field(1, WireType.LEN, encode(NODES[1]))
    assert len(list(read_elements(GraphDef, node * 100, "node", max_size=len(node)))) == 100
    with pytest.raises(DecodeError, match="max_size"):
        next(read_elements(GraphDef, node * 100, "node", max_size=20))
    start = b"\x12" + encode_varint(2**36 + 7) + b"\x12" + encode_varint(2**36) + node
    assert next(read_elements(SavedModel, start, PATH)) == NODES[1]


def test_memory_does_not_grow_with_the_file_or_with_what_is_passed_over():
    library = encode_field(2, WireType.LEN, bytes(10_000_000))
    file = io.BytesIO(library + encode(GraphDef(node=[NodeDef(name="a" * 1000)])) * 10_000)
    next(read_elements(GraphDef, GRAPH_BYTES, "node"))  # Imports are not to be counted.
    tracemalloc.start()
    assert sum(1 for _ in read_elements(GraphDef, file, "node")) == 10_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


def test_a_wrong_type_or_name_is_not_taken_for_an_empty_list(cli):
    with pytest.raises(DecodeError, match="another wire type"):
        list(read_elements(GraphDef, encode(MODEL), "node"))
    result = cli("convert", "-", "--each", "meta_graphs[9].graph_def.node", stdin=encode(MODEL))
    assert result.status == 2 and "no element" in result.err
