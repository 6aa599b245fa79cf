"""`get_path` and `set_path`, and that every path which pywire prints can be pasted."""

import copy
from random import Random

import pytest

import pywire
from pywire import DecodeError, PywireError, decode, diff, get_path, set_path
from pywire.schemas.tensorflow import AttrValue, DataType, GraphDef, NodeDef, VersionDef
from tests.made_schemas import valid_encodings
from tests.samples import EVERY_KIND, Closed, Open, small_graph


@pytest.mark.parametrize(
    ("path", "values"),
    [
        ("node.op", ["Placeholder", "Const", "Mul"]),
        ("node[-1].input", ["x", "layer/w"]),
        ('node["layer/y"].op', ["Mul"]),
        ("node[layer/y].input[1]", ["layer/w"]),
        ("node[0].attr['dtype'].type", [DataType.DT_FLOAT]),
        ("node[0].device", [""]),
        ("node[3].op", []),
        ('node["none"]', []),
        ('node.attr["none"]', []),
        ("library.function", []),
        ("node[0].experimentalDebugInfo", []),
    ],
)
def test_a_path_gives_the_values_there(path, values):
    graph = small_graph()
    assert get_path(graph, path) == values and graph == small_graph()


@pytest.mark.parametrize("cls", EVERY_KIND)
def test_every_path_of_a_diff_leads_to_its_value(cls):
    dice = Random(0)
    messages = [decode(cls, data) for data in valid_encodings(cls, 40, 0)]
    checked = 0
    for old in messages:
        new = dice.choice(messages)
        for change in diff(old, new):
            side, value = (old, change.old) if change.kind == "removed" else (new, change.new)
            # A removal inside an element of a list has the index that the element has afterwards.
            is_shifted = change.kind == "removed" and any(
                field and field.repeated and isinstance(key, int)
                for field, key in change.steps[:-1]
            )
            if change.kind != "moved" and not is_shifted:
                values = value if isinstance(value, list) else [value]
                assert repr(get_path(side, change.path)) == repr(values), change.path
                checked += 1
    assert checked > 100


@pytest.mark.parametrize("key", ["", 'a"].b\\', "\n\x1b\u200b\U0010fffeé", "3", "a=b"])
def test_any_key_can_be_pasted_from_an_error(key):
    with pytest.raises(PywireError) as caught:
        pywire.encode(message := Open(by_name={key: Open(one_int32="bad")}))
    assert get_path(message, caught.value.path) == ["bad"]


def test_an_unknown_field_goes_by_its_number():
    with pytest.raises(DecodeError) as caught:
        decode(GraphDef, b"\x0a\3\xa2\x06\5")
    graph = decode(GraphDef, b"\x0a\3\xa0\x06\5")
    assert get_path(graph, caught.value.path) == [b"\xa0\x06\5"]


def test_setting_makes_the_way_and_clears_the_rest_of_a_oneof():
    graph = GraphDef(node=[NodeDef(name="a", attr={"T": AttrValue(i=1)}, input=("x", "y"))])
    set_path(graph, "versions.producer", 3)
    set_path(graph, 'node["a"].attr["T"].list.i', (0, 1))
    set_path(graph, 'node[0].attr["new"].s', b"s")
    set_path(graph, "node[-1].input[1]", "z")
    attr = {"T": AttrValue(list=AttrValue.ListValue(i=[0, 1])), "new": AttrValue(s=b"s")}
    node = NodeDef(name="a", attr=attr, input=["x", "z"])
    assert graph == GraphDef(node=[node], versions=VersionDef(producer=3))
    set_path(graph, "versions", None)
    set_path(graph, 'node[0].attr["new"].tensor.tensor_shape', None)
    assert graph == GraphDef(node=[node])
    set_path(closed := Closed(), "[closed.more].id", 1)
    assert pywire.get_extension(closed, "closed.more").id == 1


@pytest.mark.parametrize(
    ("path", "value", "error"),
    [
        ("library.function[0].signature.name", "f", "the list has 0"),
        ("node.op", "A", r"choose one, as in node\[0\]"),
        ('node["layer/z"].op', "A", "did you mean"),
        ('node[0].attr["new"].list.i', ["a"], r'attr\["new"\]\.list\.i: expected'),
        ("debug_info.files", "one", "expected a list"),
        ("version", None, "found None"),
        ("versoin", 1, "did you mean 'version'"),
        ("version[0]", 1, "takes no brackets"),
        ('node[0].input["a"]', "b", "expected an index"),
        ("unknown_fields[9]", b"", "cannot be set"),
    ],
)
def test_a_bad_path_or_value_changes_nothing(path, value, error):
    graph = small_graph()
    before = copy.deepcopy(graph)
    with pytest.raises(PywireError, match=error):
        set_path(graph, path, value)
    assert graph == before
