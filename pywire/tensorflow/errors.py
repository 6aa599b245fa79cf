"""The errors for messages, files and edits that break TensorFlow's rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pywire.errors import PywireError, subscript


class TensorError(PywireError):
    """A tensor's dtype, shape or values are invalid, or do not agree with each other."""


class AttrError(PywireError):
    """A Python value cannot be held in an attr, or an attr holds lists of several kinds."""


class NodeError(PywireError):
    """A node does not match the definition of its op, or has an invalid name or input."""


class EditError(PywireError):
    """An edit cannot be made safely. The model has not been changed."""


class CheckpointError(PywireError):
    """A checkpoint that is missing, cut short or damaged."""

    def __init__(self, reason: str, file: Path | str = "", path: str = "") -> None:
        super().__init__(reason, path)
        self.file = str(file)


class KernelError(PywireError):
    """A kernel lookup that failed. `code` is the name of TensorFlow's status."""

    code: str


class NoKernelError(KernelError):
    """No registered kernel suits the node."""

    code = "NOT_FOUND"


class KernelRequestError(KernelError):
    """A kernel cannot be chosen: an attr is missing or of the wrong kind, or two kernels tie."""

    def __init__(self, reason: str, code: str = "INVALID_ARGUMENT") -> None:
        super().__init__(reason)
        self.code = code


@contextmanager
def checkpoint_errors(file: Path, key: str | None = None) -> Iterator[None]:
    """Turn any `PywireError` in the block into a `CheckpointError` that names a file and a key.

    If the error already names a file, such as a shard, that file is kept in place of `file`.
    """
    try:
        yield
    except PywireError as error:
        place, error.file = error.file or file, ""
        raise CheckpointError(str(error), place, "" if key is None else subscript(key)) from None
