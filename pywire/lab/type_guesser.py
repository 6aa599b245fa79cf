"""Guess a field's type, with no schema, from all the values that the field has in the input.

Four bytes can be a float or a small message. If the same field holds floats in all other records,
it holds a float here too. The rules are those of `infer`, applied to a sample of the values.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from pywire.binary.schemaless import PayloadKind, judge_payloads
from pywire.errors import DecodeError
from pywire.lab.inference.field_types import guess_from_payloads
from pywire.lab.inference.number_types import guess_fixed_type
from pywire.lab.literals import FIXED_BITS
from pywire.model.scalars import STRING, Float, Scalar
from pywire.wire import WireType, iter_spans

LARGEST_SAMPLED_PAYLOAD = 65536
"""A larger payload is not sampled, since it is long enough to be judged by its own bytes."""

_MOST_VALUES = 1000
_MOST_SAMPLED_BYTES = 262144

_Tag: TypeAlias = tuple[int, WireType]


class TypeGuess(NamedTuple):
    """The type that a field seems to have."""

    kind: PayloadKind
    scalar: Scalar[Any] | None = None
    """The type of a fixed-width number, or of the elements of a packed list."""


class TypeGuesser:
    """Guesses the types of the fields of one unknown message type, from sample messages.

    `messages()` returns the encoded samples. It is called only when a guess is first needed.
    """

    def __init__(self, messages: Callable[[], Iterable[bytes | memoryview]]) -> None:
        self._messages = messages
        self._guesses: dict[_Tag, TypeGuess | None] = {}
        self._inner: dict[_Tag, TypeGuesser] = {}

    def for_field(self, number: int, wire_type: WireType) -> TypeGuesser:
        """Return a guesser whose samples are the sub-messages in one field of these samples."""
        tag = number, wire_type
        if tag not in self._inner:
            self._inner[tag] = TypeGuesser(lambda: self._values[tag])
        return self._inner[tag]

    def guess(self, number: int, wire_type: WireType) -> TypeGuess | None:
        """Guess the type of a field of wire type LEN, I32 or I64 from its sampled values.

        Returns `None` if there are fewer than two different values, or if the values disagree
        because most of them, but not all, look like messages.
        """
        tag = number, wire_type
        if tag not in self._guesses:
            values = _different_values(self._values[tag])
            if len(values) < 2:
                self._guesses[tag] = None
            elif wire_type is WireType.LEN:
                self._guesses[tag] = _judge_sampled_payloads(values)
            else:
                patterns = [int.from_bytes(value, "little") for value in values]
                scalar = guess_fixed_type(patterns, FIXED_BITS[wire_type]).scalar
                self._guesses[tag] = TypeGuess("bytes", scalar)
        return self._guesses[tag]

    @cached_property
    def _values(self) -> dict[_Tag, list[memoryview]]:
        """The first `_MOST_VALUES` values of each field, by field number and wire type.

        From a damaged message, only the values before the damage are taken.
        """
        values: dict[_Tag, list[memoryview]] = defaultdict(list)
        for message in self._messages():
            view = memoryview(message)
            with suppress(DecodeError):
                for span in iter_spans(view):
                    found = values[span.number, span.wire_type]
                    if len(found) < _MOST_VALUES:
                        found.append(view[span.value_start : span.value_end])
        return values


def _different_values(values: list[memoryview]) -> list[bytes]:
    """Return the distinct values that are neither empty nor large, up to a limit in total size."""
    sample: dict[bytes, None] = {}
    size = 0
    for value in values:
        if 0 < len(value) <= LARGEST_SAMPLED_PAYLOAD and size < _MOST_SAMPLED_BYTES:
            sample[bytes(value)] = None
            size += len(value)
    return list(sample)


def _judge_sampled_payloads(payloads: list[bytes]) -> TypeGuess | None:
    guess = guess_from_payloads(payloads)
    if isinstance(guess.scalar, Float):
        return TypeGuess("bytes", guess.scalar)
    if guess.message_type and not guess.packed:
        return TypeGuess("message")
    # If most payloads look like messages, the rest may be damaged messages. Make no guess, so that
    # each payload is judged alone and the valid messages are not shown as bytes.
    messages = sum(judge_payloads([payload]) == "message" for payload in payloads)
    if messages > len(payloads) / 2:
        return None
    if guess.scalar is STRING:
        return TypeGuess("string")
    return TypeGuess("bytes", guess.scalar if guess.packed else None)
