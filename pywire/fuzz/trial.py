"""A trial: running inputs through a target, and tracing each failure to its cause.

One fault must not hide another. So once a failure is explained, the parts that cause it are taken
out of the input, and the rest is run again. Only a failure that no known cause explains is shrunk.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from itertools import islice

from pywire.fuzz.cases import Recipe, recipes
from pywire.fuzz.causes import Cause, Finding, Trait, finding_of, findings, traits
from pywire.fuzz.formats import Format
from pywire.fuzz.judging import HANG, Symptom, judge
from pywire.fuzz.routes import routes
from pywire.fuzz.shrinking import Shrinker
from pywire.fuzz.targets import Target, broken_harness
from pywire.model.fields import Field
from pywire.model.message import Message

_MOST_HANGS = 5


class Trial:
    """The inputs that one target has been given so far, and what they showed."""

    def __init__(
        self, cls: type[Message], format: Format, target: Target, timeout: float = 5
    ) -> None:
        self.cls = cls
        self.format = format
        self.target = target
        self.timeout = timeout
        self.tried = 0
        self.skipped = 0
        """How many of the inputs that were tried the target declined to judge."""
        self._deadline = math.inf
        self._routes = {route[-1]: route for route in routes(cls)}
        self._causes: dict[object, Cause] = {}
        self._pervasive: dict[Field | None, Cause] = {}
        """By the field that they change, the causes whose symptoms are counted and overlooked."""
        self._hangs = 0
        self._hanging: set[Trait] = set()
        """What is taken out of every input beforehand, since each hang costs a whole timeout."""
        self._replies = 0
        self._seconds = 0.0

    def run(self, examples: int | None, seed: int, deadline: float | None = None) -> None:
        """Try this many inputs, or fewer if the target keeps hanging or the deadline passes.

        `deadline` is a value of `time.monotonic()`. With `None` for `examples`, only it counts.
        """
        self._deadline = math.inf if deadline is None else deadline
        for recipe in islice(recipes(self.cls, self.format, seed), examples):
            self._examine(self._without(recipe, self._hanging))
            self.tried += 1
            if self._hangs >= _MOST_HANGS or time.monotonic() >= self._deadline:
                return

    def replay(self, data: bytes) -> list[Finding]:
        """What is wrong with the reply to one input. The harness is tested first."""
        self.run(1, 0)
        symptoms = judge(self.cls, self.format, data, self.target(data, self.timeout))
        return [finding_of(symptom, self.format) for symptom in symptoms]

    def findings(self) -> list[Finding]:
        """What has been found, the worst first."""
        return findings(self._causes.values())

    def _examine(self, recipe: Recipe) -> None:
        """Run an input, and then what is left of it, until it passes or nothing is left."""
        while True:
            symptoms = self._symptoms(recipe, self.timeout)
            for symptom in symptoms:
                if symptom.field in self._pervasive:
                    self._pervasive[symptom.field].inputs.add(self.tried)
            symptoms = self._not_overlooked(symptoms)
            if not symptoms:
                return
            guilty = self._explain(recipe, symptoms)
            if guilty is None:
                guilty = self._learn(recipe, symptoms[0])
            if symptoms[0].kind == HANG:
                self._hangs += 1
                self._hanging |= guilty
            rest = self._without(recipe, guilty)
            is_overlooked_now = symptoms[0].field in self._pervasive
            if not is_overlooked_now and len(rest.parts) in (0, len(recipe.parts)):
                return
            recipe = rest

    def _explain(self, recipe: Recipe, symptoms: list[Symptom]) -> set[Trait] | None:
        """If known causes account for the worst symptom, count them and return what to take out."""
        present = Counter(trait for part in recipe.parts for trait in traits(part, self.format))
        known = [
            cause
            for cause in self._causes.values()
            if cause.symptom.kind == symptoms[0].kind and cause.is_in(present)
        ]
        changed = {symptom.field for symptom in symptoms}
        for cause in known:
            if cause.symptom.field in changed or not cause.fields:
                cause.inputs.add(self.tried)
        return {trait for cause in known for trait in cause.traits[:1]} if known else None

    def _learn(self, recipe: Recipe, symptom: Symptom) -> set[Trait]:
        """Shrink an input to find a cause, and return what to take out of it."""
        # A hang need not be waited out in full, once it is known how long a reply should take.
        timeout = self.timeout
        if symptom.kind == HANG and self._replies:
            timeout = min(5 * self._seconds / self._replies + 0.1, timeout)

        def run(each: Recipe) -> list[Symptom]:
            if time.monotonic() >= self._deadline:
                return []
            return self._not_overlooked(self._symptoms(each, timeout))

        shrinker = Shrinker(recipe, symptom, run)
        shrinker.drop_parts()
        shrinker.respell(lambda each: each.data(self.cls, self.format))
        guilty = {traits(part, self.format)[-1] for part in shrinker.recipe.parts[:1]}
        shrinker.simplify_leaves(self._routes)
        again = self._symptoms(shrinker.recipe, self.timeout)
        if any(each.kind == symptom.kind for each in again):
            cause = Cause(shrinker.symptom, shrinker.recipe.parts, self.format)
        else:
            cause = Cause(symptom, None, self.format)
        cause = self._causes.setdefault(cause.key, cause)
        cause.inputs.add(self.tried)
        if cause.is_pervasive:
            self._pervasive[cause.symptom.field] = cause
            return set()
        return guilty

    def _symptoms(self, recipe: Recipe, timeout: float) -> list[Symptom]:
        data = recipe.data(self.cls, self.format)
        began = time.monotonic()
        reply = self.target(data, timeout)
        if reply.outcome != "hung":
            self._replies += 1
            self._seconds += time.monotonic() - began
        if not self.tried and reply.outcome == "refused":
            raise broken_harness(reply)
        self.skipped += reply.outcome == "skipped"
        return judge(self.cls, self.format, data, reply)

    def _not_overlooked(self, symptoms: list[Symptom]) -> list[Symptom]:
        return [symptom for symptom in symptoms if symptom.field not in self._pervasive]

    def _without(self, recipe: Recipe, guilty: set[Trait]) -> Recipe:
        if not guilty:
            return recipe
        parts = [part for part in recipe.parts if guilty.isdisjoint(traits(part, self.format))]
        return recipe._replace(parts=parts)
