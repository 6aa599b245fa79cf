"""Bytes to messages.

A message is a run of fields, each a tag and a value ("Message Structure"). So reading one is

    while position < end:
        read = table[data[position]]
        position = read(message, data, position + 1, end, depth)

where `table` gives, for the first byte of a tag, the function that reads that field. This module
chooses those functions; they are in `scalar_readers` and `nested_readers`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from mmap import mmap
from typing import Any, TypeVar

from pywire.binary import stores
from pywire.binary.message_set import ITEM_TAG, item_reader
from pywire.binary.nested_readers import (
    entries_reader,
    group_reader,
    message_reader,
    messages_reader,
)
from pywire.binary.paths import step_at
from pywire.binary.scalar_readers import Read, packed_reader, scalar_reader
from pywire.binary.tags import TagTable
from pywire.errors import DecodeError, shown
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import Schema, schema_of
from pywire.model.storage import DECODED, Setter, blank, setter
from pywire.wire import MAX_DEPTH, MAX_SIZE, Buffer, WireType
from pywire.wire.limits import TOO_DEEP_FOR_PYTHON, too_large

M = TypeVar("M", bound=Message)


def decode(
    cls: type[M],
    data: Buffer,
    *,
    only: Iterable[str] | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Read a message from any bytes-like object. A missing required field is not an error.

    With `only`, just the fields at those paths are read, and the rest is skipped unchecked.
    """
    if only is None:
        schema = schema_of(cls).checked
        table = schema.derived.get(Readers) or Readers.table_of(schema)
    else:
        from pywire.binary.selecting import table_for_paths

        table = table_for_paths(cls, only)
    return read_root(cls, table, data, max_depth, max_size)


def read_root(cls: type[M], table: list[Read], data: Buffer, max_depth: int, max_size: int) -> M:
    """Read the outermost message, with the functions in `table`."""
    source = data if type(data) is bytes else _sliced_as_bytes(data, max_size)
    position, end = 0, len(source)
    if end > max_size:
        raise DecodeError(too_large(end, max_size))
    message = blank(cls)
    object.__setattr__(message, DECODED, 0)
    try:
        while position < end:
            read = table[source[position]]  # The tag chooses the function for the field.
            position = read(message, source, position + 1, end, max_depth)
    except DecodeError as error:
        error.within(step_at(message, source, position, end))
        raise error.with_traceback(None) from None
    except RecursionError:
        raise DecodeError(TOO_DEEP_FOR_PYTHON) from None
    return message


def _sliced_as_bytes(data: Any, max_size: int) -> Any:
    """`data` as an object whose slices are `bytes`. An `mmap` is one already, and is not copied."""
    try:
        with memoryview(data) as view:
            size = view.nbytes
            if size <= max_size:
                return data if isinstance(data, mmap) else view.tobytes()
    except (TypeError, ValueError):
        raise DecodeError(f"expected bytes to decode, found {shown(data)}") from None
    raise DecodeError(too_large(size, max_size))


class Readers:
    """Chooses the function for each tag of a message class, or of a map's entries.

    A subclass makes another table for the same loop, as `strict` and `selecting` do.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        put: Setter,
        is_message_set: bool = False,
        value_table: list[Read] | None = None,
    ) -> None:
        self.value_table = value_table
        """For the entries of a map, another table for their values than that of the class."""
        self.put = put
        self.fields = fields
        self.is_message_set = is_message_set
        self.by_tag = {field.number << 3 | field.wire_type: field for field in fields}
        # A list of numbers may come packed or not, however it was declared.
        self.by_tag |= {f.number << 3 | WireType.LEN: f for f in fields if f.packable}
        owners = dict.fromkeys(self.bit_owners())
        self.bits = {owner: 1 << index for index, owner in enumerate(owners)}
        self.table = self.tag_table().first_bytes

    @classmethod
    def table_of(cls, schema: Schema) -> list[Read]:
        """The table of a message class, made on first use."""
        if cls not in schema.derived:
            readers = cls(schema.fields, setter(schema.cls), schema.message_set)
            schema.derived.setdefault(cls, readers.table)
        table: list[Read] = schema.derived[cls]
        return table

    def tag_table(self) -> TagTable:
        return TagTable(self.known_tags(), self.reader)

    def known_tags(self) -> set[int]:
        """The tags that `reader` has a function for. Any other tag starts an unknown field."""
        return {*self.by_tag, ITEM_TAG} if self.is_message_set else set(self.by_tag)

    def bit_owners(self) -> Sequence[object]:
        """The lists, maps and oneofs, each of which needs a bit. `stores` says why."""
        return [f.oneof or f for f in self.fields if f.repeated or f.entry or f.oneof]

    def reader(self, tag: int, tag_size: int) -> Read:
        field = self.by_tag.get(tag)
        if field is None:
            return item_reader({f: self.extension(f) for f in self.extensions()}, tag_size)
        if field.entry:
            return entries_reader(field, self.entry_table(field), self.container(field), tag_size)
        if field.packable and tag & 7 == WireType.LEN:
            return packed_reader(field, self.container(field))
        if field.scalar:
            return scalar_reader(field, self.store(field), tag_size)
        table = self.inner_table(field)
        if field.group:
            return group_reader(field, table, self.store(field), tag_size)
        if field.repeated:
            return messages_reader(field, table, self.container(field), tag_size)
        return message_reader(field, table, self.store(field), tag_size)

    def inner_table(self, field: Field) -> list[Read]:
        """The table for the fields of a sub-message."""
        return self.value_table or self.table_of(field.type.__schema__)

    def entry_table(self, field: Field) -> list[Read]:
        """The table for the key and the value of a map's entries."""
        assert field.entry
        return type(self)(field.entry, setattr).table

    def extensions(self) -> Sequence[Field]:
        """The fields that the items of a MessageSet are read into."""
        return self.fields

    def extension(self, field: Field) -> Read:
        return message_reader(field, self.inner_table(field), self.put, 0)

    def container(self, field: Field) -> stores.Container:
        return stores.container_of(field, self.bits[field], self.put)

    def store(self, field: Field) -> Setter:
        if field.repeated:
            return stores.appending(self.bits[field], self.put)
        if field.oneof:
            return stores.choosing(field, self.bits[field.oneof], self.put)
        return self.put
