"""Changes an encoded message field by field, for a coverage-guided fuzzer such as atheris."""

from __future__ import annotations

import copy
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple, TypeAlias

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import DecodeError, EncodeError
from pywire.fuzz.generating.leaves import Leaf, LeafStep, build, can_be_long, key_type
from pywire.fuzz.generating.sizes import COUNTS
from pywire.fuzz.generating.validity import set_required
from pywire.fuzz.generating.values import random_value
from pywire.fuzz.google_classes import pywire_class
from pywire.model.editing import walk
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, BYTES, Float, Integer, Scalar
from pywire.model.storage import blank, clear, held, held_fields, store

MutateBytes: TypeAlias = Callable[[bytes, int], bytes]

_MAX_TRIES = 20
_MAX_GROWTH = 32
_LENGTHEN_ONE_IN = 32


def mutator(
    cls: type[Any], mutate_bytes: MutateBytes | None = None
) -> Callable[[bytes, int, int], bytes]:
    """Return a function `(data, max_size, seed)` that changes an encoded message into another.

    `cls` is a message class of pywire's or of Google's package. If `data` does not decode, the
    function starts from an empty message.

    If `mutate_bytes(data, max_size)` is given, it is used to change single values. Pass your
    fuzzer's own byte mutator, such as `atheris.Mutate`, since the fuzzer knows which constants the
    program compares values against.
    """
    cls = pywire_class(cls)
    smallest = encode(build(cls, []))

    def mutate(data: bytes, max_size: int, seed: int) -> bytes:
        editor = _Editor(Random(seed), mutate_bytes, max_size)
        for attempt in range(_MAX_TRIES):
            try:
                message = decode(cls, data)
            except DecodeError:
                message = blank(cls)
            # After many failed attempts the message is probably too large, so clear more fields on
            # each further attempt.
            for _ in range(max(attempt - _MAX_TRIES // 2, 0)):
                editor.clear(message)
            editor.edit(message)
            with suppress(EncodeError):  # The message is now nested too deeply.
                result = encode(message)
                if len(result) <= max_size and result != data:
                    return result
        return smallest if len(smallest) <= max_size else b""

    return mutate


class _ValueLocation(NamedTuple):
    """Where one value is. `key` is its index or map key, or `None` in a singular field."""

    message: Message
    field: Field
    key: Any


class _Editor:
    """Makes random changes to a message, in place."""

    def __init__(self, random: Random, mutate_bytes: MutateBytes | None, max_size: int) -> None:
        self.max_size = max_size
        self.random = random
        self.mutate_bytes = mutate_bytes

    def edit(self, root: Message) -> None:
        """Make one change or a few, and then supply any required field that is missing."""
        edits = [self.set, self.set, self.set, self.adjust, self.adjust, self.clear, self.copy]
        for edit in self.random.choices(edits, k=self.random.choice([1, 1, 2, 3])):
            edit(root)
        if self.random.randrange(_LENGTHEN_ONE_IN) == 0:
            self.lengthen(root)
        for message in _messages(root):
            set_required(message)

    def set(self, root: Message) -> None:
        """Give a random field a new value. A new sub-message may get a field of its own too."""
        message: Message = self.random.choice(_messages(root))
        while message.__schema__.fields:
            field = self.random.choice(message.__schema__.fields)
            if field.scalar:
                self._put(message, field, self._new(field.scalar))
                return
            inner = blank(field.type)
            self._put(message, field, inner)
            if self.random.random() < 0.25:
                return
            message = inner

    def adjust(self, root: Message) -> None:
        """Change a scalar that is set, or a map key, to a value near it."""
        places = [
            place for place in _value_locations(root) if place.field.scalar or place.field.entry
        ]
        if not places:
            return
        message, field, key = self.random.choice(places)
        value = held(message, field)
        if field.entry and (not field.scalar or self.random.random() < 0.5):
            value[self._near(key_type(field), key)] = value.pop(key)
        elif field.scalar and key is None:
            store(message, field, self._near(field.scalar, value))
        elif field.scalar:
            value[key] = self._near(field.scalar, value[key])

    def clear(self, root: Message) -> None:
        """Unset a field, or take one element out of it."""
        if places := _value_locations(root):
            message, field, key = self.random.choice(places)
            if key is None or self.random.random() < 0.25:
                clear(message, field)
            else:
                del held(message, field)[key]

    def copy(self, root: Message) -> None:
        """Copy a scalar or a whole sub-message into a random field of the same type."""
        if places := _value_locations(root):
            message, field, key = self.random.choice(places)
            value = held(message, field) if key is None else held(message, field)[key]
            targets = [
                (each, other)
                for each in _messages(root)
                for other in each.__schema__.fields
                if other.scalar is field.scalar and other.message is field.message
            ]
            self._put(*self.random.choice(targets), copy.deepcopy(value))

    def lengthen(self, root: Message) -> None:
        """Repeat one element of a list or map, up to a length picked from `COUNTS`."""
        counts = [count for count in COUNTS if count <= self.max_size]
        places = [place for place in _value_locations(root) if can_be_long(place.field)]
        if not places or not counts:
            return
        message, field, key = self.random.choice(places)
        elements, count = held(message, field), self.random.choice(counts)
        value = elements[key]
        # The copies can be one object, since the message is encoded before any further edit.
        if field.entry:
            for other in Leaf((LeafStep(field, key),), value, count).keys_of_copies():
                if len(elements) < count:
                    elements.setdefault(other, value)
        else:
            elements.extend([value] * (count - len(elements)))

    def _put(self, message: Message, field: Field, value: Any) -> None:
        """Set a field, or add the value to its list or map at a random index or key."""
        if field.entry:
            getattr(message, field.attribute)[self._new(key_type(field))] = value
        elif field.repeated:
            elements = getattr(message, field.attribute)
            elements.insert(self.random.randint(0, len(elements)), value)
        else:
            store(message, field, value)

    def _new(self, scalar: Scalar[Any]) -> Any:
        """Return a new value of the type.

        Sometimes mutate an empty value, so that the fuzzer can insert a whole constant that it saw
        the target compare against.
        """
        if self.mutate_bytes and self.random.random() < 0.5:
            return self._near(scalar, scalar.zero)
        return random_value(scalar, self.random.randrange)

    def _near(self, scalar: Scalar[Any], value: Any) -> Any:
        """Return a value that differs a little from `value`."""
        random = self.random
        if scalar is BOOL or isinstance(scalar, EnumSchema):
            return random_value(scalar, random.randrange)
        if isinstance(scalar, Float):
            return random.choice([value + 1, value - 1, -value, value * 2, value / 2])
        if self.mutate_bytes and random.random() < 0.75:
            return _with_mutated_bytes(self.mutate_bytes, scalar, value)
        if isinstance(scalar, Integer):
            near = [value + 1, value - 1, -value, value ^ 1 << random.randrange(scalar.bits)]
            return max(scalar.low, min(random.choice(near), scalar.high))
        code = random.randrange(256 if scalar is BYTES else 128)
        unit: Any = bytes([code]) if scalar is BYTES else chr(code)
        start = random.randint(0, len(value))
        inserted_count, removed_count = random.randint(0, 1), random.randint(0, 1)
        return value[:start] + unit * inserted_count + value[start + removed_count :]


def _with_mutated_bytes(mutate_bytes: MutateBytes, scalar: Scalar[Any], value: Any) -> Any:
    """Return an integer, a string or bytes, after `mutate_bytes` has changed its bytes."""
    if isinstance(scalar, Integer):
        # atheris records both sides of an integer comparison as 8 bytes, so pass 8 bytes for every
        # integer type.
        mutated = mutate_bytes((value % 2**64).to_bytes(8, "little"), 8)
        return (int.from_bytes(mutated, "little") - scalar.low) % 2**scalar.bits + scalar.low
    raw = scalar.to_raw(value)
    mutated = mutate_bytes(raw, len(raw) + _MAX_GROWTH)
    return mutated if scalar is BYTES else mutated.decode(errors="ignore")


def _messages(root: Message) -> list[Message]:
    return [message for message, _ in walk(root)]


def _value_locations(root: Message) -> list[_ValueLocation]:
    """Return the location of each value that is set in `root` or in its sub-messages."""
    found = []
    for message in _messages(root):
        for field, value in held_fields(message):
            if value is None:
                continue
            if field.entry:
                found += [_ValueLocation(message, field, key) for key in value]
            elif field.repeated:
                found += [_ValueLocation(message, field, index) for index in range(len(value))]
            else:
                found.append(_ValueLocation(message, field, None))
    return found
