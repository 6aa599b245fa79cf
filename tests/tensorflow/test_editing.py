import copy
import os

import numpy as np
import pytest

from pywire import PywireError, dump, encode, from_text, load
from pywire.schemas.tensorflow import CollectionDef, GraphDef, MetaGraphDef, SavedModel
from pywire.tensorflow import (
    check_model,
    from_numpy,
    load_variables,
    prune,
    rename_node,
    set_constant,
    signatures,
    to_attr,
    to_numpy,
    to_shape,
)
from pywire.tensorflow.graphs.models import nodes_of
from tests.samples import corpus, node, small_graph
from tests.tensorflow.models import SAVED, const, function, named, session_model


def names(model):
    return [node.name for body, node in nodes_of(model) if not body.function]


def refused(model, edit, *arguments):
    before = encode(model)
    with pytest.raises(PywireError) as caught:
        edit(model, *arguments)
    assert encode(model) == before
    return str(caught.value)


def test_prune_follows_data_control_and_colocation():
    graph = session_model().graph_def
    prune(graph, ["product:0", "z"])
    assert names(graph) == ["x", "k", "kk", "w", "v", "product", "z"]


def test_prune_keeps_the_saver_of_a_variable_and_drops_what_named_the_rest():
    meta = session_model()
    everything = names(meta)
    prune(meta, ["y"])
    assert names(meta) == [name for name in everything if name not in ("kk", "z")]
    assert {name: list(s.outputs) for name, s in signatures(meta).items()} == {"both": ["y"]}
    assert meta.collection_def["results"].node_list.value == ["y:0"]
    assert "while_context" not in meta.collection_def and "numbers" in meta.collection_def
    assert meta.saver_def and check_model(meta) == []


def test_prune_drops_the_saver_with_the_last_variable():
    meta = session_model()
    prune(meta, "k")
    assert names(meta) == ["k", "path"] and meta.saver_def is None and not meta.signature_def
    assert sorted(meta.collection_def) == ["numbers", "saved_model_assets"]


def test_prune_keeps_the_functions_that_may_run():
    graph = from_text(
        GraphDef,
        """
        node { name: "a" op: "If" attr { key: "then" value { func { name: "f" } } } }
        node { name: "b" op: "unused" }
        library {
          function { signature { name: "f" } node_def { name: "n" op: "g" }
                     attr { key: "api_implements" value { s: "lstm" } } }
          function { signature { name: "on_gpu" }
                     attr { key: "api_implements" value { s: "lstm" } } }
          function [{ signature { name: "g" } }, { signature { name: "g_grad" } }]
          function [{ signature { name: "unused" } }, { signature { name: "unused_grad" } }]
          gradient { function_name: "g" gradient_func: "g_grad" }
          gradient { function_name: "unused" gradient_func: "unused_grad" }
        }""",
    )
    prune(graph, ["a"])
    assert [f.signature.name for f in graph.library.function] == ["f", "on_gpu", "g", "g_grad"]
    assert len(graph.library.gradient) == 1


def test_prune_refuses_an_unknown_output_or_none():
    assert "did you mean 'product'" in refused(session_model(), prune, ["y", "produkt"])
    assert "at least one" in refused(session_model(), prune, [])


def test_the_command_writes_a_file_or_a_whole_folder(cli):
    dump(small_graph(), "g.pb")
    assert "kept 1 of 3" in cli("tf", "prune", "g.pb", "w.pbtxt", "--outputs", "layer/w").err
    assert names(load(GraphDef, "w.pbtxt", format="text")) == ["layer/w"]
    words = "tf", "prune", SAVED / "1", "small", "--outputs"
    assert cli(*words, "nothing").status == 2 and not os.path.exists("small")
    assert "'serving_default' has lost its output 'y'" in cli(*words, "step").err
    assert cli("tf", "check", "small").out.endswith("\n1 partial edit\n")
    assert load_variables("small")["step"] == 7
    assert "exists already" in cli(*words, "step").err
    assert sorted(os.listdir()) == ["g.pb", "small", "w.pbtxt"]


@pytest.mark.parametrize("old", names(session_model()))
def test_rename_leaves_no_reference_behind_and_touches_no_other(old):
    meta = session_model()
    rename_node(meta, old, "fresh")
    assert "fresh" in names(meta) and old not in names(meta) and check_model(meta) == []
    rename_node(meta, "fresh", old)
    assert meta.collection_def.pop("while_context") and meta == without_loop(session_model())


def without_loop(meta):
    del meta.collection_def["while_context"]  # Its fields may come back in another order.
    return meta


def test_rename_reaches_into_encoded_collections_and_keeps_their_other_fields():
    meta = session_model()
    rename_node(meta, "k", "c")
    (loop,) = meta.collection_def["while_context"].bytes_list.value
    assert b"\x0a\3c:0\x12\3c:0" in loop and b"\x0a\4loop\x10\x0a" in loop
    assert named(meta.graph_def.node, "product").input == ["x", "w:0", "^c"]


def test_rename_in_a_function_follows_its_results():
    model = load(SavedModel, SAVED / "1")
    body = function(model.meta_graphs[0], "__inference_predict")
    for old, new in (("Identity", "out"), ("add/ReadVariableOp", "bias")):
        rename_node(model, f"{body.signature.name}:{old}", new)
    assert body.ret == {"identity": "out:output:0"} and "bias" in body.control_ret.values()
    assert check_model(model) == []
    assert "is taken" in refused(model, rename_node, f"{body.signature.name}:out", "x")
    assert f"did you mean '{body.signature.name}:out'" in refused(model, rename_node, "out", "a")


