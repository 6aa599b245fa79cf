"""Reads only some keys of a map whose keys are strings. The other entries are not decoded."""

from __future__ import annotations

from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa

from pywire.tables import arrays
from pywire.tables.arrays import Mask, Numbers
from pywire.tables.bulk_reader import BulkReader
from pywire.tables.columns import Column
from pywire.tables.lockstep import Lockstep, Spans
from pywire.wire import WireType, encode_tag

_KEY_TAG, _VALUE_TAG = (encode_tag(number, WireType.LEN)[0] for number in (1, 2))


def with_keys(column: Column, keys: Iterable[str]) -> Column:
    """Return a map's column restricted to `keys`. The column holds its keys dictionary-encoded."""
    type = pa.map_(pa.dictionary(pa.int32(), pa.string()), column.type.item_type)
    return column._replace(type=type, element_type=type.field(0).type, keys=frozenset(keys))


def may_be_wanted(reader: Lockstep, entries: Spans, wanted: Collection[str]) -> Mask:
    """Return a mask that is true for each map entry whose key may be in `wanted`.

    This quick test compares only the length and the last byte of each key, which rules out most
    unwanted entries. It understands only the usual form of an entry: a key of under 128 bytes, then
    a value, and nothing else. For an entry in any other form, the mask is true.
    """
    is_possible = np.zeros((256, 256), bool)
    for key in map(str.encode, wanted):
        is_possible[min(len(key), 255), key[-1] if key else 0] = True
    bytes_at = reader.bulk.bytes_at
    key_sizes = bytes_at(entries.starts + 1)
    key_ends = entries.starts + 2 + key_sizes
    result: Mask = is_possible.take(key_sizes.astype(np.uint16) << 8 | bytes_at(key_ends - 1))
    if not result.all():
        value_sizes, value_starts = reader.tags_or_lengths(key_ends + 1)
        result |= (bytes_at(entries.starts) != _KEY_TAG) | (key_sizes > 127)
        result |= (bytes_at(key_ends) != _VALUE_TAG) | (value_starts + value_sizes != entries.ends)
    return result


def find_keys(
    bulk: BulkReader, keys: Spans, count: int, wanted: Collection[str]
) -> tuple[Numbers, pa.Array]:
    """Find which of `count` entries have a wanted key. Return their indices and their keys.

    An entry with no key field has the empty string as its key.
    """
    offsets = arrays.offsets_of(arrays.spread(keys.ends - keys.starts, keys.rows, count))
    encoded = arrays.to_binary(pa.binary(), offsets, bulk.joined(keys.starts, keys.ends))
    encoded = encoded.dictionary_encode()
    names = [key.decode(errors="surrogateescape") for key in encoded.dictionary.to_pylist()]
    is_wanted = np.array([name in wanted for name in names], bool)
    indices, chosen = arrays.numbers_of(encoded.indices), np.arange(count)
    if not is_wanted.all():
        chosen = is_wanted.take(indices).nonzero()[0]
        indices = (is_wanted.cumsum(dtype=np.int32) - 1).take(indices[chosen])
    dictionary = arrays.to_strings([name for name in names if name in wanted])
    array = pa.DictionaryArray.from_arrays(
        arrays.to_arrow(pa.int32(), indices), dictionary, safe=False
    )
    return chosen, array
