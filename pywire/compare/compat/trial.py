"""What a change of type does to values, found by writing some as one type and reading the other."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import make_dataclass
from functools import cached_property
from itertools import count
from typing import Any

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.compare.compat.breaks import BINARY, JSON, TEXT, effect
from pywire.errors import EncodeError, PywireError
from pywire.model.declarations import mapping, optional, repeated
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, BYTES, DOUBLE, FLOAT, STRING, UNVALIDATED_STRING, Integer
from pywire.model.storage import blank
from pywire.protojson.reader import from_json
from pywire.protojson.writer import to_json
from pywire.text.reader import from_text
from pywire.text.spelling import speller
from pywire.text.writer import to_text

_CODECS: dict[str, tuple[Callable[[Any], Any], Callable[[Any, Any], Any]]] = {
    BINARY: (lambda message: encode(message, partial=True), decode),
    JSON: (to_json, from_json),
    TEXT: (to_text, from_text),
}

# The first numbers that some integer type, a float or a double cannot hold.
_INTEGERS = [1, 2, -1, 2**31, 2**32, 2**63, 2**24 + 1, 2**53 + 1]

_SAMPLES: dict[Any, list[Any]] = {
    BOOL: [True, False],
    FLOAT: [1.5, -1.0],
    DOUBLE: [1.5, 2.0**24 + 1],
    STRING: ["text", "é"],
    UNVALIDATED_STRING: ["text", "é", "\udcff"],  # The last stands for a byte that is not UTF-8.
    BYTES: [b"text", b"\xff"],
}


def type_effects(old: Field, new: Field) -> dict[str, str]:
    """For each format, the first value that changes: in old data if there is one, else in new."""
    before, after = _Holder(old), _Holder(new)
    effects = {}
    for format in _CODECS:
        harms = [effect(*harm) for harm in _harms(format, before, after)]
        harms += [effect(*harm, is_old_data=False) for harm in _harms(format, after, before)]
        if harms:
            effects[format] = harms[0]
    return effects


def _harms(format: str, writer: _Holder, reader: _Holder) -> Iterator[tuple[str, str]]:
    """Each sample that does not survive, with its fate."""
    write, read = _CODECS[format]
    for value in writer.samples():
        try:
            data = write(writer.cls(value=value))
        except EncodeError:  # This format cannot hold it, whatever the reader.
            continue
        try:
            found = read(reader.cls, data).value
        except PywireError:
            yield spelt(writer.field, value), "is refused"
            continue
        if found is None or found in ([], {}):
            yield spelt(writer.field, value), "is not read"
        elif not _is_same(value, found):
            yield spelt(writer.field, value), f"is read as {spelt(reader.field, found)}"


class _Holder:
    """A message class with one field, whose type is that of `field` and whose name is `value`."""

    def __init__(self, field: Field) -> None:
        self.field = field

    @cached_property
    def cls(self) -> Any:
        field = self.field
        is_strict = all(part.scalar is not UNVALIDATED_STRING for part in field.entry or [field])
        declared: Any
        if field.entry:
            declared = mapping(1, field.entry[0].type, field.type, validate_utf8=is_strict)
        elif field.repeated:
            declared = repeated(
                1, field.type, packed=field.packed, group=field.group, validate_utf8=is_strict
            )
        else:
            declared = optional(1, field.type, group=field.group, validate_utf8=is_strict)
        return make_dataclass("Holder", [("value", Any, declared)], bases=(Message,), kw_only=True)

    def samples(self) -> list[Any]:
        """Plain values first, since the first one that is harmed is shown."""
        elements = _elements(self.field)
        if self.field.entry:
            keys = _elements(self.field.entry[0])
            return [{keys[0]: e} for e in elements] + [{key: elements[0]} for key in keys[1:]]
        if self.field.repeated:
            return [[elements[0], element] for element in elements[1:] or elements]
        return elements


def _elements(field: Field) -> list[Any]:
    scalar = field.scalar
    if scalar is None:
        return [blank(field.type)]  # What is inside a message is compared field by field.
    if isinstance(scalar, EnumSchema):
        members = [scalar.by_number[n] for n in (max(scalar.names), min(scalar.names))]
        nameless = next(n for n in count(2) if n not in scalar.names)
        return members if scalar.closed else [*members, scalar.member(nameless)]
    if isinstance(scalar, Integer):
        return [number for number in _INTEGERS if scalar.low <= number <= scalar.high]
    return _SAMPLES[scalar]


def _is_same(written: Any, found: Any) -> bool:
    """One value is the same as a list of it, and a map as a list of as many entries."""
    if isinstance(written, dict) and isinstance(found, dict):
        return _is_same([*written, *written.values()], [*found, *found.values()])
    left, right = (v if isinstance(v, (list, dict)) else [v] for v in (written, found))
    if isinstance(left, dict) or isinstance(right, dict):
        return len(left) == len(right)
    return [*map(meaning, left)] == [*map(meaning, right)]


def meaning(element: Any) -> Any:
    """A number stands for itself, and a string or a message for its bytes."""
    if isinstance(element, Message):
        return encode(element, partial=True)
    return UNVALIDATED_STRING.to_raw(element) if isinstance(element, str) else element


def spelt(field: Field, value: Any) -> str:
    """A value of a field, much as the text format has it."""
    if isinstance(value, dict) and field.entry:
        entries = (f"{spelt(field.entry[0], k)}: {spelt(field, v)}" for k, v in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(spelt(field, element) for element in value) + "]"
    if field.scalar:
        return speller(field.scalar, utf8=True)(value)
    return "{" + to_text(value, one_line=True) + "}"
