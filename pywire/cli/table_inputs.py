"""Any input as the binary records that a table is made from."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.cli.inputs import Inputs, TypedRecords
from pywire.detect.source import Source
from pywire.files.framing import Record
from pywire.files.records import read_records
from pywire.model.message import Message


def encoded_records(
    inputs: Inputs, source: Source, cls: type[Message] | None = None
) -> TypedRecords:
    """Binary records come as they are. The others are read one by one, and encoded."""
    depth = inputs.reader.max_depth
    write = partial(encode, partial=True, max_depth=depth)
    if not source.is_stream:
        message = inputs.message(source.document(), cls)
        cls, records = type(message), iter([Record(0, 0, write(message))])
        return TypedRecords(cls, records, partial(decode, cls, max_depth=depth))
    typed, on_damage = inputs.typed_records(source, cls), inputs.on_damage(source)
    if source.framing and not on_damage:
        return typed

    def rewritten() -> Iterator[Record]:
        for record in typed.records:
            for message in read_records(typed.read, [record], on_damage):
                yield record._replace(content=write(message))

    return TypedRecords(typed.cls, rewritten(), partial(decode, typed.cls, max_depth=depth))
