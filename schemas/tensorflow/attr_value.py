"""The values of attrs."""

from __future__ import annotations

from pywire import BOOL, BYTES, FLOAT, INT64, STRING, Message, field, mapping, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.data_type import DataType
from pywire.schemas.tensorflow.tensor import TensorProto
from pywire.schemas.tensorflow.tensor_shape import TensorShapeProto


@dataclass(kw_only=True)
class NameAttrList(Message, name="tensorflow.NameAttrList"):
    """A function by name, with the attrs to instantiate it with."""

    name: str = field(1, STRING)
    attr: dict[str, AttrValue] = mapping(2, STRING, lambda: AttrValue)


@dataclass(kw_only=True)
class AttrValue(Message, name="tensorflow.AttrValue"):
    """The value of an attr: a setting that is fixed when the graph is built."""

    @dataclass(kw_only=True)
    class ListValue(Message, name="tensorflow.AttrValue.ListValue"):
        """The value of a `list(...)` attr. At most one of the lists has elements."""

        s: list[bytes] = repeated(2, BYTES)
        i: list[int] = repeated(3, INT64)
        f: list[float] = repeated(4, FLOAT)
        b: list[bool] = repeated(5, BOOL)
        type: list[DataType] = repeated(6, DataType)
        shape: list[TensorShapeProto] = repeated(7, TensorShapeProto)
        tensor: list[TensorProto] = repeated(8, TensorProto)
        func: list[NameAttrList] = repeated(9, NameAttrList)

    s: bytes | None = optional(2, BYTES, oneof="value")
    i: int | None = optional(3, INT64, oneof="value")
    f: float | None = optional(4, FLOAT, oneof="value")
    b: bool | None = optional(5, BOOL, oneof="value")
    type: DataType | None = optional(6, DataType, oneof="value")
    shape: TensorShapeProto | None = optional(7, TensorShapeProto, oneof="value")
    tensor: TensorProto | None = optional(8, TensorProto, oneof="value")
    list: ListValue | None = optional(1, ListValue, oneof="value")
    func: NameAttrList | None = optional(10, NameAttrList, oneof="value")
    placeholder: str | None = optional(9, STRING, oneof="value")
