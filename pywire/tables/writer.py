"""Encodes columns as messages. Each field is written for all the rows at once.

The bytes are the same as `pywire.encode` gives for a message that was built in Python: fields are
in order of their numbers, and a map's entries keep their order. Every column is first converted to
the plain form of `layouts`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from pywire.binary.reader import decode as decode_message
from pywire.binary.writer import encode as encode_message
from pywire.errors import (
    Advice,
    DecodeError,
    EncodeError,
    no_such_field,
    printable,
    several_members,
)
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES
from pywire.model.schema import Schema, schema_of
from pywire.model.writing import UNSET_BUT_REQUIRED
from pywire.protojson.forms import wrapper_value_field
from pywire.tables import arrays, pieces, values
from pywire.tables.arrays import Mask, Numbers
from pywire.tables.batches import plain_parts
from pywire.tables.columns import holds_floats, time_type_by_name
from pywire.tables.frames import record_batches
from pywire.tables.pieces import Rows, join_row_by_row
from pywire.tables.scalars import to_raw
from pywire.tables.times import check_time, from_counts, from_days, invalid_times
from pywire.wire import MAX_SIZE, WireType, encode_field, encode_tag
from pywire.wire.limits import MAX_DEPTH, TOO_DEEP


class UnknownColumnError(EncodeError):
    """A column whose name matches no field of the message."""


def encode(cls: type[Message], table: Any, *, partial: bool = False) -> list[bytes]:
    """Encode each row of `table` as a message. A field is unset if it has no column, or is null."""
    schema = schema_of(cls)
    return list(encoded(schema, record_batches(table, schema.by_attribute), Encoder(partial)))


def encoded(schema: Schema, batches: Iterable[pa.RecordBatch], encoder: Encoder) -> Iterator[bytes]:
    """Encode each row as `encode` does, but hold only one batch in memory at a time."""

    def write(rows: pa.StructArray) -> Rows:
        return encoder.messages(schema, columns_by_name(rows), len(rows))

    return chain.from_iterable(encoded_rows(batches, write))


def encoded_rows(
    batches: Iterable[pa.RecordBatch], write: Callable[[pa.StructArray], Rows]
) -> Iterator[list[bytes]]:
    """Cut a table into parts, and yield the list of encoded records for each part.

    `write` encodes one part, which it gets as an array of structs in the plain form.
    """
    first = 0
    for part in plain_parts(map(_as_structs, batches)):
        try:
            rows = write(part)
            values.refuse(rows.sizes > MAX_SIZE, f"a message holds at most {MAX_SIZE} bytes")
        except EncodeError as error:
            if error.record is not None:
                error.record += first
            raise
        yield rows.joined().to_numpy(zero_copy_only=False).tolist()
        first += len(part)


def _as_structs(batch: pa.RecordBatch) -> pa.StructArray:
    return arrays.to_struct(pa.struct(list(batch.schema)), batch.num_rows, batch.columns)


def columns_by_name(structs: pa.StructArray) -> dict[str, pa.Array]:
    """Return the fields of a struct array by name. Raise if two fields have the same name."""
    named = {}
    for index, field in enumerate(structs.type):
        if field.name in named:
            raise EncodeError("two columns have this name", printable(field.name))
        named[field.name] = structs.field(index)
    return named


@dataclass(frozen=True)
class Encoder:
    """Encodes columns as the fields of messages."""

    partial: bool = False
    """Whether a required field may be unset."""
    ignore_unknown: bool = False
    """Whether to skip a column that matches no field, instead of raising."""
    depth: int = MAX_DEPTH
    """How many more levels of sub-messages there may be."""

    def messages(
        self, schema: Schema, columns: dict[str, pa.Array], count: int, present: Mask | None = None
    ) -> Rows:
        """Encode the fields of `count` messages. Where `present` is false, all columns are null."""
        for name in columns:
            if name not in schema.by_attribute and not self.ignore_unknown:
                reason = no_such_field(schema.name, name, schema.by_attribute)
                raise UnknownColumnError(reason, printable(name))
        parts = []
        taken: dict[str, Mask] = {}
        for field in schema.by_number.values():
            if field.attribute not in columns and not field.required:
                continue
            array = columns[field.attribute] if field.attribute in columns else pa.nulls(count)
            if not holds_floats(field):
                array = values.without_nan(array)
            if field.required and not self.partial:
                unset = ~arrays.validity(array)
                if present is not None:
                    unset &= present
                values.refuse(unset, UNSET_BUT_REQUIRED, field.name)
            if array.null_count == count:
                continue
            if field.oneof:
                is_set, before = arrays.validity(array), taken.get(field.oneof, False)
                reason = several_members(field.oneof, [field.name, "another"])
                values.refuse(is_set & before, reason, field.name)
                taken[field.oneof] = is_set | before
            parts.append(self.field(field, array, schema.message_set))
        return join_row_by_row(parts, count)

    def field(self, field: Field, array: pa.Array, is_item: bool = False) -> Rows:
        """Encode one field for each row. With `is_item`, write it as an item of a MessageSet."""
        offsets = elements = None
        try:
            if not (field.repeated or field.entry):
                return self.elements(field, array, values.present_in(array), is_item)
            offsets, elements = values.list_parts(array)
            return self.lists(field, offsets, elements)
        except EncodeError as error:
            key = None
            if offsets is not None and error.record is not None:
                index = error.record
                error.record = int(offsets.searchsorted(index, "right")) - 1
                key = _key(elements, index) if field.entry else index - int(offsets[error.record])
            error.within(field.step(key))
            raise

    def lists(self, field: Field, offsets: Numbers, elements: pa.Array) -> Rows:
        """Encode a list or a map for each row."""
        if not len(elements):
            return join_row_by_row([], len(offsets) - 1)
        _refuse_nulls(elements)
        if field.entry:
            return self.entries(field, offsets, elements).joined_by_offsets(offsets)
        if not field.packed:
            return self.elements(field, elements, None).joined_by_offsets(offsets)
        payloads = _scalars(field, b"", elements, None).joined_by_offsets(offsets)
        tag = encode_tag(field.number, WireType.LEN)
        return payloads.with_tag_and_length(tag, _none_if_all_true(payloads.sizes > 0))

    def entries(self, field: Field, offsets: Numbers, entries: pa.Array) -> Rows:
        """Encode each entry of a column of maps. The result has a row for each entry."""
        assert field.entry
        if not _are_entries(entries):
            raise values.wrong_type("map entries with the fields key and value", entries)
        keys, items = entries.field("key"), entries.field("value")
        _refuse_nulls(keys)
        _refuse_nulls(items)
        key_field, value_field = field.entry
        parts = [self.elements(key_field, keys, None), self.elements(value_field, items, None)]
        rows = np.arange(len(offsets) - 1).repeat(np.diff(offsets))
        again = arrays.repeated_keys(rows, keys)
        if len(again):
            raise values.element_error("the map has this key twice", int(again.min()))
        tag = encode_tag(field.number, WireType.LEN)
        return join_row_by_row(parts, len(entries)).with_tag_and_length(tag)

    def elements(
        self, field: Field, array: pa.Array, present: Mask | None, is_item: bool = False
    ) -> Rows:
        """Encode each element for which `present` is true, with its tag."""
        tag = encode_tag(field.number, field.wire_type)
        if field.scalar:
            return _scalars(field, tag, array, present)
        content = self.contents(field.type.__schema__, array, present)
        if is_item:
            # repeated group Item = 1 { uint32 type_id = 2; bytes message = 3; }
            type_id = encode_field(2, WireType.VARINT, field.number)
            content = content.with_tag_and_length(type_id + encode_tag(3, WireType.LEN), present)
            return _group(1, content, present)
        if field.group:
            return _group(field.number, content, present)
        return content.with_tag_and_length(tag, present)

    def contents(self, schema: Schema, array: pa.Array, present: Mask | None) -> Rows:
        """Encode the fields of sub-messages, with no tag or length in front.

        The column may hold structs, times, the plain values of a wrapper, or encoded messages.
        """
        if not self.depth:
            raise EncodeError(TOO_DEEP)
        wrapped = wrapper_value_field(schema)
        if wrapped and not pa.types.is_struct(array.type):
            return self.elements(wrapped, array, present)
        if array.type == pa.large_binary():
            values.check_each(
                arrays.validity(array), lambda i: self.check_encoded(schema, array[i])
            )
            return pieces.from_offsets(*values.payloads(BYTES, array))
        # Recognise Timestamp and Duration by name alone, even if a schema has its own version with
        # changed fields. A Parquet file that stores such a type as Arrow times can then be read.
        # This is safe, because `messages` checks `seconds` and `nanos` against the real fields.
        time = time_type_by_name(schema.name)
        if pa.types.is_struct(array.type):
            columns = columns_by_name(array)
        elif time and time.id == array.type.id:
            columns = _time_columns(array)
        elif time == pa.duration("ns") and array.type == pa.month_day_nano_interval():
            columns = _interval_columns(array)
        else:
            raise values.wrong_type(str(time or f"structs for {schema.name}"), array)
        return replace(self, depth=self.depth - 1).messages(schema, columns, len(array), present)

    def check_encoded(self, schema: Schema, cell: pa.Scalar) -> None:
        """Raise unless a cell holds a message that `encode` would write."""
        try:
            message = decode_message(schema.cls, cell.as_py())
        except DecodeError as error:
            raise EncodeError(f"expected an encoded {schema.name}, but at {error}") from None
        if not self.partial:
            encode_message(message)


def _scalars(field: Field, tag: bytes, array: pa.Array, present: Mask | None) -> Rows:
    """Encode each number, bool, string or bytes value in `array`, with `tag` in front.

    A field without presence cannot tell zero from unset, so its zeros and empty strings are not
    written. The elements of a repeated field are always written.
    """
    assert field.scalar
    omits_zero = not (field.presence or field.repeated)
    if field.wire_type is WireType.LEN:
        payloads = pieces.from_offsets(*values.payloads(field.scalar, array))
        if omits_zero:
            present = _none_if_all_true(payloads.sizes > 0)
        return payloads.with_tag_and_length(tag, present)
    raw = to_raw(field.scalar, values.numbers(field.scalar, array))
    write = pieces.varints if field.wire_type is WireType.VARINT else pieces.fixed
    if omits_zero:
        present = _none_if_all_true(raw != 0)
    return write(tag, raw, present)


def _group(number: int, content: Rows, present: Mask | None) -> Rows:
    """Put the start tag and the end tag of a group around each row that is `present`."""
    count = len(content.sizes)
    start = pieces.constant(encode_tag(number, WireType.SGROUP), count, present)
    end = pieces.constant(encode_tag(number, WireType.EGROUP), count, present)
    return join_row_by_row([start, content, end], count)


def _time_columns(times: pa.Array) -> dict[str, pa.Array]:
    """Convert Arrow timestamps or durations to the columns `seconds` and `nanos`."""
    if pa.types.is_timestamp(times.type) and not times.type.tz:
        error = values.wrong_type("times with a time zone", times)
        raise error.advise(Advice("add one, as with tz_localize in pandas or ::timestamptz in SQL"))
    seconds, nanos = from_counts(times.type, arrays.values_as(times, np.int64))
    return _checked_times(times.type, seconds, nanos, arrays.validity(times))


def _interval_columns(intervals: pa.Array) -> dict[str, pa.Array]:
    """Convert Arrow intervals to the `seconds` and `nanos` columns of a Duration.

    DuckDB returns durations as intervals. A day counts as 24 hours, and months are refused.
    """
    valid = arrays.validity(intervals)
    parts = arrays.values_as(intervals, [("months", "i4"), ("days", "i4"), ("nanos", "i8")])
    values.refuse((parts["months"] != 0) & valid, "a month has no fixed length")
    seconds, nanos = from_days(parts["days"], parts["nanos"])
    return _checked_times(pa.duration("ns"), seconds, nanos, valid)


def _checked_times(
    type: pa.DataType, seconds: Numbers, nanos: Numbers, valid: Mask
) -> dict[str, pa.Array]:
    invalid = invalid_times(type, seconds, nanos) & valid
    values.check_each(invalid, lambda i: check_time(type, int(seconds[i]), int(nanos[i])))
    return {
        "seconds": arrays.to_arrow(pa.int64(), seconds, valid),
        "nanos": arrays.to_arrow(pa.int32(), nanos, valid),
    }


def _refuse_nulls(elements: pa.Array) -> None:
    if elements.null_count:
        values.refuse(~arrays.validity(elements), "a list or a map cannot hold null")


def _are_entries(array: pa.Array) -> bool:
    return pa.types.is_struct(array.type) and sorted(array.type.names) == ["key", "value"]


def _key(entries: pa.Array, index: int) -> object:
    """Return the key of the entry at `index`, for the path in an error."""
    if not _are_entries(entries):
        return None
    key = entries.field("key")[index]
    if key.is_valid and key.type == pa.large_string():
        return key.as_buffer().to_pybytes().decode(errors="replace")
    return key.as_py() if pa.types.is_integer(key.type) or key.type == pa.bool_() else None


def _none_if_all_true(present: Mask) -> Mask | None:
    return None if present.all() else present
