"""The same message in other bytes, by the liberties that the wire format allows a writer."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection, Iterable
from random import Random
from typing import Any

from pywire.fuzz.routes import boundary_values
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.wire import RawField, WireType, encode_field, encode_varint, iter_fields, read_varint

TRICKS = ("reorder", "split", "repack", "pad", "overwrite")

_Fields = dict[int, Field]


def scramble(cls: type[Message], plain: bytes, tricks: Collection[str], random: Random) -> bytes:
    """Apply some of `TRICKS`, here and there, to what `encode` wrote."""
    return b"".join(_Scrambler(tricks, random).message(_fields_of(cls), iter_fields(plain)))


def fields_inside(field: Field) -> _Fields:
    """By number, the fields of a sub-message or a map entry."""
    return dict(enumerate(field.entry, 1)) if field.entry else _fields_of(field.type)


def _fields_of(cls: type[Message]) -> _Fields:
    # The items of a MessageSet are left as they are.
    return {} if cls.__schema__.message_set else cls.__schema__.by_number


class _Scrambler:
    def __init__(self, tricks: Collection[str], random: Random) -> None:
        self.tricks = tricks
        self.random = random

    def tries(self, trick: str) -> bool:
        return trick in self.tricks and self.random.random() < 0.6

    def message(self, fields: _Fields, raws: Iterable[RawField]) -> list[bytes]:
        """Whole fields. Those of one number keep their order, and so do all unknown ones."""
        queues: dict[Field | None, deque[bytes]] = {}
        for raw in raws:
            field = fields.get(raw.number)
            if field and _is_known(field, raw):
                queues.setdefault(field, deque()).extend(self.field(field, raw))
            else:
                queues.setdefault(None, deque()).append(encode_field(*raw))
        turns = [queue for queue in queues.values() for _ in queue]
        if self.tries("reorder"):
            self.random.shuffle(turns)
        return [queue.popleft() for queue in turns]

    def field(self, field: Field, raw: RawField) -> list[bytes]:
        if field.entry or field.message:
            return self.nested(field, raw)
        assert field.scalar
        if field.packable:
            return self.numbers(field, raw)
        values = [raw.value]
        if not field.repeated and self.tries("overwrite"):
            values.insert(0, field.scalar.to_raw(self.random.choice(boundary_values(field.scalar))))
        return [self.record(field.number, field.wire_type, value) for value in values]

    def nested(self, field: Field, raw: RawField) -> list[bytes]:
        inner = raw.value if field.group else iter_fields(raw.value)
        pieces = [self.message(fields_inside(field), inner)]
        if not field.repeated and not field.entry and self.tries("split"):
            cut = self.random.randint(0, len(pieces[0]))
            pieces = [pieces[0][:cut], pieces[0][cut:]]
        return [self.record(field.number, field.wire_type, b"".join(piece)) for piece in pieces]

    def numbers(self, field: Field, raw: RawField) -> list[bytes]:
        """A packed run or a lone element, as any mixture of the two."""
        packed = raw.wire_type is WireType.LEN
        elements = split_packed(raw.value, field.wire_type) if packed else []
        values = [_raw_value(element, field.wire_type) for element in elements] or [raw.value]
        records = []
        while values:
            count = len(values)
            if self.tries("repack"):
                count, packed = self.random.randint(1, count), self.random.random() < 0.5
            run, values = values[:count], values[count:]
            if packed:
                payload = b"".join(self.value(field.wire_type, value) for value in run)
                records.append(self.record(field.number, WireType.LEN, payload))
            else:
                records += [self.record(field.number, field.wire_type, value) for value in run]
        return records

    def record(self, number: int, wire_type: WireType, value: Any) -> bytes:
        tag = self.varint(number << 3 | wire_type, 5)
        if wire_type is WireType.SGROUP:
            return b"".join((tag, value, self.varint(number << 3 | WireType.EGROUP, 5)))
        if wire_type is WireType.LEN:
            return b"".join((tag, self.varint(len(value), 5), value))
        return tag + self.value(wire_type, value)

    def value(self, wire_type: WireType, value: int) -> bytes:
        if wire_type is WireType.VARINT:
            return self.varint(value, 10)
        return value.to_bytes(4 if wire_type is WireType.I32 else 8, "little")

    def varint(self, value: int, longest: int) -> bytes:
        plain = encode_varint(value)
        return encode_varint(
            value, self.random.randint(0, longest - len(plain)) * self.tries("pad")
        )


def _is_known(field: Field, raw: RawField) -> bool:
    """Whether a field that has a known number is really that field, and not an unknown one."""
    if raw.wire_type is not field.wire_type:
        return field.packable and raw.wire_type is WireType.LEN
    if field.entry:
        parts = list(iter_fields(raw.value))
        in_order = [part.number for part in parts] == [1, 2]
        return in_order and all(map(_is_known, field.entry, parts))
    scalar = field.scalar
    return not isinstance(scalar, EnumSchema) or scalar.admits(scalar.from_raw(raw.value))


def split_packed(payload: bytes, wire_type: WireType) -> list[bytes]:
    """The bytes of each element of a packed field."""
    if wire_type is WireType.VARINT:
        return re.findall(rb"[\x80-\xff]*[\0-\x7f]|[\x80-\xff]+", payload)
    width = 4 if wire_type is WireType.I32 else 8
    return [payload[start : start + width] for start in range(0, len(payload), width)]


def _raw_value(element: bytes, wire_type: WireType) -> int:
    if wire_type is WireType.VARINT:
        return read_varint(element, 0, len(element))[0]
    return int.from_bytes(element, "little")
