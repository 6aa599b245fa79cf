"""Whatever a user may give as a table, as batches of Arrow's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from pywire.errors import EncodeError, printable, shown
from pywire.tables.arrays import to_list
from pywire.tables.batches import BATCH_BYTES, BATCH_ROWS


def record_batches(table: Any) -> Iterator[pa.RecordBatch]:
    """The rows of a table, a DataFrame, a dict of arrays, or any stream of Arrow's."""
    if hasattr(table, "reset_index"):  # From pandas, where an index with a name holds data.
        table = _from_columns(table.reset_index() if any(table.index.names) else table)
    elif isinstance(table, Mapping):
        table = _from_columns(table)
    if isinstance(table, pa.RecordBatch):
        table = [table]
    elif isinstance(table, pa.Table):
        table = table.to_batches()
    elif hasattr(table, "__arrow_c_stream__"):
        is_reader = isinstance(table, pa.RecordBatchReader)
        table = table if is_reader else pa.RecordBatchReader.from_stream(table)
    else:
        raise EncodeError(f"expected a table, a DataFrame or a dict, found {shown(table)}")
    for batch in table:
        fitting = BATCH_BYTES * batch.num_rows // max(batch.nbytes, 1)
        step = min(max(fitting, 1), BATCH_ROWS)
        yield from (batch.slice(start, step) for start in range(0, batch.num_rows, step))


def _from_columns(columns: Any) -> pa.Table:
    names, made = [], []
    for name, values in columns.items():
        if not isinstance(name, str):
            raise EncodeError(f"expected a string as the name of a column, found {shown(name)}")
        try:
            made.append(_array(values))
        except (pa.ArrowException, OverflowError, TypeError, ValueError) as error:
            raise EncodeError(f"expected values of one type ({error})", printable(name)) from None
        names.append(name)
        if len(made[-1]) != len(made[0]):
            expected = f"{len(made[0])} rows, as in {shown(names[0])}"
            raise EncodeError(f"expected {expected}, found {len(made[-1])}", printable(name))
    return pa.table(made, names)


def _array(values: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(values, (pa.Array, pa.ChunkedArray)):
        return values
    if isinstance(values, (str, bytes, Mapping)):
        raise TypeError("one value is not a column")
    if isinstance(values, np.ndarray) and values.ndim > 1:
        rows = _array(values.reshape(len(values) * values.shape[1], *values.shape[2:]))
        return to_list(pa.list_(rows.type), np.arange(len(values) + 1) * values.shape[1], rows)
    if isinstance(values, np.ndarray) and values.dtype.kind in "SU":
        values = values.tolist()  # Arrow would end each at its first zero byte.
    if hasattr(values, "isna") and isinstance(values.dtype, np.dtype):
        # pandas takes every NaN for a missing value. Among floats, it is a value like any other.
        missing = None if values.dtype.kind == "f" else values.isna().to_numpy()
        return pa.array(values.to_numpy(), mask=missing, from_pandas=False)
    return pa.array(values)
