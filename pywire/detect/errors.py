"""The errors of a file that is not what it was taken for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from pywire.errors import DecodeError, WrongFileError

Step: TypeAlias = Literal[
    "format",
    "framing",
    "no framing",
    "records",
    "convert",
    "type",
    "force",
    "force type",
    "schema",
    "raw",
]


class Advice(NamedTuple):
    """One way to go on, such as the step `framing` with the value `grpc`."""

    step: Step
    value: str = ""


class AdvisedError(DecodeError):
    """An error with advice, which reads differently on the command line and in a program."""

    def __init__(self, reason: str, advice: Iterable[Advice] = (), offset: int = 0) -> None:
        super().__init__(reason, offset)
        self.advice = list(advice)

    def advise(self, wording: Mapping[Step, str]) -> None:
        """Add to the reason each piece of advice that `wording` has a template for."""
        ways = [wording[step].format(value) for step, value in self.advice if step in wording]
        if ways:
            self.reason += "; " + ", or ".join(ways)
        self.advice = []


class MisfitError(AdvisedError):
    """Bytes that do decode as a type, but would lose or misread a value on the way."""


class OtherContentError(AdvisedError, WrongFileError):
    """A file that as a whole seems to be something else."""


class UndetectedTypeError(OtherContentError):
    """Data that fits no candidate, or several equally."""
