"""`diff`: the changes that turn one message into another."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any, Literal, TypeAlias

from pywire.binary.packed import encode_packed_values
from pywire.binary.writer import encode
from pywire.compare.alignment import equal_pairs, in_order, pairs_between
from pywire.errors import EncodeError, shown
from pywire.model.element_names import element_name
from pywire.model.equality import same_scalar, same_unknown_fields
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES, Float
from pywire.model.schema import same_type
from pywire.model.storage import UNKNOWN, held, held_in_either
from pywire.wire import MAX_DEPTH, encode_field, iter_fields

Kind: TypeAlias = Literal["added", "removed", "changed", "moved"]

_Steps: TypeAlias = tuple[tuple[Field | None, Any], ...]

_Whole: TypeAlias = type[Message] | None

_MOST_DETAILS = 16
"""A list of numbers or bytes with more differences than this is one change."""


@dataclasses.dataclass(frozen=True)
class Change:
    """One difference. `old` or `new` is `None` for what is absent; for `moved` they are indices."""

    kind: Kind
    path: str
    old: Any
    new: Any
    steps: _Steps = dataclasses.field(default=(), repr=False, compare=False)
    """The path as fields, each with its index or key. An unknown field is `None` and its number."""


@dataclasses.dataclass(frozen=True)
class Described(Change):
    """A change in the words of code that knows what the data means. Its values are plain JSON."""

    words: str = ""
    facts: dict[str, Any] = dataclasses.field(default_factory=dict)
    """More members for its JSON object."""


def diff(old: Message, new: Message, *, max_depth: int = MAX_DEPTH) -> list[Change]:
    """The differences between two messages of one class, in the order of their fields.

    Elements of a list are matched by their name where it is unique, and else by their content.
    """
    return differences(old, new, max_depth, whole=None)


def differences(old: Message, new: Message, max_depth: int, whole: _Whole) -> list[Change]:
    """What `diff` gives, except that a sub-message of the class `whole` is one change."""
    if not isinstance(old, Message) or not same_type(old, new):
        raise EncodeError(
            f"expected two messages of one class, found {shown(old)} and {shown(new)}"
        )
    # Encoding checks every value, so nothing below has to.
    if len({encode(each, partial=True, max_depth=max_depth) for each in (old, new)}) == 1:
        return []
    return list(_messages(old, new, (), whole))


def step_text(field: Field | None, key: Any) -> str:
    """One step of a path."""
    return field.step(key) if field else f"{UNKNOWN}[{key}]"


def _change(kind: Kind, steps: _Steps, old: Any, new: Any) -> Change:
    return Change(kind, ".".join(step_text(*step) for step in steps), old, new, steps)


def _messages(old: Message, new: Message, steps: _Steps, whole: _Whole) -> Iterator[Change]:
    present = held_in_either(old, new)
    for field in old.__schema__.by_number.values():
        if field.attribute in present:
            before, after = held(old, field), held(new, field)
            if field.entry:
                for key in {**before, **after}:
                    yield from _values(
                        before.get(key), after.get(key), (*steps, (field, key)), whole
                    )
            elif field.repeated:
                yield from _lists(
                    field, field.checked_list(before), field.checked_list(after), steps, whole
                )
            else:
                yield from _values(before, after, (*steps, (field, None)), whole)
    if not same_unknown_fields(old.unknown_fields, new.unknown_fields):
        before, after = _by_number(old.unknown_fields), _by_number(new.unknown_fields)
        for number in sorted({*before, *after}):
            yield from _values(
                before.get(number), after.get(number), (*steps, (None, number)), whole
            )


def _values(old: Any, new: Any, steps: _Steps, whole: _Whole) -> Iterator[Change]:
    field = steps[-1][0]
    if old is None or new is None:
        if old is not new:
            yield _change("added" if old is None else "removed", steps, old, new)
    elif whole and isinstance(old, whole):
        if old != new:
            yield _change("changed", steps, old, new)
    elif field and not field.scalar:
        yield from _messages(old, new, steps, whole)
    elif not (
        same_scalar(field.scalar, old, new)
        if field and field.scalar
        else same_unknown_fields(old, new)
    ):
        yield _change("changed", steps, old, new)


def _by_number(unknown_fields: bytes) -> dict[int, bytes]:
    parts: dict[int, list[bytes]] = {}
    for field in iter_fields(unknown_fields):
        parts.setdefault(field.number, []).append(encode_field(*field))
    return {number: b"".join(encodings) for number, encodings in parts.items()}


def _lists(
    field: Field, old: list[Any], new: list[Any], steps: _Steps, whole: _Whole
) -> Iterator[Change]:
    if field.packable and encode_packed_values(field, old) == encode_packed_values(field, new):
        return
    changes = _elements(field, old, new, steps, whole)
    if field.packable or field.scalar is BYTES:
        few = [change for change, _ in zip(changes, range(_MOST_DETAILS + 1), strict=False)]
        one = _change("changed", (*steps, (field, None)), old, new)
        changes = iter([one] if len(few) > _MOST_DETAILS else few)
    yield from changes


def _elements(
    field: Field, old: list[Any], new: list[Any], steps: _Steps, whole: _Whole
) -> Iterator[Change]:
    old_names, new_names = _unique_names(field, old, new)
    old_keys, new_keys = _keys(field, old, old_names), _keys(field, new, new_names)
    if field.packable and len(old) == len(new) and Counter(old_keys) != Counter(new_keys):
        pairs = kept = [(i, i) for i in range(len(old))]  # Numbers belong to their places.
    else:
        pairs = equal_pairs(old_keys, new_keys)
        kept = in_order(pairs)
    moved = set() if field.unordered else {*pairs} - {*kept}
    old_rest = {i for i, name in enumerate(old_names) if not name} - {i for i, _ in pairs}
    new_rest = {j for j, name in enumerate(new_names) if not name} - {j for _, j in pairs}
    source = {j: i for i, j in (*pairs, *pairs_between(kept, old_rest, new_rest))}
    for i in sorted({*range(len(old))} - {*source.values()}):
        yield _change("removed", (*steps, (field, old_names[i] or i)), old[i], None)
    for j, element in enumerate(new):
        here = (*steps, (field, new_names[j] or j))
        if j not in source:
            yield _change("added", here, None, element)
            continue
        i = source[j]
        if (i, j) in moved:
            yield _change("moved", here, i, j)
        if new_names[j] or old_keys[i] != new_keys[j]:
            yield from _values(old[i], element, here, whole)


def _unique_names(field: Field, old: list[Any], new: list[Any]) -> list[list[str]]:
    """For each list, the name of each element, or "" if it has none or shares it."""
    names = [
        [element_name(each) if field.message else "" for each in items] for items in (old, new)
    ]
    shared = {name for each in names for name, count in Counter(each).items() if count > 1}
    return [["" if name in shared else name for name in each] for each in names]


def _keys(field: Field, elements: list[Any], names: list[str]) -> list[Hashable]:
    """What makes two elements the same one: the name, or else the content."""
    if isinstance(field.scalar, Float):
        floats = map(field.scalar.check, elements)
        return [field.scalar.to_raw(value) if value == value else -1 for value in floats]
    if field.scalar:
        return [field.scalar.check(value) for value in elements]
    return [
        name or encode(each, deterministic=True, partial=True, max_depth=2**31)
        for name, each in zip(names, elements, strict=True)
    ]
