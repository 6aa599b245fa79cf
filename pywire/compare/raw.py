"""The changes between two encodings, with no schema. A path is made of field numbers: `1[2].3`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pywire.binary.schemaless import judge_payloads
from pywire.compare.alignment import align
from pywire.compare.changes import Change, ChangeKind
from pywire.model.declarations import Declaration
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES, UINT64, UNVALIDATED_STRING
from pywire.wire import MAX_DEPTH, WireType, iter_spans, read_varint

_NUMBER, _STRING, _BYTES = (
    Field(Message, "value", Declaration("optional", 1, scalar))
    for scalar in (UINT64, UNVALIDATED_STRING, BYTES)
)
"""Made-up fields for `Change.steps`. A report formats a value according to its field's type."""


def diff_raw(old: bytes, new: bytes) -> list[Change]:
    """Return the differences between two well-formed encoded messages.

    The order of fields with different numbers is ignored. The order of one field's values counts.
    """
    return list(_message_changes(_values_by_tag(old), _values_by_tag(new), "", 0))


def diff_raw_records(old: Sequence[bytes], new: Sequence[bytes]) -> list[Change]:
    """Like `diff_raw`, for two streams. The paths start with `record[N]`."""
    return list(_list_changes(old, new, "record", 0, is_list=True))


def _values_by_tag(data: bytes) -> dict[tuple[int, WireType], list[Any]]:
    """Return the values for each field number and wire type. A value is an integer or bytes."""
    values: dict[tuple[int, WireType], list[Any]] = {}
    for span in iter_spans(data):
        value: Any = data[span.value_start : span.value_end]
        if span.wire_type == WireType.VARINT:
            value = read_varint(value, 0, len(value))[0]
        elif span.wire_type in (WireType.I32, WireType.I64):
            value = int.from_bytes(value, "little")
        values.setdefault((span.number, span.wire_type), []).append(value)
    return values


def _message_changes(
    old: dict[Any, list[Any]], new: dict[Any, list[Any]], prefix: str, depth: int
) -> Iterator[Change]:
    for tag in sorted({*old, *new}):
        before, after = old.get(tag, []), new.get(tag, [])
        is_list = len(before) > 1 or len(after) > 1
        yield from _list_changes(before, after, f"{prefix}{tag[0]}", depth, is_list)


def _list_changes(
    old: Sequence[Any], new: Sequence[Any], path: str, depth: int, is_list: bool
) -> Iterator[Change]:
    """Compare the old and new values of one field. With `is_list`, each path gets an index."""
    for i, j, has_moved in align(old, new):
        index = i if j is None else j
        here = f"{path}[{index}]" if is_list else path
        before = None if i is None else old[i]
        after = None if j is None else new[j]
        if after is None:
            yield _change("removed", here, before, None)
        elif before is None:
            yield _change("added", here, None, after)
        elif has_moved:
            yield _change("moved", here, i, j)
        elif before != after:
            inner_changes = _payload_changes(before, after, here, depth)
            yield from inner_changes or [_change("changed", here, before, after)]


def _payload_changes(old: Any, new: Any, path: str, depth: int) -> list[Change]:
    """Return the changes inside two values if both seem to be messages, and otherwise `[]`."""
    if isinstance(old, int) or depth >= MAX_DEPTH or judge_payloads([old, new]) != "message":
        return []
    return list(_message_changes(_values_by_tag(old), _values_by_tag(new), f"{path}.", depth + 1))


def _change(kind: ChangeKind, path: str, old: Any, new: Any) -> Change:
    """Return a `Change` whose values a report shows as numbers, strings or bytes, as fits best."""
    values = [value for value in (old, new) if value is not None]
    field = _NUMBER if isinstance(values[0], int) else _BYTES
    if field is _BYTES and judge_payloads(values) == "string":
        field = _STRING
        old, new = (
            None if value is None else UNVALIDATED_STRING.from_raw(value) for value in (old, new)
        )
    return Change(kind, path, old, new, ((field, None),))
