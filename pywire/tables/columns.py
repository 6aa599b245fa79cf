"""The Arrow column that each field becomes."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pywire.errors import SchemaError, shown, suggestion
from pywire.model.fields import Field
from pywire.model.scalars import BOOL, BYTES, INT32, INT64, Scalar, String
from pywire.model.schema import Schema
from pywire.wire import MAX_DEPTH

MOST_COLUMNS = 20_000
"""Below one field. Types that lead to each other can unfold into more than any memory holds."""

_TIMES = {
    "google.protobuf.Timestamp": pa.timestamp("ns", "UTC"),
    "google.protobuf.Duration": pa.duration("ns"),
}


class Kind(enum.Enum):
    """What one element of a column is."""

    SCALAR = enum.auto()
    STRUCT = enum.auto()
    ENTRY = enum.auto()
    """A key and a value of a map."""
    TIME = enum.auto()
    ENCODED = enum.auto()
    """A message that stays in the binary format, since no Arrow type can contain itself."""


class Column(NamedTuple):
    """A field at one place in a table."""

    field: Field
    kind: Kind
    type: pa.DataType
    element_type: pa.DataType
    children: tuple[Column, ...]
    """The fields of an element that is a struct, an entry or a time."""
    nullable: bool
    """Whether it is null when unset. The key and the value of a map's entry never are."""

    @property
    def is_list(self) -> bool:
        """Whether a row has any number of elements, as a list and a map do."""
        return self.field.repeated or self.kind is Kind.ENTRY


def columns_of(
    schema: Schema, names: Iterable[str] | None = None, *, empty_structs: bool = True
) -> tuple[Column, ...]:
    """The columns with these names or, by default, all in the order of their declaration.

    Without `empty_structs`, which Parquet cannot hold, a message that has no fields stays encoded.
    """
    if isinstance(names, str):
        raise SchemaError(f"expected a list of columns, found {shown(names)}")
    made: dict[str, Column] = schema.derived.setdefault((Column, empty_structs), {})
    chosen = schema.by_attribute if names is None else dict.fromkeys(names)
    for name in chosen:
        if name not in made:
            if name not in schema.by_attribute:
                hint = suggestion(str(name), list(schema.by_attribute))
                raise SchemaError(f"{schema.name} has no field {shown(name)}{hint}")
            made[name] = _column(schema.by_attribute[name], (schema,), empty_structs, count())
    return tuple(made[name] for name in chosen)


def struct_type(columns: Iterable[Column]) -> pa.DataType:
    """The type of a row."""
    return pa.struct([(column.field.attribute, column.type) for column in columns])


def scalar_type(scalar: Scalar[Any]) -> pa.DataType:
    """Numbers keep their width, and an enum is its int32."""
    if isinstance(scalar, String):
        return pa.string()
    if scalar is BYTES:
        return pa.binary()
    return pa.bool_() if scalar is BOOL else pa.from_numpy_dtype(np.dtype(scalar.array_code))


def time_type(schema: Schema) -> pa.DataType | None:
    """Arrow's own type for a Timestamp or a Duration. An edited copy of one may hold more."""
    parts = [(field.attribute, field.type, field.default) for field in schema.fields]
    is_time = parts == [("seconds", INT64, 0), ("nanos", INT32, 0)]
    return _TIMES.get(schema.name) if is_time else None


def _column(
    field: Field, ancestors: tuple[Schema, ...], empty_structs: bool, made: Iterator[int]
) -> Column:
    if next(made) > MOST_COLUMNS or len(ancestors) > MAX_DEPTH:
        limits = f"{MOST_COLUMNS} columns or {MAX_DEPTH} levels"
        raise SchemaError(f"a field of {ancestors[0].name} unfolds into more than {limits}")
    if field.entry:
        key, value = (
            _column(part, ancestors, empty_structs, made)._replace(nullable=False)
            for part in field.entry
        )
        whole = pa.map_(key.type, value.type)
        return Column(field, Kind.ENTRY, whole, whole.field(0).type, (key, value), False)
    children: tuple[Column, ...] = ()
    if field.scalar:
        kind, element = Kind.SCALAR, scalar_type(field.scalar)
    elif (schema := field.type.__schema__) in ancestors or not (schema.fields or empty_structs):
        kind, element = Kind.ENCODED, pa.binary()
    else:
        below = (*ancestors, schema)
        children = tuple(_column(child, below, empty_structs, made) for child in schema.fields)
        kind, element = Kind.STRUCT, struct_type(children)
        if time := time_type(schema):
            kind, element = Kind.TIME, time
    whole = pa.list_(element) if field.repeated else element
    return Column(field, kind, whole, element, children, field.presence)
