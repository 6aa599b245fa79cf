"""Judges a target's reply: pywire decodes both the input and the output, and compares them."""

from __future__ import annotations

from typing import NamedTuple

from pywire.compare.changes import diff
from pywire.compare.report import change_line
from pywire.errors import DecodeError, ParseError
from pywire.fuzz.formats.input_formats import InputFormat
from pywire.fuzz.targets.replies import Reply
from pywire.model.editing import drop_unknown
from pywire.model.fields import Field
from pywire.model.message import Message

KINDS = CRASH, HANG, CHANGED, REFUSED, ACCEPTED, LOST_UNKNOWN = (
    "crash",
    "hang",
    "changed content",
    "refused valid input",
    "accepted invalid input",
    "lost unknown fields",
)
"""The kinds of failure, the worst first."""

_MAX_EVIDENCE_LENGTH = 200


class Symptom(NamedTuple):
    """One thing that is wrong with a reply."""

    kind: str
    field: Field | None
    """For changed content, the field that changed."""
    evidence: str
    data: bytes
    output: bytes | None = None


def judge(cls: type[Message], format: InputFormat, data: bytes, reply: Reply) -> list[Symptom]:
    """Return a symptom for each thing that is wrong with a reply, the worst first."""
    if reply.outcome == "skipped":
        return []
    if reply.outcome in ("crashed", "hung"):
        kind = CRASH if reply.outcome == "crashed" else HANG
        return [Symptom(kind, None, _failure_description(reply), data)]
    try:
        sent = format.read(cls, data)
    except (DecodeError, ParseError) as error:
        accepted = Symptom(ACCEPTED, None, _first_line(error), data, reply.output)
        return [accepted] if reply.outcome == "answered" else []
    if reply.outcome == "refused":
        return [Symptom(REFUSED, None, _failure_description(reply), data)]
    if reply.output == data:
        return []
    try:
        returned = format.read(cls, reply.output)
    except (DecodeError, ParseError) as error:
        evidence = f"its output is not a valid message: {_first_line(error)}"
        return [Symptom(CHANGED, None, evidence, data, reply.output)]
    if sent == returned:
        return []
    return [Symptom(*each, data, reply.output) for each in _differences(sent, returned)]


def _differences(sent: Message, returned: Message) -> list[tuple[str, Field | None, str]]:
    """Return the kind, field and evidence of each difference between two unequal messages.

    Unknown fields, which are fields that the schema lacks, count as one difference in all.
    """
    in_unknown = [change for change in diff(sent, returned) if change.steps[-1][0] is None]
    drop_unknown(sent)
    drop_unknown(returned)
    found = [(CHANGED, each.steps[-1][0], change_line(each)) for each in diff(sent, returned)]
    # `diff` ignores the order of some lists, so it may find no change between unequal messages.
    if not found and sent != returned:
        found.append((CHANGED, None, "the elements of a list changed order"))
    if in_unknown:
        change = in_unknown[0]
        was_added = change.old is None
        found.append((CHANGED if was_added else LOST_UNKNOWN, None, change_line(change)))
    return found or [(LOST_UNKNOWN, None, "the unknown fields differ")]


def _failure_description(reply: Reply) -> str:
    """Return how the target failed, with the line of standard error that most likely says why.

    That is the last line that has "error:" in it, or else the very last line.
    """
    description = _first_line(reply.description)
    lines = reply.errors.splitlines()
    if not lines:
        return description
    candidates = [line for line in lines if "error:" in line.lower()] or lines
    return f"{description}: {_first_line(candidates[-1])}"


def _first_line(text: object) -> str:
    return str(text).strip().partition("\n")[0][:_MAX_EVIDENCE_LENGTH]
