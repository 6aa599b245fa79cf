"""Reads INT96, the old form of a time that Spark and Hive write: a day and nanoseconds, in UTC.

No Arrow unit can hold every such time. In nanoseconds, a distant year silently overflows, and a
larger unit loses digits. So the column is read twice, in nanoseconds and in seconds, and the two
results together give the exact time.
"""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from pywire.tables import arrays
from pywire.tables.layouts import plain


def exact_times(in_nanoseconds: pa.Array, in_seconds: pa.Array) -> pa.Array:
    """Combine a column read in both units. Each INT96 becomes a struct of `seconds` and `nanos`."""
    if in_nanoseconds.type == in_seconds.type:
        return in_nanoseconds
    fine, coarse = plain(in_nanoseconds), plain(in_seconds)
    if fine.null_count == len(fine):
        return pa.nulls(len(fine))
    valid = arrays.validity(fine)
    if pa.types.is_list(fine.type):
        elements = exact_times(fine.values, coarse.values)
        return arrays.to_large_list(arrays.numbers_of(fine.offsets), elements, valid)
    if pa.types.is_struct(fine.type):
        children = {
            field.name: exact_times(fine.field(index), coarse.field(index))
            for index, field in enumerate(fine.type)
        }
        return arrays.named_struct(children, len(fine), valid)
    seconds = arrays.values_as(coarse, np.int64)
    # Where the nanoseconds have wrapped around, this product wraps in the same way.
    nanos = arrays.values_as(fine, np.int64) - seconds * 10**9
    parts = {"seconds": seconds, "nanos": nanos}
    columns = {name: arrays.to_arrow(pa.int64(), part) for name, part in parts.items()}
    return arrays.named_struct(columns, len(fine), valid)
