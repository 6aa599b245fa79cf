"""The messages and enums of google/protobuf/*.proto. Each module is imported on first use."""

from typing import TYPE_CHECKING

from pywire.lazy import lazy_exports

if TYPE_CHECKING:
    from pywire.schemas.google.any import Any as Any
    from pywire.schemas.google.duration import Duration as Duration
    from pywire.schemas.google.empty import Empty as Empty
    from pywire.schemas.google.field_mask import FieldMask as FieldMask
    from pywire.schemas.google.source_context import SourceContext as SourceContext
    from pywire.schemas.google.struct import (
        ListValue as ListValue,
        NullValue as NullValue,
        Struct as Struct,
        Value as Value,
    )
    from pywire.schemas.google.timestamp import Timestamp as Timestamp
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
            "duration": "Duration",
            "empty": "Empty",
            "field_mask": "FieldMask",
            "source_context": "SourceContext",
            "struct": "ListValue NullValue Struct Value",
            "timestamp": "Timestamp",
            "wrappers": "BoolValue BytesValue DoubleValue FloatValue Int32Value Int64Value "
            "StringValue UInt32Value UInt64Value",
        },
    )
