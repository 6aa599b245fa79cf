"""The Hypothesis strategies, which take classes and messages of pywire's or of Google's package.

Each strategy shrinks towards an empty message and its usual encoding.

The strategies draw only integers and bools, and make their strings from those. Hypothesis's own
`text()` builds a table of all of Unicode on first use, which takes long enough to fail a health
check.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar, cast

from pywire.binary.writer import encode
from pywire.errors import PywireError, is_googles, no_such_field, shown
from pywire.extras import needs_extra
from pywire.fuzz.formats import binary_flaws, binary_variations
from pywire.fuzz.formats.flaws import Flaw, flaws_by_reason, random_flaw
from pywire.fuzz.formats.variations import VariationPlan
from pywire.fuzz.generating.leaves import Leaf, RandomLeaves, build
from pywire.fuzz.generating.values import Choose, pick
from pywire.fuzz.google_classes import pywire_class, with_pywire_messages
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.model.storage import clear, store

with needs_extra("fuzz"):
    from hypothesis import strategies as st

T = TypeVar("T")

_LONG_COUNTS = (33, 129, 257, 1025)


class Malformed(NamedTuple):
    """Bytes that must be refused, and why."""

    data: bytes
    reason: str


def messages(
    cls: type[T], fields: Mapping[str, st.SearchStrategy[Any]] | None = None
) -> st.SearchStrategy[T]:
    """Return a strategy for valid messages of `cls`, which binary, JSON and text can all write.

    The messages have no unknown fields. `fields` maps names of the class's own fields to strategies
    for their whole values. A strategy that gives `None` leaves its field unset.
    """
    own_class = pywire_class(cls)
    by_field = {}
    for name, strategy in (fields or {}).items():
        field = _field_named(own_class, name)
        if not isinstance(strategy, st.SearchStrategy):
            raise PywireError(f"expected a strategy for {field.name}, found {shown(strategy)}")
        if is_googles(cls) and field.message:
            # Convert to the very class that the field uses. Loading the sub-message's type on its
            # own could give a different class.
            classes = {full_name(field.message): field.message}
            strategy = strategy.map(partial(with_pywire_messages, classes=classes))
        by_field[field] = strategy
    leaves = RandomLeaves(own_class, long_list_one_in=5, long_counts=_LONG_COUNTS)
    own_messages = _message(own_class, st.lists(_some_fields(leaves), max_size=16), by_field)
    if is_googles(cls):
        return _googles_message(cls, own_messages)
    return cast("st.SearchStrategy[T]", own_messages)


def _field_named(cls: type[Message], name: str) -> Field:
    schema = schema_of(cls)
    for field in schema.fields:
        if name in (field.name, field.attribute):
            return field
    raise PywireError(no_such_field(schema.name, name, schema.by_name))


def encodings(message: Any) -> st.SearchStrategy[bytes]:
    """Return a strategy for unusual but legal bytes that decode to a message equal to `message`."""
    return _encoding(with_pywire_messages(message, {}))


def malformed(cls: type[Any]) -> st.SearchStrategy[Malformed]:
    """Return a strategy for bytes that every parser must refuse.

    The bytes are a valid message with one broken rule, which may be in a sub-message at any depth.
    """
    own_class = pywire_class(cls)
    reasons = flaws_by_reason(own_class, binary_flaws.flaws)
    return _malformed(
        messages(own_class), lambda choose: random_flaw(pick(choose, reasons), choose)
    )


# The strategies below use `composite`. With `builds` or `map`, Hypothesis would print a failing
# example as the call that made the value, instead of printing the value.


@st.composite
def _some_fields(draw: st.DrawFn, leaves: RandomLeaves) -> list[Leaf]:
    return leaves.draw(_chooser(draw))


@st.composite
def _message(
    draw: st.DrawFn,
    cls: type[Message],
    leaf_lists: st.SearchStrategy[list[list[Leaf]]],
    by_field: dict[Field, st.SearchStrategy[Any]],
) -> Message:
    message = build(cls, chain.from_iterable(draw(leaf_lists)))
    members: dict[str, Field] = {}
    for field, strategy in by_field.items():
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
def _googles_message(draw: st.DrawFn, cls: Any, own_messages: st.SearchStrategy[Message]) -> Any:
    return cls.FromString(encode(draw(own_messages)))


@st.composite
def _encoding(draw: st.DrawFn, message: Message) -> bytes:
    variations = frozenset(
        name for name in binary_variations.EQUIVALENT_VARIATIONS if draw(st.booleans())
    )
    return binary_variations.write(message, VariationPlan(variations, draw(st.integers(0, 2**16))))


@st.composite
def _malformed(
    draw: st.DrawFn, valid: st.SearchStrategy[Message], some_flaw: Callable[[Choose], Flaw]
) -> Malformed:
    flaw = some_flaw(_chooser(draw))
    return Malformed(binary_flaws.write(draw(valid), flaw), str(flaw))


def _chooser(draw: st.DrawFn) -> Choose:
    """Return a `Choose` function whose choices Hypothesis makes, and can therefore shrink."""
    return lambda count: draw(_below(count))


@lru_cache(maxsize=1024)
def _below(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)
