"""Nested Python values, for the signatures of saved functions."""

from __future__ import annotations

from pywire import (
    BOOL,
    DOUBLE,
    INT32,
    SINT64,
    STRING,
    Enum,
    Message,
    field,
    mapping,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.data_type import DataType
from pywire.schemas.tensorflow.tensor import TensorProto
from pywire.schemas.tensorflow.tensor_shape import TensorShapeProto


@dataclass(kw_only=True)
class NoneValue(Message, name="tensorflow.NoneValue"):
    """Python's `None`."""


@dataclass(kw_only=True)
class TensorSpecProto(Message, name="tensorflow.TensorSpecProto"):
    """Stands for any tensor of a shape and dtype."""

    name: str = field(1, STRING)
    shape: TensorShapeProto | None = optional(2, TensorShapeProto)
    dtype: DataType = field(3, DataType)


@dataclass(kw_only=True)
class BoundedTensorSpecProto(Message, name="tensorflow.BoundedTensorSpecProto"):
    """Stands for any tensor of a shape and dtype whose values lie in a range."""

    name: str = field(1, STRING)
    shape: TensorShapeProto | None = optional(2, TensorShapeProto)
    dtype: DataType = field(3, DataType)
    minimum: TensorProto | None = optional(4, TensorProto)
    maximum: TensorProto | None = optional(5, TensorProto)


@dataclass(kw_only=True)
class ListValue(Message, name="tensorflow.ListValue"):
    """A Python list."""

    values: list[StructuredValue] = repeated(1, lambda: StructuredValue)


@dataclass(kw_only=True)
class TupleValue(Message, name="tensorflow.TupleValue"):
    """A Python tuple."""

    values: list[StructuredValue] = repeated(1, lambda: StructuredValue)


@dataclass(kw_only=True)
class DictValue(Message, name="tensorflow.DictValue"):
    """A Python dict with strings for keys."""

    fields: dict[str, StructuredValue] = mapping(1, STRING, lambda: StructuredValue)


@dataclass(kw_only=True)
class PairValue(Message, name="tensorflow.PairValue"):
    """One field of a named tuple."""

    key: str = field(1, STRING)
    value: StructuredValue | None = optional(2, lambda: StructuredValue)


@dataclass(kw_only=True)
class NamedTupleValue(Message, name="tensorflow.NamedTupleValue"):
    """A named tuple, with its fields in order."""

    name: str = field(1, STRING)
    values: list[PairValue] = repeated(2, PairValue)


@dataclass(kw_only=True)
class StructuredValue(Message, name="tensorflow.StructuredValue"):
    """A nested Python value, as functions take and return."""

    none_value: NoneValue | None = optional(1, NoneValue, oneof="kind")
    float64_value: float | None = optional(11, DOUBLE, oneof="kind")
    int64_value: int | None = optional(12, SINT64, oneof="kind")
    string_value: str | None = optional(13, STRING, oneof="kind")
    bool_value: bool | None = optional(14, BOOL, oneof="kind")
    tensor_shape_value: TensorShapeProto | None = optional(31, TensorShapeProto, oneof="kind")
    tensor_dtype_value: DataType | None = optional(32, DataType, oneof="kind")
    tensor_spec_value: TensorSpecProto | None = optional(33, TensorSpecProto, oneof="kind")
    type_spec_value: TypeSpecProto | None = optional(34, lambda: TypeSpecProto, oneof="kind")
    bounded_tensor_spec_value: BoundedTensorSpecProto | None = optional(
        35, BoundedTensorSpecProto, oneof="kind"
    )
    list_value: ListValue | None = optional(51, ListValue, oneof="kind")
    tuple_value: TupleValue | None = optional(52, TupleValue, oneof="kind")
    dict_value: DictValue | None = optional(53, DictValue, oneof="kind")
    named_tuple_value: NamedTupleValue | None = optional(54, NamedTupleValue, oneof="kind")
    tensor_value: TensorProto | None = optional(55, TensorProto, oneof="kind")
    numpy_value: TensorProto | None = optional(56, TensorProto, oneof="kind")


@dataclass(kw_only=True)
class TypeSpecProto(Message, name="tensorflow.TypeSpecProto"):
    """Describes a composite value, such as a sparse tensor or a dataset."""

    class TypeSpecClass(Enum, name="tensorflow.TypeSpecProto.TypeSpecClass"):
        """The subclass of `tf.TypeSpec` that this message stands for."""

        UNKNOWN = 0
        SPARSE_TENSOR_SPEC = 1
        INDEXED_SLICES_SPEC = 2
        RAGGED_TENSOR_SPEC = 3
        TENSOR_ARRAY_SPEC = 4
        DATA_DATASET_SPEC = 5
        DATA_ITERATOR_SPEC = 6
        OPTIONAL_SPEC = 7
        PER_REPLICA_SPEC = 8
        VARIABLE_SPEC = 9
        ROW_PARTITION_SPEC = 10
        REGISTERED_TYPE_SPEC = 12
        EXTENSION_TYPE_SPEC = 13

    type_spec_class: TypeSpecClass = field(1, TypeSpecClass)
    type_state: StructuredValue | None = optional(2, StructuredValue)
    type_spec_class_name: str = field(3, STRING)
    num_flat_components: int = field(4, INT32)
