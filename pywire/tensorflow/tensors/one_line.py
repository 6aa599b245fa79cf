"""Formats a tensor on one line, as TensorFlow's `Tensor::DebugString` does."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from pywire import to_text
from pywire.schemas.tensorflow import DataType, ResourceHandleProto, TensorProto
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.tensors.dtypes import OPAQUE, cpp_name
from pywire.tensorflow.tensors.shapes import UNKNOWN, sizes_of, summarize_shape
from pywire.tensorflow.tensors.tensor_proto import TensorReader
from pywire.text.literals import escape
from pywire.wire import round_to_float32

_SHOWN_VALUES = 3
_LARGEST_PARSED = 32 << 20
"""TensorFlow prints a tensor of more bytes than this whole, as a message in the text format."""
_BRIEF_LENGTH = 256
"""The most bytes of a string that `brief_tensor` shows, and the most string lengths it reads."""

_UNPRINTED = {
    DataType.DT_COMPLEX64,
    DataType.DT_COMPLEX128,
    DataType.DT_QINT32,
    DataType.DT_FLOAT8_E4M3FNUZ,
    DataType.DT_FLOAT8_E5M2FNUZ,
}
"""The dtypes for which TensorFlow prints `?` in the place of each value."""

_ASCII_ESCAPES = [escape(bytes([byte])) for byte in range(0x80)]


def float_text(value: float, double: bool = False) -> str:
    """Format a float with 6 digits, or with 9 if 6 would lose its value. A double gets 15 or 17.

    Unlike the text format, this keeps the sign of a NaN, and has no rule of its own for subnormals.
    """
    if math.isnan(value):
        return "-nan" if math.copysign(1, value) < 0 else "nan"
    narrow = float if double else round_to_float32
    short, full = (15, 17) if double else (6, 9)
    value = narrow(value)
    text = f"{value:.{short}g}"
    return text if narrow(float(text)) == value else f"{value:.{full}g}"


def summarize_tensor(tensor: TensorProto) -> str:
    """Return TensorFlow's summary of a tensor: its dtype, its shape and its first three values.

    As in TensorFlow, a tensor that is very large or invalid is printed whole, in the text format.
    """
    try:
        if UNKNOWN not in sizes_of(tensor.tensor_shape):
            reader = TensorReader(tensor)
            element = reader.dtype.element
            if not element or reader.count * element.size <= _LARGEST_PARSED:
                if element and reader.content:
                    # This raises if any bool, even one that is not shown, is neither 0 nor 1.
                    reader.stored_numbers(reader.count)
                return _summary(reader, reader.values(min(reader.count, _SHOWN_VALUES)))
    except TensorError:
        return f"<Invalid TensorProto: {to_text(tensor, one_line=True)}>"
    return f"<TensorProto: {to_text(tensor, one_line=True)}>"


def brief_tensor(tensor: TensorProto) -> str:
    """Summarize a tensor as `summarize_tensor` does, but stay short and quick for any tensor."""
    try:
        reader = TensorReader(tensor)
        # The first string in `tensor_content` comes after the lengths of all of them.
        is_too_slow = reader.content and not reader.dtype.element and reader.count > _BRIEF_LENGTH
        values = [] if is_too_slow else reader.values(min(reader.count, _SHOWN_VALUES))
    except TensorError:
        outline = TensorProto(dtype=tensor.dtype, tensor_shape=tensor.tensor_shape)
        return f"<Invalid TensorProto: {to_text(outline, one_line=True)} ...>"
    for index, value in enumerate(values):
        if isinstance(value, bytes) and len(value) > _BRIEF_LENGTH:
            values[index] = value[:_BRIEF_LENGTH] + b"..."
    return _summary(reader, values)


def _summary(reader: TensorReader, values: list[Any]) -> str:
    dtype = reader.dtype.type
    texts = [_element_text(dtype, value) for value in values]
    flat = len(reader.shape) < 2 or dtype in _UNPRINTED or dtype in OPAQUE
    body = " ".join(texts) if flat or not texts else _bracketed(texts, reader.shape[1:])
    more = "..." if reader.count > len(texts) else ""
    shape = ",".join(map(str, reader.shape))
    return f"Tensor<type: {cpp_name(dtype)} shape: [{shape}] values: {body}{more}>"


def _bracketed(texts: list[str], inner_sizes: Sequence[int]) -> str:
    """Join the first values of a tensor, with brackets around each sub-array but not the whole."""
    for level, size in enumerate(reversed(inner_sizes)):
        chunks = [texts[start : start + size] for start in range(0, len(texts), size)]
        if level:
            texts = [f"[{''.join(chunk)}]" for chunk in chunks]
        else:
            texts = [f"[{' '.join(row)}{'...' if len(row) < size else ''}]" for row in chunks]
    return "".join(texts)


def _element_text(dtype: DataType, value: Any) -> str:
    if dtype in _UNPRINTED:
        return "?"
    if dtype == DataType.DT_RESOURCE:
        return _resource_text(value or ResourceHandleProto())
    if dtype == DataType.DT_VARIANT:
        # TensorFlow prints a variant by calling its C++ class. Only the class's name is known here.
        return f"<{value.type_name if value else '[empty]'}>"
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape").translate(_ASCII_ESCAPES)
    if isinstance(value, float):
        return float_text(value, double=dtype == DataType.DT_DOUBLE)
    return str(int(value))


def _resource_text(handle: ResourceHandleProto) -> str:
    parts = ",".join(
        f"DType enum: {int(part.dtype)}, Shape: {summarize_shape(part.shape)}"
        for part in handle.dtypes_and_shapes
    )
    return (
        f'<ResourceHandle(name="{handle.name}", device="{handle.device}", '
        f'container="{handle.container}", type="{handle.maybe_type_name}", '
        f'dtype and shapes : "[ {parts} ]")>'
    )
