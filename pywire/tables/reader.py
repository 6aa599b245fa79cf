"""Decodes a batch of encoded messages into columns.

`Lockstep` finds the fields of all the messages at once, and the values of each field become one
array. For a field that holds sub-messages, all of those are then read in the same way.

This works only for regular records. A regular record is valid, and has no group, no field or map
key that comes twice, no number too wide for its field, and nothing that a table cannot hold. The
reader marks any other record as irregular. `pywire.decode` reads such a record, and
`rewritten_record` encodes it again as a regular one. One of those two raises if the record is
invalid or does not fit a table. Otherwise the batch is read a second time.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from pywire.binary.reader import decode as decode_message
from pywire.errors import DecodeError, PywireError
from pywire.model.editing import walk
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import Scalar
from pywire.model.schema import Schema, schema_of
from pywire.tables import arrays
from pywire.tables.arrays import Mask, Numbers, offsets_of
from pywire.tables.batches import Batch, batches_of, in_parts
from pywire.tables.bulk_reader import LONGEST_VARINT, BulkReader
from pywire.tables.columns import (
    Column,
    ColumnOptions,
    ElementKind,
    columns_of,
    row_cells,
    struct_type,
)
from pywire.tables.enums import to_names
from pywire.tables.irregular import rewritten_record
from pywire.tables.lockstep import NO_SPANS, Lockstep, Spans
from pywire.tables.map_keys import find_keys, may_be_wanted
from pywire.tables.scalars import from_raw, invalid_varints, numpy_dtype
from pywire.tables.times import to_counts
from pywire.wire import MAX_DEPTH, MAX_FIELD_NUMBER, MAX_SIZE, WireType

Read: TypeAlias = Callable[[bytes], Message]


def decode(
    cls: type[Message],
    records: Iterable[bytes] | pa.Array | pa.ChunkedArray,
    *,
    columns: Iterable[str] | None = None,
    time_unit: str = "ns",
    enum_names: bool = False,
    drop_unknown: bool = False,
    max_depth: int = MAX_DEPTH,
) -> pa.Table:
    """Decode messages into a table with a row for each message and a column for each field.

    If `columns` is given, the table has only the fields with those paths.
    """
    schema = schema_of(cls)
    chosen = columns_of(schema, columns, ColumnOptions().with_overrides(time_unit, enum_names))
    decoder = Decoder(schema, chosen, drop_unknown, max_depth)
    parts: list[pa.RecordBatch] = []
    first = 0
    for batch in batches_of(records):
        try:
            parts += in_parts(batch, decoder.decode)
        except PywireError as error:
            error.record = first + (error.record or 0)
            raise
        first += len(batch.offsets) - 1
    return pa.Table.from_batches(parts, None if parts else decoder.arrow_schema)


@dataclass(frozen=True)
class Decoder:
    """Decodes batches of messages of the type `schema` into `columns`."""

    schema: Schema
    columns: Sequence[Column]
    drop_unknown: bool = False
    max_depth: int = MAX_DEPTH
    read: Read | None = None
    """If given, this decodes irregular records instead of `pywire.decode`. It may be stricter."""
    unique_keys: bool = True
    """Whether to look for map keys that occur twice. If false, the caller must look for them."""

    @property
    def arrow_schema(self) -> pa.Schema:
        """The Arrow schema of every batch that `decode` returns."""
        return pa.schema([(column.field.attribute, column.type) for column in self.columns])

    def decode(self, batch: Batch) -> pa.RecordBatch:
        """Decode a batch into rows. An error's `record` is an index in the batch."""
        if len(batch.data) > MAX_SIZE:  # This is one oversized record, so `_rewritten` raises.
            self._rewritten(batch.data, 0)
        reader = _Reader(batch, self, is_rewritten=False)
        rows = reader.records()
        if reader.irregular.any():
            records = batch.records()
            for index in reader.irregular.nonzero()[0].tolist():
                records[index] = self._rewritten(records[index], index)
            reader = _Reader(Batch.of(records), self, is_rewritten=True)
            rows = reader.records()
            assert not reader.irregular.any()
        return pa.RecordBatch.from_struct_array(rows)

    def _rewritten(self, record: bytes, index: int) -> bytes:
        """Decode an irregular record and encode it as a regular one. `index` is used in errors."""
        try:
            if self.read:
                message = self.read(record)
            else:
                message = decode_message(self.schema.cls, record, max_depth=self.max_depth)
            return rewritten_record(message, self.columns, self.drop_unknown, self.max_depth)
        except PywireError as error:
            error.record = index
            raise


