"""`==` for messages: the same content, however it is held.

Floats compare at the field's width. Any NaN equals any other, and -0.0 differs from 0.0, as it
does on the wire. Comparing makes no lazy list, and uses no recursion.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pywire.errors import PywireError
from pywire.model.fields import Field
from pywire.model.scalars import Float, Scalar
from pywire.model.storage import held as held
from pywire.wire import RawField, WireType, iter_fields

if TYPE_CHECKING:
    from pywire.model.message import Message


def equal(left: Message, right: Message) -> bool:
    """Whether two messages of one class have the same content."""
    pending: list[tuple[Any, Any]] = [(left, right)]
    seen: set[tuple[int, int]] = set()
    while pending:
        left, right = pending.pop()
        if left is right or (id(left), id(right)) in seen:
            continue
        if type(left) is not type(right):
            return False
        if not hasattr(left, "__schema__"):  # A wrong value, where a message belongs.
            if left != right:
                return False
            continue
        if not same_unknown_fields(left.unknown_fields, right.unknown_fields):
            return False
        waiting = len(pending)
        fields = left.__schema__.by_attribute
        for attribute in {**left.__dict__, **right.__dict__}:
            field = fields.get(attribute)
            if field and not _same_field(field, held(left, field), held(right, field), pending):
                return False
        if len(pending) > waiting:
            seen.add((id(left), id(right)))
    return True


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


def _same_field(field: Field, left: Any, right: Any, pending: list[tuple[Any, Any]]) -> bool:
    """Compare scalars now, and leave sub-messages in `pending`."""
    if field.entry and isinstance(left, dict) and isinstance(right, dict):
        if left.keys() != right.keys():
            return False
        left, right = list(left.values()), [right[key] for key in left]
    elif not (
        field.repeated and isinstance(left, (list, tuple)) and isinstance(right, (list, tuple))
    ):
        left, right = [left], [right]
    if len(left) != len(right):
        return False
    if field.scalar is None:
        pending += zip(left, right, strict=True)
        return True
    if isinstance(field.scalar, Float):
        return all(same_scalar(field.scalar, a, b) for a, b in zip(left, right, strict=True))
    return list(left) == list(right)
