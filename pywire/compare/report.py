"""Formats changes as lines for people, or as JSON for programs. Both shorten large values."""

from __future__ import annotations

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pywire.binary.packed import encode_packed_values
from pywire.compare.changes import Change, ChangeKind, Described
from pywire.errors import EncodeError, printable
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES, UNVALIDATED_STRING
from pywire.model.storage import UNKNOWN, held
from pywire.protojson.formatters import formatter
from pywire.text.formatters import text_formatter
from pywire.text.raw import unknown_lines
from pywire.wire import MAX_DEPTH, iter_fields

_SIGNS: dict[ChangeKind, str] = {"added": "+", "removed": "-", "changed": "~", "moved": ">"}
_LONG_BYTES = 200
_LONG_LIST = 32
_LONGEST_TEXT = 120


class Comparison(NamedTuple):
    """The result of comparing two files."""

    changes: list[Change]
    abridged: list[Change]
    """The changes to show to a person: all but those that are only a result of other changes."""
    counts: Iterable[str] = ()
    """Lines that count the changes."""
    left_out: str = ""
    """If a part of the files was not compared, a sentence that says so."""


def change_line(change: Change) -> str:
    """Return a line such as `~ items[2].count: 1 -> 5`."""
    if isinstance(change, Described):
        detail = change.words
    elif change.kind == "moved":
        detail = f"moved from {change.old} to {change.new}"
    elif isinstance(change.old, str) and isinstance(change.new, str):
        detail = " -> ".join(_near_difference(change.old, change.new))
    else:
        values = [value for value in (change.old, change.new) if value is not None]
        field = change.steps[-1][0]
        detail = " -> ".join(_joined_and_shortened(_words(field, value)) for value in values)
    return printable(f"{_SIGNS[change.kind]} {change.path}: {detail}")


def count_lines(changes: list[Change]) -> Iterator[str]:
    """Yield a `count_line` for each top-level field that has changes.

    An element of a list counts as changed only once, however many changes lie inside it.
    """
    affected: dict[str, set[tuple[ChangeKind, object]]] = {}
    for change in changes:
        (field, key), *deeper = change.steps
        name = field.name if field else UNKNOWN
        affected.setdefault(name, set()).add(("changed" if deeper else change.kind, key))
    for name, elements in affected.items():
        yield count_line(name, (kind for kind, _ in elements))


def count_line(name: str, kinds: Iterable[ChangeKind]) -> str:
    """Return a line such as `items: 1 added, 0 removed, 2 changed`, with any moves at the end."""
    counts = Counter(kinds)
    shown = [kind for kind in _SIGNS if kind != "moved" or counts["moved"]]
    return f"{name}: " + ", ".join(f"{counts[kind]} {kind}" for kind in shown)


def changes_to_json(changes: list[Change]) -> str:
    """Return a JSON array with one change on each line. Scalars are written as in ProtoJSON."""
    return json_array(map(_change_object, changes))


def json_array(objects: Iterable[dict[str, Any]]) -> str:
    """Return a JSON array with one object on each line."""
    lines = [json.dumps(each) for each in objects]
    return "[\n  " + ",\n  ".join(lines) + "\n]" if lines else "[]"


def _change_object(change: Change) -> dict[str, Any]:
    members = {"kind": change.kind, "path": change.path, "old": change.old, "new": change.new}
    if isinstance(change, Described):
        return members | change.facts
    for side in ("old", "new"):
        if change.kind != "moved" and members[side] is not None:
            members[side] = _json_value(change.steps[-1][0], members[side])
    return members


def _summary(field: Field | None, value: Any) -> str | None:
    """Return a short text for a value that is too large to show, and `None` for any other value.

    The text includes a checksum, so that two values of the same size can be told apart.
    """
    if isinstance(value, (bytes, bytearray, memoryview)) and len(value) > _LONG_BYTES:
        return f"<{len(value)} bytes, crc32 {zlib.crc32(value):08x}>"
    if field and field.packable and isinstance(value, (list, tuple)) and len(value) > _LONG_LIST:
        return f"<{len(value)} values, crc32 {zlib.crc32(encode_packed_values(field, value)):08x}>"
    if field and field.scalar is BYTES and isinstance(value, list) and len(value) > _LONG_LIST:
        return f"<{len(value)} values, crc32 {zlib.crc32(b''.join(value)):08x}>"
    return None


def _present_fields(message: Message) -> Iterator[tuple[Field | None, Any]]:
    """Yield each field that is set, with its value. Any unknown fields come last, under `None`."""
    for field in message.__schema__.by_number.values():
        value = held(message, field)
        if field.repeated:
            value = field.checked_list(value)
        is_present = bool(value if field.repeated or field.entry else field.elements(value))
        if is_present:
            yield field, value
    if message.unknown_fields:
        yield None, message.unknown_fields


def _json_value(field: Field | None, value: Any) -> Any:
    if summary := _summary(field, value):
        return summary
    if field is None:
        return _joined_and_shortened(_words(None, value))
    if isinstance(value, dict):
        return {key: _json_value(field, item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_json_value(field, item) for item in value]
    if field.scalar is None:
        return {
            f.name if f else UNKNOWN: _json_value(f, item) for f, item in _present_fields(value)
        }
    try:
        return json.loads(formatter(field.scalar, enum_numbers=False)(field.check(value)))
    except EncodeError:  # A proto2 string that is not UTF-8.
        return UNVALIDATED_STRING.to_raw(value).decode("utf-8", "backslashreplace")


def _words(field: Field | None, value: Any) -> Iterator[str]:
    """Yield the words of a value, in roughly the text format.

    This is a generator because a report shows only the start of a large value.
    """
    if summary := _summary(field, value):
        yield summary
    elif field is None:
        yield from unknown_lines(iter_fields(value), "", "", MAX_DEPTH)
    elif isinstance(value, (dict, list, tuple)):
        yield "["
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in items:
            if field.entry:
                yield f"{json.dumps(key)}:"
            yield from _words(field, item)
        yield "]"
    elif field.scalar:
        value = field.check(value)
        if type(value) is str:
            value = value[: _LONGEST_TEXT + 1]
        yield text_formatter(field.scalar, utf8=True)(value)
    else:
        yield "{"
        for inner, item in _present_fields(value):
            if inner:
                yield f"{inner.name}:"
            yield from _words(inner, item)
        yield "}"


def _joined_and_shortened(words: Iterator[str]) -> str:
    text = next(words)
    for word in words:
        if len(text) > _LONGEST_TEXT:
            break
        text += " " + word
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."


def _near_difference(old: str, new: str) -> Iterator[str]:
    """Yield both strings in quotes. Long strings are cut to the text near the first difference."""
    start = 0
    if max(len(old), len(new)) > _LONGEST_TEXT:
        differing = (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
        common_length = next(differing, min(len(old), len(new)))
        start = max(common_length - _LONGEST_TEXT // 4, 0)
    stop = start + _LONGEST_TEXT
    for text in (old, new):
        part = text_formatter(UNVALIDATED_STRING, utf8=True)(text[start:stop])
        before = "..." if start > 0 else ""
        after = "..." if stop < len(text) else ""
        yield before + part + after
