"""Turns an input of any format into the binary records from which a table is made."""

from __future__ import annotations

from collections.abc import Iterator

from pywire.binary.writer import encode
from pywire.files.framing.records import Run
from pywire.files.options import ReadOptions
from pywire.files.reading import TypedInput


def binary_runs(typed: TypedInput, options: ReadOptions) -> Iterator[Run]:
    """Return the records of an input in the binary format.

    The records of a binary stream are normally passed on unchanged. Each record is decoded and
    encoded again if the input has another format, if only some fields are selected, or if
    `on_damage` is given, since one damaged record would otherwise fail its whole batch.
    """
    if typed.format == "binary" and not (typed.on_damage or options.select):
        return map(Run.of, typed.records)
    max_depth = options.max_depth
    return (
        Run(record.number, [record.place], [encode(message, partial=True, max_depth=max_depth)])
        for record, message in typed.messages()
    )
