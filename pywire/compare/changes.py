"""`diff`: the changes that turn one message into another."""

from __future__ import annotations

import dataclasses
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Any, Literal, TypeAlias

from pywire.binary.packed import encode_packed_values
from pywire.binary.writer import encode
from pywire.compare.alignment import Match, align
from pywire.errors import EncodeError, shown
from pywire.model.element_names import element_name
from pywire.model.equality import same_scalar, same_unknown_fields
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES, Float
from pywire.model.schema import same_type
from pywire.model.storage import UNKNOWN, held, held_in_either
from pywire.wire import MAX_DEPTH, encode_field, iter_fields

ChangeKind: TypeAlias = Literal["added", "removed", "changed", "moved"]

_FieldPath: TypeAlias = tuple[tuple[Field | None, Any], ...]
"""A path as fields, each with its index or key. An unknown field is `None` with its number."""

_OpaqueClass: TypeAlias = type[Message] | None
"""A class whose messages are only tested for equality, and not compared field by field."""

_MOST_ELEMENT_CHANGES = 16
"""A list of numbers or bytes with more differences than this is reported as one change."""


@dataclasses.dataclass(frozen=True)
class Change:
    """One difference between two messages.

    `old` is `None` for an added value, and `new` is `None` for a removed value. For a moved
    element, `old` and `new` are its indices.
    """

    kind: ChangeKind
    path: str
    old: Any
    new: Any
    steps: _FieldPath = dataclasses.field(default=(), repr=False, compare=False)


@dataclasses.dataclass(frozen=True)
class Described(Change):
    """A change that brings its own description, from code that knows what the data means.

    A report prints `words` in the place of `old` and `new`, which must be values that JSON can
    hold.
    """

    words: str = ""
    facts: dict[str, Any] = dataclasses.field(default_factory=dict)
    """Further members for the change's object in a JSON report."""


def diff(old: Message, new: Message, *, max_depth: int = MAX_DEPTH) -> list[Change]:
    """Return the differences between two messages of one class, in the order of their fields.

    An element of a list is matched by its name if the name is unique, and otherwise by its content.
    """
    return differences(old, new, max_depth, opaque=None)


def differences(old: Message, new: Message, max_depth: int, opaque: _OpaqueClass) -> list[Change]:
    """Like `diff`, but report a changed sub-message of the class `opaque` as a single change."""
    if not isinstance(old, Message) or not same_type(old, new):
        raise EncodeError(
            f"expected two messages of one class, found {shown(old)} and {shown(new)}"
        )
    # Encoding raises for any invalid value, so the functions below can assume valid messages.
    old_data, new_data = (encode(each, partial=True, max_depth=max_depth) for each in (old, new))
    if old_data == new_data:
        return []
    return list(_message_changes(old, new, (), opaque))


def step_text(field: Field | None, key: Any) -> str:
    """Return one step of a path, such as `items[2]`. For an unknown field, `key` is its number."""
    return field.step(key) if field else f"{UNKNOWN}[{key}]"


def _change(kind: ChangeKind, steps: _FieldPath, old: Any, new: Any) -> Change:
    return Change(kind, ".".join(step_text(*step) for step in steps), old, new, steps)


def _message_changes(
    old: Message, new: Message, steps: _FieldPath, opaque: _OpaqueClass
) -> Iterator[Change]:
    present = held_in_either(old, new)
    for field in old.__schema__.by_number.values():
        if field.attribute in present:
            before, after = held(old, field), held(new, field)
            if field.entry:
                for key in {**before, **after}:
                    yield from _value_changes(
                        before.get(key), after.get(key), (*steps, (field, key)), opaque
                    )
            elif field.repeated:
                yield from _list_changes(
                    field, field.checked_list(before), field.checked_list(after), steps, opaque
                )
            else:
                yield from _value_changes(before, after, (*steps, (field, None)), opaque)
    if not same_unknown_fields(old.unknown_fields, new.unknown_fields):
        before, after = (
            _encodings_by_number(old.unknown_fields),
            _encodings_by_number(new.unknown_fields),
        )
        for number in sorted({*before, *after}):
            yield from _value_changes(
                before.get(number), after.get(number), (*steps, (None, number)), opaque
            )


