"""Reads Hive partitions, which are columns whose values are stored in the names of folders.

For example, each row of `sales/year=2024/0.parquet` has a column `year` with the value 2024,
although the file itself has no such column.
"""

from __future__ import annotations

import os
import re
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes

import pyarrow as pa

from pywire.errors import EncodeError, printable, shown
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import Float, Integer
from pywire.protojson.forms import wrapper_value_field
from pywire.tables.columns import scalar_type, time_type

_NULL = "__HIVE_DEFAULT_PARTITION__"
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Partition(NamedTuple):
    """One folder that is named `key=value`."""

    parent: str
    key: str
    escaped_value: str

    @property
    def column(self) -> str:
        """The name of the column."""
        return unquote(self.key)

    def value(self, field: Field | None) -> pa.Array:
        """Parse the folder's value for `field`, and return it as an array of one element.

        With no field, the value is parsed as a feature of a TensorFlow Example.
        """
        if self.escaped_value == _NULL:
            return pa.nulls(1)
        content = unquote_to_bytes(os.fsencode(self.escaped_value))
        raw = pa.array([content], pa.binary())
        type = _type_for(field, content) if field else self._feature_type()
        try:
            return raw if type == pa.binary() else raw.cast(pa.string()).cast(type)
        except pa.ArrowException:
            reason = f"expected {type} in the name of the folder, found {shown(self.escaped_value)}"
            raise EncodeError(reason, printable(self.column)) from None

    def _feature_type(self) -> pa.DataType:
        """Return int64 if every sibling folder with this key has an integer value, else binary.

        A feature of a TensorFlow Example must have the same type in all rows.
        """
        names = (name.partition("=") for name in os.listdir(self.parent or "."))
        texts = {text for key, _, text in names if key == self.key} - {_NULL}
        return pa.int64() if all(map(_INTEGER.fullmatch, texts)) else pa.binary()


def partitions_of(path: str) -> list[Partition]:
    """Return the `key=value` folders that directly enclose a file, outermost first."""
    found: list[Partition] = []
    parent, name = os.path.split(os.path.dirname(os.path.normpath(path)))
    while "=" in name[1:]:  # A name that only starts with `=` has no key.
        key, _, value = name.partition("=")
        found.insert(0, Partition(parent, key, value))
        parent, name = os.path.split(parent)
    return found


def _type_for(field: Field, content: bytes) -> pa.DataType:
    """Return the type to parse a folder's value as. The writer later checks that the value fits."""
    if field.message:
        schema = field.message.__schema__
        if wrapped := wrapper_value_field(schema):
            return _type_for(wrapped, content)
        has_nanoseconds = re.search(rb"\.[0-9]{7}", content)
        return time_type(schema, "ns" if has_nanoseconds else "us") or pa.string()
    assert field.scalar
    if isinstance(field.scalar, EnumSchema) and not content.lstrip(b"-").isdigit():
        return pa.string()
    is_whole_float = isinstance(field.scalar, Integer) and content.endswith(b".0")
    if is_whole_float or isinstance(field.scalar, Float):
        return pa.float64()
    return scalar_type(field.scalar)
