"""Calls a Python function with a time limit.

The function runs in this process, so that it can be a closure and its side effects can be seen. If
possible it also runs in the calling thread, since objects such as database connections may belong
to that thread. Interrupting the calling thread needs a signal, and only the main thread of a Unix
process gets signals. Everywhere else, the function runs in a worker thread.
"""

from __future__ import annotations

import contextvars
import signal
import sys
import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_SHORTEST_DELAY = 1e-6


class CallTimedOut(BaseException):
    """Raised when a call runs out of time.

    This derives from `BaseException`, so that `except Exception` in the function does not catch it.
    """


class TimedCalls:
    """Calls functions one after another, each with its own time limit."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None

    def call(self, function: Callable[[], T], seconds: float) -> T:
        """Return the result of `function()`, or raise `CallTimedOut` if that takes too long."""
        # In a browser there are neither signals nor threads.
        if seconds > threading.TIMEOUT_MAX or sys.platform in ("emscripten", "wasi"):
            return function()
        began = time.monotonic()
        if _can_use_alarm():
            result = _call_with_alarm(function, seconds)
        else:
            result = self._call_in_worker(function, seconds)
        # A function can still return late, if it catches `CallTimedOut` or holds the GIL.
        if time.monotonic() - began > seconds:
            raise CallTimedOut
        return result

    def _call_in_worker(self, function: Callable[[], T], seconds: float) -> T:
        self._worker = self._worker or _Worker()
        self._worker.calls.put(function)
        try:
            result: T | BaseException = self._worker.results.get(timeout=seconds)
        except Empty:
            self._worker.interrupt()
            self.close()
            raise CallTimedOut from None
        if isinstance(result, BaseException):
            raise result
        return result

    def close(self) -> None:
        """Let the worker thread end, if there is one."""
        if self._worker:
            self._worker.calls.put(None)
            self._worker = None


def _can_use_alarm() -> bool:
    """Whether this thread can use SIGALRM for the time limit.

    A handler that native code installed shows as `None` and could not be restored afterwards, so
    SIGALRM is not used then.
    """
    return (
        hasattr(signal, "setitimer")
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGALRM) is not None
    )


def _call_with_alarm(function: Callable[[], T], seconds: float) -> T:
    """Call `function` with SIGALRM as its time limit. Then restore any earlier alarm."""
    is_running = True

    def interrupt(number: int, frame: object) -> None:
        if is_running:
            raise CallTimedOut

    began = time.monotonic()
    outer_delay, outer_interval = signal.setitimer(signal.ITIMER_REAL, 0)
    outer_handler = signal.signal(signal.SIGALRM, interrupt)
    try:
        try:
            # The alarm repeats, in case the function catches it and hangs again.
            signal.setitimer(signal.ITIMER_REAL, seconds, max(seconds, 0.1))
            return function()
        finally:
            is_running = False
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, outer_handler)
        if outer_delay:
            remaining = max(outer_delay - (time.monotonic() - began), _SHORTEST_DELAY)
            signal.setitimer(signal.ITIMER_REAL, remaining, outer_interval)


class _Worker:
    """A thread that makes calls until it is given `None`. It never keeps the process alive."""

    def __init__(self) -> None:
        self.calls: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self.results: SimpleQueue[Any] = SimpleQueue()
        context = contextvars.copy_context()
        self._thread = threading.Thread(target=context.run, args=[self._work], daemon=True)
        self._thread.start()

    def _work(self) -> None:
        try:
            while function := self.calls.get():
                self.results.put(function())
        except BaseException as error:
            self.results.put(error)

    def interrupt(self) -> None:
        """Raise `CallTimedOut` in the thread, so that an endless loop does not slow later calls."""
        if sys.implementation.name == "cpython":
            import ctypes

            thread_id = ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(CallTimedOut))
