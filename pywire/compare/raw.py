"""The changes between two encodings, with no schema. A path is made of field numbers: `1[2].3`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pywire.binary.schemaless import judge_payloads
from pywire.compare.alignment import equal_pairs, in_order, pairs_between
from pywire.compare.changes import Change, Kind
from pywire.model.declarations import Declaration
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES, UINT64, UNVALIDATED_STRING
from pywire.wire import MAX_DEPTH, WireType, iter_spans, read_varint

_NUMBER, _STRING, _BYTES = (
    Field(Message, "value", Declaration("optional", 1, scalar))
    for scalar in (UINT64, UNVALIDATED_STRING, BYTES)
)
"""They tell a report how to show a value."""


def diff_raw(old: bytes, new: bytes) -> list[Change]:
    """The differences between two well-formed messages. Only the order of numbers is ignored."""
    return list(_messages(_by_tag(old), _by_tag(new), "", 0))


def diff_raw_records(old: Sequence[bytes], new: Sequence[bytes]) -> list[Change]:
    """The same for two streams."""
    return list(_lists(old, new, "record", 0, is_list=True))


def _by_tag(data: bytes) -> dict[tuple[int, WireType], list[Any]]:
    """The values of each field number and wire type: numbers, or the bytes of payloads."""
    values: dict[tuple[int, WireType], list[Any]] = {}
    for span in iter_spans(data):
        value: Any = data[span.value_start : span.value_end]
        if span.wire_type == WireType.VARINT:
            value = read_varint(value, 0, len(value))[0]
        elif span.wire_type in (WireType.I32, WireType.I64):
            value = int.from_bytes(value, "little")
        values.setdefault((span.number, span.wire_type), []).append(value)
    return values


def _messages(
    old: dict[Any, list[Any]], new: dict[Any, list[Any]], prefix: str, depth: int
) -> Iterator[Change]:
    for tag in sorted({*old, *new}):
        before, after = old.get(tag, []), new.get(tag, [])
        yield from _lists(
            before, after, f"{prefix}{tag[0]}", depth, max(len(before), len(after)) > 1
        )


def _lists(
    old: Sequence[Any], new: Sequence[Any], path: str, depth: int, is_list: bool
) -> Iterator[Change]:
    pairs = equal_pairs(old, new)
    kept = in_order(pairs)
    moved = {*pairs} - {*kept}
    old_rest = {*range(len(old))} - {i for i, _ in pairs}
    new_rest = {*range(len(new))} - {j for _, j in pairs}
    source = {j: i for i, j in (*pairs, *pairs_between(kept, old_rest, new_rest))}
    for i in sorted(old_rest - {*source.values()}):
        yield _change("removed", f"{path}[{i}]" if is_list else path, old[i], None)
    for j, value in enumerate(new):
        here = f"{path}[{j}]" if is_list else path
        if j not in source:
            yield _change("added", here, None, value)
        elif (source[j], j) in moved:
            yield _change("moved", here, source[j], j)
        elif j in new_rest:
            before = old[source[j]]
            yield from _inside(before, value, here, depth) or [
                _change("changed", here, before, value)
            ]


def _inside(old: Any, new: Any, path: str, depth: int) -> list[Change]:
    """The changes in two payloads, if they seem to be messages."""
    if isinstance(old, int) or depth >= MAX_DEPTH or judge_payloads([old, new]) != "message":
        return []
    return list(_messages(_by_tag(old), _by_tag(new), f"{path}.", depth + 1))


def _change(kind: Kind, path: str, old: Any, new: Any) -> Change:
    values = [value for value in (old, new) if value is not None]
    field = _NUMBER if isinstance(values[0], int) else _BYTES
    if field is _BYTES and judge_payloads(values) == "string":
        field = _STRING
        old, new = (
            None if value is None else UNVALIDATED_STRING.from_raw(value) for value in (old, new)
        )
    return Change(kind, path, old, new, ((field, None),))
