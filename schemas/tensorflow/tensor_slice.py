"""Parts of tensors."""

from __future__ import annotations

from pywire import INT64, Message, field, optional, repeated
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class TensorSliceProto(Message, name="tensorflow.TensorSliceProto"):
    """A rectangular part of a tensor: an extent for each dimension."""

    @dataclass(kw_only=True)
    class Extent(Message, name="tensorflow.TensorSliceProto.Extent"):
        """A range in one dimension. With no length, it is the whole dimension."""

        start: int = field(1, INT64)
        length: int | None = optional(2, INT64, oneof="has_length_hack")

    extent: list[Extent] = repeated(1, Extent)
