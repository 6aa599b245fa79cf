import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from pywire import dump, from_text, load, to_text
from pywire.schemas.tensorflow import (
    DataType,
    GraphDef,
    SavedModel,
    TensorProto,
    TrackableObjectGraph,
)
from pywire.tensorflow import to_shape
from tests.samples import node
from tests.tensorflow.models import SAVED, const, copied, function, named

NO_NODES = "nodes: 0 added, 0 removed, 0 changed\nfunctions: 0 added, 0 removed, 0 changed\n"


def with_variables_of(source, other, target):
    copied(target, source=source)
    shutil.copytree(other / "variables", f"{target}/variables", dirs_exist_ok=True)
    return target


def test_other_weights_are_a_change_and_other_function_numbers_are_none(cli):
    assert cli("diff", SAVED / "1", SAVED / "2")[:2] == (
        1,
        b'~ variables["dense/kernel"]: float32 [2,1], largest difference 0.25\n\n'
        + f"{NO_NODES}variables: 0 added, 0 removed, 1 changed\n".encode(),
    )
    (change,) = json.loads(cli("diff", SAVED / "1", SAVED / "2", "--json").out)
    assert change["largest_difference"] == 0.25 and change["new"]["shape"] == [2, 1]
    assert cli("diff", SAVED / "1", with_variables_of(SAVED / "2", SAVED / "1", "m"))[:2] == (
        0,
        b"",
    )


def test_messages_alone_are_compared_with_a_word_on_what_is_left_out(cli):
    result = cli("diff", SAVED / "1/saved_model.pb", SAVED / "2/saved_model.pb")
    assert result[:2] == (0, b"") and "variables and assets are not compared" in result.err


def test_the_models_that_tensorflow_wrote_differ_as_they_were_made_to(cli, shared):
    model, again, retrained, larger = (
        shared / f"golden/checkpoints/model{end}"
        for end in ("", "_again", "_retrained", "_extra_layer")
    )
    assert cli("diff", model, again)[:2] == (0, b"")
    lines = cli("diff", model, with_variables_of(model, retrained, "m")).out.splitlines()
    assert lines[:2] == [
        '~ variables["net/hidden/kernel"]: float32 [5,6], largest difference 0.25',
        "",
    ]
    lines = cli("diff", model, larger).out.splitlines()
    added = [line.split(": ")[0] for line in lines if line[:1] in ("+", "-")]
    assert len(added) == 10 and all(re.match(r'\+ .*[":]net/extra/', a) for a in added)
    assert lines[-3:] == [
        "nodes: 8 added, 0 removed, 1 changed",
        "functions: 0 added, 0 removed, 5 changed",
        "variables: 2 added, 0 removed, 1 changed",
    ]


def test_a_real_model_equals_itself_with_shuffled_numbers(cli, shared):
    path = shared / "corpus/savedmodel_tf2_keras_lstm.pb"
    numbers = random.Random(0).sample(range(10000, 20000), 10000)
    text = to_text(load(SavedModel, path))
    text = re.sub(r'(?<=_)\d{4}(?=_\d{4}"|"|___)', lambda m: str(numbers[int(m[0])]), text)
    dump(from_text(SavedModel, text), "other.pb")
    assert cli("diff", path, "other.pb")[:2] == (0, b"")


def test_signatures_come_first_then_assets_then_nodes(cli):
    def edit(meta):
        named(function(meta, "__inference_predict").node_def, "Relu").op = "Tanh"
        meta.signature_def["serving_default"].method_name = "other"

    for folder, words in ((copied("a"), "one"), (copied("b", edit), "two")):
        Path(folder, "assets").mkdir()
        Path(folder, "assets/words.txt").write_text(words)
        Path(folder, "fingerprint.pb").write_text(words)
    signature, asset, inner, _, *counts = cli("diff", "a", "b").out.splitlines()
    assert "signature_def" in signature and inner.endswith(':Relu.op: "Relu" -> "Tanh"')
    assert asset == "~ assets/words.txt: <3 bytes, sha256 7692c3ad> -> <3 bytes, sha256 3fc4ccfe>"
    assert [line[-9] for line in counts] == ["1", "1", "1", "1", "0"]


def test_assets_behind_a_link_are_compared(cli):
    for folder in map(copied, "ab"):
        Path(f"{folder}_words").mkdir()
        Path(f"{folder}_words/list").write_text(folder)
        Path(folder, "assets").mkdir()
        Path(folder, "assets/words").symlink_to(f"../../{folder}_words")
    assert cli("diff", "a", "b").out.startswith("~ assets/words/list: ")


