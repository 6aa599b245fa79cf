"""The errors of a file that is not what it was taken for, and the advice that they share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pywire.errors import Advice, DecodeError, PywireError, WrongFileError

USE_FORCE = Advice("pass {} to read it anyway", force=True)
USE_RAW = Advice("pass {} to use no schema", raw=True)
NAME_TYPE = Advice("name its type with {}", cls=None)
DROP_FRAMING = Advice("leave out {} to read one message", framing=None)


def schema_advice(registry: object) -> Advice:
    """How to say what a file holds, when `registry` is the schema that was given, if any."""
    return NAME_TYPE if registry else Advice("give its schema with {}", proto=None, cls=None)


class MisfitError(DecodeError):
    """Bytes that do decode as a type, but would lose or misread a value on the way."""


class UnguessedTypeError(WrongFileError):
    """Data that fits none of the possible types, or several equally."""


class CutShortError(DecodeError):
    """A frame that the end of the data cuts off."""


class DamagedRecordError(DecodeError):
    """A fault inside a whole frame, so that the next frame can still be found."""


class FailedCallError(DamagedRecordError):
    """A gRPC status other than 0. The records before it may be only a part of the answer."""


@contextmanager
def errors_in_file(name: str, skipped: int = 0) -> Iterator[None]:
    """Put the name of a file in any error that names none yet.

    `skipped` bytes were dropped from the start of the file, and are added to the error's offset.
    """
    try:
        yield
    except PywireError as error:
        if not error.file and isinstance(error, DecodeError):
            error.offset += skipped
        error.file = error.file or name
        raise
