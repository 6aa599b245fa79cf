"""The fields of a message, guessed from every instance of it.

With the guessed schema, a sample should encode back to the same bytes, even after conversion to the
text format. So a payload that parses as a message, but whose bytes would change if that message
were encoded again, is given the type `bytes`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pywire.binary.schemaless import has_no_controls, judge_payloads
from pywire.errors import DecodeError
from pywire.lab.inference.values import (
    NumberType,
    are_packed_varints,
    guess_fixed_type,
    guess_packed_type,
    guess_varint_type,
)
from pywire.lab.literals import FIXED_BITS
from pywire.model.fields import RESERVED_FOR_PROTOBUF
from pywire.model.scalars import BYTES, INT64, STRING, Scalar
from pywire.wire import MAX_DEPTH, RawField, WireType, encode_field, iter_fields
from pywire.wire.fields import RESERVED_NUMBERS

MAX_NESTING = 30
"""protoc refuses declarations that are nested much deeper."""

_OUT_OF_ORDER = "fields are not in the order of their numbers"
_PADDED = "a varint is longer than it needs to be"


@dataclass
class GuessedField:
    """The guessed declaration of one field."""

    number: int
    repeated: bool
    scalar: Scalar[Any] | None = None
    shape: GuessedMessage | None = None
    """The guessed fields of the field's message type, if the field holds messages.

    If `scalar` is set too, the field is declared as `bytes`, because encoding the messages again
    would change their bytes.
    """
    group: bool = False
    packed: bool = False
    doubt: str = ""
    example: Any = None
    """One of the field's values, as it is on the wire, for the "such as" comment in the `.proto`.
    """


@dataclass
class GuessedMessage:
    """The guessed fields of one message type."""

    fields: list[GuessedField] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    """The reasons why some sample of this message would not encode back to the same bytes."""


def guess_shape(payloads: Iterable[bytes], depth: int = 0) -> GuessedMessage:
    """The shape of some encoded messages, or a `DecodeError` if one is not a message."""
    parsed = {payload: [*iter_fields(payload, MAX_DEPTH - depth)] for payload in payloads}
    shape = _shape(parsed.values(), depth)
    if any(b"".join(encode_field(*f) for f in fields) != data for data, fields in parsed.items()):
        shape.obstacles.append(_PADDED)
    return shape


def guess_from_payloads(payloads: list[bytes]) -> GuessedField:
    """The type of one field that has these payloads. Sub-messages are examined one level deep."""
    guess = GuessedField(number=1, repeated=False)
    _choose_payload_type(guess, payloads, MAX_NESTING - 1)
    return guess


def _shape(messages: Collection[list[RawField]], depth: int) -> GuessedMessage:
    shape, repeated = GuessedMessage(), set()
    values: dict[int, dict[WireType, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for fields in messages:
        for number, wire_type, value in fields:
            values[number][wire_type].append(value)
        repeated |= {n for n, count in Counter(f.number for f in fields).items() if count > 1}
    if any(a.number > b.number for fields in messages for a, b in pairwise(fields)):
        shape.obstacles.append(_OUT_OF_ORDER)
    for number, by_wire_type in sorted(values.items()):
        if len(by_wire_type) > 1:
            names = " and ".join(wire_type.name for wire_type in sorted(by_wire_type))
            shape.obstacles.append(f"field {number} comes as {names}")
        if number in RESERVED_NUMBERS:
            shape.obstacles.append(f"there is a field {number}, but {RESERVED_FOR_PROTOBUF}")
        elif WireType.SGROUP in by_wire_type and depth >= MAX_NESTING:
            shape.obstacles.append(f"groups are nested more than {MAX_NESTING} deep")
        else:
            guess = GuessedField(number, number in repeated)
            _choose_type(guess, by_wire_type, depth)
            shape.fields.append(guess)
            shape.obstacles += guess.shape.obstacles if guess.shape and guess.group else []
    return shape


def _choose_type(guess: GuessedField, values: dict[WireType, list[Any]], depth: int) -> None:
    """Choose the type of `guess` from the field's values, which are grouped by wire type.

    A declaration accepts only one wire type, except that a list of numbers also accepts LEN, its
    packed form. Values of any other wire type will be decoded as unknown fields.
    """
    wire_type = max(values, key=lambda each: (each is not WireType.LEN, len(values[each])))
    if WireType.LEN in values and not _could_be_packed(values[WireType.LEN], wire_type):
        _choose_payload_type(guess, values[WireType.LEN], depth)
    elif wire_type is WireType.SGROUP:
        guess.group, guess.shape = True, _shape(values[wire_type], depth + 1)
    else:
        numbers, bits = set(values[wire_type]), FIXED_BITS.get(wire_type)
        guess.scalar, guess.doubt = (
            guess_fixed_type(numbers, bits) if bits else guess_varint_type(numbers)
        )
        guess.example = max(values[wire_type], key=bool)
        guess.repeated |= WireType.LEN in values


def _could_be_packed(payloads: list[bytes], wire_type: WireType) -> bool:
    if wire_type in FIXED_BITS:
        return not any(len(payload) % (FIXED_BITS[wire_type] // 8) for payload in payloads)
    return wire_type is WireType.VARINT and are_packed_varints(payloads)


def _choose_payload_type(guess: GuessedField, values: list[bytes], depth: int) -> None:
    payloads = [*dict.fromkeys(filter(None, values))]
    if not payloads:
        guess.scalar, guess.doubt = BYTES, "Always empty, so it could be a string or a message."
        return
    kind = judge_payloads(payloads, MAX_DEPTH - depth - 1)
    shape = _message_shape(payloads, depth)
    is_exact_message = shape is not None and not shape.obstacles
    if kind == "string":
        guess.scalar, guess.example = STRING, payloads[0]
        guess.doubt = "Could be a message." if is_exact_message else ""
    elif shape and is_exact_message:
        guess.shape, guess.doubt = shape, _doubt_of_message(guess, shape, payloads)
    # An encoder writes no field for an empty packed list, and only one field for any other. So a
    # field that is ever empty, or occurs twice in a message, cannot be declared as packed.
    elif all(values) and not guess.repeated and (reading := _guess_packed(payloads, shape)):
        guess.scalar, guess.repeated, guess.packed = reading.scalar, True, True
        guess.doubt = f"{reading.doubt} Could be bytes.".lstrip()
    else:
        guess.scalar = BYTES
        if shape:
            guess.shape = shape
            guess.doubt = f"Could be the message Field{guess.number}, but its bytes would then"
            guess.doubt += f" change, since {shape.obstacles[0]}."


def _message_shape(payloads: list[bytes], depth: int) -> GuessedMessage | None:
    try:
        return guess_shape(payloads, depth + 1) if depth < MAX_NESTING else None
    except DecodeError:
        return None


def _guess_packed(payloads: list[bytes], shape: GuessedMessage | None) -> NumberType | None:
    """Return the element type if the payloads look like packed lists, or else `None`.

    `shape` is given if the payloads also parse as messages. A list of integers often parses by
    chance as a message of varint fields, but seldom as a message with other fields. So other fields
    in `shape` count against a list.
    """
    if shape and not _has_only_varints(shape):
        if len(payloads) > 1:
            return None
        if shape.obstacles == [_OUT_OF_ORDER]:
            return guess_packed_type(payloads)
    return guess_packed_type(payloads) or (
        NumberType(INT64) if are_packed_varints(payloads) else None
    )


def _doubt_of_message(guess: GuessedField, shape: GuessedMessage, payloads: list[bytes]) -> str:
    if all(map(has_no_controls, payloads)):
        return "Could be a string."
    if len(payloads) < 3 and _has_only_varints(shape):
        return "Could be a packed list of integers, or bytes."
    keys = [(each.number, each.repeated) for each in shape.fields]
    if guess.repeated and keys == [(1, False), (2, False)] and shape.fields[0].scalar is STRING:
        return "Could be a map, but text would then sort its entries."
    return ""


def _has_only_varints(shape: GuessedMessage) -> bool:
    return all(each.scalar is INT64 and not each.packed for each in shape.fields)
