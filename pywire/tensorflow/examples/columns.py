"""A batch of Examples as a column for each feature, which is null where the feature is absent.

Reading takes the column that any map of messages becomes, and sorts its entries out by key. A
Feature with no kind is null too: TensorFlow takes it for a missing one, unlike an empty list. Only
where a feature never has a kind, as when all its lists were written empty, is it an empty list.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from pywire.errors import Advice, EncodeError, UnknownFieldsError, printable, shown
from pywire.extras import needs_extra
from pywire.schemas.tensorflow import Example
from pywire.tables import arrays, values
from pywire.tables.arrays import Numbers
from pywire.tables.batches import Batch
from pywire.tables.columns import columns_of, struct_type
from pywire.tables.map_keys import with_keys
from pywire.tables.reader import Decoder, Read
from pywire.tensorflow.examples.features import KIND_NAMES, KINDS, Declared

with needs_extra("tables"):
    import numpy as np
    import pyarrow as pa

MOST_SPARSE_FEATURES = 10_000
"""A table may have more features only if at least one in `_SPARSE` of its cells is filled."""

_SPARSE = 100

FEATURE_LISTS = 2
"""The number of the field that a SequenceExample has and an Example lacks."""

_TYPES = [pa.list_(type) for type in (pa.null(), pa.binary(), pa.float32(), pa.int64())]


def holds_features(schema: pa.Schema) -> bool:
    """Whether a table of Examples has a column for each feature, unlike that of `tables.decode`."""
    return not (schema.names == ["features"] and pa.types.is_struct(schema[0].type))


class _Found(NamedTuple):
    """One feature in one batch."""

    kinds: Numbers
    """For each record, the number of the Feature's field that is set, or 0."""
    entries: Numbers
    """For each record, the index of its map entry, or -1."""
    lists: dict[int, pa.ListArray]
    """By kind, the values of all the map entries of the batch."""

    def column(self, kind: int) -> pa.ListArray:
        """A list for each record that has this kind, and null for the others."""
        is_everywhere = np.count_nonzero(self.kinds) == len(self.kinds)
        return arrays.take(
            self.lists[kind], self.entries, None if is_everywhere else self.kinds > 0
        )

    def first_of_other_kind(self, kind: int) -> int | None:
        """The first record in which the feature has another kind, if there is one."""
        if np.count_nonzero(self.kinds) == np.count_nonzero(self.kinds == kind):
            return None
        return int(((self.kinds > 0) & (self.kinds != kind)).argmax())


class _Sorter:
    """Decodes batches, and sorts their map entries out by key. With `names`, only those."""

    def __init__(self, names: Iterable[str] | None, drop_unknown: bool, read: Read | None) -> None:
        schema = Example.__schema__
        (features,) = columns_of(schema)
        if names is not None:
            (feature_map,) = features.children
            children = (with_keys(feature_map, names),)
            type = struct_type(children)
            features = features._replace(type=type, element_type=type, children=children)
        self._decoder = Decoder(schema, [features], drop_unknown, read=read)
        # Held until the next batch is read. Were all of a batch's memory freed at once, glibc would
        # give it back to the system and fetch it again page by page, which takes a quarter longer.
        self._last_maps: pa.MapArray | None = None

    def sort(self, batch: Batch) -> dict[str, _Found]:
        """The features that are in this batch, by first appearance."""
        # A key that comes twice is rare, and shows as two entries in one cell.
        for unique_keys in (False, True):
            maps = self._maps(batch, unique_keys)
            names, codes, rows = keys_of(maps)
            count = len(maps)
            batch.check_cells(len(names) * count)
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
        return {name: _Found(kinds[i], entries[i], lists) for i, name in enumerate(names)}

    def _maps(self, batch: Batch, unique_keys: bool) -> pa.MapArray:
        try:
            return replace(self._decoder, unique_keys=unique_keys).decode(batch).column(0).field(0)
        except UnknownFieldsError as error:
            if not error.path and error.number == FEATURE_LISTS:
                error.advice = [Advice("if this is a SequenceExample, read it as one")]
            elif not error.path and error.number in Example.__schema__.by_number:
                error.reason = "this record is not an Example"
                error.advice = [Advice("`pywire convert` shows what the file holds")]
            raise


