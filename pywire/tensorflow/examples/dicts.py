"""One Example, and a dict of lists."""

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
"""By the kind of a numpy array, a value of that kind."""


def to_example(features: Mapping[str, Any]) -> Example:
    """An Example from a value, a list or an array for each name. `None` leaves a feature out.

    Text is encoded as UTF-8, a bool is 0 or 1, and a float is rounded to 32 bits.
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
    """The list of bytes, floats or integers of each feature."""
    if not isinstance(example, Example):
        raise EncodeError(f"expected tensorflow.Example, found {shown(example)}")
    lists = {}
    for name, feature in example.features.feature.items() if example.features else ():
        kind = which_oneof(feature, "kind")
        lists[name] = list(getattr(feature, kind).value) if kind else []
    return lists


def _feature(given: Any) -> Feature:
    """Convert a value, a list or an array to a Feature that holds bytes, floats or integers.

    An empty list gives a Feature with none of the three set. For an empty numpy array, the dtype
    decides which is set.
    """
    values = _python(given)
    is_one = isinstance(values, (*_STRINGS, Mapping)) or not isinstance(values, Iterable)
    values = [values] if is_one else list(map(_python, values))
    samples = values or (_SAMPLES.get(getattr(getattr(given, "dtype", None), "kind", ""), []))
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
    """The nearest float that a feature holds. A finite number must not become infinite."""
    return round_to_float32(FLOAT.check(value))


def _python(value: Any) -> Any:
    """Python's own form of numpy's array or number."""
    return value.tolist() if hasattr(value, "tolist") and not isinstance(value, _STRINGS) else value
