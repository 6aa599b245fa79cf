"""Turns the causes of failures into findings, which are the results that users see.

Each fault gives one finding, however many inputs show the fault.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from pywire.fuzz.cases import Part
from pywire.fuzz.causes.conditions import EXISTS, IS_SET, Condition, family
from pywire.fuzz.formats.flaws import Flaw
from pywire.fuzz.formats.input_formats import Format
from pywire.fuzz.causes.judging import ACCEPTED, CHANGED, KINDS, LOST_UNKNOWN, Symptom
from pywire.fuzz.causes.whole_inputs import Limit
from pywire.model.fields import Field
from pywire.model.schema import full_name

ALWAYS = Condition(None, "even the plainest messages fail", list)
UNFINISHED = Condition(None, "time ran out before the cause was found", lambda parts: [])
UNREPEATABLE = Condition(None, "it does not happen every time", lambda parts: [])

_MOST_ALIKE = 3
"""If more fields than this fail in the same way, the fault is taken to lie in the fields' type.

The fields then share one finding, whose id does not depend on their names.
"""


@dataclass(frozen=True)
class Finding:
    """One fault of an implementation."""

    kind: str
    detail: str
    """The cause and the evidence, in one line."""
    data: bytes | str
    """The smallest input that was found to show the fault."""
    output: bytes | str | None = None
    reason: str = ""
    """The cause in words, such as "holds a negative number"."""
    fields: tuple[str, ...] = ()
    """The full names of the fields that show the fault. Empty if the field does not matter."""
    count: int = 1
    """How many inputs contained the cause and failed in this way."""
    id: str = ""
    """A short name for the kind and cause, the same under any seed, and safe as a file name."""


class Cause:
    """One fault that a trial has found: its symptom, and the conditions that bring it about.

    `parts` are the parts of the shrunk input that shows the fault.
    """

    def __init__(
        self,
        symptom: Symptom,
        conditions: Sequence[Condition],
        parts: Sequence[Part] = (),
        limit: Limit | None = None,
    ) -> None:
        self.symptom = symptom
        self.conditions = conditions
        self.limit = limit
        self.inputs: set[int] = set()
        """The indices of the inputs that showed the fault."""
        self.flaw = next((part for part in parts if isinstance(part, Flaw)), None)
        is_bare = [each.words for each in conditions] == [EXISTS]
        needs_no_value = not limit and (is_bare or not (parts or conditions))
        self.is_pervasive = symptom.field is not None and needs_no_value
        """Whether a field comes back changed even though the input sets no value in its message.

        Removing parts of an input cannot avoid such a fault, so the trial ignores later changes to
        that field.
        """
        self.fields, self.reason = self._described()

    def _described(self) -> tuple[list[Field], str]:
        fields = sorted({each.field for each in self.conditions if each.field}, key=_name)
        if self.limit:
            return [], self.limit.words
        if self.is_pervasive and self.symptom.field and self.symptom.field not in fields:
            return [self.symptom.field], "changes though no value is set"
        if len(self.conditions) == 1:
            return fields, self.conditions[0].words
        clauses = {f"{_name(c.field)} {c.words}" if c.field else c.words for c in self.conditions}
        return fields, " and ".join(sorted(clauses))

    def blame(self, parts: list[Part]) -> list[Part]:
        """Return the parts to remove from an input to avoid this fault.

        The list is empty unless the input meets all of the fault's conditions.
        """
        blamed = [condition.blame(parts) for condition in self.conditions]
        return blamed[0] if blamed and all(blamed) and not self.is_pervasive else []

    def detail(self) -> str:
        """The cause and the evidence, in one line."""
        words = self.reason
        if self.flaw:
            words = str(self.flaw._replace(reason=self.reason))
        elif self.fields and len(self.conditions) <= 1:
            words = f"{_name(self.fields[0])} {self.reason}"
        return words if self.symptom.kind == ACCEPTED else f"{words}: {self.symptom.evidence}"


def finding_of(symptom: Symptom, format: Format) -> Finding:
    """Return a finding for a symptom whose cause is unknown. The id is made from the input."""
    output = None if symptom.output is None else format.native(symptom.output)
    found = Finding(symptom.kind, symptom.evidence, format.native(symptom.data), output)
    return replace(found, id=_id(symptom.kind, symptom.data.hex()))


def _id(kind: str, *cause: str) -> str:
    return f"{kind.split()[0]}-{sha256(repr(cause).encode()).hexdigest()[:10]}"


def findings(causes: Collection[Cause], format: Format) -> list[Finding]:
    """Return a finding for each cause, or for each group of causes that seem to be one fault.

    The worst kind comes first and, within a kind, the finding that the most inputs showed.
    """
    groups: dict[tuple[str, ...], dict[tuple[Field, ...], list[Cause]]] = {}
    for cause in (cause for cause in causes if not _is_side_effect(cause, causes)):
        by_fields = groups.setdefault((cause.symptom.kind, *_likeness(cause)), {})
        by_fields.setdefault(tuple(cause.fields), []).append(cause)
    found = []
    for likeness, by_fields in groups.items():
        alike = [cause for same in by_fields.values() for cause in same]
        if len(by_fields) > _MOST_ALIKE:
            found.append(replace(_merged(alike, format), id=_id(*likeness)))
        elif alike[0].reason in (IS_SET, EXISTS) or alike[0].is_pervasive:
            # These causes name only a field, and no value. That is too little to show that two
            # fields have the same fault, so each field gets its own finding.
            found += [_merged(same, format) for same in by_fields.values()]
        else:
            found.append(_merged(alike, format))
    return sorted(found, key=lambda finding: (KINDS.index(finding.kind), -finding.count))


def _likeness(cause: Cause) -> tuple[str, ...]:
    """Return a key for grouping causes. Causes with equal keys are likely to be one fault."""
    if len(cause.conditions) == 1 and cause.conditions[0].likeness:
        return cause.conditions[0].likeness
    return cause.reason, family(cause.fields[0].scalar) if len(cause.fields) == 1 else ""


def _is_side_effect(cause: Cause, causes: Collection[Cause]) -> bool:
    """Whether another cause gives the same kind of failure with only some of this one's conditions.

    This cause then adds nothing, and is not reported. If this cause loses unknown fields (fields
    that the schema lacks), the other cause may also be of the kind "changed content".
    """
    kinds = (
        {cause.symptom.kind, CHANGED}
        if cause.symptom.kind == LOST_UNKNOWN
        else {cause.symptom.kind}
    )
    own = {(each.field, each.words) for each in cause.conditions}
    return len(own) > 1 and any(
        other.symptom.kind in kinds
        and set() < {(each.field, each.words) for each in other.conditions} < own
        for other in causes
    )


def _merged(alike: list[Cause], format: Format) -> Finding:
    smallest = min(alike, key=lambda cause: (len(cause.symptom.data), cause.symptom.data))
    names = sorted({_name(field) for cause in alike for field in cause.fields})
    return replace(
        finding_of(smallest.symptom, format),
        detail=smallest.detail(),
        reason=smallest.reason,
        fields=tuple(dict.fromkeys([*map(_name, smallest.fields), *names])),
        count=len(set().union(*(cause.inputs for cause in alike))),
        id=_id(smallest.symptom.kind, *names, *sorted({cause.reason for cause in alike})),
    )


def _name(field: Field) -> str:
    return f"{full_name(field.owner)}.{field.name}"
