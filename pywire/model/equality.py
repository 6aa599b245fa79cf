"""`==` for messages: the same content, however it is held.

Floats compare at the field's width. Any NaN equals any other, and -0.0 differs from 0.0, as it
does on the wire. Comparing makes no lazy list, and uses no recursion.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pywire.errors import PywireError
from pywire.model.fields import Field, as_list
from pywire.model.scalars import Float, Scalar
from pywire.model.schema import same_type
from pywire.model.storage import held, stored
from pywire.wire import RawField, WireType, iter_fields

if TYPE_CHECKING:
    from pywire.model.message import Message


def equal(left: Message, right: object) -> bool:
    """`Message.__eq__`. A sub-message whose class has its own `__eq__` is compared by that."""
    if not same_type(left, right):
        return NotImplemented  # type: ignore[no-any-return]
    pending: list[tuple[Any, Any]] = []
    if not _same_fields(left, right, pending):
        return False
    seen = {(id(left), id(right))}
    while pending:
        one, other = pending.pop()
        if one is other or (id(one), id(other)) in seen:
            continue
        waiting = len(pending)
        methods: set[object] = {type(one).__eq__, type(other).__eq__}
        if methods == {equal}:
            if not (same_type(one, other) and _same_fields(one, other, pending)):
                return False
        elif one != other:
            return False
        if len(pending) > waiting:
            seen.add((id(one), id(other)))
    return True


def _same_fields(left: Any, right: Any, pending: list[tuple[Any, Any]]) -> bool:
    """Compare scalars now, and leave sub-messages in `pending`."""
    if not same_unknown_fields(left.unknown_fields, right.unknown_fields):
        return False
    fields = left.__schema__.by_attribute
    for attribute in {**stored(left), **stored(right)}:
        field = fields.get(attribute)
        if field and not _same_field(field, held(left, field), held(right, field), pending):
            return False
    return True


def _same_field(field: Field, left: Any, right: Any, pending: list[tuple[Any, Any]]) -> bool:
    lefts = rights = None
    if field.repeated:
        lefts, rights = as_list(left), as_list(right)
    elif field.entry and isinstance(left, dict) and isinstance(right, dict):
        if left.keys() != right.keys():
            return False
        lefts, rights = list(left.values()), [right[key] for key in left]
    if lefts is None or rights is None:
        if getattr(left, "ndim", 0) or getattr(right, "ndim", 0):  # An array's `==` is no bool.
            return left is right
        lefts, rights = [left], [right]
    if len(lefts) != len(rights):
        return False
    if field.scalar is None:
        pending += zip(lefts, rights, strict=True)
        return True
    if isinstance(field.scalar, Float):
        return all(same_scalar(field.scalar, a, b) for a, b in zip(lefts, rights, strict=True))
    return lefts == rights


def same_scalar(scalar: Scalar[Any], left: Any, right: Any) -> bool:
    """Whether two values of a scalar type are the same."""
    if not isinstance(scalar, Float):
        return bool(left == right)
    if type(left) is type(right) is float and left == right != 0.0:
        return True
    try:
        left, right = scalar.check(left), scalar.check(right)
    except PywireError:
        return bool(left == right)
    return bool((left != left and right != right) or scalar.to_raw(left) == scalar.to_raw(right))


def same_unknown_fields(left: bytes, right: bytes) -> bool:
    """Whether unknown fields agree. Padding and the order of different tags mean nothing."""
    if left == right:
        return True
    try:
        return _normalised(iter_fields(left)) == _normalised(iter_fields(right))
    except (PywireError, TypeError):
        return False


def _normalised(fields: Iterable[RawField]) -> list[RawField]:
    return [
        field._replace(value=_normalised(field.value))
        if field.wire_type is WireType.SGROUP
        else field
        for field in sorted(fields, key=lambda field: field[:2])
    ]
