import json
import shutil
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from pywire import dump, encode
from pywire.schemas.tensorflow import (
    FunctionDef,
    FunctionDefLibrary,
    GraphDef,
    MetaGraphDef,
    OpDef,
    SavedModel,
)
from pywire.tensorflow import to_attr
from tests.samples import GRAPH_BYTES, node, small_graph

HOSTILE = 'a"\\N&lt;\x1b[2J\n} b'


def saved_model(*nodes):
    graph = small_graph()
    graph.node.append(node("call", "f"))
    function = FunctionDef(signature=OpDef(name="f"), node_def=list(nodes))
    graph.library = FunctionDefLibrary(function=[function])
    return encode(
        SavedModel(saved_model_schema_version=1, meta_graphs=[MetaGraphDef(graph_def=graph)])
    )


def test_diff_crosses_formats_and_exits_1_on_a_change(cli):
    graph = small_graph()
    dump(graph, "old.pb")
    dump(graph, "same.json")
    graph.node[2].op = "Add"
    dump(graph, "new.pbtxt")
    assert cli("diff", "old.pb", "same.json")[:2] == (0, b"")
    result = cli("diff", "old.pb", "new.pbtxt")
    assert result[:2] == (
        1,
        b'~ node["layer/y"].op: "Mul" -> "Add"\n\nnode: 0 added, 0 removed, 1 changed\n',
    )
    change = {"kind": "changed", "path": 'node["layer/y"].op', "old": "Mul", "new": "Add"}
    assert json.loads(cli("diff", "old.pb", "new.pbtxt", "--json").out) == [change]


def test_an_empty_file_takes_its_type_from_the_other(cli):
    Path("empty").touch()
    assert "node: 3 added" in cli("diff", "empty", "-", stdin=GRAPH_BYTES).out


def test_real_op_lists_differ_as_published(cli, shared):
    old = shared / "corpus/oplist_java_2021-04.pb"
    result = cli("diff", old, shared / "corpus/oplist_java_2021-06_tf2.5.pb", "--drop-unknown")
    assert result.out.endswith("op: 67 added, 10 removed, 26 changed\n")
    assert cli("diff", old, old.with_suffix(".pbtxt"), "--drop-unknown")[:2] == (0, b"")
    assert "unknown_fields[100]" in cli("diff", old, old.with_suffix(".pbtxt")).out


def test_explain_shows_what_it_can_and_exits_2(cli):
    result = cli("explain", "-", "-t", "GraphDef", stdin=GRAPH_BYTES[:-3])
    assert result.status == 2 and 'op = "Placeholder"' in result.out and "^^" in result.out


def test_disassembling_and_assembling_keep_even_gzip(cli):
    dump(small_graph(), "g.gz")
    assert cli("assemble", "-", "h.gz", stdin=cli("disassemble", "g.gz").data).status == 0
    assert Path("h.gz").read_bytes() == Path("g.gz").read_bytes()


def test_summary_has_inputs_outputs_ops_and_bytes(cli):
    lines = [
        " ".join(line.split())
        for line in cli("tf", "summary", "-", stdin=GRAPH_BYTES).out.split("\n")
    ]
    assert {
        "x float32 [?,2]",
        "layer/y Mul",
        "Ops (3 kinds)",
        f"Bytes ({len(GRAPH_BYTES)})",
    } <= set(lines)


def test_nodes_includes_those_in_functions(cli):
    model = saved_model(node("inner", "NoOp"))
    assert (
        cli("tf", "nodes", "-", stdin=model).out.splitlines()[-1] == "f: {{node inner}} = NoOp[]()"
    )
    records = [
        json.loads(line) for line in cli("tf", "nodes", "-", "--json", stdin=model).out.splitlines()
    ]
    assert [record.get("function") for record in records] == [None] * 4 + ["f"]


def test_check_exits_1_on_a_problem(cli):
    Path("ops.pbtxt").write_text('op { name: "NoOp" }')
    words = "tf", "check", "-", "-t", "GraphDef", "--ops", "ops.pbtxt"
    assert cli(*words, stdin=b'node { name: "a" op: "NoOp" }').status == 0
    result = cli(*words, stdin=b'node { name: "a" op: "New" }')
    assert result.status == 1 and "missing op: a: there is no op or function 'New'" in result.out


def test_constants_are_exact_or_named(cli):
    values = {
        "file": np.array([1.5], ml_dtypes.bfloat16),
        "small": np.array([-3], ml_dtypes.int4),
        "quantized": np.array([(200,)], [("quint8", "u1")]),
        "text": np.array([b"a", b"b\0c"], object),
        "padded": np.array([b"a\0"], object),
    }
    model = saved_model(*(node(name, "Const", value=value) for name, value in values.items()))
    result = cli("tf", "constants", "-", "out.npz", stdin=model)
    with np.load("out.npz", allow_pickle=False) as archive:
        stored = {key: array.tolist() for key, array in archive.items()}
    assert stored == {
        "layer/w": [1.5, -2],
        "f:file": [1.5],
        "f:small": [-3],
        "f:quantized": [200],
        "f:text": [b"a", b"b\0c"],
    }
    assert "cannot store f:padded" in result.err and "variables are not constants" in result.err


def test_dot_collapses_scopes(cli):
    assert 'label="layer\\n2 nodes"' in cli("tf", "dot", "-", "--depth", 1, stdin=GRAPH_BYTES).out
    assert cli("tf", "dot", "-", stdin=GRAPH_BYTES).out.count("->") == 2


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_a_hostile_name_as_it_is(cli):
    source = cli("tf", "dot", "-", stdin=saved_model(node(HOSTILE, "NoOp"))).data
    drawing = subprocess.check_output(["dot", "-Tsvg"], input=source).decode()
    assert ">a&quot;\\N&amp;lt;\\x1b[2J\\n} b<" in drawing


@pytest.mark.parametrize(
    "words",
    [
        "convert -",
        "explain -",
        "disassemble -",
        "diff - other.pb",
        "tf summary -",
        "tf nodes -",
        "tf dot -",
        "tf check - --ops other.pb",
        "tf constants - out.npz",
    ],
)
def test_text_from_a_file_stays_text(cli, words):
    hostile = node(HOSTILE, HOSTILE, HOSTILE)
    hostile.attr[HOSTILE] = to_attr(HOSTILE)
    Path("other.pb").touch()
    graph = GraphDef(node=[hostile, node(HOSTILE + "2", "Const")])
    result = cli(*words.split(), "-t", "GraphDef", stdin=encode(graph))
    shown = result.out + result.err
    assert "[2J" in shown and "\x1b" not in shown and "\n} b" not in shown


def test_a_tf_command_takes_only_models(cli):
    assert "expected a GraphDef" in cli("tf", "nodes", "-", stdin=b'name: "a" op: "B"').err
