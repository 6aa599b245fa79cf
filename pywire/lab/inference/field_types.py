"""Guess the fields of a message type from all the sample messages of that type.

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
from pywire.lab.inference.number_types import (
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
    message_type: GuessedMessage | None = None
    """The guessed fields of the field's message type, if the field holds messages.

    If `scalar` is set too, the field is declared as `bytes`, because encoding the messages again
    would change their bytes.
    """
    group: bool = False
    packed: bool = False
    comment: str = ""
    """A sentence for the `.proto` on what else the field could be, such as "Could be a map"."""
    example: Any = None
    """One of the field's values, as it is on the wire, for the "such as" comment in the `.proto`.
    """


@dataclass
class GuessedMessage:
    """The guessed fields of one message type."""

    fields: list[GuessedField] = field(default_factory=list)
    round_trip_problems: list[str] = field(default_factory=list)
    """The reasons why some sample of this message would not encode back to the same bytes."""


def guess_message_type(payloads: Iterable[bytes], depth: int = 0) -> GuessedMessage:
    """Guess the type of some encoded messages. Raise a `DecodeError` for any invalid message."""
    parsed = {payload: [*iter_fields(payload, MAX_DEPTH - depth)] for payload in payloads}
    message_type = _guess_fields(parsed.values(), depth)
    for data, fields in parsed.items():
        if b"".join(encode_field(*each) for each in fields) != data:
            message_type.round_trip_problems.append(_PADDED)
            break
    return message_type


def guess_from_payloads(payloads: list[bytes]) -> GuessedField:
    """Guess a field's type from its payloads. Sub-messages are examined one level deep."""
    guess = GuessedField(number=1, repeated=False)
    _choose_payload_type(guess, payloads, MAX_NESTING - 1)
    return guess


