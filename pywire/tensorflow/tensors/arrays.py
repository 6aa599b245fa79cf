"""Converts between tensors and numpy arrays. It imports ml_dtypes only for a type numpy lacks."""

from __future__ import annotations

from typing import Any

from pywire.extras import needs_extra
from pywire.schemas.tensorflow import DataType, TensorProto
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.tensors.dtypes import BY_NAME, DTYPES, Dtype
from pywire.tensorflow.tensors.tensor_proto import (
    POINTER_SIZE,
    TensorReader,
    as_strings,
    make_tensor,
)
from pywire.wire import MAX_SIZE

with needs_extra("tensorflow"):
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

_STRING_KINDS = "OSUT"


def to_numpy(tensor: TensorProto, *, max_size: int = MAX_SIZE) -> NDArray[Any]:
    """Return the tensor as an array. For numbers in `tensor_content`, this is a read-only view.

    As in TensorFlow, strings are `bytes` objects, and quantized integers have a structured dtype
    with one field.
    """
    reader = TensorReader(tensor)
    element = reader.dtype.element
    reader.require_expandable(element.size if element else POINTER_SIZE, max_size)
    flat = _numbers(reader) if element else np.array(reader.values(reader.count), dtype=object)
    try:
        return flat.reshape(reader.shape)
    except ValueError as error:
        raise TensorError(f"numpy cannot hold this shape: {error}", "tensor_shape") from None


def from_numpy(array: ArrayLike) -> TensorProto:
    """Return a tensor with the dtype, shape and values of `numpy.asarray(array)`."""
    if np.ma.is_masked(array):
        raise TensorError("expected an array with every value, found one with some masked")
    try:
        values = np.asarray(array)
    except ValueError as error:
        raise TensorError(f"expected the values of an array: {error}") from None
    dtype = dtype_for(values.dtype)
    if not dtype.element:
        # Convert `array` again, to Python objects. `values` may have one of numpy's fixed-width
        # string types, which drop the zero bytes at the end of each string.
        strings = np.asarray(array, dtype=object).ravel()
        return make_tensor(dtype, values.shape, as_strings(strings))
    if dtype.type == DataType.DT_BOOL:
        values = np.asarray(values.view(np.uint8) != 0)
    return make_tensor(dtype, values.shape, np.asarray(values, _layout(dtype)).tobytes())


def dtype_for(numpy_dtype: np.dtype[Any]) -> Dtype:
    """Return TensorFlow's dtype for a numpy dtype. Raise if TensorFlow has no such type."""
    if numpy_dtype.kind in _STRING_KINDS:
        return DTYPES[DataType.DT_STRING]
    dtype = BY_NAME.get(numpy_dtype.names[0] if numpy_dtype.names else numpy_dtype.name)
    if not (dtype and dtype.element and np.can_cast(numpy_dtype, _layout(dtype), "equiv")):
        raise TensorError(f"expected a dtype that TensorFlow has, found {numpy_dtype}")
    return dtype


def _layout(dtype: Dtype) -> np.dtype[Any]:
    """Return the numpy dtype whose bytes are laid out as in `tensor_content`."""
    assert dtype.element
    if dtype.name.startswith("q"):
        return np.dtype([(dtype.name, "<" + dtype.element.code)])
    if dtype.name == "bool" or hasattr(np, dtype.name):
        return np.dtype("<" + np.dtype(dtype.name).str[1:])
    with needs_extra("tensorflow"):
        import ml_dtypes

    narrow: np.dtype[Any] = np.dtype(getattr(ml_dtypes, dtype.name))
    return narrow


def _numbers(reader: TensorReader) -> NDArray[Any]:
    """Return all the numbers of a tensor as a flat array. A short list repeats its last value."""
    content = reader.stored_numbers(reader.count)
    layout = _layout(reader.dtype)
    stored = np.frombuffer(content, layout)
    if reader.dtype.type == DataType.DT_FLOAT4_E2M1FN and stored.view(np.uint8).max(initial=0) > 15:
        # Only the low four bits count, but ml_dtypes reads any higher bit as a minus sign.
        stored = (stored.view(np.uint8) & 15).view(layout)
    if reader.content:
        return stored
    flat = np.zeros(reader.count, layout)
    if len(stored):
        flat[: len(stored)] = stored
        flat[len(stored) :] = stored[-1:]
    return flat
