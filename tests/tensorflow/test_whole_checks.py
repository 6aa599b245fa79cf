"""What `tf check` finds with no runtime's lists.

TensorFlow 2.22 refuses to import each faulty graph here, or fails when it runs the node at fault.
"""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from pywire import dump, from_text, load
from pywire.schemas.tensorflow import GraphDef, MetaGraphDef, OpList, SavedModel
from pywire.tensorflow import check_model, load_checkpoint
from tests.checkpoint_writer import write_checkpoint
from tests.samples import corpus
from tests.tensorflow.models import SAVED, copied, function, named, session_model


def node(name, op, *inputs, device="", **attrs):
    attr = " ".join(f"attr {{ key: '{key}' value {{ {value} }} }}" for key, value in attrs.items())
    return f"node {{ name: '{name}' op: '{op}' input: {[*inputs]} device: '{device}' {attr} }}"


def const(tensor, **attrs):
    return node("c", "Const", dtype="type: DT_FLOAT", value=f"tensor {{ {tensor} }}", **attrs)


def shaped(dims, **attrs):
    return node("x", "Placeholder", shape=f"shape {{ {dims} }}", **attrs)


def calling(name, op, **attrs):
    inner = node("n", op, **attrs).replace("node", "node_def", 1)
    return f"function {{ signature {{ name: '{name}' }} {inner} }}"


X = node("x", "Placeholder")
PAIR = "list { shape { dim { size: 2 } } }"
F = "function { signature { name: 'f' input_arg { name: 'a' type: DT_FLOAT } } }"


def gradient(name):
    return f"gradient {{ function_name: 'f' gradient_func: '{name}' }}"


def call(types):
    tin = f"list {{ type: [{types}] }}"
    return X + node("c", "PartitionedCall", "x", f="func { name: 'f' }", Tin=tin)


@pytest.mark.parametrize(
    "graph",
    [
        const("dtype: DT_FLOAT float_val: [1, 2]"),
        shaped("dim { size: -1 }", _output_shapes=PAIR),
        shaped("", _output_shapes=PAIR) + "versions { producer: 21 }",
        f"library {{ {calling('f', 'f')} }}",
        node("a", "f") + "library { " + calling("f", "If", then="func { name: 'f' }") + " }",
        node("a/_b>c", "MyOwnOp"),
        node("_retval_a", "_Retval"),
        *(node("a", "NoOp", device=d) for d in ("/cpu:0", "GPU:*", "/job:a/task:1/device:TPU:0")),
        X + node("m", "Merge", "x", "n") + node("n", "NextIteration", "m"),
        X + node("a", "NoOp", _class="list { s: ['loc:@x', 'other'] }"),
        call("DT_FLOAT") + f"library {{ {F} {F} }}",
        "versions { producer: 100000 min_consumer: 2474 bad_consumers: 12 }",
    ],
)
def test_what_tensorflow_imports_has_no_problem(graph):
    assert check_model(from_text(GraphDef, graph)) == []


