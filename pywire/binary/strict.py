"""A strict `decode`, which raises where the normal one would lose or misread a value.

It is the same decoder, with a table of stricter functions for the fields.

The specification forgives much. The last of two values wins, a number is cut to the width of its
field, and a field with the wrong wire type is kept as unknown. No encoder of the right type writes
any of these, so each is a sign that the data has another type. pywire calls such a place a misfit.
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

_TOP_BIT = bytes(byte >> 7 for byte in range(256))


class Misfit(Exception):
    """The data has a misfit. `pywire.files.diagnosis.evidence` finds its place and explains it."""


def strict_table(cls: type[Message], selection: Selection | None = None) -> list[Read]:
    """A table for `read_root` that raises `Misfit` at the first misfit in a field that it reads."""
    if selection:
        return _StrictSelectingReaders.table_for(selection)
    return _StrictReaders.table_of(schema_of(cls).checked)


def has_room_for(scalar: Scalar[Any], varint: int) -> bool:
    """Whether a type keeps all the bits of a varint."""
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
            parts = self.entry_table(field)
            return entries_reader(field, parts, self.container(field), tag_size, _refuse)
        if field.scalar is BYTES:
            return mapped_bytes_reader(field.attribute, self.store(field))
        if not is_narrow(field):
            return super().reader(tag, tag_size)
        assert field.scalar
        if tag & 7 == WireType.LEN:
            return _packed_reader(field.scalar, super().reader(tag, tag_size))
        if field.scalar is BOOL:
            return _bool_reader(field.attribute, self.store(field))
        exact = copy(field)
        is_enum = isinstance(field.scalar, EnumSchema)
        exact.scalar = _exact(field.scalar) if is_enum else _exact_integer(field.scalar)
        return scalar_reader(exact, self.store(field), tag_size)

    def bit_owners(self) -> Sequence[object]:
        """Every field has a bit here, which tells whether the field has come before."""
        return [field.oneof or field for field in self.fields]

    def store(self, field: Field) -> Setter:
        if field.repeated or (field.message and not field.oneof):
            return super().store(field)
        bit, put = self.bits[field.oneof or field], self.put
        is_message = field.message is not None

        def store_once(message: Any, attribute: str, value: Any) -> None:
            begun = message.__decoded__
            # The second part of a sub-message has been merged into the first, so nothing is lost.
            if begun & bit and not (is_message and getattr(message, attribute) is value):
                raise Misfit
            put(message, DECODED, begun | bit)
            put(message, attribute, value)

        return store_once


class _StrictSelectingReaders(SelectingReaders, _StrictReaders):
    full_readers = _StrictReaders


def _refuse() -> None:
    raise Misfit


def _exact(scalar: Any) -> Any:
    """A copy of an integer or enum type that refuses a varint which is too wide for it."""

    def from_raw(varint: int) -> Any:
        if varint >> 31 and not has_room_for(scalar, varint):
            raise Misfit
        return scalar.from_raw(varint)

    exact = copy(scalar)
    exact.from_raw = from_raw
    return exact


_exact_integer = cache(_exact)  # An enum is not cached, so that its class can be freed.


def _bool_reader(attribute: str, store: Setter) -> Read:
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
    unpack_varints = unpacker(UINT64)

    def read_packed(message: Any, data: bytes, position: int, end: int, depth: int) -> int:
        stop = read(message, data, position, end, depth)
        # Only a varint of five bytes or more can be too wide for an integer type.
        has_long_varint = (
            stop - position > 5 and data[position:stop].translate(_TOP_BIT).find(b"\1\1\1\1") >= 0
        )
        if has_long_varint or scalar is BOOL:
            varints = unpack_varints(data, *read_length(data, position, end))
            if not all(has_room_for(scalar, varint) for varint in varints):
                raise Misfit
        return stop

    return read_packed
