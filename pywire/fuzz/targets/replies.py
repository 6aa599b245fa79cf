"""A target is the implementation under test. A `Reply` records how it handled one input."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from pywire.errors import PywireError


class Reply(NamedTuple):
    """How the target handled one input."""

    outcome: Literal["answered", "refused", "crashed", "hung", "skipped"]
    output: bytes = b""
    description: str = ""
    """How the target failed or refused, such as "it exited with status 3". Empty for an answer."""
    errors: str = ""
    """The end of the text that the target wrote to standard error while handling the input."""


Target: TypeAlias = Callable[[bytes, float], Reply]
"""Given an input and the most seconds to wait, returns the reply."""


def broken_harness(reply: Reply) -> PywireError:
    """Return the error for a target that fails on the simplest valid input.

    The likely cause is the user's harness: the function or program that wraps the tested library.
    """
    errors = f"\nits standard error:\n{reply.errors}" if reply.errors else ""
    return PywireError(
        "the harness is broken, as even the simplest valid input fails: "
        f"{reply.description}{errors}"
    )
