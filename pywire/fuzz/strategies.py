"""The strategies. Each shrinks towards an empty message and its plain encoding."""

from __future__ import annotations

from functools import partial
from random import Random
from typing import Any, TypeVar

from pywire.binary.writer import encode
from pywire.errors import SchemaError
from pywire.extras import needs_extra
from pywire.fuzz.damage import DAMAGES, Malformed, damage
from pywire.fuzz.routes import Route, boundary_values, routes
from pywire.fuzz.scrambling import TRICKS, scramble
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message, blank
from pywire.model.scalars import BOOL, BYTES, FLOAT, Float, Integer, Scalar
from pywire.model.schema import schema_of
from pywire.wire import MAX_DEPTH

with needs_extra("fuzz"):
    from hypothesis import strategies as st

M = TypeVar("M", bound=Message)

_FREE_LEVELS = 3
"""Below this depth, only a required field or a chosen route nests further."""

_SEEDS = st.integers(0, 2**32).map(Random)


def messages(cls: type[M]) -> st.SearchStrategy[M]:
    """Valid messages with no unknown fields, which all three formats can write.

    Each one takes the routes to a few fields, however deep, so that all are reached. Other fields
    are set along the way.
    """
    every = routes(cls)
    return _routed(cls, st.lists(st.sampled_from(every), max_size=8) if every else st.just([]))


def encodings(message: Message) -> st.SearchStrategy[bytes]:
    """Unusual but legal bytes, all of which decode to a message equal to this one."""
    plain = encode(message, partial=True)
    tricks = st.frozensets(st.sampled_from(TRICKS))
    return st.builds(partial(scramble, type(message), plain), tricks, _SEEDS)


def malformed(cls: type[Message]) -> st.SearchStrategy[Malformed]:
    """Bytes that every implementation must refuse: a valid message with one fault, at any depth."""
    valid = messages(cls).map(encode)
    return st.builds(partial(damage, cls, routes(cls)), valid, st.sampled_from(DAMAGES), _SEEDS)


@st.composite
def _routed(draw: st.DrawFn, cls: type[M], chosen: st.SearchStrategy[list[Route]]) -> M:
    return _message(draw, cls, draw(chosen), 0)


def _message(draw: st.DrawFn, cls: type[M], chosen: list[Route], depth: int) -> M:
    schema = schema_of(cls)
    if depth > MAX_DEPTH:
        raise SchemaError(f"{schema.name} requires itself, so no message of it is valid")
    message = blank(cls)
    if schema.name in _WELL_KNOWN:
        vars(message).update(draw(_WELL_KNOWN[schema.name]))
        return message
    choices = [f for f in schema.fields if depth < _FREE_LEVELS or not f.message]
    most = 6 if depth == 0 else 2
    extra = draw(st.lists(st.sampled_from(choices), max_size=most)) if choices else []
    taken = set()
    for field in [
        *(route[0] for route in chosen),
        *(f for f in schema.fields if f.required),
        *extra,
    ]:
        if (field.oneof or field) not in taken:
            taken.add(field.oneof or field)
            below = [route[1:] for route in chosen if route[0] is field and route[1:]]
            vars(message)[field.attribute] = _value(draw, field, below, depth)
    if schema.name == "google.protobuf.Value":
        _make_json_value(vars(message), schema.by_name["null_value"].default)
    return message


def _value(draw: st.DrawFn, field: Field, chosen: list[Route], depth: int) -> Any:
    if field.scalar:
        scalar = _scalars(field.scalar)
        many = st.lists(scalar, min_size=1, max_size=8)
        items = draw(many) if field.repeated or field.entry else [draw(scalar)]
    elif field.presence:
        items = [_message(draw, field.type, chosen, depth + 1)]
    else:  # With an element to itself, no route loses a oneof to another.
        shares = [[route] for route in chosen] or [[]]
        if depth < _FREE_LEVELS and draw(st.booleans()):
            shares.append([])
        items = [_message(draw, field.type, share, depth + 1) for share in shares]
    if field.entry and field.entry[0].scalar:
        keys = _scalars(field.entry[0].scalar)
        return {draw(keys): item for item in reversed(items)}
    return items if field.repeated else items[0]


def _scalars(scalar: Scalar[Any]) -> st.SearchStrategy[Any]:
    anything: st.SearchStrategy[Any]
    if isinstance(scalar, EnumSchema):
        anything = st.sampled_from(list(scalar.by_number.values()))
        if scalar.name == "google.protobuf.NullValue":
            return anything
    elif isinstance(scalar, Integer):
        anything = st.integers(scalar.low, scalar.high)
    elif isinstance(scalar, Float):
        anything = st.floats(width=32 if scalar is FLOAT else 64)
    else:
        anything = (
            st.booleans() if scalar is BOOL else st.binary() if scalar is BYTES else st.text()
        )
    return anything | st.sampled_from(boundary_values(scalar))


def _make_json_value(values: dict[str, Any], null: int) -> None:
    """A `Value` must have a kind, and its number must be finite."""
    if len(values) == 1 or values.get("number_value", 0) * 0 != 0:
        values.pop("number_value", None)
        values["null_value"] = null


def _duration(seconds: int, nanos: int, sign: int) -> dict[str, Any]:
    return {"seconds": sign * seconds, "nanos": sign * nanos}


_NANOS = st.integers(0, 10**9 - 1)
_PATHS = st.sampled_from(["a", "a.b", "snake_case", "x1.long_name_here"])

_WELL_KNOWN: dict[str, st.SearchStrategy[dict[str, Any]]] = {
    "google.protobuf.Timestamp": st.fixed_dictionaries(
        {"seconds": st.integers(-62_135_596_800, 253_402_300_799), "nanos": _NANOS}
    ),
    "google.protobuf.Duration": st.builds(
        _duration, st.integers(0, 315_576_000_000), _NANOS, st.sampled_from([1, -1])
    ),
    "google.protobuf.FieldMask": st.fixed_dictionaries({"paths": st.lists(_PATHS, max_size=3)}),
    "google.protobuf.Any": st.sampled_from(
        [{}, {"type_url": "type.googleapis.com/google.protobuf.Int32Value", "value": b"\x08\x01"}]
    ),
}
"""The types that have rules beyond those of their fields."""
