"""`tf summary`, `tf dot --signature` and `signatures`."""

import json
import re

import numpy as np
import pytest

from pywire import dump, from_text
from pywire.schemas.tensorflow import GraphDef, MetaGraphDef, SavedModel, SignatureDef, TensorInfo
from pywire.tensorflow import signatures, to_shape
from tests.samples import node
from tests.tensorflow.models import SAVED, const, copied, session_model


def facts(cli, model):
    return json.loads(cli("tf", "summary", model, "--json").out)


def edges(dot):
    """Pairs of the first lines of labels."""
    labels = dict(re.findall(r'(\w+) \[label="(.*?)\\n', dot))
    return {(labels[a], labels[b]) for a, b in re.findall(r"(\w+) -> (\w+)", dot)}


def test_signatures_leaves_out_what_cannot_be_called():
    ((name, signature),) = signatures(SAVED / "1").items()
    assert (name, signature.inputs["x"].name) == ("serving_default", "serving_default_x:0")
    assert list(signatures(SavedModel(meta_graphs=[MetaGraphDef(), session_model()]))) == [
        "meta_graphs[1]:both",
        "meta_graphs[1]:z",
    ]


def test_a_saved_model_leads_with_signatures_and_parameters(cli):
    out = cli("tf", "summary", SAVED / "1").out
    assert [" ".join(part.split()) for part in out.split("\n\n")[1:4]] == [
        "Signature serving_default input x float32 [?,2] serving_default_x:0 "
        "output y float32 [?,1] StatefulPartitionedCall:0",
        "Parameters (4) 3 trainable, 1 not",
        "Largest weights dense/kernel float32 [2,1] 2 dense/bias float32 [1] 1 step int32 [] 1",
    ]
    assert not re.search("saver_filename|init_op|traced_", out)
    found = facts(cli, SAVED / "1")
    assert list(found["inputs"]) == ["serving_default_x"]
    assert list(found["outputs"]) == ["StatefulPartitionedCall"]


def test_the_golden_model_has_74_parameters(cli, shared):
    found = facts(cli, shared / "golden/checkpoints/model")
    assert (found["parameters"], found["trainable_parameters"]) == (74, 62)


def test_the_checkpoint_tells_a_shape_that_the_model_leaves_open(cli):
    copied("m", lambda m: setattr(m.object_graph_def.nodes[1].variable, "shape", to_shape(None)))
    assert facts(cli, "m")["parameters"] == 4
    assert "not counted: 1 of unknown size" in cli("tf", "summary", "m/saved_model.pb").out


def test_tensorflow_1_says_in_collections_what_is_trainable(cli):
    dump(session_model(), "m.meta")
    dump(session_model().graph_def, "g.pb")
    for name, trainable in (("m.meta", 6), ("g.pb", None)):
        found = facts(cli, name)
        assert (found["parameters"], found["trainable_parameters"]) == (10, trainable)
        assert (list(found["inputs"]), list(found["outputs"])) == (["x"], ["y", "z"])


def test_the_weights_of_a_frozen_graph_are_its_arrays_but_for_indices(cli):
    nodes = [const("w", [[1, 2], [3, 4]]), const("rate", 1), const("axes", np.int32([0, 1]))]
    dump(GraphDef(node=[*nodes, const("q", np.uint8([1]))]), "g.pb")
    assert facts(cli, "g.pb")["parameters"] == 5


def test_each_list_has_its_own_limit(cli):
    meta = session_model()
    inputs = {f"in{n:02}": TensorInfo(name="x:0") for n in range(25)}
    meta.signature_def = {"s": SignatureDef(inputs=inputs, outputs={"result": TensorInfo()})}
    dump(meta, "m.meta")
    short, whole = (cli("tf", "summary", "m.meta", *rows).out for rows in ([], ["--rows", 0]))
    assert "and 5 more" in short and "result" in short and "in24" not in short
    assert "in24" in whole and " more" not in whole


def test_a_signature_is_drawn_from_its_input_through_its_calls_to_its_output(cli):
    dot = cli("tf", "dot", SAVED / "1", "--signature", "serving_default", "--depth", 0).out
    assert edges(dot) == {
        *[("serving_default_x", "matmul"), ("matmul", "add"), ("add", "Relu"), ("Relu", "mul")],
        *[("dense/kernel", "matmul/ReadVariableOp"), ("matmul/ReadVariableOp", "matmul")],
        *[("dense/bias", "add/ReadVariableOp"), ("add/ReadVariableOp", "add")],
        *[("mul/y", "mul"), ("mul", "Identity"), ("Identity", "Identity"), ("Identity", "y")],
    }
    assert not re.search("step|save|restore", dot)


@pytest.mark.parametrize(("calls", "dotted"), [(1, 0), (2, 2)])
def test_a_function_is_drawn_once_however_often_it_is_called(cli, calls, dotted):
    meta = from_text(
        MetaGraphDef,
        """graph_def { library { function {
             signature { name: "f" input_arg { name: "a" } output_arg { name: "r" } }
             node_def { name: "n" op: "Neg" input: "a" } node_def { name: "idle" op: "Abs" }
             ret { key: "r" value: "n:y:0" } } } }""",
    )
    meta.graph_def.node = [const("feeder", 1), node("c0", "Identity", "feeder")]
    meta.graph_def.node += [node(f"c{n + 1}", "f", f"c{n}") for n in range(calls)]
    ends = {"in": TensorInfo(name="c0:0")}, {"out": TensorInfo(name=f"c{calls}:0")}
    meta.signature_def["s"] = SignatureDef(inputs=ends[0], outputs=ends[1])
    dump(meta, "m.meta")
    dot = cli("tf", "dot", "m.meta", "--signature", "s").out
    assert (dot.count("Neg"), dot.count("dotted")) == (1, dotted)
    assert "feeder" not in dot and "idle" not in dot


def test_an_unknown_signature_is_refused_with_the_known_ones(cli):
    result = cli("tf", "dot", SAVED / "1", "--signature", "serve")
    assert result[:2] == (2, b"") and "has 'serving_default'" in result.err
