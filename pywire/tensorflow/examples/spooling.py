"""Builds a table of Examples that may be larger than memory.

The columns are not known until the last record is read, since that record may have a new feature.
So the batches wait in a temporary file until then.
"""

from __future__ import annotations

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pywire.extras import needs_extra
from pywire.tables import arrays
from pywire.tensorflow.examples.columns import FoundFeatures, record_batch

with needs_extra("tables"):
    import numpy as np
    import pyarrow as pa


@contextmanager
def spooled(
    parts: Iterable[pa.RecordBatch], features: FoundFeatures, folder: str, squeeze: bool
) -> Iterator[pa.RecordBatchReader]:
    """Store `parts` in a temporary file in `folder`, and give a reader of them with all columns.

    `features` is the decoder that produces `parts`. With `squeeze`, a feature that never has more
    than one value becomes a column of single values instead of lists.
    """
    with tempfile.TemporaryFile(dir=folder) as file:
        count = 0
        has_several: set[str] = set()
        for part in parts:
            pickle.dump(part, file)
            count += 1
            if squeeze:
                has_several.update(_names_with_several(part))
        file.seek(0)
        schema = features.arrow_schema
        batches = (features.completed(pickle.load(file), schema) for _ in range(count))
        if not squeeze:
            yield pa.RecordBatchReader.from_batches(schema, batches)
            return
        # If no record says whether a feature holds bytes, floats or integers, its values have the
        # type null. Such a feature stays a list, since a column of single values would be all null.
        single = {f.name for f in schema if f.type.value_type != pa.null()} - has_several
        fields = [(f.name, f.type.value_type if f.name in single else f.type) for f in schema]
        squeezed = (_squeezed(batch, single) for batch in batches)
        yield pa.RecordBatchReader.from_batches(pa.schema(fields), squeezed)


def _names_with_several(part: pa.RecordBatch) -> Iterator[str]:
    """Yield the name of each column in which some list has more than one value."""
    for name, lists in zip(part.schema.names, part.columns, strict=True):
        if np.diff(arrays.numbers_of(lists.offsets)).max() > 1:
            yield name


def _squeezed(batch: pa.RecordBatch, names: set[str]) -> pa.RecordBatch:
    """Replace each list in the columns `names` with its only value, or with null if it is empty."""
    columns = dict(zip(batch.schema.names, batch.columns, strict=True))
    for name in names:
        offsets = arrays.numbers_of(columns[name].offsets)
        columns[name] = arrays.take(columns[name].values, offsets[:-1], np.diff(offsets) > 0)
    return record_batch(columns, batch.num_rows)
