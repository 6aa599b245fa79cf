"""What `pywire.tensorflow` raises for well-formed messages that break TensorFlow's rules."""

from pywire.errors import PywireError


class TensorError(PywireError):
    """A dtype, shape or values that do not make a tensor."""


class AttrError(PywireError):
    """A Python value that no attr can hold, or an attr that is no one Python value."""


class NodeError(PywireError):
    """A node that does not fit its op."""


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
