"""Works out the conditions that an input must meet to show a fault.

The conditions come from a shrunk input and from trying small changes to that input. If the shrunk
input still has a flaw (a broken rule) or a variation (an unusual but legal way to write a message),
then that is the condition, whichever field it is in. Otherwise each leaf (one value and the path to
it) gives a condition: a field with a class of values, a length, or a depth.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from pywire.fuzz.cases import Recipe, RecipePart, leaves_in
from pywire.fuzz.causes.ranges import failing_range
from pywire.fuzz.causes.shrinking import Shrinker
from pywire.fuzz.causes.string_classes import classify_string
from pywire.fuzz.causes.value_classes import (
    SMALL_SIZES,
    ValueClass,
    any_value_fails,
    classify_list,
    classify_number,
    describe_sizes,
)
from pywire.fuzz.formats.binary_variations import UNKNOWN_FIELD_VARIATIONS
from pywire.fuzz.formats.flaws import Flaw
from pywire.fuzz.formats.input_formats import InputFormat
from pywire.fuzz.generating.leaves import Leaf, ListOrMap, key_type, lists_and_maps, nesting_depth
from pywire.fuzz.generating.routes import Route
from pywire.fuzz.generating.sizes import COUNTS
from pywire.fuzz.generating.values import plain_value
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import BOOL, Float, Integer, Scalar

_MIN_RULES_HANDLED_AT_TOP = 3
_MAX_LEAVES = 3
"""If a shrunk input has more leaves than this, they are not examined one by one."""

_FindParts: TypeAlias = Callable[[list[RecipePart]], Sequence[RecipePart]]


class Condition(NamedTuple):
    """One thing that must be true of an input for a fault to show.

    If there is a `field`, the description follows its name, as in "holds a negative number".
    """

    field: Field | None
    description: str
    matching_parts: _FindParts
    """Given the parts of an input, returns those that meet the condition."""
    group_key: tuple[str, ...] = ()
    """Conditions on different fields count as one fault if their keys are equal."""
    is_any_value: bool = False
    """Whether the condition is only that the field is set, to any value."""


def conditions(
    shrinker: Shrinker, format: InputFormat, routes: dict[Field, Route]
) -> list[Condition]:
    """Return the conditions under which the shrinker's input fails.

    This also changes the shrinker's input to the simplest input found that meets the conditions.
    `routes` maps each field to the shortest route to that field.
    """
    parts = shrinker.recipe.parts
    found = [_flaw_condition(shrinker, part, format) for part in parts if isinstance(part, Flaw)]
    found += [_variation_condition(shrinker, p, format) for p in parts if isinstance(p, str)]
    if found:
        return found
    leaves = leaves_in(parts)
    fields = {leaf.field for leaf in leaves}
    if len(leaves) > 1 and len(fields) == 1:
        return [_elements_condition(shrinker, leaves)]
    if len(leaves) > _MAX_LEAVES:
        return [Condition(None, "many fields are set at once", partial(_if_all_are_set, fields))]
    for index in range(len(leaves)):
        found += _leaf_conditions(shrinker, index, routes)
    return found


def _parts_where(part_type: type, test: Callable[[Any], bool]) -> _FindParts:
    """Return a function that finds the parts of one type that pass a test."""
    return lambda parts: [part for part in parts if isinstance(part, part_type) and test(part)]


def _if_all_are_set(fields: set[Field], parts: list[RecipePart]) -> list[Leaf]:
    """Return the leaves that set these fields, or no leaves if any of the fields is not set."""
    leaves = [leaf for leaf in leaves_in(parts) if leaf.field in fields]
    return leaves if {leaf.field for leaf in leaves} == fields else []


def _nested_leaves(depth: int, parts: list[RecipePart]) -> list[Leaf]:
    """Return the leaves that are nested at least `depth` levels deep."""
    if "unknown group" in parts:
        depth -= 1  # This variation puts a group into every message, which adds a level.
    return [leaf for leaf in leaves_in(parts) if nesting_depth(leaf.path) >= depth]


def _variation_condition(shrinker: Shrinker, variation: str, format: InputFormat) -> Condition:
    """Return the condition that an input uses `variation`.

    Several variations add unknown fields. If `variation` is one of them, and the target is not seen
    to pass with any of them, return the broader condition "a message has unknown fields".
    """
    if variation in UNKNOWN_FIELD_VARIATIONS:
        rest = [part for part in shrinker.recipe.parts if part != variation]
        others = (Recipe([name, *rest], shrinker.recipe.seed) for name in UNKNOWN_FIELD_VARIATIONS)
        if all(shrinker.fails(recipe) is not False for recipe in others):
            matching = _parts_where(str, lambda name: name in UNKNOWN_FIELD_VARIATIONS)
            return Condition(None, "a message has unknown fields", matching)
    matching = _parts_where(str, lambda name: name == variation)
    return Condition(None, format.variations[variation], matching)


def _flaw_condition(shrinker: Shrinker, flaw: Flaw, format: InputFormat) -> Condition:
    if flaw.message_route and _fails_on_every_flaw(shrinker, flaw.message_route, format):
        matching = _parts_where(Flaw, lambda other: bool(other.message_route))
        return Condition(None, "a sub-message is malformed", matching)
    matching = _parts_where(Flaw, lambda other: other.reason == flaw.reason)
    return Condition(None, flaw.reason, matching)


def _fails_on_every_flaw(shrinker: Shrinker, route: Route, format: InputFormat) -> bool:
    """Whether the target mishandles every flaw in the sub-message at the end of `route`.

    At least `_MIN_RULES_HANDLED_AT_TOP` of the same flaws must not fail in the top-level message.
    That shows that the fault depends on the sub-message, and not on which rule is broken.
    """
    inside = _flaws_in(route, route[-1].message, format)
    at_top = _flaws_in((), route[0].owner, format)
    handled_at_top = 0
    for reason in inside:
        if reason not in at_top:
            continue
        if not shrinker.fails(Recipe([inside[reason]])):
            return False
        if not shrinker.fails(Recipe([at_top[reason]])):
            handled_at_top += 1
    return handled_at_top >= _MIN_RULES_HANDLED_AT_TOP


def _flaws_in(route: Route, cls: Any, format: InputFormat) -> dict[str, Flaw]:
    """Map each broken rule to one flaw that lies directly in the message at the end of `route`.

    `cls` is the class of that message, or `None` for an entry of a map of scalars.
    """
    places = [route]
    if cls:
        places += [(*route, field) for field in cls.__schema__.fields]
    flaws = [flaw for place in places for flaw in format.flaws(place)]
    return {flaw.reason: flaw for flaw in reversed(flaws) if flaw.message_route == route}


def _elements_condition(shrinker: Shrinker, leaves: list[Leaf]) -> Condition:
    """Return the condition for leaves of one field whose values fail only together."""
    field, path = leaves[0].field, leaves[0].path
    if not (field.repeated and field.scalar) or any(leaf.path != path for leaf in leaves):
        return _several_values_condition(field)
    recipe = shrinker.recipe

    def with_values(values: list[Any]) -> Recipe:
        others = [part for part in recipe.parts if part not in leaves]
        return recipe._replace(parts=[*others, *(Leaf(path, value) for value in values)])

    failing = classify_list(field.scalar, _values(leaves), lambda v: shrinker.fails(with_values(v)))
    if failing is None:
        return _several_values_condition(field)
    if len(leaves) > 1:  # A single leaf must stay at its index, since the caller still uses it.
        shrinker.adopt(with_values(failing.example))
    matching = partial(_leaves_of_lists, field, lambda each: failing.contains(_values(each.leaves)))
    return Condition(field, failing.description, matching, (failing.description,))


def _values(leaves: list[Leaf]) -> list[Any]:
    return [value for leaf in leaves for value in leaf.values()]


def _leaves_of_lists(
    field: Field, test: Callable[[ListOrMap], bool], parts: list[RecipePart]
) -> list[Leaf]:
    """Return the leaves of each of the field's lists or maps that passes the test."""
    found = []
    for each in lists_and_maps(leaves_in(parts)):
        if each.path[-1].field is field and test(each):
            found += each.leaves
    return found


