"""A strict way to decode, which raises where `decode` would silently lose or misread a value.

The specification accepts almost any bytes as almost any type of message:

- If a singular field comes twice, the last value wins.
- A number that is too large for its field is cut to the field's width.
- A field with the wrong wire type is kept as an unknown field.

An encoder that uses the same schema writes none of these. So each is a sign that the data does not
fit the type, and is called a misfit. `load` reads files strictly, to notice a wrong type.

This is the same decoder as in `reader.py`, with a table of stricter functions.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cache
from typing import Any

from pywire.binary.mapped import mapped_bytes_reader
from pywire.binary.message_set import ITEM_TAG
from pywire.binary.nested_readers import entries_reader
from pywire.binary.packed import unpacker
from pywire.binary.reader import Readers
from pywire.binary.scalar_readers import Read, scalar_reader
from pywire.binary.selecting import SelectingReaders
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, BYTES, UINT64, Integer, Scalar, ZigZag
from pywire.model.schema import schema_of
from pywire.model.selection import Selection
from pywire.model.storage import DECODED, Setter
from pywire.wire import WireType, read_length, read_varint, to_signed
from pywire.wire.bulk import TOP_BIT


class Misfit(Exception):
    """The data does not fit the type. `pywire.files` then finds the place, and explains it."""


def strict_table(cls: type[Message], selection: Selection | None = None) -> list[Read]:
    """Return a table for `read_root` that raises `Misfit` if a field that it reads does not fit."""
    if selection:
        return _StrictSelectingReaders.table_for(selection)
    return _StrictReaders.table_of(schema_of(cls).checked)


def has_room_for(scalar: Scalar[Any], varint: int) -> bool:
    """Whether the type `scalar` can hold the value of a varint without dropping any bit."""
    if isinstance(scalar, ZigZag):
        return varint < 1 << scalar.bits
    if isinstance(scalar, Integer) and scalar.bits == 32:
        return scalar.low <= to_signed(varint, 64) <= scalar.high
    return scalar is not BOOL or varint < 2


def is_narrow(field: Field) -> bool:
    """Whether a field holds varints of fewer than 64 bits."""
    return field.wire_type is WireType.VARINT and getattr(field.scalar, "bits", 1) < 64


class _StrictReaders(Readers):
    def known_tags(self) -> set[int]:
        """Each declared field number is known under every wire type.

        A wrong wire type then reaches `reader`, which raises `Misfit`.
        """
        wire_types = set(WireType) - {WireType.EGROUP}
        tags = {field.number << 3 | wire_type for field in self.fields for wire_type in wire_types}
        return tags | super().known_tags()

    def reader(self, tag: int, tag_size: int) -> Read:
        field = self.by_tag.get(tag)
        if field is None:
            if self.is_message_set and tag == ITEM_TAG:
                return super().reader(tag, tag_size)
            raise Misfit
        if field.entry:
            table = self.entry_table(field)
            return entries_reader(field, table, self.container(field), tag_size, _raise_misfit)
        if field.scalar is BYTES:
            return mapped_bytes_reader(field.attribute, self.store(field))
        if not is_narrow(field):
            return super().reader(tag, tag_size)
        assert field.scalar
        if tag & 7 == WireType.LEN:
            return _packed_reader(field.scalar, super().reader(tag, tag_size))
        if field.scalar is BOOL:
            return _bool_reader(field.attribute, self.store(field))
        strict_field = copy(field)
        if isinstance(field.scalar, EnumSchema):
            strict_field.scalar = _range_checked(field.scalar)
        else:
            strict_field.scalar = _cached_range_checked(field.scalar)
        return scalar_reader(strict_field, self.store(field), tag_size)

    def bit_owners(self) -> Sequence[object]:
        """Give every field or oneof a bit, so that `store` can tell whether it has come before."""
        return [field.oneof or field for field in self.fields]

    def store(self, field: Field) -> Setter:
        if field.repeated or (field.message and not field.oneof):
            return super().store(field)
        bit, put = self.bits[field.oneof or field], self.put
        is_message = field.message is not None

        def store_once(message: Any, attribute: str, value: Any) -> None:
            """Store a value, or raise `Misfit` if that would overwrite an earlier value."""
            arrived = message.__decoded__
            # A sub-message may come twice. Its parts are merged in one object, so nothing is lost.
            if arrived & bit and not (is_message and getattr(message, attribute) is value):
                raise Misfit
            put(message, DECODED, arrived | bit)
            put(message, attribute, value)

        return store_once


class _StrictSelectingReaders(SelectingReaders, _StrictReaders):
    full_readers = _StrictReaders


def _raise_misfit() -> None:
    raise Misfit


def _range_checked(scalar: Any) -> Any:
    """Return a copy of an integer or enum type that raises `Misfit` for too large a varint."""

    def from_raw(varint: int) -> Any:
        if varint >> 31 and not has_room_for(scalar, varint):
            raise Misfit
        return scalar.from_raw(varint)

    checked = copy(scalar)
    checked.from_raw = from_raw
    return checked


_cached_range_checked = cache(_range_checked)
"""For integer types only. Caching an enum would keep its class from being freed."""


def _bool_reader(attribute: str, store: Setter) -> Read:
    """Return a function that reads a bool, and raises `Misfit` unless the varint is 0 or 1."""

    def read_bool(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        if position < end and (varint := data[position]) < 2:
            position += 1
        else:
            varint, position = read_varint(data, position, end)
            if varint > 1:
                raise Misfit
        store(message, attribute, varint == 1)
        return position

    return read_bool


def _packed_reader(scalar: Scalar[Any], read: Read) -> Read:
    """Wrap the reader of a packed list, to raise `Misfit` for a number too large for `scalar`."""
    unpack_varints = unpacker(UINT64)

    def read_packed(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        stop = read(message, data, position, end, depth)
        # Only a varint of five bytes or more can be too wide for an integer type.
        has_long_varint = (
            stop - position > 5 and data[position:stop].translate(TOP_BIT).find(b"\1\1\1\1") >= 0
        )
        if has_long_varint or scalar is BOOL:
            varints = unpack_varints(data, *read_length(data, position, end))
            if not all(has_room_for(scalar, varint) for varint in varints):
                raise Misfit
        return stop

    return read_packed
