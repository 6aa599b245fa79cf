"""What `pywire.tensorflow` raises for messages, files and edits that break TensorFlow's rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pywire.errors import PywireError, subscript


class TensorError(PywireError):
    """A dtype, shape or values that do not make a tensor."""


class AttrError(PywireError):
    """A Python value that no attr can hold, or an attr that holds lists of several kinds."""


class NodeError(PywireError):
    """A node that does not fit its op."""


class EditError(PywireError):
    """An edit that cannot be made safely. The model is as it was."""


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
    """The lookup cannot be decided: an attr is missing or of the wrong kind, or kernels tie."""

    def __init__(self, reason: str, code: str = "INVALID_ARGUMENT") -> None:
        super().__init__(reason)
        self.code = code


@contextmanager
def blame(file: Path, key: str | None = None) -> Iterator[None]:
    """Turn any error into a `CheckpointError` about a key, in `file` unless it names another."""
    try:
        yield
    except PywireError as error:
        place, error.file = error.file or file, ""
        raise CheckpointError(str(error), place, "" if key is None else subscript(key)) from None
