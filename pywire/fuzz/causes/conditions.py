"""Works out the conditions that an input must meet to show a fault.

The conditions come from a shrunk input and from trying small changes to that input. If the shrunk
input still has a flaw (a broken rule) or a trick (an unusual but legal way to write a message),
then the flaw or trick is the condition, whichever field it is in. Otherwise each leaf (one value
and the path to it) gives a condition: a field with a class of values, a length, or a depth.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from pywire.fuzz.formats.binary_variations import UNKNOWN_TRICKS
from pywire.fuzz.cases import Part, Recipe
from pywire.fuzz.formats.flaws import Flaw
from pywire.fuzz.formats.input_formats import Format
from pywire.fuzz.generating.leaves import Collection, Leaf, collections_in, key_type, levels
from pywire.fuzz.generating.routes import Route
from pywire.fuzz.causes.shrinking import Shrinker
from pywire.fuzz.causes.value_classes import Sort, any_value_fails, sort_of_count, sort_of_list, sort_of_number
from pywire.fuzz.causes.string_classes import sort_of_string
from pywire.fuzz.generating.values import plain_value
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import BOOL, Float, Integer, Scalar

IS_SET, EXISTS, SEVERAL = "is set", "holds a message", "has several values"

_FEWEST_REASONS = 3
_MOST_LEAVES = 3


class Condition(NamedTuple):
    """One thing that must be true of an input for a fault to show.

    If there is a `field`, `words` are written to follow its name, as in "holds a negative number".
    """

    field: Field | None
    words: str
    blame: Callable[[list[Part]], list[Part]]
    """Given the parts of an input, returns those that meet the condition."""
    likeness: tuple[str, ...] = ()
    """A key for grouping. Conditions on different fields with equal keys count as one fault."""


def conditions(shrinker: Shrinker, format: Format, routes: dict[Field, Route]) -> list[Condition]:
    """Return the conditions under which the shrinker's input fails.

    This also changes the shrinker's input to the simplest input found that meets the conditions.
    """
    parts = shrinker.recipe.parts
    found = [_of_flaw(shrinker, part, format) for part in parts if isinstance(part, Flaw)]
    found += [_of_trick(shrinker, part, format) for part in parts if isinstance(part, str)]
    if found:
        return found
    leaves = [part for part in parts if isinstance(part, Leaf)]
    fields = {leaf.field for leaf in leaves}
    if len(leaves) > 1 and len(fields) == 1:
        return [_of_elements(shrinker, leaves)]
    if len(leaves) > _MOST_LEAVES:
        return [Condition(None, "many values come together", partial(_if_all_are_set, fields))]
    return [each for index in range(len(leaves)) for each in _of_leaf(shrinker, index, routes)]


def _each(kind: Any, test: Callable[[Any], bool]) -> Callable[[list[Part]], list[Part]]:
    return lambda parts: [part for part in parts if isinstance(part, kind) and test(part)]


def _if_all_are_set(fields: set[Field], parts: list[Part]) -> list[Part]:
    own = [part for part in parts if isinstance(part, Leaf) and part.field in fields]
    return [*own] if {leaf.field for leaf in own} == fields else []


def _nested(depth: int, parts: list[Part]) -> list[Part]:
    """Return the leaves that are nested at least `depth` levels deep.

    The trick "unknown group" puts a group, which nests like a message, into every message. So that
    trick adds one level.
    """
    extra = "unknown group" in parts
    return _each(Leaf, lambda leaf: levels(leaf.path) + extra >= depth)(parts)


def _of_trick(shrinker: Shrinker, trick: str, format: Format) -> Condition:
    parts = [part for part in shrinker.recipe.parts if part != trick]
    kinds = (Recipe([other, *parts], shrinker.recipe.seed) for other in UNKNOWN_TRICKS)
    if trick in UNKNOWN_TRICKS and all(shrinker.fails(each) is not False for each in kinds):
        return Condition(
            None, "a message has unknown fields", _each(str, UNKNOWN_TRICKS.__contains__)
        )
    return Condition(None, format.tricks[trick], _each(str, trick.__eq__))


def _of_flaw(shrinker: Shrinker, flaw: Flaw, format: Format) -> Condition:
    if flaw.holder and _excuses_any_flaw(shrinker, flaw.holder, format):
        return Condition(None, "a sub-message is malformed", _each(Flaw, lambda f: bool(f.holder)))
    return Condition(None, flaw.reason, _each(Flaw, lambda other: other.reason == flaw.reason))


def _excuses_any_flaw(shrinker: Shrinker, holder: Route, format: Format) -> bool:
    """Whether the target mishandles every flaw in the sub-message at `holder`.

    At least `_FEWEST_REASONS` of the same flaws must not fail in the top-level message. That shows
    that the fault depends on the sub-message, and not on which rule is broken.
    """
    inside = _flaws_in(holder, holder[-1].message, format)
    at_top = _flaws_in((), holder[0].owner, format)
    shown = 0
    for reason in (reason for reason in inside if reason in at_top):
        if not shrinker.fails(Recipe([inside[reason]])):
            return False
        shown += not shrinker.fails(Recipe([at_top[reason]]))
    return shown >= _FEWEST_REASONS


def _flaws_in(holder: Route, cls: Any, format: Format) -> dict[str, Flaw]:
    """Map each broken rule to one flaw that lies directly in the message at the end of `holder`."""
    places = [holder, *((*holder, field) for field in (cls.__schema__.fields if cls else ()))]
    flaws = [flaw for place in places for flaw in format.flaws(place) if flaw.holder == holder]
    return {flaw.reason: flaw for flaw in reversed(flaws)}


def _of_elements(shrinker: Shrinker, leaves: list[Leaf]) -> Condition:
    """Return the condition for leaves of one field whose values fail only together."""
    field, path = leaves[0].field, leaves[0].path
    if not (field.repeated and field.scalar) or any(leaf.path != path for leaf in leaves):
        return _several(field)
    recipe = shrinker.recipe

    def with_values(values: list[Any]) -> Recipe:
        others = [part for part in recipe.parts if part not in leaves]
        return recipe._replace(parts=[*others, *(Leaf(path, value) for value in values)])

    sort = sort_of_list(field.scalar, _values(leaves), lambda v: shrinker.fails(with_values(v)))
    if sort is None:
        return _several(field)
    if len(leaves) > 1:  # A single leaf must stay at its index, where the caller goes on with it.
        shrinker.adopt(with_values(sort.example))
    blame = partial(_in_collections, field, lambda each: sort.holds(_values(each.leaves)))
    return Condition(field, sort.words, blame, (sort.words,))


def _values(leaves: list[Leaf]) -> list[Any]:
    return [value for leaf in leaves for value in leaf.values()]


def _in_collections(
    field: Field, test: Callable[[Collection], bool], parts: list[Part]
) -> list[Part]:
    """Return the leaves of each of the field's lists or maps that passes the test."""
    found = collections_in(part for part in parts if isinstance(part, Leaf))
    own = (each for each in found if each.path[-1].field is field and test(each))
    return [leaf for each in own for leaf in each.leaves]