class FoundFeatures:
    """Turns batches into a list column for every feature, and remembers the kinds so far."""

    def __init__(self, drop_unknown: bool, read: Read | None = None) -> None:
        self._sorter = _Sorter(None, drop_unknown, read)
        self._kinds: dict[str, int] = {}
        self._records = self._filled_cells = 0

    @property
    def arrow_schema(self) -> pa.Schema:
        """The Arrow schema with a column for each feature seen in any batch so far."""
        return pa.schema([(name, _TYPES[kind]) for name, kind in self._kinds.items()])

    def decode(self, batch: Batch) -> pa.RecordBatch:
        """A column for each feature that is in this batch, in the order of the whole table."""
        features, count = self._sorter.sort(batch), len(batch.offsets) - 1
        self._refuse_sparse(features, count)
        kinds = {name: self._kind(name, found) for name, found in features.items()}
        columns = {}
        for name in filter(kinds.__contains__, self._kinds):
            if kinds[name]:
                columns[name] = features[name].column(kinds[name])
            else:
                offsets, present = np.zeros(count + 1, np.int32), features[name].entries >= 0
                columns[name] = arrays.to_list(_TYPES[0], offsets, pa.nulls(0), present)
        return record_batch(columns, count)

    def completed(self, part: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
        """A batch with all the columns of `schema`, which is a later `arrow_schema`."""
        if part.schema == schema:
            return part
        held = dict(zip(part.schema.names, part.columns, strict=True))
        nulls = [pa.nulls(part.num_rows, type) for type in _TYPES]
        columns = []
        for name, kind in self._kinds.items():
            is_held = name in held and held[name].type == _TYPES[kind]
            columns.append(held[name] if is_held else nulls[kind])
        return pa.RecordBatch.from_arrays(columns, schema=schema)

    def _kind(self, name: str, found: _Found) -> int:
        """The one kind of a feature. It is 0 for as long as the feature has had none."""
        kinds = found.kinds
        kind = self._kinds[name] = self._kinds.get(name) or int(kinds[(kinds > 0).argmax()])
        if kind and (row := found.first_of_other_kind(kind)) is not None:
            both = f"{KIND_NAMES[kinds[row]]} here but {KIND_NAMES[kind]} before"
            reason = f"the feature {shown(name)} holds {both}, and a column has only one kind"
            raise values.fault(reason, row)
        return kind

    def _refuse_sparse(self, features: dict[str, _Found], count: int) -> None:
        """If each record has features of its own, the table grows as the square of the input."""
        self._records += count
        self._filled_cells += sum(int(np.count_nonzero(f.entries >= 0)) for f in features.values())
        width = len(self._kinds) + sum(name not in self._kinds for name in features)
        if width > MOST_SPARSE_FEATURES and self._filled_cells * _SPARSE < width * self._records:
            found = f"these Examples have over {MOST_SPARSE_FEATURES:,} different features"
            error = values.fault(f"{found}, and most cells of their table would be null", count - 1)
            raise error.advise(Advice("in Python, choose the ones that you need with features="))


class DeclaredFeatures:
    """Turns batches into a column for each declared feature. The others are skipped unread."""

    def __init__(self, declared: dict[str, Declared], drop_unknown: bool) -> None:
        self._declared = declared
        self._sorter = _Sorter(declared, drop_unknown, None)
        self.arrow_schema = pa.schema([(name, each.type) for name, each in declared.items()])

    def decode(self, batch: Batch) -> pa.RecordBatch:
        """The declared columns of a batch."""
        count = len(batch.offsets) - 1
        batch.check_cells(count * sum(each.size or 1 for each in self._declared.values()))
        features, columns = self._sorter.sort(batch), {}
        for name, declared in self._declared.items():
            try:
                columns[name] = _declared_column(declared, features.get(name), count)
            except EncodeError as error:
                error.path = printable(name)
                raise
        return record_batch(columns, count)

    def completed(self, part: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
        """Every batch already has all the columns."""
        return part


def _declared_column(declared: Declared, found: _Found | None, count: int) -> pa.Array:
    kind = declared.kind.number
    if found is None or not found.kinds.any():
        return declared.missing(count)
    if (row := found.first_of_other_kind(kind)) is not None:
        raise values.fault(
            f"expected {KIND_NAMES[kind]}, found {KIND_NAMES[found.kinds[row]]}", row
        )
    return declared.column(found.lists[kind], found.entries, found.kinds > 0)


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


def record_batch(columns: dict[str, pa.Array], count: int) -> pa.RecordBatch:
    """Unlike `pyarrow.record_batch`, this keeps the count of rows where there is no column."""
    return pa.RecordBatch.from_struct_array(arrays.named_struct(columns, count))
