import json
import math

import numpy as np
import pytest
from hypothesis import given

from pywire import EncodeError, decode
from pywire.fuzz import messages
from pywire.schemas.tensorflow import AttrValue, DataType, NameAttrList, NodeDef, TensorProto
from pywire.tensorflow import (
    AttrError,
    attr_to_json,
    from_attr,
    from_numpy,
    node_to_json,
    summarize_attr,
    summarize_node,
    to_attr,
    to_shape,
)
from tests.samples import golden, node


@pytest.mark.parametrize(
    ("value", "summary", "compact"),
    [
        (3, "3", 3),
        (True, "true", True),
        (0.5, "0.5", 0.5),
        (-math.inf, "-inf", "-Infinity"),
        (b"it's\xff", r'"it\'s\377"', "it's\\xff"),
        (DataType.DT_BFLOAT16, "DT_BFLOAT16", "bfloat16"),
        (DataType.DT_FLOAT_REF, "DT_FLOAT_REF", "float32&"),
        (to_shape([None, 3]), "[?,3]", [None, 3]),
        (to_shape(None), "<unknown>", None),
        ([], "[]", []),
        (list(range(30)), "[0, 1, 2, 3, 4, ..., 25, 26, 27, 28, 29]", list(range(30))),
        (NameAttrList(name="f", attr={"a": to_attr("x")}), 'f[a="x"]', 'f[a="x"]'),
        (None, "<Unknown AttrValue type>", None),
    ],
)
def test_a_value_in_each_of_its_forms(value, summary, compact):
    attr = to_attr(value)
    assert (from_attr(attr), summarize_attr(attr)) == (value, summary)
    assert json.loads(attr_to_json(attr)) == compact


def test_numpy_values_become_attrs():
    assert to_attr(np.float32) == AttrValue(type=DataType.DT_FLOAT)
    assert to_attr(np.eye(2)) == AttrValue(tensor=from_numpy(np.eye(2)))


@pytest.mark.parametrize("value", [[1, "a"], {}, 2**63, [[1]]])
def test_what_no_attr_holds_is_refused(value):
    with pytest.raises(AttrError):
        to_attr(value)


def test_a_huge_tensor_stays_short_in_json():
    text = attr_to_json(to_attr(np.zeros(10**7, np.float32)))
    assert json.loads(text) == "Tensor<type: float shape: [10000000] values: 0 0 0...>"


def test_a_node_in_one_line():
    add = node("y", "Add", "a", "^b", T=DataType.DT_FLOAT)
    assert summarize_node(add) == "{{node y}} = Add[T=DT_FLOAT](a, ^b)"
    assert json.loads(node_to_json(add))["attrs"] == {"T": "float32"}


@given(messages(NodeDef))
def test_any_node_has_a_summary_and_valid_json(any_node):
    assert any_node.op in summarize_node(any_node)
    assert json.loads(node_to_json(any_node), parse_constant=pytest.fail)["name"] == any_node.name


def test_summaries_are_tensorflows(shared):
    def by_byte(text):
        return text.encode("utf-8", "surrogateescape").decode("latin-1")

    for row in golden(shared, "summaries.jsonl"):
        decoded = decode(NodeDef, bytes.fromhex(row["hex"]))
        assert by_byte(summarize_node(decoded)) == row["node"]
        assert {k: by_byte(summarize_attr(v)) for k, v in decoded.attr.items()} == row["attrs"]


@pytest.mark.parametrize("write", [summarize_node, node_to_json])
@pytest.mark.parametrize(
    "bad",
    [
        NodeDef(input="ab"),
        NodeDef(attr={"a": AttrValue(s="text")}),
        NodeDef(attr={"a": AttrValue(list=AttrValue.ListValue(i=["1"]))}),
        NodeDef(attr={"a": AttrValue(tensor=TensorProto(dtype=1, tensor_shape=[2]))}),
    ],
)
def test_a_bad_object_is_refused_as_by_any_writer(write, bad):
    with pytest.raises(EncodeError):
        write(bad)
