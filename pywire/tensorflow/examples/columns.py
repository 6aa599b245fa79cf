"""Decodes a batch of Examples into a column for each feature.

`pywire.tables` first decodes the Examples into one column of maps. This module then splits the
entries of those maps by key.

A cell is null if the record lacks the feature. It is also null if the Feature has no kind (none of
its three lists is set), because TensorFlow treats that as missing. The exception is a feature that
has no kind in any record, as when all its lists were written empty: its cells are empty lists.

In this module a kind is the number of the Feature's field that is set, or 0 for no kind.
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
    """Return whether a table of Examples has a column for each feature.

    The alternative is the single struct column `features` that `tables.decode` gives.
    """
    return not (schema.names == ["features"] and pa.types.is_struct(schema[0].type))


class _Found(NamedTuple):
    """Where one feature occurs in one batch."""

    kinds: Numbers
    """For each record, the number of the Feature's field that is set, or 0."""
    entries: Numbers
    """For each record, the index of its map entry, or -1."""
    lists: dict[int, pa.ListArray]
    """Maps each kind to an array with one list for each map entry in the batch, of any feature.

    If record `i` has this feature with the kind `k`, its values are `lists[k][entries[i]]`.
    """

    def column(self, kind: int) -> pa.ListArray:
        """Return the feature's list for each record, or null where the feature has no kind."""
        is_everywhere = np.count_nonzero(self.kinds) == len(self.kinds)
        valid = None if is_everywhere else self.kinds > 0
        return arrays.take(self.lists[kind], self.entries, valid)

    def first_of_other_kind(self, kind: int) -> int | None:
        """Return the first record in which the feature has a kind other than `kind`, or `None`."""
        if np.count_nonzero(self.kinds) == np.count_nonzero(self.kinds == kind):
            return None
        return int(((self.kinds > 0) & (self.kinds != kind)).argmax())


class _Splitter:
    """Decodes batches, and splits their map entries by key. With `names`, reads only those."""

    def __init__(self, names: Iterable[str] | None, drop_unknown: bool, read: Read | None) -> None:
        schema = Example.__schema__
        (features,) = columns_of(schema)
        if names is not None:
            (feature_map,) = features.children
            children = (with_keys(feature_map, names),)
            type = struct_type(children)
            features = features._replace(type=type, element_type=type, children=children)
        self._decoder = Decoder(schema, [features], drop_unknown, read=read)
        # The maps are kept until the next batch is read. If all of a batch's memory were freed at
        # once, glibc would return it to the system and fetch it again, which takes 25% longer.
        self._last_maps: pa.MapArray | None = None

    def split(self, batch: Batch) -> dict[str, _Found]:
        """Return the features in this batch by name, in the order in which they first appear."""
        # A key rarely comes twice in one record, so the first attempt does not look for that. If
        # two entries then land in the same cell, decode the batch again with the check.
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
        """Decode the map of features of each record. If a record is not an Example, say so."""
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
    """Decodes batches into a list column for every feature found, and remembers each one's kind."""

    def __init__(self, drop_unknown: bool, read: Read | None = None) -> None:
        self._splitter = _Splitter(None, drop_unknown, read)
        self._kinds: dict[str, int] = {}
        self._records = self._filled_cells = 0

    @property
    def arrow_schema(self) -> pa.Schema:
        """The Arrow schema with a column for each feature seen in any batch so far."""
        return pa.schema([(name, _TYPES[kind]) for name, kind in self._kinds.items()])

    def decode(self, batch: Batch) -> pa.RecordBatch:
        """Return a column for each feature in this batch, in the order of `arrow_schema`."""
        features, count = self._splitter.split(batch), len(batch.offsets) - 1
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
        """Add null columns to an earlier batch, so that it matches `schema`, the current schema."""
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
        """Return the kind of a feature, or 0 if it has had none yet. Raise if the kind changes."""
        kinds = found.kinds
        if not self._kinds.get(name):
            self._kinds[name] = int(kinds[(kinds > 0).argmax()])  # The first kind that is not 0.
        kind = self._kinds[name]
        row = found.first_of_other_kind(kind) if kind else None
        if row is not None:
            both = f"{KIND_NAMES[kinds[row]]} here but {KIND_NAMES[kind]} before"
            reason = f"the feature {shown(name)} holds {both}, and a column has only one kind"
            raise values.element_error(reason, row)
        return kind

    def _refuse_sparse(self, features: dict[str, _Found], count: int) -> None:
        """Raise if the table has very many features and nearly all its cells are null.

        If each record has features of its own, the table grows with the square of the input's size.
        """
        self._records += count
        self._filled_cells += sum(int(np.count_nonzero(f.entries >= 0)) for f in features.values())
        width = len(self._kinds) + sum(name not in self._kinds for name in features)
        if width > MOST_SPARSE_FEATURES and self._filled_cells * _SPARSE < width * self._records:
            found = f"these Examples have over {MOST_SPARSE_FEATURES:,} different features"
            error = values.element_error(
                f"{found}, and most cells of their table would be null", count - 1
            )
            raise error.advise(Advice("in Python, choose the ones that you need with features="))


class DeclaredFeatures:
    """Decodes batches into a column for each declared feature. Other features are not decoded."""

    def __init__(self, declared: dict[str, Declared], drop_unknown: bool) -> None:
        self._declared = declared
        self._splitter = _Splitter(declared, drop_unknown, None)
        self.arrow_schema = pa.schema([(name, each.type) for name, each in declared.items()])

    def decode(self, batch: Batch) -> pa.RecordBatch:
        """Decode a batch into the declared columns."""
        count = len(batch.offsets) - 1
        batch.check_cells(count * sum(each.size or 1 for each in self._declared.values()))
        features, columns = self._splitter.split(batch), {}
        for name, declared in self._declared.items():
            try:
                columns[name] = _declared_column(declared, features.get(name), count)
            except EncodeError as error:
                error.path = printable(name)
                raise
        return record_batch(columns, count)

    def completed(self, part: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
        """Return `part` unchanged, since every batch already has all the declared columns."""
        return part


def _declared_column(declared: Declared, found: _Found | None, count: int) -> pa.Array:
    kind = declared.kind.number
    if found is None or not found.kinds.any():
        return declared.missing(count)
    row = found.first_of_other_kind(kind)
    if row is not None:
        reason = f"expected {KIND_NAMES[kind]}, found {KIND_NAMES[found.kinds[row]]}"
        raise values.element_error(reason, row)
    return declared.column(found.lists[kind], found.entries, found.kinds > 0)


def keys_of(maps: pa.MapArray) -> tuple[list[str], Numbers, Numbers]:
    """Return the distinct keys of a freshly decoded column of maps, and two arrays.

    For each entry, the first array has the index of its key, and the second has its row.
    """
    keys = maps.values.field(0).dictionary_encode()
    rows = np.arange(len(maps)).repeat(np.diff(arrays.values_as(maps.offsets, np.int32)))
    return keys.dictionary.to_pylist(), arrays.values_as(keys.indices, np.int32), rows


def kinds_in(features: pa.StructArray) -> Numbers:
    """Return the kind of each Feature: the number of the field that is set, or 0."""
    kinds = np.zeros(len(features), np.uint8)
    for kind in KINDS:
        kinds += arrays.validity(features.field(kind.attribute)) * np.uint8(kind.number)
    return kinds


def record_batch(columns: dict[str, pa.Array], count: int) -> pa.RecordBatch:
    """Make a batch of `count` rows. Unlike `pyarrow.record_batch`, this works with no columns."""
    return pa.RecordBatch.from_struct_array(arrays.named_struct(columns, count))
