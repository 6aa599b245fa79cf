"""`diff` of models whose layers were renumbered, renamed, added or removed."""

import json
import random
import shutil

import pytest

from pywire import load
from pywire.model.editing import walk
from pywire.schemas.tensorflow import SavedModel, SavedObject
from pywire.tensorflow import diff_models, load_checkpoint
from tests.checkpoint_writer import write_checkpoint
from tests.samples import node
from tests.tensorflow.layered_models import export
from tests.tensorflow.models import copied, function, named

NAMES = ["variable names", "node names"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def paths(old, new):
    return [change.path for change in diff_models(old, new)]


def lines(cli, old, new):
    return cli("diff", old, new).out.split("\n\n")[0].splitlines()


# From 1, old and new names overlap. From 8, `dense_10` sorts before `dense_8`.
@pytest.mark.parametrize("first", [1, 3, 8])
def test_renumbered_layers_differ_only_in_names(cli, first):
    result = cli("diff", export("a"), export("b", first=first))
    variables, nodes, _, verdict = result.out.splitlines()
    assert variables == (
        f"~ variable names: sequential/dense/bias -> sequential_1/dense_{first}/bias "
        "and 5 more, which --json lists"
    )
    assert (result.status, verdict) == (1, "only names differ") and "and 26 more" in nodes
    listed = json.loads(cli("diff", "a", "b", "--json").out)[0]
    pairs = dict(zip(listed["old"], listed["new"], strict=True))
    assert pairs["sequential/dense_2/kernel"] == f"sequential_1/dense_{first + 2}/kernel"
    assert paths("b", "a") == paths("a/saved_model.pb", "b/saved_model.pb") == NAMES


def test_a_layer_that_its_author_renamed_is_paired_by_its_keys():
    old, new = export("a", layers=["in", "mid", "out"]), export("b", layers=["in", "core", "out"])
    variables, _ = diff_models(old, new)
    assert variables.new == ["sequential/core/bias", "sequential/core/kernel"]


@pytest.mark.parametrize("first", [1, 3])
def test_other_weights_show_through_renumbered_layers(cli, first):
    def retrain(meta, arrays):
        arrays["variables/4/.ATTRIBUTES/VARIABLE_VALUE"] += 5

    out = cli("diff", export("a"), export("b", first=first, edit=retrain)).out.splitlines()
    name = f"sequential_1/dense_{first + 2}/kernel"
    assert out[0] == f'~ variables["{name}"]: float32 [2,2], largest difference 5'
    assert len(out) == 7 and out[-1] == "variables: 0 added, 0 removed, 1 changed"


def test_weights_that_changed_places_are_no_renaming():
    changed = paths(export("a"), export("b", (2, 1, 3), first=3))
    assert len(changed) == 6 and all(path.startswith("variables[") for path in changed[:4])


def test_the_keras_models_that_tensorflow_wrote(cli, shared):
    keras, renumbered, retrained = (
        shared / f"golden/models/keras{end}" for end in ("", "_renumbered", "_renumbered_retrained")
    )
    assert cli("diff", keras, renumbered).out.splitlines()[2:] == ["", "only names differ"]
    kernel, *names = diff_models(keras, retrained)
    assert kernel.path == 'variables["sequential_1/dense_3/kernel"]'
    assert kernel.facts["largest_difference"] == pytest.approx(5)
    assert [change.path for change in names] == NAMES


@pytest.mark.parametrize("first", [0, 40])
def test_a_layer_added_to_a_deep_model_fits_on_a_screen(cli, first):
    weights = list(range(1, 31))
    old, new = export("a", weights), export("b", [*weights[:29], 99, 30], first=first)
    for out, counts in (
        (cli("diff", old, new).out, "2 added, 0 removed"),
        (cli("diff", new, old).out, "0 added, 2 removed"),
    ):
        assert out.endswith(f"variables: {counts}, 0 changed\n")
        assert len(out.splitlines()) < 30 and len(out) < 3000


def test_a_layer_put_in_front_shifts_names_and_keys_and_changes_no_weight():
    changes = diff_models(export("a"), export("b", (9, 1, 2, 3)))
    assert [(c.kind, c.path) for c in changes if c.path.startswith("variables[")] == [
        ("added", 'variables["sequential/dense/bias"]'),
        ("added", 'variables["sequential/dense/kernel"]'),
    ]


def test_a_line_names_a_node_as_function_and_node_and_json_keeps_the_whole_path(cli):
    def edit(meta, arrays):
        nodes = function(meta, "__inference_call").node_def
        named(nodes, "sequential/re_lu/Relu").op = "Tanh"
        nodes.append(node("more\x1b", "Neg", "x"))

    assert lines(cli, export("a"), export("b", edit=edit)) == [
        '~ __inference_call_100:sequential/re_lu/Relu.op: "Relu" -> "Tanh"',
        "+ __inference_call_100:more\\x1b: Neg(x)",
    ]
    assert paths("a", "b")[0].endswith('_100"].node_def["sequential/re_lu/Relu"].op')


def test_a_layer_with_many_nodes_and_no_variables_is_one_line(cli):
    def edit(meta, arrays):
        nodes = function(meta, "__inference_call").node_def
        nodes += [node(f"sequential/noise/step_{n}", "Neg", "x") for n in range(30)]
        named(nodes, "Identity").attr = node("", "", _output_shapes=[1]).attr
        meta.object_graph_def.nodes.append(SavedObject())

    assert lines(cli, export("a"), export("b", edit=edit)) == [
        "+ __inference_call_100:sequential/noise/*: 30 nodes (Neg)",
        "~ recorded shapes: 1 more, which --json lists",
        "~ object graph: 1 more, which --json lists",
    ]


def test_a_new_variable_passed_in_the_place_of_an_old_one_is_shown(cli):
    def edit(meta, arrays):
        meta.graph_def.node.append(node("more", "VarHandleOp"))
        named(meta.graph_def.node, "StatefulPartitionedCall").input.insert(5, "more")
        arguments = function(meta, "__inference_call").signature.input_arg
        arguments.append(type(arguments[0])(name="idle"))
        meta.object_graph_def.concrete_functions.clear()

    assert (
        "~ __inference_call_100:sequential/dense_2/MatMul/ReadVariableOp.input[0]: "
        "reads sequential/dense_2/kernel -> reads more"
    ) in lines(cli, export("a"), export("b", edit=edit))


def test_a_renamed_input_is_shown_and_its_mentions_are_counted(cli):
    def input_called(name):
        def edit(meta, arrays):
            inputs = meta.signature_def["serve"].inputs
            inputs[name] = inputs.pop("x")
            meta.object_graph_def.nodes[0].children[1].local_name = name

        return edit

    removed, added, count = lines(cli, *(export(n, edit=input_called(n)) for n in "ab"))
    assert removed.startswith("- ") and '.inputs["a"]' in removed and '.inputs["b"]' in added
    assert count == "~ mentions of the renamed input: 1 more, which --json lists"


def damage(rng, meta, arrays):
    """Make one edit that changes what a model computes, loads or offers."""
    graph = meta.graph_def
    bodies = [graph.node, *(each.node_def for each in graph.library.function)]
    body = rng.choice(bodies)
    reader = rng.choice([each for each in body if each.input and each.input[0][0] != "^"])
    place = rng.choice([i for i, text in enumerate(reader.input) if text[0] != "^"])
    handles = [each for each in graph.node if each.op == "VarHandleOp"]
    keys = [key for key in arrays if key.startswith("variables/")]
    call = max(graph.library.function, key=lambda each: "call" in each.signature.name[:18])

    def rewire():
        sources = {text for each in body for text in each.input if text[0] != "^"}
        reader.input[place] = rng.choice(sorted(sources - {reader.input[place]}))

    def swap(items, start=0):
        i, j = rng.sample(range(start, len(items)), 2)
        items[i], items[j] = items[j], items[i]

    def swap_names():
        a, b = rng.sample(handles, 2)
        a.name, b.name = b.name, a.name

    def swap_weights():
        a, b = rng.sample(keys, 2)
        arrays[a], arrays[b] = arrays[b], arrays[a]

    def share_a_variable():
        a, b = rng.sample(handles, 2)
        a.attr["shared_name"].s = b.attr["shared_name"].s

    def retrain():
        key = rng.choice(keys)
        arrays[key] = arrays[key] + 1

    def freeze():
        variables = [each.variable for each in meta.object_graph_def.nodes if each.variable]
        rng.choice(variables).trainable = False

    def use_an_old_name():
        reader.input[place] = rng.choice(["sequential/dense/kernel", "sequential/dense/MatMul:a:0"])

    traces = list(meta.object_graph_def.concrete_functions.values())
    edit = rng.choice(
        [
            *(rewire, swap_names, swap_weights, share_a_variable, retrain, freeze, use_an_old_name),
            lambda: setattr(rng.choice(body), "op", "Other"),
            lambda: body.remove(rng.choice(body)),
            lambda: reader.input.pop(place),
            lambda: arrays.pop(rng.choice(keys)),
            lambda: swap(named(graph.node, "StatefulPartitionedCall").input),
            lambda: swap(call.signature.input_arg),
            lambda: swap(rng.choice(traces).bound_inputs),
            lambda: call.signature.control_output.append("NoOp"),
        ]
    )
    edit()


def real_lines(cli, old, new):
    return {line for line in lines(cli, old, new) if "which --json lists" not in line}


@pytest.mark.parametrize("seed", range(80))
def test_no_damage_to_a_renumbered_model_is_hidden(cli, seed):
    rng = random.Random(seed)
    new = export("b", first=rng.choice([1, 2, 3, 8]), edit=lambda *model: damage(rng, *model))
    assert real_lines(cli, export("a"), new)


@pytest.mark.parametrize("seed", range(30))
def test_no_damage_to_a_renumbered_model_that_tensorflow_wrote_is_hidden(shared, seed):
    source = shared / "golden/models/keras_renumbered"
    arrays = dict(load_checkpoint(source))
    # Both biases are zeros, and to swap equal weights is no damage.
    arrays |= {key: array + index for index, (key, array) in enumerate(arrays.items()) if index}
    old = copied("a", source=shared / "golden/models/keras")
    stored = {"_CHECKPOINTABLE_OBJECT_GRAPH": load_checkpoint(old)["_CHECKPOINTABLE_OBJECT_GRAPH"]}
    write_checkpoint("a/variables/variables", arrays | stored)
    new = copied("b", source=source)
    write_checkpoint("b/variables/variables", arrays)
    assert paths(old, new) == NAMES
    shutil.rmtree(new)
    copied(new, lambda meta: damage(random.Random(seed), meta, arrays), source)
    write_checkpoint("b/variables/variables", arrays)
    assert set(paths(old, new)) - set(NAMES)


def test_no_changed_field_of_a_renumbered_model_is_hidden():
    """Each text and number in the model is changed in turn."""
    old, new = (
        load(SavedModel, folder) for folder in (export("a", (1, 2)), export("b", (1, 2), first=1))
    )
    tried = 0
    for message, path in walk(new):
        for field in message.__schema__.by_number.values():
            value = getattr(message, field.attribute)
            if value and type(value) in (str, bytes, int):
                more = {str: "_7", bytes: b"_7", int: 1}[type(value)]
                setattr(message, field.attribute, value + more)
                assert set(paths(old, new)) - set(NAMES), f"{path()}.{field.name}"
                setattr(message, field.attribute, value)
                tried += 1
    assert tried > 50
