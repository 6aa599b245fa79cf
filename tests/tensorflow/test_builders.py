import pytest

from pywire.schemas.tensorflow import DataType
from pywire.tensorflow import (
    SparseTensorBuilder,
    TensorBuilder,
    TensorError,
    tensor_values,
    to_numpy,
)

INT = DataType.DT_INT32
BOTH = pytest.mark.parametrize("kind", [TensorBuilder, SparseTensorBuilder])


def dense(builder):
    built = builder.build()
    if isinstance(builder, TensorBuilder):
        return tensor_values(built)
    rows, columns = tensor_values(built.dense_shape)
    cells = [0] * (rows * columns)
    for (row, column), value in zip(
        to_numpy(built.indices), tensor_values(built.values), strict=True
    ):
        assert value
        cells[row * columns + column] = value
    return cells


@BOTH
@pytest.mark.parametrize(
    ("fill", "cells"),
    [
        (lambda b: b.by_scalars().put(1).put(0).put(2).to(1, 2).put(3), [1, 0, 2, 0, 0, 3]),
        (lambda b: b.by_scalars(1, 1).put(7), [0, 0, 0, 0, 7, 0]),
        (lambda b: b.by_vectors().put(1).put([2, 3, 4]), [1, 0, 0, 2, 3, 4]),
        (lambda b: b.by_elements(0, 1).put([1, 2, 3]), [0, 0, 0, 1, 2, 3]),
        (lambda b: b.by_scalars().put(1).by_vectors(1).to(1).put(2, 3), [1, 0, 0, 2, 3, 0]),
    ],
)
def test_the_cursor_fills_in_row_major_order(kind, fill, cells):
    assert dense(fill(kind(INT, [2, 3]))) == cells


@BOTH
@pytest.mark.parametrize(
    ("misuse", "reason"),
    [
        (lambda b: b.by_scalars(1, 0).to(0, 2), "only forward"),
        (lambda b: b.by_scalars().put(1).by_vectors(), "only forward"),
        (lambda b: b.by_scalars(1, 2).put(1).to(0, 0), "only forward"),
        (lambda b: b.by_scalars(1, 2).put(1).put(2), "past the end"),
        (lambda b: b.by_scalars(0, 3), "within"),
        (lambda b: b.by_scalars(0), "2 coordinates"),
        (lambda b: b.by_vectors().put(1, 2, 3, 4), "at most 3"),
        (lambda b: b.by_elements(0).put([1, 2]), "shape"),
        (lambda b: b.by_elements(2), "rank"),
        (lambda b: b.put(2**31), "an integer from"),
        (lambda b: b.put(1.5), "an integer from"),
    ],
)
def test_misuse_is_refused(kind, misuse, reason):
    with pytest.raises(TensorError, match=reason):
        misuse(kind(INT, [2, 3]))


def test_strings_and_narrow_floats_can_be_built():
    assert tensor_values(TensorBuilder(DataType.DT_STRING, [2]).put("é").build()) == [
        "é".encode(),
        b"",
    ]
    assert TensorBuilder(DataType.DT_BFLOAT16, [1]).put(1.0).build().tensor_content == b"\x80\x3f"
