"""`pywire fuzz`."""

from __future__ import annotations

import argparse
import os

from pywire.cli.inputs import Schemas, add_schema_options, natural
from pywire.cli.terminal import note, paint
from pywire.errors import PywireError, printable
from pywire.files.storage import write_content
from pywire.fuzz.cases import cases
from pywire.fuzz.command import Command
from pywire.fuzz.trial import Finding, findings
from pywire.lab.disassembler import disassembled_lines
from pywire.model.message import Message


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--run", metavar="COMMAND", help="reads a message, and re-encodes it or exits non-zero")
    add("--corpus", metavar="DIR", help="write seed files for another fuzzer instead")
    add = parser.add_argument
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--examples", type=natural, default=200, metavar="N", help="default: 200")
    add("--timeout", type=float, default=5, metavar="SECONDS", help="for one run (default: 5)")
    add("--save", metavar="DIR", help="write the input of each finding there")
    add_schema_options(parser)


def run(arguments: argparse.Namespace) -> int:
    cls = Schemas(arguments).cls
    if cls is None:
        raise PywireError("name the message type with --type")
    inputs = cases(cls, arguments.examples, arguments.seed)
    if arguments.corpus is not None:
        for index, data in enumerate(inputs):
            _save(arguments.corpus, f"seed-{index:04}.binpb", data)
        note(f"wrote {len(inputs)} files")
        return 0
    count = 0
    for finding in findings(cls, Command(arguments.run, arguments.timeout), inputs):
        count += 1
        arguments.status = 1
        _show(finding, cls)
        if arguments.save:
            name = f"{finding.kind.replace(' ', '-')}.binpb"
            print(f"  saved as {printable(_save(arguments.save, name, finding.data))}")
        print(flush=True)
    found = f"{count or 'no'} finding{'s' * (count != 1)}"
    print(f"{found} in {len(inputs)} inputs, with seed {arguments.seed}")
    return 1 if count else 0


def _show(finding: Finding, cls: type[Message]) -> None:
    print(paint(finding.kind, "fault") + f": {printable(finding.detail)}")
    for title, data in (("input", finding.data), ("output", finding.output)):
        if data is not None:
            print(f"  {title}, {len(data)} bytes:")
            for line in disassembled_lines(data[:4096], cls):
                print(f"    {line}")


def _save(folder: str, name: str, data: bytes) -> str:
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, name)
    write_content([data], path)
    return path
