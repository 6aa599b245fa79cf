"""Converts between one Example and a dict of lists."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from pywire.errors import EncodeError, printable, shown
from pywire.model.editing import which_oneof
from pywire.model.scalars import FLOAT, INT64, STRING
from pywire.schemas.tensorflow import BytesList, Example, Feature, Features, FloatList, Int64List
from pywire.wire import round_to_float32

_STRINGS = (str, bytes, bytearray, memoryview)

_SAMPLES: dict[str, list[Any]] = {"f": [0.0], "i": [0], "u": [0], "b": [0], "S": [""], "U": [""]}
"""For each `dtype.kind` of numpy, a sample value. It decides the kind of an empty array."""


def to_example(features: Mapping[str, Any]) -> Example:
    """Build an Example from a dict that has a value, a list or an array for each name.

    A value of `None` leaves the feature out. Text is encoded as UTF-8, a bool is 0 or 1, and a
    float is rounded to 32 bits.
    """
    if not isinstance(features, Mapping):
        raise EncodeError(f"expected a dict of features, found {shown(features)}")
    made = {}
    for name, values in features.items():
        try:
            if values is not None:
                made[STRING.check(name)] = _feature(values)
        except EncodeError as error:
            error.within(printable(str(name)))
            raise
    return Example(features=Features(feature=made))


def from_example(example: Example) -> dict[str, list[Any]]:
    """Return a dict with the list of bytes, floats or integers of each feature."""
    if not isinstance(example, Example):
        raise EncodeError(f"expected tensorflow.Example, found {shown(example)}")
    if not example.features:
        return {}
    lists = {}
    for name, feature in example.features.feature.items():
        kind = which_oneof(feature, "kind")
        lists[name] = list(getattr(feature, kind).value) if kind else []
    return lists


def _feature(given: Any) -> Feature:
    """Convert a value, a list or an array to a Feature that holds bytes, floats or integers.

    An empty list gives a Feature with none of the three set. For an empty numpy array, the dtype
    decides which is set.
    """
    values = _from_numpy(given)
    is_one = isinstance(values, (*_STRINGS, Mapping)) or not isinstance(values, Iterable)
    values = [values] if is_one else list(map(_from_numpy, values))
    samples = values
    if not values and hasattr(given, "dtype"):
        samples = _SAMPLES.get(getattr(given.dtype, "kind", ""), [])
    if not samples:
        return Feature()
    if all(isinstance(value, _STRINGS) for value in samples):
        strings = [STRING.to_raw(v) if isinstance(v, str) else bytes(v) for v in values]
        return Feature(bytes_list=BytesList(value=strings))
    if all(isinstance(value, Integral) for value in samples):
        return Feature(int64_list=Int64List(value=[INT64.check(int(value)) for value in values]))
    for value in samples:
        if not isinstance(value, Real):
            raise EncodeError(
                f"expected a flat list of numbers or of strings, found {shown(value)}"
            )
    return Feature(float_list=FloatList(value=list(map(_float32, values))))


def _float32(value: Any) -> float:
    """Round a number to a 32-bit float. Raise if a finite number would become infinite."""
    return round_to_float32(FLOAT.check(value))


def _from_numpy(value: Any) -> Any:
    """Convert a numpy array or number to a Python list or number. Return other values unchanged."""
    return value.tolist() if hasattr(value, "tolist") and not isinstance(value, _STRINGS) else value
