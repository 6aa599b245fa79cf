import json
import math

import numpy as np
import pytest
from hypothesis import given, strategies as st

from pywire import EncodeError, diff, from_text
from pywire.compare.report import change_line, changes_to_json, count_lines
from pywire.fuzz import messages
from pywire.schemas.tensorflow import AttrValue, GraphDef, NodeDef, OpDef, OpList, TensorProto
from tests.samples import EVERY_KIND, M, Open


def lines(cls, old, new):
    return [change_line(change) for change in diff(from_text(cls, old), from_text(cls, new))]


@pytest.mark.parametrize(
    ("cls", "old", "new", "expected"),
    [
        (M, "i: 1 p: 0", "oi: 2", ["~ i: 1 -> 0", "+ oi: 2", "- p: 0"]),
        (M, "d: nan r: 1", "r: [1] d: -nan", []),
        (M, 'm { key: "a" } m { key: "b" }', 'm { key: "b" } m { key: "a" }', []),
        (M, 'm { key: "a" value: 1 }', 'm { key: "\\n" }', ['- m["a"]: 1', '+ m["\\n"]: 0']),
        (M, "r: [1, 2, 3]", "r: [0, 1, 2, 3]", ["+ r[0]: 0"]),
        (M, "r: [1, 2, 2, 1]", "r: [1, 3, 2, 2]", ["~ r[1]: 2 -> 3", "~ r[3]: 1 -> 2"]),
        (
            M,
            "20: 1 21: 1",
            "20: 2",
            ["~ unknown_fields[20]: 20: 1 -> 20: 2", "- unknown_fields[21]: 21: 1"],
        ),
        (
            NodeDef,
            "input: ['a', 'b', 'c']",
            "input: ['c', 'a', 'b']",
            ["> input[0]: moved from 2 to 0"],
        ),
        (NodeDef, "input: ['a', 'b', 'c']", "input: ['a', 'x', 'c']", ['~ input[1]: "b" -> "x"']),
        (OpList, "op [{name: 'A'}, {name: 'B'}]", "op [{name: 'B'}, {name: 'A'}]", []),
        (
            OpList,
            "op [{name: 'A'}]",
            "op [{name: 'B'}]",
            ['- op["A"]: { name: "A" }', '+ op["B"]: { name: "B" }'],
        ),
        (
            OpDef,
            "input_arg [{name: 'x'}, {name: 'y'}]",
            "input_arg [{name: 'y'}, {name: 'x'}]",
            ['> input_arg["x"]: moved from 0 to 1'],
        ),
        (
            GraphDef,
            "node [{name: 'a'}, {name: 'a'}]",
            "node [{name: 'a'}, {name: 'a' op: 'B'}]",
            ['~ node[1].op: "" -> "B"'],
        ),
        (
            GraphDef,
            "library { function { signature { name: 'f' } } }",
            "library { function [{ signature { name: 'g' } }, { signature { name: 'f' } }] }",
            ['+ library.function["g"]: { signature: { name: "g" } }'],
        ),
        (
            Open,
            "children [{maybe: 1}, {maybe: 2}]",
            "children [{}, {maybe: 1}, {maybe: 3}]",
            ["+ children[0]: { }", "~ children[2].maybe: 2 -> 3"],
        ),
    ],
)
def test_one_edit_is_one_change(cls, old, new, expected):
    assert lines(cls, old, new) == expected


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_there_are_changes_exactly_when_messages_differ(cls, data):
    old, new = data.draw(messages(cls)), data.draw(messages(cls))
    changes = diff(old, new)
    assert bool(changes) == (old != new)
    assert len(json.loads(changes_to_json(changes))) == len([*map(change_line, changes)])


@given(*[st.lists(st.sampled_from("abcd"), max_size=8)] * 2)
def test_the_changes_to_a_list_account_for_its_length(old, new):
    kinds = [change.kind for change in diff(NodeDef(input=old), NodeDef(input=new))]
    assert bool(kinds) == (old != new)
    assert kinds.count("added") - kinds.count("removed") == len(new) - len(old)


def test_a_big_tensor_is_summarised():
    old = TensorProto(
        tensor_content=bytes(10**6), float_val=[math.nan] * 10**4, string_val=[b"a"] * 1000
    )
    new = TensorProto(
        tensor_content=b"\1" * 10**6, float_val=[1.0] * 10**4, string_val=[b"b"] * 1000
    )
    changes = diff(old, new)
    assert [change.path for change in changes] == ["tensor_content", "float_val", "string_val"]
    assert changes[1].new == new.float_val
    assert "<1000000 bytes" in change_line(changes[0]) and "<10000 values" in change_line(
        changes[1]
    )
    assert len(changes_to_json(changes)) < 600


def test_counts_are_of_top_level_elements():
    old = from_text(OpList, "op [{name: 'A'}, {name: 'B'}]")
    new = from_text(
        OpList, "op [{name: 'A' summary: 's' is_stateful: true}, {name: 'C'}, {name: 'D'}]"
    )
    assert list(count_lines(diff(old, new))) == ["op: 2 added, 1 removed, 1 changed"]


def test_only_sound_messages_of_one_class_compare():
    for other in (NodeDef(), M(i="1")):
        with pytest.raises(EncodeError):
            diff(M(), other)


def test_an_array_is_a_list_and_a_subclass_with_only_methods_is_its_base():
    class Mine(TensorProto):
        pass

    changes = diff(Mine(int_val=np.array([1, 2])), TensorProto(int_val=[1, 3]))
    assert [change_line(change) for change in changes] == ["~ int_val[1]: 2 -> 3"]
    (added,) = diff(AttrValue(), AttrValue(tensor=Mine(int_val=np.array([1, 2]))))
    assert change_line(added) == "+ tensor: { int_val: [ 1 2 ] }"
