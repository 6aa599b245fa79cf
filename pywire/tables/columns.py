"""Decides which Arrow column each field of a message becomes."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import pyarrow as pa

from pywire.errors import PywireError, SchemaError, shown
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import BYTES, Float, Scalar, String
from pywire.model.schema import Schema
from pywire.model.selection import Selection, as_paths, selection_from_paths
from pywire.protojson.forms import is_special, wrapper_value_field
from pywire.tables.scalars import numpy_dtype
from pywire.wire import MAX_DEPTH

MOST_COLUMNS = 20_000
"""The most nested columns that one top-level field may have.

Message types that contain each other could otherwise expand until memory runs out.
"""


@dataclass(frozen=True)
class ColumnOptions:
    """The choices in how fields become columns."""

    time_unit: str = "ns"
    enum_names: bool = False
    empty_structs: bool = True
    """If false, a message type with no fields stays encoded. Parquet has no empty struct."""

    def __post_init__(self) -> None:
        if self.time_unit not in ("ns", "us"):
            raise PywireError(f'expected "ns" or "us" as time unit, found {shown(self.time_unit)}')

    def with_overrides(self, time_unit: str | None, enum_names: bool | None) -> ColumnOptions:
        """Return these options, changed by each argument that is not `None`."""
        return ColumnOptions(
            self.time_unit if time_unit is None else time_unit,
            self.enum_names if enum_names is None else bool(enum_names),
            self.empty_structs,
        )


class ElementKind(enum.Enum):
    """What one element of a column is."""

    SCALAR = enum.auto()
    STRUCT = enum.auto()
    ENTRY = enum.auto()
    """A key and a value of a map."""
    TIME = enum.auto()
    ENCODED = enum.auto()
    """A message that stays in the binary format, since no Arrow type can contain itself."""


class Column(NamedTuple):
    """Describes the column of one field, at the top of a table or nested in another column."""

    field: Field
    kind: ElementKind
    type: pa.DataType
    element_type: pa.DataType
    children: tuple[Column, ...]
    """The fields of an element that is a struct, an entry or a time."""
    nullable: bool
    """Whether an unset field is null. The key and the value of a map's entry are never null."""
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
        """Whether each row holds any number of elements, as in a list or a map."""
        return self.field.repeated or self.kind is ElementKind.ENTRY


def columns_of(
    schema: Schema, paths: Iterable[str] | None = None, options: ColumnOptions | None = None
) -> tuple[Column, ...]:
    """Return the columns for these field paths or, by default, for all fields in declared order.

    A nested path such as `address.city` gives a column `address` that has only the field `city`.
    """
    if isinstance(paths, str):
        raise SchemaError(f"expected a list of columns, found {shown(paths)}")
    selection = None if paths is None else selection_from_paths(schema.cls, as_paths(paths))
    return selected_columns(schema, selection, options or ColumnOptions())


def selected_columns(
    schema: Schema, selection: Selection | None, options: ColumnOptions
) -> tuple[Column, ...]:
    """Return the columns for the selected fields, or for all fields if `selection` is `None`."""
    cache: dict[object, tuple[Column, ...]] = (selection or schema).derived
    if (Column, options) not in cache:
        cache[Column, options] = tuple(
            _column(field, inner, (schema,), options, count())
            for field, inner in _chosen_fields(schema, selection)
        )
    return cache[Column, options]


def struct_type(columns: Iterable[Column]) -> pa.DataType:
    """Return the Arrow type of a struct that has these columns as its fields."""
    return pa.struct([(column.field.attribute, column.type) for column in columns])


def row_cells(columns: Iterable[Column]) -> int:
    """Count the cells of one row. A list or a map counts as 1, whatever its length."""
    return sum(1 if column.is_list else column.element_cells for column in columns)


