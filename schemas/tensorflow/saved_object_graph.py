"""The Python objects of a SavedModel."""

from __future__ import annotations

from pywire import BOOL, INT32, INT64, STRING, Enum, Message, field, mapping, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.google import Any
from pywire.schemas.tensorflow.data_type import DataType
from pywire.schemas.tensorflow.structured_value import StructuredValue
from pywire.schemas.tensorflow.tensor_shape import TensorShapeProto
from pywire.schemas.tensorflow.trackable_object_graph import TrackableObjectGraph
from pywire.schemas.tensorflow.variable import VariableAggregation, VariableSynchronization
from pywire.schemas.tensorflow.versions import VersionDef


@dataclass(kw_only=True)
class SavedUserObject(Message, name="tensorflow.SavedUserObject"):
    """An object that the loader rebuilds from its identifier, such as a Keras layer."""

    identifier: str = field(1, STRING)
    version: VersionDef | None = optional(2, VersionDef)
    metadata: str = field(3, STRING)


@dataclass(kw_only=True)
class SavedAsset(Message, name="tensorflow.SavedAsset"):
    """A file, by its index in the `asset_file_def` of the MetaGraphDef."""

    asset_file_def_index: int = field(1, INT32)


@dataclass(kw_only=True)
class FunctionSpec(Message, name="tensorflow.FunctionSpec", reserved=[3, 4]):
    """The Python signature of a `tf.function`."""

    class JitCompile(Enum, name="tensorflow.FunctionSpec.JitCompile"):
        """Whether XLA compiles the function."""

        DEFAULT = 0
        ON = 1
        OFF = 2

    fullargspec: StructuredValue | None = optional(1, StructuredValue)
    is_method: bool = field(2, BOOL)
    input_signature: StructuredValue | None = optional(5, StructuredValue)
    jit_compile: JitCompile = field(6, JitCompile)


@dataclass(kw_only=True)
class SavedFunction(Message, name="tensorflow.SavedFunction"):
    """A `tf.function`, with the names of its traces."""

    concrete_functions: list[str] = repeated(1, STRING)
    function_spec: FunctionSpec | None = optional(2, FunctionSpec)


@dataclass(kw_only=True)
class SavedVariable(Message, name="tensorflow.SavedVariable"):
    """Describes a variable. Its value is in the checkpoint."""

    dtype: DataType = field(1, DataType)
    shape: TensorShapeProto | None = optional(2, TensorShapeProto)
    trainable: bool = field(3, BOOL)
    synchronization: VariableSynchronization = field(4, VariableSynchronization)
    aggregation: VariableAggregation = field(5, VariableAggregation)
    name: str = field(6, STRING)
    device: str = field(7, STRING)
    experimental_distributed_variable_components: list[SavedVariable] = repeated(
        8, lambda: SavedVariable
    )


@dataclass(kw_only=True)
class SavedBareConcreteFunction(Message, name="tensorflow.SavedBareConcreteFunction"):
    """A trace that was saved without its `tf.function`."""

    concrete_function_name: str = field(1, STRING)
    argument_keywords: list[str] = repeated(2, STRING)
    allowed_positional_arguments: int = field(3, INT64)
    function_spec: FunctionSpec | None = optional(4, FunctionSpec)


@dataclass(kw_only=True)
class SavedConstant(Message, name="tensorflow.SavedConstant"):
    """A constant, by the name of its node."""

    operation: str = field(1, STRING)


@dataclass(kw_only=True)
class SavedResource(Message, name="tensorflow.SavedResource"):
    """A resource, such as a lookup table."""

    device: str = field(1, STRING)


@dataclass(kw_only=True)
class CapturedTensor(Message, name="tensorflow.CapturedTensor"):
    """A tensor within a trace that another function refers to."""

    name: str = field(1, STRING)
    concrete_function: str = field(2, STRING)


@dataclass(kw_only=True)
class SaveableObject(Message, name="tensorflow.SaveableObject"):
    """The functions that save and restore an object, as indices of nodes."""

    save_function: int = field(2, INT32)
    restore_function: int = field(3, INT32)


@dataclass(kw_only=True)
class SavedObject(Message, name="tensorflow.SavedObject", reserved=[2, "attributes"]):
    """One object, and its edges to others."""

    children: list[TrackableObjectGraph.TrackableObject.ObjectReference] = repeated(
        1, TrackableObjectGraph.TrackableObject.ObjectReference
    )
    dependencies: list[TrackableObjectGraph.TrackableObject.ObjectReference] = repeated(
        15, TrackableObjectGraph.TrackableObject.ObjectReference
    )
    slot_variables: list[TrackableObjectGraph.TrackableObject.SlotVariableReference] = repeated(
        3, TrackableObjectGraph.TrackableObject.SlotVariableReference
    )
    user_object: SavedUserObject | None = optional(4, SavedUserObject, oneof="kind")
    asset: SavedAsset | None = optional(5, SavedAsset, oneof="kind")
    function: SavedFunction | None = optional(6, SavedFunction, oneof="kind")
    variable: SavedVariable | None = optional(7, SavedVariable, oneof="kind")
    bare_concrete_function: SavedBareConcreteFunction | None = optional(
        8, SavedBareConcreteFunction, oneof="kind"
    )
    constant: SavedConstant | None = optional(9, SavedConstant, oneof="kind")
    resource: SavedResource | None = optional(10, SavedResource, oneof="kind")
    captured_tensor: CapturedTensor | None = optional(12, CapturedTensor, oneof="kind")
    saveable_objects: dict[str, SaveableObject] = mapping(11, STRING, SaveableObject)
    registered_name: str = field(13, STRING)
    serialized_user_proto: Any | None = optional(14, Any)
    registered_saver: str = field(16, STRING)


@dataclass(kw_only=True)
class SavedConcreteFunction(Message, name="tensorflow.SavedConcreteFunction"):
    """The captured values, the inputs and the outputs of one trace of a function."""

    bound_inputs: list[int] = repeated(2, INT32)
    canonicalized_input_signature: StructuredValue | None = optional(3, StructuredValue)
    output_signature: StructuredValue | None = optional(4, StructuredValue)


@dataclass(kw_only=True)
class SavedObjectGraph(Message, name="tensorflow.SavedObjectGraph"):
    """The Python objects of a saved model. The first node is the root."""

    nodes: list[SavedObject] = repeated(1, SavedObject)
    concrete_functions: dict[str, SavedConcreteFunction] = mapping(2, STRING, SavedConcreteFunction)
