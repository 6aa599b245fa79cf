"""Writes a message in binary with variations, which are unusual but legal encodings.

docs/wire-format.md explains tags, varints, packed lists and presence.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from pywire.binary.writer import encode
from pywire.fuzz.formats.variations import VariationPlan
from pywire.fuzz.generating.routes import other_members
from pywire.fuzz.generating.values import plain_value
from pywire.model.editing import walk
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.storage import store_unknown
from pywire.wire import (
    RawField,
    WireType,
    encode_field,
    encode_varint,
    iter_fields,
    read_fixed,
    read_varint,
)

EQUIVALENT_VARIATIONS = {
    "reorder": "fields are out of order",
    "split": "a sub-message comes in two pieces, which must be merged",
    "repack": "a list is packed though it is declared unpacked, or the reverse",
    "chunk": "a packed list is split into several pieces",
    "pad": "a varint has more bytes than it needs",
    "overwrite": "a scalar comes twice, and the last must win",
    "switch": "two members of a oneof are written, and the last must win",
    "zero": "a field with no presence is written though it is zero",
    "omit": "a map entry leaves out a key or value that is zero",
    "rekey": "a map key comes twice, and the last must win",
}
"""The variations that leave the message equal, each with its description in a finding."""

UNKNOWN_FIELD_VARIATIONS: dict[str, tuple[str, WireType, Any]] = {
    "unknown varint": ("an unknown varint", WireType.VARINT, 300),
    "unknown i32": ("an unknown 32-bit field", WireType.I32, 7),
    "unknown len": ("an unknown length-delimited field", WireType.LEN, b"new"),
    "unknown i64": ("an unknown 64-bit field", WireType.I64, 2**63),
    "unknown group": ("an unknown group", WireType.SGROUP, [(1, WireType.VARINT, 1)]),
}
"""The variations that add a field which the schema lacks: description, wire type and value."""

VARIATIONS = {
    **{name: f"a message has {words}" for name, (words, _, _) in UNKNOWN_FIELD_VARIATIONS.items()},
    **EQUIVALENT_VARIATIONS,
}

_PADDING_FIELD_SIZE = 100


def write(message: Message, plan: VariationPlan) -> bytes:
    """Encode a message with the variations of a plan.

    A variation that adds unknown fields changes `message` itself.
    """
    if not plan.variations.isdisjoint(UNKNOWN_FIELD_VARIATIONS):
        _add_unknown_fields(message, plan)
    plain = encode(message, partial=True)
    if plan.variations.isdisjoint(EQUIVALENT_VARIATIONS):
        return plain
    return b"".join(_Rewriter(plan).message(type(message), iter_fields(plain)))


def padding(cls: type[Message], length: int) -> bytes:
    """Return `length` bytes of fields that `cls` does not declare, each about 100 bytes long.

    Return no bytes if `length` is too small for even an empty field.
    """
    number = next(_free_numbers(cls))
    overhead = len(encode_field(number, WireType.LEN, b""))
    if length < overhead:
        return b""
    whole, rest = divmod(length - overhead, _PADDING_FIELD_SIZE)
    full = encode_field(number, WireType.LEN, b"a" * (_PADDING_FIELD_SIZE - overhead))
    return full * whole + encode_field(number, WireType.LEN, b"a" * rest)


def _free_numbers(cls: type[Message]) -> Iterator[int]:
    return (number for number in range(1000, 19000) if number not in cls.__schema__.by_number)


def _add_unknown_fields(root: Message, plan: VariationPlan) -> None:
    """Add the plan's unknown fields to `root` and to each of its sub-messages."""
    chosen = [
        (wire_type, value)
        for name, (_, wire_type, value) in UNKNOWN_FIELD_VARIATIONS.items()
        if name in plan.variations
    ]
    for message, _ in walk(root):
        if not message.__schema__.message_set:
            fields = zip(_free_numbers(type(message)), chosen, strict=False)
            store_unknown(message, b"".join(encode_field(number, *raw) for number, raw in fields))


