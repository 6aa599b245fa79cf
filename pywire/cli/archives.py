"""The OUT.npz argument of `tf constants` and `tf variables`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pywire.cli.terminal import binary_output, note
from pywire.errors import printable
from pywire.schemas.tensorflow import TensorProto


def save_tensors(
    what: str, names: Sequence[str], tensors: Iterable[TensorProto | None], output: str, limit: int
) -> None:
    """Write the archive, and say what is in it."""
    from pywire.tensorflow.tensors.npz import write_archive  # It needs numpy.

    with binary_output(output) as file:
        stored = write_archive(names, tensors, file, limit, lambda text: note(printable(text)))
    note(f"stored {stored} of {len(names)} {what}")
