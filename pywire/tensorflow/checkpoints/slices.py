"""A partitioned variable: the keys of its slices, and how they fit together."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pywire.schemas.tensorflow import TensorSliceProto
from pywire.tensorflow.errors import CheckpointError

SLICE_MARK = b"\0"
"""What the key of a slice starts with."""

_WHOLE = -1


def slice_key(key: bytes, part: TensorSliceProto) -> bytes:
    """The key of one slice, in TensorFlow's "ordered code", whose bytes sort as its values do."""
    escaped = b"\0\xff".join(piece.replace(b"\xff", b"\xff\0") for piece in key.split(b"\0"))
    rank = bytes([1, len(part.extent)]) if part.extent else b"\0"
    numbers = [(e.start, _WHOLE if e.length is None else e.length) for e in part.extent]
    return SLICE_MARK + escaped + b"\0\1" + rank + b"".join(map(_ordered, sum(numbers, ())))


def _ordered(number: int) -> bytes:
    """A two's complement number of n bytes, whose first n bits are flipped."""
    size = max(number, ~number).bit_length() // 7 + 1
    flipped = (1 << size) - 1 << 7 * size
    return (number % (1 << 8 * size) ^ flipped).to_bytes(size, "big")


def ranges_of(part: TensorSliceProto, shape: Sequence[int]) -> list[range]:
    """The indices that a slice covers in each dimension."""
    ranges = [
        range(size) if e.length in (None, _WHOLE) else range(e.start, e.start + (e.length or 0))
        for e, size in zip(part.extent, shape, strict=False)
    ]
    fits = (0 <= r.start <= r.stop <= size for r, size in zip(ranges, shape, strict=False))
    if len(part.extent) != len(shape) or not all(fits):
        raise CheckpointError(f"expected slices within the shape {list(shape)}")
    return ranges


def fill(whole: Any, shape: Sequence[int], parts: Iterable[tuple[list[range], Any]]) -> None:
    """Copy each slice's values to their place. They are bytes of numbers, or lists of objects."""
    covered = bytearray(math.prod(shape))
    if not covered:
        return
    width = len(whole) // len(covered)
    for ranges, values in parts:
        taken = 0
        for start, length in _runs(ranges, shape) if values else ():
            whole[start * width : (start + length) * width] = values[taken : taken + length * width]
            covered[start : start + length] = b"\1" * length
            taken += length * width
    if 0 in covered:
        raise CheckpointError(f"its slices leave a gap in the shape {list(shape)}")


def _runs(ranges: list[range], shape: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The start and length of each stretch of a slice that is unbroken in row-major order."""
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    cut = [axis for axis, size in enumerate(shape) if len(ranges[axis]) != size]
    if not cut:
        yield 0, math.prod(shape)
        return
    last, stride = ranges[cut[-1]], strides[cut[-1]]
    outer = [[index * strides[axis] for index in ranges[axis]] for axis in range(cut[-1])]
    for offsets in itertools.product(*outer):
        yield sum(offsets) + last.start * stride, len(last) * stride
