"""Making a failing input small: first fewer parts in its recipe, and then simpler ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from pywire.fuzz.cases import Part, Recipe
from pywire.fuzz.judging import Symptom
from pywire.fuzz.leaves import Leaf, key_type, plain_path
from pywire.fuzz.routes import Route
from pywire.fuzz.values import simpler_values
from pywire.model.fields import Field

_MOST_TRIES = 400
_SEEDS = range(20)


class Shrinker:
    """Holds the smallest failing recipe so far, and its symptom. `run` tries another."""

    def __init__(
        self, recipe: Recipe, symptom: Symptom, run: Callable[[Recipe], list[Symptom]]
    ) -> None:
        self.recipe = recipe
        self.symptom = symptom
        self._run = run
        self._tries = 0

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

    def simplify_leaves(self, routes: dict[Field, Route]) -> None:
        """Simplify each leaf while the same field fails. `routes` has a shortest one to each."""
        seed = self.recipe.seed
        for index in range(len(self.recipe.parts)):
            while isinstance(leaf := self.recipe.parts[index], Leaf):
                before, after = self.recipe.parts[:index], self.recipe.parts[index + 1 :]
                tries = ([*before, each, *after] for each in _simpler(leaf, routes))
                if not any(self._adopt(Recipe(parts, seed), same_field=True) for parts in tries):
                    break

    def respell(self, write: Callable[[Recipe], bytes]) -> None:
        """Try other seeds, which play the same tricks in other ways, for a shorter input."""
        others = [self.recipe._replace(seed=seed) for seed in _SEEDS]
        spellings = {write(each): each for each in others}
        for data in sorted(spellings, key=len):
            if len(data) >= len(self.symptom.data) or self._adopt(
                spellings[data], same_field=False
            ):
                return

    def _keep(self, parts: list[Part]) -> None:
        """The input with no parts is never tried, since a trial begins with it."""
        if 0 < len(parts) < len(self.recipe.parts):
            self._adopt(self.recipe._replace(parts=parts), same_field=False)

    def _adopt(self, recipe: Recipe, same_field: bool) -> bool:
        """Try a recipe, and keep it if it fails too."""
        self._tries += 1
        for symptom in self._run(recipe) if self._tries <= _MOST_TRIES else ():
            is_elsewhere = same_field and symptom.field is not self.symptom.field
            if symptom.kind == self.symptom.kind and not is_elsewhere:
                self.recipe, self.symptom = recipe, symptom
                return True
        return False


def _may_affect(part: Part, field: Field | None) -> bool:
    return not isinstance(part, Leaf) or any(step.field is field for step in part.path)


def _simpler(leaf: Leaf, routes: dict[Field, Route]) -> Iterator[Leaf]:
    path = leaf.path
    shortcut = (*plain_path(routes.get(leaf.field, ())[:-1]), path[-1])
    if leaf.field in routes and len(shortcut) <= len(path) and shortcut != path:
        yield Leaf(shortcut, leaf.value)
    if len(path) > 1:
        yield Leaf(path[:-1], None)
        if path[1].field.owner is path[0].field.owner:
            yield Leaf(path[1:], leaf.value)
    for index, step in enumerate(path):
        for key in simpler_values(key_type(step.field), step.key) if step.field.entry else ():
            yield Leaf((*path[:index], step._replace(key=key), *path[index + 1 :]), leaf.value)
    if leaf.field.scalar:
        yield from (Leaf(path, each) for each in simpler_values(leaf.field.scalar, leaf.value))
