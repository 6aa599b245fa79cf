"""Turns the causes of failures into findings, which are the results that users see.

Each fault gives one finding, however many inputs show the fault.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from pywire.fuzz.cases import RecipePart
from pywire.fuzz.causes.conditions import Condition, type_family
from pywire.fuzz.causes.judging import ACCEPTED, CHANGED, KINDS, LOST_UNKNOWN, Symptom
from pywire.fuzz.causes.whole_inputs import WholeInputFault
from pywire.fuzz.formats.flaws import Flaw
from pywire.fuzz.formats.input_formats import InputFormat
from pywire.model.fields import Field
from pywire.model.schema import full_name

# Every part of an input meets the first of these conditions, and no part meets the other two.
ALWAYS = Condition(None, "even the simplest messages fail", lambda parts: parts)
UNFINISHED = Condition(None, "time ran out before the cause was found", lambda parts: [])
UNREPEATABLE = Condition(None, "the same input fails only some of the time", lambda parts: [])

_MAX_FIELDS_IN_AN_ID = 3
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

    `parts` are the parts of the shrunk input that shows the fault. For a fault such as a limit on
    the input's length, `whole_input` takes the place of the conditions.
    """

    def __init__(
        self,
        symptom: Symptom,
        conditions: Sequence[Condition],
        parts: Sequence[RecipePart] = (),
        whole_input: WholeInputFault | None = None,
    ) -> None:
        self.symptom = symptom
        self.conditions = conditions
        self.whole_input = whole_input
        self.inputs: set[int] = set()
        """The indices of the inputs that showed the fault."""
        self.flaw = next((part for part in parts if isinstance(part, Flaw)), None)
        self.names_only_a_field = len(conditions) == 1 and conditions[0].is_any_value
        """Whether the only condition is that one field is set, to any value."""
        self.needs_no_value = symptom.field is not None and self._sets_no_value(parts)
        """Whether a field comes back changed even though the input sets no value in its message.

        Removing parts of an input cannot avoid such a fault, so the trial ignores later changes to
        that field.
        """
        self.fields, self.reason = self._fields_and_reason()

    def _sets_no_value(self, parts: Sequence[RecipePart]) -> bool:
        """Whether the fault shows with an empty message, or whenever one sub-message is present."""
        if self.names_only_a_field:
            field = self.conditions[0].field
            return field is not None and field.scalar is None
        return not (parts or self.conditions or self.whole_input)

    def _fields_and_reason(self) -> tuple[list[Field], str]:
        if self.whole_input:
            return [], self.whole_input.description
        fields = sorted({each.field for each in self.conditions if each.field}, key=_name)
        if self.needs_no_value and self.symptom.field and self.symptom.field not in fields:
            return [self.symptom.field], "is changed even when the input does not set it"
        if len(self.conditions) == 1:
            return fields, self.conditions[0].description
        clauses = {
            f"{_name(each.field)} {each.description}" if each.field else each.description
            for each in self.conditions
        }
        return fields, " and ".join(sorted(clauses))

    def parts_to_remove(self, parts: list[RecipePart]) -> Sequence[RecipePart]:
        """Return the parts to remove from an input to avoid this fault.

        The list is empty unless the input meets all of the fault's conditions.
        """
        if self.needs_no_value or not self.conditions:
            return []
        matches = [condition.matching_parts(parts) for condition in self.conditions]
        return matches[0] if all(matches) else []

    def detail(self) -> str:
        """Return the cause and the evidence, in one line."""
        words = self.reason
        if self.flaw:
            words = str(self.flaw._replace(reason=self.reason))
        elif self.fields and len(self.conditions) <= 1:
            words = f"{_name(self.fields[0])} {self.reason}"
        return words if self.symptom.kind == ACCEPTED else f"{words}: {self.symptom.evidence}"


def finding_of(symptom: Symptom, format: InputFormat) -> Finding:
    """Return a finding for a symptom whose cause is unknown. The id is made from the input."""
    output = None if symptom.output is None else format.bytes_or_text(symptom.output)
    found = Finding(symptom.kind, symptom.evidence, format.bytes_or_text(symptom.data), output)
    return replace(found, id=_id(symptom.kind, symptom.data.hex()))


def _id(kind: str, *cause: str) -> str:
    """Return a finding's id: the first word of its kind, and a hash of the words of its cause.

    Users commit ids in their `--known` files. Rewording a cause changes its id, and a finding that
    they accepted then fails their runs as new. So treat these as a stored format: the descriptions
    of conditions, value classes, variations and flaws, and the keys that group them.
    tests/fuzz/test_ids.py pins some of them.
    """
    return f"{kind.split()[0]}-{sha256(repr(cause).encode()).hexdigest()[:10]}"


def findings(causes: Collection[Cause], format: InputFormat) -> list[Finding]:
    """Return a finding for each cause, or for each group of causes that seem to be one fault.

    The worst kind comes first and, within a kind, the finding that the most inputs showed.
    """
    by_key: dict[tuple[str, ...], dict[tuple[Field, ...], list[Cause]]] = {}
    for cause in causes:
        if not _is_redundant(cause, causes):
            by_fields = by_key.setdefault((cause.symptom.kind, *_group_key(cause)), {})
            by_fields.setdefault(tuple(cause.fields), []).append(cause)
    found = []
    for group_key, by_fields in by_key.items():
        alike = [cause for same in by_fields.values() for cause in same]
        if len(by_fields) > _MAX_FIELDS_IN_AN_ID:
            found.append(replace(_merged(alike, format), id=_id(*group_key)))
        elif alike[0].names_only_a_field or alike[0].needs_no_value:
            # These causes name only a field, and no value. That is too little to show that two
            # fields have the same fault, so each field gets its own finding.
            found += [_merged(same, format) for same in by_fields.values()]
        else:
            found.append(_merged(alike, format))
    return sorted(found, key=lambda finding: (KINDS.index(finding.kind), -finding.count))


def _group_key(cause: Cause) -> tuple[str, ...]:
    """Return a key for grouping causes. Causes with equal keys are likely to be one fault."""
    if len(cause.conditions) == 1 and cause.conditions[0].group_key:
        return cause.conditions[0].group_key
    family = type_family(cause.fields[0].scalar) if len(cause.fields) == 1 else ""
    return cause.reason, family


def _is_redundant(cause: Cause, causes: Collection[Cause]) -> bool:
    """Whether another cause gives the same kind of failure with only some of this one's conditions.

    This cause then adds nothing, and is not reported. If this cause loses unknown fields (fields
    that the schema lacks), the other cause may also be of the kind "changed content".
    """
    kinds = {cause.symptom.kind}
    if cause.symptom.kind == LOST_UNKNOWN:
        kinds.add(CHANGED)
    own = {(each.field, each.description) for each in cause.conditions}
    for other in causes:
        others = {(each.field, each.description) for each in other.conditions}
        if other.symptom.kind in kinds and others and others < own:
            return True
    return False


def _merged(alike: list[Cause], format: InputFormat) -> Finding:
    """Return one finding for several causes. Its input is the smallest of their inputs."""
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
