"""Measuring how well binary data fits a message type.

Binary does not say which type it has, and most data decodes as most types. A sign of the wrong type
is a *misfit*: a place where decoding would lose or misread a value. `pywire.binary.strict` finds
out quickly whether data has a misfit. This module is slower: it finds the place and the cause, and
counts the fields that the type recognises.

It also counts two kinds of legal encoding. They are harmless if the type is right, but can hide
lost data if it is wrong.

- *Unusual* bytes are what some encoders write and Google's does not: a needless zero or empty
  list, a map entry that lacks its key or its value, or a list that is packed though declared
  as unpacked, or the reverse.
- *Suspect* bytes are what no encoder writes: a padded varint in a packed list, or a sub-message or
  a packed list in several parts, as when messages are joined end to end.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field as dataclass_field

from pywire.binary.strict import has_room_for, is_narrow
from pywire.errors import DecodeError, PywireError
from pywire.files.errors import USE_FORCE, MisfitError
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import schema_of
from pywire.wire import MAX_DEPTH, Span, WireType, iter_spans, read_varint
from pywire.wire.limits import TOO_DEEP, TOO_DEEP_FOR_PYTHON

_PADDED_VARINT = re.compile(rb"\x00(?<=[\x80-\xff]\x00)")


@dataclass
class Evidence:
    """Counts that show how well data fits one type. Counting stops at the first error."""

    recognised: int = 0
    """Fields that the type has, at any depth."""
    unknown: int = 0
    """Fields at the top level that the type lacks."""
    unusual: int = 0
    """How often the data uses an encoding that some encoders write, but Google's does not."""
    suspect: int = 0
    """How often the data uses an encoding that is legal, but that no encoder writes."""
    fault: PywireError | None = None
    """A `MisfitError`, or the error of data that does not read as the type at all."""

    @property
    def is_clean(self) -> bool:
        """Whether there was no error, and the type declares every top-level field in the data."""
        return not (self.fault or self.unknown)

    def __add__(self, other: Evidence) -> Evidence:
        return Evidence(
            self.recognised + other.recognised,
            self.unknown + other.unknown,
            self.unusual + other.unusual,
            self.suspect + other.suspect,
            self.fault or other.fault,
        )


def examine(
    cls: type[Message], data: bytes, max_depth: int = MAX_DEPTH, sample_size: int | None = None
) -> Evidence:
    """Return how well `data` fits `cls`, judged by the fields in the first `sample_size` bytes.

    With no `sample_size`, all the fields count.
    """
    walk = _Walk(data, max_depth, len(data) if sample_size is None else sample_size)
    try:
        walk.message(schema_of(cls).by_number, 0, len(data), 0, _Seen())
    except DecodeError as error:
        walk.evidence.fault = error.with_traceback(None)
    except RecursionError:
        walk.evidence.fault = DecodeError(TOO_DEEP_FOR_PYTHON)
    return walk.evidence


def well_formed(data: bytes) -> bytes:
    """Return `data` if it splits into whole fields, or else raise `DecodeError`."""
    for _ in iter_spans(data):
        pass
    return data


def is_well_formed(data: bytes) -> bool:
    """Whether `data` splits into whole fields with no schema."""
    try:
        well_formed(data)
    except DecodeError:
        return False
    return True


@dataclass
class _Seen:
    """The fields that one message has had so far, to notice a field that comes twice."""

    values: dict[str, tuple[Field, Span]] = dataclass_field(default_factory=dict)
    """The latest occurrence of each field, by its name or its oneof's.

    A list is recorded only if it is packed.
    """
    keys: set[tuple[int, object]] = dataclass_field(default_factory=set)
    """The keys of its maps, each with the number of its map."""
    inner: dict[int, _Seen] = dataclass_field(default_factory=dict)
    """What each singular sub-message has held, by field number.

    Such a field may occur several times, and the occurrences are merged.
    """


