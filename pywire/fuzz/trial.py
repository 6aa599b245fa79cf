"""A trial sends inputs to the target (the code under test), and finds the cause of each failure.

An input is made from a recipe, which is a list of parts: values, broken rules, and unusual ways to
write the message. One fault must not hide another. So once a failure is explained, the parts that
cause the failure are removed, and the rest of the input is run again. A failing input is shrunk
only if no known cause explains the failure.
"""

from __future__ import annotations

import math
import time
from itertools import islice

from pywire.fuzz.cases import Recipe, RecipePart, recipes
from pywire.fuzz.causes.conditions import conditions
from pywire.fuzz.causes.findings import (
    ALWAYS,
    UNFINISHED,
    UNREPEATABLE,
    Cause,
    Finding,
    finding_of,
    findings,
)
from pywire.fuzz.causes.judging import HANG, Symptom, judge
from pywire.fuzz.causes.shrinking import Shrinker
from pywire.fuzz.causes.whole_inputs import (
    empty_input_fault,
    input_length_fault,
    output_length_fault,
)
from pywire.fuzz.formats.input_formats import InputFormat
from pywire.fuzz.generating.leaves import Leaf, plain_leaf
from pywire.fuzz.generating.routes import routes
from pywire.fuzz.targets.replies import Reply, Target, broken_harness
from pywire.model.fields import Field
from pywire.model.message import Message

_MAX_HANGS = 5
_MAX_RETRIES = 3


