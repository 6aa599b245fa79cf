"""How well some bytes fit a type.

Nearly any message decodes as nearly any type, because the specification forgives much: the last of
two values wins, a number is cut to the width of its field, and a field with the wrong wire type is
kept as unknown. An encoder of that type would have written none of these, so each is a *misfit*.

An *oddity* is rarer than it should be, but loses nothing under the right type: a sub-message or a
packed list in several parts, a packed list that is not packed, or a zero that need not be written.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pywire.detect.errors import Advice, MisfitError
from pywire.errors import DecodeError, PywireError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, Integer, ZigZag
from pywire.model.schema import schema_of
from pywire.wire import MAX_DEPTH, WireType, iter_spans, read_varint, to_signed
from pywire.wire.fields import read_span
from pywire.wire.limits import TOO_DEEP, TOO_DEEP_FOR_PYTHON

_OVER_1_BIT = re.compile(rb"[\x02-\xff]")
_OVER_28_BITS = re.compile(rb"[\x80-\xff]{4}")
_VARINT, _LEN = int(WireType.VARINT), int(WireType.LEN)


@dataclass
class Evidence:
    """What was seen in reading some data as one type, up to the first fault."""

    recognised: int = 0
    """Fields that the type has, at any depth."""
    unknown: int = 0
    """Fields at the top level that it lacks."""
    oddities: int = 0
    fault: PywireError | None = None
    """A `MisfitError`, or the error of data that does not read as the type at all."""

    @property
    def is_clean(self) -> bool:
        """Whether the type has a place for all of the top level, and nothing is at fault."""
        return not (self.fault or self.unknown)

    def __add__(self, other: Evidence) -> Evidence:
        return Evidence(
            self.recognised + other.recognised,
            self.unknown + other.unknown,
            self.oddities + other.oddities,
            self.fault or other.fault,
        )


def examine(
    cls: type[Message], data: bytes, max_depth: int = MAX_DEPTH, horizon: int | None = None
) -> Evidence:
    """The evidence of the fields that start before `horizon`, or of all. No message is built."""
    walk = _Walk(data, max_depth, len(data) if horizon is None else horizon)
    fault = None
    try:
        walk.message(_rules_of(cls), 0, len(data), 0, {})
    except DecodeError as error:
        fault = error.with_traceback(None)
    except RecursionError:
        fault = DecodeError(TOO_DEEP_FOR_PYTHON)
    return Evidence(walk.recognised, walk.unknown, walk.oddities, fault)


def well_formed(data: bytes) -> bytes:
    """`data`, if it is a run of whole fields, whatever they mean. Otherwise a `DecodeError`."""
    for _ in iter_spans(data):
        pass
    return data


def is_well_formed(data: bytes) -> bool:
    """The same as a question."""
    try:
        well_formed(data)
    except DecodeError:
        return False
    return True


class _Rule(NamedTuple):
    """What one tag means to one type."""

    field: Field
    slot: str | None
    """What may be filled only once: a singular field's name, or that of its oneof."""
    inside: _Rules | None
    """The rules for the fields of a sub-message or a map entry."""
    is_list_of_numbers: bool
    omits_zero: bool
    too_wide: re.Pattern[bytes] | None
    """For a varint of under 64 bits, finds each value that may not fit."""


class _Rules:
    """The rule for each tag of one message type, or of the entries of one map."""

    def __init__(self, by_number: dict[int, Field], key: Field | None = None) -> None:
        self.by_number = by_number
        self.key = key

    @cached_property
    def by_tag(self) -> dict[int, _Rule]:
        """Made on first use, since a type can contain itself."""
        rules = {}
        for number, field in self.by_number.items():
            inside = _rules_of(field.message) if field.message else None
            if field.entry:
                inside = _Rules(dict(enumerate(field.entry, 1)), key=field.entry[0])
            slot = None if field.repeated or field.entry else field.oneof or field.name
            omits_zero = bool(slot) and not field.presence
            rule = _Rule(field, slot, inside, field.packable, omits_zero, _too_wide(field))
            rules[number << 3 | field.wire_type] = rule
            if field.packable:
                rules[number << 3 | _LEN] = rule
        return rules


def _rules_of(cls: type[Message]) -> _Rules:
    schema = schema_of(cls)
    rules: _Rules = schema.derived.setdefault(_Rules, _Rules(schema.by_number))
    return rules


