"""The implementation under test: a shell command, run once for each input."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from pywire.errors import PywireError

_MOST_OUTPUT = 1 << 24
_CANNOT_RUN = (126, 127)


class Result(NamedTuple):
    """What one run did. `status` is `None` if it had to be stopped, and negative for a signal."""

    status: int | None
    output: bytes
    complaint: str
    """The last line on its standard error."""


class Command:
    """A command line, and how many seconds one run of it may take."""

    def __init__(self, line: str, timeout: float) -> None:
        self.line = line
        self.timeout = timeout
        self.slowest = 0.0
        """Seconds, among the runs that ended by themselves."""

    def run(self, data: bytes, timeout: float | None = None) -> Result:
        """Give `data` to the command on its standard input."""
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
            source.write(data)
            source.seek(0)
            started = time.monotonic()
            with subprocess.Popen(
                self.line,
                shell=True,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
            ) as process:
                status, output = _finish(process, timeout or self.timeout)
            errors.seek(max(errors.seek(0, os.SEEK_END) - 1000, 0))
            complaint = errors.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
        if status in _CANNOT_RUN and not self.slowest:
            raise PywireError(f"the command cannot be run: {complaint}")
        if status is not None:
            self.slowest = max(self.slowest, time.monotonic() - started)
            if status - 128 in range(1, 32):  # How a shell reports the death of its child.
                status = 128 - status
        return Result(status, output, complaint)


def _finish(process: subprocess.Popen[bytes], timeout: float) -> tuple[int | None, bytes]:
    stopped = threading.Event()

    def stop() -> None:
        stopped.set()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()

    assert process.stdout
    timer = threading.Timer(timeout, stop)
    timer.start()
    try:
        output = process.stdout.read(_MOST_OUTPUT)
        status = process.wait()
        return None if stopped.is_set() else status, output
    finally:
        timer.cancel()
        if process.returncode is None:
            stop()
