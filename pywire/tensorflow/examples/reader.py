"""Examples as a table with a list column for each feature, which is null where it is absent.

Reading takes the column that any map of messages becomes, and sorts its entries out by key. A
Feature with no kind is null too: TensorFlow takes it for a missing one, unlike an empty list. Only
where a feature never has a kind, as when all its lists were written empty, is it an empty list.
"""

from __future__ import annotations

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from pywire.errors import Advice, UnknownFieldsError, WrongFileError, shown
from pywire.extras import needs_extra
from pywire.files.kinds import PARQUET, kind_of_name
from pywire.files.records import Run
from pywire.files.streams import stream_runs
from pywire.schemas.tensorflow import Example, Feature
from pywire.tables import arrays, values
from pywire.tables.arrays import Numbers
from pywire.tables.batches import Batch
from pywire.tables.columns import columns_of
from pywire.tables.reader import Decoder, Read
from pywire.tables.streams import Paths, file_names, read_files
from pywire.wire import MAX_SIZE

with needs_extra("tables"):
    import numpy as np
    import pyarrow as pa

KINDS = Feature.__schema__.oneofs["kind"]
"""The fields `bytes_list`, `float_list` and `int64_list`."""

KIND_NAMES = ("no kind", "bytes", "float", "int64")
"""By the number of the field."""

_FEATURE_LISTS = 2
"""The number of the field that a SequenceExample has and an Example lacks."""

_TYPES = [pa.list_(type) for type in (pa.null(), pa.binary(), pa.float32(), pa.int64())]


def read_examples(
    paths: Paths, *, drop_unknown: bool = False, max_size: int = MAX_SIZE
) -> pa.Table:
    """The Examples in one TFRecord file, a list or a glob. Features go by first appearance."""
    features = FeatureColumns(drop_unknown)

    def runs(name: str) -> Iterable[Run]:
        if kind_of_name(name) is PARQUET:
            raise WrongFileError(
                "expected a TFRecord file; pyarrow.parquet.read_table reads Parquet"
            )
        return stream_runs(name, "tfrecord", max_size, progress=True)

    parts = list(read_files(file_names(paths), runs, features.decode))
    return pa.Table.from_batches(map(features.completed, parts), features.arrow_schema)


def holds_features(schema: pa.Schema) -> bool:
    """Whether a table of Examples has a column for each feature, unlike that of `tables.decode`."""
    return not (schema.names == ["features"] and pa.types.is_struct(schema[0].type))


class FeatureColumns:
    """Turns batches into columns, and remembers the kind of each feature so far."""

    def __init__(self, drop_unknown: bool, read: Read | None = None) -> None:
        schema = Example.__schema__
        self._decoder = Decoder(schema, columns_of(schema), drop_unknown, read=read)
        self._kinds: dict[str, int] = {}
        # Held until the next batch is read. Were all of a batch's memory freed at once, glibc would
        # give it back to the system and fetch it again page by page, which takes a quarter longer.
        self._last_maps: pa.MapArray | None = None

    @property
    def arrow_schema(self) -> pa.Schema:
        """That of all the batches so far."""
        return pa.schema([(name, _TYPES[kind]) for name, kind in self._kinds.items()])

    def decode(self, batch: Batch) -> pa.RecordBatch:
        """A column for each feature that is in this batch."""
        # A key that comes twice is rare, and shows as two entries in one cell.
        for unique_keys in (False, True):
            maps = self._maps(batch, unique_keys)
            names, codes, rows = keys_of(maps)
            count = len(maps)
            cells = codes * np.int64(count) + rows
            # For each feature and each record, the index of its entry.
            entries = np.full((len(names), count), -1, np.int32)
            entries.ravel()[cells] = np.arange(len(cells), dtype=np.int32)
            if np.count_nonzero(entries >= 0) == len(cells):
                break
        self._last_maps = maps
        features = maps.values.field(1)
        kinds = np.append(kinds_in(features), np.uint8(0)).take(entries)
        lists = {kind.number: features.field(kind.attribute).field(0) for kind in KINDS}
        columns = {}
        for name, its_kinds, its_entries in zip(names, kinds, entries, strict=True):
            if kind := self._kind(name, its_kinds):
                valid = None if np.count_nonzero(its_kinds) == count else its_kinds > 0
                columns[name] = arrays.take(lists[kind], its_entries, valid)
            else:
                offsets = np.zeros(count + 1, np.int32)
                columns[name] = arrays.to_list(_TYPES[0], offsets, pa.nulls(0), its_entries >= 0)
        return _record_batch(columns, count)

    def completed(self, part: pa.RecordBatch) -> pa.RecordBatch:
        """A batch with the columns of all the batches."""
        held = {
            name: column
            for name, column in zip(part.schema.names, part.columns, strict=True)
            if column.type == _TYPES[self._kinds[name]]
        }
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

    def _maps(self, batch: Batch, unique_keys: bool) -> pa.MapArray:
        try:
            return replace(self._decoder, unique_keys=unique_keys).decode(batch).column(0).field(0)
        except UnknownFieldsError as error:
            if not error.path and error.number == _FEATURE_LISTS:
                error.advice = [Advice("if this is a SequenceExample, read it as one")]
            raise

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
    return pa.RecordBatch.from_struct_array(arrays.named_struct(columns, count))