def _several_values_condition(field: Field) -> Condition:
    def matching(parts: list[RecipePart]) -> list[Leaf]:
        leaves = [leaf for leaf in leaves_in(parts) if leaf.field is field]
        return leaves if sum(leaf.copies for leaf in leaves) > 1 else []

    return Condition(field, "has several values", matching, ("has several values",))


def _leaf_conditions(shrinker: Shrinker, index: int, routes: dict[Field, Route]) -> list[Condition]:
    """Return what matters about the leaf at `index`: its count, map keys, depth or value.

    If none of those matters, the condition is only that the leaf's field is set.
    """
    found = [*_count_conditions(shrinker, index), *_key_conditions(shrinker, index)]
    leaf = shrinker.leaf(index)
    field, scalar = leaf.field, leaf.field.scalar
    is_longer_than_needed = len(leaf.path) > len(routes.get(field, leaf.path))
    repeats_a_type = len({step.field.owner for step in leaf.path}) < len(leaf.path)
    if is_longer_than_needed and repeats_a_type:
        depth = nesting_depth(leaf.path)
        description = f"messages are nested over {depth - 1} levels deep"
        if scalar:
            description = f"messages are nested {depth} or more levels deep"
        found.append(Condition(None, description, partial(_nested_leaves, depth)))
    # A plain value is not examined if another condition already explains the failure.
    if scalar and not (found and leaf.value == plain_value(scalar)):
        failing = _classify(shrinker, index, scalar, leaf.value, lambda v: leaf._replace(value=v))
        if failing:
            matching = _parts_where(Leaf, partial(_has_value, field, failing))
            key = _group_key(scalar, failing)
            found.append(Condition(field, f"holds {failing.description}", matching, key))
    if found:
        return found
    matching = _parts_where(Leaf, lambda other: any(step.field is field for step in other.path))
    description = "is set" if scalar else "holds a message"
    return [Condition(field, description, matching, is_any_value=True)]


