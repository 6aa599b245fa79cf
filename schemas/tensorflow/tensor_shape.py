"""The shapes of tensors."""

from __future__ import annotations

from pywire import BOOL, INT64, STRING, Message, field, repeated
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class TensorShapeProto(Message, name="tensorflow.TensorShapeProto"):
    """The dimensions of a tensor, outermost first. A scalar has none."""

    @dataclass(kw_only=True)
    class Dim(Message, name="tensorflow.TensorShapeProto.Dim"):
        """One dimension. A size of -1 means that the size is unknown."""

        size: int = field(1, INT64)
        name: str = field(2, STRING)

    dim: list[Dim] = repeated(2, Dim)
    unknown_rank: bool = field(3, BOOL)
