"""Defines `Report`, the result of a run, and the lines that describe a report to the user."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import Literal

from pywire.errors import counted
from pywire.fuzz.causes.findings import Finding
from pywire.fuzz.formats.input_formats import bytes_of
from pywire.fuzz.saved import json_value

_LONGEST_HEX = 4000
"""The most hex digits to put in a command. On Windows, a command has at most 8,191 characters."""


class Report(list[Finding]):
    """A list of the new findings of a run, the worst first.

    The attributes hold the known findings, the counts of inputs, and how the run ended.
    """

    def __init__(self, format: str, seed: int | None) -> None:
        super().__init__()
        self.format = format
        self.seed = seed
        """`None` if saved inputs were replayed."""
        self.known: list[Finding] = []
        """The findings that are not in the list, because the user gave their ids as known."""
        self.gone: list[str] = []
        """The known ids that the run did not find."""
        self.files: dict[Finding, str] = {}
        """The file that a finding's input was saved to, or read from."""
        self.tried = 0
        self.skipped = 0
        """How many inputs a `--conformance` command answered with "skipped"."""
        self.left_out = 0
        """How many files were not replayed, because they have another format."""
        self.ending: Literal["finished", "hanging", "interrupted"] = "finished"

    def summary(self) -> str:
        """Return one line that says what was found, and in how many inputs."""
        noun = "new finding" if self.known or self.gone else "finding"
        text = counted(len(self), noun) if self else f"no {noun}s"
        if self.seed is None and self.tried == 1:
            text += " in that input"
        else:
            text += f" in {counted(self.tried, 'input')}"
        if self.ending == "interrupted":
            text += ", until interrupted"
        elif self.seed is not None:
            text += f", with seed {self.seed}"
        if self.known:
            text += f"; {len(self.known)} known"
        if self.skipped:
            text += f"; {self.skipped} skipped by the command"
        if self.ending == "hanging":
            text += "; the run ended early, because too many inputs caused a hang"
        return text

    def notes(self) -> Iterator[str]:
        """Yield warnings for the user that do not make the run fail."""
        for id in self.gone:
            yield f"the known finding {id} was not found in this run, so it may have been fixed"
        if self.left_out:
            yield f"left out {counted(self.left_out, 'file')} whose format is not {self.format}"

    def row(self, finding: Finding) -> dict[str, object]:
        """Return a finding as a dict for `--json`. `--known` reads a list of such dicts back."""
        values = {name: json_value(value) for name, value in dataclasses.asdict(finding).items()}
        is_known = finding in self.known
        return {"id": finding.id, **values, "known": is_known, "file": self.files.get(finding)}

    def replay_arguments(self, finding: Finding) -> list[str]:
        """Return the options of `pywire fuzz` that show a finding again.

        A short input is given in hex. A long input is given as its saved file or, if it was not
        saved, as the seed of the run.
        """
        words = [] if self.format == "binary" else ["--format", self.format]
        in_hex = bytes_of(finding.data).hex()
        if len(in_hex) > _LONGEST_HEX and finding in self.files:
            return [*words, "--replay", self.files[finding]]
        if len(in_hex) > _LONGEST_HEX and self.seed is not None:
            return [*words, "--seed", str(self.seed), "--examples", str(self.tried + 1)]
        return [*words, "--replay", in_hex]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `report` has the findings so far."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report
