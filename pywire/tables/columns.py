"""The Arrow column that each field becomes."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pywire.errors import PywireError, SchemaError, shown
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import BOOL, BYTES, INT32, INT64, Float, Scalar, String
from pywire.model.schema import Schema
from pywire.model.selection import Selection, as_paths, selection_from_paths
from pywire.wire import MAX_DEPTH

MOST_COLUMNS = 20_000
"""The most nested columns that one top-level field may have.

Message types that contain each other could otherwise expand until memory runs out.
"""

_WRAPPERS = {
    f"google.protobuf.{name}Value"
    for name in ("Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes")
}


@dataclass(frozen=True)
class ColumnOptions:
    """The choices in how fields become columns."""

    time_unit: str = "ns"
    enum_names: bool = False
    empty_structs: bool = True
    """Parquet has no empty struct. Without this, a message that has no fields stays encoded."""

    def __post_init__(self) -> None:
        if self.time_unit not in ("ns", "us"):
            raise PywireError(f'expected "ns" or "us" as time unit, found {shown(self.time_unit)}')

    def with_overrides(self, time_unit: str | None, enum_names: bool | None) -> ColumnOptions:
        """These options, changed by each argument that is not `None`."""
        return ColumnOptions(
            self.time_unit if time_unit is None else time_unit,
            self.enum_names if enum_names is None else bool(enum_names),
            self.empty_structs,
        )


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
    element_cells: int = 1
    """How many cells one element takes: 1 for itself, plus those of its nested fields.

    A nested list or map counts as 1, whatever its length.
    """
    selection: Selection | None = None
    """The fields to read from this column's sub-messages, or `None` for all fields."""
    keys: frozenset[str] | None = None
    """For a map, the only keys to read; see `map_keys.with_keys`."""

    @property
    def is_list(self) -> bool:
        """Whether a row has any number of elements, as a list and a map do."""
        return self.field.repeated or self.kind is Kind.ENTRY


def columns_of(
    schema: Schema, paths: Iterable[str] | None = None, options: ColumnOptions | None = None
) -> tuple[Column, ...]:
    """The columns for these paths or, by default, all in the order of their declaration.

    A nested path such as `address.city` gives a column `address` that has only the field `city`.
    """
    if isinstance(paths, str):
        raise SchemaError(f"expected a list of columns, found {shown(paths)}")
    selection = None if paths is None else selection_from_paths(schema.cls, as_paths(paths))
    return selected_columns(schema, selection, options or ColumnOptions())


def selected_columns(
    schema: Schema, selection: Selection | None, options: ColumnOptions
) -> tuple[Column, ...]:
    """The columns for the selected fields or, with no selection, for all."""
    made: dict[object, tuple[Column, ...]] = (selection or schema).derived
    if (Column, options) not in made:
        made[Column, options] = tuple(
            _column(field, inner, (schema,), options, count())
            for field, inner in _chosen_fields(schema, selection)
        )
    return made[Column, options]


def struct_type(columns: Iterable[Column]) -> pa.DataType:
    """The type of a row."""
    return pa.struct([(column.field.attribute, column.type) for column in columns])


def row_cells(columns: Iterable[Column]) -> int:
    """The cells of one row, without the elements of its lists."""
    return sum(1 if column.is_list else column.element_cells for column in columns)


def scalar_type(scalar: Scalar[Any]) -> pa.DataType:
    """Numbers keep their width, and an enum is its int32."""
    if isinstance(scalar, String):
        return pa.string()
    if scalar is BYTES:
        return pa.binary()
    return pa.bool_() if scalar is BOOL else pa.from_numpy_dtype(np.dtype(scalar.array_code))


def time_type(schema: Schema, unit: str = "ns") -> pa.DataType | None:
    """Return the Arrow type for a Timestamp or a Duration, or `None` for any other message.

    A message that has one of these names but not the standard two fields also gives `None`.
    """
    parts = [(field.attribute, field.type, field.default) for field in schema.fields]
    if parts != [("seconds", INT64, 0), ("nanos", INT32, 0)]:
        return None
    if schema.name == "google.protobuf.Timestamp":
        return pa.timestamp(unit, "UTC")
    return pa.duration(unit) if schema.name == "google.protobuf.Duration" else None


def wrapped_field(schema: Schema) -> Field | None:
    """The one field of a wrapper such as `Int64Value`, or `None` for any other message."""
    return schema.fields[0] if schema.name in _WRAPPERS and len(schema.fields) == 1 else None


def holds_floats(field: Field) -> bool:
    """Whether a field takes one float. For any other, a NaN is how pandas has a missing value."""
    if field.repeated or field.entry:
        return False
    wrapped = wrapped_field(field.message.__schema__) if field.message else None
    return isinstance((wrapped or field).scalar, Float)


def _chosen_fields(
    schema: Schema, selection: Selection | None
) -> Iterable[tuple[Field, Selection | None]]:
    return (selection.fields if selection else dict.fromkeys(schema.fields)).items()


def _column(
    field: Field,
    selection: Selection | None,
    ancestors: tuple[Schema, ...],
    options: ColumnOptions,
    made: Iterator[int],
) -> Column:
    """The column of a field. With a `selection`, its messages have only those fields."""
    if next(made) > MOST_COLUMNS or len(ancestors) > MAX_DEPTH:
        limits = f"{MOST_COLUMNS} columns or {MAX_DEPTH} levels"
        raise SchemaError(f"a field of {ancestors[0].name} unfolds into more than {limits}")
    if field.entry:
        key, value = (
            _column(part, inner, ancestors, options, made)._replace(nullable=False)
            for part, inner in zip(field.entry, (None, selection), strict=True)
        )
        whole = pa.map_(key.type, value.type)
        cells = 1 + row_cells([key, value])
        entry = whole.field(0).type
        return Column(field, Kind.ENTRY, whole, entry, (key, value), False, cells, selection)
    children: tuple[Column, ...] = ()
    if isinstance(field.scalar, EnumSchema) and options.enum_names:
        kind, element = Kind.SCALAR, pa.string()
    elif field.scalar:
        kind, element = Kind.SCALAR, scalar_type(field.scalar)
    elif not selection and _stays_encoded(field.type.__schema__, ancestors, options):
        kind, element = Kind.ENCODED, pa.binary()
    else:
        schema = field.type.__schema__
        children = tuple(
            _column(child, inner, (*ancestors, schema), options, made)
            for child, inner in _chosen_fields(schema, selection)
        )
        kind, element = Kind.STRUCT, struct_type(children)
        if not selection and (time := time_type(schema, options.time_unit)):
            kind, element = Kind.TIME, time
    whole = pa.list_(element) if field.repeated else element
    cells = 1 + row_cells(children)
    return Column(field, kind, whole, element, children, field.presence, cells, selection)


def _stays_encoded(schema: Schema, ancestors: tuple[Schema, ...], options: ColumnOptions) -> bool:
    """Whether a message contains itself, or has no fields where a struct needs some."""
    return schema in ancestors or not (schema.fields or options.empty_structs)