def _guess_fields(messages: Collection[list[RawField]], depth: int) -> GuessedMessage:
    message_type, repeated = GuessedMessage(), set()
    values: dict[int, dict[WireType, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for fields in messages:
        for number, wire_type, value in fields:
            values[number][wire_type].append(value)
        repeated |= {n for n, count in Counter(f.number for f in fields).items() if count > 1}
    if any(a.number > b.number for fields in messages for a, b in pairwise(fields)):
        message_type.round_trip_problems.append(_OUT_OF_ORDER)
    for number, by_wire_type in sorted(values.items()):
        if len(by_wire_type) > 1:
            names = " and ".join(wire_type.name for wire_type in sorted(by_wire_type))
            message_type.round_trip_problems.append(f"field {number} comes as {names}")
        if number in RESERVED_NUMBERS:
            message_type.round_trip_problems.append(
                f"there is a field {number}, but {RESERVED_FOR_PROTOBUF}"
            )
        elif WireType.SGROUP in by_wire_type and depth >= MAX_NESTING:
            message_type.round_trip_problems.append(
                f"groups are nested more than {MAX_NESTING} deep"
            )
        else:
            guess = GuessedField(number, number in repeated)
            _choose_type(guess, by_wire_type, depth)
            message_type.fields.append(guess)
            # A group cannot be declared as `bytes`, so its problems are this message's problems.
            if guess.group and guess.message_type:
                message_type.round_trip_problems += guess.message_type.round_trip_problems
    return message_type


def _choose_type(guess: GuessedField, values: dict[WireType, list[Any]], depth: int) -> None:
    """Choose the type of `guess` from the field's values, which are grouped by wire type.

    A declaration accepts only one wire type, except that a list of numbers also accepts LEN, its
    packed form. Values of any other wire type will be decoded as unknown fields.
    """
    # Take the most common wire type, but take LEN only if there is no other.
    wire_type = max(values, key=lambda each: (each is not WireType.LEN, len(values[each])))
    if WireType.LEN in values and not _could_be_packed(values[WireType.LEN], wire_type):
        _choose_payload_type(guess, values[WireType.LEN], depth)
    elif wire_type is WireType.SGROUP:
        guess.group, guess.message_type = True, _guess_fields(values[wire_type], depth + 1)
    else:
        numbers = set(values[wire_type])
        if wire_type in FIXED_BITS:
            guess.scalar, guess.comment = guess_fixed_type(numbers, FIXED_BITS[wire_type])
        else:
            guess.scalar, guess.comment = guess_varint_type(numbers)
        guess.example = next((number for number in values[wire_type] if number != 0), 0)
        guess.repeated |= WireType.LEN in values


def _could_be_packed(payloads: list[bytes], wire_type: WireType) -> bool:
    if wire_type in FIXED_BITS:
        return not any(len(payload) % (FIXED_BITS[wire_type] // 8) for payload in payloads)
    return wire_type is WireType.VARINT and are_packed_varints(payloads)


def _choose_payload_type(guess: GuessedField, values: list[bytes], depth: int) -> None:
    """Choose the type of `guess` from its payloads: a string, a message, a packed list or bytes."""
    payloads = [*dict.fromkeys(filter(None, values))]
    if not payloads:
        guess.scalar, guess.comment = BYTES, "Always empty, so it could be a string or a message."
        return
    kind = judge_payloads(payloads, MAX_DEPTH - depth - 1)
    message_type = _message_type_or_none(payloads, depth)
    is_exact_message = message_type is not None and not message_type.round_trip_problems
    # An encoder writes no field for an empty packed list, and only one field for any other. So a
    # field that is ever empty, or occurs twice in a message, cannot be declared as packed.
    may_be_packed = all(values) and not guess.repeated
    if kind == "string":
        guess.scalar, guess.example = STRING, payloads[0]
        guess.comment = "Could be a message." if is_exact_message else ""
    elif message_type and is_exact_message:
        guess.message_type, guess.comment = (
            message_type,
            _comment_on_message(guess, message_type, payloads),
        )
    elif may_be_packed and (element := _guess_packed(payloads, message_type)):
        guess.scalar, guess.repeated, guess.packed = element.scalar, True, True
        guess.comment = f"{element.comment} Could be bytes.".lstrip()
    else:
        guess.scalar = BYTES
        if message_type:
            guess.message_type = message_type
            guess.comment = f"Could be the message Field{guess.number}, but its bytes would then"
            guess.comment += f" change, since {message_type.round_trip_problems[0]}."


def _message_type_or_none(payloads: list[bytes], depth: int) -> GuessedMessage | None:
    try:
        return guess_message_type(payloads, depth + 1) if depth < MAX_NESTING else None
    except DecodeError:
        return None


def _guess_packed(payloads: list[bytes], message_type: GuessedMessage | None) -> NumberType | None:
    """Return the element type if the payloads look like packed lists, or else `None`.

    `message_type` is given if the payloads also parse as messages. A list of integers often parses
    by chance as a message of varint fields, but seldom as a message with other fields. So other
    fields in `message_type` count against a list.
    """
    if message_type and not _has_only_varints(message_type):
        if len(payloads) > 1:
            return None
        if message_type.round_trip_problems == [_OUT_OF_ORDER]:
            return guess_packed_type(payloads)
    if fixed_width := guess_packed_type(payloads):
        return fixed_width
    return NumberType(INT64) if are_packed_varints(payloads) else None


def _comment_on_message(
    guess: GuessedField, message_type: GuessedMessage, payloads: list[bytes]
) -> str:
    """Return a sentence on what else a field that is guessed to hold messages could be, or ""."""
    if all(map(has_no_controls, payloads)):
        return "Could be a string."
    if len(payloads) < 3 and _has_only_varints(message_type):
        return "Could be a packed list of integers, or bytes."
    keys = [(each.number, each.repeated) for each in message_type.fields]
    if (
        guess.repeated
        and keys == [(1, False), (2, False)]
        and message_type.fields[0].scalar is STRING
    ):
        return "Could be a map, but the text format would sort its entries."
    return ""


def _has_only_varints(message_type: GuessedMessage) -> bool:
    return all(each.scalar is INT64 and not each.packed for each in message_type.fields)
