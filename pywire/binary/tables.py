"""For each message class, a table from the first byte of a tag to what the reader should do."""

from __future__ import annotations

from functools import cache, partial
from struct import Struct
from typing import Any, TypeAlias

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.ranks import rank_and_limit
from pywire.model.scalars import BYTES, STRING, Scalar
from pywire.model.schema import Schema
from pywire.wire import WireType, encode_tag

# The kinds of field that the loop handles itself. Those below VARINT have a length.
MESSAGE, MESSAGES, NAMED_MESSAGES, TEXT, BLOB, PACKED, ENTRIES = range(7)
VARINT, FIXED, PLAIN, TWO_BYTE_TAG = range(7, 11)

Row: TypeAlias = tuple[int, str, Any, int, int]
"""The kind, the attribute, a detail that depends on the kind, the rank and the limit."""

Table: TypeAlias = list[Row]


class Layout:
    """The fields of a message or a map entry, arranged for reading.

    Every PLAIN row has the layout as its detail. Row 0 is one, because no field has number 0.
    """

    def __init__(self, fields: dict[int, Field], schema: Schema | None) -> None:
        self.fields = fields
        self.schema = schema
        """`None` for a map entry."""
        self.table: Table = [(PLAIN, "", self, 0, 0)] * 256
        self.children: dict[int, Layout] = {}
        """By field number, the layouts of sub-messages and map entries."""


QUICK, CAREFUL = "the layout with shortcuts", "the layout with none"


def layout_of(root: Schema, mode: str) -> Layout:
    """The layout of a message class, made on first use along with all that it leads to."""
    fill = partial(_fill, quick=mode == QUICK)
    layout: Layout = root.derive(mode, lambda schema: Layout(schema.by_number, schema), fill)
    return layout


def _fill(layout: Layout, layouts: dict[Schema, Layout], quick: bool) -> None:
    for number, field in layout.fields.items():
        if field.entry:
            layout.children[number] = Layout(dict(enumerate(field.entry, 1)), None)
            _fill(layout.children[number], layouts, quick)
        elif field.message:
            layout.children[number] = layouts[field.message.__schema__]
        if quick and not field.group and not (layout.schema and layout.schema.message_set):
            for wire_type, kind, detail in _shortcuts(field, layout.children.get(number)):
                row = kind, field.attribute, detail, *rank_and_limit(layout.schema, field)
                _enter(layout, encode_tag(number, wire_type), row)


def _enter(layout: Layout, tag: bytes, row: Row) -> None:
    table = layout.table
    if len(tag) == 1:
        table[tag[0]] = row
    elif len(tag) == 2:
        if table[tag[0]][0] == PLAIN:
            table[tag[0]] = TWO_BYTE_TAG, "", [table[0]] * 256, 0, 0
        table[tag[0]][2][tag[1]] = row


def _shortcuts(field: Field, child: Layout | None) -> list[tuple[WireType, int, Any]]:
    """The wire types for which the loop handles this field, each with its kind and detail."""
    scalar = field.scalar
    if child and field.entry:
        if field.message and field.entry[0].scalar is STRING:
            return [(WireType.LEN, NAMED_MESSAGES, (field.message, child.children[2].table))]
        return [(WireType.LEN, ENTRIES, child.table)]
    if child:
        return [
            (WireType.LEN, MESSAGES if field.repeated else MESSAGE, (field.message, child.table))
        ]
    assert scalar
    if scalar.wire_type is WireType.LEN:
        return [(WireType.LEN, BLOB if scalar is BYTES else TEXT, None)]
    closed = isinstance(scalar, EnumSchema) and scalar.closed
    rows: list[tuple[WireType, int, Any]] = []
    if field.repeated and not closed:
        rows.append((WireType.LEN, PACKED, scalar))
    if scalar.wire_type is WireType.VARINT:
        detail = (_one_byte_values(scalar), None if closed else scalar.from_raw)
        rows.append((WireType.VARINT, VARINT, detail))
    else:
        rows.append((scalar.wire_type, FIXED, Struct(f"<{scalar.array_code}")))
    return rows


def _one_byte_values(scalar: Scalar[Any]) -> tuple[Any, ...]:
    """By its first byte, the value of a varint; `None` where that byte does not settle it."""
    if isinstance(scalar, EnumSchema):
        return (*map(scalar.by_number.get, range(128)), *[None] * 128)
    return _one_byte_numbers(scalar)


@cache
def _one_byte_numbers(scalar: Scalar[Any]) -> tuple[Any, ...]:
    return (*map(scalar.from_raw, range(128)), *[None] * 128)
