"""Saves tensors as a `.npz` archive, and refuses to overwrite any other kind of file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from pywire.errors import PywireError, printable
from pywire.files.kinds import NPZ
from pywire.files.outputs import (
    has_content,
    opened_output,
    output_kind,
    refuse_terminal,
    require_kind,
)
from pywire.files.paths import PathOrFile, name_of
from pywire.schemas.tensorflow import TensorProto


def check_archive_name(target: PathOrFile) -> None:
    """Raise unless `target` is named as an archive, or is new and not named as any other format."""
    if has_content(target) and output_kind(target) is not NPZ:
        name = printable(name_of(target))
        raise PywireError(f"{name} exists, and an archive replaces only an .npz file")
    require_kind(target, NPZ)


def save_archive(
    names: Sequence[str],
    tensors: Iterable[TensorProto | None],
    target: PathOrFile,
    max_size: int,
    report: Callable[[str], None],
) -> int:
    """Write the archive as `npz.write_archive` does, and return the number of tensors in it."""
    check_archive_name(target)
    refuse_terminal(target)
    from pywire.tensorflow.tensors.npz import write_archive  # It needs numpy.

    with opened_output(target) as file:
        return write_archive(names, tensors, file, max_size, lambda text: report(printable(text)))
