"""What `tf check` finds in a model that loads, but cannot run or differs between the loaders."""

import json
import os
from pathlib import Path

import pytest

from pywire import load
from pywire.schemas.tensorflow import (
    AssetFileDef,
    AttrValue,
    CollectionDef,
    DataType,
    GraphDef,
    KernelList,
    NameAttrList,
    OpList,
    SavedModel,
    TensorInfo,
)
from pywire.tensorflow import check_model, prune, to_shape
from tests.samples import node
from tests.tensorflow.models import FLOAT, SAVED, const, copied, function, named, session_model

SERVING = 'signature_def["serving_default"]'


@pytest.fixture
def meta():
    """A model of TensorFlow 2 with no op list, so that a test can add any op."""
    meta = load(SavedModel, SAVED / "1").meta_graphs[0]
    meta.meta_info_def.stripped_op_list = None
    return meta


def check(meta):
    return check_model(SavedModel(meta_graphs=[meta]))


def only_problem(meta, kind):
    (problem,) = check(meta)
    assert problem.kind == kind
    return problem.reason


def restore_call(meta):
    return named(meta.graph_def.node, meta.saver_def.restore_op_name)


def restore_elsewhere(meta, shared_name=b"copy"):
    """Restore the kernel into a second variable, as `tf.saved_model.save` does with Keras 3."""
    meta.graph_def.node.append(node("copy", "VarHandleOp", shared_name=shared_name))
    restore_call(meta).input[1] = "copy"


def test_a_variable_that_is_read_must_be_given_to_the_restore_op(meta):
    restore_elsewhere(meta)
    assert only_problem(meta, "bad signature").endswith("Serving: 'dense/kernel'")


def test_the_restore_function_must_assign_the_variable_that_it_is_given(meta):
    named(function(meta, "__inference__traced_restore").node_def, "AssignVariableOp_1").op = "Noisy"
    assert only_problem(meta, "bad signature").endswith(": 'dense/bias'")


def test_two_nodes_with_one_shared_name_are_one_variable(meta):
    restore_elsewhere(meta, b"dense/kernel")
    assert check(meta) == []


def test_a_variable_that_no_signature_reads_need_not_be_restored(meta):
    meta.graph_def.node.append(node("copy", "VarHandleOp"))
    restore_call(meta).input[3] = "copy"
    assert check(meta) == []


def test_the_init_op_may_give_a_variable_its_value(meta):
    restore_elsewhere(meta)
    meta.graph_def.node += [const("k", 1), node("set", "AssignVariableOp", "dense/kernel", "k")]
    named(meta.graph_def.node, "NoOp").input.append("^set")
    assert check(meta) == []


@pytest.mark.parametrize(("value", "after", "problems"), [("x", 1, 0), ("read:value:0", 0, 1)])
def test_a_signature_may_set_a_variable_before_it_reads_it(meta, value, after, problems):
    restore_elsewhere(meta)
    nodes = function(meta, "__inference_predict").node_def
    handle = "matmul_readvariableop_resource"
    nodes += [node("set", "AssignVariableOp", handle, value)]
    nodes += [node("read", "ReadVariableOp", handle, *["^set"] * after)]
    named(nodes, "matmul/ReadVariableOp").input.append("^set")
    assert len(check(meta)) == problems


@pytest.mark.parametrize(
    ("op", "attr", "first"), [("If", "then_branch", ["x"]), ("While", "body", [])]
)
def test_variables_are_followed_into_branches_and_loops(meta, op, attr, first):
    call = named(function(meta, "__inference_signature").node_def, "StatefulPartitionedCall")
    call.op, call.input = op, first + call.input
    call.attr = {attr: AttrValue(func=NameAttrList(name=call.attr["f"].func.name))}
    restore_elsewhere(meta)
    assert only_problem(meta, "bad signature").endswith(": 'dense/kernel'")
    read = named(function(meta, "__inference_predict").node_def, "matmul/ReadVariableOp")
    read.op = "VarIsInitializedOp"
    assert check(meta) == []


def test_a_reference_variable_of_tensorflow_1_must_be_restored_too():
    meta = session_model()
    named(meta.graph_def.node, "save/restore_all").input.remove("^save/w")
    assert only_problem(meta, "bad signature").endswith(": 'w'")


def test_a_saved_model_needs_an_init_op_for_its_tables():
    meta = session_model()
    meta.graph_def.node += [
        node("table", "HashTableV2"),
        node("fill", "LookupTableImportV2", "table", "k", "k"),
        node("find", "LookupTableFindV2", "table", "x", "k"),
    ]
    named(meta.graph_def.node, "y").input[1] = "find"
    assert "tables that no init op fills" in only_problem(meta, "bad signature")
    assert check_model(meta) == []  # The program that imports a bare graph fills them.
    main_op = CollectionDef(node_list=CollectionDef.NodeList(value=["fill"]))
    meta.collection_def["saved_model_main_op"] = main_op
    assert check(meta) == []


def test_a_signature_must_feed_each_placeholder_that_it_needs():
    meta = session_model()
    inputs = meta.signature_def["both"].inputs
    inputs.clear()
    assert only_problem(meta, "bad signature").endswith("inputs: 'x'")
    inputs["later"] = TensorInfo(name="product:0")
    assert check(meta) == []


