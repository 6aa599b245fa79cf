"""Runs the fuzzer on a function or a command: checks the options, and reports the findings."""

from __future__ import annotations

import logging
import math
import os
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any

from pywire.errors import PywireError, printable, shown
from pywire.files.paths import FilePath
from pywire.fuzz import saved
from pywire.fuzz.cases import cases
from pywire.fuzz.causes.findings import Finding
from pywire.fuzz.causes.judging import KINDS
from pywire.fuzz.formats.input_formats import format_named
from pywire.fuzz.google_classes import pywire_class
from pywire.fuzz.reports import Interrupted, Report
from pywire.fuzz.saved import GivenInput, Known, SavedInput, json_value
from pywire.fuzz.targets.commands import command_target
from pywire.fuzz.targets.functions import Refusals, RoundTrip, function_target
from pywire.fuzz.targets.replies import Target
from pywire.fuzz.trial import Trial

DEFAULT_TIMEOUT = 5

_EXAMPLES = 1000
_EXAMPLES_WITH_A_PROCESS_EACH = 200
_SECONDS_TO_FINISH = 2


def check(
    cls: type[Any],
    function: RoundTrip,
    *,
    format: str | None = None,
    examples: int | None = None,
    seed: int = 0,
    max_time: float | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    refusals: Refusals = (Exception,),
    known: Known = (),
    inputs: GivenInput | Iterable[GivenInput] | None = None,
    save: FilePath | None = None,
) -> Report:
    """Test a function that returns its input re-encoded. Return its faults, the worst first.

    The input is bytes, or a `str` for the formats "json" and "text". The function refuses an input
    by raising one of `refusals`. Any other exception is a crash, and a call that takes longer than
    `timeout` seconds is a hang.

    The run ends after `examples` inputs or `max_time` seconds; with neither, after 1000 inputs.
    With `inputs`, only those files, folders or bytes are tried. The findings in `known` (a report,
    findings, ids, or a file that `--json` printed) are left out of the list. If `save` names a
    folder, the input of each finding is written there.
    """
    run = _FuzzRun(cls, format, examples, seed, max_time, timeout, known, inputs, save)
    report = run.test(function_target(function, run.format, refusals, run.timeout), _EXAMPLES)
    for note in report.notes():
        logging.getLogger("pywire.fuzz").warning("%s", printable(note))
    return report


def check_command(
    cls: type[Any],
    command: str,
    *,
    persistent: bool = False,
    conformance: bool = False,
    format: str | None = None,
    examples: int | None = None,
    seed: int = 0,
    max_time: float | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    known: Known = (),
    inputs: GivenInput | Iterable[GivenInput] | None = None,
    save: FilePath | None = None,
) -> Report:
    """Test a shell command, as `pywire fuzz` does, and return a list of its faults.

    By default the command is started once for each input. With `persistent`, one process answers
    all inputs. `conformance` says that the command is a program written for Google's conformance
    test runner, which also answers all inputs. The other keywords are those of `check`.
    """
    run = _FuzzRun(cls, format, examples, seed, max_time, timeout, known, inputs, save)
    target = command_target(command, run.cls, run.format, persistent, conformance)
    usual_examples = _EXAMPLES if persistent or conformance else _EXAMPLES_WITH_A_PROCESS_EACH
    return run.test(target, usual_examples)


def write_corpus(
    cls: type[Any],
    folder: FilePath,
    *,
    format: str | None = None,
    examples: int | None = None,
    seed: int = 0,
) -> int:
    """Write a run's inputs to files, as seeds for another fuzzer. Return the number of files."""
    chosen = format_named(format or "binary")
    count = _EXAMPLES_WITH_A_PROCESS_EACH if examples is None else examples
    for index, data in enumerate(cases(pywire_class(cls), count, seed, chosen.name)):
        saved.write_input(data, os.path.join(folder, f"seed-{index:04}{chosen.suffix}"))
    return count


