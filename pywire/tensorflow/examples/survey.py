"""Counts the features of Examples or SequenceExamples: their kinds, lengths and frequency."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pywire.errors import printable
from pywire.extras import needs_extra
from pywire.schemas.tensorflow import SequenceExample
from pywire.tables import arrays
from pywire.tables.arrays import Numbers
from pywire.tables.batches import Batch
from pywire.tables.columns import columns_of
from pywire.tables.reader import Decoder, Read
from pywire.tensorflow.examples.columns import keys_of, kinds_in
from pywire.tensorflow.examples.features import KIND_NAMES, KINDS
from pywire.tensorflow.text_tables import table_lines

with needs_extra("tables"):
    import numpy as np
    import pyarrow as pa

_SEQUENCE_KINDS = [
    "sequence of no kind",
    "sequence of bytes",
    "sequence of float",
    "sequence of bytes or float",
    "sequence of int64",
    "sequence of bytes or int64",
    "sequence of float or int64",
    "sequence of bytes or float or int64",
]
"""The label for a sequence, indexed by a bit mask of the kinds that its steps hold.

In the mask, bytes is 1, float is 2 and int64 is 4.
"""


@dataclass
class Tally:
    """How many records have a feature with one kind, and the range of the feature's lengths there.

    The length of a sequence is its number of steps.
    """

    records: int
    shortest: int
    longest: int


class Survey:
    """The tallies of all the batches so far, by the name of a feature and then by its kind."""

    def __init__(self) -> None:
        self.records = 0
        self.has_sequences = False
        self.features: dict[str, dict[str, Tally]] = {}

    def add(self, batch: Batch, drop_unknown: bool = False, read: Read | None = None) -> None:
        """Add the features in a batch of records to the tallies.

        Every record is decoded as a SequenceExample. That works for an Example too, whose features
        are encoded exactly like the `context` field of a SequenceExample.
        """
        schema = SequenceExample.__schema__
        rows = Decoder(schema, columns_of(schema), drop_unknown, read=read).decode(batch)
        context, sequences = (column.field(0) for column in rows.columns)
        self.records += rows.num_rows
        if context.null_count < len(context):
            features = context.values.field(1)
            lengths = sum(_lengths(features.field(kind.attribute).field(0)) for kind in KINDS)
            self._count(context, kinds_in(features), KIND_NAMES, lengths)
        if sequences.null_count < len(sequences):
            self.has_sequences = True
            steps = sequences.values.field(1).field(0)
            lengths = _lengths(steps)
            bits = np.zeros(len(steps), np.uint8)
            owners = np.arange(len(steps)).repeat(lengths)
            step_bits = (1 << kinds_in(steps.values)) >> 1  # Kinds 0, 1, 2, 3 give 0, 1, 2, 4.
            np.bitwise_or.at(bits, owners, step_bits)
            self._count(sequences, bits, _SEQUENCE_KINDS, lengths)

    def lines(self) -> list[str]:
        """Return the report: a count of records, a row for each feature and kind, and any warnings.

        A warning names each feature that has several kinds.
        """
        noun = "SequenceExample" if self.has_sequences else "Example"
        if self.records != 1:
            noun += "s"
        rows = [
            (
                name,
                kind,
                _length_range(tally),
                f"{tally.records:,}",
                _share(tally.records, self.records),
            )
            for name, tallies in sorted(self.features.items())
            for kind, tally in tallies.items()
        ]
        lines = [f"{self.records:,} {noun}"]
        if rows:
            lines += table_lines([("feature", "kind", "length", "records", "share"), *rows])
        for name, tallies in sorted(self.features.items()):
            kinds = [kind for kind in tallies if kind in KIND_NAMES[1:]]
            if len(kinds) > 1:
                lines.append(f"{printable(name)} changes kind: {', '.join(kinds)}")
        return lines

    def _count(self, maps: pa.MapArray, kinds: Numbers, names: Sequence[str], lengths: Any) -> None:
        """Add the entries of `maps` to the tallies.

        `kinds` and `lengths` have a value for each entry. `names[kind]` is the label of a kind.
        """
        keys, codes, _ = keys_of(maps)
        for pair, entries in arrays.indices_by_key(codes * len(names) + kinds):
            code, kind = divmod(pair, len(names))
            shortest, longest = int(lengths[entries].min()), int(lengths[entries].max())
            tallies = self.features.setdefault(keys[code], {})
            tally = tallies.setdefault(names[kind], Tally(0, shortest, longest))
            tally.records += len(entries)
            tally.shortest = min(tally.shortest, shortest)
            tally.longest = max(tally.longest, longest)


def _lengths(lists: pa.ListArray) -> Numbers:
    return np.diff(arrays.values_as(lists.offsets, np.int32))


def _length_range(tally: Tally) -> str:
    """Format the range of lengths as "2 to 5", or as "2" if all lengths are equal."""
    if tally.shortest == tally.longest:
        return f"{tally.shortest:,}"
    return f"{tally.shortest:,} to {tally.longest:,}"


def _share(part: int, whole: int) -> str:
    """Format a percentage. Give "<0.1%" or ">99.9%" where rounding would wrongly give 0 or 100."""
    tenths = round(1000 * part / whole)
    if tenths in (0, 1000) and part < whole:
        return ">99.9%" if tenths else "<0.1%"
    return f"{tenths / 10:g}%"
