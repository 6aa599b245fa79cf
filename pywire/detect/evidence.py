"""How well some bytes fit a type.

Nearly any message decodes as nearly any type, because the specification forgives much: the last of
two values wins, a number is cut to the width of its field, and a field with the wrong wire type is
kept as unknown. An encoder of that type would have written none of these, so each is a *misfit*.

Two more things are legal, and lose nothing under the right type, but can under a wrong one.

- An *oddity* is what some encoders write and Google's does not: a needless zero or empty list, a
  map entry that lacks its key or its value, or a list that is packed otherwise than declared.
- An *anomaly* is what no encoder writes: a padded varint in a packed list, or a sub-message or a
  packed list in several parts, as when messages are joined end to end.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from pywire.detect.errors import Advice, MisfitError
from pywire.errors import DecodeError, PywireError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, Integer, ZigZag
from pywire.model.schema import schema_of
from pywire.wire import MAX_DEPTH, WireType, iter_spans, read_length, read_varint, to_signed
from pywire.wire.fields import MAX_FIELD_NUMBER, read_span, read_tag
from pywire.wire.limits import TOO_DEEP, TOO_DEEP_FOR_PYTHON

_OVER_1_BIT = re.compile(rb"[\x02-\xff]")
_OVER_28_BITS = re.compile(rb"[\x80-\xff]{4}")
_PADDED = re.compile(rb"[\x80-\xff](?:\x00|[\x80-\xff]{8}[\x02-\x7f])")
_VARINT, _LEN = int(WireType.VARINT), int(WireType.LEN)
_SHORT, _MOST_REMEMBERED = 64, 4096
_WIDTHS = {int(WireType.I64): 8, int(WireType.I32): 4}

_Seen: TypeAlias = dict[Any, Any]
"""What one message has held so far.

A slot leads to the field that filled it, and a sub-message's rule to that message's own `_Seen`. A
map has a pair of its rule and each key. In a map's entry, the key's field leads to the key.
"""


@dataclass
class Evidence:
    """What was seen in reading some data as one type, up to the first fault."""

    recognised: int = 0
    """Fields that the type has, at any depth."""
    unknown: int = 0
    """Fields at the top level that it lacks."""
    oddities: int = 0
    anomalies: int = 0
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
            self.anomalies + other.anomalies,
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
    return Evidence(walk.recognised, walk.unknown, walk.oddities, walk.anomalies, fault)


def well_formed(data: bytes) -> bytes:
    """`data`, if it is a run of whole fields, whatever they mean. Otherwise a `DecodeError`."""
    for _ in iter_spans(data):
        pass
    return data


def is_well_formed(data: bytes) -> bool:
    """Whether data is a run of whole fields."""
    try:
        well_formed(data)
    except DecodeError:
        return False
    return True


class _Rule:
    """What one field asks of the bytes."""

    def __init__(self, field: Field, is_key: bool) -> None:
        self.field = field
        self.slot = None if field.repeated or field.entry else field.oneof or field.name
        """What may be filled only once: a singular field's name, or that of its oneof."""
        self.inside: Any = _rules_of(field.message) if field.message else None
        """The `_Rules` for the fields of a sub-message or a map entry, or `None`."""
        if field.entry:
            self.inside = _Rules(dict(enumerate(field.entry, 1)), key=field.entry[0])
        self.is_key = is_key
        self.too_wide: re.Pattern[bytes] | None = None
        """For a varint of under 64 bits, finds each value that may not fit."""
        # A value needs a closer look only if the byte after its tag is outside these bounds.
        self.lowest, self.highest = 1 if self.slot and not field.presence else 0, 0xFF
        if field.scalar is BOOL:
            self.too_wide, self.highest = _OVER_1_BIT, 1
        elif field.wire_type == _VARINT and getattr(field.scalar, "bits", 64) < 64:
            self.too_wide, self.highest = _OVER_28_BITS, 0x7F
        if is_key or field.packable:
            self.highest = -1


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
            rule = _Rule(field, field is self.key)
            rules[number << 3 | field.wire_type] = rule
            if field.packable:
                rules[number << 3 | _LEN] = rule
        return rules


def _rules_of(cls: type[Message]) -> _Rules:
    schema = schema_of(cls)
    rules: _Rules = schema.derived.setdefault(_Rules, _Rules(schema.by_number))
    return rules


