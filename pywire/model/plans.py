"""What every writer must decide about a message before it looks at the values.

The keys of a message's `__dict__` are its shape. The shape alone tells which fields to write and in
what order, whether an attribute is misspelt, and whether a oneof could be in conflict. Real data
has few shapes, so a writer plans each once. Taking the shape is one atomic step, so a read in
another thread, which may add an empty list, does no harm.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

from pywire.errors import DecodeError, EncodeError, printable, shown, suggestion
from pywire.model.editing import walk
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BYTES
from pywire.model.schema import UNKNOWN, Schema
from pywire.wire import RawField, iter_fields
from pywire.wire.limits import TOO_DEEP

Step = TypeVar("Step")

Plan: TypeAlias = tuple[tuple[Step, ...], bool]
"""The steps, and whether each message of this shape needs `verify`."""

Plans: TypeAlias = dict[tuple[str, ...], Plan[Step]]

_MOST_SHAPES = 1024  # Input chooses the shapes, so it must not choose how many are kept.


class Planner(Generic[Step]):
    """Turns shapes into one writer's steps: `step(schema, field)`, and then `unknown_step`."""

    def __init__(
        self, step: Callable[[Schema, Field], Step], unknown_step: Step, keep_order: bool = False
    ) -> None:
        self._step = step
        self._unknown_step = unknown_step
        self._keep_order = keep_order

    def plans(self, cls: type[Message]) -> Plans[Step]:
        """The plans made so far for a class, for a hot loop to look up directly."""
        plans: Plans[Step] = cls.__schema__.derived.setdefault(self, {})
        return plans

    def plan(self, message: Message) -> Plan[Step]:
        """The plan for a message's shape."""
        shape = tuple(message.__dict__)
        plans = self.plans(type(message))
        plan = plans.get(shape)
        if plan is None:
            plan = self._make(message.__schema__, shape)
            if len(plans) < _MOST_SHAPES:
                plans[shape] = plan
        return plan

    def step(self, schema: Schema, field: Field) -> Step:
        """The step for one field, which all plans share."""
        steps: dict[Field, Step] = schema.derived.setdefault((self, Field), {})
        if field not in steps:
            steps[field] = self._step(schema, field)
        return steps[field]

    def _make(self, schema: Schema, shape: tuple[str, ...]) -> Plan[Step]:
        known = schema.by_attribute
        for name in shape:
            if name not in known and name != UNKNOWN and not name.startswith("_"):
                hint = suggestion(name, list(known))
                raise EncodeError(
                    f"{schema.name} has no field {shown(name)}{hint}", printable(name)
                )
        fields = [known[name] for name in shape if name in known]
        if not self._keep_order or shape[:1] == (UNKNOWN,):
            fields.sort(key=lambda field: field.number)
        steps = [self.step(schema, field) for field in fields]
        if UNKNOWN in shape:
            steps.append(self._unknown_step)
        oneofs = [field.oneof for field in fields if field.oneof]
        in_doubt = len(set(oneofs)) < len(oneofs) or any(f.required for f in schema.fields)
        return tuple(steps), in_doubt


def verify(message: Message, partial: bool = True) -> None:
    """Refuse two members of one oneof and, unless `partial`, a required field that is unset."""
    values = message.__dict__
    chosen: dict[str, Field] = {}
    for field in message.__schema__.fields:
        if values.get(field.attribute) is None:
            if field.required and not partial:
                raise EncodeError("a required field is unset", field.name)
        elif field.oneof and chosen.setdefault(field.oneof, field) is not field:
            both = f"{chosen[field.oneof].name} and {field.name}"
            reason = f"expected at most one member of the oneof {field.oneof!r}, found {both}"
            raise EncodeError(reason, field.name)


def checked_unknown_fields(value: Any, depth: int) -> list[RawField]:
    """The fields in a message's `unknown_fields`, or an `EncodeError` if they are malformed."""
    try:
        return list(iter_fields(BYTES.check(value), depth))
    except DecodeError as error:
        raise EncodeError(f"malformed at {error}", UNKNOWN) from None
    except EncodeError as error:
        raise EncodeError(error.reason, UNKNOWN) from None


def require_message(value: object) -> None:
    """Refuse a root that is not a message, or whose schema is faulty at any depth."""
    if not isinstance(value, Message):
        raise EncodeError(f"expected a message, found {shown(value)}")
    _ = value.__schema__.reachable


def explain_depth(root: Message, error: EncodeError | RecursionError) -> EncodeError:
    """The error that a writer reports. Running out of depth may really be running in a circle."""
    if isinstance(error, RecursionError):
        error = EncodeError("nested deeper than Python's recursion limit allows")
    elif error.reason != TOO_DEEP:
        return error
    try:
        for _ in walk(root):
            pass
    except EncodeError as circle:
        return circle
    return error
