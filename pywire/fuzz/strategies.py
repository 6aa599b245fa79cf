"""The Hypothesis strategies. Each shrinks towards an empty message and its plain encoding.

The strategies draw only integers and bools, and make their strings from those. Hypothesis's own
`text()` builds a table of all of Unicode on first use, which takes long enough to fail a health
check.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from pywire.errors import PywireError, no_such_field, shown
from pywire.extras import needs_extra
from pywire.fuzz.formats import binary_flaws
from pywire.fuzz.formats import binary_variations
from pywire.fuzz.formats.flaws import Flaw, flaws_by_reason, random_flaw
from pywire.fuzz.generating.leaves import Leaf, RandomLeaves, build
from pywire.fuzz.formats.variations import Style
from pywire.fuzz.generating.values import Choose, pick
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import schema_of
from pywire.model.storage import clear, store

with needs_extra("fuzz"):
    from hypothesis import strategies as st

M = TypeVar("M", bound=Message)

_LONG_COUNTS = (33, 129, 257, 1025)


class Malformed(NamedTuple):
    """Bytes that must be refused, and why."""

    data: bytes
    reason: str


def messages(
    cls: type[M], *, fields: Mapping[str, st.SearchStrategy[Any]] | None = None
) -> st.SearchStrategy[M]:
    """Valid messages with no unknown fields, which all three formats can write.

    `fields` maps names of the class's own fields to strategies for their whole values. A strategy
    that gives `None` leaves its field unset.
    """
    own = {_field_named(cls, name): strategy for name, strategy in (fields or {}).items()}
    for field, strategy in own.items():
        if not isinstance(strategy, st.SearchStrategy):
            raise PywireError(f"expected a strategy for {field.name}, found {shown(strategy)}")
    source = RandomLeaves(cls, rarity=5, long_counts=_LONG_COUNTS)
    return _message(cls, st.lists(_some_fields(source), max_size=16), own)


def _field_named(cls: type[Message], name: str) -> Field:
    schema = schema_of(cls)
    for field in schema.fields:
        if name in (field.name, field.attribute):
            return field
    raise PywireError(no_such_field(schema.name, name, schema.by_name))


def encodings(message: Message) -> st.SearchStrategy[bytes]:
    """Unusual but legal bytes, all of which decode to a message equal to this one."""
    return _encoding(message)


def malformed(cls: type[Message]) -> st.SearchStrategy[Malformed]:
    """Bytes that every implementation must refuse: a valid message with one flaw, at any depth."""
    reasons = flaws_by_reason(cls, binary_flaws.flaws)
    return _malformed(messages(cls), lambda choose: random_flaw(pick(choose, reasons), choose))


# The strategies below use `composite`. With `builds` or `map`, Hypothesis would print a failing
# example as the call that made the value, instead of printing the value.


@st.composite
def _some_fields(draw: st.DrawFn, source: RandomLeaves) -> list[Leaf]:
    return source.draw(_chooser(draw))


@st.composite
def _message(
    draw: st.DrawFn,
    cls: type[M],
    groups: st.SearchStrategy[list[list[Leaf]]],
    own: dict[Field, st.SearchStrategy[Any]],
) -> M:
    message = build(cls, chain.from_iterable(draw(groups)))
    members: dict[str, Field] = {}
    for field, strategy in own.items():
        value = draw(strategy)
        if value is None:
            clear(message, field)
            continue
        if field.oneof and members.setdefault(field.oneof, field) is not field:
            raise PywireError(
                f"the strategies for {members[field.oneof].name} and {field.name} both gave a "
                f"value, but the oneof {field.oneof} holds only one; to get either, use "
                "st.one_of with a call of messages for each member"
            )
        store(message, field, value)
    return message


@st.composite
def _encoding(draw: st.DrawFn, message: Message) -> bytes:
    tricks = frozenset(name for name in binary_variations.EQUIVALENT_TRICKS if draw(st.booleans()))
    return binary_variations.write(message, Style(tricks, draw(st.integers(0, 2**16))))


@st.composite
def _malformed(
    draw: st.DrawFn, valid: st.SearchStrategy[Message], some_flaw: Callable[[Choose], Flaw]
) -> Malformed:
    flaw = some_flaw(_chooser(draw))
    return Malformed(binary_flaws.write(draw(valid), flaw), str(flaw))


def _chooser(draw: st.DrawFn) -> Choose:
    return lambda count: draw(_below(count))


@lru_cache(maxsize=1024)
def _below(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)
