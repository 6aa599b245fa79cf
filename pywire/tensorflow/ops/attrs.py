"""Converts attrs, the named settings of a node, between AttrValue messages and Python values."""

from __future__ import annotations

import numbers
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from pywire import BOOL, BYTES, FLOAT, INT64, STRING, which_oneof
from pywire.errors import PywireError, shown
from pywire.model.editing import check_fields
from pywire.model.storage import held_fields
from pywire.schemas.tensorflow import (
    AttrValue,
    DataType,
    NameAttrList,
    TensorProto,
    TensorShapeProto,
)
from pywire.tensorflow.errors import AttrError

KINDS = {
    "s": "string",
    "i": "int",
    "f": "float",
    "b": "bool",
    "type": "type",
    "shape": "shape",
    "tensor": "tensor",
    "func": "func",
}
"""Maps a field's name, such as `i`, to the word that an OpDef uses for its type, such as `int`.

AttrValue has these fields for single values, and ListValue has fields of the same names for lists.
The fields are in the order in which TensorFlow looks at them.
"""

# A bool and a DataType are integers too, so the order matters.
_FIELDS: list[tuple[Any, str, Any]] = [
    (bool, "b", BOOL.check),
    (DataType, "type", DataType),
    (numbers.Integral, "i", INT64.check),
    (numbers.Real, "f", FLOAT.check),
    (str, "s", STRING.to_raw),
    ((bytes, bytearray), "s", BYTES.check),
    (TensorShapeProto, "shape", None),
    (TensorProto, "tensor", None),
    (NameAttrList, "func", None),
]


def to_attr(value: object) -> AttrValue:
    """Return the attr for a Python value, or for a list or tuple of values of one kind.

    A value is a bool, int, float, str, bytes, DataType, TensorShapeProto, TensorProto or
    NameAttrList, or numpy's scalar, dtype or array. `None` gives an unset attr, and an AttrValue is
    returned as it is.
    """
    if value is None:
        return AttrValue()
    if isinstance(value, AttrValue):
        return value
    if not isinstance(value, (list, tuple)):
        field, item = _classify(value)
        return AttrValue(**{field: item})
    items = [_classify(item) for item in value]
    fields = {field for field, _ in items}
    if fields == {"i", "f"}:
        return to_attr([float(item) for _, item in items])
    _require_one_kind(fields)
    lists: dict[str, Any] = {field: [item for _, item in items] for field in fields}
    return AttrValue(list=AttrValue.ListValue(**lists))


def from_attr(attr: AttrValue) -> Any:
    """Return the Python value of an attr. Strings are returned as bytes, as in TensorFlow.

    A placeholder stands for an attr of the enclosing function. It has no value until that function
    is called, so it is returned as an AttrValue.
    """
    field, value = field_and_value(attr)
    if field == "list":
        lists = filled_lists(value)
        _require_one_kind(lists)
        return [element for elements in lists.values() for element in elements]
    return attr if field == "placeholder" else value


def field_and_value(attr: AttrValue) -> tuple[str | None, Any]:
    """Return the name and the value of the field that is set in an attr, or `(None, None)`."""
    if not isinstance(attr, AttrValue):
        raise AttrError(f"expected an AttrValue, found {shown(attr)}")
    field = which_oneof(attr, "value")
    if field is None:
        return None, None
    value = AttrValue.__schema__.by_attribute[field].check(getattr(attr, field))
    if field in ("list", "func"):
        check_fields(value)
    return field, value


def filled_lists(values: AttrValue.ListValue | None) -> dict[str, list[Any]]:
    """Return the non-empty lists of a ListValue, by field name. A valid attr has at most one."""
    lists = {f.name: f.checked_list(value) for f, value in held_fields(values)} if values else {}
    return {name: lists[name] for name in KINDS if lists.get(name)}


def first_list(values: AttrValue.ListValue) -> tuple[str, list[Any]]:
    """Return the field name and the elements of the first non-empty list, or `("", [])`."""
    return next(iter(filled_lists(values).items()), ("", []))


def _require_one_kind(fields: Iterable[str]) -> None:
    kinds = sorted(KINDS[field] for field in fields)
    if len(kinds) > 1:
        raise AttrError(f"expected a list of one kind, found {' and '.join(kinds)}")


def _classify(value: Any) -> tuple[str, Any]:
    """Return the name of the AttrValue field for a single value, and the value converted for it."""
    value = _without_numpy(value)
    for types, field, convert in _FIELDS:
        if isinstance(value, types):
            try:
                return field, convert(value) if convert else value
            except PywireError as error:
                raise AttrError(error.reason) from None
    raise AttrError(f"expected a value that an attr can hold, found {shown(value)}")


def _without_numpy(value: Any) -> Any:
    """Convert a numpy array, scalar or dtype to a TensorProto, a Python scalar or a DataType."""
    numpy = sys.modules.get("numpy")  # No value can be numpy's unless the caller has imported it.
    if numpy is None:
        return value
    from pywire.tensorflow.tensors.arrays import dtype_for, from_numpy

    if isinstance(value, numpy.ndarray):
        return from_numpy(value)
    if isinstance(value, numpy.generic):
        return value.item()
    if isinstance(value, type) and issubclass(value, numpy.generic):
        with suppress(TypeError):  # `_classify` refuses abstract types, such as `floating`.
            value = numpy.dtype(value)
    return dtype_for(value).type if isinstance(value, numpy.dtype) else value
