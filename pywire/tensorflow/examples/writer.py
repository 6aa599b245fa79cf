"""Examples from a table that has a column for each feature.

Example = 1: { 1: { 1: name, 2: Feature } ... }, so each column is written as one entry of that map.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

from pywire.errors import EncodeError, printable
from pywire.extras import needs_extra
from pywire.files.framing import tfrecord_frames
from pywire.files.outputs import write_chunks
from pywire.files.paths import Path
from pywire.files.writing import stream_framing
from pywire.model.scalars import STRING
from pywire.tables import arrays, pieces, values
from pywire.tables.frames import record_batches
from pywire.tables.pieces import Rows
from pywire.tables.writer import Encoder, by_name, encoded_rows
from pywire.tensorflow.examples.reader import KINDS
from pywire.wire import WireType, encode_field, encode_tag

with needs_extra("tables"):
    import pyarrow as pa

_BYTES, _FLOATS, _INTEGERS = KINDS
_FIRST, _SECOND = (encode_tag(number, WireType.LEN) for number in (1, 2))


def write_examples(table: Any, path: Path) -> None:
    """Write a TFRecord file from a table, a DataFrame or a dict of arrays."""
    stream_framing(path, "tfrecord")
    write_chunks(map(tfrecord_frames, encoded_rows(record_batches(table, {}), _examples)), path)


def encoded_examples(table: Any) -> Iterator[bytes]:
    """An Example for each row."""
    return chain.from_iterable(encoded_rows(record_batches(table, {}), _examples))


def _examples(batch: pa.RecordBatch) -> Rows:
    entries = []
    for name, column in by_name(batch.schema.names, batch.columns).items():
        present = values.present_in(column)
        try:
            feature = _features(column, present).after(_SECOND, present)
        except EncodeError as error:
            error.path = printable(name)
            raise
        key = encode_field(1, WireType.LEN, STRING.to_raw(name))
        entry = [pieces.constant(key, len(column), present), feature]
        entries.append(pieces.in_turn(entry, len(column)).after(_FIRST, present))
    return pieces.in_turn(entries, batch.num_rows).after(_FIRST)


def _features(column: pa.Array, present: arrays.Mask | None) -> Rows:
    """A Feature for each row. A column that holds no lists has one value in each."""
    if values.is_list(column.type):
        offsets, elements = values.list_parts(column)
    else:
        offsets, elements = arrays.offsets_of(arrays.validity(column)), column.drop_null()
    type = elements.type
    if pa.types.is_null(type) and not len(elements):
        return pieces.in_turn([], len(column))
    if values.is_string(type) or values.is_binary(type):
        kind, elements = _BYTES, elements.cast(pa.large_binary())
    elif pa.types.is_floating(type):
        kind = _FLOATS
    elif pa.types.is_decimal(type):
        kind = _FLOATS if type.scale > 0 else _INTEGERS
    elif pa.types.is_integer(type) or pa.types.is_boolean(type):
        kind, elements = _INTEGERS, elements.cast(pa.int8()) if type == pa.bool_() else elements
    else:
        raise values.wrong_type("numbers, strings, or flat lists of these", column)
    try:
        lists = Encoder().lists(kind.type.__schema__.fields[0], offsets, elements)
    except EncodeError as error:
        error.record = int(offsets.searchsorted(error.record or 0, "right")) - 1
        raise
    return lists.after(encode_tag(kind.number, WireType.LEN), present)