def test_missing_or_damaged_variables_never_pass_for_no_difference(cli):
    shutil.rmtree(Path(copied("a"), "variables"))
    shard = Path(copied("b"), "variables/variables.data-00000-of-00001")
    shard.write_bytes(b"\1" + shard.read_bytes()[1:])
    assert cli("diff", "a", "a").status == cli("diff", "b", "b").status == 2


def test_a_new_variable_does_not_bury_the_changes_that_matter(cli):
    def edit(meta):
        meta.graph_def.node.append(node("more", "VarHandleOp"))
        named(meta.graph_def.node, "StatefulPartitionedCall").input.append("more")
        function(meta, "__inference__traced_save").node_def.append(node("more", "ReadVariableOp"))
        meta.object_graph_def.nodes.pop()
        named(meta.graph_def.node, "StatefulPartitionedCall").attr["f"].func.name = "other"

    lines = cli("diff", SAVED / "1", copied("m", edit)).out.split("\n\n")[0].splitlines()
    assert 'node["more"]' in lines[1] and lines[0].endswith('-> "other"')
    kinds = "variables passed to functions", "save and restore", "object graph"
    assert lines[2:] == [f"~ {kind}: 1 more, which --json lists" for kind in kinds]
    assert len(json.loads(cli("diff", SAVED / "1", "m", "--json").out)) == 5


def swap_inputs_of_the_call(meta):
    inputs = named(meta.graph_def.node, "StatefulPartitionedCall").input
    inputs[1:3] = inputs[2], inputs[1]


def swap_arguments(meta):
    function(meta, "__inference_predict").signature.input_arg.reverse()


def swap_captures(meta):
    for trace in meta.object_graph_def.concrete_functions.values():
        trace.bound_inputs.reverse()


def freeze(meta):
    meta.object_graph_def.nodes[1].variable.trainable = False


@pytest.mark.parametrize(
    ("real_change", "expected"),
    [
        (swap_inputs_of_the_call, "].input[2]: moved"),
        (swap_arguments, "].signature.input_arg["),
        (swap_captures, "given [dense/kernel, dense/bias] -> given [dense/bias, dense/kernel]"),
        (freeze, 'objects["dense/kernel"]: trainable -> not trainable'),
    ],
)
def test_a_real_change_is_not_counted_among_those_of_a_new_variable(cli, real_change, expected):
    def edit(meta):
        meta.graph_def.node.append(node("more", "VarHandleOp"))
        real_change(meta)

    assert expected in cli("diff", SAVED / "1", copied("m", edit)).out


@pytest.mark.parametrize(("nodes", "status"), [([], 0), (["lookup/1", "lookup/2"], 1)])
def test_a_numbered_colocation_is_a_change_only_if_it_names_a_node(cli, nodes, status):
    for number in "12":
        graph = program(["f_1"], {"f_1": "Neg"})
        lookup = node("lookup", "ResourceGather", _class=[f"loc:@lookup/{number}"])
        graph.library.function[0].node_def += [lookup, *(node(name, "NoOp") for name in nodes)]
        dump(graph, f"{number}.pb")
    assert cli("diff", "1.pb", "2.pb").status == status


@pytest.mark.parametrize(("name", "status"), [("CustomGradient-", 0), ("ClipAt_", 1)])
def test_only_the_gradient_names_that_tensorflow_makes_up_are_paired(cli, name, status):
    for number in "12":
        graph = program(["f_1"], {"f_1": "Neg"})
        graph.node.append(node("a", "Identity", _gradient_op_type=name + number))
        dump(graph, f"{number}.pb")
    assert cli("diff", "1.pb", "2.pb").status == status


def test_the_order_of_the_set_of_variables_that_keras_lists_is_no_change(cli):
    def listing(*ids):
        def edit(meta):
            Edge = TrackableObjectGraph.TrackableObject.ObjectReference
            nodes = meta.object_graph_def.nodes
            nodes[0].children.append(Edge(node_id=len(nodes), local_name="_all_variables"))
            edges = [Edge(node_id=each, local_name=str(n)) for n, each in enumerate(ids)]
            nodes.append(type(nodes[0])(children=edges))

        return copied("".join(map(str, ids)), edit)

    assert cli("diff", listing(1, 2), listing(2, 1)).status == 0
    assert cli("diff", "12", listing(3, 1)).status == 1


def program(calls, functions, tables=()):
    """Nodes that call functions, each of which applies one op. Tables have shared names."""
    text = "".join(f"node {{ name: 'n{n}' op: '{name}' }}" for n, name in enumerate(calls))
    for n, name in enumerate(tables):
        text += f"""node {{ name: 't{n}' op: 'HashTableV2'
                            attr {{ key: 'shared_name' value {{ s: '{name}' }} }} }}"""
    bodies = (
        f"""function {{ signature {{ name: '{name}' input_arg {{ name: '{name}_x' }} }}
                        node_def {{ name: 'y' op: '{op}' input: '{name}_x' }} }}"""
        for name, op in functions.items()
    )
    return from_text(GraphDef, f"{text} library {{ {' '.join(bodies)} }}")


