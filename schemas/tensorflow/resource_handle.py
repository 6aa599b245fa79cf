"""References to stateful resources."""

from __future__ import annotations

from pywire import STRING, UINT64, Message, field, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.data_type import DataType
from pywire.schemas.tensorflow.tensor_shape import TensorShapeProto


@dataclass(kw_only=True)
class ResourceHandleProto(Message, name="tensorflow.ResourceHandleProto", reserved=[7]):
    """A reference to a resource, such as a variable, that lives on a device."""

    @dataclass(kw_only=True)
    class DtypeAndShape(Message, name="tensorflow.ResourceHandleProto.DtypeAndShape"):
        """Describes one tensor that the resource holds."""

        dtype: DataType = field(1, DataType)
        shape: TensorShapeProto | None = optional(2, TensorShapeProto)

    device: str = field(1, STRING)
    container: str = field(2, STRING)
    name: str = field(3, STRING)
    hash_code: int = field(4, UINT64)
    maybe_type_name: str = field(5, STRING)
    dtypes_and_shapes: list[DtypeAndShape] = repeated(6, DtypeAndShape)
