"""Examples as a table with a list column for each feature, which is null where it is absent.

Reading takes the column that any map of messages becomes, and sorts its entries out by key. A
Feature with no kind is null too: TensorFlow takes it for a missing one, unlike an empty list.
"""

from __future__ import annotations

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

from pywire.errors import EncodeError, PywireError, UnknownFieldsError, printable, shown
from pywire.extras import needs_extra
from pywire.files.framing import tfrecord_frames
from pywire.files.names import format_to_write, holds_parquet
from pywire.files.sources import name_of
from pywire.files.storage import Path, write_content
from pywire.files.streams import stream_runs
from pywire.model.scalars import STRING
from pywire.schemas.tensorflow import Example, Feature
from pywire.tables import arrays, pieces, values
from pywire.tables.arrays import Numbers
from pywire.tables.batches import Batch
from pywire.tables.columns import columns_of
from pywire.tables.pieces import Rows
from pywire.tables.reader import Decoder, Read
from pywire.tables.streams import Paths, file_names, read_files
from pywire.tables.writer import Encoder, by_name, encoded_rows
from pywire.tensorflow.examples import to_float32
from pywire.wire import MAX_SIZE, WireType, encode_field, encode_tag

with needs_extra("tables"):
    import numpy as np
    import pyarrow as pa

KINDS = Feature.__schema__.oneofs["kind"]
"""The fields `bytes_list`, `float_list` and `int64_list`."""

KIND_NAMES = ("no kind", "bytes", "float", "int64")
"""By the number of the field."""

_BYTES, _FLOATS, _INTEGERS = KINDS
_TYPES = [pa.list_(type) for type in (pa.null(), pa.binary(), pa.float32(), pa.int64())]
_FIRST, _SECOND = (encode_tag(number, WireType.LEN) for number in (1, 2))


def read_examples(
    paths: Paths, *, drop_unknown: bool = False, max_size: int = MAX_SIZE
) -> pa.Table:
    """The Examples in one TFRecord file, a list or a glob. Features go by first appearance."""
    features = FeatureColumns(drop_unknown)
    runs = partial(stream_runs, framing="tfrecord", max_size=max_size)
    parts = list(read_files(file_names(paths), runs, features.decode))
    return pa.Table.from_batches(map(features.completed, parts), features.arrow_schema)


def write_examples(table: Any, path: Path) -> None:
    """Write a TFRecord file from a table, a DataFrame or a dict of arrays."""
    if holds_parquet(name := name_of(path)) or format_to_write(name):
        raise PywireError(f"Examples go in a TFRecord file, but {shown(name)} names another format")
    write_content(map(tfrecord_frames, encoded_rows(table, _examples)), path)


def encoded_examples(table: Any) -> Iterator[bytes]:
    """An Example for each row."""
    return chain.from_iterable(encoded_rows(table, _examples))


def holds_features(schema: pa.Schema) -> bool:
    """Whether a table of Examples has a column for each feature, unlike that of `tables.decode`."""
    return not (schema.names == ["features"] and pa.types.is_struct(schema[0].type))