def test_an_edit_is_made_in_every_graph_or_in_none():
    model = SavedModel(meta_graphs=[session_model(), session_model()])
    rename_node(model, "meta_graphs[1]:y", "result")
    assert "is taken" in refused(model, rename_node, "k", "result")
    rename_node(model, "k", "c")
    assert names(model).count("c") == 2 and names(model).count("y") == 1


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("gone", "a", "no node"),
        ("k", "kk", "is taken"),
        ("k", "a:0", "a name that"),
        ("k", "_k", "a name that"),
        ("k", None, "a name that"),
        ("y", "a", "collection 'mine'"),
    ],
)
def test_an_unsafe_rename_changes_nothing(old, new, reason):
    meta = session_model()
    mine = CollectionDef.BytesList(value=[b'{"output": "y:0"}'])
    meta.collection_def["mine"] = CollectionDef(bytes_list=mine)
    assert reason in refused(meta, rename_node, old, new)


@pytest.mark.parametrize(
    ("dtype", "value", "expected"),
    [
        ("float32", [1, 0.1], [1, np.float32(0.1)]),
        ("float32", np.array([[3.0]]), [[3]]),
        ("float16", np.array([3], "float16"), [3]),
        ("int32", np.array([5], "int64"), [5]),
        ("int8", np.zeros((0, 2), "int64"), []),
        ("bool", True, True),
        ([("qint8", "i1")], np.array([(-3,)], [("qint8", "i1")]), [(-3,)]),
        ("object", ["é", b"\0"], ["é".encode(), b"\0"]),
        ("int32", from_numpy(np.int32(4)), 4),
    ],
)
def test_set_constant_keeps_the_dtype(dtype, value, expected):
    graph = GraphDef(node=[const("c", np.array(b"" if dtype == "object" else 0, dtype))])
    set_constant(graph, "c", value)
    array = to_numpy(graph.node[0].attr["value"].tensor)
    assert (array.dtype, array.tolist()) == (dtype, expected)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("int32", 1.5),
        ("int32", np.array([2**40])),
        ("uint8", -1),
        ("float32", 1e300),
        ("float32", "1"),
        ("float32", 1j),
        ("float32", None),
        ("float32", [[1], [2, 3]]),
        ("float32", [1, [2]]),
        ("float32", from_numpy(np.float64(1))),
        ("bool", 2),
    ],
)
def test_set_constant_refuses_a_value_that_the_dtype_cannot_hold(dtype, value):
    assert "expected" in refused(
        GraphDef(node=[const("c", np.zeros((), dtype))]), set_constant, "c", value
    )


def test_set_constant_takes_only_a_const():
    assert "expected a Const" in refused(session_model(), set_constant, "w", 1)


def test_a_new_shape_drops_the_recorded_shapes_that_follow_from_it():
    hint = {"_output_shapes": [to_shape([])]}
    graph = GraphDef(
        node=[const("c", 1, **hint), const("d", 1, **hint), node("n", "Neg", "c", **hint)]
    )
    set_constant(graph, "c", 2)
    assert all("_output_shapes" in each.attr for each in graph.node)
    set_constant(graph, "c", [2, 3])
    assert ["_output_shapes" in each.attr for each in graph.node] == [False, True, False]


def reshaping():
    hint = {"_output_shapes": [to_shape([2, 3])]}
    nodes = [
        const("sizes", np.int32([2, 3]), _output_shapes=[to_shape([2])]),
        node("same", "Identity", "sizes", _output_shapes=[to_shape([2])]),
        node("x", "Placeholder"),
        node("shaped", "Reshape", "x", "same", **hint),
        const("step", np.array(1, "int32")),
        node("y", "AddV2", "shaped", "step", **hint),
    ]
    return MetaGraphDef(graph_def=GraphDef(node=nodes))


@pytest.mark.parametrize(
    ("name", "value", "lost"),
    [("sizes", [3, 2], {"shaped", "y"}), ("sizes", [2, 3], set()), ("step", 5, set())],
)
def test_other_sizes_drop_the_recorded_shapes_that_import_would_refuse(name, value, lost):
    meta = reshaping()
    hinted = [each for each in meta.graph_def.node if "_output_shapes" in each.attr]
    set_constant(meta, name, value)
    assert {each.name for each in hinted if "_output_shapes" not in each.attr} == lost


def test_other_sizes_are_refused_where_a_signature_promises_the_old():
    meta = reshaping()
    meta.signature_def["both"] = session_model().signature_def["both"]
    assert "signature 'both'" in refused(meta, set_constant, "sizes", [3, 2])


def test_a_new_shape_is_refused_where_a_signature_or_a_function_promises_the_old():
    assert "signature 'both'" in refused(session_model(), set_constant, "k", [1, 2])
    model = load(SavedModel, SAVED / "1")
    body = function(model.meta_graphs[0], "__inference_predict")
    assert "a function" in refused(model, set_constant, f"{body.signature.name}:mul/y", [1, 2])
    set_constant(model, f"{body.signature.name}:mul/y", 99)
    assert named(body.node_def, "mul/y").attr["value"] == to_attr(np.array(99, "float32"))


def test_real_models_stay_sound_when_they_are_edited(shared):
    for path, cls in corpus(shared, "binary"):
        if cls in (GraphDef, MetaGraphDef, SavedModel) and "inception" not in path.name:
            model = load(cls, path)
            every = names(model)
            for number, name in enumerate(every[:: len(every) // 4]):
                rename_node(model, name, f"renamed{number}")
            assert check_model(model) == [], path.name
            pruned = copy.deepcopy(model)
            prune(pruned, ["renamed2"])
            assert len(names(pruned)) < len(every), path.name
            assert {problem.kind for problem in check_model(pruned)} <= {"partial edit"}, path.name
