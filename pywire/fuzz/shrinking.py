"""Making a failing input small: first fewer parts in its recipe, and then simpler ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

from pywire.fuzz.cases import Part, Recipe
from pywire.fuzz.judging import LOST_UNKNOWN, Symptom
from pywire.fuzz.leaves import Leaf, collections_in, key_type, plain_path
from pywire.fuzz.routes import Route
from pywire.fuzz.values import plain_value, simpler_values
from pywire.model.fields import Field

Run: TypeAlias = Callable[[bytes], list[Symptom] | None]
"""Tries an input. `None` says that the try showed nothing, as when the target skipped it."""

_MOST_TRIES = 400
_SEEDS = range(20)


class Shrinker:
    """Holds the smallest failing recipe so far, and its symptom.

    `write` turns a recipe into an input. `is_known` tells whether a recipe has a cause that was
    found before: shrinking keeps clear of those, so that a new fault is not taken for an old one.
    """

    def __init__(
        self,
        recipe: Recipe,
        symptom: Symptom,
        write: Callable[[Recipe], bytes],
        run: Run,
        is_known: Callable[[Recipe], bool],
    ) -> None:
        self.recipe = recipe
        self.symptom = symptom
        self.failures = [symptom]
        """The symptom of each input that failed on the way."""
        self._write = write
        self._run = run
        self._is_known = is_known
        self._results: dict[bytes, list[Symptom] | None] = {}

    def fails(self, recipe: Recipe) -> bool | None:
        """Whether a recipe fails in the same way, or `None` if another failure hides the answer."""
        symptoms = self.symptoms(recipe)
        if symptoms is None:
            return None
        if any(each.kind == self.symptom.kind for each in symptoms):
            return True
        return None if any(each.kind != LOST_UNKNOWN for each in symptoms) else False

    def adopt(self, recipe: Recipe, same_field: bool = False) -> bool:
        """Try a recipe, and keep it if it fails too."""
        for symptom in self.symptoms(recipe) or ():
            is_elsewhere = same_field and symptom.field is not self.symptom.field
            if symptom.kind == self.symptom.kind and not is_elsewhere:
                self.recipe, self.symptom = recipe, symptom
                return True
        return False

    def leaf(self, index: int) -> Leaf:
        """The part at an index, which must be a leaf."""
        leaf = self.recipe.parts[index]
        assert isinstance(leaf, Leaf)
        return leaf

    def with_leaf(self, index: int, leaf: Leaf) -> Recipe:
        """The recipe with another leaf at an index."""
        parts = self.recipe.parts
        return self.recipe._replace(parts=[*parts[:index], leaf, *parts[index + 1 :]])

    def drop_parts(self) -> None:
        """Leave out all that is not needed for some symptom of the same kind."""
        # Two guesses often save most of the tries: no trick matters, and only one field does.
        self._keep([part for part in self.recipe.parts if not isinstance(part, str)])
        self._keep([part for part in self.recipe.parts if _may_affect(part, self.symptom.field)])
        size = len(self.recipe.parts)
        while size > 1:
            size = (min(size, len(self.recipe.parts)) + 1) // 2
            for start in reversed(range(0, len(self.recipe.parts), size)):
                self._keep(self.recipe.parts[:start] + self.recipe.parts[start + size :])

    def join_elements(self) -> None:
        """Make the elements of a list or map into one plain leaf, if only their number counts."""
        for path, size, leaves in collections_in(
            p for p in self.recipe.parts if isinstance(p, Leaf)
        ):
            if size > 1 and len(leaves) > 1:
                scalar = path[-1].field.scalar
                plain = plain_path(tuple(step.field for step in path))
                joined = Leaf(plain, scalar and plain_value(scalar), size)
                others = [part for part in self.recipe.parts if part not in leaves]
                if self._shrink(self.recipe._replace(parts=[*others, joined])):
                    return

    def simplify_leaves(self, routes: dict[Field, Route]) -> None:
        """Simplify each leaf while the same field fails. `routes` has a shortest one to each."""
        for index in range(len(self.recipe.parts)):
            while isinstance(leaf := self.recipe.parts[index], Leaf):
                outer = (self.with_leaf(index, each) for each in _shallower(leaf))
                simpler = (self.with_leaf(index, each) for each in _simpler(leaf, routes))
                if not any(self._shrink(each, same_field=True) for each in simpler) and not any(
                    map(self._shrink, outer)
                ):
                    break

    def respell(self) -> None:
        """Try other seeds, which play the same tricks in other ways, for a shorter input."""
        if not any(isinstance(part, str) for part in self.recipe.parts):
            return
        others = [self.recipe._replace(seed=seed) for seed in _SEEDS]
        spellings = {self._write(each): each for each in others}
        for data in sorted(spellings, key=len):
            if len(data) >= len(self.symptom.data) or self._shrink(spellings[data]):
                return

    def _keep(self, parts: list[Part]) -> None:
        """The input with no parts is never tried, since a trial begins with it."""
        if 0 < len(parts) < len(self.recipe.parts):
            self._shrink(self.recipe._replace(parts=parts))

    def _shrink(self, recipe: Recipe, same_field: bool = False) -> bool:
        if len(self._results) >= _MOST_TRIES or self._is_known(recipe):
            return False
        return self.adopt(recipe, same_field)

    def symptoms(self, recipe: Recipe) -> list[Symptom] | None:
        """All that is wrong with the reply to a recipe. No input is run twice."""
        data = self._write(recipe)
        if data not in self._results:
            symptoms = self._results[data] = self._run(data)
            self.failures += [each for each in symptoms or () if each.kind == self.symptom.kind]
        return self._results[data]


def _may_affect(part: Part, field: Field | None) -> bool:
    return not isinstance(part, Leaf) or any(step.field is field for step in part.path)


def _shallower(leaf: Leaf) -> Iterator[Leaf]:
    """The sub-messages on the way to a leaf, in the order of a bisection."""
    cut = len(leaf.path) // 2
    while cut:
        yield Leaf(leaf.path[:-cut], None)
        cut //= 2


def _simpler(leaf: Leaf, routes: dict[Field, Route]) -> Iterator[Leaf]:
    path = leaf.path
    if leaf.copies > 1:
        yield leaf._replace(copies=1)
    shortcut = (*plain_path(routes.get(leaf.field, ())[:-1]), path[-1])
    if leaf.field in routes and len(shortcut) <= len(path) and shortcut != path:
        yield leaf._replace(path=shortcut)
    for start in (len(path) // 2, 1):
        if 0 < start < len(path) and path[start].field.owner is path[0].field.owner:
            yield leaf._replace(path=path[start:])
    for index, step in enumerate(path):
        for key in simpler_values(key_type(step.field), step.key) if step.field.entry else ():
            yield leaf.with_key(index, key)
    if leaf.field.scalar:
        for value in simpler_values(leaf.field.scalar, leaf.value):
            yield leaf._replace(value=value)
