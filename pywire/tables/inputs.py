"""Any input as the binary records that a table is made from."""

from __future__ import annotations

from collections.abc import Iterator

from pywire.binary.writer import encode
from pywire.files.framing.records import Run
from pywire.files.options import ReadOptions
from pywire.files.reading import TypedInput


def binary_runs(typed: TypedInput, options: ReadOptions) -> Iterator[Run]:
    """The records of a binary stream as they are. Any others are read one by one, and encoded.

    With `on_damage`, binary records are read one by one too, since one bad record would fail its
    whole batch.
    So are records of which only some fields are selected.
    """
    if typed.format == "binary" and not (typed.on_damage or options.select):
        return map(Run.of, typed.records)
    max_depth = options.max_depth
    return (
        Run(record.number, [record.place], [encode(message, partial=True, max_depth=max_depth)])
        for record, message in typed.messages()
    )