class _Walk:
    """One pass over the fields of some data, at every depth."""

    def __init__(self, data: bytes, max_depth: int, sample_size: int) -> None:
        self.data = data
        self.max_depth = max_depth
        self.sample_size = sample_size
        self.evidence = Evidence()

    def message(
        self, fields: Mapping[int, Field], start: int, end: int, depth: int, seen: _Seen
    ) -> None:
        if depth > self.max_depth:
            raise DecodeError(TOO_DEEP, start)
        for span in iter_spans(self.data, start, end, self.max_depth - depth):
            if span.number in fields:
                self._field(fields[span.number], span, depth, seen)
            elif depth == 0:
                self.evidence.unknown += 1
            if span.end >= self.sample_size:
                break

    def _field(self, field: Field, span: Span, depth: int, seen: _Seen) -> None:
        is_packed = field.packable and span.wire_type is WireType.LEN
        if span.wire_type != field.wire_type and not is_packed:
            raise wrong_wire_type(field, span.wire_type, span.start)
        self.evidence.recognised += 1
        if is_packed or not (field.repeated or field.entry):
            self._check_single(field, span, seen)
        if field.entry:
            self._entry(field, span, depth, seen)
        elif field.message:
            inner = _Seen() if field.repeated else seen.inner.setdefault(field.number, _Seen())
            self._sub_message(field, schema_of(field.message).by_number, span, depth, inner)
        else:
            self._scalar(field, span, is_packed)

    def _check_single(self, field: Field, span: Span, seen: _Seen) -> None:
        """Check a field that an encoder writes at most once."""
        name = field.oneof or field.name
        if name in seen.values:
            earlier = seen.values[name][0]
            if earlier is not field:
                reason = f"would overwrite {earlier.name}, of the same oneof"
                raise _misfit(field, reason, span.start)
            if not (field.message or field.repeated):
                raise _misfit(field, "comes twice, so a value would be lost", span.start)
            self.evidence.suspect += 1
        seen.values[name] = field, span

    def _sub_message(
        self, field: Field, fields: Mapping[int, Field], span: Span, depth: int, seen: _Seen
    ) -> None:
        try:
            self.message(fields, span.value_start, span.value_end, depth + 1, seen)
        except DecodeError as error:
            error.within(field.name)
            raise

    def _entry(self, field: Field, span: Span, depth: int, outer: _Seen) -> None:
        """Examine one entry of a map, and raise if its key has come before."""
        assert field.entry
        entry = _Seen()
        self._sub_message(field, dict(enumerate(field.entry, 1)), span, depth, entry)
        if span.end > self.sample_size:
            return
        if len(entry.values) < 2:  # The key or the value is left out.
            self.evidence.unusual += 1
        key = self._key(entry.values["key"][1]) if "key" in entry.values else 0
        if (field.number, key) in outer.keys:
            reason = f"a key of the map field {field.number} ({field.name}) comes twice"
            raise MisfitError(reason, span.value_start).advise(USE_FORCE)
        outer.keys.add((field.number, key))

    def _key(self, span: Span) -> bytes | int:
        """The key of a map entry. It is 0 for the default, as for a key that is left out."""
        if span.wire_type is WireType.VARINT:
            return read_varint(self.data, span.value_start, span.end)[0]
        value = self.data[span.value_start : span.end]
        if span.wire_type is WireType.LEN:
            return value or 0
        return int.from_bytes(value, "little")

    def _scalar(self, field: Field, span: Span, is_packed: bool) -> None:
        """Count a scalar field's unusual or suspect bytes. Raise if a number is too wide."""
        data, start, stop = self.data, span.value_start, span.end
        if field.packable:
            if is_packed != field.packed or start == stop:
                self.evidence.unusual += 1
        elif not (field.presence or field.repeated):
            is_zero = start == stop if span.wire_type is WireType.LEN else not any(data[start:stop])
            if is_zero:
                self.evidence.unusual += 1
        has_varints = is_packed and field.wire_type is WireType.VARINT
        if has_varints and _PADDED_VARINT.search(data, start, stop):
            self.evidence.suspect += 1
        if is_narrow(field):
            assert field.scalar
            while start < min(stop, self.sample_size):
                value, after = read_varint(data, start, stop)
                if not has_room_for(field.scalar, value):
                    raise _misfit(field, f"holds {value}, which is too wide for its type", start)
                start = after


def wrong_wire_type(field: Field, found: WireType, position: int) -> MisfitError:
    """Return the error for a field whose tag has the wire type `found`, not the declared one."""
    reason = f"has another wire type: {found.name}, not {field.wire_type.name}"
    return _misfit(field, reason, position)


def _misfit(field: Field, reason: str, position: int) -> MisfitError:
    return MisfitError(f"field {field.number} ({field.name}) {reason}", position).advise(USE_FORCE)
