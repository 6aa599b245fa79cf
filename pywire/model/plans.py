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
from pywire.model.scalars import BYTES, FLOAT, STRING
from pywire.model.schema import Schema
from pywire.model.storage import DECODED, RECEIVED, UNKNOWN, store_unknown
from pywire.wire import RawField, iter_fields
from pywire.wire.limits import TOO_DEEP, TOO_DEEP_FOR_PYTHON

Step = TypeVar("Step")

Plans: TypeAlias = dict[str | tuple[str, ...], tuple[Step, ...]]
"""By shape, the steps. Most messages have one key, which is quicker to look up with no tuple."""

MESSAGE, MESSAGES, BY_NAME, SCALAR, SCALARS, OTHER = range(6)

UNSET_BUT_REQUIRED = "a required field is unset"

_MOST_SHAPES = 1024  # Input chooses the shapes, so it must not choose how many are kept.


class Planner(Generic[Step]):
    """Turns shapes into one writer's steps: `step(schema, field)`, and then `unknown_step`.

    Unless `partial`, a required field always gets a step or an error.
    """

    def __init__(
        self,
        step: Callable[[Schema, Field], Step],
        unknown_step: Step,
        keep_order: bool = False,
        partial: bool = True,
    ) -> None:
        self._step = step
        self._unknown_step = unknown_step
        self._keep_order = keep_order
        self._partial = partial

    def plans(self, cls: type[Message]) -> Plans[Step]:
        """The plans made so far for a class, for a hot loop to look up directly."""
        plans: Plans[Step] = cls.__schema__.derived.setdefault(self, {})
        return plans

    def root_plans(self, root: Any) -> Plans[Step]:
        """As `plans`, for what a user asks to have written. All of its schema is checked."""
        if not isinstance(root, Message):
            raise EncodeError(f"expected a message, found {shown(root)}")
        plans: Plans[Step] | None = root.__schema__.derived.get(self)
        if plans:
            return plans
        _ = root.__schema__.reachable
        return self.plans(type(root))

    def plan(self, message: Message) -> tuple[Step, ...]:
        """The steps for a message whose shape is not among the plans."""
        schema, values = message.__schema__, message.__dict__
        if RECEIVED in values:
            store_unknown(message, message.unknown_fields)
        shape = tuple(values)
        known = schema.by_attribute
        fields = [known[name] for name in shape if name in known]
        for name in shape:
            if name not in known and name != UNKNOWN and not name.startswith("_"):
                hint = suggestion(name, list(known))
                raise EncodeError(
                    f"{schema.name} has no field {shown(name)}{hint}", printable(name)
                )
        for field in () if self._partial else schema.fields:
            if field.required and field.attribute not in shape:
                raise EncodeError(UNSET_BUT_REQUIRED, field.name)
        if not self._keep_order or DECODED not in shape:
            fields.sort(key=lambda field: field.number)
        steps = tuple([self.step(schema, field) for field in fields])
        steps += (self._unknown_step,) * (UNKNOWN in shape)
        members = [field for field in fields if field.oneof]
        if len({field.oneof for field in members}) < len(members):
            # Here the values decide, so the plan is not one to keep.
            _refuse_rivals([field for field in members if values[field.attribute] is not None])
        elif len(plans := self.plans(schema.cls)) < _MOST_SHAPES:
            plans[shape[0] if len(shape) == 1 else shape] = steps
        return steps

    def step(self, schema: Schema, field: Field) -> Step:
        """The step for one field, which all plans share."""
        steps: dict[Field, Step] = schema.derived.setdefault((self, Field), {})
        if field not in steps:
            steps[field] = self._step(schema, field)
        return steps[field]


def kind_of(field: Field) -> int:
    """Which case of a hot loop is for this field."""
    if field.entry:
        return BY_NAME if field.message and field.entry[0].type is STRING else OTHER
    if field.message:
        return MESSAGES if field.repeated else MESSAGE
    if field.repeated:
        return SCALARS
    # With no presence, a tiny float that rounds to zero is unset.
    return OTHER if field.scalar is FLOAT and not field.presence else SCALAR


def usual_type(field: Field) -> Any:
    """The exact type of the values that readers make. A hot loop takes no others."""
    return type(field.scalar.zero) if field.scalar else field.type


def sorted_names(entries: Any, usual: type) -> list[str] | None:
    """The keys in order, if this is a dict from ASCII names to values of the usual type."""
    if type(entries) is not dict:
        return None
    for key, value in entries.items():
        if type(value) is not usual or type(key) is not str or not key.isascii():
            return None
    return sorted(entries)


def joined(values: Any, usual: type, spell: Callable[[Any], str], separator: str) -> str:
    """The spellings of a list of sound values of the usual type; for anything else, nothing."""
    if type(values) is not list:
        return ""
    for value in values:
        if type(value) is not usual:
            return ""
    try:
        return separator.join(map(spell, values))
    except EncodeError:
        return ""


def _refuse_rivals(members: list[Field]) -> None:
    chosen: dict[str | None, Field] = {}
    for field in sorted(members, key=lambda field: field.number):
        if chosen.setdefault(field.oneof, field) is not field:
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


def key_of(item: object, value: object) -> int | None:
    """The index at which a hot loop, which keeps no count, failed in a list."""
    if type(value) is not list:
        return None
    return next((index for index, each in enumerate(value) if each is item), None)


def explain_depth(root: Message, error: EncodeError | RecursionError) -> EncodeError:
    """The error that a writer reports. Running out of depth may really be running in a circle."""
    if isinstance(error, RecursionError):
        error = EncodeError(TOO_DEEP_FOR_PYTHON)
    elif error.reason != TOO_DEEP:
        return error
    try:
        for _ in walk(root):
            pass
    except EncodeError as circle:
        return circle
    return error
