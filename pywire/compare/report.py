"""Changes as lines for people and as JSON for programs. Large values are summarised in both."""

from __future__ import annotations

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pywire.binary.packed import pack
from pywire.compare.changes import Change, Described, Kind
from pywire.errors import EncodeError, printable
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES, UNVALIDATED_STRING
from pywire.model.storage import UNKNOWN, held
from pywire.protojson.formatters import formatter
from pywire.text.formatters import text_formatter
from pywire.text.raw import unknown_lines
from pywire.wire import MAX_DEPTH, iter_fields

_SIGNS: dict[Kind, str] = {"added": "+", "removed": "-", "changed": "~", "moved": ">"}
_LONG_BYTES = 200
_LONG_LIST = 32
_LINE = 120


class Comparison(NamedTuple):
    """What differs between two files."""

    changes: list[Change]
    abridged: list[Change]
    """The changes without those that only follow from others, for a person to read."""
    counts: Iterable[str] = ()
    """Lines that count the changes."""
    left_out: str = ""
    """A sentence on what was not compared."""


def change_line(change: Change) -> str:
    """One change, on one line."""
    if isinstance(change, Described):
        detail = change.words
    elif change.kind == "moved":
        detail = f"moved from {change.old} to {change.new}"
    elif isinstance(change.old, str) and isinstance(change.new, str):
        detail = " -> ".join(_near_difference(change.old, change.new))
    else:
        values = [value for value in (change.old, change.new) if value is not None]
        detail = " -> ".join(_cut(_words(change.steps[-1][0], value)) for value in values)
    return printable(f"{_SIGNS[change.kind]} {change.path}: {detail}")


def count_lines(changes: list[Change]) -> Iterator[str]:
    """For each top-level field, how many of its elements were affected, and how."""
    affected: dict[str, set[tuple[Kind, object]]] = {}
    for change in changes:
        (field, key), *deeper = change.steps
        name = field.name if field else UNKNOWN
        affected.setdefault(name, set()).add(("changed" if deeper else change.kind, key))
    for name, elements in affected.items():
        yield count_line(name, (kind for kind, _ in elements))


def count_line(name: str, kinds: Iterable[Kind]) -> str:
    """How many things of one name were added, removed, changed and, if any were, moved."""
    counts = Counter(kinds)
    shown = [kind for kind in _SIGNS if kind != "moved" or counts["moved"]]
    return f"{name}: " + ", ".join(f"{counts[kind]} {kind}" for kind in shown)


def changes_to_json(changes: list[Change]) -> str:
    """A JSON array with a change on each line. Scalars are as in ProtoJSON."""
    lines = [json.dumps(_change_object(change)) for change in changes]
    return "[\n  " + ",\n  ".join(lines) + "\n]" if lines else "[]"


def _change_object(change: Change) -> dict[str, Any]:
    record = {"kind": change.kind, "path": change.path, "old": change.old, "new": change.new}
    if isinstance(change, Described):
        return record | change.facts
    for side in ("old", "new"):
        if change.kind != "moved" and record[side] is not None:
            record[side] = _json(change.steps[-1][0], record[side])
    return record


def _summary(field: Field | None, value: Any) -> str | None:
    """What stands for a value that is too large to show. The checksum tells two apart."""
    if isinstance(value, (bytes, bytearray, memoryview)) and len(value) > _LONG_BYTES:
        return f"<{len(value)} bytes, crc32 {zlib.crc32(value):08x}>"
    if field and field.packable and isinstance(value, (list, tuple)) and len(value) > _LONG_LIST:
        return f"<{len(value)} values, crc32 {zlib.crc32(pack(field, value)):08x}>"
    if field and field.scalar is BYTES and isinstance(value, list) and len(value) > _LONG_LIST:
        return f"<{len(value)} values, crc32 {zlib.crc32(b''.join(value)):08x}>"
    return None


def _set_fields(message: Message) -> Iterator[tuple[Field | None, Any]]:
    for field in message.__schema__.by_number.values():
        value = held(message, field)
        value = field.checked_list(value) if field.repeated else value
        if value if field.repeated or field.entry else field.elements(value):
            yield field, value
    if message.unknown_fields:
        yield None, message.unknown_fields


def _json(field: Field | None, value: Any) -> Any:
    if summary := _summary(field, value):
        return summary
    if field is None:
        return _cut(_words(None, value))
    if isinstance(value, dict):
        return {key: _json(field, item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_json(field, item) for item in value]
    if field.scalar is None:
        return {f.name if f else UNKNOWN: _json(f, item) for f, item in _set_fields(value)}
    try:
        return json.loads(formatter(field.scalar, enum_numbers=False)(field.check(value)))
    except EncodeError:  # A proto2 string that is not UTF-8.
        return UNVALIDATED_STRING.to_raw(value).decode("utf-8", "backslashreplace")


def _words(field: Field | None, value: Any) -> Iterator[str]:
    """A value much as the text format has it, lazily, since only the start is shown."""
    if summary := _summary(field, value):
        yield summary
    elif field is None:
        yield from unknown_lines(iter_fields(value), "", "", MAX_DEPTH)
    elif isinstance(value, (dict, list, tuple)):
        yield "["
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from [f"{json.dumps(key)}:"] if field.entry else []
            yield from _words(field, item)
        yield "]"
    elif field.scalar:
        value = field.check(value)
        yield text_formatter(field.scalar, utf8=True)(
            value[: _LINE + 1] if type(value) is str else value
        )
    else:
        yield "{"
        for inner, item in _set_fields(value):
            yield from [f"{inner.name}:"] if inner else []
            yield from _words(inner, item)
        yield "}"


def _cut(words: Iterator[str]) -> str:
    text = next(words)
    for word in words:
        if len(text) > _LINE:
            break
        text += " " + word
    return text if len(text) <= _LINE else text[:_LINE] + "..."


def _near_difference(old: str, new: str) -> Iterator[str]:
    """Two strings, each shortened around the place where they part."""
    common = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
    common = min(len(old), len(new)) if common is None else common
    start = max(common - _LINE // 4, 0) if max(len(old), len(new)) > _LINE else 0
    for text in (old, new):
        part = text_formatter(UNVALIDATED_STRING, utf8=True)(text[start : start + _LINE])
        yield "..." * (start > 0) + part + "..." * (start + _LINE < len(text))
