"""Converts between numpy arrays and Arrow arrays, sharing their memory where possible.

`pyarrow.array` could do some of this, but it is slower to call, and it imports pandas.

Wherever a function takes the mask `valid`, its result is null where the mask is false. `None` means
that there are no nulls.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[Any]

Mask: TypeAlias = NDArray[np.bool_]


def to_arrow(type: pa.DataType, values: Numbers, valid: Mask | None = None) -> pa.Array:
    """Return an Arrow array of numbers, bools or times."""
    data = bitmap(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(type, len(values), [bitmap(valid), data])


def to_binary(
    type: pa.DataType, offsets: Numbers, data: Numbers | bytes, valid: Mask | None = None
) -> pa.Array:
    """Return an Arrow array whose element `i` is `data[offsets[i]:offsets[i + 1]]`."""
    offsets = offsets.astype(np.int64 if type == pa.large_binary() else np.int32, copy=False)
    buffers = [bitmap(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(type, len(offsets) - 1, buffers)


def to_list(
    type: pa.DataType, offsets: Numbers, elements: pa.Array, valid: Mask | None = None
) -> pa.Array:
    """Return an array of lists or maps, whose row `i` is `elements[offsets[i]:offsets[i + 1]]`."""
    offsets = offsets.astype(np.int64 if pa.types.is_large_list(type) else np.int32, copy=False)
    buffers = [bitmap(valid), pa.py_buffer(offsets)]
    return pa.Array.from_buffers(type, len(offsets) - 1, buffers, children=[elements])


def to_large_list(offsets: Numbers, elements: pa.Array, valid: Mask | None = None) -> pa.Array:
    """Return lists as `to_list` does, but with 64-bit offsets, which a whole column may need."""
    return to_list(pa.large_list(elements.type), offsets, elements, valid)


def to_strings(texts: Sequence[str]) -> pa.Array:
    """Return an Arrow array of strings. This loops in Python, so it suits only a few strings."""
    encoded = [text.encode() for text in texts]
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64))
    return to_binary(pa.string(), offsets, b"".join(encoded))


def to_struct(
    type: pa.DataType, count: int, children: Sequence[pa.Array], valid: Mask | None = None
) -> pa.Array:
    """Return an array of `count` structs, whose fields are the arrays in `children`."""
    return pa.Array.from_buffers(type, count, [bitmap(valid)], children=children)


def named_struct(children: dict[str, pa.Array], count: int, valid: Mask | None = None) -> pa.Array:
    """Return an array of `count` structs, with a field for each name and array in `children`."""
    type = pa.struct([(name, child.type) for name, child in children.items()])
    return to_struct(type, count, [*children.values()], valid)


def take(array: pa.Array, indices: Numbers, valid: Mask | None = None) -> pa.Array:
    """Return the elements of an Arrow array at `indices`."""
    return array.take(to_arrow(pa.int64(), indices.astype(np.int64, copy=False), valid))


def at(values: Numbers, indices: Numbers) -> Numbers:
    """Return `values[indices]`. An index out of range gives an arbitrary value."""
    if not len(values):
        return np.zeros(len(indices), values.dtype)
    return values.take(indices, mode="clip")


def values_as(array: pa.Array, dtype: Any) -> Numbers:
    """Return the numbers or bools of an Arrow array as a numpy array of `dtype`.

    Where the Arrow array is null, the result holds an arbitrary value.
    """
    if dtype is bool:
        return _bits(array, 1)
    values = np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))
    return values[array.offset :]


def numbers_of(array: pa.Array) -> Numbers:
    """Return the integers or floats of an Arrow array as `values_as` does, in their own type."""
    if pa.types.is_floating(array.type):
        kind = "f"
    elif pa.types.is_signed_integer(array.type):
        kind = "i"
    else:
        kind = "u"
    return values_as(array, f"{kind}{array.type.byte_width}")


def validity(array: pa.Array) -> Mask:
    """Return a mask that is true where an array is not null."""
    if array.null_count in (0, len(array)):
        return np.full(len(array), not array.null_count)
    return _bits(array, 0)


def binary_parts(array: pa.Array) -> tuple[Numbers, Numbers]:
    """Return the offsets (from 0) and the bytes of a `large_binary` or `large_string` array."""
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
    return bounds - bounds[0], np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def offsets_of(sizes: Numbers) -> Numbers:
    """Return the running totals of `sizes`, starting at 0. For example, [2, 3] gives [0, 2, 5]."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=offsets[1:])
    return offsets


def spread(values: Any, rows: Numbers, count: int, zero: Any = 0) -> Numbers:
    """Return `count` elements, with `values` at the indices `rows` and `zero` elsewhere."""
    result: Numbers = values
    if len(rows) < count:
        result = np.full(count, zero, values.dtype)
        result[rows] = values
    return result


def stable_order(keys: Numbers) -> Numbers:
    """Return the indices that sort `keys`, keeping equal keys in their order.

    The keys are first cast to the smallest type that holds them, because numpy sorts integers of up
    to 16 bits several times faster.
    """
    return keys.astype(np.min_scalar_type(keys.max()), copy=False).argsort(kind="stable")


def indices_by_key(keys: Numbers) -> Iterator[tuple[int, Numbers]]:
    """Yield each distinct key in ascending order, with the indices at which `keys` holds it."""
    if len(keys):
        order = stable_order(keys)
        keys = keys[order]
        bounds = [0, *((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist(), len(keys)]
        yield from ((int(keys[start]), order[start:stop]) for start, stop in pairwise(bounds))


def repeated_keys(rows: Numbers, keys: pa.Array) -> Numbers:
    """Return the index of each map entry whose key already came earlier in the same row."""
    encoded = keys.dictionary_encode()
    pairs = rows * len(encoded.dictionary) + values_as(encoded.indices, np.int32)
    ordered = np.sort(pairs.astype(np.min_scalar_type(pairs.max() | 1 << 16)))
    again = np.flatnonzero(ordered[1:] == ordered[:-1])
    return pairs.argsort(kind="stable").take(again + 1) if len(again) else again


def bitmap(bits: Mask | None) -> pa.Buffer | None:
    """Pack bools as Arrow stores them, eight to a byte."""
    return None if bits is None else pa.py_buffer(np.packbits(bits, bitorder="little"))


def _bits(array: pa.Array, buffer: int) -> Mask:
    """Unpack one buffer of an array into bools.

    Buffer 0 says which elements are not null. Buffer 1 holds the values of an array of bools.
    """
    first, skipped = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer] or b"", np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(bool)
