"""Converts a user's column to the values of a field, and refuses values that do not fit the field.

Columns are in the plain form of `layouts`. An error here has the index of the element at fault as
its `record`. If the element is inside a list, the code that writes the list replaces `record`
with the index of the list's row, and adds the element's position to the error's path.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from pywire.errors import EncodeError, printable
from pywire.model.enums import EnumSchema
from pywire.model.scalars import BOOL, BYTES, Float, Integer, Scalar
from pywire.tables import arrays
from pywire.tables.arrays import Mask, Numbers
from pywire.tables.enums import from_names
from pywire.tables.scalars import numpy_dtype, unnamed


def element_error(reason: str, index: int | None, path: str = "") -> EncodeError:
    """Return an error for the element at `index`."""
    error = EncodeError(reason, path)
    error.record = index
    return error


def refuse(faulty: Mask, reason: str, path: str = "") -> None:
    """Raise an error for the first element at which `faulty` is true, if there is any."""
    if faulty.any():
        raise element_error(reason, int(faulty.argmax()), path)


def check_each(suspect: Mask, check: Callable[[int], object]) -> None:
    """Call `check(index)` for each element where `suspect` is true.

    `check` validates a single value. If it raises `EncodeError`, the element's index is stored in
    the error's `record`.
    """
    for index in suspect.nonzero()[0].tolist():
        try:
            check(index)
        except EncodeError as error:
            error.record = index
            raise


@contextmanager
def in_lists(offsets: Numbers) -> Iterator[None]:
    """Turn the `record` of an error from the index of an element into the index of its list."""
    try:
        yield
    except EncodeError as error:
        if error.record is not None:
            error.record = int(offsets.searchsorted(error.record, "right")) - 1
        raise


def wrong_type(expected: str, array: pa.Array) -> EncodeError:
    """Return the error for a column whose type does not suit its field."""
    found = printable(str(array.type)).replace("large_", "")
    return EncodeError(f"expected {expected}, found a column of {found}")


def present_in(array: pa.Array) -> Mask | None:
    """Return a mask of the elements that are not null, or `None` if the array has no nulls."""
    return arrays.validity(array) if array.null_count else None


def list_parts(array: pa.Array) -> tuple[Numbers, pa.Array]:
    """Return the offsets and the elements of a column of lists. A null list counts as empty."""
    if not pa.types.is_list(array.type):
        raise wrong_type("lists", array)
    return arrays.numbers_of(array.offsets).astype(np.int64), array.values


def payloads(scalar: Scalar[Any], array: pa.Array) -> tuple[Numbers, Numbers]:
    """Return the offsets and the bytes of a column of strings or bytes. A null counts as empty."""
    expected = pa.large_binary() if scalar is BYTES else pa.large_string()
    if array.type != expected:
        raise wrong_type(scalar.name, array)
    if scalar is not BYTES:
        check_utf8(array)
    return arrays.binary_parts(array)


def check_utf8(strings: pa.Array) -> None:
    """Raise unless all strings or bytes are UTF-8. Arrow does not check this in a Parquet file."""
    raw = strings.cast(pa.large_binary())
    try:
        raw.cast(pa.large_string())
    except pa.ArrowInvalid:
        cells = (cell or b"" for cell in raw.to_pylist())
        faulty = [cell.decode(errors="ignore").encode() != cell for cell in cells]
        refuse(np.array(faulty), "expected UTF-8, found a string with other bytes")


def numbers(scalar: Scalar[Any], array: pa.Array) -> Numbers:
    """Return a column's numbers or bools in the type of `scalar`. A null counts as zero."""
    if isinstance(scalar, EnumSchema) and array.type == pa.large_string():
        check_utf8(array)
        array = from_names(scalar, array)
    if pa.types.is_decimal(array.type) and scalar is not BOOL:
        array = _from_decimals(scalar, array)
    is_number = pa.types.is_integer(array.type) or pa.types.is_floating(array.type)
    if scalar is BOOL and array.type == pa.bool_():
        values = arrays.values_as(array, bool)
    elif scalar is not BOOL and is_number:
        values = arrays.numbers_of(array)
    else:
        raise wrong_type(scalar.name, array)
    if array.null_count:
        values = np.where(arrays.validity(array), values, values.dtype.type(0))
    if isinstance(scalar, Float):
        return _floats(scalar, values)
    if isinstance(scalar, Integer):
        values = _integers(scalar, values)
        refused = unnamed(scalar, values) & arrays.validity(array)
        check_each(refused, lambda index: scalar.check(values[index]))
    return values


def without_nan(array: pa.Array) -> pa.Array:
    """Return the array with each NaN replaced by null. pandas marks a missing value with NaN."""
    if not pa.types.is_floating(array.type):
        return array
    floats = arrays.numbers_of(array)
    return arrays.to_arrow(array.type, floats, arrays.validity(array) & ~np.isnan(floats))


def _from_decimals(scalar: Scalar[Any], decimals: pa.Array) -> pa.Array:
    """Convert a column of decimals to the floats or integers that the field takes.

    DuckDB returns decimals for a literal such as `1.5`, and for any sum of integers.
    """
    if isinstance(scalar, Float):
        return decimals.cast(pa.string()).cast(pa.float64())  # A direct cast may round wrongly.
    cells = [cell or 0 for cell in decimals.to_pylist()]
    whole = [int(cell) if cell == int(cell) else cell for cell in cells]
    check_each(arrays.validity(decimals), lambda index: scalar.check(whole[index]))
    exact = np.array(whole, numpy_dtype(scalar))
    return arrays.to_arrow(pa.from_numpy_dtype(exact.dtype), exact, present_in(decimals))


def _floats(scalar: Float, values: Numbers) -> Numbers:
    """Round the values to the field's float type. Raise if a finite value becomes infinite."""
    with np.errstate(over="ignore", invalid="ignore"):
        rounded: Numbers = values.astype(numpy_dtype(scalar), copy=False)
    if rounded is values:
        return rounded
    huge = np.flatnonzero(np.isinf(rounded) & ~np.isinf(values))
    if len(huge):
        found = float(values[huge[0]])
        raise element_error(
            f"expected a number that fits a 32-bit float, found {found}", int(huge[0])
        )
    return rounded


def _refuse_float(scalar: Integer, value: float) -> None:
    why = ", which is so large that it may have been rounded" if value.is_integer() else ""
    raise EncodeError(f"expected {scalar.name}, found {value}{why}")


def _integers(scalar: Integer, values: Numbers) -> Numbers:
    """Convert the values to the field's integer type. Raise if a value does not fit.

    Floats that are whole numbers are accepted, because pandas turns a column of integers into
    floats as soon as one value is missing.
    """
    if values.dtype.kind == "f":
        exact = 2.0 ** (np.finfo(values.dtype).nmant + 1)
        unsure = (values != np.trunc(values)) | (abs(values) >= exact)
        check_each(unsure, lambda index: _refuse_float(scalar, float(values[index])))
        values = values.astype(np.int64)
    if not np.can_cast(values.dtype, numpy_dtype(scalar)):
        limits = np.iinfo(values.dtype)
        low = values.dtype.type(max(scalar.low, limits.min))
        high = values.dtype.type(min(scalar.high, limits.max))
        check_each((values < low) | (values > high), lambda index: scalar.check(values[index]))
    return values.astype(numpy_dtype(scalar), copy=False)
