"""Prints the input on which a function kills this process, or hangs and cannot be interrupted.

A dead process can print nothing. So each input is first written to a file, and a second process,
the reporter, prints that file if the first process dies or hangs. The reporter runs this module as
a script, so the module imports only the standard library.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import TypeVar

T = TypeVar("T")

_MAX_SHOWN = 2000
_MAX_IN_TRACEBACK = 100
_GRACE_SECONDS = 1
_IDLE_TIME = 1_000_000_000
"""The modification time that the input file is given while no call is running."""


class CrashReporter:
    """Keeps the latest input in a file, and starts the process that prints it after a crash."""

    def __init__(self, suffix: str, timeout: float) -> None:
        descriptor, self._path = tempfile.mkstemp(suffix, "pywire-input-")
        self._file = open(descriptor, "wb", buffering=0)  # noqa: SIM115
        self._mark_idle()
        self._process = None
        # A frozen program, a zip file and a browser have no script, or no way to run it.
        if sys.executable and os.path.isfile(__file__):
            words = [sys.executable, "-I", "-S", __file__, self._path, str(timeout)]
            with suppress(OSError):
                self._process = subprocess.Popen(
                    words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
                )

    def call(self, function: Callable[[], T], data: bytes) -> T:
        """Record `data` as the latest input, and return the result of `function()`."""
        self._file.seek(0)
        self._file.write(data)
        self._file.truncate()
        # pytest captures the reporter's output, and loses that output in a crash. But pytest does
        # print the stack. So call through a copy of `_call` whose function name is a description of
        # the input, which makes the input show up in the printed stack.
        name = f"fuzz.check, with {_describe(data, self._path, _MAX_IN_TRACEBACK)}"
        try:
            result: T = FunctionType(_call.__code__.replace(co_name=name), globals())(function)
        finally:
            self._mark_idle()
        return result

    def _mark_idle(self) -> None:
        """Mark the file as idle, so that the reporter does not mistake a pause for a hang."""
        with suppress(OSError):  # An abandoned call may end after the file is removed.
            os.utime(self._path, (_IDLE_TIME, _IDLE_TIME))

    def close(self) -> None:
        """Stop the reporter process, and remove the file."""
        if self._process:
            self._process.kill()
            self._process.wait()
            assert self._process.stdin
            self._process.stdin.close()
        self._file.close()
        with suppress(FileNotFoundError):
            os.remove(self._path)


def _call(function: Callable[[], T]) -> T:
    return function()


def _describe(data: bytes, path: str, max_bytes: int) -> str:
    """Return the name of the file, and the start of the input in a form that is safe to print."""
    is_binary = path.endswith(".binpb")
    start = (
        data[:max_bytes].hex() if is_binary else ascii(data[:max_bytes].decode(errors="replace"))
    )
    if len(data) > max_bytes:
        start += "..."
    size = f"{len(data)} bytes, in hex" if is_binary else f"{len(data)} bytes"
    return f"the input saved as {path} ({size}): {start}"


def _watch(path: str, timeout: float) -> None:
    """Run as the reporter: print the input in `path` if the parent process hangs or dies.

    The parent holds this process's standard input open, so the end of that input means that the
    parent has died.
    """

    def report(event: str) -> None:
        with open(path, "rb") as file:
            described = _describe(file.read(), path, _MAX_SHOWN)
        print(f"pywire: {event} {described}", file=sys.stderr, flush=True)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reader = threading.Thread(target=sys.stdin.buffer.read, daemon=True)
    reader.start()
    patience = min(2 * timeout + _GRACE_SECONDS, threading.TIMEOUT_MAX)
    last_change = None
    while True:
        reader.join(patience)
        if not reader.is_alive():
            break
        change = os.stat(path).st_mtime
        if change == last_change and change != _IDLE_TIME:
            report("fuzz.check cannot interrupt the function, which hangs on")
            break
        last_change = change
    reader.join()
    report("the process died in fuzz.check. The last call of the function had")


if __name__ == "__main__":
    _watch(sys.argv[1], float(sys.argv[2]))
