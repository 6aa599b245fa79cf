"""The `features=` argument: the kind and the shape that a caller declares for each feature."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

from pywire.errors import EncodeError, SchemaError, counted, shown
from pywire.extras import needs_extra
from pywire.model.fields import Field
from pywire.model.scalars import STRING
from pywire.schemas.tensorflow import Feature
from pywire.tables import arrays, values
from pywire.tables.arrays import Mask, Numbers

with needs_extra("tables"):
    import numpy as np
    import pyarrow as pa

FeaturesArgument: TypeAlias = Mapping[str, str | tuple[str, Sequence[int | None]]]

KINDS = BYTES_LIST, FLOAT_LIST, INT64_LIST = Feature.__schema__.oneofs["kind"]
"""The three fields of a Feature, of which at most one is set."""

KIND_NAMES = ("no kind", "bytes", "float", "int64")
"""The name of each kind, indexed by the number of its field."""

_DECLARED_KINDS = {
    "int64": (INT64_LIST, pa.int64()),
    "float32": (FLOAT_LIST, pa.float32()),
    "string": (BYTES_LIST, pa.string()),
    "bytes": (BYTES_LIST, pa.binary()),
}
_MOST_VALUES = 2**31 - 1


class Declared(NamedTuple):
    """The kind and the shape that the caller declared for one feature."""

    kind: Field
    element_type: pa.DataType
    shape: tuple[int, ...] | None
    """Empty for a plain value, and `None` for a list of any length."""

    @property
    def size(self) -> int | None:
        """How many values the feature has, or `None` for any number."""
        return None if self.shape is None else math.prod(self.shape)

    @property
    def type(self) -> pa.DataType:
        """The type of the feature's column."""
        if self.shape is None:
            return pa.list_(self.element_type)
        type = self.element_type
        for length in reversed(self.shape):
            type = pa.list_(type, length)
        return type

    def column(self, lists: pa.ListArray, indices: Numbers, present: Mask) -> pa.Array:
        """Build the column. Record `i` has the list `lists[indices[i]]` if `present[i]`."""
        valid = None if present.all() else present
        if self.size is None:
            lists = arrays.take(lists, indices, valid)
            offsets = arrays.numbers_of(lists.offsets)
            with values.in_lists(offsets):
                return arrays.to_list(self.type, offsets, self._typed(lists.values), valid)
        offsets = arrays.numbers_of(lists.offsets)
        starts = offsets.take(indices)
        check_lengths(offsets.take(indices + 1) - starts, present, self.size)
        positions = np.add.outer(starts, np.arange(self.size)).ravel()
        return self._fixed(lists.values, positions, valid)

    def missing(self, count: int) -> pa.Array:
        """Build the column for `count` records that all lack the feature."""
        if not self.shape:
            return pa.nulls(count, self.type)
        positions = np.zeros(count * math.prod(self.shape), np.int64)
        return self._fixed(pa.nulls(0, self.element_type), positions, np.zeros(count, bool))

    def _typed(self, elements: pa.Array) -> pa.Array:
        """Convert a feature's values to the declared type. Raise if a string is not UTF-8."""
        if self.element_type != pa.string():
            return elements
        values.check_utf8(elements)
        return elements.cast(pa.string())

    def _fixed(self, elements: pa.Array, positions: Numbers, valid: Mask | None) -> pa.Array:
        """Build a column of single values or of fixed-size lists.

        `positions` has an index into `elements` for each value of each record.
        """
        assert self.size
        is_given = None if valid is None else valid.repeat(self.size)
        if self.kind is BYTES_LIST:
            with values.in_lists(np.arange(0, len(positions) + 1, self.size)):
                taken = self._typed(arrays.take(elements, positions, is_given))
        else:
            numbers = arrays.at(arrays.numbers_of(elements), positions)
            if is_given is not None:
                numbers[~is_given] = 0
            # A null fixed-size list still has elements. They are zeros, since numpy has no null.
            taken = arrays.to_arrow(self.element_type, numbers, None if self.shape else valid)
        return fixed_lists(self.type, taken, valid) if self.shape else taken


def declared_features(features: FeaturesArgument) -> dict[str, Declared]:
    """Check the `features=` argument, and return what it declares for each name."""
    if not isinstance(features, Mapping):
        raise SchemaError(
            f"expected a dict from names to kinds of feature, found {shown(features)}"
        )
    declared = {}
    for name, declaration in features.items():
        try:
            declared[STRING.check(name)] = _declared(declaration)
        except (EncodeError, SchemaError) as error:
            raise SchemaError(f"the feature {shown(name)}: {error.reason}") from None
    return declared


def check_lengths(lengths: Numbers, present: Mask, expected: int) -> None:
    """Raise for the first list that is `present` and does not have the `expected` length."""
    is_wrong = present & (lengths != expected)
    if is_wrong.any():
        row = int(is_wrong.argmax())
        raise values.element_error(
            f"expected {counted(expected, 'value')}, found {lengths[row]}", row
        )


def fixed_lists(type: pa.DataType, elements: pa.Array, valid: Mask | None) -> pa.Array:
    """Wrap a flat array as fixed-size lists of `type`, which may be nested. Nothing is copied."""
    if pa.types.is_fixed_size_list(type.value_type):
        elements = fixed_lists(type.value_type, elements, None)
    count = len(elements) // type.list_size
    return pa.Array.from_buffers(type, count, [arrays.bitmap(valid)], children=[elements])


def _declared(declaration: Any) -> Declared:
    """Parse one value of the `features=` argument, such as `"int64"` or `("float32", [16])`."""
    kind = declaration
    shape: Any = ()
    if isinstance(declaration, (tuple, list)) and len(declaration) == 2:
        kind, shape = declaration
    if not isinstance(kind, str) or kind not in _DECLARED_KINDS:
        kinds = '"int64", "float32", "string" or "bytes"'
        raise SchemaError(f"expected {kinds}, alone or with a shape, found {shown(kind)}")
    if not isinstance(shape, (tuple, list)):
        raise SchemaError(f"expected a shape such as [16] or [None], found {shown(shape)}")
    if len(shape) == 1 and shape[0] is None:
        return Declared(*_DECLARED_KINDS[kind], None)
    for length in shape:
        if not isinstance(length, Integral) or isinstance(length, bool) or int(length) < 1:
            raise SchemaError(f"expected lengths from 1 up, or [None], found {shown(length)}")
    lengths = tuple(map(int, shape))
    if math.prod(lengths) > _MOST_VALUES:
        raise SchemaError(f"expected a shape of at most {_MOST_VALUES} values, found more")
    return Declared(*_DECLARED_KINDS[kind], lengths)
