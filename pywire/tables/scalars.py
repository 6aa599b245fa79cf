"""Converts whole arrays between the values of a scalar type and their raw form.

The raw form is the unsigned integer that the wire format stores for a value.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, Scalar, ZigZag
from pywire.tables.arrays import Mask, Numbers
from pywire.wire import WireType


def numpy_dtype(scalar: Scalar[Any]) -> Any:
    """Return numpy's type for the values of a number, bool or enum."""
    return bool if scalar is BOOL else np.dtype(scalar.array_code)


def from_raw(scalar: Scalar[Any], raw: Numbers) -> Numbers:
    """Convert raw unsigned integers to values. A narrower type keeps only their low bits."""
    if scalar is BOOL:
        return raw.astype(bool)
    dtype: np.dtype[Any] = numpy_dtype(scalar)
    bits: Numbers = raw.astype(f"u{dtype.itemsize}", copy=False)
    if isinstance(scalar, ZigZag):
        one = bits.dtype.type(1)
        bits = bits >> one ^ -(bits & one)
    return bits.view(dtype)


def to_raw(scalar: Scalar[Any], values: Numbers) -> Numbers:
    """Convert values to raw unsigned integers. In a varint, even an int32 is widened to 64 bits."""
    if scalar.wire_type is not WireType.VARINT:
        return values.view(f"u{values.itemsize}")
    wide: Numbers = values.astype(np.int64, copy=False)
    if isinstance(scalar, ZigZag):
        wide = wide << 1 ^ wide >> 63
    return wide.view(np.uint64)


def invalid_varints(scalar: Scalar[Any], raw: Numbers, values: Numbers) -> Numbers:
    """Return the indices of varints that are too wide for their type, or not in a closed enum."""
    if scalar.wire_type is not WireType.VARINT or values.itemsize == 8:
        return np.zeros(0, np.int64)
    return np.flatnonzero((to_raw(scalar, values) != raw) | unnamed(scalar, values))


def unnamed(scalar: Scalar[Any], values: Numbers) -> Mask:
    """Return a mask of the values that have no name in a closed enum.

    If `scalar` is not a closed enum, the mask is false everywhere.
    """
    if isinstance(scalar, EnumSchema) and scalar.closed:
        return ~np.isin(values, list(scalar.by_number))
    return np.zeros(len(values), bool)
