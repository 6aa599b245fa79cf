"""Writes tensors as a `.npz` file that numpy can read without pickle or any other package."""

from __future__ import annotations

import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from pywire.errors import PywireError
from pywire.extras import needs_extra
from pywire.schemas.tensorflow import TensorProto
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.tensors.arrays import to_numpy
from pywire.tensorflow.tensors.dtypes import DTYPES
from pywire.tensorflow.tensors.elements import SizedInteger
from pywire.tensorflow.tensors.tensor_proto import require_size

with needs_extra("tensorflow"):
    import numpy as np
    from numpy.typing import NDArray

_SUFFIX = ".npy"
# A file name in a zip must be under 65,536 bytes, and each character can take up to four bytes.
_LONGEST_KEY = 16000
_UNSAFE = re.compile(r"^/|^$|(?<![^/])\.\.(?![^/])|(?<=^.):(?=/)|[\\\0\ud800-\udfff]")
"""Matches the parts of a name that a zip cannot hold, or that lead out of the unpacked folder."""


def write_archive(
    names: Sequence[str],
    tensors: Iterable[TensorProto | None],
    file: BinaryIO,
    max_size: int,
    report: Callable[[str], None],
) -> int:
    """Write the tensors one at a time, and return how many were stored.

    Raise if they take more than `max_size` bytes in all. `report` is called with a sentence for
    each tensor that is left out, or that is stored under a key other than its name.
    """
    stored = total = 0
    with zipfile.ZipFile(file, "w") as archive:
        for name, member, tensor in zip(names, _members(names), tensors, strict=True):
            try:
                array = _plain_array(tensor, max_size)
            except PywireError as error:
                report(f"cannot store {name}: {error}")
                continue
            stored, total = stored + 1, total + array.nbytes
            if total > max_size:
                raise TensorError(
                    f"expected at most {max_size} bytes in all (max_size), found more"
                )
            if name not in (member, member.removesuffix(_SUFFIX)):
                report(f"{name} is stored as {member.removesuffix(_SUFFIX)}")
            with archive.open(member, "w", force_zip64=True) as content:
                np.lib.format.write_array(content, array, allow_pickle=False)
    return stored


def _members(names: Sequence[str]) -> Iterator[str]:
    """Yield a safe file name in the zip for each tensor, under which numpy finds only that tensor.

    numpy looks a key up both with and without the suffix `.npy`. So if there are tensors named `w`
    and `w.npy`, then `w` is stored without the suffix.
    """
    wanted = set(names)
    taken: set[str] = set()
    copies: Counter[str] = Counter()
    for name in names:
        key = safe = _UNSAFE.sub("_", name[:_LONGEST_KEY])
        while True:
            bare = key + _SUFFIX in wanted
            free = key not in taken and (key == name or key not in wanted)
            if free and not (bare and key.endswith((_SUFFIX, "/"))):
                break
            copies[safe] += 1
            key = f"{safe}_{copies[safe]}"
        member = key if bare else key + _SUFFIX
        taken |= {key, member}
        yield member


def _plain_array(tensor: TensorProto | None, max_size: int) -> NDArray[Any]:
    """Return a tensor as an array of one of numpy's own types, which holds its values exactly."""
    if tensor is None:
        raise TensorError("it has no tensor")
    array = to_numpy(tensor, max_size=max_size)
    element = DTYPES[tensor.dtype].element
    if element is None:
        if any(string.endswith(b"\0") for string in array.flat):
            raise TensorError("numpy would drop the zero bytes at the end of a string")
        width = max(map(len, array.flat), default=0) or 1
        require_size(width * array.size, max_size)
        return array.astype(f"S{width}")
    if array.dtype.names:
        return array[array.dtype.names[0]]
    if array.dtype.type.__module__ == "numpy":
        return array
    return array.astype(element.code if isinstance(element, SizedInteger) else np.float32)
