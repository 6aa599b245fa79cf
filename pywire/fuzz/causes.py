"""Telling findings apart by their causes.

A cause is read from the parts that are left in a shrunk input. If a flaw or a trick is left, that
is the cause, whichever field shows it. If not, it is the field and what is peculiar in its value.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

from pywire.fuzz.cases import Part
from pywire.fuzz.flaws import Flaw
from pywire.fuzz.formats import Format
from pywire.fuzz.judging import ACCEPTED, CHANGED, KINDS, LOST_UNKNOWN, Symptom
from pywire.fuzz.leaves import Leaf, key_type
from pywire.fuzz.values import peculiarity
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.scalars import Float, Integer
from pywire.model.schema import full_name

_LONG_INPUT = 48
"""More bytes than it takes to show a fault in one value."""

_MOST_ALIKE = 3
"""If more fields than this fail in the same way, the fault lies in their type and not in each."""


@dataclass(frozen=True)
class Finding:
    """One fault of an implementation."""

    kind: str
    detail: str
    """The cause and the evidence, in one line."""
    data: bytes | str
    """The smallest input that was found to show it."""
    output: bytes | str | None = None
    reason: str = ""
    """What all the inputs that show it have in common."""
    fields: tuple[str, ...] = ()
    """The full names of the fields that show it, if it depends on the field."""
    count: int = 1
    """How many inputs failed in this way and contained its cause."""
    id: str = ""
    """A short name for the kind and cause, the same under any seed, and safe as a file name."""


class Trait(NamedTuple):
    """Something about a part of an input, in words that follow the field's name if there is one."""

    field: Field | None
    words: str


_EXISTS = "holds a message"
_UNREPEATABLE = Trait(None, "it does not happen every time")


def traits(part: Part, format: Format) -> list[Trait]:
    """What a part has that an implementation may trip over, the most specific last."""
    if not isinstance(part, Leaf):
        return [Trait(None, part.reason if isinstance(part, Flaw) else format.tricks[part])]
    found = [Trait(part.field, "is set" if part.field.scalar else _EXISTS)]
    for field, key in part.path:
        if field.entry and (words := peculiarity(key_type(field), key)):
            found.append(Trait(field, f"has a key with {words}"))
    if part.field.scalar and (words := peculiarity(part.field.scalar, part.value)):
        found.append(Trait(part.field, f"holds {words}"))
    return found


def _decisive_traits(parts: list[Part], format: Format) -> list[Trait]:
    decisive = [part for part in parts if not isinstance(part, Leaf)] or parts
    return [traits(part, format)[-1] for part in decisive]


class Cause:
    """What is known of one fault while a trial runs."""

    def __init__(self, symptom: Symptom, parts: list[Part] | None, format: Format) -> None:
        """`parts` are those of the shrunk input, or `None` if the failure could not be repeated."""
        self.symptom = symptom
        self.format = format
        self.inputs: set[int] = set()
        """The indices of the inputs that showed it."""
        self.flaw = next((part for part in parts or () if isinstance(part, Flaw)), None)
        self.traits = [_UNREPEATABLE] if parts is None else _decisive_traits(parts, format)
        self.is_pervasive = symptom.field is not None and (
            not self.traits or (len(self.traits) == 1 and self.traits[0].words == _EXISTS)
        )
        """Whether a message that merely exists comes back changed. No part can then be taken away
        to get past the fault, so its symptom has to be overlooked."""
        self.fields, self.reason = self._described()

    def _described(self) -> tuple[list[Field], str]:
        fields = list(dict.fromkeys(trait.field for trait in self.traits if trait.field))
        if self.is_pervasive and self.symptom.field and self.symptom.field not in fields:
            return [self.symptom.field], "changes though no value is set"
        if not self.traits:
            return [], "the message is empty"
        if not fields:
            return [], " and ".join(sorted(trait.words for trait in self.traits))
        if len(self.traits) == 1:
            return fields, self.traits[0].words
        return sorted(fields, key=_name), "come together" if fields[1:] else "has several values"

    @property
    def key(self) -> tuple[str, tuple[Field, ...], str]:
        """What tells this cause from others."""
        return self.symptom.kind, tuple(self.fields), self.reason

    def is_in(self, present: Counter[Trait]) -> bool:
        """Whether an input whose parts have these traits has a part to blame for this fault."""
        enough = (present[trait] >= self.traits.count(trait) for trait in self.traits)
        return not self.is_pervasive and all(enough)

    def finding(self) -> Finding:
        """The fault as users see it."""
        found = finding_of(self.symptom, self.format)
        names = tuple(map(_name, self.fields))
        words = str(self.flaw or f"{' and '.join(names[:3])} {self.reason}".lstrip())
        detail = words if found.kind == ACCEPTED else f"{words}: {found.detail}"
        found = replace(found, id=_id(found.kind, self.reason, *names), count=len(self.inputs))
        return replace(found, detail=detail, reason=self.reason, fields=names)


