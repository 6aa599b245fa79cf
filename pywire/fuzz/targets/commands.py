"""Makes a shell command a target, in one of the three ways that `pywire fuzz` offers."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from pywire.fuzz.formats.input_formats import InputFormat
from pywire.fuzz.targets.conformance import conformance_target
from pywire.fuzz.targets.processes import PersistentCommand, run_once
from pywire.fuzz.targets.replies import Target
from pywire.model.message import Message


@contextmanager
def command_target(
    command: str, cls: type[Message], format: InputFormat, persistent: bool, conformance: bool
) -> Iterator[Target]:
    """Yield a target that runs `command`. Its processes are killed when the block ends."""
    with _signals_as_interrupts(), closing(PersistentCommand(command)) as process:
        if conformance:
            yield conformance_target(process.ask, cls, format)
        elif persistent:
            yield process.ask
        else:
            yield partial(run_once, command)


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Treat SIGTERM, SIGHUP and SIGBREAK like Ctrl-C while the block runs.

    By default those signals would kill pywire at once, and leave the tested command running.
    """
    fatal = []
    if threading.current_thread() is threading.main_thread():
        numbers = [
            each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")
        ]
        fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
