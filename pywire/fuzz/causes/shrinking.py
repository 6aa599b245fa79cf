"""Makes a failing input small: first removes parts of its recipe, then simplifies the rest.

A recipe is the description from which an input is written. Its parts include leaves (a value and
the path to its field) and the names of variations (unusual but legal ways to write a message).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

from pywire.fuzz.cases import Recipe, RecipePart, leaves_in
from pywire.fuzz.causes.judging import LOST_UNKNOWN, Symptom
from pywire.fuzz.generating.leaves import Leaf, key_type, lists_and_maps, plain_leaf, plain_path
from pywire.fuzz.generating.routes import Route
from pywire.fuzz.generating.values import simpler_values
from pywire.model.fields import Field

SendInput: TypeAlias = Callable[[bytes], list[Symptom] | None]
"""Sends an input to the target, and returns the symptoms.

`None` means that nothing was learnt, for example because the target skipped the input.
"""

_MAX_TRIES = 400
_SEEDS = range(20)


class Shrinker:
    """Holds the smallest failing recipe so far, and its symptom.

    `write` turns a recipe into an input. `is_known` tells whether a recipe has a cause that was
    found before. Shrinking avoids such recipes, so that a new fault is not taken for an old one.
    """

    def __init__(
        self,
        recipe: Recipe,
        symptom: Symptom,
        write: Callable[[Recipe], bytes],
        send: SendInput,
        is_known: Callable[[Recipe], bool],
    ) -> None:
        self.recipe = recipe
        self.symptom = symptom
        self.failures = [symptom]
        """The symptom of each input that gave the same kind of failure during shrinking."""
        self._write = write
        self._send = send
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
        """Try a recipe. If it gives the same kind of failure, make it current and return `True`.

        With `same_field`, the failure must also be in the same field.
        """
        for symptom in self.symptoms(recipe) or ():
            is_elsewhere = same_field and symptom.field is not self.symptom.field
            if symptom.kind == self.symptom.kind and not is_elsewhere:
                self.recipe, self.symptom = recipe, symptom
                return True
        return False

    def leaf(self, index: int) -> Leaf:
        """Return the recipe's part at an index. That part must be a leaf."""
        leaf = self.recipe.parts[index]
        assert isinstance(leaf, Leaf)
        return leaf

    def with_leaf(self, index: int, leaf: Leaf) -> Recipe:
        """Return a copy of the recipe, with `leaf` as the part at an index."""
        parts = self.recipe.parts
        return self.recipe._replace(parts=[*parts[:index], leaf, *parts[index + 1 :]])

    def drop_parts(self) -> None:
        """Remove every part that is not needed to get the same kind of failure."""
        # Try two large cuts first, since they often save most of the tries. Remove all variations.
        # Then remove each leaf whose path does not go through the field that has the symptom.
        self._keep([part for part in self.recipe.parts if not isinstance(part, str)])
        self._keep([part for part in self.recipe.parts if _may_affect(part, self.symptom.field)])
        size = len(self.recipe.parts)
        while size > 1:
            size = (min(size, len(self.recipe.parts)) + 1) // 2
            for start in reversed(range(0, len(self.recipe.parts), size)):
                self._keep(self.recipe.parts[:start] + self.recipe.parts[start + size :])

    def join_elements(self) -> None:
        """Try to make all the elements of a list or map plain: [7, -2, 90] becomes [1, 1, 1].

        A single leaf can then describe the whole list. The change is kept if the input still fails,
        which shows that only the number of elements matters.
        """
        for path, size, leaves in lists_and_maps(leaves_in(self.recipe.parts)):
            if size > 1 and len(leaves) > 1:
                joined = plain_leaf(tuple(step.field for step in path))._replace(copies=size)
                others = [part for part in self.recipe.parts if part not in leaves]
                for leaf in (joined, joined.ascending()):
                    if self._adopt_if_allowed(self.recipe._replace(parts=[*others, leaf])):
                        return

    def simplify_leaves(self, routes: dict[Field, Route]) -> None:
        """Simplify each leaf's value and shorten its path, as long as the input still fails.

        A simpler value must fail in the same field. `routes` maps each field to the shortest route
        to that field.
        """
        for index in range(len(self.recipe.parts)):
            while isinstance(leaf := self.recipe.parts[index], Leaf):
                outer = (self.with_leaf(index, each) for each in _shallower(leaf))
                simpler = (self.with_leaf(index, each) for each in _simpler(leaf, routes))
                if any(self._adopt_if_allowed(each, same_field=True) for each in simpler):
                    continue
                if not any(map(self._adopt_if_allowed, outer)):
                    break

    def try_other_seeds(self) -> None:
        """Look for a shorter failing input by trying other seeds.

        The seed decides where and how the recipe's variations are applied.
        """
        if not any(isinstance(part, str) for part in self.recipe.parts):
            return
        others = [self.recipe._replace(seed=seed) for seed in _SEEDS]
        by_input = {self._write(each): each for each in others}
        for data in sorted(by_input, key=len):
            if len(data) >= len(self.symptom.data) or self._adopt_if_allowed(by_input[data]):
                return

    def _keep(self, parts: list[RecipePart]) -> None:
        """Keep only `parts`, if the input still fails with them.

        An empty list is not tried: it gives the simplest valid input, which was sent first of all.
        """
        if 0 < len(parts) < len(self.recipe.parts):
            self._adopt_if_allowed(self.recipe._replace(parts=parts))

    def _adopt_if_allowed(self, recipe: Recipe, same_field: bool = False) -> bool:
        """Call `adopt`, unless the tries are used up or the recipe has a known cause."""
        if len(self._results) >= _MAX_TRIES or self._is_known(recipe):
            return False
        return self.adopt(recipe, same_field)

    def symptoms(self, recipe: Recipe) -> list[Symptom] | None:
        """Return the symptoms that a recipe's input gives. Results are cached by input."""
        data = self._write(recipe)
        if data not in self._results:
            symptoms = self._results[data] = self._send(data)
            self.failures += [each for each in symptoms or () if each.kind == self.symptom.kind]
        return self._results[data]


def _may_affect(part: RecipePart, field: Field | None) -> bool:
    """Whether a part could change `field`. A leaf can only if its path goes through the field."""
    return not isinstance(part, Leaf) or any(step.field is field for step in part.path)


def _shallower(leaf: Leaf) -> Iterator[Leaf]:
    """Yield leaves for empty sub-messages along a leaf's path.

    The first drops half of the path, the next a quarter, and so on.
    """
    cut = len(leaf.path) // 2
    while cut:
        yield Leaf(leaf.path[:-cut], None)
        cut //= 2


def _simpler(leaf: Leaf, routes: dict[Field, Route]) -> Iterator[Leaf]:
    """Yield simpler forms of a leaf: with one copy, a shorter path, simpler keys or a simpler
    value.
    """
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
        if step.field.entry:
            for key in simpler_values(key_type(step.field), step.key):
                yield leaf.with_key(index, key)
    if leaf.field.scalar:
        for value in simpler_values(leaf.field.scalar, leaf.value):
            yield leaf._replace(value=value)
