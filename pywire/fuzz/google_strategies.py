"""The public Hypothesis strategies, which take classes and messages of pywire's or Google's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import is_googles
from pywire.extras import needs_extra
from pywire.fuzz import strategies
from pywire.fuzz.google_classes import own_class
from pywire.model.message import Message
from pywire.model.schema import full_name

with needs_extra("fuzz"):
    from hypothesis import strategies as st

T = TypeVar("T")


def messages(
    cls: type[T], fields: Mapping[str, st.SearchStrategy[Any]] | None = None
) -> st.SearchStrategy[T]:
    """Valid messages of `cls` with no unknown fields, which all three formats can write.

    `fields` maps names of the class's own fields to strategies for their whole values. A strategy
    that gives `None` leaves its field unset.
    """
    own = own_class(cls)
    if not is_googles(cls):
        return cast("st.SearchStrategy[T]", strategies.messages(own, fields=fields))
    if isinstance(fields, Mapping):
        # Convert a sub-message to the very class that `own` uses for its field. Loading a type from
        # another .proto file separately would give a different class.
        inner = (field.message for field in own.__schema__.fields if field.message)
        classes = {full_name(each): each for each in inner}
        fields = {
            name: each.map(lambda value: _own_value(value, classes))
            if isinstance(each, st.SearchStrategy)
            else each
            for name, each in fields.items()
        }
    return _googles_message(cls, strategies.messages(own, fields=fields))


def encodings(message: Any) -> st.SearchStrategy[bytes]:
    """Unusual but legal bytes, all of which decode to a message equal to this one."""
    return strategies.encodings(_own_value(message, {}))


def malformed(cls: type[Any]) -> st.SearchStrategy[strategies.Malformed]:
    """Bytes that every implementation must refuse: a valid message with one flaw, at any depth."""
    return strategies.malformed(own_class(cls))


@st.composite
def _googles_message(draw: st.DrawFn, cls: Any, own: st.SearchStrategy[Message]) -> Any:
    return cls.FromString(encode(draw(own)))


def _own_value(value: Any, classes: dict[str, type[Message]]) -> Any:
    """Return `value` with each Google message in it converted to a pywire message.

    `classes` maps the full names of message types to the pywire classes to use. Other types are
    loaded as needed.
    """
    if isinstance(value, (list, tuple)):
        return [_own_value(each, classes) for each in value]
    if isinstance(value, dict):
        return {key: _own_value(each, classes) for key, each in value.items()}
    if isinstance(value, type) or not is_googles(value):
        return value
    cls = classes.get(value.DESCRIPTOR.full_name) or own_class(type(value))
    return decode(cls, value.SerializePartialToString())