OLD = program(["f_1", "f_2"], {"f_1": "Neg", "f_2": "Abs"}, ["table_1", "table_2"])


@pytest.mark.parametrize(
    ("calls", "functions", "tables", "expected"),
    [
        ("f_8 f_9", {"f_8": "Neg", "f_9": "Abs"}, "table_7 table_8", []),
        ("f_2 f_1", {"f_2": "Neg", "f_1": "Abs"}, "table_2 table_1", []),
        ("f_2 f_2", {"f_1": "Neg", "f_2": "Abs"}, "table_1 table_2", ['"f_1" -> "f_2"']),
        ("f_9 f_9", {"f_8": "Neg", "f_9": "Abs"}, "table_1 table_2", ['"f_8" -> "f_9"']),
        (
            "f_1 f_2",
            {"f_1": "Abs", "f_2": "Neg"},
            "table_1 table_2",
            ['"f_2" -> "f_1"', '"f_1" -> "f_2"'],
        ),
        ("f_8 f_9", {"f_8": "Exp", "f_9": "Abs"}, "table_1 table_2", ['"Neg" -> "Exp"']),
        ("f_1 f_1", {"f_1": "Abs"}, "table_1 table_2", ['"f_1 (old)" -> "f_1"', "1 node (Neg)"]),
        (
            "f_1 f_2",
            {"f_1": "Neg", "f_2": "Abs"},
            "table_2 table_2",
            ['"table_2 (old)" -> "table_2"'],
        ),
    ],
)
def test_ignoring_numbers_hides_no_real_change(cli, calls, functions, tables, expected):
    dump(OLD, "old.pb")
    dump(program(calls.split(), functions, tables.split()), "new.pb")
    lines = cli("diff", "old.pb", "new.pb").out.split("\n\n")[0].splitlines()
    assert len(lines) == len(expected)
    assert all(part in line for part, line in zip(expected, lines, strict=True))


def hollow(*values):
    return TensorProto(dtype=DataType.DT_FLOAT, tensor_shape=to_shape([2**40]), float_val=[*values])


def strings(*values):
    return np.array(values, object)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (2, 99, "float32 [], 2 -> 99, largest difference 97"),
        ([1, 2], [[1, 2]], "float32 [2] -> float32 [1,2]"),
        (
            [1, 2],
            np.array([1, 2.5], "float16"),
            "float32 [2] -> float16 [2], largest difference 0.5",
        ),
        ([np.nan, np.inf, 1], [np.nan, np.inf, 4], "float32 [3], largest difference 3"),
        ([1, 2, 3], [9, np.nan, 3], "float32 [3], largest difference nan"),
        (np.uint8([0, 9]), np.uint8([255, 9]), "uint8 [2], largest difference 255"),
        (np.int64([2**62, 0]), np.int64([2**62 + 1, 0]), "int64 [2], largest difference 1"),
        (np.array([0j, 0]), np.array([3 + 4j, 0]), "complex128 [2], largest difference 5"),
        (
            np.zeros(2**18 + 1),
            np.arange(2.0**18 + 1),
            "float64 [262145], largest difference 262144",
        ),
        (strings(b"a", b"b"), strings(b"a", b"c"), "string [2], first at element 1: b'b' -> b'c'"),
        (hollow(), hollow(0, 1, 3), f"float32 [{2**40}], largest difference 3"),
        (hollow(1), hollow(1, 1), f"float32 [{2**40}], the same values, stored in another way"),
    ],
)
def test_a_changed_constant_is_one_line(cli, old, new, words):
    for name, value in (("old.pb", old), ("new.pb", new)):
        made = (
            node("w", "Const", value=value) if isinstance(value, TensorProto) else const("w", value)
        )
        made.attr.pop("dtype", None)
        dump(GraphDef(node=[made]), name)
    assert cli("diff", "old.pb", "new.pb").out.splitlines()[:2] == [
        f'~ node["w"].attr["value"].tensor: {words}',
        "",
    ]
    assert len(json.loads(cli("diff", "old.pb", "new.pb", "--json").out, parse_constant=int)) == 1


def test_an_invalid_tensor_is_still_compared(cli):
    for name in ("a", "b"):
        dump(
            GraphDef(node=[node("w", "Const", value=TensorProto(tensor_content=name.encode()))]),
            name,
        )
    assert '{ tensor_content: "a" } -> { tensor_content: "b" }' in cli("diff", "a", "b").out
