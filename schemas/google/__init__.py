"""The messages and enums of google/protobuf/*.proto. Each module is imported on first use.

The modules whose names start with `descriptor` have the messages that describe a `.proto` file;
start with `FileDescriptorProto`. `language_features` and `plugin` serve code generators. The other
modules are the well-known types, such as `Timestamp` and `Any`, which `pywire.wellknown` converts
to and from Python values.
"""

from typing import TYPE_CHECKING

from pywire.lazy import lazy_exports

if TYPE_CHECKING:
    from pywire.schemas.google.any import Any as Any
    from pywire.schemas.google.api import Api as Api, Method as Method, Mixin as Mixin
    from pywire.schemas.google.descriptor import (
        DescriptorProto as DescriptorProto,
        EnumDescriptorProto as EnumDescriptorProto,
        EnumValueDescriptorProto as EnumValueDescriptorProto,
        FieldDescriptorProto as FieldDescriptorProto,
        FileDescriptorProto as FileDescriptorProto,
        FileDescriptorSet as FileDescriptorSet,
        GeneratedCodeInfo as GeneratedCodeInfo,
        MethodDescriptorProto as MethodDescriptorProto,
        OneofDescriptorProto as OneofDescriptorProto,
        ServiceDescriptorProto as ServiceDescriptorProto,
        SourceCodeInfo as SourceCodeInfo,
        SymbolVisibility as SymbolVisibility,
    )
    from pywire.schemas.google.descriptor_features import (
        Edition as Edition,
        FeatureSet as FeatureSet,
        FeatureSetDefaults as FeatureSetDefaults,
    )
    from pywire.schemas.google.descriptor_options import (
        EnumOptions as EnumOptions,
        EnumValueOptions as EnumValueOptions,
        ExtensionRangeOptions as ExtensionRangeOptions,
        FieldOptions as FieldOptions,
        FileOptions as FileOptions,
        MessageOptions as MessageOptions,
        MethodOptions as MethodOptions,
        OneofOptions as OneofOptions,
        ServiceOptions as ServiceOptions,
        UninterpretedOption as UninterpretedOption,
    )
    from pywire.schemas.google.duration import Duration as Duration
    from pywire.schemas.google.empty import Empty as Empty
    from pywire.schemas.google.field_mask import FieldMask as FieldMask
    from pywire.schemas.google.language_features import (
        CppFeatures as CppFeatures,
        CppFileOptions as CppFileOptions,
        CSharpFeatures as CSharpFeatures,
        GoFeatures as GoFeatures,
        JavaFeatures as JavaFeatures,
        JsonEnumValueOptions as JsonEnumValueOptions,
    )
    from pywire.schemas.google.plugin import (
        CodeGeneratorRequest as CodeGeneratorRequest,
        CodeGeneratorResponse as CodeGeneratorResponse,
        Version as Version,
    )
    from pywire.schemas.google.source_context import SourceContext as SourceContext
    from pywire.schemas.google.struct import (
        ListValue as ListValue,
        NullValue as NullValue,
        Struct as Struct,
        Value as Value,
    )
    from pywire.schemas.google.timestamp import Timestamp as Timestamp
    from pywire.schemas.google.type import (
        Enum as Enum,
        EnumValue as EnumValue,
        Field as Field,
        Option as Option,
        Syntax as Syntax,
        Type as Type,
    )
    from pywire.schemas.google.wrappers import (
        BoolValue as BoolValue,
        BytesValue as BytesValue,
        DoubleValue as DoubleValue,
        FloatValue as FloatValue,
        Int32Value as Int32Value,
        Int64Value as Int64Value,
        StringValue as StringValue,
        UInt32Value as UInt32Value,
        UInt64Value as UInt64Value,
    )
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "any": "Any",
            "api": "Api Method Mixin",
            "descriptor": "DescriptorProto EnumDescriptorProto EnumValueDescriptorProto "
            "FieldDescriptorProto FileDescriptorProto FileDescriptorSet GeneratedCodeInfo "
            "MethodDescriptorProto OneofDescriptorProto ServiceDescriptorProto SourceCodeInfo "
            "SymbolVisibility",
            "descriptor_features": "Edition FeatureSet FeatureSetDefaults",
            "descriptor_options": "EnumOptions EnumValueOptions ExtensionRangeOptions "
            "FieldOptions FileOptions MessageOptions MethodOptions OneofOptions ServiceOptions "
            "UninterpretedOption",
            "duration": "Duration",
            "empty": "Empty",
            "field_mask": "FieldMask",
            "language_features": "CppFeatures CppFileOptions CSharpFeatures GoFeatures "
            "JavaFeatures JsonEnumValueOptions",
            "plugin": "CodeGeneratorRequest CodeGeneratorResponse Version",
            "source_context": "SourceContext",
            "struct": "ListValue NullValue Struct Value",
            "timestamp": "Timestamp",
            "type": "Enum EnumValue Field Option Syntax Type",
            "wrappers": "BoolValue BytesValue DoubleValue FloatValue Int32Value Int64Value "
            "StringValue UInt32Value UInt64Value",
        },
    )