def finding_of(symptom: Symptom, format: Format) -> Finding:
    """A symptom as users see it, with nothing known of its cause."""
    output = None if symptom.output is None else format.native(symptom.output)
    found = Finding(symptom.kind, symptom.evidence, format.native(symptom.data), output)
    return replace(found, id=_id(symptom.kind, symptom.data.hex()))


def _id(kind: str, *cause: str) -> str:
    return f"{kind.split()[0]}-{sha256(repr(cause).encode()).hexdigest()[:10]}"


def findings(causes: Collection[Cause]) -> list[Finding]:
    """A finding for each cause, or for each group of like ones: the worst and commonest first."""
    groups: dict[tuple[str, ...], list[Cause]] = {}
    for cause in (cause for cause in causes if not _is_side_effect(cause, causes)):
        groups.setdefault((cause.symptom.kind, *_likeness(cause)), []).append(cause)
    found = []
    for alike in groups.values():
        found += [_merged(alike)] if len(alike) > _MOST_ALIKE else [c.finding() for c in alike]
    return sorted(found, key=lambda finding: (KINDS.index(finding.kind), -finding.count))


def _likeness(cause: Cause) -> tuple[str, ...]:
    """What causes have in common if they are likely to be one fault."""
    if _stays_long(cause):
        output = cause.symptom.output  # A buffer that is too small cuts each at the same length.
        return (cause.symptom.evidence if output is None else f"{len(output)} bytes",)
    return cause.reason, _family(cause.fields[0]) if len(cause.fields) == 1 else ""


def _stays_long(cause: Cause) -> bool:
    """Whether an input is long even when shrunk, and failed as a whole, as if for its length."""
    kind, field, _, data, output = cause.symptom
    return len(data) > _LONG_INPUT and (output is None or (kind == CHANGED and field is None))


def _is_side_effect(cause: Cause, causes: Collection[Cause]) -> bool:
    """Whether unknown fields are lost only under a trick that loses known ones too."""
    return cause.symptom.kind == LOST_UNKNOWN and any(
        other.symptom.kind == CHANGED and other.traits and {*other.traits} < {*cause.traits}
        for other in causes
    )


def _merged(alike: list[Cause]) -> Finding:
    smallest = min(alike, key=lambda cause: len(cause.symptom.data))
    fields = dict.fromkeys(field for cause in (smallest, *alike) for field in cause.fields)
    inputs = set().union(*(cause.inputs for cause in alike))
    merged = replace(smallest.finding(), fields=tuple(map(_name, fields)), count=len(inputs))
    if _stays_long(smallest):
        reason = "the input is long"
        return replace(
            merged, detail=f"{reason}: {smallest.symptom.evidence}", reason=reason, fields=()
        )
    return merged


def _family(field: Field) -> str:
    """A name shared by the types that an implementation is likely to handle with the same code."""
    scalar = field.scalar
    if isinstance(scalar, Integer):
        return "enum" if isinstance(scalar, EnumSchema) else f"int{scalar.bits}"
    return "float" if isinstance(scalar, Float) else scalar.name if scalar else "message"


def _name(field: Field) -> str:
    return f"{full_name(field.owner)}.{field.name}"
