"""numpy's arrays as Arrow's, and back, over the same memory.

`pyarrow.array` would do some of this, but it is slower to call, and it imports pandas.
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
    """An array of numbers, bools or times, which is null wherever it is not `valid`."""
    data = bitmap(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(type, len(values), [bitmap(valid), data])


def to_binary(
    type: pa.DataType, offsets: Numbers, data: Numbers | bytes, valid: Mask | None = None
) -> pa.Array:
    """An array whose element `i` is `data[offsets[i]:offsets[i + 1]]`."""
    offsets = offsets.astype(np.int64 if type == pa.large_binary() else np.int32, copy=False)
    buffers = [bitmap(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(type, len(offsets) - 1, buffers)


def to_list(
    type: pa.DataType, offsets: Numbers, elements: pa.Array, valid: Mask | None = None
) -> pa.Array:
    """An array of lists or maps, whose row `i` is `elements[offsets[i]:offsets[i + 1]]`."""
    buffers = [bitmap(valid), pa.py_buffer(offsets.astype(np.int32, copy=False))]
    return pa.Array.from_buffers(type, len(offsets) - 1, buffers, children=[elements])


def to_large_list(offsets: Numbers, elements: pa.Array, valid: Mask | None = None) -> pa.Array:
    """As `to_list`, for a whole column, which may have more elements than 32 bits count."""
    type = pa.large_list(elements.type)
    buffers = [bitmap(valid), pa.py_buffer(offsets.astype(np.int64, copy=False))]
    return pa.Array.from_buffers(type, len(offsets) - 1, buffers, children=[elements])


def to_strings(texts: Sequence[str]) -> pa.Array:
    """An array of a few strings."""
    encoded = [text.encode() for text in texts]
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64))
    return to_binary(pa.string(), offsets, b"".join(encoded))


def to_struct(
    type: pa.DataType, count: int, children: Sequence[pa.Array], valid: Mask | None = None
) -> pa.Array:
    """An array of `count` structs."""
    return pa.Array.from_buffers(type, count, [bitmap(valid)], children=children)


def named_struct(children: dict[str, pa.Array], count: int, valid: Mask | None = None) -> pa.Array:
    """As `to_struct`, with the type that the children give it."""
    type = pa.struct([(name, child.type) for name, child in children.items()])
    return to_struct(type, count, [*children.values()], valid)


def take(array: pa.Array, indices: Numbers, valid: Mask | None = None) -> pa.Array:
    """The elements at `indices`, and null wherever an index is not `valid`."""
    return array.take(to_arrow(pa.int64(), indices.astype(np.int64, copy=False), valid))


def at(values: Numbers, indices: Numbers) -> Numbers:
    """numpy's values at `indices`. An index out of range gives a value that means nothing."""
    if not len(values):
        return np.zeros(len(indices), values.dtype)
    return values.take(indices, mode="clip")


def to_numpy(array: pa.Array, dtype: Any) -> Numbers:
    """The numbers or bools of an array. Where it is null, there may be any number."""
    if dtype is bool:
        return _bits(array, 1)
    return np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))[
        array.offset :
    ]


def numbers_of(array: pa.Array) -> Numbers:
    """As `to_numpy`, for integers or floats, in their own type."""
    if pa.types.is_floating(array.type):
        kind = "f"
    else:
        kind = "i" if pa.types.is_signed_integer(array.type) else "u"
    return to_numpy(array, f"{kind}{array.type.byte_width}")


def validity(array: pa.Array) -> Mask:
    """Where an array is not null."""
    if array.null_count in (0, len(array)):
        return np.full(len(array), not array.null_count)
    return _bits(array, 0)


def binary_parts(array: pa.Array) -> tuple[Numbers, Numbers]:
    """The offsets, from 0, and the bytes of a `large_binary` or `large_string` array."""
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
    return bounds - bounds[0], np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def offsets_of(sizes: Numbers) -> Numbers:
    """Where each of some runs starts if they lie end to end, and then where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=offsets[1:])
    return offsets


def spread(values: Any, rows: Numbers, count: int, zero: Any = 0) -> Numbers:
    """An array of `count` elements, with `values` in these rows and `zero` in the others."""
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


def groups(keys: Numbers) -> Iterator[tuple[int, Numbers]]:
    """Each key, from the lowest up, with the indices at which it stands."""
    if len(keys):
        order = stable_order(keys)
        keys = keys[order]
        bounds = [0, *((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist(), len(keys)]
        yield from ((int(keys[start]), order[start:stop]) for start, stop in pairwise(bounds))


def repeated_keys(rows: Numbers, keys: pa.Array) -> Numbers:
    """The index of each map entry whose key comes earlier in the same row."""
    encoded = keys.dictionary_encode()
    pairs = rows * len(encoded.dictionary) + to_numpy(encoded.indices, np.int32)
    ordered = np.sort(pairs.astype(np.min_scalar_type(pairs.max() | 1 << 16)))
    again = np.flatnonzero(ordered[1:] == ordered[:-1])
    return pairs.argsort(kind="stable").take(again + 1) if len(again) else again


def bitmap(bits: Mask | None) -> pa.Buffer | None:
    """Bools as Arrow packs them, eight to a byte."""
    return None if bits is None else pa.py_buffer(np.packbits(bits, bitorder="little"))


def _bits(array: pa.Array, buffer: int) -> Mask:
    first, skipped = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer] or b"", np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(bool)
