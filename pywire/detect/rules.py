"""What each field of a type asks of the bytes, worked out once so that `evidence` does little."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any

from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, UINT32, Integer, ZigZag
from pywire.model.schema import schema_of
from pywire.wire import MAX_SIZE, WireType, to_signed

_OVER_1_BIT = re.compile(rb"[\x02-\xff]")
# The start of a varint of five bytes or more, unless the rest keeps it within the type.
_LONG = rb"[\x80-\xff](?<![\x80-\xff]{2})[\x80-\xff]{3}"
_OVER_32_BITS = re.compile(_LONG + rb"(?![\x00-\x0f])")
_OVER_INT32 = re.compile(_LONG + rb"(?![\x00-\x07]|[\xf8-\xff]\xff{4}\x01)")


class Rule:
    """What one field asks of the bytes, when it comes with one wire type."""

    def __init__(self, field: Field, wire_type: int, is_key: bool) -> None:
        self.field = field
        self.is_key = is_key
        self.is_packed = field.packable and wire_type == WireType.LEN
        self.slot = None if field.repeated or field.entry else field.oneof or field.name
        """What may be filled only once: a singular field's name, or that of its oneof."""
        self.inside: Any = rules_of(field.message) if field.message else None
        """The `Rules` for the fields of a sub-message or a map entry, or `None`."""
        if field.entry:
            self.inside = Rules(dict(enumerate(field.entry, 1)), key=field.entry[0])
        self.holds_messages = bool(field.entry and field.entry[1].message)
        self.too_wide: re.Pattern[bytes] | None = None
        """For a varint of under 64 bits, finds each value that may not fit."""
        # A value needs a closer look only if its first byte or its size is outside these bounds.
        self.lowest, self.highest = 1 if self.slot and not field.presence else 0, 0xFF
        self.longest = MAX_SIZE
        if field.scalar is BOOL:
            self.too_wide, self.highest = _OVER_1_BIT, 1
        elif field.wire_type == WireType.VARINT and getattr(field.scalar, "bits", 64) < 64:
            is_unsigned = field.scalar is UINT32 or isinstance(field.scalar, ZigZag)
            self.too_wide, self.longest = _OVER_32_BITS if is_unsigned else _OVER_INT32, 4
        if self.is_packed or field.packed:
            self.highest = -1

    def has_room_for(self, varint: int) -> bool:
        """Whether the field keeps all of a number. Decoding would cut it to the field's width."""
        scalar = self.field.scalar
        if isinstance(scalar, ZigZag):
            return varint < 1 << scalar.bits
        if isinstance(scalar, Integer):
            return bool(scalar.low <= to_signed(varint, 64) <= scalar.high)
        return varint < 2


class Rules:
    """The rule for each tag of one message type, or of the entries of one map."""

    def __init__(self, by_number: dict[int, Field], key: Field | None = None) -> None:
        self.by_number = by_number
        self.key = key

    @cached_property
    def by_tag(self) -> dict[int, Rule]:
        """Made on first use, since a type can contain itself."""
        rules = {}
        for number, field in self.by_number.items():
            wire_types = [field.wire_type, WireType.LEN] if field.packable else [field.wire_type]
            for wire_type in wire_types:
                rules[number << 3 | wire_type] = Rule(field, wire_type, field is self.key)
        return rules


def rules_of(cls: type[Message]) -> Rules:
    """The rules of a class."""
    schema = schema_of(cls)
    rules: Rules = schema.derived.setdefault(Rules, Rules(schema.by_number))
    return rules