@pytest.mark.parametrize("op", ["PyFunc", "PyFuncStateless", "EagerPyFunc"])
def test_a_python_callback_is_a_problem_if_it_will_run(meta, op):
    meta.graph_def.node.append(node("spare", op))
    assert check(meta) == [] and "'spare'" in check(meta).not_checked[-1]
    named(function(meta, "__inference_predict").node_def, "Relu").op = op
    assert [problem[:2] for problem in check(meta)] == [
        ("Python callback", "__inference_predict_22:Relu")
    ]
    assert check_model(GraphDef(node=[node("a", op)]))[0].kind == "Python callback"


@pytest.mark.parametrize("has_op_list", [True, False])
@pytest.mark.parametrize(("side", "key"), [("inputs", "x"), ("outputs", "y")])
def test_a_signature_must_have_the_dtypes_of_its_tensors(meta, has_op_list, side, key):
    if has_op_list:
        meta = load(SavedModel, SAVED / "1").meta_graphs[0]
    getattr(meta.signature_def["serving_default"], side)[key].dtype = DataType.DT_INT64
    assert f"{key!r} is int64, but the tensor" in only_problem(meta, "bad signature")


def test_an_input_must_have_a_shape_that_its_placeholder_takes(meta):
    info = meta.signature_def["serving_default"].inputs["x"]
    info.tensor_shape = to_shape([1, None])
    assert check(meta) == []
    info.tensor_shape = to_shape([None, 3])
    assert "has the shape [?,3]" in only_problem(meta, "bad signature")


def test_a_renamed_signature_is_named_as_each_loader_sees_it(meta):
    meta.signature_def["predict"] = meta.signature_def.pop("serving_default")
    new, old = check(meta)
    assert new.node == 'signature_def["predict"]' and new.reason.startswith("a session has")
    assert old[:2] == ("partial edit", SERVING) and "tf.saved_model.load still has" in old.reason
    meta.object_graph_def.nodes[5].children[0].local_name = "predict"
    assert check(meta) == []


@pytest.mark.parametrize(("side", "key"), [("inputs", "x"), ("outputs", "y")])
def test_a_renamed_input_or_output_is_a_partial_edit(meta, side, key):
    infos = getattr(meta.signature_def["serving_default"], side)
    infos["new"] = infos.pop(key)
    assert [problem[:2] for problem in check(meta)] == [("partial edit", SERVING)] * 2


def test_a_pruned_or_rewired_signature_is_a_partial_edit(meta):
    meta.graph_def.node.append(node("minus", "Neg", "StatefulPartitionedCall", T=FLOAT))
    meta.signature_def["serving_default"].outputs["y"].name = "minus:0"
    assert "from 'minus:0'" in only_problem(meta, "partial edit")
    prune(meta, ["step"])
    assert "still has this signature" in only_problem(meta, "partial edit")


def with_vocabulary(meta):
    meta.asset_file_def.append(AssetFileDef(filename="words.txt"))


def test_the_caller_and_the_command_learn_the_same_list_of_what_was_left_out(cli):
    copied("m", with_vocabulary)
    os.mkdir("m/assets")
    Path("m/assets/words.txt").touch()
    model = load(SavedModel, "m")
    problems = check_model(model, folder="m")
    assert problems == [] and not problems and isinstance(problems, list)
    assert "NaN" in problems.not_checked[-2] and "vocabulary" in problems.not_checked[-1]
    lines = cli("tf", "check", "m").out.splitlines()[:-1]
    assert [line.partition(" (pass")[0] for line in lines] == [
        f"not checked: {part}" for part in problems.not_checked
    ]
    assert "variables and assets" in check_model(model).not_checked
    assert "kernels" not in check_model(model, OpList(), KernelList()).not_checked


def test_the_summary_lists_assets(cli):
    copied("m", with_vocabulary)
    assert "Assets (1)\n  assets/words.txt  missing\n" in cli("tf", "summary", "m").out
    assert "  assets/words.txt\n" in cli("tf", "summary", "m/saved_model.pb").out
    for name in ("assets/Words.TXT", "assets.extra/warmup"):
        Path("m", name).parent.mkdir()
        Path("m", name).write_text("a\nb\n")
    assert json.loads(cli("tf", "summary", "m", "--json").out)["assets"] == [
        {"name": "assets.extra/warmup", "bytes": 4, "missing": False},
        {"name": "assets/words.txt", "bytes": 4, "missing": False},
    ]
    assert "Assets" not in cli("tf", "summary", SAVED / "1").out


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("keras", "no problems in what was checked"),
        ("keras_renumbered", "no problems in what was checked"),
        ("keras_renumbered_retrained", "no problems in what was checked"),
        ("session_a/model.meta", "no problems in what was checked"),
        ("keras_unrestored", "1 bad signature"),
        ("python_callback", "1 Python callback"),
    ],
)
def test_a_real_model_passes_only_if_tensorflow_runs_it(cli, shared, name, verdict):
    result = cli("tf", "check", shared / "golden/models" / name)
    assert result.out.splitlines()[-1] == verdict and result.status == verdict.startswith("1")
