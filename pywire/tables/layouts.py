"""Converts Arrow's many memory layouts to one plain form, so that the writer has few cases.

In the plain form:

- There is no dictionary, run-end encoding, view or extension type.
- Text is `large_string`, and bytes are `large_binary`.
- Every kind of list is a `list`. A map is a list of structs with the fields `key` and `value`.
- A null hides no data: a null list or string is empty, and the fields of a null struct are null.
- A column of lists or structs that are all null has the type `null`, with no nested columns.

Arrow's own functions do not support many nested combinations of layouts, so this module uses them
only for values that are not nested.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa

from pywire.errors import EncodeError, printable
from pywire.tables import arrays
from pywire.tables.arrays import Mask, Numbers

_LIST_VIEWS = (pa.ListViewType, pa.LargeListViewType)
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.MapType, *_LIST_VIEWS)
_LARGE_LISTS = (pa.LargeListType, pa.LargeListViewType)
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())
_VIEWS = (pa.string_view(), pa.binary_view())
_OFFSET_SIZE = 4

_VIEW_DTYPE = np.dtype([("size", "i4"), ("place", "V12")])
"""One element of a string or binary view: its size, then its bytes or where to find them."""


def plain(array: pa.Array, rows: Numbers | None = None, valid: Mask | None = None) -> pa.Array:
    """Return the plain form of an array, or of its elements at the indices `rows`.

    The result is null wherever `valid` is false. At those places, `rows` may hold any number.
    """
    type = array.type
    if isinstance(array, pa.ExtensionArray):
        stored = plain(array.storage, rows, valid)
        return stored.cast(pa.bool_()) if type == pa.bool8() else stored
    if pa.types.is_dictionary(type):
        indices = _at(arrays.numbers_of(array.indices), rows).astype(np.int64)
        return plain(array.dictionary, indices, _not_null(array.indices, rows, valid))
    if pa.types.is_run_end_encoded(type):
        positions = array.offset + _or_all(rows, array)
        runs = arrays.numbers_of(array.run_ends).searchsorted(positions, "right")
        return plain(array.values, runs, valid)
    if pa.types.is_struct(type) or isinstance(type, _LISTS):
        valid = _not_null(array, rows, valid)
        if valid is not None and len(valid) and not valid.any():
            return pa.nulls(len(valid))
        if pa.types.is_struct(type):
            return _plain_structs(array, rows, valid)
        return _plain_lists(array, _or_all(rows, array), valid)
    if pa.types.is_union(type):
        raise EncodeError(f"expected values of one type, found a column of {printable(str(type))}")
    if type in _STRINGS:
        return _taken(array, rows, valid).cast(pa.large_string())
    if type in _BINARIES or pa.types.is_fixed_size_binary(type):
        return _taken(array, rows, valid).cast(pa.large_binary())
    return array if rows is None and valid is None else _taken(array, rows, valid)


def plain_sizes(array: pa.Array, starts: Numbers, ends: Numbers) -> Numbers:
    """Estimate the bytes that each range of elements takes in the plain form, without building it.

    The sizes are floats, because a small dictionary or run-end encoded array can expand to more
    bytes than an int64 can count.
    """
    type = array.type
    counts: Numbers = (ends - starts).astype(float)
    if array.null_count == len(array) or not counts.any():
        return counts
    if isinstance(array, pa.ExtensionArray):
        return plain_sizes(array.storage, starts, ends)
    if pa.types.is_struct(type):
        fields = map(array.field, range(type.num_fields))
        return np.asarray(sum((plain_sizes(field, starts, ends) for field in fields), counts))
    if pa.types.is_run_end_encoded(type):
        return _run_sizes(array, array.offset + starts, array.offset + ends)
    if pa.types.is_dictionary(type) or type in _VIEWS or isinstance(type, _LIST_VIEWS):
        first = int(starts.min())
        totals = np.append(0, _shared_sizes(array[first : int(ends.max())]).cumsum())
        return np.asarray(totals[ends - first] - totals[starts - first])
    if isinstance(type, _LISTS):
        elements = plain_sizes(array.values, _offsets(array, starts), _offsets(array, ends))
        return np.asarray(_OFFSET_SIZE * counts + elements)
    if type in _STRINGS or type in _BINARIES:
        return np.asarray(_OFFSET_SIZE * counts + _offsets(array, ends) - _offsets(array, starts))
    if pa.types.is_null(type) or pa.types.is_union(type):
        return counts
    return counts * max(int(type.bit_width) // 8, 1)


def _plain_structs(array: pa.Array, rows: Numbers | None, valid: Mask | None) -> pa.Array:
    names, children = [field.name for field in array.type], []
    for index, name in enumerate(names):
        try:
            children.append(plain(array.field(index), rows, valid))
        except EncodeError as error:
            error.within(printable(name))
            raise
    # `arrays.named_struct` would merge fields of the same name, which the writer has to refuse.
    type = pa.struct([(name, child.type) for name, child in zip(names, children, strict=True)])
    return arrays.to_struct(type, len(array if rows is None else rows), children, valid)


def _plain_lists(array: pa.Array, rows: Numbers, valid: Mask | None) -> pa.Array:
    """Return the plain form of the lists or maps in these rows."""
    starts, sizes = _starts_and_sizes(array, rows)
    if valid is not None:
        sizes = sizes * valid
    offsets = arrays.offsets_of(sizes)
    count, shifts = int(offsets[-1]), starts - offsets[:-1]
    used = shifts[sizes > 0]
    if not count:
        elements = plain(array.values[:0])
    elif (used == used[0]).all():  # The lists already lie end to end.
        elements = plain(array.values.slice(int(used[0]), count))
    else:
        indices = np.arange(count) + shifts.repeat(sizes)
        first = int(indices.min())
        elements = plain(array.values[first : int(indices.max()) + 1], indices - first)
    if pa.types.is_map(array.type):
        pair = {"key": elements.field(0), "value": elements.field(1)}
        elements = arrays.named_struct(pair, count)
    return arrays.to_list(pa.list_(elements.type), offsets, elements, valid)


def _taken(array: pa.Array, rows: Numbers | None, valid: Mask | None) -> pa.Array:
    """Copy these rows of an array that is not nested. In the copy, a null takes no string bytes."""
    if array.type not in _VIEWS:
        return arrays.take(array, _or_all(rows, array), valid)
    views = _at(arrays.values_as(array, _VIEW_DTYPE), rows)
    buffers = [arrays.bitmap(_not_null(array, rows, valid)), pa.py_buffer(views.tobytes())]
    return pa.Array.from_buffers(array.type, len(views), [*buffers, *array.buffers()[2:]])


def _shared_sizes(array: pa.Array) -> Numbers:
    """Return the size of each element of a dictionary or a view, whose elements may share data."""
    valid = arrays.validity(array)
    if array.type in _VIEWS:
        sizes: Numbers = arrays.values_as(array, _VIEW_DTYPE)["size"] * valid.astype(float)
    elif pa.types.is_dictionary(array.type):
        indices = arrays.numbers_of(array.indices).astype(np.int64) * valid
        sizes = plain_sizes(array.dictionary, indices, indices + valid)
    else:
        starts, lengths = _starts_and_sizes(array, np.arange(len(array)))
        sizes = plain_sizes(array.values, starts * valid, (starts + lengths) * valid)
    return sizes + _OFFSET_SIZE


def _run_sizes(array: pa.Array, starts: Numbers, ends: Numbers) -> Numbers:
    """Estimate the bytes that each range of a run-end encoded array takes once expanded.

    All elements of a run have the same size, so sizes are interpolated between the ends of runs.
    Only the runs that the ranges touch are read.
    """
    run_ends = arrays.numbers_of(array.run_ends)
    first = int(run_ends.searchsorted(starts.min(), "right"))
    runs = np.arange(first, int(run_ends.searchsorted(ends.max())) + 1)
    bounds = np.append(starts.min(), run_ends[runs])
    totals = np.append(0, (plain_sizes(array.values, runs, runs + 1) * np.diff(bounds)).cumsum())
    return np.asarray(np.interp(ends, bounds, totals) - np.interp(starts, bounds, totals))


def _starts_and_sizes(lists: pa.Array, rows: Numbers) -> tuple[Numbers, Numbers]:
    """Return where the lists in these rows start in `lists.values`, and how long they are."""
    starts = _offsets(lists, rows)
    if isinstance(lists.type, _LIST_VIEWS):
        return starts, _offsets(lists, rows, buffer=2)
    return starts, _offsets(lists, rows + 1) - starts


def _offsets(array: pa.Array, rows: Numbers, buffer: int = 1) -> Numbers:
    """Return the offsets of these rows of lists or strings.

    With `buffer=2`, return the sizes of the rows of a list view instead.
    """
    type = array.type
    if pa.types.is_fixed_size_list(type):
        return np.asarray((array.offset + rows) * type.list_size)
    is_large = isinstance(type, _LARGE_LISTS) or type in (pa.large_string(), pa.large_binary())
    dtype: np.dtype[Any] = np.dtype(np.int64 if is_large else np.int32)
    data = array.buffers()[buffer] or b""
    offsets = np.frombuffer(data, dtype, len(data) // dtype.itemsize)
    return _at(offsets[array.offset :], rows).astype(np.int64)


def _not_null(array: pa.Array, rows: Numbers | None, valid: Mask | None) -> Mask | None:
    """Return which of these rows are both `valid` and not null. `None` means that all are."""
    if not array.null_count:
        return valid
    own: Mask = _at(arrays.validity(array), rows)
    return own if valid is None else own & valid


def _at(values: Numbers, rows: Numbers | None) -> Numbers:
    return values if rows is None else arrays.at(values, rows)


def _or_all(rows: Numbers | None, array: pa.Array) -> Numbers:
    return np.arange(len(array)) if rows is None else rows
