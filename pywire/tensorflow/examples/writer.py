"""Encodes a table that has a column for each feature as Examples.

Field 1 of an Example is a message whose field 1 is a map. Each entry of that map has the name of a
feature as field 1 and the Feature as field 2. So each column is written as one entry in each row.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from pywire.errors import Advice, EncodeError, printable
from pywire.extras import needs_extra
from pywire.files.framing.binary_records import tfrecord_frames
from pywire.files.outputs import write_chunks
from pywire.files.paths import FilePath
from pywire.files.writing import stream_framing
from pywire.model.fields import Field
from pywire.model.scalars import DOUBLE, STRING
from pywire.tables import arrays, pieces, values
from pywire.tables.arrays import Numbers
from pywire.tables.frames import record_batches
from pywire.tables.layouts import plain
from pywire.tables.pieces import Rows
from pywire.tables.writer import Encoder, columns_by_name, encoded_rows
from pywire.tensorflow.examples.features import (
    BYTES_LIST,
    FLOAT_LIST,
    INT64_LIST,
    KIND_NAMES,
    Declared,
    FeaturesArgument,
    check_lengths,
    declared_features,
)
from pywire.wire import WireType, encode_field, encode_tag

with needs_extra("tables"):
    import numpy as np
    import pyarrow as pa

_FIELD_1_TAG, _FIELD_2_TAG = (encode_tag(number, WireType.LEN) for number in (1, 2))


class RoundedIntegerError(EncodeError):
    """A column of floats holds a whole number that would change if rounded to a 32-bit float."""


def write_examples(table: Any, path: FilePath, features: FeaturesArgument | None = None) -> None:
    """Write a TFRecord file from a table, a DataFrame or a dict of arrays.

    By default each column is a feature of the kind that its type suggests. `features` names the
    only columns to write, with their kinds and shapes, as for `read_examples`.
    """
    stream_framing(path, "tfrecord")
    declared = None if features is None else declared_features(features)
    records = encoded_rows(record_batches(table, {}, declared), partial(_examples, declared))
    try:
        write_chunks(map(tfrecord_frames, records), path)
    except RoundedIntegerError as error:
        error.advice = [Advice('pass {} to make it "int64" or "float32"', features=None)]
        raise


def encoded_examples(batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    """Encode each row as an Example."""
    return chain.from_iterable(encoded_rows(batches, partial(_examples, None)))


def inferred_kind(type: pa.DataType) -> str | None:
    """Return the name of the kind of feature that a column of this type becomes, or `None`."""
    column = plain(pa.nulls(0, type))
    kind = _kind_of(column.type.value_type if pa.types.is_list(column.type) else column.type)
    return KIND_NAMES[kind.number] if kind else None


def _kind_of(type: pa.DataType) -> Field | None:
    """Return the field of a Feature that holds values of this type, or `None` if no field does."""
    if type in (pa.large_string(), pa.large_binary()):
        return BYTES_LIST
    if pa.types.is_floating(type) or (pa.types.is_decimal(type) and type.scale > 0):
        return FLOAT_LIST
    if pa.types.is_integer(type) or pa.types.is_boolean(type) or pa.types.is_decimal(type):
        return INT64_LIST
    return None


def _examples(declared: dict[str, Declared] | None, rows: pa.StructArray) -> Rows:
    """Encode each row as an Example, with the `declared` features or else with all columns."""
    columns, entries = columns_by_name(rows), []
    for name in declared or columns:
        column = columns[name]
        declaration = declared[name] if declared else None
        # For a declared feature, a cell that is NaN counts as missing. The exception is a float
        # feature with one value, or with any number of values: there, NaN is a real value.
        if declaration and (
            declaration.kind is not FLOAT_LIST or declaration.size not in (1, None)
        ):
            column = values.without_nan(column)
        present = values.present_in(column)
        try:
            if declaration:
                content = _encode_as_declared(column, declaration)
            else:
                content = _encode_as_inferred(column)
        except EncodeError as error:
            error.path = printable(name)
            raise
        key = encode_field(1, WireType.LEN, STRING.to_raw(name))
        keys = pieces.constant(key, len(column), present)
        features = content.with_tag_and_length(_FIELD_2_TAG, present)
        entry = pieces.join_row_by_row([keys, features], len(column))
        entries.append(entry.with_tag_and_length(_FIELD_1_TAG, present))
    return pieces.join_row_by_row(entries, len(rows)).with_tag_and_length(_FIELD_1_TAG)


def _encode_as_inferred(column: pa.Array) -> Rows:
    """Encode a Feature for each row, of the kind that suits the column's type."""
    offsets, elements = _lists(column)
    type = elements.type
    if pa.types.is_null(type) and not len(elements):
        return pieces.join_row_by_row([], len(column))
    # Lists that hold only nulls have no kind. Pick any, so that `_features` refuses the nulls.
    kind = INT64_LIST if pa.types.is_null(type) else _kind_of(type)
    if kind is None:
        raise values.wrong_type("numbers, strings, or flat lists of these", column)
    if kind is FLOAT_LIST and type != pa.float32():
        with values.in_lists(offsets):
            _refuse_rounded_integers(values.numbers(DOUBLE, elements))
    return _features(kind, column, offsets, elements)


