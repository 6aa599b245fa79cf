"""`==` for messages. Two messages are equal if they have the same type and the same content.

A list equals a tuple with the same elements. A 32-bit `float` field is compared after rounding to
32 bits. Any NaN equals any other NaN, and -0.0 differs from 0.0, since the two are encoded
differently.

Comparing does not change either message. It uses no recursion, so it works at any depth.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pywire.errors import PywireError
from pywire.model.fields import Field, as_list
from pywire.model.scalars import Float, Scalar
from pywire.model.schema import same_type
from pywire.model.storage import held, held_in_either
from pywire.wire import RawField, WireType, iter_fields

if TYPE_CHECKING:
    from pywire.model.message import Message


def equal(left: Message, right: object) -> bool:
    """Whether two messages are equal. This function is `Message.__eq__`.

    If a sub-message's class has its own `__eq__`, that method compares the sub-message.
    """
    if not same_type(left, right):
        return NotImplemented  # type: ignore[no-any-return]
    pending: list[tuple[Any, Any]] = []
    if not _same_fields(left, right, pending):
        return False
    # Remember each pair that has sub-messages, or a message that contains itself would never end.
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
    """Whether the scalars and unknown fields of two messages are equal.

    Pairs of sub-messages are not compared here, but are added to `pending`.
    """
    if not same_unknown_fields(left.unknown_fields, right.unknown_fields):
        return False
    fields = left.__schema__.by_attribute
    for attribute in held_in_either(left, right):
        field = fields.get(attribute)
        if field and not _same_field(field, held(left, field), held(right, field), pending):
            return False
    return True


def _same_field(field: Field, left: Any, right: Any, pending: list[tuple[Any, Any]]) -> bool:
    """Whether two values of one field are equal. Pairs of sub-messages are added to `pending`."""
    lefts = rights = None
    if field.repeated:
        lefts, rights = as_list(left), as_list(right)
    elif field.entry and isinstance(left, dict) and isinstance(right, dict):
        if left.keys() != right.keys():
            return False
        lefts, rights = list(left.values()), [right[key] for key in left]
    if lefts is None or rights is None:
        # The field holds a single value, or is a list or a map that was given the wrong type.
        # A numpy array here is compared by identity, because its `==` does not return a bool.
        if getattr(left, "ndim", 0) or getattr(right, "ndim", 0):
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
    # A shortcut for the usual case. It leaves out zero, since Python says that 0.0 == -0.0.
    if type(left) is float and type(right) is float and left == right and left != 0.0:
        return True
    try:
        left, right = scalar.check(left), scalar.check(right)
    except PywireError:
        return bool(left == right)
    both_are_nan = left != left and right != right
    return bool(both_are_nan or scalar.to_raw(left) == scalar.to_raw(right))


def same_unknown_fields(left: bytes, right: bytes) -> bool:
    """Whether two runs of encoded fields have the same content.

    Padding in varints is ignored, and so is the order of fields that have different tags.
    """
    if left == right:
        return True
    try:
        return _normalised(iter_fields(left)) == _normalised(iter_fields(right))
    except (PywireError, TypeError):
        return False


def _normalised(fields: Iterable[RawField]) -> list[RawField]:
    """Return the fields sorted by their tags, with the fields inside each group sorted too."""
    result = []
    for field in sorted(fields, key=lambda field: (field.number, field.wire_type)):
        if field.wire_type is WireType.SGROUP:
            field = field._replace(value=_normalised(field.value))
        result.append(field)
    return result
