"""Reading only some keys of a map whose keys are strings. The other entries are skipped unread."""

from __future__ import annotations

from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pywire.tables import arrays
from pywire.tables.arrays import Numbers
from pywire.tables.buffers import Buffer
from pywire.tables.columns import Column
from pywire.tables.lockstep import Spans


def with_keys(column: Column, keys: Iterable[str]) -> Column:
    """A map's column with only these keys. It holds them as indices into a dictionary."""
    type = pa.map_(pa.dictionary(pa.int32(), pa.string()), column.type.item_type)
    return column._replace(type=type, element_type=type.field(0).type, keys=dict.fromkeys(keys))


def find_keys(
    buffer: Buffer, keys: Spans, count: int, wanted: Collection[str]
) -> tuple[Numbers, pa.Array]:
    """Which of `count` entries have a wanted key, and those keys. An entry with none has ""."""
    # The length and the last byte rule out most keys, which then need not be copied or hashed.
    is_possible = np.zeros((256, 256), bool)
    for key in map(str.encode, wanted):
        is_possible[len(key) & 255, key[-1] if key else 0] = True
    sizes = keys.ends - keys.starts
    marks = arrays.spread((sizes & 255) << 8 | buffer.bytes_at(keys.ends - 1), keys.rows, count)
    candidates = is_possible.take(marks).nonzero()[0]

    keys = keys.of_rows(candidates, count)
    offsets = arrays.offsets_of(arrays.spread(keys.ends - keys.starts, keys.rows, len(candidates)))
    texts = arrays.to_binary(pa.string(), offsets, buffer.joined(keys.starts, keys.ends))
    dictionary = arrays.to_strings(list(wanted))
    indices = pc.index_in(texts, dictionary)
    if indices.null_count:
        candidates, indices = candidates[arrays.validity(indices)], indices.drop_null()
    return candidates, pa.DictionaryArray.from_arrays(indices, dictionary, safe=False)