def _too_wide(field: Field) -> re.Pattern[bytes] | None:
    if field.wire_type is not WireType.VARINT:
        return None
    if field.scalar is BOOL:
        return _OVER_1_BIT
    return _OVER_28_BITS if isinstance(field.scalar, Integer) and field.scalar.bits < 64 else None


class _Walk:
    """One pass over the fields of some data, at every depth.

    Each message has a dict `seen` of what it has held so far. A slot leads to the field that filled
    it, a sub-message's field to that message's own `seen`, a map's field to its keys, and a map
    entry's key field to the key.
    """

    def __init__(self, data: bytes, max_depth: int, horizon: int) -> None:
        self.data = data
        self.max_depth = max_depth
        self.horizon = horizon
        self.recognised = self.unknown = self.oddities = 0

    def message(
        self, rules: _Rules, after: int, end: int, depth: int, seen: dict[Any, Any]
    ) -> None:
        data, by_tag = self.data, rules.by_tag
        last = end if end < self.horizon else self.horizon
        while (position := after) < last:
            tag, start = data[position], position + 2
            size = data[position + 1] if start <= end else 0x80
            if tag & 0x87 == _LEN and size < 0x80 and start + size <= end and tag > 7:
                stop = after = start + size  # The most common field: a short payload.
            else:
                number, wire_type, _, start, stop, after = read_span(data, position, end)
                tag = number << 3 | wire_type
            if tag not in by_tag:
                self._unknown(rules, tag, position, depth)
                continue
            field, slot, inside, is_list_of_numbers, omits_zero, too_wide = by_tag[tag]
            self.recognised += 1
            if slot:
                if slot in seen:
                    self._again(field, seen[slot], position)
                seen[slot] = field
            if inside:
                self._nested(field, inside, position, start, stop, depth + 1, seen)
            elif field is rules.key:
                seen[field] = (
                    data[start:stop] if tag & 7 == _LEN else data[start:stop].rstrip(b"\0")
                )
            elif is_list_of_numbers:
                self.oddities += field.packed != (tag & 7 == _LEN) or (
                    field.packed and field in seen
                )
                seen[field] = True
            elif omits_zero and (start == stop or (tag & 7 != _LEN and not any(data[start:stop]))):
                self.oddities += 1
            if too_wide and too_wide.search(data, start, stop):
                self._check_width(field, start, stop)

    def _nested(
        self,
        field: Field,
        rules: _Rules,
        position: int,
        start: int,
        stop: int,
        depth: int,
        outer: dict[Any, Any],
    ) -> None:
        if depth > self.max_depth:
            raise DecodeError(TOO_DEEP, position)
        # The parts of a singular sub-message are merged, so they share what they have seen.
        seen = {} if field.repeated or rules.key else outer.setdefault(field, {})
        try:
            self.message(rules, start, stop, depth, seen)
        except DecodeError as error:
            error.within(field.name)
            raise
        if rules.key and stop <= self.horizon:
            key = (field, seen.get(rules.key, b""))
            if key in outer:
                raise _misfit(f"a key of the map {_named(field)} comes twice", position)
            outer[key] = True

    def _unknown(self, rules: _Rules, tag: int, position: int, depth: int) -> None:
        if field := rules.by_number.get(tag >> 3):
            found, expected = WireType(tag & 7).name, field.wire_type.name
            reason = f"{_named(field)} has another wire type: {found}, not {expected}"
            raise _misfit(reason, position)
        self.unknown += depth == 0

    def _again(self, field: Field, earlier: Field, position: int) -> None:
        if earlier is not field:
            reason = f"{_named(field)} would overwrite {earlier.name}, of the same oneof"
            raise _misfit(reason, position)
        if not field.message:
            raise _misfit(f"{_named(field)} comes twice, so a value would be lost", position)
        self.oddities += 1

    def _check_width(self, field: Field, position: int, stop: int) -> None:
        scalar = field.scalar
        while position < stop:
            value, after = read_varint(self.data, position, stop)
            if isinstance(scalar, ZigZag):
                fits = value < 2**scalar.bits
            elif isinstance(scalar, Integer):
                fits = scalar.low <= to_signed(value, 64) <= scalar.high
            else:
                fits = value < 2
            if not fits:
                reason = f"{_named(field)} holds {value}, which is too wide for its type"
                raise _misfit(reason, position)
            position = after


def _named(field: Field) -> str:
    return f"field {field.number} ({field.name})"


def _misfit(reason: str, position: int) -> MisfitError:
    return MisfitError(reason, [Advice("force")], position)
