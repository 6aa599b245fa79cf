"""Runs a shell command under test: a new process for each input, or one process for all inputs."""

from __future__ import annotations

import math
import os
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO

from pywire.errors import Advice, PywireError
from pywire.fuzz.targets.platforms import cause_of_death, kill_with_descendants
from pywire.fuzz.targets.replies import Reply, broken_harness

LENGTH = struct.Struct("<i")
"""The 4-byte little-endian length that comes before each request and each reply."""

REFUSAL = -1
"""The length with which a persistent process refuses an input."""

_MAX_OUTPUT = 1 << 24
_MAX_STDERR_BYTES = 4000
_FITS_IN_A_PIPE = 4096
_FIRST_START_SECONDS = 10
_SECONDS_TO_EXIT = 1
_WATCH_SECONDS = 0.02


def run_once(command: str, data: bytes, timeout: float) -> Reply:
    """Give `data` to a new process on its standard input. Any status but 0 is a refusal."""
    with tempfile.TemporaryFile() as stdin:
        stdin.write(data)
        stdin.seek(0)
        with closing(_Process(command, stdin)) as process:
            with process.limited_to(timeout):
                output = process.output.read(_MAX_OUTPUT)
                status = process.child.wait()
            if status or process.timed_out:
                return process.failure()
            if output == LENGTH.pack(REFUSAL):
                error = PywireError("the command replies as a persistent harness does")
                raise error.advise(Advice("pass {}", persistent=True))
            return Reply("answered", output)


class PersistentCommand:
    """One process that answers request after request. After a crash or a hang, another starts."""

    def __init__(self, command: str) -> None:
        self.command = command
        self.process: _Process | None = None
        self.start_seconds: float | None = None
        """How long the very first reply took."""

    def ask(self, data: bytes, timeout: float) -> Reply:
        """Send one input, and return the reply. The first call also checks the protocol."""
        if self.start_seconds is None:
            began = time.monotonic()
            reply = self._ask(data, timeout)
            if self.process is None:
                raise broken_harness(reply)
            self.start_seconds = time.monotonic() - began
            # Send the request again, to check that the process keeps running and that it wrote no
            # extra bytes after its first reply.
            reply = self._ask(data, timeout)
            if self.process is None:
                raise broken_harness(
                    reply._replace(description=f"when it was sent again, {reply.description}")
                )
            return reply
        return self._ask(data, timeout)

    def _ask(self, data: bytes, timeout: float) -> Reply:
        """Send one request, starting a process if none is running.

        A new process gets extra time.
        """
        if self.process is None:
            self.process = _Process(self.command, subprocess.PIPE)
            timeout += 2 * self.start_seconds if self.start_seconds else _FIRST_START_SECONDS
        else:
            self.process.forget_errors()
        with self.process.limited_to(timeout):
            reply = _exchange(self.process, data)
        if self.process.timed_out or reply.outcome == "crashed":
            self.process.close()
            self.process = None
        return reply

    def close(self) -> None:
        """Close the process's standard input, and give it a moment to exit before killing it.

        The process may need that time, for example to write coverage data.
        """
        process, self.process = self.process, None
        if process:
            with closing(process), process.limited_to(_SECONDS_TO_EXIT), suppress(OSError):
                process.child.communicate()


def _exchange(process: _Process, data: bytes) -> Reply:
    """Send one request to a persistent process, and read its reply."""
    process.send(LENGTH.pack(len(data)) + data)
    header = process.output.read(LENGTH.size)
    if len(header) < LENGTH.size:
        return _incomplete_reply(process, f"after writing only {header!r}" if header else "")
    (length,) = LENGTH.unpack(header)
    if length == REFUSAL:
        return Reply("refused", b"", "it replied with the length -1", process.error_text())
    if not 0 <= length <= _MAX_OUTPUT:
        problem = f"its reply starts with {header!r}, which is not a valid little-endian length"
        return Reply(
            "crashed", b"", f"{problem} (logs belong on standard error)", process.error_text()
        )
    output = process.output.read(length)
    if len(output) < length:
        progress = f"after {len(output)} of the {length} bytes that {header!r} announces"
        return _incomplete_reply(process, progress)
    return Reply("answered", output)


def _incomplete_reply(process: _Process, progress: str) -> Reply:
    """Return a hang or a crash, for a process whose output ended before its reply was complete."""
    process.child.wait()
    failure = process.failure()
    return failure._replace(
        outcome="hung" if failure.outcome == "hung" else "crashed",
        description=f"{failure.description}, {progress}" if progress else failure.description,
    )


class _Process:
    """A running command. It has its own process group, so that its children can be killed too."""

    def __init__(self, command: str, stdin: IO[bytes] | int) -> None:
        self.errors = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.child = subprocess.Popen(
            command,
            shell=True,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            start_new_session=True,
        )
        assert self.child.stdout
        self.output = self.child.stdout
        self.timed_out = False
        self._deadline = math.inf
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def send(self, request: bytes) -> None:
        """Write a request to the process.

        A long request is written by another thread. The process may start to reply before it has
        read the whole request, and both pipes could then fill up.
        """
        if len(request) <= _FITS_IN_A_PIPE:
            self._write(request)
        else:
            threading.Thread(target=self._write, args=[request], daemon=True).start()

    def _write(self, request: bytes) -> None:
        assert self.child.stdin
        with suppress(OSError, ValueError):  # The process has ended, and reading will show that.
            self.child.stdin.write(request)
            self.child.stdin.flush()

    @contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        """Kill the process when the time is up, which ends any read, write or wait."""
        self._deadline = time.monotonic() + seconds
        try:
            yield
        finally:
            with self._lock:
                self._deadline = math.inf

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            with self._lock:
                if time.monotonic() > self._deadline:
                    self.timed_out = True
                    kill_with_descendants(self.child, sys.platform)

    def failure(self) -> Reply:
        """Return the reply for a process that ended without answering: a hang, crash or refusal."""
        status, errors = self.child.returncode, self.error_text()
        if self.timed_out:
            return Reply("hung", b"", "it did not answer in time", errors)
        if cause := cause_of_death(status, sys.platform):
            return Reply("crashed", b"", f"it died of {cause}", errors)
        return Reply("refused", b"", f"it exited with status {status}", errors)

    def forget_errors(self) -> None:
        self.errors.seek(0)  # The process shares this position.
        self.errors.truncate()

    def error_text(self) -> str:
        self.errors.seek(max(self.errors.seek(0, os.SEEK_END) - _MAX_STDERR_BYTES, 0))
        return self.errors.read().decode(errors="replace").strip()

    def close(self) -> None:
        self._closed.set()
        kill_with_descendants(self.child, sys.platform)
        self.child.wait()
        for file in filter(None, (self.child.stdin, self.output, self.errors)):
            with suppress(OSError):  # A request may still be waiting to be written.
                file.close()
