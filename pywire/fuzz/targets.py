"""The implementation under test, and what it can do with one input."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

from pywire.errors import PywireError, shown
from pywire.fuzz.formats import Format


class Reply(NamedTuple):
    """What became of one input."""

    outcome: Literal["answered", "refused", "crashed", "hung"]
    output: bytes = b""
    how: str = ""
    """Unless it answered, a clause such as "it exited with status 3"."""
    errors: str = ""
    """The end of what it wrote to standard error meanwhile."""


Target: TypeAlias = Callable[[bytes, float], Reply]
"""Given an input and the most seconds to wait, returns the reply."""


def broken_harness(reply: Reply) -> PywireError:
    """The error for a target that fails on the simplest valid input."""
    errors = f"\nits standard error:\n{reply.errors}" if reply.errors else ""
    return PywireError(
        f"the harness is broken, as even the simplest valid input fails: {reply.how}{errors}"
    )


def function_target(function: Callable[[Any], Any], format: Format) -> Target:
    """A Python function as a target. It runs in this thread, so nothing limits its time."""

    def ask(data: bytes, timeout: float) -> Reply:
        try:
            output = function(format.native(data))
        except Exception as error:
            raised = f"{type(error).__name__}: {error}".removesuffix(": ")
            return Reply("refused", how=f"it raised {raised}")
        if isinstance(output, str) and format.name != "binary":
            return Reply("answered", output.encode(errors="surrogatepass"))
        if not isinstance(output, (bytes, bytearray, memoryview)):
            expected = type(format.native(data)).__name__
            raise PywireError(f"expected the function to return {expected}, found {shown(output)}")
        return Reply("answered", bytes(output))

    return ask
