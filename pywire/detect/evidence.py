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
from typing import Any, TypeAlias

from pywire.detect.errors import Advice, MisfitError
from pywire.detect.rules import Rule, Rules, rules_of
from pywire.errors import DecodeError, PywireError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.wire import MAX_DEPTH, WireType, iter_spans, read_length, read_varint
from pywire.wire.fields import MAX_FIELD_NUMBER, read_group_end, read_span, read_tag
from pywire.wire.limits import TOO_DEEP, TOO_DEEP_FOR_PYTHON

_PADDED = re.compile(rb"\x00(?<=[\x80-\xff]\x00)")
_VARINT, _LEN, _EGROUP = int(WireType.VARINT), int(WireType.LEN), int(WireType.EGROUP)
_SHORT, _MOST_REMEMBERED = 64, 4096
_WIDTHS = {int(WireType.I64): 8, int(WireType.I32): 4}

_Seen: TypeAlias = dict[Any, Any]
"""What one message has held so far.

A slot leads to the field that filled it, a sub-message's rule to that message's own `_Seen`, and a
map's rule to the set of its keys. In a map's entry, `_KEY` leads to the bytes of the key, which
for the number 0 are none, as if it were left out.
"""
_KEY = object()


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
        walk.message(rules_of(cls), 0, len(data), 0, {})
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


class _Walk:
    """One pass over the fields of some data, at every depth."""

    def __init__(self, data: bytes, max_depth: int, horizon: int) -> None:
        self.data = data
        self.max_depth = max_depth
        self.horizon = horizon
        self.recognised = self.unknown = self.oddities = self.anomalies = 0
        self.remembered: dict[tuple[Rule, bytes], tuple[int, bytes]] = {}

    def message(
        self, rules: Rules, after: int, end: int, depth: int, seen: _Seen, is_group: bool = False
    ) -> int:
        """Walk the fields from `after`, and return where they end. A `Span` for each costs more."""
        if depth > self.max_depth:
            raise DecodeError(TOO_DEEP, after)
        data, by_tag, last = self.data, rules.by_tag, end if end < self.horizon else self.horizon
        while (position := after) < last:
            tag, start = data[position], position + 1
            if tag > 0x7F:
                tag, start = read_varint(data, position, end, 5, "tag")
            wire_type, first = tag & 7, data[start] if start < end else 0
            if wire_type == _LEN and first < 0x80:
                start, after = start + 1, start + 1 + first
            elif wire_type == _VARINT:
                after = start + 1 if first < 0x80 else read_varint(data, start, end)[1]
            elif wire_type in _WIDTHS:
                after = start + _WIDTHS[wire_type]
            elif wire_type == _LEN:
                start, after = read_length(data, start, end)
            elif wire_type == _EGROUP and is_group:
                break
            else:  # The end of a known group is found by walking it.
                after = end if tag in by_tag else read_span(data, position, end).end
            if after > end:
                read_span(data, position, end)  # Raises, with the reason.
            if not (rule := by_tag.get(tag)):
                self._unknown(rules, tag, position, depth)
                continue
            self.recognised += 1
            if slot := rule.slot:
                if slot in seen:
                    self._again(rule.field, seen[slot], position)
                seen[slot] = rule.field
            if rule.inside and rule.inside.key:
                self._entry(rule, start, after, depth + 1, seen)
            elif rule.inside:
                after = self._sub_message(rule, start, after, depth + 1, seen)
            elif not rule.lowest <= first <= rule.highest or after - start > rule.longest:
                self._look_closer(rule, start, after, seen)
            if rule.is_key:
                seen[_KEY] = data[start:after].rstrip(b"" if wire_type == _LEN else b"\0")
        return after

    def _sub_message(self, rule: Rule, start: int, end: int, depth: int, outer: _Seen) -> int:
        """Walk a sub-message or a group, and return the position after it."""
        field = rule.field
        seen = outer.setdefault(rule, {}) if rule.slot else {}  # The parts of one are merged.
        try:
            after = self.message(rule.inside, start, end, depth, seen, field.group)
        except DecodeError as error:
            error.within(field.name)
            raise
        if not field.group:
            return end
        if self.horizon <= after < end:  # The rest of the group is out of sight.
            return after
        return read_group_end(self.data, after, end, field.number)

    def _entry(self, rule: Rule, start: int, end: int, depth: int, outer: _Seen) -> None:
        """Walk an entry of a map. Short ones recur, as a graph's attrs do, and are remembered."""
        is_short = rule.holds_messages and end - start <= _SHORT
        content = (rule, self.data[start:end]) if is_short else None
        if content and (found := self.remembered.get(content)):
            recognised, key = found
            self.recognised += recognised
        else:
            seen: _Seen = {}
            recognised, unusual = self.recognised, self.oddities + self.anomalies
            try:
                self.message(rule.inside, start, end, depth, seen)
            except DecodeError as error:
                error.within(rule.field.name)
                raise
            if end > self.horizon:
                return
            if "key" not in seen or "value" not in seen:
                self.oddities += 1
            key = seen.get(_KEY, b"")
            is_usual = self.oddities + self.anomalies == unusual
            if content and is_usual and len(self.remembered) < _MOST_REMEMBERED:
                self.remembered[content] = self.recognised - recognised, key
        keys = outer.get(rule) or outer.setdefault(rule, set())
        if key in keys:
            raise _misfit(f"a key of the map {_named(rule.field)} comes twice", start)
        keys.add(key)

    def _look_closer(self, rule: Rule, start: int, stop: int, seen: _Seen) -> None:
        field, data = rule.field, self.data
        if field.packable:
            self.oddities += rule.is_packed != field.packed or start == stop
        elif rule.lowest and not any(data[start:stop]):
            self.oddities += 1
        if rule.is_packed:
            is_padded = field.wire_type == _VARINT and _PADDED.search(data, start, stop)
            self.anomalies += bool(is_padded or rule in seen)
            seen[rule] = True
        if rule.too_wide and rule.too_wide.search(data, start, stop):
            self._check_width(rule, start, stop)

    def _unknown(self, rules: Rules, tag: int, position: int, depth: int) -> None:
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

    def _check_width(self, rule: Rule, position: int, stop: int) -> None:
        while position < stop:
            value, after = read_varint(self.data, position, stop)
            if not rule.has_room_for(value):
                reason = f"{_named(rule.field)} holds {value}, which is too wide for its type"
                raise _misfit(reason, position)
            position = after


def _named(field: Field) -> str:
    return f"field {field.number} ({field.name})"


def _misfit(reason: str, position: int) -> MisfitError:
    return MisfitError(reason, [Advice("force")], position)