def scalar_type(scalar: Scalar[Any]) -> pa.DataType:
    """Return the Arrow type for a scalar. A number keeps its width, and an enum is an int32."""
    if isinstance(scalar, String):
        return pa.string()
    if scalar is BYTES:
        return pa.binary()
    return pa.from_numpy_dtype(numpy_dtype(scalar))


def time_type(schema: Schema, unit: str = "ns") -> pa.DataType | None:
    """Return the Arrow type for a Timestamp or a Duration, or `None` for any other message.

    A copy of those types whose fields were edited counts as any other message.
    """
    return time_type_by_name(schema.name, unit) if is_special(schema) else None


def time_type_by_name(name: str, unit: str = "ns") -> pa.DataType | None:
    """Return the Arrow type for the full name of Timestamp or Duration, or else `None`."""
    if name == "google.protobuf.Timestamp":
        return pa.timestamp(unit, "UTC")
    return pa.duration(unit) if name == "google.protobuf.Duration" else None


def holds_floats(field: Field) -> bool:
    """Return whether a field holds a single float, directly or in a wrapper.

    In such a field a NaN is a value. In any other field, a NaN is pandas' mark for a missing value.
    """
    if field.repeated or field.entry:
        return False
    wrapped = wrapper_value_field(field.message.__schema__) if field.message else None
    return isinstance((wrapped or field).scalar, Float)


def _chosen_fields(
    schema: Schema, selection: Selection | None
) -> Iterable[tuple[Field, Selection | None]]:
    """Return each selected field, paired with the selection for its sub-messages."""
    if selection:
        return selection.fields.items()
    return [(field, None) for field in schema.fields]


def _column(
    field: Field,
    selection: Selection | None,
    ancestors: tuple[Schema, ...],
    options: ColumnOptions,
    made: Iterator[int],
) -> Column:
    """Return the column of a field. With a `selection`, its sub-messages have only those fields.

    `ancestors` are the message types around the field. `made` counts the columns made so far.
    """
    if next(made) > MOST_COLUMNS or len(ancestors) > MAX_DEPTH:
        limits = f"{MOST_COLUMNS} columns or {MAX_DEPTH} levels"
        raise SchemaError(f"a field of {ancestors[0].name} unfolds into more than {limits}")
    if field.entry:
        key_field, value_field = field.entry
        key = _column(key_field, None, ancestors, options, made)._replace(nullable=False)
        value = _column(value_field, selection, ancestors, options, made)._replace(nullable=False)
        whole = pa.map_(key.type, value.type)
        cells = 1 + row_cells([key, value])
        entry = whole.field(0).type
        return Column(field, ElementKind.ENTRY, whole, entry, (key, value), False, cells, selection)
    children: tuple[Column, ...] = ()
    if isinstance(field.scalar, EnumSchema) and options.enum_names:
        kind, element = ElementKind.SCALAR, pa.string()
    elif field.scalar:
        kind, element = ElementKind.SCALAR, scalar_type(field.scalar)
    elif not selection and _stays_encoded(field.type.__schema__, ancestors, options):
        kind, element = ElementKind.ENCODED, pa.binary()
    else:
        schema = field.type.__schema__
        children = tuple(
            _column(child, inner, (*ancestors, schema), options, made)
            for child, inner in _chosen_fields(schema, selection)
        )
        kind, element = ElementKind.STRUCT, struct_type(children)
        time = time_type(schema, options.time_unit)
        if time and not selection:
            kind, element = ElementKind.TIME, time
    whole = pa.list_(element) if field.repeated else element
    cells = 1 + row_cells(children)
    return Column(field, kind, whole, element, children, field.presence, cells, selection)


def _stays_encoded(schema: Schema, ancestors: tuple[Schema, ...], options: ColumnOptions) -> bool:
    """Return whether a message is stored as bytes, because it cannot be a struct.

    That is so if it is nested in its own type, or if it is empty and empty structs are not allowed.
    """
    return schema in ancestors or not (schema.fields or options.empty_structs)
