"""Converts a column of Python objects, or a numpy array, to an Arrow array.

Arrow's own conversion is used only for values that are not nested and all have one type. On other
input it goes wrong: it takes every dict for a struct, ignores numpy's masks, and converts a value
to the type of its neighbours.

An error raised here has the index of the bad object in its attribute `record`.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import partial
from itertools import chain, repeat
from operator import attrgetter, is_not
from typing import Any

import numpy as np
import pyarrow as pa

from pywire.dicts.scalars import scalar_converter
from pywire.errors import EncodeError, printable, shown
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import BYTES, Float, Scalar
from pywire.model.schema import Schema
from pywire.protojson.forms import wrapper_value_field
from pywire.tables import arrays, values
from pywire.tables.columns import holds_floats, scalar_type, time_type
from pywire.tables.enums import number_of
from pywire.tables.times import from_counts, from_timedelta64
from pywire.wellknown import check_duration, from_datetime, from_timedelta
from pywire.wire import MAX_DEPTH

ARROW_REFUSALS = (pa.ArrowException, OverflowError, TypeError, ValueError)

_LISTS = (list, tuple, np.ndarray)
_FLAT_TYPES = {bool, int, float, str, bytes}
_MISSING_TYPES = {"NAType", "NaTType", "MaskedConstant"}
"""The names of the types that pandas and numpy use for a missing value."""


def column_from_objects(cells: Sequence[Any], field: Field | None) -> pa.Array:
    """Convert Python objects to the column of `field`.

    With no field, as for a feature of a TensorFlow Example, the objects decide the column's type.
    """
    if field is None:
        return _untyped(cells)
    cells = _without_missing(cells, nan_is_missing=not holds_floats(field))
    if field.entry:
        pairs = [list(cell.items()) if isinstance(cell, Mapping) else cell for cell in cells]
        return _lists(pairs, partial(_entries, field))
    if field.scalar:
        convert = partial(_scalars, field.scalar)
    else:
        convert = partial(_messages, field.type.__schema__)
    return _lists(cells, convert) if field.repeated else convert(cells)


def column_from_numpy(array: Any, field: Field | None) -> pa.Array:
    """Convert a numpy array to a column. A masked value becomes null, and a further axis a list."""
    is_masked = isinstance(array, np.ma.MaskedArray)
    if array.dtype.kind in "OSTU":  # Arrow would end a string at its first zero byte.
        return column_from_objects(array.tolist(), field)
    if array.dtype.names:
        children = {name: column_from_numpy(array[name], None) for name in array.dtype.names}
        return arrays.named_struct(children, len(array))
    data = np.asarray(array).ravel()
    data = data.astype(data.dtype.newbyteorder("="), copy=False)
    valid = ~np.ma.getmaskarray(array).ravel() if is_masked else None
    if data.dtype.kind == "m":
        column = from_timedelta64(data, valid)
    elif data.dtype.kind in "biuf":
        column = arrays.to_arrow(pa.from_numpy_dtype(data.dtype), data, valid)
    else:
        column = pa.array(data, mask=None if valid is None else ~valid)
    for axis in reversed(range(1, array.ndim)):
        offsets = np.arange(math.prod(array.shape[:axis]) + 1) * array.shape[axis]
        column = arrays.to_large_list(offsets, column)
    return column


def _without_missing(cells: Sequence[Any], nan_is_missing: bool) -> Sequence[Any]:
    """Return the cells with pandas' and numpy's marks for a missing value replaced by `None`."""
    types = set(map(type, cells))
    marks = {kind for kind in types if kind.__name__ in _MISSING_TYPES}
    if marks:
        cells = [None if type(cell) in marks else cell for cell in cells]
    floats = {kind for kind in types if issubclass(kind, (float, np.floating))}
    if floats and nan_is_missing:
        cells = [None if type(cell) in floats and cell != cell else cell for cell in cells]
    return cells


def _lists(cells: Sequence[Any], convert: Callable[[Sequence[Any]], pa.Array]) -> pa.Array:
    """Convert cells that are lists or `None`. `convert` gets all their elements at once."""
    present = _present(cells)
    lists = cells if present.all() else [cell for cell in cells if cell is not None]
    types = set(map(type, lists))
    is_numeric = types == {np.ndarray} and _are_like_vectors(lists)
    if not (is_numeric or types <= {list, tuple}):
        lists = [cell for cell in _each(_as_list, cells) if cell is not None]
    sizes = arrays.spread(np.fromiter(map(len, lists), np.int64), present.nonzero()[0], len(cells))
    offsets = arrays.offsets_of(sizes)
    with values.in_lists(offsets):
        if is_numeric:
            elements = column_from_numpy(np.concatenate(lists), None)
        else:
            elements = convert(list(chain.from_iterable(lists)))
    return arrays.to_large_list(offsets, elements, present)


def _is_list(cell: Any) -> bool:
    return isinstance(cell, _LISTS) and getattr(cell, "ndim", 1) > 0


def _as_list(cell: Any) -> Any:
    if cell is not None and not _is_list(cell):
        raise EncodeError(f"expected a list, found {shown(cell)}")
    # Each row of an `np.matrix` is a matrix again, so that its lists would never end.
    return np.asarray(cell) if isinstance(cell, np.matrix) else cell


def _are_like_vectors(cells: Sequence[Any]) -> bool:
    """Return whether the numpy arrays all have one dimension and the same numeric dtype.

    pandas holds a column of lists in this way.
    """
    forms = set(map(attrgetter("ndim", "dtype"), cells))
    return forms == {(1, cells[0].dtype)} and cells[0].dtype.kind in "biuf"


def _entries(field: Field, entries: Sequence[Any]) -> pa.Array:
    """Convert the entries of all the maps in a column to structs with a `key` and a `value`."""
    assert field.entry
    pairs = _each(_pair, entries)
    keys = column_from_objects([key for key, _ in pairs], field.entry[0])
    items = column_from_objects([item for _, item in pairs], field.entry[1])
    return arrays.named_struct({"key": keys, "value": items}, len(pairs))


def _pair(entry: Any) -> Sequence[Any]:
    if isinstance(entry, Mapping) and entry.keys() == {"key", "value"}:
        return entry["key"], entry["value"]
    if isinstance(entry, (list, tuple)) and len(entry) == 2:
        return entry
    raise EncodeError(f"expected a key and a value, found {shown(entry)}")


def _messages(schema: Schema, cells: Sequence[Any]) -> pa.Array:
    """Convert sub-messages. Each is a dict, a time, a wrapper's plain value, or bytes."""
    cells = _without_missing(cells, nan_is_missing=False)
    types = _types_in(cells)
    if types == {pa.MonthDayNano}:
        return pa.array(cells)
    if types and types <= {bytes, bytearray, memoryview} and not wrapper_value_field(schema):
        return _scalars(BYTES, cells)
    dicts = cells if types == {dict} else _each(partial(_as_dict, schema), cells)
    children = {}
    for name in dict.fromkeys(chain.from_iterable(filter(None, dicts))):
        column = [(cell or {}).get(name) for cell in dicts]
        try:
            children[str(name)] = column_from_objects(column, schema.by_attribute.get(name))
        except EncodeError as error:
            error.within(printable(str(name)))
            raise
    return arrays.named_struct(children, len(dicts), _present(dicts))