class _Rewriter:
    """Rewrites an encoded message with the variations of a plan.

    Each method rewrites the thing that it is named after. The methods that return lists give one
    encoded field, with its tag, in each item. So the caller can reorder the items or split them
    between two messages.
    """

    def __init__(self, plan: VariationPlan) -> None:
        self.plan = plan

    def message(self, cls: type[Message], raw_fields: Iterable[RawField]) -> list[bytes]:
        schema = cls.__schema__
        known: dict[Field, list[RawField]] = {}
        unknown = []
        for raw in raw_fields:
            field = schema.by_number.get(raw.number)
            if field and not schema.message_set and _is_known(field, raw):
                known.setdefault(field, []).append(raw)
            else:
                unknown.append(encode_field(*raw))
        per_field = [
            (field.number, self.other_member(field) + self.field(field, occurrences))
            for field, occurrences in known.items()
        ]
        if "zero" in self.plan.variations and schema.fields:
            field = self.plan.pick(schema.fields)
            if field not in known and not field.presence and field.default is not None:
                per_field.append((field.number, self.scalar(field, _raw(field, field.default))))
        return self.plan.ordered([*per_field, (0, unknown)])

    def other_member(self, field: Field) -> list[bytes]:
        """For the variation "switch", encode another member of the field's oneof, to be written
        first.

        Only one member of a oneof can be set, so a parser must let `field` replace that member.
        Return an empty list if the variation is not used here.
        """
        if not field.oneof or not self.plan.uses("switch", field.number):
            return []
        others = [other for other in other_members(field) if other.scalar]
        if not others:
            return []
        other = self.plan.pick(others, field.number)
        return [self.tagged(other, _other_value(other, None))]

    def field(self, field: Field, raw_fields: list[RawField]) -> list[bytes]:
        if field.packable:
            return self.number_list(field, raw_fields)
        if field.entry:
            return [item for raw in raw_fields for item in self.entry(field, raw.value)]
        rewrite = self.sub_message if field.message else self.scalar
        return [item for raw in raw_fields for item in rewrite(field, raw.value)]

    def scalar(self, field: Field, value: Any) -> list[bytes]:
        if not field.repeated and self.plan.uses("overwrite", field.number):
            return [self.tagged(field, _other_value(field, value)), self.tagged(field, value)]
        return [self.tagged(field, value)]

    def sub_message(self, field: Field, value: Any) -> list[bytes]:
        encoded = self.message(field.type, value if field.group else iter_fields(value))
        pieces = [encoded]
        if not field.repeated and self.plan.uses("split", field.number):
            cut = self.plan.pick([len(encoded) // 2, 1, len(encoded)], field.number)
            pieces = [encoded[:cut], encoded[cut:]]
        return [self.tagged(field, b"".join(piece)) for piece in pieces]

    def entry(self, field: Field, payload: bytes) -> list[bytes]:
        assert field.entry
        key, value = iter_fields(payload)
        per_field = []
        for entry_field, raw in zip(field.entry, (key, value), strict=True):
            is_default = not raw.value and not entry_field.default
            if not (is_default and self.plan.uses("omit", field.number, entry_field.number)):
                per_field.append((entry_field.number, self.field(entry_field, [raw])))
        payloads = [b"".join(self.plan.ordered(per_field))]
        if field.scalar and self.plan.uses("rekey", field.number):
            other = value._replace(value=_other_value(field, value.value))
            payloads.insert(0, encode_field(*key) + encode_field(*other))
        return [self.tagged(field, each) for each in payloads]

    def number_list(self, field: Field, raw_fields: list[RawField]) -> list[bytes]:
        """Encode a list of numbers, mixing the two legal forms if the plan says so.

        In the packed form several numbers share one tag. In the other form each number has its own
        tag.
        """
        values = [value for raw in raw_fields for value in _elements(raw, field.wire_type)]
        pieces = [values]
        if self.plan.uses("chunk", field.number):
            size = self.plan.pick([1, 2, len(values)], field.number)
            pieces = [values[start : start + size] for start in range(0, len(values), size)]
            pieces.append([])  # An empty packed piece is legal too.
        encoded = []
        for index, piece in enumerate(pieces):
            is_packed = field.packed != self.plan.uses("repack", field.number, index)
            if is_packed:
                payload = b"".join([self.number(field, value) for value in piece])
                encoded.append(self.delimited(field, payload))
            else:
                encoded += [self.tagged(field, value) for value in piece]
        return encoded

    def tagged(self, field: Field, value: Any) -> bytes:
        """Encode one value of a field, with its tag."""
        if field.wire_type is WireType.LEN:
            return self.delimited(field, value)
        if field.group:
            return b"".join(
                (self.tag(field, WireType.SGROUP), value, self.tag(field, WireType.EGROUP))
            )
        return self.tag(field, field.wire_type) + self.number(field, value)

    def delimited(self, field: Field, payload: bytes) -> bytes:
        length = self.varint(len(payload), 5, field.number, 1)
        return b"".join((self.tag(field, WireType.LEN), length, payload))

    def tag(self, field: Field, wire_type: WireType) -> bytes:
        return self.varint(field.number << 3 | wire_type, 5, field.number, 0)

    def number(self, field: Field, value: int) -> bytes:
        if field.wire_type is WireType.VARINT:
            return self.varint(value, 10, field.number, 1)
        return value.to_bytes(4 if field.wire_type is WireType.I32 else 8, "little")

    def varint(self, value: int, longest: int, *place: int) -> bytes:
        """Encode a varint. The variation "pad" makes it longer, up to `longest` bytes."""
        plain = encode_varint(value)
        if not self.plan.uses("pad", *place):
            return plain
        room = longest - len(plain)
        return encode_varint(value, min(self.plan.pick((1, 1, 2, room), *place), room))


def _is_known(field: Field, raw: RawField) -> bool:
    """Whether `raw`, which has the number of `field`, can be rewritten as a value of `field`.

    It cannot if its wire type is wrong, if the enum does not allow its number, or if it is a map
    entry that holds anything but a key and then a value.
    """
    if raw.wire_type is not field.wire_type:
        return field.packable and raw.wire_type is WireType.LEN
    if field.entry:
        inner = list(iter_fields(raw.value))
        in_order = [each.number for each in inner] == [1, 2]
        return in_order and all(map(_is_known, field.entry, inner))
    scalar = field.scalar
    return not isinstance(scalar, EnumSchema) or scalar.admits(scalar.from_raw(raw.value))


def _raw(field: Field, value: Any) -> Any:
    assert field.scalar
    return field.scalar.to_raw(value)


def _other_value(field: Field, real: Any) -> Any:
    """Return a raw value that differs from `real`, to be written first and then overwritten.

    The value is an ordinary one (the type's plain value or zero), so that it causes no failure
    itself.
    """
    assert field.scalar
    plain = _raw(field, plain_value(field.scalar))
    return _raw(field, field.scalar.zero) if plain == real else plain


def _elements(raw: RawField, wire_type: WireType) -> list[int]:
    """Return the numbers in a raw field: several if the field is packed, and otherwise one."""
    if raw.wire_type is not WireType.LEN:
        return [raw.value]
    values, position, end = [], 0, len(raw.value)
    while position < end:
        if wire_type is WireType.VARINT:
            value, position = read_varint(raw.value, position, end)
        else:
            value, position = read_fixed(raw.value, position, end, wire_type)
        values.append(value)
    return values
