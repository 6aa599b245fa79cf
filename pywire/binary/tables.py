"""For each message class, a table from the first byte of a tag to what the reader should do."""

from __future__ import annotations

from functools import cache
from typing import Any, TypeAlias

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import BYTES, STRING, Scalar
from pywire.model.schema import Schema
from pywire.wire import WireType, encode_tag

# The kinds of field that the reader's loop handles itself. Those below VARINT have a length.
MESSAGE, MESSAGES, MESSAGE_MAP, TEXT, TEXTS, BLOB, BLOBS, PACKED = range(8)
VARINT, VARINTS, PLAIN, TWO_BYTE_TAG = range(8, 12)

Row: TypeAlias = tuple[int, str, Any, tuple[str, ...]]
"""The kind, the attribute, a detail that depends on the kind, and the field's oneof rivals."""

Table: TypeAlias = list[Row]


class Layout:
    """The fields of a message or a map entry, arranged for reading.

    Every PLAIN row has the layout as its detail. Row 0 is one, because no field has number 0.
    """

    def __init__(self, fields: dict[int, Field], schema: Schema | None) -> None:
        self.fields = fields
        self.schema = schema
        """`None` for a map entry."""
        self.table: Table = [(PLAIN, "", self, ())] * 256
        self.children: dict[int, Layout] = {}
        """By field number, the layouts of sub-messages and map entries."""


def layout_of(root: Schema) -> Layout:
    """The layout of a message class, made on first use along with all that it leads to."""
    if Layout not in root.derived:
        fresh = {s: Layout(s.by_number, s) for s in root.reachable if Layout not in s.derived}
        layouts = {s: fresh.get(s) or s.derived[Layout] for s in root.reachable}
        for layout in fresh.values():
            _fill(layout, layouts)
        # Only finished layouts are published. Threads that race here each make a valid set.
        for schema, layout in fresh.items():
            schema.derived[Layout] = layout
    found: Layout = root.derived[Layout]
    return found


def _fill(layout: Layout, layouts: dict[Schema, Layout]) -> None:
    for number, field in layout.fields.items():
        if field.entry:
            layout.children[number] = Layout(dict(enumerate(field.entry, 1)), None)
            _fill(layout.children[number], layouts)
        elif field.message:
            layout.children[number] = layouts[field.message.__schema__]
        rivals = layout.schema.rivals(field) if layout.schema else ()
        for wire_type, kind, detail in _shortcuts(field, layouts):
            _enter(layout, encode_tag(number, wire_type), (kind, field.attribute, detail, rivals))


def _enter(layout: Layout, tag: bytes, row: Row) -> None:
    table = layout.table
    if len(tag) == 2:
        if table[tag[0]][0] != TWO_BYTE_TAG:
            table[tag[0]] = (TWO_BYTE_TAG, "", [table[0]] * 256, ())
        table = table[tag[0]][2]
    if len(tag) <= 2:
        table[tag[-1]] = row


def _shortcuts(field: Field, layouts: dict[Schema, Layout]) -> list[tuple[WireType, int, Any]]:
    """The wire types for which the loop handles this field, each with its kind and detail."""
    scalar = field.scalar
    if field.group or (field.entry and (scalar or field.entry[0].scalar is not STRING)):
        return []
    if field.message:
        kind = MESSAGE_MAP if field.entry else MESSAGES if field.repeated else MESSAGE
        return [(WireType.LEN, kind, (field.message, layouts[field.message.__schema__].table))]
    assert scalar
    if scalar is BYTES:
        return [(WireType.LEN, BLOBS if field.repeated else BLOB, None)]
    if scalar.wire_type is WireType.LEN:
        return [(WireType.LEN, TEXTS if field.repeated else TEXT, None)]
    closed = isinstance(scalar, EnumSchema) and scalar.closed
    rows: list[tuple[WireType, int, Any]] = []
    if field.repeated and not closed:
        rows.append((WireType.LEN, PACKED, scalar))
    if scalar.wire_type is WireType.VARINT and not (closed and field.oneof):
        detail = (_one_byte_values(scalar), None if closed else scalar.from_raw)
        rows.append((WireType.VARINT, VARINTS if field.repeated else VARINT, detail))
    return rows


def _one_byte_values(scalar: Scalar[Any]) -> tuple[Any, ...]:
    """By its first byte, the value of a varint; `None` where that byte does not settle it."""
    if isinstance(scalar, EnumSchema):
        return (*map(scalar.by_number.get, range(128)), *[None] * 128)
    return _one_byte_numbers(scalar)


@cache
def _one_byte_numbers(scalar: Scalar[Any]) -> tuple[Any, ...]:
    return (*map(scalar.from_raw, range(128)), *[None] * 128)
