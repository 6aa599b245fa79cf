"""Recognises faults of a whole input: it is too long, its output is cut short, or it is empty."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pywire.fuzz.cases import Recipe
from pywire.fuzz.causes.judging import CHANGED, CRASH, HANG, KINDS, Symptom
from pywire.fuzz.causes.ranges import last_failing
from pywire.fuzz.causes.shrinking import Shrinker

_SHORT = 16
"""No target is expected to have a length limit below this many bytes."""

_LONG_OUTPUT = 48
"""Outputs of equal length suggest a length limit only if they have more than this many bytes.

Shorter outputs can have equal lengths for another reason: the target mishandles a single value.
"""

_MIN_CUT_OUTPUTS = 3


class WholeInputFault(NamedTuple):
    """A fault that depends on the whole input or output, such as a limit on its length.

    `symptom` is an example of the fault. The function `explains` tells whether another symptom
    has the same cause.
    """

    description: str
    symptom: Symptom
    explains: Callable[[Symptom], bool]


def input_length_fault(shrinker: Shrinker) -> WholeInputFault | None:
    """Return a fault if the target has a limit on the length of an input, or else `None`.

    There is a limit if an input of the same length that holds only padding fails too. A target that
    reads only the start of its input may refuse, change or accept the input, depending on where the
    cut falls. So all kinds of failure other than a crash or a hang count as the same here.
    """
    kind, length = shrinker.symptom.kind, len(shrinker.symptom.data)
    if length <= _SHORT:
        return None
    kinds = {kind} if kind in (CRASH, HANG) else {*KINDS} - {CRASH, HANG}

    def symptoms(size: int) -> list[Symptom]:
        return [
            each for each in shrinker.symptoms(Recipe([], length=size)) or () if each.kind in kinds
        ]

    if not symptoms(length):
        return None
    # A kind of failure that a short input gives too is not caused by length. Removing it from
    # `kinds` also removes it from the later results of `symptoms`, so `length` is checked again.
    kinds -= {each.kind for each in symptoms(_SHORT)}
    if kind not in kinds or not symptoms(length):
        return None
    shortest = last_failing(length, _SHORT, lambda size: bool(symptoms(size)))
    return WholeInputFault(
        f"the input is over {shortest - 1:,} bytes",
        symptoms(shortest)[0],
        lambda symptom: symptom.kind in kinds and len(symptom.data) >= shortest,
    )


def empty_input_fault(symptom: Symptom) -> WholeInputFault:
    """Return the fault of a target that fails on an empty message, which is the symptom's input."""
    return WholeInputFault(
        "the message is empty",
        symptom,
        lambda other: other.kind == symptom.kind and other.data == symptom.data,
    )


def output_length_fault(shrinker: Shrinker) -> WholeInputFault | None:
    """Return a fault if inputs of several lengths all gave outputs that are cut at one length."""
    cut = [each for each in shrinker.failures if each.kind == CHANGED and each.field is None]
    lengths = {len(each.output or b"") for each in cut}
    if len(lengths) != 1 or len({len(each.data) for each in cut}) < _MIN_CUT_OUTPUTS:
        return None
    (length,) = lengths
    if length <= _LONG_OUTPUT:
        return None
    return WholeInputFault(
        f"the output is cut at {length:,} bytes",
        min(cut, key=lambda symptom: len(symptom.data)),
        lambda symptom: symptom.output is not None and len(symptom.output) == length,
    )
