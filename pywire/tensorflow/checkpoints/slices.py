"""Joins a partitioned variable: a variable that was saved as several rectangular slices.

Each slice has its own entry in the index, under a key made from the variable's key and the slice's
position.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pywire.schemas.tensorflow import TensorSliceProto
from pywire.tensorflow.errors import CheckpointError

SLICE_MARK = b"\0"
"""The first byte of every slice's key."""

_WHOLE = -1
"""The length of a slice in a dimension that it covers completely."""


def slice_key(key: bytes, part: TensorSliceProto) -> bytes:
    """Return the key of one slice of the variable whose key is `key`.

    The key is in TensorFlow's "ordered code", in which the bytes sort in the same order as the
    values that they encode.
    """
    escaped = b"\0\xff".join(piece.replace(b"\xff", b"\xff\0") for piece in key.split(b"\0"))
    rank = bytes([1, len(part.extent)]) if part.extent else b"\0"
    numbers = []
    for extent in part.extent:
        numbers += [extent.start, _WHOLE if extent.length is None else extent.length]
    return SLICE_MARK + escaped + b"\0\1" + rank + b"".join(map(_ordered, numbers))


def _ordered(number: int) -> bytes:
    """Encode a signed number as n bytes of two's complement, with the first n bits flipped."""
    size = max(number, ~number).bit_length() // 7 + 1
    twos_complement = number % (1 << (8 * size))
    first_bits = ((1 << size) - 1) << (7 * size)
    return (twos_complement ^ first_bits).to_bytes(size, "big")


def ranges_of(part: TensorSliceProto, shape: Sequence[int]) -> list[range]:
    """Return the range of indices that a slice covers in each dimension of `shape`."""
    ranges = []
    for extent, size in zip(part.extent, shape, strict=False):
        if extent.length is None or extent.length == _WHOLE:
            ranges.append(range(size))
        else:
            ranges.append(range(extent.start, extent.start + extent.length))
    fits = (0 <= r.start <= r.stop <= size for r, size in zip(ranges, shape, strict=False))
    if len(part.extent) != len(shape) or not all(fits):
        raise CheckpointError(f"expected slices within the shape {list(shape)}")
    return ranges


def fill(whole: Any, shape: Sequence[int], parts: Iterable[tuple[list[range], Any]]) -> None:
    """Copy the values of each slice to their place in `whole`. Raises if the slices leave a gap.

    For numbers, `whole` and the values are bytes. For strings and variants they are lists.
    """
    covered = bytearray(math.prod(shape))
    if not covered:
        return
    width = len(whole) // len(covered)
    for ranges, values in parts:
        if not values:
            continue
        taken = 0
        for start, length in _contiguous_runs(ranges, shape):
            whole[start * width : (start + length) * width] = values[taken : taken + length * width]
            covered[start : start + length] = b"\1" * length
            taken += length * width
    if 0 in covered:
        raise CheckpointError(f"the tensor's slices leave a gap in the shape {list(shape)}")


def _contiguous_runs(ranges: list[range], shape: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yield the start and length of each piece of a slice that is contiguous in the tensor."""
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    cut = [axis for axis, size in enumerate(shape) if len(ranges[axis]) != size]
    if not cut:
        yield 0, math.prod(shape)
        return
    last, stride = ranges[cut[-1]], strides[cut[-1]]
    outer = [[index * strides[axis] for index in ranges[axis]] for axis in range(cut[-1])]
    for offsets in itertools.product(*outer):
        yield sum(offsets) + last.start * stride, len(last) * stride