def _value_changes(old: Any, new: Any, steps: _FieldPath, opaque: _OpaqueClass) -> Iterator[Change]:
    """Compare two single values of the last field in `steps`. An absent value is `None`."""
    field = steps[-1][0]
    if old is None or new is None:
        if old is not new:
            yield _change("added" if old is None else "removed", steps, old, new)
        return
    if field is None:
        is_same = same_unknown_fields(old, new)
    elif field.scalar:
        is_same = same_scalar(field.scalar, old, new)
    elif opaque and isinstance(old, opaque):
        is_same = old == new
    else:
        yield from _message_changes(old, new, steps, opaque)
        return
    if not is_same:
        yield _change("changed", steps, old, new)


def _encodings_by_number(unknown_fields: bytes) -> dict[int, bytes]:
    parts: dict[int, list[bytes]] = {}
    for field in iter_fields(unknown_fields):
        parts.setdefault(field.number, []).append(encode_field(*field))
    return {number: b"".join(encodings) for number, encodings in parts.items()}


def _list_changes(
    field: Field, old: list[Any], new: list[Any], steps: _FieldPath, opaque: _OpaqueClass
) -> Iterator[Change]:
    if field.packable and encode_packed_values(field, old) == encode_packed_values(field, new):
        return
    changes = _element_changes(field, old, new, steps, opaque)
    if field.packable or field.scalar is BYTES:
        first_changes = list(islice(changes, _MOST_ELEMENT_CHANGES + 1))
        if len(first_changes) > _MOST_ELEMENT_CHANGES:
            yield _change("changed", (*steps, (field, None)), old, new)
        else:
            yield from first_changes
    else:
        yield from changes


def _element_changes(
    field: Field, old: list[Any], new: list[Any], steps: _FieldPath, opaque: _OpaqueClass
) -> Iterator[Change]:
    old_names, new_names = _unique_names(field, old, new)
    old_keys, new_keys = _keys(field, old, old_names), _keys(field, new, new_names)
    matches: Iterable[Match]
    if field.packable and len(old) == len(new) and Counter(old_keys) != Counter(new_keys):
        # Compare lists of numbers index by index, unless they were only reordered.
        matches = ((i, i, False) for i in range(len(old)))
    else:
        names = {*old_names, *new_names} - {""}
        matches = align(
            old_keys, new_keys, is_name=lambda key: isinstance(key, str) and key in names
        )
    for i, j, has_moved in matches:
        if j is None:
            assert i is not None
            yield _change("removed", (*steps, (field, old_names[i] or i)), old[i], None)
            continue
        here = (*steps, (field, new_names[j] or j))
        if i is None:
            yield _change("added", here, None, new[j])
            continue
        if has_moved and not field.unordered:
            yield _change("moved", here, i, j)
        # Equal keys mean equal content, unless the keys are names.
        if new_names[j] or old_keys[i] != new_keys[j]:
            yield from _value_changes(old[i], new[j], here, opaque)


def _unique_names(field: Field, old: list[Any], new: list[Any]) -> list[list[str]]:
    """Return the names of the old elements, and the names of the new elements.

    An element gets "" if it has no name, or if either list has that name more than once.
    """
    if not field.message:
        return [[""] * len(old), [""] * len(new)]
    both = [list(map(element_name, old)), list(map(element_name, new))]
    shared: set[str] = set()
    for names in both:
        shared.update(name for name, count in Counter(names).items() if count > 1)
    return [["" if name in shared else name for name in names] for names in both]


def _keys(field: Field, elements: list[Any], names: list[str]) -> list[Hashable]:
    """Return the key by which each element is matched: its name, or else its content."""
    if isinstance(field.scalar, Float):
        floats = map(field.scalar.check, elements)
        # Use the bits, so that 0.0 and -0.0 differ. Every NaN gets the same key.
        return [-1 if math.isnan(value) else field.scalar.to_raw(value) for value in floats]
    if field.scalar:
        return [field.scalar.check(value) for value in elements]
    return [
        name or encode(each, deterministic=True, partial=True, max_depth=2**31)
        for name, each in zip(names, elements, strict=True)
    ]
