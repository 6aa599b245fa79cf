"""The inputs of `pywire fuzz`. Starting a process is slow, so the first ones are dense.

A few messages between them hold every field at its boundary values. They go out plain, with unknown
fields, and under each trick. Then comes each kind of damage, and the rest is left to chance.
"""

from __future__ import annotations

import copy
import tempfile
from collections.abc import Iterator
from itertools import chain, cycle, islice
from random import Random
from typing import Any

from pywire.binary.writer import encode
from pywire.extras import needs_extra
from pywire.fuzz.damage import DAMAGES, damage
from pywire.fuzz.routes import Route, boundary_values, routes
from pywire.fuzz.scrambling import TRICKS, scramble
from pywire.fuzz.strategies import messages
from pywire.model.editing import walk
from pywire.model.fields import Field
from pywire.model.message import Message, blank
from pywire.wire import WireType, encode_field

with needs_extra("fuzz"):
    import hypothesis
    from hypothesis.configuration import set_hypothesis_home_dir

_UNKNOWN_VALUES = (
    (WireType.VARINT, 300),
    (WireType.I32, 7),
    (WireType.LEN, b"new"),
    (WireType.I64, 2**63),
    (WireType.SGROUP, [(1, WireType.VARINT, 1)]),
)


def cases(cls: type[Message], count: int, seed: int) -> list[bytes]:
    """`count` inputs, valid and malformed. The same seed gives the same ones."""
    random = Random(seed)
    all_routes = routes(cls)
    drawn = [encode(message) for message in _draw(cls, count, seed)]
    dense = _dense_messages(cls, all_routes)
    plain = [encode(message) for message in dense]
    unknown = [encode(_with_unknown_fields(message)) for message in dense]

    def scrambled(bases: list[bytes]) -> Iterator[bytes]:
        for data, tricks in zip(cycle(bases), cycle([TRICKS, *zip(TRICKS)]), strict=False):
            yield scramble(cls, data, tricks, random)

    def damaged() -> Iterator[bytes]:
        for reason in cycle(DAMAGES):
            yield damage(cls, all_routes, random.choice(drawn), reason, random).data

    sources = [chain(plain, unknown, cycle(drawn)), scrambled(plain), damaged(), scrambled(drawn)]
    mixed = chain.from_iterable(zip(*sources, strict=False))
    return list(islice(chain([encode(_least(cls)), unknown[0]], mixed), count))


def _draw(cls: type[Message], count: int, seed: int) -> list[Message]:
    drawn: list[Message] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count // 4 + 1,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(messages(cls))
    def collect(message: Message) -> None:
        drawn.append(message)

    with tempfile.TemporaryDirectory() as home:  # Or it leaves a folder in the user's.
        set_hypothesis_home_dir(home)
        try:
            collect()
        finally:
            set_hypothesis_home_dir(None)
    return drawn


def _least(cls: type[Message]) -> Message:
    """A message with only its required fields."""
    message = blank(cls)
    for field in cls.__schema__.fields:
        if field.required:
            vars(message)[field.attribute] = _least(field.type) if field.message else field.default
    return message


def _dense_messages(cls: type[Message], all_routes: list[Route]) -> list[Message]:
    """Each boundary value of each field, put in the first message that has room for it."""
    dense = [_least(cls)]
    for route in all_routes:
        leaf = route[-1]
        for value in boundary_values(leaf.scalar) if leaf.scalar else [None]:
            if not any(_place(message, route, value) for message in dense):
                dense.append(_least(cls))
                _place(dense[-1], route, value)
    return dense


def _place(message: Message, route: Route, value: Any) -> bool:
    """Put a value at the end of a route, unless that would replace another."""
    field, values = route[0], vars(message)
    if any(rival in values for rival in message.__schema__.rivals(field)):
        return False
    held = values.get(field.attribute)
    if field.message:
        existing = held.values() if field.entry and held else held if field.repeated else [held]
        latest = [*filter(None, existing or ())][-1:]
        if any(not route[1:] or _place(each, route[1:], value) for each in latest):
            return True
    if not _has_room(field, held):
        return False
    if field.message:
        child = _least(field.message)
        if route[1:]:
            _place(child, route[1:], value)
        value = child
    if field.entry:
        values.setdefault(field.attribute, {})[_free_key(field.entry[0], held or {})] = value
    elif field.repeated:
        values.setdefault(field.attribute, []).append(value)
    else:
        values[field.attribute] = value
    return True


def _has_room(field: Field, held: Any) -> bool:
    if field.entry:
        return _free_key(field.entry[0], held or {}) is not None
    return field.repeated or held is None or (field.required and held is field.default)


def _free_key(part: Field, entries: dict[Any, Any]) -> Any:
    assert part.scalar
    keys = boundary_values(part.scalar)
    if not isinstance(keys[0], bool):
        keys.append(type(keys[0])(len(entries) + 1000))
    return next((key for key in keys if key not in entries), None)


def _with_unknown_fields(message: Message) -> Message:
    """A copy in which every message has a field of each wire type that its schema lacks."""
    message = copy.deepcopy(message)
    for each, _ in walk(message):
        schema = each.__schema__
        if not schema.message_set:
            free = (number for number in range(1000, 19000) if number not in schema.by_number)
            pairs = zip(free, _UNKNOWN_VALUES, strict=False)
            each.unknown_fields = b"".join(encode_field(number, *raw) for number, raw in pairs)
    return message