class Trial:
    """Sends inputs to one target, and keeps the counts and the causes of failure found so far."""

    def __init__(
        self, cls: type[Message], format: InputFormat, target: Target, timeout: float = 5
    ) -> None:
        self.cls = cls
        self.format = format
        self.target = target
        self.timeout = timeout
        self.tried = 0
        self.skipped = 0
        """How many inputs the target answered with "skipped"."""
        self._deadline = math.inf
        self._routes = {route[-1]: route for route in routes(cls)}
        self._causes: list[Cause] = []
        self._ignored_fields: dict[Field | None, Cause] = {}
        """The causes that change a field even when no value is set, keyed by that field.

        Removing parts cannot avoid such a fault, so later changes to the field are counted and then
        ignored.
        """
        self._hangs = 0
        self._replies = 0
        self._seconds = 0.0

    def run(
        self, examples: int | None, seed: int, deadline: float = math.inf, overtime: float = 0
    ) -> None:
        """Try `examples` inputs, or fewer if the target keeps hanging or the deadline passes.

        If `examples` is `None`, the number of inputs has no limit. `deadline` is a value of
        `time.monotonic()`. A failing input that is being shrunk at the deadline gets `overtime`
        more seconds.
        """
        self._deadline = deadline + overtime
        for recipe in islice(recipes(self.cls, self.format, seed), examples):
            # Each hang costs a whole timeout, so first remove the parts that are known to hang.
            self._examine(self._without_bad_parts(recipe, HANG))
            self.tried += 1
            if self._hangs >= _MAX_HANGS or time.monotonic() >= deadline:
                return

    def replay(self, data: bytes) -> list[Finding] | None:
        """Send one input, and return a finding for each thing that is wrong with the reply.

        Return `None` if the target skips the input. The simplest valid input is sent first, to
        check that the target works at all.
        """
        self.run(1, 0)
        reply = self.target(data, self.timeout)
        if reply.outcome == "skipped":
            return None
        symptoms = judge(self.cls, self.format, data, reply)
        return [finding_of(symptom, self.format) for symptom in symptoms]

    def findings(self) -> list[Finding]:
        """Return the findings so far, the worst first."""
        return findings(self._causes, self.format)

    def _examine(self, recipe: Recipe, is_whole: bool = True) -> None:
        """Run an input. While it fails, remove the parts that cause the failure and run the rest.

        `is_whole` is false if the recipe is only a piece of a generated input.
        """
        retries = 0
        while is_whole or not self._is_late():
            data = self._write(recipe)
            if self._would_hang(data):
                return self._examine_halves(recipe)
            reply = self._ask(data, self.timeout)
            if is_whole and reply.outcome == "skipped":
                self.skipped += 1
            is_whole = False
            symptoms = judge(self.cls, self.format, data, reply)
            for symptom in symptoms:
                if symptom.field in self._ignored_fields:
                    self._ignored_fields[symptom.field].inputs.add(self.tried)
            symptoms = self._without_ignored_fields(symptoms)
            if not symptoms:
                return
            worst = symptoms[0]
            if worst.kind == HANG:
                self._hangs += 1
            is_known = self._whole_input_causes(worst) or self._known_bad_parts(recipe, worst.kind)
            if not is_known and not self._find_cause(recipe, worst):
                return
            if causes := self._whole_input_causes(worst):
                causes[0].inputs.add(self.tried)
                return self._examine_halves(recipe)
            self._count(recipe, symptoms)
            is_now_ignored = worst.field in self._ignored_fields
            if not is_now_ignored and not self._known_bad_parts(recipe, worst.kind):
                # Shrinking found a different fault from the one in this input. That fault is now
                # known and shrinking will avoid it, so try the same input again.
                retries += 1
            recipe = self._without_bad_parts(recipe, worst.kind)
            if retries >= _MAX_RETRIES or not (recipe.parts or is_now_ignored):
                return

    def _examine_halves(self, recipe: Recipe) -> None:
        """Run each half of the parts of an input that is too long, to look for other faults."""
        middle = len(recipe.parts) // 2
        if middle:
            for parts in (recipe.parts[:middle], recipe.parts[middle:]):
                self._examine(recipe._replace(parts=parts), is_whole=False)

    def _count(self, recipe: Recipe, symptoms: list[Symptom]) -> None:
        """Count the input for each known cause that accounts for its worst symptom."""
        changed = {symptom.field for symptom in symptoms}
        for cause in self._causes:
            is_shown = cause.symptom.field in changed or not cause.fields
            if (
                cause.symptom.kind == symptoms[0].kind
                and is_shown
                and cause.parts_to_remove(recipe.parts)
            ):
                cause.inputs.add(self.tried)

    def _known_bad_parts(self, recipe: Recipe, kind: str) -> list[RecipePart]:
        """Return the parts of an input that are known to cause failures of one kind."""
        causes = (cause for cause in self._causes if cause.symptom.kind == kind)
        return [part for cause in causes for part in cause.parts_to_remove(recipe.parts)]

    def _without_bad_parts(self, recipe: Recipe, kind: str) -> Recipe:
        """Return the recipe without the parts that are known to cause failures of one kind.

        If such a part is a list of equal values, such as [1, 1, 1], it is replaced by [1, 2, 3], so
        that a list of that length is still tested. If [1, 2, 3] is known to fail too, the part is
        removed.
        """
        # Parts are told apart by identity, since 0.0 equals -0.0.
        bad_parts = set(map(id, self._known_bad_parts(recipe, kind)))
        parts = []
        for part in recipe.parts:
            if id(part) not in bad_parts:
                parts.append(part)
            elif isinstance(part, Leaf):
                ascending = part.ascending()
                if ascending != part and not self._known_bad_parts(Recipe([ascending]), kind):
                    parts.append(ascending)
        return recipe._replace(parts=parts)

    def _whole_input_causes(self, symptom: Symptom) -> list[Cause]:
        """Return the known causes of a symptom that concern the input as a whole.

        An example is a target that fails on every input over a certain length.
        """
        return [
            cause
            for cause in self._causes
            if cause.whole_input and cause.whole_input.explains(symptom)
        ]

    def _would_hang(self, data: bytes) -> bool:
        """Whether an input is known to hang as a whole, for example because of its length."""
        return bool(self._whole_input_causes(Symptom(HANG, None, "", data)))

    def _find_cause(self, recipe: Recipe, symptom: Symptom) -> bool:
        """Shrink a failing input, and record the cause of the failure.

        Return whether testing of this input can go on. That is so if the cause names parts to
        remove, is a limit on the whole input, or changes a field that will be ignored from now on.
        """
        # While shrinking a hang, save time: wait only about five times as long as an average reply.
        timeout = self.timeout
        if symptom.kind == HANG and self._replies:
            timeout = min(5 * self._seconds / self._replies + 0.1, timeout)

        def send(data: bytes) -> list[Symptom] | None:
            if self._is_late() or self._would_hang(data):
                return None
            # A large input may be slow without hanging, so it gets more time.
            reply = self._ask(data, min(timeout * (1 + len(data) / 4096), self.timeout))
            symptoms = self._without_ignored_fields(judge(self.cls, self.format, data, reply))
            if reply.outcome == "skipped" or any(map(self._whole_input_causes, symptoms)):
                return None
            return symptoms

        shrinker = Shrinker(
            recipe,
            symptom,
            self._write,
            send,
            lambda each: bool(self._known_bad_parts(each, symptom.kind)),
        )
        cause = self._shrink_to_cause(shrinker)
        if self._is_late():
            cause = Cause(shrinker.symptom, [UNFINISHED])
        else:
            data = cause.symptom.data
            again = judge(self.cls, self.format, data, self._ask(data, self.timeout))
            if all(each.kind != cause.symptom.kind for each in again):
                cause = Cause(symptom, [UNREPEATABLE])
        self._causes.append(cause)
        cause.inputs.add(self.tried)
        if cause.needs_no_value:
            self._ignored_fields[cause.symptom.field] = cause
        return bool(
            cause.needs_no_value
            or cause.whole_input
            or cause.parts_to_remove(shrinker.recipe.parts)
        )

    def _shrink_to_cause(self, shrinker: Shrinker) -> Cause:
        """Shrink the shrinker's input, and return the cause of its failure."""
        if not shrinker.recipe.parts:
            return self._cause_without_parts(shrinker)
        shrinker.drop_parts()
        if fault := input_length_fault(shrinker):
            fault = output_length_fault(shrinker) or fault
            return Cause(fault.symptom, [], whole_input=fault)
        shrinker.join_elements()
        shrinker.try_other_seeds()
        shrinker.simplify_leaves(self._routes)
        found = conditions(shrinker, self.format, self._routes)
        if fault := output_length_fault(shrinker):
            return Cause(fault.symptom, [], whole_input=fault)
        return Cause(shrinker.symptom, found, shrinker.recipe.parts)

    def _cause_without_parts(self, shrinker: Shrinker) -> Cause:
        """Return the cause for a target that fails on the simplest valid input."""
        symptom = shrinker.symptom
        if symptom.field:
            return Cause(symptom, [])
        others = (Recipe([plain_leaf(route)]) for route in islice(self._routes.values(), 2))
        if all(map(shrinker.fails, others)):
            return Cause(symptom, [ALWAYS])
        return Cause(symptom, [], whole_input=empty_input_fault(symptom))

    def _write(self, recipe: Recipe) -> bytes:
        return recipe.data(self.cls, self.format)

    def _ask(self, data: bytes, timeout: float) -> Reply:
        """Send an input, and time the reply. Raise if the very first input is refused."""
        began = time.monotonic()
        reply = self.target(data, timeout)
        if reply.outcome != "hung":
            self._replies += 1
            self._seconds += time.monotonic() - began
        if not self.tried and reply.outcome == "refused":
            raise broken_harness(reply)
        return reply

    def _without_ignored_fields(self, symptoms: list[Symptom]) -> list[Symptom]:
        return [symptom for symptom in symptoms if symptom.field not in self._ignored_fields]

    def _is_late(self) -> bool:
        return time.monotonic() >= self._deadline
