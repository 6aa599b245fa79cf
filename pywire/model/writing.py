"""Works out which fields of a message to write, and in what order. All writers share this.

A message has attributes only for the fields that were set. So the names of its attributes tell
which fields to write, whether a name is misspelt, and whether a required field is missing. From
those names, `Plans` makes a list of steps. Each step is an attribute and the function that writes
its value. The list is cached, since in real data many messages have the same attributes.

Every writer has this loop:

    values = stored(message)
    steps = plans.known.get(tuple(values))
    if steps is None:
        steps = plans.make(message)
    for attribute, write in steps:
        write(values[attribute], ...)

Another thread that reads an unset list adds an attribute to the message. The loop is safe from
that, because `tuple(values)` is atomic and the loop does not iterate over `values`.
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

_MOST_PLANS = 1024
"""The size limit of each cache.

Without a limit, memory would fill up if each input message had a different set of fields.
"""


class Plans(Generic[Write]):
    """Makes and caches the steps with which one writer writes the messages of one class.

    The writer supplies two functions, which are called when they are first needed:

    - `for_field(field)` returns the function that writes a field.
    - `for_unknown(trusted)` returns the function that writes unknown fields, which come last. If
      `trusted`, the value is `bytes` or a `bytearray` from the decoder. Otherwise a program
      assigned the value, and the function must check it.

    With `keep_order`, a decoded message keeps the order of its fields. Otherwise fields go by
    number. With `partial=False`, a missing required field is an error.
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
        """The cache: for the names of a message's attributes, the steps that write it."""
        self._schema = schema
        self._for_field = for_field
        self._unknown_step = cache(lambda name: (name, for_unknown(name == RECEIVED)))
        self._keep_order = keep_order
        self._steps: dict[str, tuple[str, Write] | None] = {DECODED: None}
        """The step for each attribute seen so far, or `None` if the attribute is not a field."""
        self._numbers = {field.attribute: field.number for field in schema.fields}
        self._oneofs = {field.attribute: field.oneof for field in schema.fields if field.oneof}
        self._required = {f.attribute for f in schema.fields if f.required and not partial}

    def make(self, message: Message) -> list[tuple[str, Write]]:
        """Return the steps for a message, and cache them in `known` if they can be reused.

        Raise `EncodeError` for a misspelt attribute, a missing required field, or two members of
        one oneof.
        """
        values = stored(message).copy()
        try:
            steps = [*filter(None, map(self._steps.__getitem__, values))]
        except KeyError:  # An attribute has not been seen before.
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
            # Two attributes belong to one oneof. That is allowed if one of them is `None`, so the
            # values must be checked each time, and the steps cannot be cached.
            self._refuse_two_members([name for name in members if values[name] is not None])
        elif len(self.known) < _MOST_PLANS:
            self.known[tuple(values)] = steps
        return steps

    def _number(self, step: tuple[str, Write]) -> int:
        return self._numbers[step[0]]

    def _step(self, message: Message, name: str) -> tuple[str, Write] | None:
        """Return the step for an attribute, or `None` if the attribute may be ignored.

        Raise `EncodeError` if the attribute is neither a field nor private: it is probably
        misspelt.
        """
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
        """Raise `EncodeError` if two of these attributes are members of the same oneof."""
        chosen: dict[str | None, Field] = {}
        for name in sorted(names, key=self._numbers.__getitem__):
            field = self._schema.by_attribute[name]
            if chosen.setdefault(field.oneof, field) is not field:
                reason = several_members(field.oneof, [chosen[field.oneof].name, field.name])
                raise EncodeError(reason, field.name)


def root_schema(root: Any) -> Schema:
    """Check that `root` is a message and that its schema is valid, and return the schema."""
    if not isinstance(root, Message):
        raise EncodeError(f"expected a message, found {shown(root)}")
    return root.__schema__.checked


def explain_depth(root: Message, error: EncodeError | RecursionError) -> EncodeError:
    """Return the error that a writer should raise in the place of `error`.

    If the writer went too deep because a message contains itself, the result says so. A
    `RecursionError` becomes an `EncodeError`. Any other error is returned as it is.
    """
    if isinstance(error, RecursionError):
        error = EncodeError(TOO_DEEP_FOR_PYTHON)
    elif error.reason != TOO_DEEP:
        return error
    try:
        for _ in walk(root):
            pass
    except EncodeError as cycle:
        return cycle
    return error
