"""The messages and enums of TensorFlow 2.22 and TensorFlow Serving.

Each module is imported on first use. Start with the message that your file holds: `GraphDef` for a
graph, `SavedModel` for `saved_model.pb`, `Example` for a training record, or `Event` for a
TensorBoard log.

A graph is a list of nodes. Each node applies an op, which is an operation such as `MatMul`, and has
attrs, which are that op's settings. A dtype is the type of a tensor's elements. A trace is the
graph that a `tf.function` made for one combination of argument types.
"""

from typing import TYPE_CHECKING

from pywire.lazy import lazy_exports

if TYPE_CHECKING:
    from pywire.schemas.tensorflow.api_def import ApiDef as ApiDef, ApiDefs as ApiDefs
    from pywire.schemas.tensorflow.attr_value import (
        AttrValue as AttrValue,
        NameAttrList as NameAttrList,
    )
    from pywire.schemas.tensorflow.checkpoint_state import CheckpointState as CheckpointState
    from pywire.schemas.tensorflow.data_type import DataType as DataType
    from pywire.schemas.tensorflow.event import (
        Event as Event,
        LogMessage as LogMessage,
        SessionLog as SessionLog,
        SourceMetadata as SourceMetadata,
        TaggedRunMetadata as TaggedRunMetadata,
    )
    from pywire.schemas.tensorflow.example import (
        BytesList as BytesList,
        Example as Example,
        Feature as Feature,
        FeatureList as FeatureList,
        FeatureLists as FeatureLists,
        Features as Features,
        FloatList as FloatList,
        Int64List as Int64List,
        SequenceExample as SequenceExample,
    )
    from pywire.schemas.tensorflow.fingerprint import FingerprintDef as FingerprintDef
    from pywire.schemas.tensorflow.full_type import (
        FullTypeDef as FullTypeDef,
        FullTypeId as FullTypeId,
    )
    from pywire.schemas.tensorflow.function import (
        FunctionDef as FunctionDef,
        FunctionDefLibrary as FunctionDefLibrary,
        GradientDef as GradientDef,
        RegisteredGradient as RegisteredGradient,
    )
    from pywire.schemas.tensorflow.graph import GraphDef as GraphDef
    from pywire.schemas.tensorflow.graph_debug_info import GraphDebugInfo as GraphDebugInfo
    from pywire.schemas.tensorflow.kernel_def import (
        KernelDef as KernelDef,
        KernelList as KernelList,
    )
    from pywire.schemas.tensorflow.meta_graph import (
        AssetFileDef as AssetFileDef,
        CollectionDef as CollectionDef,
        MetaGraphDef as MetaGraphDef,
        SignatureDef as SignatureDef,
        TensorInfo as TensorInfo,
    )
    from pywire.schemas.tensorflow.node_def import NodeDef as NodeDef
    from pywire.schemas.tensorflow.op_def import (
        OpDef as OpDef,
        OpDeprecation as OpDeprecation,
        OpList as OpList,
    )
    from pywire.schemas.tensorflow.resource_handle import ResourceHandleProto as ResourceHandleProto
    from pywire.schemas.tensorflow.saved_model import SavedModel as SavedModel
    from pywire.schemas.tensorflow.saved_object_graph import (
        CapturedTensor as CapturedTensor,
        FunctionSpec as FunctionSpec,
        SaveableObject as SaveableObject,
        SavedAsset as SavedAsset,
        SavedBareConcreteFunction as SavedBareConcreteFunction,
        SavedConcreteFunction as SavedConcreteFunction,
        SavedConstant as SavedConstant,
        SavedFunction as SavedFunction,
        SavedObject as SavedObject,
        SavedObjectGraph as SavedObjectGraph,
        SavedResource as SavedResource,
        SavedUserObject as SavedUserObject,
        SavedVariable as SavedVariable,
    )
    from pywire.schemas.tensorflow.saver import SaverDef as SaverDef
    from pywire.schemas.tensorflow.serving_apis import (
        GetModelMetadataRequest as GetModelMetadataRequest,
        GetModelMetadataResponse as GetModelMetadataResponse,
        ModelSpec as ModelSpec,
        PredictRequest as PredictRequest,
        PredictResponse as PredictResponse,
        PredictStreamedOptions as PredictStreamedOptions,
        SignatureDefMap as SignatureDefMap,
    )
    from pywire.schemas.tensorflow.serving_config import (
        FileSystemStoragePathSourceConfig as FileSystemStoragePathSourceConfig,
        LogCollectorConfig as LogCollectorConfig,
        LoggingConfig as LoggingConfig,
        ModelConfig as ModelConfig,
        ModelConfigList as ModelConfigList,
        ModelServerConfig as ModelServerConfig,
        ModelType as ModelType,
        PerTaskSamplingConfig as PerTaskSamplingConfig,
        SamplingConfig as SamplingConfig,
    )
    from pywire.schemas.tensorflow.structured_value import (
        BoundedTensorSpecProto as BoundedTensorSpecProto,
        DictValue as DictValue,
        ListValue as ListValue,
        NamedTupleValue as NamedTupleValue,
        NoneValue as NoneValue,
        PairValue as PairValue,
        StructuredValue as StructuredValue,
        TensorSpecProto as TensorSpecProto,
        TupleValue as TupleValue,
        TypeSpecProto as TypeSpecProto,
    )
    from pywire.schemas.tensorflow.summary import (
        DataClass as DataClass,
        HistogramProto as HistogramProto,
        Summary as Summary,
        SummaryMetadata as SummaryMetadata,
    )
    from pywire.schemas.tensorflow.tensor import (
        TensorProto as TensorProto,
        VariantTensorDataProto as VariantTensorDataProto,
    )
    from pywire.schemas.tensorflow.tensor_bundle import (
        BundleEntryProto as BundleEntryProto,
        BundleHeaderProto as BundleHeaderProto,
    )
    from pywire.schemas.tensorflow.tensor_shape import TensorShapeProto as TensorShapeProto
    from pywire.schemas.tensorflow.tensor_slice import TensorSliceProto as TensorSliceProto
    from pywire.schemas.tensorflow.trackable_object_graph import (
        RegisteredSaver as RegisteredSaver,
        TrackableObjectGraph as TrackableObjectGraph,
    )
    from pywire.schemas.tensorflow.variable import (
        SaveSliceInfoDef as SaveSliceInfoDef,
        VariableAggregation as VariableAggregation,
        VariableDef as VariableDef,
        VariableSynchronization as VariableSynchronization,
    )
    from pywire.schemas.tensorflow.versions import VersionDef as VersionDef
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "api_def": "ApiDef ApiDefs",
            "attr_value": "AttrValue NameAttrList",
            "checkpoint_state": "CheckpointState",
            "data_type": "DataType",
            "event": "Event LogMessage SessionLog SourceMetadata TaggedRunMetadata",
            "example": "BytesList Example Feature FeatureList FeatureLists Features FloatList "
            "Int64List SequenceExample",
            "fingerprint": "FingerprintDef",
            "full_type": "FullTypeDef FullTypeId",
            "function": "FunctionDef FunctionDefLibrary GradientDef RegisteredGradient",
            "graph": "GraphDef",
            "graph_debug_info": "GraphDebugInfo",
            "kernel_def": "KernelDef KernelList",
            "meta_graph": "AssetFileDef CollectionDef MetaGraphDef SignatureDef TensorInfo",
            "node_def": "NodeDef",
            "op_def": "OpDef OpDeprecation OpList",
            "resource_handle": "ResourceHandleProto",
            "saved_model": "SavedModel",
            "saved_object_graph": "CapturedTensor FunctionSpec SaveableObject SavedAsset "
            "SavedBareConcreteFunction SavedConcreteFunction SavedConstant "
            "SavedFunction SavedObject SavedObjectGraph SavedResource "
            "SavedUserObject SavedVariable",
            "saver": "SaverDef",
            "serving_apis": "GetModelMetadataRequest GetModelMetadataResponse ModelSpec "
            "PredictRequest PredictResponse PredictStreamedOptions SignatureDefMap",
            "serving_config": "FileSystemStoragePathSourceConfig LogCollectorConfig LoggingConfig "
            "ModelConfig ModelConfigList ModelServerConfig ModelType PerTaskSamplingConfig "
            "SamplingConfig",
            "structured_value": "BoundedTensorSpecProto DictValue ListValue NamedTupleValue "
            "NoneValue PairValue StructuredValue TensorSpecProto TupleValue "
            "TypeSpecProto",
            "summary": "DataClass HistogramProto Summary SummaryMetadata",
            "tensor": "TensorProto VariantTensorDataProto",
            "tensor_bundle": "BundleEntryProto BundleHeaderProto",
            "tensor_shape": "TensorShapeProto",
            "tensor_slice": "TensorSliceProto",
            "trackable_object_graph": "RegisteredSaver TrackableObjectGraph",
            "variable": "SaveSliceInfoDef VariableAggregation VariableDef VariableSynchronization",
            "versions": "VersionDef",
        },
    )
