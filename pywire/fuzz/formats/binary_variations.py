"""Writes a message in unusual but legal binary encodings. Each such variation is a "trick"."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pywire.binary.writer import encode
from pywire.fuzz.generating.routes import other_members
from pywire.fuzz.formats.variations import Style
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

EQUIVALENT_TRICKS = {
    "reorder": "fields are out of order",
    "split": "a sub-message comes in two pieces, which must be merged",
    "repack": "a packed list is expanded, or the reverse",
    "chunk": "a packed list comes in several runs",
    "pad": "a varint has more bytes than it needs",
    "overwrite": "a scalar comes twice, and the last must win",
    "switch": "two members of a oneof come, and the last must win",
    "zero": "a field with no presence is written though it is zero",
    "omit": "a map entry leaves out a key or value that is zero",
    "rekey": "a map key comes twice, and the last must win",
}
"""The tricks that leave the message equal, each with the words that a finding uses for it."""

UNKNOWN_TRICKS: dict[str, tuple[str, WireType, Any]] = {
    "unknown varint": ("an unknown varint", WireType.VARINT, 300),
    "unknown i32": ("an unknown 32-bit field", WireType.I32, 7),
    "unknown len": ("an unknown length-delimited field", WireType.LEN, b"new"),
    "unknown i64": ("an unknown 64-bit field", WireType.I64, 2**63),
    "unknown group": ("an unknown group", WireType.SGROUP, [(1, WireType.VARINT, 1)]),
}
"""The tricks that add a field which the schema lacks, each with its words, wire type and value."""

TRICKS = {
    **{name: f"a message has {words}" for name, (words, _, _) in UNKNOWN_TRICKS.items()},
    **EQUIVALENT_TRICKS,
}

_PADDING_FIELD = 100


def write(message: Message, style: Style) -> bytes:
    """Encode a message in a style. Unknown fields are added to the message itself."""
    if not style.tricks.isdisjoint(UNKNOWN_TRICKS):
        _add_unknown_fields(message, style)
    plain = encode(message, partial=True)
    if style.tricks.isdisjoint(EQUIVALENT_TRICKS):
        return plain
    return b"".join(_Rewriter(style).message(type(message), iter_fields(plain)))


def padding(cls: type[Message], length: int) -> bytes:
    """Return `length` bytes of fields that `cls` does not declare, each about 100 bytes long.

    Return no bytes if `length` is too small for even an empty field.
    """
    number = next(_free_numbers(cls))
    overhead = len(encode_field(number, WireType.LEN, b""))
    if length < overhead:
        return b""
    whole, rest = divmod(length - overhead, _PADDING_FIELD)
    full = encode_field(number, WireType.LEN, b"a" * (_PADDING_FIELD - overhead))
    return full * whole + encode_field(number, WireType.LEN, b"a" * rest)


def _free_numbers(cls: type[Message]) -> Iterator[int]:
    return (number for number in range(1000, 19000) if number not in cls.__schema__.by_number)


def _add_unknown_fields(root: Message, style: Style) -> None:
    chosen = [(kind, v) for name, (_, kind, v) in UNKNOWN_TRICKS.items() if name in style.tricks]
    for message, _ in walk(root):
        if not message.__schema__.message_set:
            fields = zip(_free_numbers(type(message)), chosen, strict=False)
            store_unknown(message, b"".join(encode_field(number, *raw) for number, raw in fields))


class _Rewriter:
    """Rewrites an encoded message with the tricks of a style.

    The methods that return lists give one encoded field, with its tag, in each item. So the caller
    can reorder the items or split them between two messages.
    """

    def __init__(self, style: Style) -> None:
        self.style = style

    def message(self, cls: type[Message], raws: Iterable[RawField]) -> list[bytes]:
        schema = cls.__schema__
        known: dict[Field, list[RawField]] = {}
        unknown = []
        for raw in raws:
            field = schema.by_number.get(raw.number)
            if field and not schema.message_set and _is_known(field, raw):
                known.setdefault(field, []).append(raw)
            else:
                unknown.append(encode_field(*raw))
        groups = [(f.number, self.switch(f) + self.field(f, own)) for f, own in known.items()]
        if "zero" in self.style.tricks and schema.fields:
            field = self.style.pick(schema.fields)
            if field not in known and not field.presence and field.default is not None:
                groups.append((field.number, self.scalar(field, _raw(field, field.default))))
        return self.style.ordered([*groups, (0, unknown)])

    def switch(self, field: Field) -> list[bytes]:
        """For the trick "switch", encode another member of the field's oneof, to be written first.

        Only one member of a oneof can be set, so a parser must let `field` replace that member.
        Return an empty list if the trick is not used here.
        """
        if not field.oneof or not self.style.plays("switch", field.number):
            return []
        others = [other for other in other_members(field) if other.scalar]
        if not others:
            return []
        other = self.style.pick(others, field.number)
        return [self.record(other, _decoy(other, None))]

    def field(self, field: Field, raws: list[RawField]) -> list[bytes]:
        if field.packable:
            return self.numbers(field, raws)
        if field.entry:
            return [record for raw in raws for record in self.entry(field, raw.value)]
        rewrite = self.sub_message if field.message else self.scalar
        return [record for raw in raws for record in rewrite(field, raw.value)]

    def scalar(self, field: Field, value: Any) -> list[bytes]:
        if not field.repeated and self.style.plays("overwrite", field.number):
            return [self.record(field, _decoy(field, value)), self.record(field, value)]
        return [self.record(field, value)]

    def sub_message(self, field: Field, value: Any) -> list[bytes]:
        records = self.message(field.type, value if field.group else iter_fields(value))
        pieces = [records]
        if not field.repeated and self.style.plays("split", field.number):
            cut = self.style.pick([len(records) // 2, 1, len(records)], field.number)
            pieces = [records[:cut], records[cut:]]
        return [self.record(field, b"".join(piece)) for piece in pieces]

    def entry(self, field: Field, payload: bytes) -> list[bytes]:
        assert field.entry
        key, value = iter_fields(payload)
        groups = []
        for part, raw in zip(field.entry, (key, value), strict=True):
            is_default = not raw.value and not part.default
            if not (is_default and self.style.plays("omit", field.number, part.number)):
                groups.append((part.number, self.field(part, [raw])))
        payloads = [b"".join(self.style.ordered(groups))]
        if field.scalar and self.style.plays("rekey", field.number):
            decoy = value._replace(value=_decoy(field, value.value))
            payloads.insert(0, encode_field(*key) + encode_field(*decoy))
        return [self.record(field, each) for each in payloads]

    def numbers(self, field: Field, raws: list[RawField]) -> list[bytes]:
        """Encode a list of numbers, mixing the two legal forms if the style says so.

        In the packed form several numbers share one tag. In the other form each number has its own
        tag.
        """
        values = [value for raw in raws for value in _elements(raw, field.wire_type)]
        runs: Sequence[list[int]] = [values]
        if self.style.plays("chunk", field.number):
            size = self.style.pick([1, 2, len(values)], field.number)
            runs = [*(values[start : start + size] for start in range(0, len(values), size)), []]
        records = []
        for index, run in enumerate(runs):
            if field.packed == self.style.plays("repack", field.number, index):
                records += [self.record(field, value) for value in run]
            else:
                payload = b"".join([self.number(field, value) for value in run])
                records.append(self.delimited(field, payload))
        return records

    def record(self, field: Field, value: Any) -> bytes:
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
        plain = encode_varint(value)
        if not self.style.plays("pad", *place):
            return plain
        room = longest - len(plain)
        return encode_varint(value, min(self.style.pick((1, 1, 2, room), *place), room))


def _is_known(field: Field, raw: RawField) -> bool:
    """Whether `raw`, which has the number of `field`, can be rewritten as a value of `field`.

    It cannot if its wire type is wrong, if the enum does not allow its number, or if it is a map
    entry that holds anything but a key and then a value.
    """
    if raw.wire_type is not field.wire_type:
        return field.packable and raw.wire_type is WireType.LEN
    if field.entry:
        parts = list(iter_fields(raw.value))
        in_order = [part.number for part in parts] == [1, 2]
        return in_order and all(map(_is_known, field.entry, parts))
    scalar = field.scalar
    return not isinstance(scalar, EnumSchema) or scalar.admits(scalar.from_raw(raw.value))


def _raw(field: Field, value: Any) -> Any:
    assert field.scalar
    return field.scalar.to_raw(value)


def _decoy(field: Field, real: Any) -> Any:
    """Return a raw value that differs from `real`, to be written first and then overwritten.

    The value is an ordinary one (the type's plain value or zero), so that it causes no failure
    itself.
    """
    assert field.scalar
    plain = _raw(field, plain_value(field.scalar))
    return _raw(field, field.scalar.zero) if plain == real else plain


def _elements(raw: RawField, wire_type: WireType) -> list[int]:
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
