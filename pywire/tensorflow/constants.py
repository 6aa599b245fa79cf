"""The constants of a model as a `.npz` file that numpy alone can read, with no pickle."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO

from pywire.errors import PywireError
from pywire.extras import needs_extra
from pywire.model.message import Message
from pywire.schemas.tensorflow import AttrValue, NodeDef
from pywire.tensorflow.arrays import to_numpy
from pywire.tensorflow.dtypes import DTYPES
from pywire.tensorflow.elements import Integer
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.models import nodes_of
from pywire.tensorflow.tensors import require_size

with needs_extra("tensorflow"):
    import numpy as np
    from numpy.typing import NDArray

_LONGEST_KEY = 65531  # Bytes in a zip member's name, less ".npy".


def write_constants(model: Message, file: BinaryIO, max_size: int) -> Iterator[tuple[str, str]]:
    """Store each `Const` in turn. Give its key, and why it was left out or else an empty string."""
    stored = set()
    with zipfile.ZipFile(file, "w") as archive:
        for body, node in nodes_of(model):
            if node.op != "Const":
                continue
            key = body.prefix + node.name
            try:
                if key in stored or "\0" in key or len(key.encode()) > _LONGEST_KEY:
                    raise TensorError("its name is taken, or is not one that a zip file can hold")
                array = _plain_array(node, max_size)
            except PywireError as error:
                yield key, str(error)
                continue
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
            stored.add(key)
            yield key, ""


def _plain_array(node: NodeDef, max_size: int) -> NDArray[Any]:
    """The value, in the narrowest of numpy's own types that holds it exactly."""
    tensor = node.attr.get("value", AttrValue()).tensor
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
    return array.astype(element.code if isinstance(element, Integer) else np.float32)
