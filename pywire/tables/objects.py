"""A column of Python objects as an Arrow array.

Arrow's own guess is taken only for scalars. It takes every dict for a struct, cuts the nanoseconds
off the times of pandas, and gives a time with no zone that of its neighbour. As in `values`, an
error has the index of the object at fault as its `record`.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa

from pywire.errors import EncodeError, printable, shown
from pywire.model.fields import Field
from pywire.model.schema import Schema
from pywire.tables import arrays, values
from pywire.tables.columns import time_type

ARROW_REFUSALS = (pa.ArrowException, OverflowError, TypeError, ValueError)

_LISTS = (list, tuple, np.ndarray)


def from_objects(cells: Sequence[Any], field: Field | None) -> pa.Array:
    """The values of a field or, with none, of a feature."""
    if field and field.entry:
        pairs = [list(cell.items()) if isinstance(cell, Mapping) else cell for cell in cells]
        return _lists(pairs, partial(_entries, field))
    if field and not field.scalar:
        messages = partial(_messages, field.type.__schema__)
        return _lists(cells, messages) if field.repeated else messages(cells)
    with suppress(*ARROW_REFUSALS):
        return pa.array(cells)
    return _lists(cells, _scalars) if isinstance(_first(cells), _LISTS) else _scalars(cells)


def _lists(cells: Sequence[Any], convert: Callable[[list[Any]], pa.Array]) -> pa.Array:
    present = _present(cells, _LISTS, "a list")
    lists = [() if cell is None else cell for cell in cells]
    offsets = arrays.offsets_of(np.fromiter(map(len, lists), np.int64))
    try:
        elements = convert(list(chain.from_iterable(lists)))
    except EncodeError as error:
        error.record = int(offsets.searchsorted(error.record or 0, "right")) - 1
        raise
    return arrays.to_list(pa.list_(elements.type), offsets, elements, present)


def _entries(field: Field, entries: list[Any]) -> pa.Array:
    assert field.entry
    pairs = []
    for index, entry in enumerate(entries):
        pair = tuple(entry.values()) if isinstance(entry, Mapping) else entry
        if not isinstance(pair, (list, tuple)) or len(pair) != 2:
            raise values.fault(f"expected a key and a value, found {shown(entry)}", index)
        pairs.append(pair)
    parts = [from_objects([pair[i] for pair in pairs], field.entry[i]) for i in (0, 1)]
    return arrays.named_struct(dict(zip(("key", "value"), parts, strict=True)), len(pairs))


def _messages(schema: Schema, cells: Sequence[Any]) -> pa.Array:
    first = _first(cells)
    if isinstance(first, (datetime, timedelta)) and (time := time_type(schema)):
        return _times(time, cells)
    if not isinstance(first, Mapping):
        return _scalars(cells)
    present = _present(cells, Mapping, "a dict")
    names = dict.fromkeys(chain.from_iterable(filter(None, cells)))
    children = {}
    for name in names:
        column = [(cell or {}).get(name) for cell in cells]
        children[str(name)] = from_objects(column, schema.by_attribute.get(name))
    return arrays.named_struct(children, len(cells), present)


def _times(type: pa.DataType, cells: Sequence[Any]) -> pa.Array:
    """Nanoseconds only if some time has them, since microseconds reach further."""
    is_timestamp = pa.types.is_timestamp(type)
    cells = [cell if cell == cell else None for cell in cells]  # pandas' NaT
    kind = datetime if is_timestamp else timedelta
    _present(cells, kind, f"a {kind.__name__}")
    if is_timestamp:
        naive = np.array([cell is not None and cell.utcoffset() is None for cell in cells])
        values.refuse(naive, "expected a time with a time zone")
    nanos = "nanosecond" if is_timestamp else "nanoseconds"
    return _scalars(cells, type if any(getattr(cell, nanos, 0) for cell in cells) else None)


def _scalars(cells: Sequence[Any], type: pa.DataType | None = None) -> pa.Array:
    if not isinstance(array := _attempt(cells, type), Exception):
        return array
    index = bisect_left(
        range(len(cells)), True, key=lambda i: isinstance(_attempt(cells[: i + 1], type), Exception)
    )
    why = printable(str(_attempt(cells[: index + 1], type)))
    raise values.fault(f"{shown(cells[index])} does not fit in its column ({why})", index)


def _attempt(cells: Sequence[Any], type: pa.DataType | None) -> pa.Array | Exception:
    """The array, or why there is none. Arrow takes every integer for a signed one."""
    try:
        with suppress(OverflowError):
            return pa.array(cells, type)
        is_unsigned = all(cell is None or isinstance(cell, Integral) for cell in cells)
        return pa.array(cells, pa.uint64() if is_unsigned else type)
    except ARROW_REFUSALS as error:
        return error


def _present(cells: Sequence[Any], kinds: Any, expected: str) -> arrays.Mask:
    """Where the cells are not `None`. All of those must be of these kinds."""
    for index, cell in enumerate(cells):
        if cell is not None and not isinstance(cell, kinds):
            raise values.fault(f"expected {expected}, found {shown(cell)}", index)
    return np.array([cell is not None for cell in cells], bool)


def _first(cells: Sequence[Any]) -> Any:
    return next((cell for cell in cells if cell is not None), None)