class FeatureColumns:
    """Turns batches into columns, and remembers the kind of each feature so far."""

    def __init__(self, drop_unknown: bool, read: Read | None = None) -> None:
        schema = Example.__schema__
        self._decoder = Decoder(schema, columns_of(schema), drop_unknown, read=read)
        self._kinds: dict[str, int] = {}

    @property
    def arrow_schema(self) -> pa.Schema:
        """That of all the batches so far."""
        return pa.schema([(name, _TYPES[kind]) for name, kind in self._kinds.items()])

    def decode(self, batch: Batch) -> pa.RecordBatch:
        """A column for each feature that is in this batch."""
        try:
            maps = self._decoder.decode(batch).column(0).field(0)
        except UnknownFieldsError as error:
            if not error.path:
                error.reason += "; if this is a SequenceExample, read it as one"
            raise
        features, count = maps.values.field(1), len(maps)
        names, codes, rows = keys_of(maps)
        # For each feature and each record: its kind, and the index of its entry.
        cells = codes * np.int64(count) + rows
        kinds, entries = (np.zeros((len(names), count), type) for type in (np.uint8, np.int32))
        kinds.ravel()[cells], entries.ravel()[cells] = kinds_in(features), np.arange(len(cells))
        lists = {kind.number: features.field(kind.attribute).field(0) for kind in KINDS}
        columns = {}
        for name, its_kinds, its_entries in zip(names, kinds, entries, strict=True):
            if kind := self._kind(name, its_kinds):
                valid = None if np.count_nonzero(its_kinds) == count else its_kinds > 0
                columns[name] = arrays.take(lists[kind], its_entries, valid)
        return _record_batch(columns, count)

    def completed(self, part: pa.RecordBatch) -> pa.RecordBatch:
        """A batch with the columns of all the batches."""
        held = dict(zip(part.schema.names, part.columns, strict=True))
        columns = {
            name: held[name] if name in held else pa.nulls(part.num_rows, _TYPES[kind])
            for name, kind in self._kinds.items()
        }
        return _record_batch(columns, part.num_rows)

    @contextmanager
    def spooled(
        self, parts: Iterable[pa.RecordBatch], folder: str
    ) -> Iterator[Iterator[pa.RecordBatch]]:
        """The parts, completed. The last may add a column, so they wait in a temporary file."""
        with tempfile.TemporaryFile(dir=folder) as file:
            count = 0
            for part in parts:
                pickle.dump(part, file)
                count += 1
            file.seek(0)
            yield (self.completed(pickle.load(file)) for _ in range(count))

    def _kind(self, name: str, kinds: Numbers) -> int:
        """The one kind of a feature. It is 0 for as long as the feature has had none."""
        kind = self._kinds[name] = self._kinds.get(name) or int(kinds[(kinds > 0).argmax()])
        if kind and np.count_nonzero(kinds) > np.count_nonzero(kinds == kind):
            row = int(((kinds > 0) & (kinds != kind)).argmax())
            found = f"{KIND_NAMES[kinds[row]]} here but {KIND_NAMES[kind]} before"
            reason = f"the feature {shown(name)} holds {found}, and a column has only one kind"
            raise values.fault(reason, row)
        return kind


def keys_of(maps: pa.MapArray) -> tuple[list[str], Numbers, Numbers]:
    """The keys in some maps that were just decoded. For each entry, its key's index and its row."""
    keys = maps.values.field(0).dictionary_encode()
    rows = np.arange(len(maps)).repeat(np.diff(arrays.to_numpy(maps.offsets, np.int32)))
    return keys.dictionary.to_pylist(), arrays.to_numpy(keys.indices, np.int32), rows


def kinds_in(features: pa.StructArray) -> Numbers:
    """For each Feature, the number of the field that is set, or 0."""
    kinds = np.zeros(len(features), np.uint8)
    for kind in KINDS:
        kinds += arrays.validity(features.field(kind.attribute)) * np.uint8(kind.number)
    return kinds


def _record_batch(columns: dict[str, pa.Array], count: int) -> pa.RecordBatch:
    """Unlike `pyarrow.record_batch`, this keeps the count of rows where there is no column."""
    type = pa.struct([(name, column.type) for name, column in columns.items()])
    return pa.RecordBatch.from_struct_array(arrays.to_struct(type, count, [*columns.values()]))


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
    elif pa.types.is_integer(type) or pa.types.is_boolean(type):
        kind, elements = _INTEGERS, elements.cast(pa.int8()) if type == pa.bool_() else elements
    else:
        raise values.wrong_type("numbers, strings, or flat lists of these", column)
    try:
        if type == pa.float64():
            numbers = arrays.to_numpy(elements, np.float64)
            huge = (abs(numbers) > np.finfo(np.float32).max) & arrays.validity(elements)
            values.check_each(huge, lambda index: to_float32(numbers[index]))
        lists = Encoder().lists(kind.type.__schema__.fields[0], offsets, elements)
    except EncodeError as error:
        error.record = int(offsets.searchsorted(error.record or 0, "right")) - 1
        raise
    return lists.after(encode_tag(kind.number, WireType.LEN), present)
