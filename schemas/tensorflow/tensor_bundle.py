"""The values in the index of a checkpoint."""

from __future__ import annotations

from pywire import FIXED32, INT32, INT64, Enum, Message, field, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.data_type import DataType
from pywire.schemas.tensorflow.tensor_shape import TensorShapeProto
from pywire.schemas.tensorflow.tensor_slice import TensorSliceProto
from pywire.schemas.tensorflow.versions import VersionDef


@dataclass(kw_only=True)
class BundleHeaderProto(Message, name="tensorflow.BundleHeaderProto"):
    """Facts about the whole checkpoint. They are stored under the empty key."""

    class Endianness(Enum, name="tensorflow.BundleHeaderProto.Endianness"):
        """The byte order of the numbers in the shards."""

        LITTLE = 0
        BIG = 1

    num_shards: int = field(1, INT32)
    endianness: Endianness = field(2, Endianness)
    version: VersionDef | None = optional(3, VersionDef)


@dataclass(kw_only=True)
class BundleEntryProto(Message, name="tensorflow.BundleEntryProto"):
    """The position of one tensor's bytes, or the list of its slices if it is partitioned."""

    dtype: DataType = field(1, DataType)
    shape: TensorShapeProto | None = optional(2, TensorShapeProto)
    shard_id: int = field(3, INT32)
    offset: int = field(4, INT64)
    size: int = field(5, INT64)
    crc32c: int = field(6, FIXED32)
    slices: list[TensorSliceProto] = repeated(7, TensorSliceProto)
