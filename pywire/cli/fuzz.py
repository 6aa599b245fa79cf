"""The command `pywire fuzz`, which tests a program that reads and writes protobuf messages."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import suppress

from pywire.cli.options import add_schema_options, natural, schema_options
from pywire.cli.terminal import note, paint
from pywire.errors import PywireError, counted, printable
from pywire.fuzz.causes.findings import Finding
from pywire.fuzz.formats.input_formats import FORMATS, bytes_of
from pywire.fuzz.reports import Interrupted, Report
from pywire.fuzz.running import DEFAULT_TIMEOUT, check_command, write_corpus
from pywire.fuzz.targets.platforms import command_line
from pywire.lab.disassembler import disassembled_lines
from pywire.model.message import Message

_MAX_SHOWN = 4096


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add(
        "--run",
        metavar="COMMAND",
        help="test a command that reads a message and writes it back, or exits non-zero",
    )
    add(
        "--conformance",
        metavar="COMMAND",
        help="test a program that was written for Google's conformance runner",
    )
    add(
        "--corpus",
        metavar="DIR",
        help="test nothing, and write the inputs to DIR as seeds for another fuzzer",
    )
    add = parser.add_argument
    add(
        "--persistent",
        action="store_true",
        help="start the --run command once, and send the length of each input before the input",
    )
    add(
        "--format",
        choices=FORMATS,
        help="the format of the inputs (default: that of the replayed files, or else binary)",
    )
    add(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="the seed of the random inputs (default: 0)",
    )
    add(
        "--examples",
        type=natural,
        metavar="N",
        help="the number of inputs (default: 1000 with --persistent or --conformance, else 200)",
    )
    add("--max-time", type=_seconds, metavar="SECONDS", help="run for this long")
    add(
        "--timeout",
        type=_seconds,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help="the time limit for one input (default: %(default)s)",
    )
    add("--json", action="store_true", help="print the findings as a JSON array")
    add(
        "--known",
        metavar="FILE",
        help="a file with the output of --json; the findings in it do not fail the run",
    )
    add(
        "--save", metavar="DIR", help="write each finding's input to DIR, in a file named by its id"
    )
    add(
        "--replay",
        nargs="+",
        action="extend",
        metavar="PATH",
        help="try only these files or folders, or an input in hex",
    )
    add_schema_options(parser)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, found {text!r}")


def run(arguments: argparse.Namespace) -> int:
    cls, _ = schema_options(arguments)
    if cls is None:
        raise PywireError("name the message type with --type")
    input_options = {name: getattr(arguments, name) for name in ("format", "examples", "seed")}
    if arguments.corpus is not None:
        note(f"wrote {write_corpus(cls, arguments.corpus, **input_options)} files")
        return 0
    try:
        report = check_command(
            cls,
            arguments.conformance if arguments.run is None else arguments.run,
            persistent=arguments.persistent,
            conformance=arguments.run is None,
            max_time=arguments.max_time,
            timeout=arguments.timeout,
            known=() if arguments.known is None else arguments.known,
            inputs=arguments.replay,
            save=arguments.save,
            **input_options,
        )
    except Interrupted as interrupt:
        _print(interrupt.report, cls, arguments)
        raise
    arguments.status = 1 if report else 0
    _print(report, cls, arguments)
    return int(arguments.status)


def _print(report: Report, cls: type[Message], arguments: argparse.Namespace) -> None:
    for text in report.notes():
        note(text)
    if arguments.json:
        rows = [
            {**report.row(finding), "replay": _replay_command(finding, report, arguments)}
            for finding in (*report, *report.known)
        ]
        print(json.dumps(rows, indent=2))
        note(report.summary())
        return
    for finding in report:
        print(paint(finding.kind, "fault") + f": {printable(finding.detail)}")
        print(*(f"  {printable(line)}" for line in _finding_lines(finding, cls)), sep="\n")
        if finding in report.files:
            print(f"  input file: {printable(report.files[finding])}")
        if arguments.replay is None:
            print(f"  run it again: {printable(_replay_command(finding, report, arguments))}")
        print()
    print(report.summary())


def _finding_lines(finding: Finding, cls: type[Message]) -> Iterator[str]:
    """Yield the lines under a finding's heading: its id, count, fields, input and output."""
    yield f"id: {finding.id}"
    yield f"seen in {counted(finding.count, 'input')}"
    if len(finding.fields) > 1:
        yield f"fields: {', '.join(finding.fields)}"
    for title, data in (("input", finding.data), ("output", finding.output)):
        if data is not None:
            yield f"{title}, {counted(len(bytes_of(data)), 'byte')}:"
            if isinstance(data, str):
                yield from (f"  {line}" for line in data[:_MAX_SHOWN].rstrip("\n").split("\n"))
            else:
                yield from (f"  {line}" for line in disassembled_lines(data[:_MAX_SHOWN], cls))


def _replay_command(finding: Finding, report: Report, arguments: argparse.Namespace) -> str:
    """Return a shell command that shows the finding again."""
    options = {
        "--type": [arguments.type],
        "--proto": arguments.proto,
        "-I": arguments.include,
        "--descriptor-set": [arguments.descriptor_set],
        "--timeout": [] if arguments.timeout == DEFAULT_TIMEOUT else [f"{arguments.timeout:g}"],
        "--run": [arguments.run],
        "--conformance": [arguments.conformance],
    }
    words = []
    for name, values in options.items():
        for value in filter(None, values):
            words += [name, value]
    if arguments.persistent:
        words.append("--persistent")
    return command_line(["pywire", "fuzz", *words, *report.replay_arguments(finding)], sys.platform)