class _Walk:
    """One pass over the fields of some data, at every depth."""

    def __init__(self, data: bytes, max_depth: int, horizon: int) -> None:
        self.data = data
        self.max_depth = max_depth
        self.horizon = horizon
        self.recognised = self.unknown = self.oddities = self.anomalies = 0
        self.remembered: dict[tuple[_Rules, bytes], tuple[int, bytes]] = {}

    def message(self, rules: _Rules, after: int, end: int, depth: int, seen: _Seen) -> None:
        """Walk the fields from `after`. Common values are skipped here: a `Span` costs more."""
        data, by_tag = self.data, rules.by_tag
        last = end if end < self.horizon else self.horizon
        while after < last:
            position = after
            tag, start = data[position], position + 1
            if tag > 0x7F:
                tag, start = read_varint(data, position, end, 5, "tag")
            if start == end:
                read_span(data, position, end)  # Raises, with the reason.
            first, wire_type = data[start], tag & 7
            if wire_type == _LEN and first < 0x80:
                start += 1
                after = stop = start + first
            elif wire_type == _VARINT:
                after = stop = start + 1 if first < 0x80 else read_varint(data, start, end)[1]
            elif wire_type in _WIDTHS:
                after = stop = start + _WIDTHS[wire_type]
            elif wire_type == _LEN:
                start, stop = read_length(data, start, end)
                after = stop
            else:
                *_, stop, after = read_span(data, position, end)
            if after > end:
                read_span(data, position, end)  # Raises too.
            if not (rule := by_tag.get(tag)):
                self._unknown(rules, tag, position, depth)
                continue
            self.recognised += 1
            if slot := rule.slot:
                if slot in seen:
                    self._again(rule.field, seen[slot], position)
                seen[slot] = rule.field
            if rule.inside:
                self._nested(rule, start, stop, depth + 1, seen)
            elif not rule.lowest <= first <= rule.highest:
                self._look_closer(rule, wire_type, start, stop, seen)

    def _nested(self, rule: _Rule, start: int, stop: int, depth: int, outer: _Seen) -> None:
        if depth > self.max_depth:
            raise DecodeError(TOO_DEEP, start)
        try:
            if rule.slot:  # The parts of a singular sub-message are merged.
                self.message(rule.inside, start, stop, depth, outer.setdefault(rule, {}))
                return
            key = self._element(rule.inside, start, stop, depth)
        except DecodeError as error:
            error.within(rule.field.name)
            raise
        if rule.inside.key and stop <= self.horizon:
            if (rule, key) in outer:
                raise _misfit(f"a key of the map {_named(rule.field)} comes twice", start)
            outer[rule, key] = True

    def _element(self, rules: _Rules, start: int, stop: int, depth: int) -> bytes:
        """Walk one element of a list or map, and return its key, if it has one.

        Short elements recur, as a graph's attrs do, so what was found in them is remembered.
        """
        content = (rules, self.data[start:stop]) if stop - start <= _SHORT else None
        if content and (found := self.remembered.get(content)):
            self.recognised += found[0]
            return found[1]
        seen: _Seen = {}
        recognised, unusual = self.recognised, self.oddities + self.anomalies
        self.message(rules, start, stop, depth, seen)
        self.oddities += bool(rules.key) and not ("key" in seen and "value" in seen)
        key: bytes = seen.get(rules.key, b"")
        is_usual = self.oddities + self.anomalies == unusual
        if content and is_usual and len(self.remembered) < _MOST_REMEMBERED:
            self.remembered[content] = self.recognised - recognised, key
        return key

    def _look_closer(self, rule: _Rule, wire_type: int, start: int, stop: int, seen: _Seen) -> None:
        field, data = rule.field, self.data
        if rule.is_key:  # A number that is left out is the same key as 0.
            seen[field] = data[start:stop] if wire_type == _LEN else data[start:stop].rstrip(b"\0")
        elif field.packable:
            is_packed = wire_type == _LEN
            self.oddities += is_packed != field.packed or start == stop
            if is_packed:
                is_padded = field.wire_type == _VARINT and _PADDED.search(data, start, stop)
                self.anomalies += bool(is_padded or field in seen)
            seen[field] = True
        elif rule.lowest and not any(data[start:stop]):
            self.oddities += 1
        if rule.too_wide and rule.too_wide.search(data, start, stop):
            self._check_width(field, start, stop)

    def _unknown(self, rules: _Rules, tag: int, position: int, depth: int) -> None:
        if not 1 <= tag >> 3 <= MAX_FIELD_NUMBER:
            read_tag(self.data, position, len(self.data))  # Raises, with the reason.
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
        self.anomalies += 1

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
