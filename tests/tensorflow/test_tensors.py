import numpy as np
import pytest

from pywire import decode, encode, load
from pywire.schemas.tensorflow import DataType, TensorProto
from pywire.tensorflow import TensorError, from_numpy, tensor_values, to_numpy, to_shape
from pywire.tensorflow.graphs.models import nodes_of
from pywire.tensorflow.tensors.dtypes import DTYPES
from tests.samples import corpus, golden

NUMERIC = [dtype for dtype in DTYPES.values() if dtype.element]


def spelt(value):
    if isinstance(value, complex):
        return [repr(value.real), repr(value.imag)]
    return (
        value.hex() if isinstance(value, bytes) else repr(value) if type(value) is float else value
    )


def listed(array):
    if array.dtype.names:
        array = array[array.dtype.names[0]]
    return array.ravel().tolist()


@pytest.mark.parametrize(
    ("data", "values"),
    [("08031204120208043a020102", [1, 2, 2, 2]), ("08131204120208026a058078808003", [1.0, -2.0])],
)
def test_short_lists_fill_the_shape_and_halves_are_bit_patterns(data, values):
    tensor = decode(TensorProto, bytes.fromhex(data))
    assert tensor_values(tensor) == values == to_numpy(tensor).tolist()


@pytest.mark.parametrize("dtype", NUMERIC, ids=lambda dtype: dtype.name)
def test_every_byte_pattern_means_what_numpy_says(dtype):
    content = bytes(range(2 if dtype.name == "bool" else 256))
    shape = to_shape([len(content) // dtype.element.size])
    tensor = TensorProto(dtype=dtype.type, tensor_shape=shape, tensor_content=content)
    array = to_numpy(tensor)
    assert [*map(spelt, tensor_values(tensor))] == [*map(spelt, listed(array))]
    again = from_numpy(array)
    assert again.dtype == dtype.type
    assert [*map(spelt, tensor_values(again))] == [*map(spelt, listed(array))]


def test_content_is_not_copied():
    tensor = from_numpy(np.arange(6, dtype=np.float32).reshape(2, 3))
    assert np.shares_memory(to_numpy(tensor), np.frombuffer(tensor.tensor_content, np.uint8))


@pytest.mark.parametrize(
    "array",
    [
        np.arange(6, dtype=">i4").reshape(2, 3).T,
        np.float64(1.5),
        np.zeros((0, 3), np.uint16),
        np.array([b"a\0", b""], object),
    ],
)
def test_any_layout_comes_back(array):
    again = to_numpy(decode(TensorProto, encode(from_numpy(array))))
    assert again.shape == array.shape and again.tolist() == array.tolist()


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"tensor_shape": to_shape([1]), "int_val": [1, 2]}, "at most 1 values"),
        ({"tensor_shape": to_shape([2]), "tensor_content": b"abc"}, "expected 8 bytes"),
        ({"tensor_shape": to_shape([2**20, 2**20]), "int_val": [1]}, "max_size"),
        ({"tensor_shape": to_shape([None])}, "from 0 up"),
    ],
)
@pytest.mark.parametrize("read", [tensor_values, to_numpy])
def test_a_tensor_that_does_not_add_up_is_refused(read, values, reason):
    with pytest.raises(TensorError, match=reason):
        read(TensorProto(dtype=DataType.DT_INT32, **values))


def test_tensors_read_as_in_tensorflow(shared):
    for row in golden(shared, "tensors.jsonl"):
        tensor = decode(TensorProto, bytes.fromhex(row["hex"]))
        if row.keys() & {"error", "surplus", "opaque"}:
            for read in (tensor_values, to_numpy):
                with pytest.raises(TensorError):
                    read(tensor)
            continue
        assert [*map(spelt, tensor_values(tensor))] == row["values"], row["name"]
        if len(row["shape"]) <= 32:  # numpy's own limit.
            array = to_numpy(tensor)
            assert (list(array.shape), [*map(spelt, listed(array))]) == (
                row["shape"],
                row["values"],
            )
            assert array.dtype == object or array.tobytes().hex() == row["content"], row["name"]


def test_every_real_constant_converts(shared):
    count = 0
    for path, cls in corpus(shared, "binary") + corpus(shared, "text"):
        if cls.__name__ in ("GraphDef", "MetaGraphDef", "SavedModel"):
            for _, node in nodes_of(load(cls, path)):
                if node.op == "Const":
                    tensor = node.attr["value"].tensor
                    assert to_numpy(tensor).shape == tuple(
                        dim.size for dim in tensor.tensor_shape.dim
                    )
                    count += 1
    assert count > 5000
