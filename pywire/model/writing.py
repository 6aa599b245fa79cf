"""What every writer must settle about a message before it looks at the values.

The names of the attributes that a message holds tell which fields to write and in what order,
whether a name is misspelt, and whether a required field is missing. A `Plans` turns those names
into steps, and remembers the result, since real data repeats few sets of names. A writer's loop is:

    values = stored(message)
    steps = plans.known.get(tuple(values))
    if steps is None:
        steps = plans.make(message)
    for attribute, write in steps:
        write(values[attribute], ...)

Taking the names is atomic, so a read in another thread, which may add a list, does no harm.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, Generic, TypeVar

from pywire.errors import EncodeError, no_such_field, printable, several_members, shown
from pywire.model.editing import walk
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.model.storage import DECODED, RECEIVED, UNKNOWN, stored
from pywire.wire.limits import TOO_DEEP, TOO_DEEP_FOR_PYTHON

Write = TypeVar("Write")

UNSET_BUT_REQUIRED = "a required field is unset"

_MOST_PLANS = 1024  # Input chooses which fields are set, so it must not choose how much is kept.


class Plans(Generic[Write]):
    """The steps with which one writer writes the messages of one class.

    `for_field(field)` makes the function for a field, when a message first holds that field.
    `for_unknown(trusted)` makes the one for unknown fields, which come last. Trusted ones are
    `bytes` or a `bytearray` from the decoder; others may be anything, and must be checked.
    """

    def __init__(
        self,
        schema: Schema,
        for_field: Callable[[Field], Write],
        for_unknown: Callable[[bool], Write],
        *,
        keep_order: bool = False,
        partial: bool = True,
    ) -> None:
        self.known: dict[tuple[str, ...], list[tuple[str, Write]]] = {}
        self._schema = schema
        self._for_field = for_field
        self._unknown_step = cache(lambda name: (name, for_unknown(name == RECEIVED)))
        self._keep_order = keep_order
        self._steps: dict[str, tuple[str, Write] | None] = {DECODED: None}
        """By attribute; `None` for one that is not written."""
        self._numbers = {field.attribute: field.number for field in schema.fields}
        self._oneofs = {field.attribute: field.oneof for field in schema.fields if field.oneof}
        self._required = {f.attribute for f in schema.fields if f.required and not partial}

    def make(self, message: Message) -> list[tuple[str, Write]]:
        """The steps for a message: fields by number or, with `keep_order`, as they were decoded."""
        values = stored(message).copy()
        try:
            steps = [*filter(None, map(self._steps.__getitem__, values))]
        except KeyError:
            steps = [*filter(None, [self._step(message, name) for name in values])]
        if self._required and not self._required.issubset(values):
            missing = (f for f in self._schema.fields if f.required and f.attribute not in values)
            raise EncodeError(UNSET_BUT_REQUIRED, next(missing).name)
        if not (self._keep_order and DECODED in values):
            steps.sort(key=self._number)
        if UNKNOWN in values or RECEIVED in values:
            steps.append(self._unknown_step(UNKNOWN if UNKNOWN in values else RECEIVED))
        members = self._oneofs.keys() & values
        if len(members) > 1 and len(members) > len(set(map(self._oneofs.get, members))):
            # Two members of a oneof are fine if one is `None`, so the names do not settle it.
            self._refuse_two_members([name for name in members if values[name] is not None])
        elif len(self.known) < _MOST_PLANS:
            self.known[tuple(values)] = steps
        return steps

    def _number(self, step: tuple[str, Write]) -> int:
        return self._numbers[step[0]]

    def _step(self, message: Message, name: str) -> tuple[str, Write] | None:
        """The step for an attribute, unless it is not a field. A misspelt one is an error."""
        if name in self._steps:
            return self._steps[name]
        if field := self._schema.by_attribute.get(name):
            return self._steps.setdefault(name, (name, self._for_field(field)))
        # A descriptor such as `functools.cached_property` keeps its value under its own name.
        member = getattr(type(message), name, None)
        is_cached = hasattr(type(member), "__get__") and not callable(member)
        if not (name == UNKNOWN or name.startswith("_") or is_cached):
            reason = no_such_field(self._schema.name, name, self._numbers)
            raise EncodeError(reason, printable(name))
        return self._steps.setdefault(name, None)

    def _refuse_two_members(self, names: list[str]) -> None:
        chosen: dict[str | None, Field] = {}
        for name in sorted(names, key=self._numbers.__getitem__):
            field = self._schema.by_attribute[name]
            if chosen.setdefault(field.oneof, field) is not field:
                reason = several_members(field.oneof, [chosen[field.oneof].name, field.name])
                raise EncodeError(reason, field.name)


def root_schema(root: Any) -> Schema:
    """The schema of what a user asks to have written. All that it leads to is checked."""
    if not isinstance(root, Message):
        raise EncodeError(f"expected a message, found {shown(root)}")
    return root.__schema__.checked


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