@pytest.mark.parametrize(
    ("graph", "kind", "reason"),
    [
        (const("dtype: DT_DOUBLE"), "bad node", "holds a tensor of double"),
        (const("dtype: DT_FLOAT tensor_content: 'abc'"), "bad node", "expected 4 bytes"),
        (node("c", "Const", dtype="type: DT_FLOAT"), "bad node", "needs the attr 'value'"),
        (node("_x", "NoOp"), "bad node", "a name"),
        (node("a", "NoOp", device="nonsense"), "bad node", "expected a device"),
        (node("a", "NoOp", device="/task:x"), "bad node", "expected a device"),
        (shaped("dim { size: -5 }"), "bad node", "[-5]"),
        (shaped("unknown_rank: true dim {}"), "bad node", "unknown rank"),
        (shaped("dim { size: 4611686018427387904 } dim { size: 4 }"), "bad node", "2**63"),
        (shaped("dim {}" * 255), "bad node", "254"),
        (node("a", "A", _output_shapes="list { shape { dim { size: -2 } } }"), "bad node", "[-2]"),
        (node("a", "A", shape="placeholder: 'S'"), "bad node", "placeholder"),
        (node("a", "A", _class="s: 'loc:@a'"), "bad node", "list(string)"),
        (node("a", "A", _class="list { i: 1 }"), "bad node", "list(string)"),
        (node("a", "NoOp", device="/cpu:0/gpu:0"), "bad node", "expected a device"),
        (node("a", "NoOp", device="/device:GPU:-1"), "bad node", "expected a device"),
        (node("c", "Const", dtype="type: DT_FLOAT", value="f: 1"), "bad node", "a tensor in it"),
        (const("dtype: DT_FLOAT", _output_shapes=PAIR), "bad node", "has [2], but it is []"),
        (shaped("dim { size: 3 }", _output_shapes=PAIR), "bad node", "has [2], but it is [3]"),
        (shaped("", _output_shapes=PAIR) + "versions { producer: 22 }", "bad node", "it is []"),
        (node("a", "f") + f"library {{ {calling('f', 'f')} }}", "cycle", "f calls f"),
        (
            node("a", "f") + f"library {{ {calling('f', 'g')} {calling('g', 'f')} }}",
            "cycle",
            "f calls g calls f",
        ),
        (X + node("a", "Neg", "^x", "x"), "bad node", "after control"),
        (call("DT_INT32") + f"library {{ {F} }}", "bad node", "Tin"),
        (call("DT_FLOAT"), "missing op", "no function 'f'"),
        (node("a", ""), "missing op", "no op"),
        (node("a", "Neg", "gone"), "dangling input", "'gone'"),
        (node("a", "A", _class="list { s: 'loc:@W' }"), "dangling reference", "'W'"),
        (node("c", "A", "a") + node("a", "A", "b") + node("b", "A", "^a"), "cycle", "a needs b"),
        (X + node("m", "Merge", "x", "i") + node("i", "Identity", "m"), "cycle", "m needs i"),
        (node("m", "Merge", "n") + node("n", "NextIteration", "m"), "cycle", "m needs n"),
        (node("a", "A", "n") + node("n", "NextIteration", "a"), "cycle", "a needs n"),
        ("versions { min_consumer: 100000 }", "bad version", "100000"),
        ("versions { bad_consumers: 2474 }", "bad version", "bad_consumers"),
        ("versions { producer: -1 }", "bad version", "-1"),
        (
            f"library {{ {F} function {{ signature {{ name: 'f' }} }} }}",
            "bad function",
            "same name",
        ),
        ("library { function { signature { output_arg {} } } }", "bad function", "does not return"),
        (f"library {{ {F} {gradient('g')} }}", "bad function", "no such function"),
        (
            f"library {{ {F} {calling('g', 'NoOp')} {gradient('f')} {gradient('g')} }}",
            "bad function",
            "two gradients",
        ),
    ],
)
def test_each_fault_is_one_problem(graph, kind, reason):
    (problem,) = check_model(from_text(GraphDef, graph))
    assert problem.kind == kind and reason in problem.reason


def test_a_function_may_not_have_the_name_of_an_op():
    graph = from_text(GraphDef, f"library {{ {F} }}")
    assert check_model(graph, from_text(OpList, "op { name: 'f' }"))[0].kind == "bad function"


@pytest.mark.parametrize(
    ("gone", "places"),
    [
        ("y", {'signature_def["both"]', 'collection_def["results"]'}),
        ("save/restore_all", {"saver_def"}),
        ("path", {'collection_def["saved_model_assets"]'}),
        ("w/Assign", {'collection_def["variables"]', 'collection_def["trainable_variables"]'}),
    ],
)
def test_whatever_names_a_node_must_find_it(gone, places):
    meta = session_model()
    meta.graph_def.node.remove(named(meta.graph_def.node, gone))
    assert {problem.node for problem in check_model(meta)} == places


def in_predict(meta, name):
    return named(function(meta, "__inference_predict").node_def, name)


