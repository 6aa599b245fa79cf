"""Lists the `.proto` files of Google and TensorFlow whose classes come with pywire."""

from __future__ import annotations

from typing import NamedTuple

from pywire.proto.linking.features import PROTO2, PROTO3


class Contents(NamedTuple):
    """The declarations of one bundled file."""

    types: str
    """The names of the top-level messages and enums, separated by spaces."""
    syntax: str = PROTO3
    extension: tuple[str, int, str] | None = None
    """The file's extension, if it has one: the full name, the number and the extended message.

    The extended message is in `descriptor.proto`. The extension's type is the file's only type.
    """
    public_import: str = ""
    """The name of a file that this file imports with `import public`."""


_GOOGLE = {
    "any": Contents("Any"),
    "api": Contents("Api Method Mixin"),
    "duration": Contents("Duration"),
    "empty": Contents("Empty"),
    "field_mask": Contents("FieldMask"),
    "source_context": Contents("SourceContext"),
    "struct": Contents("Struct Value NullValue ListValue"),
    "timestamp": Contents("Timestamp"),
    "type": Contents("Type Field Enum EnumValue Option Syntax"),
    "wrappers": Contents(
        "DoubleValue FloatValue Int64Value UInt64Value Int32Value UInt32Value BoolValue "
        "StringValue BytesValue"
    ),
    "descriptor": Contents(
        "FileDescriptorSet Edition FileDescriptorProto DescriptorProto ExtensionRangeOptions "
        "FieldDescriptorProto OneofDescriptorProto EnumDescriptorProto EnumValueDescriptorProto "
        "ServiceDescriptorProto MethodDescriptorProto FileOptions MessageOptions FieldOptions "
        "OneofOptions EnumOptions EnumValueOptions ServiceOptions MethodOptions "
        "UninterpretedOption FeatureSet FeatureSetDefaults SourceCodeInfo GeneratedCodeInfo "
        "SymbolVisibility",
        PROTO2,
    ),
    "compiler/plugin": Contents("Version CodeGeneratorRequest CodeGeneratorResponse", PROTO2),
    "cpp_features": Contents("CppFeatures", PROTO2, ("pb.cpp", 1000, "FeatureSet")),
    "java_features": Contents("JavaFeatures", PROTO2, ("pb.java", 1001, "FeatureSet")),
    "go_features": Contents("GoFeatures", PROTO2, ("pb.go", 1002, "FeatureSet")),
    "c_sharp_features": Contents("CSharpFeatures", PROTO2, ("pb.csharp", 1004, "FeatureSet")),
    "cpp_file_options": Contents("CppFileOptions", PROTO2, ("pb.file.cpp", 990, "FileOptions")),
    "cpp_options": Contents("", public_import="google/protobuf/cpp_file_options.proto"),
    "json_enumvalue_options": Contents(
        "JsonEnumValueOptions", PROTO2, ("pb.enumvalue.json", 998, "EnumValueOptions")
    ),
    "json_options": Contents("", public_import="google/protobuf/json_enumvalue_options.proto"),
}

_TENSORFLOW = {
    "example/example": Contents("Example SequenceExample"),
    "example/feature": Contents(
        "BytesList FloatList Int64List Feature Features FeatureList FeatureLists"
    ),
    "framework/api_def": Contents("ApiDef ApiDefs"),
    "framework/attr_value": Contents("AttrValue NameAttrList"),
    "framework/full_type": Contents("FullTypeDef FullTypeId"),
    "framework/function": Contents("FunctionDefLibrary FunctionDef GradientDef RegisteredGradient"),
    "framework/graph": Contents("GraphDef"),
    "framework/graph_debug_info": Contents("GraphDebugInfo", PROTO2),
    "framework/kernel_def": Contents("KernelDef KernelList"),
    "framework/node_def": Contents("NodeDef"),
    "framework/op_def": Contents("OpDef OpDeprecation OpList"),
    "framework/resource_handle": Contents("ResourceHandleProto"),
    "framework/summary": Contents(
        "SummaryMetadata Summary DataClass", public_import="xla/tsl/protobuf/histogram.proto"
    ),
    "framework/tensor": Contents("TensorProto VariantTensorDataProto"),
    "framework/tensor_shape": Contents("TensorShapeProto"),
    "framework/tensor_slice": Contents("TensorSliceProto"),
    "framework/types": Contents("DataType"),
    "framework/variable": Contents(
        "VariableDef SaveSliceInfoDef VariableSynchronization VariableAggregation"
    ),
    "framework/versions": Contents("VersionDef"),
    "protobuf/fingerprint": Contents("FingerprintDef"),
    "protobuf/meta_graph": Contents(
        "MetaGraphDef CollectionDef TensorInfo SignatureDef AssetFileDef"
    ),
    "protobuf/saved_model": Contents("SavedModel"),
    "protobuf/saved_object_graph": Contents(
        "SavedObjectGraph SavedObject SavedUserObject SavedAsset SavedFunction CapturedTensor "
        "SavedConcreteFunction SavedBareConcreteFunction SavedConstant SavedVariable FunctionSpec "
        "SavedResource SaveableObject"
    ),
    "protobuf/saver": Contents("SaverDef"),
    "protobuf/struct": Contents(
        "StructuredValue NoneValue ListValue TupleValue DictValue PairValue NamedTupleValue "
        "TensorSpecProto BoundedTensorSpecProto TypeSpecProto"
    ),
    "protobuf/tensor_bundle": Contents("BundleHeaderProto BundleEntryProto"),
    "protobuf/trackable_object_graph": Contents("TrackableObjectGraph RegisteredSaver"),
    "util/event": Contents("Event SourceMetadata LogMessage SessionLog TaggedRunMetadata"),
}

_SERVING = {
    "apis/get_model_metadata": "SignatureDefMap GetModelMetadataRequest GetModelMetadataResponse",
    "apis/model": "ModelSpec",
    "apis/predict": "PredictRequest PredictStreamedOptions PredictResponse",
    "config/file_system_storage_path_source": "FileSystemStoragePathSourceConfig",
    "config/log_collector_config": "LogCollectorConfig",
    "config/logging_config": "PerTaskSamplingConfig SamplingConfig LoggingConfig",
    "config/model_server_config": "ModelConfig ModelConfigList ModelServerConfig ModelType",
}

BUNDLED_FILES = {
    **{f"google/protobuf/{stem}.proto": contents for stem, contents in _GOOGLE.items()},
    **{f"tensorflow/core/{stem}.proto": contents for stem, contents in _TENSORFLOW.items()},
    **{f"tensorflow_serving/{stem}.proto": Contents(types) for stem, types in _SERVING.items()},
    "tensorflow/python/training/checkpoint_state.proto": Contents("CheckpointState"),
    "xla/tsl/protobuf/histogram.proto": Contents("HistogramProto"),
}

BUNDLED_EXTENSIONS = {c.extension[0]: name for name, c in BUNDLED_FILES.items() if c.extension}
"""For the full name of each bundled extension, the name of the file that declares it."""