class _Reader(Lockstep):
    """One pass over a batch. `is_rewritten` is true in the second pass, if the batch needs one."""

    def __init__(self, batch: Batch, decoder: Decoder, is_rewritten: bool) -> None:
        super().__init__(batch)
        self.decoder = decoder
        self.is_rewritten = is_rewritten
        self.cells = 0

    def reserve(self, cells: int) -> None:
        """Count cells before they are allocated, and raise if the batch has too many."""
        self.cells += cells
        self.batch.check_cells(self.cells)

    def records(self) -> pa.Array:
        """Decode the whole batch into an array with a struct for each record."""
        decoder, offsets, count = self.decoder, self.batch.offsets, len(self.irregular)
        self.reserve(count * row_cells(decoder.columns))
        records = Spans(np.arange(count), offsets[:-1], offsets[1:])
        found = self.spans_by_field(decoder.schema, decoder.schema.by_number, records, count)
        children = self.columns(decoder.columns, found, count, decoder.max_depth)
        return arrays.to_struct(struct_type(decoder.columns), count, children)

    def spans_by_field(
        self, schema: Schema | None, fields: dict[int, Field], messages: Spans, count: int
    ) -> dict[Field, Spans]:
        """Find the values of each field in `count` messages. For map entries, `schema` is `None`.

        A record is marked as irregular if it has a group, a wrong wire type, several members of a
        oneof, or an unknown field that may not be dropped.
        """
        found: dict[Field, Spans] = {}
        drops_unknown = self.decoder.drop_unknown and schema is not None
        for tag, values in self.fields(messages).items():
            number, wire_type = divmod(tag, 8)
            field = fields.get(number)
            if (schema and schema.message_set) or (field and field.group):
                if not self.is_rewritten:
                    self.mark(values.starts)
                elif field:
                    found[field] = values
            elif field is None:
                if not (drops_unknown and 0 < number <= MAX_FIELD_NUMBER):
                    self.mark(values.starts)
            elif wire_type == field.wire_type or (field.packable and wire_type == WireType.LEN):
                found[field] = values.merged(found[field]) if field in found else values
            else:
                self.mark(values.starts)
        if schema:
            for members in schema.oneofs.values():
                self.mark_shared_rows([found[field] for field in members if field in found], count)
        return found

    def mark_shared_rows(self, members: list[Spans], count: int) -> None:
        """Mark the messages that have several members of a oneof."""
        if len(members) > 1:
            taken = np.zeros(count, bool)
            for rows, starts, _ in members:
                self.mark(starts[taken[rows]])
                taken[rows] = True

    def columns(
        self, columns: Sequence[Column], found: dict[Field, Spans], count: int, depth: int
    ) -> list[pa.Array]:
        """Decode an array of `count` rows for each column. `depth` more levels may be nested."""
        made = []
        unset: dict[object, pa.Array] = {}  # Absent fields of one type share an array.
        for column in columns:
            field = column.field
            if field in found:
                made.append(self.column(column, found[field], count, depth))
                continue
            like = (field.type, field.entry, field.repeated, column.nullable, column.selection)
            if like not in unset:
                unset[like] = self.column(column, NO_SPANS, count, depth)
            made.append(unset[like])
        return made

    def column(self, column: Column, values: Spans, count: int, depth: int) -> pa.Array:
        """Decode the `count` rows of one column."""
        if values is NO_SPANS and column.nullable:
            return pa.nulls(count, column.type)
        if column.is_list:
            return self.lists(column, values, count, depth)
        return self.singular(column, values, count, depth)

    def one_in_each_row(self, values: Spans) -> Spans:
        """Keep only the last value of each row, and mark the records in which a row has several."""
        again = values.rows[1:] == values.rows[:-1]
        if again.any():
            self.mark(values.starts[1:][again])
            return values.at(np.append(~again, True).nonzero()[0])
        return values

    def singular(self, column: Column, values: Spans, count: int, depth: int) -> pa.Array:
        """Decode a column that has at most one value in each row."""
        values = self.one_in_each_row(values)
        valid = None
        if column.nullable and len(values.rows) < count:
            valid = arrays.spread(np.True_, values.rows, count)
        return self.elements(column, values, count, valid, depth)

    def lists(self, column: Column, values: Spans, count: int, depth: int) -> pa.Array:
        """Decode a column of lists or maps."""
        if values is NO_SPANS:
            no_elements = pa.nulls(0, column.element_type)
            return arrays.to_list(column.type, np.zeros(count + 1, np.int32), no_elements)
        if column.field.packable:
            assert column.field.scalar
            numbers, payload_offsets = self.packed(column.field.scalar, values)
            offsets = payload_offsets[offsets_of(np.bincount(values.rows, minlength=count))]
            return arrays.to_list(column.type, offsets, _number_array(column, numbers, None))
        if column.keys is None:
            size = len(values.rows)
            self.reserve(size * column.element_cells)
            numbered = values._replace(rows=np.arange(size))
            elements = self.elements(column, numbered, size, None, depth)
        else:
            values, elements = self.chosen_entries(column, values, depth)
        if column.kind is ElementKind.ENTRY and self.decoder.unique_keys and len(elements):
            self.mark(values.starts[arrays.repeated_keys(values.rows, elements.field(0))])
        offsets = offsets_of(np.bincount(values.rows, minlength=count))
        return arrays.to_list(column.type, offsets, elements)

    def chosen_entries(self, column: Column, entries: Spans, depth: int) -> tuple[Spans, pa.Array]:
        """Decode the map entries whose key is in `column.keys`. Return their spans and array."""
        assert column.field.entry and column.keys is not None
        key_column, value_column = column.children
        if depth < 1 and not self.is_rewritten:
            self.mark(entries.starts)
        is_possible = may_be_wanted(self, entries, column.keys)
        if not is_possible.all():
            entries = entries.at(is_possible.nonzero()[0])
        size = len(entries.rows)
        numbered = entries._replace(rows=np.arange(size))
        found = self.spans_by_field(None, dict(enumerate(column.field.entry, 1)), numbered, size)
        key_spans = self.one_in_each_row(found.get(key_column.field, NO_SPANS))
        chosen, keys = find_keys(self.bulk, key_spans, size, column.keys)
        values = found.get(value_column.field, NO_SPANS)
        if len(chosen) < size:
            entries, values = entries.at(chosen), values.of_rows(chosen, size)
        self.reserve(len(chosen) * column.element_cells)
        items = self.column(value_column, values, len(chosen), depth - 1)
        return entries, arrays.to_struct(column.element_type, len(chosen), [keys, items])

    def elements(
        self, column: Column, values: Spans, count: int, valid: Mask | None, depth: int
    ) -> pa.Array:
        """Decode `values` into an array of `count` elements.

        An element is null where `valid` is false. Any other element that has no span in `values`
        gets its type's zero or empty value.
        """
        field, type = column.field, column.element_type
        if column.kind is ElementKind.SCALAR:
            if field.wire_type is WireType.LEN:
                return self.payloads(type, values, count, valid)
            assert field.scalar
            numbers = self.numbers(field.scalar, values)
            spread = arrays.spread(numbers, values.rows, count, field.scalar.zero)
            return _number_array(column, spread, valid)
        if depth < 1 and not self.is_rewritten:
            self.mark(values.starts)
        if column.kind is ElementKind.ENCODED:
            if not self.is_rewritten:
                self.check_encoded(field.type, values, depth - 1)
            return self.payloads(type, values, count, valid)
        if field.entry:
            found = self.spans_by_field(None, dict(enumerate(field.entry, 1)), values, count)
        else:
            schema = field.type.__schema__
            found = self.spans_by_field(schema, schema.by_number, values, count)
        children = self.columns(column.children, found, count, depth - 1)
        if column.kind is not ElementKind.TIME:
            return arrays.to_struct(type, count, children, valid)
        names = [child.field.attribute for child in column.children]
        seconds = arrays.values_as(children[names.index("seconds")], np.int64)
        nanos = arrays.values_as(children[names.index("nanos")], np.int32)
        times, unfit = to_counts(type, seconds, nanos)
        self.mark(values.starts[unfit[values.rows]])
        return arrays.to_arrow(type, times, valid)

    def numbers(self, scalar: Scalar[Any], values: Spans) -> Numbers:
        """Decode the number in each span."""
        if scalar.wire_type is WireType.VARINT:
            raw = self.bulk.varints(values.starts, values.ends - values.starts)
        else:
            raw = self.bulk.words_at(values.starts)
        numbers = from_raw(scalar, raw)
        self.mark(values.starts[invalid_varints(scalar, raw, numbers)])
        return numbers

    def packed(self, scalar: Scalar[Any], payloads: Spans) -> tuple[Numbers, Numbers]:
        """Decode a repeated numeric field. Each span in `payloads` holds numbers back to back.

        Returns all the numbers, and the index at which each span's numbers start, followed by the
        total. A number that was written with its own tag (unpacked) is a span of one number.
        """
        sizes = payloads.ends - payloads.starts
        is_varint = scalar.wire_type is WireType.VARINT
        if sizes.max() <= LONGEST_VARINT:
            if is_varint:
                first_sizes = self.bulk.varint_sizes(payloads.starts)
            else:
                first_sizes = numpy_dtype(scalar).itemsize
            if (first_sizes == sizes).all():  # Each span is one number, so nothing needs joining.
                return self.numbers(scalar, payloads), np.arange(len(sizes) + 1)
        if is_varint:
            return self.packed_varints(scalar, payloads)
        dtype = numpy_dtype(scalar)
        counts = sizes // dtype.itemsize
        whole = payloads.starts + counts * dtype.itemsize
        self.mark(payloads.starts[whole < payloads.ends])
        return self.bulk.joined(payloads.starts, whole).view(dtype), offsets_of(counts)

    def packed_varints(self, scalar: Scalar[Any], payloads: Spans) -> tuple[Numbers, Numbers]:
        """Decode packed varints, with the same result as `packed`.

        The payloads are joined first. A varint then ends at each byte whose top bit is clear.
        """
        self.mark(payloads.starts[self.bulk.bytes_at(payloads.ends - 1) > 127])
        data = self.bulk.joined(payloads.starts, payloads.ends)
        bounds = np.append(True, data < 128).nonzero()[0]
        sizes = bounds[1:] - bounds[:-1]
        offsets = bounds[1:].searchsorted(offsets_of(payloads.ends - payloads.starts), "right")
        raw = BulkReader(data).varints(bounds[:-1], sizes)
        numbers = from_raw(scalar, raw)
        too_long = (sizes > LONGEST_VARINT).nonzero()[0]
        for faulty in (too_long, invalid_varints(scalar, raw, numbers)):
            self.mark(payloads.starts[offsets.searchsorted(faulty, "right") - 1])
        return numbers, offsets

    def payloads(
        self, type: pa.DataType, values: Spans, count: int, valid: Mask | None
    ) -> pa.Array:
        """Decode strings or bytes into an array of `count` elements."""
        offsets = offsets_of(arrays.spread(values.ends - values.starts, values.rows, count))
        data = self.bulk.joined(values.starts, values.ends)
        array = arrays.to_binary(type, offsets, data, valid)
        if type == pa.string() and data.max(initial=0) > 127:
            try:
                array.validate(full=True)
            except pa.ArrowInvalid:  # Arrow does not say which string is bad, so mark them all.
                self.mark(values.starts)
        return array

    def check_encoded(self, cls: type[Message], messages: Spans, depth: int) -> None:
        """Mark the records in which an encoded sub-message is invalid or has unknown fields."""
        irregular = []
        for start, end in zip(messages.starts.tolist(), messages.ends.tolist(), strict=True):
            try:
                message = decode_message(cls, self.batch.data[start:end], max_depth=depth)
                if any(inner.unknown_fields for inner, _ in walk(message)):
                    irregular.append(start)
            except DecodeError:
                irregular.append(start)
        self.mark(np.array(irregular, np.int64))


def _number_array(column: Column, numbers: Numbers, valid: Mask | None) -> pa.Array:
    """Convert numbers to the elements of `column`, which for an enum may be names."""
    scalar = column.field.scalar
    if isinstance(scalar, EnumSchema) and column.element_type == pa.string():
        return to_names(scalar, numbers, valid)
    return arrays.to_arrow(column.element_type, numbers, valid)