def _has_value(field: Field, value_class: ValueClass, leaf: Leaf) -> bool:
    return leaf.field is field and any(map(value_class.contains, set(leaf.values())))


def _classify(
    shrinker: Shrinker,
    index: int,
    scalar: Scalar[Any],
    value: Any,
    leaf_with: Callable[[Any], Leaf],
) -> ValueClass | None:
    """Return the class of values that fail as `value` does, or `None` if any value fails.

    `leaf_with(v)` returns the leaf at `index` with `v` in the place of `value`. The shrinker takes
    the simplest example of the class, if that example fails.
    """

    def fails(other: Any) -> bool | None:
        return shrinker.fails(shrinker.with_leaf(index, leaf_with(other)))

    if value == plain_value(scalar) and any_value_fails(scalar, fails):
        return None
    classify = classify_string if isinstance(value, (str, bytes)) else classify_number
    failing = classify(scalar, value, fails)
    shrinker.adopt(shrinker.with_leaf(index, leaf_with(failing.example)))
    return failing


def _key_conditions(shrinker: Shrinker, index: int) -> Iterator[Condition]:
    """Yield a condition for each map key that matters in the path of the leaf at `index`."""
    for depth, (field, key) in enumerate(shrinker.leaf(index).path):
        if field.entry and key != plain_value(key_type(field)):
            with_key = partial(shrinker.leaf(index).with_key, depth)
            if failing := _classify(shrinker, index, key_type(field), key, with_key):
                matching = _parts_where(Leaf, partial(_has_key, field, failing))
                group_key = _group_key(key_type(field), failing)
                yield Condition(field, f"has a key with {failing.description}", matching, group_key)


def _has_key(field: Field, value_class: ValueClass, leaf: Leaf) -> bool:
    keys = [step.key for step in leaf.path if step.field is field]
    if leaf.field is field:
        keys += leaf.keys_of_copies()
    return any(map(value_class.contains, keys))


def _count_conditions(shrinker: Shrinker, index: int) -> list[Condition]:
    """Return a condition on the length of the list or map at `index`, if the length matters."""
    leaf = shrinker.leaf(index)
    if leaf.copies == 1:
        return []

    def with_count(count: int) -> Recipe:
        return shrinker.with_leaf(index, leaf._replace(copies=count))

    probes = [*SMALL_SIZES, *COUNTS]
    counts = failing_range(leaf.copies, probes, lambda count: shrinker.fails(with_count(count)))
    shrinker.adopt(with_count(counts.low if counts else leaf.copies))
    if _adopt_last_copy(shrinker, index):
        return []
    if counts and counts.low == 2 and counts.is_open_above:
        # Two elements are enough, so their values may matter more than their number.
        return [_elements_condition(shrinker, [shrinker.leaf(index)])]

    def has_failing_count(each: ListOrMap) -> bool:
        return counts.contains(each.size) if counts else each.size > 1

    amount = describe_sizes(counts) if counts else "certain numbers of"
    unit = "entries" if leaf.field.entry else "elements"
    matching = partial(_leaves_of_lists, leaf.field, has_failing_count)
    return [Condition(leaf.field, f"has {amount} {unit}", matching, ("count", amount))]


def _adopt_last_copy(shrinker: Shrinker, index: int) -> bool:
    """Try only the last copy of the leaf at `index`, and return whether the input still fails.

    The copies of a leaf may differ in their keys or values. So a map of 128 entries may fail for
    its last key, and not for its length.
    """
    leaf = shrinker.leaf(index)
    if keys := leaf.keys_of_copies():
        alone = leaf._replace(copies=1).with_key(len(leaf.path) - 1, keys[-1])
    elif leaf.ascends:
        alone = Leaf(leaf.path, leaf.values()[-1])
    else:
        return False
    return shrinker.adopt(shrinker.with_leaf(index, alone))


def _group_key(scalar: Scalar[Any], value_class: ValueClass) -> tuple[str, ...]:
    return type_family(scalar), value_class.group_key or value_class.description


def type_family(scalar: Scalar[Any] | None) -> str:
    """Return a name for the types that an implementation is likely to handle with the same code."""
    if scalar is None:
        return "message"
    if scalar is BOOL:
        return "bool"
    if isinstance(scalar, Integer):
        return "enum" if isinstance(scalar, EnumSchema) else "integer"
    return "float" if isinstance(scalar, Float) else "string"
