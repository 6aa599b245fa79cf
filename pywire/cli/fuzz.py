"""`pywire fuzz`."""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import shlex
import signal
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

from pywire.cli.options import add_schema_options, natural, schema_options
from pywire.cli.terminal import note, paint
from pywire.errors import PywireError, printable
from pywire.files.outputs import write_chunks
from pywire.fuzz.cases import cases
from pywire.fuzz.causes import Finding
from pywire.fuzz.conformance import conformance_target
from pywire.fuzz.formats import FORMATS
from pywire.fuzz.processes import Persistent, run_once
from pywire.fuzz.targets import Target
from pywire.fuzz.trial import Trial
from pywire.lab.disassembler import disassembled_lines
from pywire.model.message import Message

_MOST_SHOWN = 4096


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--run", metavar="COMMAND", help="reads a message, and re-encodes it or exits non-zero")
    add("--conformance", metavar="COMMAND", help="a testee for Google's conformance runner")
    add("--corpus", metavar="DIR", help="write seed files for another fuzzer instead")
    add = parser.add_argument
    add(
        "--persistent", action="store_true", help="--run answers many inputs, each after its length"
    )
    add("--format", choices=FORMATS, default="binary", help="default: binary")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--examples", type=natural, metavar="N", help="default: 1000 for one process, else 200")
    add("--timeout", type=_seconds, default=5, metavar="SECONDS", help="for one input (default: 5)")
    add("--json", action="store_true", help="print the findings as a JSON array")
    add("--save", metavar="DIR", help="write the input of each finding there")
    add("--replay", type=_hex, metavar="HEX", help="try only this input")
    add_schema_options(parser)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, found {text!r}")


def _hex(text: str) -> bytes:
    with suppress(ValueError):
        return bytes.fromhex(text)
    raise argparse.ArgumentTypeError(f"expected bytes in hex, found {text!r}")


def run(arguments: argparse.Namespace) -> int:
    cls, _ = schema_options(arguments)
    if cls is None:
        raise PywireError("name the message type with --type")
    if arguments.examples is None:
        arguments.examples = 1000 if arguments.persistent or arguments.conformance else 200
    if arguments.corpus is not None:
        for index, data in enumerate(
            cases(cls, arguments.examples, arguments.seed, arguments.format)
        ):
            _save(arguments.corpus, f"seed-{index:04}{FORMATS[arguments.format].suffix}", data)
        note(f"wrote {arguments.examples} files")
        return 0
    with _signals_as_interrupts(), _target(arguments, cls) as target:
        trial = Trial(cls, FORMATS[arguments.format], target, arguments.timeout)
        if arguments.replay is not None:
            return _report(trial.replay(arguments.replay), "in that input", cls, arguments)
        try:
            trial.run(arguments.examples, arguments.seed)
        except KeyboardInterrupt:
            _report(trial.findings(), f"in {trial.tried} inputs, until interrupted", cls, arguments)
            raise
    scope = f"in {_counted(trial.tried, 'input')}, with seed {arguments.seed}"
    if trial.tried < arguments.examples:
        scope += "; the run ended early, as the command keeps hanging"
    return _report(trial.findings(), scope, cls, arguments)


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Take a request to end for Ctrl-C. Dying of it would leave the command's process running."""
    numbers = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def _target(arguments: argparse.Namespace, cls: type[Message]) -> Iterator[Target]:
    if arguments.conformance is not None:
        with closing(Persistent(arguments.conformance)) as process:
            yield conformance_target(process.ask, cls, FORMATS[arguments.format])
    elif arguments.persistent:
        with closing(Persistent(arguments.run)) as process:
            yield process.ask
    else:
        yield partial(run_once, arguments.run)


def _report(
    findings: list[Finding], scope: str, cls: type[Message], arguments: argparse.Namespace
) -> int:
    arguments.status = 1 if findings else 0
    paths = _saved(findings, arguments) if arguments.save else [None] * len(findings)
    summary = f"{_counted(len(findings), 'finding') if findings else 'no findings'} {scope}"
    if arguments.json:
        rows = [_row(each, path, arguments) for each, path in zip(findings, paths, strict=True)]
        print(json.dumps(rows, indent=2))
        note(summary)
    else:
        for finding, path in zip(findings, paths, strict=True):
            print(paint(finding.kind, "fault") + f": {printable(finding.detail)}")
            print(*(f"  {printable(line)}" for line in _lines(finding, cls)), sep="\n")
            if path:
                print(f"  saved as {printable(path)}")
            if arguments.replay is None:
                print(f"  run it again: {printable(_replay_command(finding, arguments))}")
            print()
        print(summary)
    return int(arguments.status)


def _lines(finding: Finding, cls: type[Message]) -> Iterator[str]:
    yield f"seen in {_counted(finding.count, 'input')}"
    if len(finding.fields) > 1:
        yield f"fields: {', '.join(finding.fields)}"
    for title, data in (("input", finding.data), ("output", finding.output)):
        if data is not None:
            yield f"{title}, {_counted(len(_bytes(data)), 'byte')}:"
            if isinstance(data, str):
                yield from (f"  {line}" for line in data[:_MOST_SHOWN].rstrip("\n").split("\n"))
            else:
                yield from (f"  {line}" for line in disassembled_lines(data[:_MOST_SHOWN], cls))


def _row(finding: Finding, path: str | None, arguments: argparse.Namespace) -> dict[str, Any]:
    values = dataclasses.asdict(finding)
    row = {key: value.hex() if isinstance(value, bytes) else value for key, value in values.items()}
    return {**row, "file": path, "replay": _replay_command(finding, arguments)}


def _replay_command(finding: Finding, arguments: argparse.Namespace) -> str:
    options = {
        "--type": [arguments.type],
        "--proto": arguments.proto,
        "-I": arguments.include,
        "--descriptor-set": [arguments.descriptor_set],
        "--format": [arguments.format] * (arguments.format != "binary"),
        "--timeout": [f"{arguments.timeout:g}"] * (arguments.timeout != 5),
        "--run": [arguments.run],
        "--conformance": [arguments.conformance],
    }
    words = [word for name, values in options.items() for v in values if v for word in (name, v)]
    words += ["--persistent"] * arguments.persistent
    return shlex.join(["pywire", "fuzz", *words, "--replay", _bytes(finding.data).hex()])


def _saved(findings: list[Finding], arguments: argparse.Namespace) -> list[str | None]:
    """Write each input to a file named after its kind, with a number from the second on."""
    seen: Counter[str] = Counter()
    paths: list[str | None] = []
    for finding in findings:
        seen[finding.kind] += 1
        number = f"-{seen[finding.kind]}" if seen[finding.kind] > 1 else ""
        name = finding.kind.replace(" ", "-") + number + FORMATS[arguments.format].suffix
        paths.append(_save(arguments.save, name, _bytes(finding.data)))
    return paths


def _save(folder: str, name: str, data: bytes) -> str:
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, name)
    write_chunks([data], path)
    return path


def _bytes(data: bytes | str) -> bytes:
    return data.encode() if isinstance(data, str) else data


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
