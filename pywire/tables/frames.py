"""Converts an Arrow table, a DataFrame or a dict of columns into Arrow record batches."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from pywire.errors import EncodeError, printable, shown, suggestion
from pywire.model.fields import Field
from pywire.model.scalars import STRING
from pywire.tables.objects import ARROW_REFUSALS, column_from_numpy, column_from_objects
from pywire.wire.limits import TOO_DEEP_FOR_PYTHON


def record_batches(
    table: Any, fields: Mapping[str, Field], only: Collection[str] | None = None
) -> Iterator[pa.RecordBatch]:
    """Yield the rows of an Arrow table or stream, a DataFrame, or a dict of columns, in batches.

    `fields` maps the name of a column to its field, which decides how Python objects in that column
    are converted. If `only` is given, the table must have those columns, and the others are
    ignored.
    """
    if hasattr(table, "reset_index") and hasattr(table, "columns"):
        table = _from_columns(list(_pandas_columns(table)), fields, only)
    elif isinstance(table, Mapping):
        table = _from_columns(list(table.items()), fields, only)
    reader = _reader(table)
    chosen = _chosen(reader.schema.names, only)
    for batch in reader:
        yield batch.select(chosen)


def _reader(table: Any) -> pa.RecordBatchReader:
    if isinstance(table, pa.RecordBatchReader):
        return table
    if isinstance(table, pa.RecordBatch):
        return pa.RecordBatchReader.from_batches(table.schema, [table])
    if isinstance(table, pa.Table):
        return table.to_reader()
    try:
        return pa.RecordBatchReader.from_stream(table)
    except (TypeError, pa.ArrowInvalid):
        raise EncodeError(
            f"expected a table, a DataFrame or a dict, found {shown(table)}"
        ) from None


def _chosen(names: list[Any], only: Collection[str] | None) -> list[int]:
    """Return the indices of the columns to write. Raise if a name in `only` is missing."""
    present = set(names)
    for name in only or ():
        if name not in present:
            hint = suggestion(name, list(map(str, names)))
            raise EncodeError(f"the table has no column {shown(name)}{hint}")
    return [index for index, name in enumerate(names) if only is None or name in only]


def _pandas_columns(frame: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the name and the values of each column of a DataFrame.

    A named index counts as a column, unless a column has the same name and the same values.
    """
    for level, name in enumerate(frame.index.names):
        if name is not None:
            index = frame.index.get_level_values(level)
            if name not in frame or not index.array.equals(frame[name].array):
                yield name, index
    yield from frame.items()


def _from_columns(
    columns: list[tuple[Any, Any]], fields: Mapping[str, Field], only: Collection[str] | None
) -> pa.Table:
    """Build an Arrow table from pairs of a column's name and its values."""
    names, made = [], []
    for index in _chosen([name for name, _ in columns], only):
        name, values = columns[index]
        if not isinstance(name, str):
            raise EncodeError(f"expected a string as the name of a column, found {shown(name)}")
        try:
            made.append(_array(values, fields.get(name)))
        except EncodeError as error:
            error.within(printable(name))
            raise
        except RecursionError:
            raise EncodeError(TOO_DEEP_FOR_PYTHON, printable(name)) from None
        except ARROW_REFUSALS as error:
            reason = f"expected a column that Arrow can hold ({printable(str(error))})"
            raise EncodeError(reason, printable(name)) from None
        names.append(STRING.check(name))
        if len(made[-1]) != len(made[0]):
            expected = f"{len(made[0])} rows, as in {shown(names[0])}"
            raise EncodeError(f"expected {expected}, found {len(made[-1])}", printable(name))
    return pa.Table.from_arrays(made, names)


def _array(values: Any, field: Field | None) -> pa.Array | pa.ChunkedArray:
    """Convert one column (an Arrow or numpy array, a pandas Series or any iterable) to Arrow."""
    if isinstance(values, (pa.Array, pa.ChunkedArray)):
        return values
    is_one_value = isinstance(values, (str, bytes, bytearray)) or getattr(values, "ndim", 1) == 0
    is_unordered = isinstance(values, (Mapping, set, frozenset))
    if is_one_value or is_unordered or not hasattr(values, "__iter__"):
        raise EncodeError(f"expected a value for each row, found {shown(values)}")
    if hasattr(values, "isna") and hasattr(values, "dtype"):  # A pandas Series or Index.
        if not isinstance(values.dtype, np.dtype):
            return pa.array(values)
        values = values.to_numpy() if field else _feature_cells(values)
    if isinstance(values, np.ndarray):
        return column_from_numpy(values, field)
    return column_from_objects(list(values), field)


def _feature_cells(series: Any) -> Any:
    """Return a pandas Series as a numpy array, with `None` for missing objects.

    pandas marks a missing value with NaN. If the Series holds other floats, or its dtype is not
    `object`, a NaN is kept as a value.
    """
    cells = series.to_numpy()
    if cells.dtype != object:
        return cells
    missing = np.array(series.isna())
    if missing.any() and any(isinstance(cell, float) for cell in cells[~missing]):
        return cells
    return np.where(missing, np.array(None), cells)
