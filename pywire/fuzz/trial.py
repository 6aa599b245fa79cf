"""Judging what another implementation does with some bytes, by what pywire does with them."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.compare.changes import diff
from pywire.compare.report import change_line
from pywire.errors import DecodeError, EncodeError
from pywire.fuzz.command import Command, Result
from pywire.fuzz.shrinking import shrink
from pywire.model.editing import drop_unknown
from pywire.model.message import Message

_SHRINKING_SECONDS = 10
_MOST_HANGS = 3


class Finding(NamedTuple):
    """One fault of the implementation."""

    kind: str
    detail: str
    data: bytes
    output: bytes | None = None


def findings(cls: type[Message], command: Command, inputs: Iterable[bytes]) -> Iterator[Finding]:
    """The first finding of each kind, shrunk. Hangs take long, so a few of them end the trial."""
    kinds = set()
    hangs = 0
    for data in inputs:
        finding = judge(cls, data, command.run(data))
        if finding and finding.kind not in kinds:
            kinds.add(finding.kind)
            yield _shrunk(cls, command, finding)
        hangs += bool(finding and finding.kind == "hang")
        if hangs == _MOST_HANGS:
            return


def judge(cls: type[Message], data: bytes, result: Result) -> Finding | None:
    """What is wrong with the result of one run, if anything is."""
    status, output, complaint = result
    said = f" ({complaint})" if complaint else ""
    if status is None:
        return Finding("hang", "it did not end in time", data)
    if status < 0:
        return Finding("crash", f"it died of signal {-status}{said}", data)
    try:
        sent = decode(cls, data)
    except DecodeError as error:
        return None if status else Finding("accepted invalid input", str(error), data, output)
    if status:
        return Finding("refused valid input", f"it exited with status {status}{said}", data)
    try:
        returned = decode(cls, output)
    except DecodeError as error:
        return Finding("changed content", f"its output is no message: {error}", data, output)
    if sent == returned:
        return None
    unknown_or_not = _first_change(sent, returned)
    drop_unknown(sent)
    drop_unknown(returned)
    if sent == returned:
        return Finding("lost unknown fields", unknown_or_not, data, output)
    return Finding("changed content", _first_change(sent, returned), data, output)


def _first_change(sent: Message, returned: Message) -> str:
    return next(map(change_line, diff(sent, returned)), "a list has another order")


def _shrunk(cls: type[Message], command: Command, finding: Finding) -> Finding:
    deadline = time.monotonic() + _SHRINKING_SECONDS
    # A hang need not be waited out in full, once it is known how long a run should take.
    patience = min(5 * command.slowest + 0.1, command.timeout) if command.slowest else None

    def still_fails(data: bytes) -> bool:
        nonlocal finding
        if time.monotonic() > deadline or _lacks_required_fields(cls, data):
            return False
        again = judge(cls, data, command.run(data, patience))
        if again and again.kind == finding.kind:
            finding = again
        return finding is again

    shrink(cls, finding.data, still_fails)
    return finding


def _lacks_required_fields(cls: type[Message], data: bytes) -> bool:
    """Implementations may accept or refuse such a message, so it proves nothing."""
    try:
        encode(decode(cls, data))
    except (DecodeError, EncodeError) as error:
        return isinstance(error, EncodeError)
    return False
