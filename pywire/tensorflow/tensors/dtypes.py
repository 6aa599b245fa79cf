"""The table of TensorFlow's dtypes: their names, and how a TensorProto stores their values."""

from __future__ import annotations

from typing import NamedTuple

from pywire.errors import shown
from pywire.schemas.tensorflow import DataType
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.tensors.elements import Boolean, Complex, Element, NarrowFloat, SizedInteger

REFERENCE = 100
"""`DT_X_REF` is `DT_X + REFERENCE`."""


class Dtype(NamedTuple):
    """The facts about one dtype."""

    type: DataType
    name: str
    """The name in TensorFlow's Python API. For ordinary numbers, numpy uses the same name."""
    field: str
    """The field that holds the values when `tensor_content` is empty."""
    element: Element | None
    """`None` for strings and for the opaque types, whose elements have no fixed size."""


_D = DataType
_ROWS = [
    Dtype(_D.DT_FLOAT, "float32", "float_val", Element("f")),
    Dtype(_D.DT_DOUBLE, "float64", "double_val", Element("d")),
    Dtype(_D.DT_HALF, "float16", "half_val", NarrowFloat(5, 10, 15, "ieee")),
    Dtype(_D.DT_BFLOAT16, "bfloat16", "half_val", NarrowFloat(8, 7, 127, "ieee")),
    Dtype(_D.DT_FLOAT8_E5M2, "float8_e5m2", "float8_val", NarrowFloat(5, 2, 15, "ieee")),
    Dtype(_D.DT_FLOAT8_E4M3FN, "float8_e4m3fn", "float8_val", NarrowFloat(4, 3, 7, "fn")),
    Dtype(_D.DT_FLOAT8_E4M3FNUZ, "float8_e4m3fnuz", "float8_val", NarrowFloat(4, 3, 8, "fnuz")),
    Dtype(
        _D.DT_FLOAT8_E4M3B11FNUZ, "float8_e4m3b11fnuz", "float8_val", NarrowFloat(4, 3, 11, "fnuz")
    ),
    Dtype(_D.DT_FLOAT8_E5M2FNUZ, "float8_e5m2fnuz", "float8_val", NarrowFloat(5, 2, 16, "fnuz")),
    Dtype(_D.DT_FLOAT4_E2M1FN, "float4_e2m1fn", "float8_val", NarrowFloat(2, 1, 1, "none")),
    Dtype(_D.DT_COMPLEX64, "complex64", "scomplex_val", Complex("f")),
    Dtype(_D.DT_COMPLEX128, "complex128", "dcomplex_val", Complex("d")),
    Dtype(_D.DT_INT2, "int2", "int_val", SizedInteger("b", bits=2)),
    Dtype(_D.DT_INT4, "int4", "int_val", SizedInteger("b", bits=4)),
    Dtype(_D.DT_INT8, "int8", "int_val", SizedInteger("b")),
    Dtype(_D.DT_INT16, "int16", "int_val", SizedInteger("h")),
    Dtype(_D.DT_INT32, "int32", "int_val", SizedInteger("i")),
    Dtype(_D.DT_INT64, "int64", "int64_val", SizedInteger("q")),
    Dtype(_D.DT_UINT2, "uint2", "int_val", SizedInteger("B", bits=2)),
    Dtype(_D.DT_UINT4, "uint4", "int_val", SizedInteger("B", bits=4)),
    Dtype(_D.DT_UINT8, "uint8", "int_val", SizedInteger("B")),
    Dtype(_D.DT_UINT16, "uint16", "int_val", SizedInteger("H")),
    Dtype(_D.DT_UINT32, "uint32", "uint32_val", SizedInteger("I")),
    Dtype(_D.DT_UINT64, "uint64", "uint64_val", SizedInteger("Q")),
    Dtype(_D.DT_QINT8, "qint8", "int_val", SizedInteger("b")),
    Dtype(_D.DT_QINT16, "qint16", "int_val", SizedInteger("h")),
    Dtype(_D.DT_QINT32, "qint32", "int_val", SizedInteger("i")),
    Dtype(_D.DT_QUINT8, "quint8", "int_val", SizedInteger("B")),
    Dtype(_D.DT_QUINT16, "quint16", "int_val", SizedInteger("H")),
    Dtype(_D.DT_BOOL, "bool", "bool_val", Boolean("?")),
    Dtype(_D.DT_STRING, "string", "string_val", None),
    Dtype(_D.DT_RESOURCE, "resource", "resource_handle_val", None),
    Dtype(_D.DT_VARIANT, "variant", "variant_val", None),
]

DTYPES: dict[int, Dtype] = {row.type: row for row in _ROWS}
BY_NAME = {row.name: row for row in _ROWS}
OPAQUE = frozenset([DataType.DT_RESOURCE, DataType.DT_VARIANT])
"""The dtypes whose values have a meaning only inside TensorFlow."""


def dtype_of(type: DataType) -> Dtype:
    """Look up the dtype of a tensor. Raise if it is invalid, or a reference (`DT_X_REF`)."""
    if not isinstance(type, int) or type not in DTYPES:
        raise TensorError(f"expected the DataType of a tensor, found {shown(type)}", "dtype")
    return DTYPES[type]


def dtype_with_values(type: DataType) -> Dtype:
    """Look up a dtype as `dtype_of` does, but also raise for the opaque resources and variants."""
    dtype = dtype_of(type)
    if type in OPAQUE:
        raise TensorError(f"expected numbers or strings, found an opaque {dtype.name}", "dtype")
    return dtype


def enum_name(type: int) -> str:
    """Return a name such as `DT_FLOAT`. As in C++, a number with no name gives an empty string."""
    return DataType.__schema__.names.get(type, "")


def cpp_name(type: int) -> str:
    """Return the name that TensorFlow's error messages use, such as `float` or `int32_ref`."""
    if type == DataType.DT_INVALID:
        return "INVALID"
    return enum_name(type).removeprefix("DT_").lower() or f"unknown dtype enum ({int(type)})"


def python_name(type: int) -> str:
    """Return the name in TensorFlow's Python API, such as `float32`, or else the `cpp_name`."""
    return DTYPES[type].name if type in DTYPES else cpp_name(type)
