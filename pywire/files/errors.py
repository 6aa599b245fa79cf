"""The errors for a file that is damaged or was read in the wrong way, and their usual advice."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pywire.errors import Advice, DecodeError, PywireError, WrongFileError

USE_FORCE = Advice("pass {} to read it anyway", force=True)
USE_RAW = Advice("pass {} to use no schema", raw=True)
NAME_TYPE = Advice("name its type with {}", cls=None)
DROP_FRAMING = Advice("leave out {} to read one message", framing=None)


def schema_advice(registry: object) -> Advice:
    """Return advice on how to name a file's type. `registry` is the caller's schema, if any."""
    return NAME_TYPE if registry else Advice("give its schema with {}", proto=None, cls=None)


class MisfitError(DecodeError):
    """Bytes that can be decoded as a type, but only by losing or misreading a value.

    Such a place is called a misfit. An example is a field that holds one value but comes twice.
    """


class UnguessedTypeError(WrongFileError):
    """The type of a file could not be guessed: no type fits, or several fit equally well."""


class CutShortError(DecodeError):
    """The data ends in the middle of a record."""


class DamagedRecordError(DecodeError):
    """A record is damaged, but its length is intact, so the next record can still be found."""


class FailedCallError(DamagedRecordError):
    """A gRPC status other than 0. The records before it may be only a part of the answer."""


@contextmanager
def errors_in_file(name: str, skipped: int = 0) -> Iterator[None]:
    """Set `error.file` to `name` on an error in the block, unless it is set already.

    `skipped` is the number of bytes that were dropped from the start of the file. It is added to
    the error's offset.
    """
    try:
        yield
    except PywireError as error:
        if not error.file and isinstance(error, DecodeError):
            error.offset += skipped
        error.file = error.file or name
        raise