class _FuzzRun:
    """One call of `check` or `check_command`, with its options.

    The options are checked, and the files that they name are read, before the target (the function
    or command under test) starts.
    """

    def __init__(
        self,
        cls: type[Any],
        format: str | None,
        examples: int | None,
        seed: int,
        max_time: float | None,
        timeout: float | None,
        known: Known,
        inputs: GivenInput | Iterable[GivenInput] | None,
        save: FilePath | None,
    ) -> None:
        if examples is not None and not (isinstance(examples, int) and examples >= 0):
            raise PywireError(f"expected examples to be a whole number, found {shown(examples)}")
        self.cls = pywire_class(cls)
        self.examples = examples
        self.seed = seed
        self.max_time = _seconds("max_time", max_time)
        self.timeout = _seconds("timeout", timeout) or math.inf
        if isinstance(known, Report):
            known = [*known, *known.known]
        self.known = saved.known_findings(known)
        self.save = save
        given = [] if inputs is None else saved.input_list(inputs)
        self.format = format_named(format or saved.format_of_inputs(given, known))
        self.inputs: list[SavedInput] = []
        self.left_out = 0
        if inputs is not None:
            self.inputs, self.left_out = saved.read_inputs(given, self.format, known)

    def test(self, target: AbstractContextManager[Target], usual_examples: int) -> Report:
        """Start the target, try the inputs, stop the target, and return the report.

        `usual_examples` is the number of inputs if the user gave neither a number nor a time.
        """
        report = Report(self.format.name, seed=None if self.inputs else self.seed)
        with target as ask:
            trial = Trial(self.cls, self.format, ask, self.timeout)
            try:
                if self.inputs:
                    self._replay(trial, report)
                else:
                    self._generate(trial, report, usual_examples)
            except KeyboardInterrupt as interrupt:
                report.ending = "interrupted"
                self._save(report, None)
                raise Interrupted(report) from interrupt
            self._save(report, trial)
        if not self.inputs and report.ending == "finished":
            found = {finding.id for finding in report.known}
            report.gone = [id for id in self.known if id not in found]
        return report

    def _generate(self, trial: Trial, report: Report, usual_examples: int) -> None:
        examples = self.examples
        if examples is None and self.max_time is None:
            examples = usual_examples
        deadline = time.monotonic() + (self.max_time or math.inf)
        # If time runs out before a failure is traced to its cause, the finding gets a different id,
        # and a known fault would count as new. So with known findings, tracing has no time limit.
        overtime = math.inf if self.known else _SECONDS_TO_FINISH
        try:
            trial.run(examples, self.seed, deadline, overtime)
        finally:
            report.tried, report.skipped = trial.tried, trial.skipped
            self._add(report, trial.findings())
        has_inputs_left = examples is None or trial.tried < examples
        if has_inputs_left and time.monotonic() < deadline:
            report.ending = "hanging"

    def _replay(self, trial: Trial, report: Report) -> None:
        report.left_out = self.left_out
        for each in self.inputs:
            findings = trial.replay(each.data)
            report.tried += 1
            if findings is None:
                report.skipped += 1
                continue
            findings = self._with_original_id(findings, each)
            self._add(report, findings)
            if each.file:
                report.files.update((finding, each.file) for finding in findings)

    def _with_original_id(self, findings: list[Finding], given: SavedInput) -> list[Finding]:
        """Return the findings of a replayed input, the worst first, with the original id restored.

        An id is made from a fault's cause, and a replay does not look for the cause. So if the
        input was saved for a finding and still gives the same kind of failure, the failure takes
        that finding's id, and milder failures are dropped. If the input also gives a worse kind of
        failure, that may be a second fault. It is returned too, unless one of the findings that the
        user passed as `known` is of that worse kind.
        """
        data_in_json = json_value(self.format.bytes_or_text(given.data))
        names = [id for id, data in self.known.items() if data == data_in_json]
        known_kinds = set(map(_kind_in, self.known))
        identified: list[Finding] = []
        for finding in findings:
            for name in (*names, given.name):
                if _kind_in(name) == _kind_in(finding.id):
                    worse = [each for each in identified if _kind_in(each.id) not in known_kinds]
                    return [*worse, replace(finding, id=name)]
            identified.append(finding)
        return identified

    def _add(self, report: Report, findings: list[Finding]) -> None:
        for finding in findings:
            if finding.id in self.known:
                report.known.append(finding)
            else:
                report.append(finding)
        report.sort(key=lambda finding: KINDS.index(finding.kind))

    def _save(self, report: Report, trial: Trial | None) -> None:
        """Save each finding's input, if the user asked for that.

        `trial` is used to check whether an existing file still shows the fault. After Ctrl-C
        `trial` is `None`, and that check is left out.
        """

        def shows(kind: str, data: bytes) -> bool:
            findings = trial.replay(data) if trial else None
            return any(each.kind == kind for each in findings or ())

        if self.save is not None:
            for finding in (*report, *report.known):
                shows_fault = partial(shows, finding.kind)
                report.files[finding] = saved.save_input(
                    finding, self.save, self.format, shows_fault
                )


def _kind_in(id: str) -> str:
    """Return the start of a finding's id, up to and including the dash, such as "crash-"."""
    return id[: id.find("-") + 1]


def _seconds(name: str, value: float | None) -> float | None:
    """Return the value of the option `name`, after checking that it is `None` or above 0."""
    if value is not None and not (isinstance(value, (int, float)) and value > 0):
        raise PywireError(
            f"expected {name} to be a number of seconds above 0, found {shown(value)}"
        )
    return value