def _as_dict(schema: Schema, cell: Any) -> Mapping[Any, Any] | None:
    """Convert one sub-message (a dict, a time or a wrapper's plain value) to a dict of fields."""
    if cell is None or isinstance(cell, Mapping):
        return cell
    if wrapped := wrapper_value_field(schema):
        return {wrapped.attribute: cell}
    time = time_type(schema)
    if not time:
        raise EncodeError(f"expected a dict, found {shown(cell)}")
    if pa.types.is_timestamp(time):
        if not isinstance(cell, datetime):
            raise EncodeError(f"expected a datetime, found {shown(cell)}")
        moment = from_datetime(cell)
        return {"seconds": moment.seconds, "nanos": moment.nanos}
    if isinstance(cell, np.timedelta64):
        return _numpy_duration(cell)
    span = from_timedelta(cell)
    return {"seconds": span.seconds, "nanos": span.nanos}


def _numpy_duration(span: np.timedelta64) -> dict[str, int] | None:
    column = from_timedelta64(np.array([span]), None)
    if column.null_count:
        return None
    seconds, nanos = from_counts(column.type, arrays.values_as(column, np.int64))
    check_duration(int(seconds[0]), int(nanos[0]))
    return {"seconds": int(seconds[0]), "nanos": int(nanos[0])}