def _several(field: Field) -> Condition:
    def blame(parts: list[Part]) -> list[Part]:
        own = _each(Leaf, lambda leaf: leaf.field is field)(parts)
        return own if sum(leaf.copies for leaf in own if isinstance(leaf, Leaf)) > 1 else []

    return Condition(field, SEVERAL, blame, (SEVERAL,))


def _of_leaf(shrinker: Shrinker, index: int, routes: dict[Field, Route]) -> list[Condition]:
    found = [*_of_count(shrinker, index), *_of_keys(shrinker, index)]
    leaf = shrinker.leaf(index)
    field, scalar = leaf.field, leaf.field.scalar
    owners = {step.field.owner for step in leaf.path}
    if len(leaf.path) > len(routes.get(field, leaf.path)) and len(owners) < len(leaf.path):
        depth = levels(leaf.path)
        words = f"messages are nested over {depth - 1} levels deep"
        if scalar:
            words = f"messages are nested {depth} or more levels deep"
        found.append(Condition(None, words, partial(_nested, depth)))
    if scalar and not (found and leaf.value == plain_value(scalar)):
        sort = _sort(shrinker, index, scalar, leaf.value, lambda v: leaf._replace(value=v))
        if sort:
            blame = _each(Leaf, partial(_has_value, field, sort))
            found.append(Condition(field, f"holds {sort.words}", blame, _likeness(scalar, sort)))
    blame = _each(Leaf, lambda other: any(step.field is field for step in other.path))
    return found or [Condition(field, IS_SET if scalar else EXISTS, blame)]


