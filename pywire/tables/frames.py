"""Whatever a user may give as a table, as batches of Arrow's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from pywire.errors import EncodeError, printable, shown
from pywire.model.fields import Field
from pywire.tables.arrays import to_list
from pywire.tables.batches import BATCH_BYTES, BATCH_ROWS
from pywire.tables.objects import ARROW_REFUSALS, from_objects


def record_batches(table: Any, fields: Mapping[str, Field]) -> Iterator[pa.RecordBatch]:
    """The rows of a table, a DataFrame, a dict of arrays, or any stream of Arrow's.

    `fields`, by the name of a column, say what its Python objects stand for.
    """
    for batch in _batches(table, fields):
        fitting = BATCH_BYTES * batch.num_rows // max(batch.nbytes, 1)
        step = min(max(fitting, 1), BATCH_ROWS)
        yield from (batch.slice(start, step) for start in range(0, batch.num_rows, step))


def _batches(table: Any, fields: Mapping[str, Field]) -> Iterable[pa.RecordBatch]:
    if hasattr(table, "reset_index") and hasattr(table, "columns"):
        table = _from_columns(_pandas_columns(table), fields)
    elif isinstance(table, Mapping):
        table = _from_columns(table.items(), fields)
    if isinstance(table, pa.RecordBatch):
        return [table]
    if isinstance(table, pa.Table):
        return list(table.to_batches())
    try:
        is_reader = isinstance(table, pa.RecordBatchReader)
        reader: Iterable[Any] = table if is_reader else pa.RecordBatchReader.from_stream(table)
    except (TypeError, pa.ArrowInvalid):
        raise EncodeError(
            f"expected a table, a DataFrame or a dict, found {shown(table)}"
        ) from None
    return reader


def _pandas_columns(frame: Any) -> Iterator[tuple[Any, Any]]:
    """An index with a name holds data, unless it only repeats a column."""
    for level, name in enumerate(frame.index.names):
        if name is not None:
            index = frame.index.get_level_values(level)
            if name not in frame or not index.array.equals(frame[name].array):
                yield name, index
    yield from frame.items()


def _from_columns(columns: Iterable[tuple[Any, Any]], fields: Mapping[str, Field]) -> pa.Table:
    names, made = [], []
    for name, values in columns:
        if not isinstance(name, str):
            raise EncodeError(f"expected a string as the name of a column, found {shown(name)}")
        try:
            made.append(_array(values, fields.get(name)))
        except EncodeError as error:
            error.within(printable(name))
            raise
        except ARROW_REFUSALS as error:
            reason = f"expected a column that Arrow can hold ({printable(str(error))})"
            raise EncodeError(reason, printable(name)) from None
        names.append(name)
        if len(made[-1]) != len(made[0]):
            expected = f"{len(made[0])} rows, as in {shown(names[0])}"
            raise EncodeError(f"expected {expected}, found {len(made[-1])}", printable(name))
    return pa.table(made, names)


def _array(values: Any, field: Field | None) -> pa.Array | pa.ChunkedArray:
    if isinstance(values, (pa.Array, pa.ChunkedArray)):
        return values
    if isinstance(values, (str, bytes, bytearray, Mapping)) or not hasattr(values, "__iter__"):
        raise EncodeError(f"expected a value for each row, found {shown(values)}")
    if hasattr(values, "isna"):
        if not isinstance(values.dtype, np.dtype):
            return pa.array(values)
        values = _without_markers(values)
    if not isinstance(values, np.ndarray):
        return from_objects(list(values), field)
    if values.ndim > 1:
        rows = _array(values.reshape(len(values) * values.shape[1], *values.shape[2:]), None)
        return to_list(pa.list_(rows.type), np.arange(len(values) + 1) * values.shape[1], rows)
    if values.dtype.kind in "OSU":  # Arrow would end a string at its first zero byte.
        return from_objects(values.tolist(), field)
    return pa.array(values.astype(values.dtype.newbyteorder("="), copy=False))


def _without_markers(series: Any) -> Any:
    """pandas takes every NaN for a missing value. Among floats, it is a value like any other."""
    cells = series.to_numpy()
    if cells.dtype != object:
        return cells
    missing = np.array(series.isna())
    if missing.any() and any(isinstance(cell, float) for cell in cells[~missing]):
        missing[missing] = [not isinstance(cell, float) for cell in cells[missing]]
    return np.where(missing, np.array(None), cells)
