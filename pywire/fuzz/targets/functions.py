"""Makes a Python function a target: calls it in this process, or serves it to `pywire fuzz`."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import IO, Any, TypeAlias

from pywire.errors import PywireError, shown
from pywire.fuzz.formats.input_formats import InputFormat, format_named
from pywire.fuzz.targets.crash_reporter import CrashReporter
from pywire.fuzz.targets.processes import LENGTH, REFUSAL
from pywire.fuzz.targets.replies import Reply, Target
from pywire.fuzz.targets.time_limits import CallTimedOut, TimedCalls

RoundTrip: TypeAlias = Callable[[Any], bytes | str]
"""A function that returns its input re-encoded, or raises to refuse the input."""

Refusals: TypeAlias = type[BaseException] | Iterable[type[BaseException]]
"""The exceptions with which a function refuses an input."""


@contextmanager
def function_target(
    function: RoundTrip, format: InputFormat, refusals: Refusals, longest_timeout: float
) -> Iterator[Target]:
    """Yield a target that calls `function`. An exception that is not in `refusals` is a crash."""
    refusal_classes = _exception_classes(refusals)

    def reply_to(data: bytes) -> Reply:
        try:
            output = reporter.call(partial(function, format.bytes_or_text(data)), data)
        except BaseException as error:
            if _is_for_the_caller(error):
                raise
            outcome: Any = "refused" if isinstance(error, refusal_classes) else "crashed"
            return Reply(outcome, description=f"it raised {_describe_error(error)}")
        return Reply("answered", _checked_output(output, format))

    def ask(data: bytes, timeout: float) -> Reply:
        try:
            return calls.call(partial(reply_to, data), timeout)
        except CallTimedOut:
            return Reply("hung", description="it did not return in time")

    with (
        closing(CrashReporter(format.suffix, longest_timeout)) as reporter,
        closing(TimedCalls()) as calls,
    ):
        yield ask


def serve(
    function: RoundTrip, format: str = "binary", *, refusals: Refusals = (Exception,)
) -> None:
    """Answer the requests of `pywire fuzz --persistent`, until standard input ends.

    `function` is as for `check`. Whatever it prints goes to standard error. An exception that is
    not among `refusals` is raised from here, and `pywire fuzz` reports a crash.
    """
    chosen, refusal_classes = format_named(format), _exception_classes(refusals)
    requests = sys.stdin.buffer
    with _private_output() as replies:
        while len(header := requests.read(LENGTH.size)) == LENGTH.size:
            data = requests.read(*LENGTH.unpack(header))
            try:
                result = function(chosen.bytes_or_text(data))
            except refusal_classes as error:
                print(_describe_error(error), file=sys.stderr, flush=True)
                replies.write(LENGTH.pack(REFUSAL))
            else:
                output = _checked_output(result, chosen)
                replies.write(LENGTH.pack(len(output)) + output)
            replies.flush()


@contextmanager
def _private_output() -> Iterator[IO[bytes]]:
    """Yield a file that writes to the real standard output.

    Until the block ends, everything else that is printed, even by C code, goes to standard error.
    """
    with open(os.dup(1), "wb") as output:
        os.dup2(2, 1)
        try:
            yield output
        finally:
            sys.stdout.flush()
            os.dup2(output.fileno(), 1)


def _exception_classes(refusals: Refusals) -> tuple[type[BaseException], ...]:
    classes = tuple(refusals) if isinstance(refusals, Iterable) else (refusals,)
    for each in classes:
        if not (isinstance(each, type) and issubclass(each, BaseException)):
            raise PywireError(f"expected refusals to be exception classes, found {shown(each)}")
    return classes


def _is_for_the_caller(error: BaseException) -> bool:
    """Whether an exception is meant for the caller: Ctrl-C, a timeout, or pytest's skip or fail."""
    if isinstance(error, Exception):
        return False
    is_pytests = any(cls.__module__ == "_pytest.outcomes" for cls in type(error).__mro__)
    return is_pytests or isinstance(error, (KeyboardInterrupt, CallTimedOut))


def _describe_error(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _checked_output(output: object, format: InputFormat) -> bytes:
    """Return the function's result as bytes. Raise `PywireError` if it has the wrong type."""
    if isinstance(output, str) and format.name != "binary":
        return output.encode(errors="surrogatepass")
    if not isinstance(output, (bytes, bytearray, memoryview)):
        expected = type(format.bytes_or_text(b"")).__name__
        raise PywireError(f"expected the function to return {expected}, found {shown(output)}")
    return bytes(output)