def _encode_as_declared(column: pa.Array, declared: Declared) -> Rows:
    """Encode a Feature for each row. Nested lists of the declared shape are flattened."""
    offsets, elements = _lists(column)
    inner_lengths = declared.shape[1:] if declared.shape else ()
    for length in inner_lengths:
        if pa.types.is_list(elements.type):
            inner_offsets, inner_elements = values.list_parts(elements)
            with values.in_lists(offsets):
                check_lengths(np.diff(inner_offsets), np.ones(len(elements), bool), length)
            offsets, elements = inner_offsets[offsets], inner_elements
    features = _features(declared.kind, column, offsets, elements)
    if declared.size:
        check_lengths(np.diff(offsets), arrays.validity(column), declared.size)
    if declared.element_type == pa.string() and len(elements):
        with values.in_lists(offsets):
            values.check_utf8(elements)
    return features


def _lists(column: pa.Array) -> tuple[Numbers, pa.Array]:
    """Return the offsets and the elements of a column. A single value counts as a list of one."""
    if pa.types.is_list(column.type):
        return values.list_parts(column)
    return arrays.offsets_of(arrays.validity(column)), column.drop_null()


def _features(kind: Field, column: pa.Array, offsets: Numbers, elements: pa.Array) -> Rows:
    """Encode a Feature of this kind for each row, from the result of `_lists(column)`."""
    if kind is BYTES_LIST and elements.type == pa.large_string():
        elements = elements.cast(pa.large_binary())
    elif kind is not BYTES_LIST and elements.type == pa.bool_():
        elements = elements.cast(pa.int8())
    with values.in_lists(offsets):
        lists = Encoder().lists(kind.type.__schema__.fields[0], offsets, elements)
    tag = encode_tag(kind.number, WireType.LEN)
    return lists.with_tag_and_length(tag, values.present_in(column))


def _refuse_rounded_integers(floats: Numbers) -> None:
    """Raise if rounding to 32 bits would change a whole number.

    Such a number is probably an id: pandas turns a column of integers into floats as soon as one
    value is missing.
    """
    (large,) = ((abs(floats) > 2.0**24) & (abs(floats) <= 2.0**64)).nonzero()
    suspects = floats[large]
    changed = large[(suspects == np.trunc(suspects)) & (suspects.astype(np.float32) != suspects)]
    if len(changed):
        value = floats[changed[0]]
        change = f"the whole number {value:.0f} would become {float(np.float32(value)):.0f}"
        error = RoundedIntegerError(f"{change} as a 32-bit float")
        error.record = int(changed[0])
        raise error.advise(Advice("give the column an integer type, or float32"))
