"""A tensor in one line, by the rules of TensorFlow's `Tensor::DebugString`."""

import math

import pytest

from pywire.schemas.tensorflow import AttrValue, DataType, ResourceHandleProto, TensorProto
from pywire.tensorflow import summarize_attr, to_shape


def tensor(dtype, shape, **values):
    proto = TensorProto(
        dtype=DataType[f"DT_{dtype.upper()}"], tensor_shape=to_shape(shape), **values
    )
    return AttrValue(tensor=proto)


@pytest.mark.parametrize("brief", [False, True])
@pytest.mark.parametrize(
    ("shape", "values"),
    [
        ([], "1"),
        ([0], ""),
        ([3], "1 2 3"),
        ([4], "1 2 3..."),
        ([3, 1], "[1][2][3]"),
        ([2, 2], "[1 2][3...]..."),
        ([2, 3], "[1 2 3]..."),
        ([2, 1, 2], "[[1 2]][[3...]]..."),
        ([2, 2, 2], "[[1 2][3...]]..."),
    ],
    ids=str,
)
def test_three_values_are_shown_in_the_brackets_of_their_rows(shape, values, brief):
    attr = tensor("int32", shape, int_val=list(range(1, math.prod(shape) + 1)))
    sizes = ",".join(map(str, shape))
    expected = f"Tensor<type: int32 shape: [{sizes}] values: {values}>"
    assert summarize_attr(attr, brief=brief) == expected


@pytest.mark.parametrize(
    ("dtype", "content", "values"),
    [
        ("float", {"float_val": [1e6, 1 / 3, -0.0]}, "1e+06 0.333333343 -0"),
        ("float", {"float_val": [-math.inf, math.nan, -math.nan]}, "-inf nan -nan"),
        ("double", {"double_val": [0.1, 1 / 3, 1e100]}, "0.1 0.33333333333333331 1e+100"),
        ("half", {"half_val": [0x3C00, 0xC000]}, "1 -2 -2"),
        ("int8", {"tensor_content": b"\xff\x00\x7f"}, "-1 0 127"),
        ("bool", {"bool_val": [True, False]}, "1 0 0"),
        ("string", {"string_val": [b"a", b'"\n\1', "é".encode()]}, r"a \"\n\001 é"),
        ("complex64", {"scomplex_val": [1, 2]}, "? ? ?"),
        ("qint32", {"int_val": [1]}, "? ? ?"),
    ],
)
def test_each_dtype_has_its_spelling(dtype, content, values):
    expected = f"Tensor<type: {dtype} shape: [3] values: {values}>"
    assert summarize_attr(tensor(dtype, [3], **content)) == expected


def test_a_resource_shows_its_handle():
    attr = tensor("resource", [], resource_handle_val=[ResourceHandleProto(name="v", device="d")])
    assert summarize_attr(attr) == (
        'Tensor<type: resource shape: [] values: <ResourceHandle(name="v", device="d", '
        'container="", type="", dtype and shapes : "[  ]")>>'
    )


def test_only_a_tensor_of_up_to_32_mib_and_a_known_shape_is_read():
    most = 32 * 2**20 // 4
    assert summarize_attr(tensor("float", [most], float_val=[1])).endswith("values: 1 1 1...>")
    for size in (most + 1, -1):
        text = f"dtype: DT_FLOAT tensor_shape {{ dim {{ size: {size} }} }} float_val: 1"
        assert summarize_attr(tensor("float", [size], float_val=[1])) == f"<TensorProto: {text}>"


def test_an_invalid_tensor_is_printed_whole_unless_brief():
    attr = tensor("int32", [2], tensor_content=b"abc")
    start = "<Invalid TensorProto: dtype: DT_INT32 tensor_shape { dim { size: 2 } }"
    assert summarize_attr(attr) == f'{start} tensor_content: "abc">'
    assert summarize_attr(attr, brief=True) == f"{start} ...>"


def test_a_bad_bool_counts_though_it_is_not_shown():
    assert summarize_attr(tensor("bool", [4], tensor_content=b"\0\1\0\2")).startswith("<Invalid")


def test_a_long_string_is_cut_only_if_brief():
    attr = tensor("string", [], string_val=[b"x" * 1000])
    assert summarize_attr(attr).endswith(f" {'x' * 1000}>")
    assert summarize_attr(attr, brief=True).endswith(f" {'x' * 256}...>")