def _has_value(field: Field, sort: Sort, leaf: Leaf) -> bool:
    return leaf.field is field and any(map(sort.holds, {*leaf.values()}))


def _sort(
    shrinker: Shrinker, index: int, scalar: Scalar[Any], value: Any, leaf: Callable[[Any], Leaf]
) -> Sort | None:
    """Return the class of values that fail as `value` does, or `None` if any value fails.

    `leaf(v)` returns the leaf at `index` with `v` in the place of `value`. The shrinker takes the
    simplest example of the class, if that example fails.
    """

    def fails(other: Any) -> bool | None:
        return shrinker.fails(shrinker.with_leaf(index, leaf(other)))

    if value == plain_value(scalar) and any_value_fails(scalar, fails):
        return None
    sort_of = sort_of_string if isinstance(value, (str, bytes)) else sort_of_number
    sort = sort_of(scalar, value, fails)
    shrinker.adopt(shrinker.with_leaf(index, leaf(sort.example)))
    return sort


def _of_keys(shrinker: Shrinker, index: int) -> Iterator[Condition]:
    for depth, (field, key) in enumerate(shrinker.leaf(index).path):
        if field.entry and key != plain_value(key_type(field)):
            with_key = partial(shrinker.leaf(index).with_key, depth)
            if sort := _sort(shrinker, index, key_type(field), key, with_key):
                blame = _each(Leaf, partial(_has_key, field, sort))
                likeness = _likeness(key_type(field), sort)
                yield Condition(field, f"has a key with {sort.words}", blame, likeness)


def _has_key(field: Field, sort: Sort, leaf: Leaf) -> bool:
    keys = [step.key for step in leaf.path if step.field is field]
    return any(map(sort.holds, keys + (leaf.further_keys() if leaf.field is field else [])))


def _of_count(shrinker: Shrinker, index: int) -> Iterator[Condition]:
    leaf = shrinker.leaf(index)
    field = leaf.field
    if leaf.copies == 1:
        return

    def with_count(count: int) -> Recipe:
        return shrinker.with_leaf(index, leaf._replace(copies=count))

    unit = "entries" if field.entry else "elements"
    sort = sort_of_count(leaf.copies, unit, lambda count: shrinker.fails(with_count(count)))
    shrinker.adopt(with_count(sort.example))
    for key in shrinker.leaf(index).further_keys()[-1:]:  # The last key may be all that matters.
        alone = leaf._replace(copies=1).with_key(len(leaf.path) - 1, key)
        if shrinker.adopt(shrinker.with_leaf(index, alone)):
            return
    if leaf.ascends:  # So may the last value.
        alone = Leaf(leaf.path, shrinker.leaf(index).values()[-1])
        if shrinker.adopt(shrinker.with_leaf(index, alone)):
            return
    if sort.words == f"over 1 {unit}":
        yield _of_elements(shrinker, [shrinker.leaf(index)])
        return
    blame = partial(_in_collections, field, lambda each: sort.holds(each.size))
    yield Condition(field, f"has {sort.words}", blame, ("count", sort.words.removesuffix(unit)))


def _likeness(scalar: Scalar[Any], sort: Sort) -> tuple[str, ...]:
    return family(scalar), sort.gist or sort.words


def family(scalar: Scalar[Any] | None) -> str:
    """A name shared by the types that an implementation is likely to handle with the same code."""
    if scalar is None:
        return "message"
    if scalar is BOOL:
        return "bool"
    if isinstance(scalar, Integer):
        return "enum" if isinstance(scalar, EnumSchema) else "integer"
    return "float" if isinstance(scalar, Float) else "string"