def _scalars(scalar: Scalar[Any], cells: Sequence[Any]) -> pa.Array:
    """Convert the Python values of a scalar field to an Arrow array.

    If all values have one basic type, such as `int`, Arrow converts them and the writer checks them
    later. Otherwise each value is converted and checked by the rules of `from_dict`.
    """
    types = _types_in(cells)
    if len(types) == 1 and types <= _FLAT_TYPES:
        with suppress(*ARROW_REFUSALS):
            return pa.array(cells)
    convert = scalar_converter(scalar, lenient=True)

    def checked(cell: Any) -> Any:
        if isinstance(cell, str) and isinstance(scalar, EnumSchema):
            return number_of(scalar, cell)
        if isinstance(cell, Decimal) and cell.is_finite() and cell == cell.to_integral_value():
            cell = int(cell)
        return None if cell is None else convert(cell, 0)

    # Floats keep 64 bits here. The writer rounds them as `encode` does.
    column_type = pa.float64() if isinstance(scalar, Float) else scalar_type(scalar)
    return _flat(_each(checked, _without_missing(cells, nan_is_missing=False)), column_type)


def _untyped(cells: Sequence[Any], depth: int = MAX_DEPTH) -> pa.Array:
    """Convert values that have no field. Lists stay lists, and Arrow infers the other types."""
    types = _types_in(cells)
    if any(kind.__name__ in _MISSING_TYPES for kind in types):
        return _untyped(_without_missing(cells, nan_is_missing=False), depth)
    if any(issubclass(kind, _LISTS) for kind in types) and any(map(_is_list, cells)):
        if not depth:
            raise EncodeError(f"expected at most {MAX_DEPTH} levels of lists, found more")
        return _lists(cells, partial(_untyped, depth=depth - 1))
    if len(types) > 1 or not types <= _FLAT_TYPES:
        cells = _each(_python_value, cells)
    return _flat(cells, None)


def _python_value(cell: Any) -> Any:
    """Convert a numpy scalar to a Python value, and a bool to an int, so that they can mix."""
    if isinstance(cell, (np.generic, np.ndarray)) and cell.dtype.kind in "biufSU":
        cell = cell.item()
    if isinstance(cell, (set, frozenset)):
        raise EncodeError("expected a list, found a set, which has no order")
    return int(cell) if isinstance(cell, int) else cell


def _flat(cells: Sequence[Any], type: pa.DataType | None) -> pa.Array:
    """Convert values with `pyarrow.array`. If that fails, bisect to name the first bad value."""
    array = _attempt(cells, type)
    if not isinstance(array, Exception):
        return array

    def fails_up_to(last: int) -> bool:
        return isinstance(_attempt(cells[: last + 1], type), Exception)

    index = bisect_left(range(len(cells)), True, key=fails_up_to)
    why = printable(str(_attempt(cells[: index + 1], type)))
    raise values.element_error(f"{shown(cells[index])} does not fit in its column ({why})", index)


def _attempt(cells: Sequence[Any], type: pa.DataType | None) -> pa.Array | Exception:
    """Return the result of `pyarrow.array`, or the exception that it raised."""
    try:
        return pa.array(cells, type)
    except ARROW_REFUSALS as error:
        return error


def _each(convert: Callable[[Any], Any], cells: Sequence[Any]) -> list[Any]:
    """Apply `convert` to each cell. An error gets the index of its cell as its `record`."""
    converted = []
    try:
        for cell in cells:
            converted.append(convert(cell))
    except EncodeError as error:
        error.record = len(converted)
        raise
    return converted


def _present(cells: Sequence[Any]) -> arrays.Mask:
    return np.fromiter(map(is_not, cells, repeat(None)), bool, len(cells))


def _types_in(cells: Sequence[Any]) -> set[type]:
    return set(map(type, cells)) - {type(None)}
