"""Describes a changed tensor in words: its dtype, its shape, and how much its values changed."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from typing import Any

from pywire.compare.changes import Change, Described
from pywire.errors import shown
from pywire.schemas.tensorflow import DataType
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.tensors.one_line import float_text
from pywire.tensorflow.tensors.shapes import summarize_shape, to_shape
from pywire.tensorflow.tensors.tensor_proto import TensorReader

_SAME = "the same values, stored in another way"
_UNMEASURED = "its content differs"

_CHUNK = 1 << 18
"""How many values are unpacked into Python objects at a time, which limits the memory used."""


def describe_tensor_change(change: Change) -> Change:
    """Return a change of a TensorProto with a short description in place of the two tensors.

    If either tensor is invalid, the change is returned as it is.
    """
    try:
        old = TensorReader(change.old) if change.old else None
        new = TensorReader(change.new) if change.new else None
    except TensorError:
        return change
    words = " -> ".join(dict.fromkeys(_type(each) for each in (old, new) if each))
    facts: dict[str, Any] = {}
    if old and new and old.shape == new.shape:
        try:
            detail, facts = _compare(old, new)
        except (TensorError, OverflowError):  # Invalid content, or complex numbers too far apart.
            detail = _UNMEASURED
        words += f", {detail}"
    before, after = (
        {"dtype": each.dtype.name, "shape": list(each.shape)} if each else None
        for each in (old, new)
    )
    return Described(change.kind, change.path, before, after, change.steps, words, facts)


def _type(reader: TensorReader) -> str:
    return f"{reader.dtype.name} {summarize_shape(to_shape(reader.shape))}"


def _compare(old: TensorReader, new: TensorReader) -> tuple[str, dict[str, Any]]:
    """Compare the values of two tensors of the same shape. Return words, and facts for `--json`."""
    if old.dtype.type == new.dtype.type == DataType.DT_STRING:
        return _first_difference(old, new), {}
    if not (old.dtype.element and new.dtype.element):
        return _UNMEASURED, {}
    largest = _largest([_largest_distance(*pair) for pair in _unequal_chunks(old, new)])
    words = f"largest difference {largest:.6g}"
    if old.count == 1:
        words = f"{_scalar(old)} -> {_scalar(new)}, {words}"
    if not largest:
        words = _SAME
    return words, {
        "largest_difference": largest if math.isfinite(largest) else _not_finite(largest)
    }


def _scalar(reader: TensorReader) -> str:
    (value,) = reader.values(1)
    is_double = reader.dtype.type == DataType.DT_DOUBLE
    return float_text(value, is_double) if isinstance(value, float) else str(value)


def _not_finite(value: float) -> str:
    return "NaN" if math.isnan(value) else "Infinity"


def _first_difference(old: TensorReader, new: TensorReader) -> str:
    listed = max(len(each.stored_objects(each.count)) for each in (old, new))
    pairs = zip(old.values(listed), new.values(listed), strict=True)
    for index, (before, after) in enumerate(pairs):
        if before != after:
            place = f"first at element {index}: " if old.count > 1 else ""
            return f"{place}{shown(before)} -> {shown(after)}"
    return _SAME


def _unequal_chunks(old: TensorReader, new: TensorReader) -> Iterator[tuple[list[Any], list[Any]]]:
    """Yield the old and new values of each chunk whose bytes or dtype differ.

    A tensor may store fewer values than its shape needs, and then repeats its last value. So the
    comparison stops once the stored values of both tensors have run out.
    """
    assert old.dtype.element and new.dtype.element
    sides = [
        (memoryview(reader.stored_numbers(reader.count) or bytes(element.size)), element)
        for reader, element in ((old, old.dtype.element), (new, new.dtype.element))
    ]
    count = min(old.count, max(len(content) // element.size for content, element in sides))
    for start in range(0, count, _CHUNK):
        stop = min(start + _CHUNK, count)
        before, after = (
            _padded_values(content, element.size, start, stop) for content, element in sides
        )
        if before != after or old.dtype != new.dtype:
            yield old.dtype.element.unpack(before), new.dtype.element.unpack(after)


def _padded_values(content: memoryview, size: int, start: int, stop: int) -> bytes:
    """Return the bytes of the values from `start` to `stop`, repeating the last value as needed."""
    stored = bytes(content[start * size : stop * size])
    return stored + bytes(content[-size:]) * (stop - start - len(stored) // size)


def _largest_distance(old: list[Any], new: list[Any]) -> float:
    """Return the largest difference between corresponding values.

    The result is NaN if only one value of some pair is NaN. A NaN or an infinity that is in both
    lists does not count as a difference.
    """
    distances = list(map(abs, map(operator.sub, old, new)))
    if math.isnan(sum(distances)):
        pairs = zip(old, new, strict=True)
        # Only a NaN is unequal to itself. Unlike `math.isnan`, this test takes complex numbers.
        return _largest([abs(a - b) for a, b in pairs if a != b and (a == a or b == b)])
    largest: float = max(distances)
    return largest


def _largest(distances: list[float]) -> float:
    return math.nan if math.isnan(sum(distances)) else max(distances, default=0)
