"""Tensors."""

from __future__ import annotations

from pywire import (
    BOOL,
    BYTES,
    DOUBLE,
    FLOAT,
    INT32,
    INT64,
    STRING,
    UINT32,
    UINT64,
    Message,
    field,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.data_type import DataType
from pywire.schemas.tensorflow.resource_handle import ResourceHandleProto
from pywire.schemas.tensorflow.tensor_shape import TensorShapeProto


@dataclass(kw_only=True)
class VariantTensorDataProto(Message, name="tensorflow.VariantTensorDataProto"):
    """One element of a variant tensor: an object in serialised form."""

    type_name: str = field(1, STRING)
    metadata: bytes = field(2, BYTES)
    tensors: list[TensorProto] = repeated(3, lambda: TensorProto)


@dataclass(kw_only=True)
class TensorProto(Message, name="tensorflow.TensorProto"):
    """An array. Its values are in `tensor_content`, or else in the list for its dtype."""

    dtype: DataType = field(1, DataType)
    tensor_shape: TensorShapeProto | None = optional(2, TensorShapeProto)
    version_number: int = field(3, INT32)
    tensor_content: bytes = field(4, BYTES)
    half_val: list[int] = repeated(13, INT32)
    float_val: list[float] = repeated(5, FLOAT)
    double_val: list[float] = repeated(6, DOUBLE)
    int_val: list[int] = repeated(7, INT32)
    string_val: list[bytes] = repeated(8, BYTES)
    scomplex_val: list[float] = repeated(9, FLOAT)
    int64_val: list[int] = repeated(10, INT64)
    bool_val: list[bool] = repeated(11, BOOL)
    dcomplex_val: list[float] = repeated(12, DOUBLE)
    resource_handle_val: list[ResourceHandleProto] = repeated(14, ResourceHandleProto)
    variant_val: list[VariantTensorDataProto] = repeated(15, VariantTensorDataProto)
    uint32_val: list[int] = repeated(16, UINT32)
    uint64_val: list[int] = repeated(17, UINT64)
    float8_val: bytes = field(18, BYTES)
