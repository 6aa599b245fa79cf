"""The numbers of each scalar type from their raw values, and back, for whole arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, Scalar, ZigZag
from pywire.tables.arrays import Mask, Numbers
from pywire.wire import WireType


def dtype_of(scalar: Scalar[Any]) -> Any:
    """numpy's type for the values of a scalar that is no string or bytes."""
    return bool if scalar is BOOL else np.dtype(scalar.array_code)


def from_raw(scalar: Scalar[Any], raw: Numbers) -> Numbers:
    """What these unsigned numbers stand for. A narrower type keeps their low bits."""
    if scalar is BOOL:
        return raw.astype(bool)
    dtype: np.dtype[Any] = dtype_of(scalar)
    bits: Numbers = raw.astype(f"u{dtype.itemsize}", copy=False)
    if isinstance(scalar, ZigZag):
        one = bits.dtype.type(1)
        bits = bits >> one ^ -(bits & one)
    return bits.view(dtype)


def to_raw(scalar: Scalar[Any], values: Numbers) -> Numbers:
    """The unsigned numbers that go on the wire. As a varint, even an int32 has 64 bits."""
    if scalar.wire_type is not WireType.VARINT:
        return values.view(f"u{values.itemsize}")
    wide: Numbers = values.astype(np.int64, copy=False)
    if isinstance(scalar, ZigZag):
        wide = wide << 1 ^ wide >> 63
    return wide.view(np.uint64)


def invalid_varints(scalar: Scalar[Any], raw: Numbers, values: Numbers) -> Numbers:
    """The indices of the varints that are too wide for their type, or that its enum refuses."""
    if scalar.wire_type is not WireType.VARINT or values.itemsize == 8:
        return np.zeros(0, np.int64)
    return np.flatnonzero((to_raw(scalar, values) != raw) | unnamed(scalar, values))


def unnamed(scalar: Scalar[Any], values: Numbers) -> Mask:
    """Which values the type refuses because it is a closed enum."""
    if isinstance(scalar, EnumSchema) and scalar.closed:
        return ~np.isin(values, list(scalar.by_number))
    return np.zeros(len(values), bool)