def serving(meta):
    return meta.signature_def["serving_default"]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda m: in_predict(m, "matmul").input.pop(), "do not match 1 inputs"),
        (
            lambda m: setattr(in_predict(m, "Relu"), "op", "Zork"),
            "'Zork' in the model's own op list",
        ),
        (lambda m: setattr(in_predict(m, "Relu").attr["T"], "type", 3), "is float, not int32"),
        (lambda m: setattr(in_predict(m, "Identity").attr["T"], "type", 3), "int32, not float"),
        (lambda m: setattr(serving(m).inputs["x"], "name", "serving_default_x:1"), "past the last"),
        (lambda m: m.graph_def.node[0].attr["_output_shapes"].list.shape.clear(), "has 0"),
        (lambda m: m.object_graph_def.nodes.pop(), "there is no object"),
        (lambda m: setattr(m.object_graph_def.nodes[1].variable, "dtype", 2), "expected float64"),
        (lambda m: m.object_graph_def.nodes[1].variable.shape.dim.pop(), "expected float32 [2] "),
    ],
)
def test_a_saved_model_is_held_against_its_own_ops_and_its_checkpoint(cli, edit, expected):
    result = cli("tf", "check", copied("m", edit))
    assert result.status == 1 and expected in result.out and "no problems" not in result.out


def test_an_op_that_only_a_loop_uses_is_in_no_own_list_and_is_named_as_left_out(cli):
    def add_loop_body(meta):
        text = "library { function { signature { name: 'f' } node_def { name: 'n' op: 'Less' } } }"
        meta.graph_def.library.function += from_text(GraphDef, text).library.function

    result = cli("tf", "check", copied("m", add_loop_body))
    assert result.status == 0 and "not checked: the ops that this list lacks: Less" in result.out


SHARD = "m/variables/variables.data-00000-of-00001"


def without_bias():
    kept = {key: array for key, array in load_checkpoint("m").items() if "bias" not in key}
    write_checkpoint("m/variables/variables", kept)


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda: shutil.rmtree("m/variables"), "no variables/variables.index"),
        (lambda: os.remove(SHARD), "is missing"),
        (lambda: os.truncate(SHARD, 10), "cut short"),
        (lambda: os.truncate("m/variables/variables.index", 100), "cut short"),
        (lambda: Path(SHARD).write_bytes(b"\1" + Path(SHARD).read_bytes()[1:]), "checksum"),
        (without_bias, "no tensor 'bias/.ATTRIBUTES/VARIABLE_VALUE'"),
    ],
)
def test_missing_or_corrupt_weights_are_one_problem(cli, damage, expected):
    copied("m")
    damage()
    result = cli("tf", "check", "m")
    assert result.status == 1 and expected in result.out
    assert result.out.endswith("\n1 bad checkpoint\n")


def test_a_model_of_tensorflow_1_needs_its_assets_and_what_its_saver_restores(tmp_path):
    model = SavedModel(meta_graphs=[session_model()])
    dump(model, tmp_path / "saved_model.pb")
    write_checkpoint(tmp_path / "variables/variables", {"w": np.zeros((2, 3), "float32")})
    assert [problem[1:] for problem in check_model(model, folder=tmp_path)] == [
        ("assets/words.txt", "there is no such file"),
        ("variables", "it has no tensor 'v'"),
    ]


def test_the_command_says_what_it_left_out(cli):
    folder, message = (cli("tf", "check", SAVED / name) for name in ("1", "1/saved_model.pb"))
    assert folder.status == message.status == 0 and "not checked: kernels" in folder.out
    assert "not checked: variables" in message.out and "not checked: variables" not in folder.out
    assert "not checked: ops" in cli("tf", "check", SAVED.parent / "model.pb").out


def test_real_models_raise_no_false_alarm_with_no_list(cli, shared):
    for path, cls in corpus(shared, "binary") + corpus(shared, "text"):
        if cls in (GraphDef, MetaGraphDef, SavedModel):
            assert check_model(load(cls, path)) == [], path.name
    for folder in shared.glob("golden/checkpoints/model*"):
        assert cli("tf", "check", folder).status == 0
