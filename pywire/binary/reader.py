"""`decode`, which turns bytes into a message.

An encoded message is a sequence of fields ("Message Structure"). Each field is a tag and then a
value. The tag is `field number << 3 | wire type`, and the wire type says how to find the end of the
value. So this loop reads a message:

    while position < end:
        read = table[data[position]]
        position = read(message, data, position + 1, end, depth)

Each message class has a `table`. For the first byte of a tag, the table gives the function that
reads the value, stores it in the message and returns the position of the next tag.

`Readers`, below, chooses those functions from `scalar_readers.py` and `nested_readers.py`.
`tags.py` fills the table, and deals with longer tags and with unknown fields.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from mmap import mmap
from typing import Any, TypeVar

from pywire.binary import stores
from pywire.binary.error_paths import step_at
from pywire.binary.message_set import ITEM_TAG, item_reader
from pywire.binary.nested_readers import (
    entries_reader,
    group_reader,
    message_reader,
    messages_reader,
)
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
    """Return the message of the class `cls` that `data` holds, or raise `DecodeError`.

    `data` may be any bytes-like object. Fields that `cls` does not declare are kept in the
    message's `unknown_fields`. A missing required field is not an error.

    `only` lists paths such as `node.name`. Just those fields are then read, and all others are
    skipped without checking their content. `max_depth` limits the levels of sub-messages, and
    `max_size` limits the length of `data`.
    """
    if only is None:
        schema = schema_of(cls).checked
        table = schema.derived.get(Readers) or Readers.table_of(schema)
    else:
        from pywire.binary.selecting import table_for_paths

        table = table_for_paths(cls, only)
    return read_root(cls, table, data, max_depth, max_size)


def read_root(cls: type[M], table: list[Read], data: Buffer, max_depth: int, max_size: int) -> M:
    """Return a new message of the class `cls`, read from `data` with the functions in `table`."""
    source = data if type(data) is bytes else _as_bytes(data, max_size)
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


def _as_bytes(data: Any, max_size: int) -> Any:
    """Copy a bytes-like object to `bytes`. An `mmap` is not copied, as its slices are `bytes`."""
    try:
        with memoryview(data) as view:
            size = view.nbytes
            if size <= max_size:
                return data if isinstance(data, mmap) else view.tobytes()
    except (TypeError, ValueError):
        raise DecodeError(f"expected bytes to decode, found {shown(data)}") from None
    raise DecodeError(too_large(size, max_size))


class Readers:
    """Builds the `table` of reading functions for a message class, or for the entries of a map.

    `put` sets an attribute of a message. `strict.py` and `selecting.py` have subclasses, which
    build other tables for the same loop.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        put: Setter,
        is_message_set: bool = False,
        value_table: list[Read] | None = None,
    ) -> None:
        self.value_table = value_table
        """If given, this table reads a map's values, in the place of their class's own table."""
        self.put = put
        self.fields = fields
        self.is_message_set = is_message_set
        self.by_tag = {field.number << 3 | field.wire_type: field for field in fields}
        # A list of numbers may come packed, with the wire type LEN, even if not declared so.
        self.by_tag |= {f.number << 3 | WireType.LEN: f for f in fields if f.packable}
        owners = dict.fromkeys(self.bit_owners())
        self.bits = {owner: 1 << index for index, owner in enumerate(owners)}
        self.table = self.tag_table().first_bytes

    @classmethod
    def table_of(cls, schema: Schema) -> list[Read]:
        """Return the table for a message class. It is built on first use, and then cached."""
        if cls not in schema.derived:
            readers = cls(schema.fields, setter(schema.cls), schema.message_set)
            schema.derived.setdefault(cls, readers.table)
        table: list[Read] = schema.derived[cls]
        return table

    def tag_table(self) -> TagTable:
        return TagTable(self.known_tags(), self.reader)

    def known_tags(self) -> set[int]:
        """Return the tags that `reader` has a function for. Others start unknown fields."""
        return {*self.by_tag, ITEM_TAG} if self.is_message_set else set(self.by_tag)

    def bit_owners(self) -> Sequence[object]:
        """Return the lists, maps and oneofs. Each needs a bit in `DECODED`; see `stores.py`."""
        owners: list[object] = []
        for field in self.fields:
            if field.oneof:
                owners.append(field.oneof)
            elif field.repeated or field.entry:
                owners.append(field)
        return owners

    def reader(self, tag: int, tag_size: int) -> Read:
        """Return the function for a known tag. `tag_size` is the tag's length in bytes."""
        field = self.by_tag.get(tag)
        if field is None:  # The tag starts an item of a MessageSet.
            readers = {each: self.extension_reader(each) for each in self.extensions()}
            return item_reader(readers, tag_size)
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
        """Return the table for the fields inside the sub-message `field`."""
        return self.value_table or self.table_of(field.type.__schema__)

    def entry_table(self, field: Field) -> list[Read]:
        """Return the table for the key and the value inside each entry of the map `field`."""
        assert field.entry
        return type(self)(field.entry, setattr).table

    def extensions(self) -> Sequence[Field]:
        """Return the fields that the items of a MessageSet are read into."""
        return self.fields

    def extension_reader(self, field: Field) -> Read:
        return message_reader(field, self.inner_table(field), self.put, 0)

    def container(self, field: Field) -> stores.GetContainer:
        """Return the function that finds a message's list or dict for `field`."""
        return stores.container_of(field, self.bits[field], self.put)

    def store(self, field: Field) -> Setter:
        """Return the function that puts one value of `field` into a message."""
        if field.repeated:
            return stores.list_store(self.bits[field], self.put)
        if field.oneof:
            return stores.oneof_store(field, self.bits[field.oneof], self.put)
        return self.put
