"""The wire format with no schema: varints, zigzag, floats, tags and fields.

Each `read_x(data, position, end)` returns what it read and the position after it, never looks at
`data[end]` or beyond, and raises `DecodeError`. Each `encode_x` returns bytes.
"""

from pywire.wire.fields import (
    MAX_FIELD_NUMBER,
    RawField,
    Span,
    WireType,
    encode_field,
    encode_tag,
    iter_fields,
    iter_spans,
    read_field,
    read_fixed,
    read_length,
    read_span,
    read_tag,
)
from pywire.wire.floats import (
    float32_from_bits,
    float32_to_bits,
    float64_from_bits,
    float64_to_bits,
    round_to_float32,
)
from pywire.wire.limits import MAX_DEPTH, MAX_SIZE
from pywire.wire.varint import (
    Buffer,
    decode_zigzag,
    encode_varint,
    encode_zigzag,
    read_varint,
    to_signed,
)

__all__ = [
    "MAX_DEPTH",
    "MAX_FIELD_NUMBER",
    "MAX_SIZE",
    "Buffer",
    "RawField",
    "Span",
    "WireType",
    "decode_zigzag",
    "encode_field",
    "encode_tag",
    "encode_varint",
    "encode_zigzag",
    "float32_from_bits",
    "float32_to_bits",
    "float64_from_bits",
    "float64_to_bits",
    "iter_fields",
    "iter_spans",
    "read_field",
    "read_fixed",
    "read_length",
    "read_span",
    "read_tag",
    "read_varint",
    "round_to_float32",
    "to_signed",
]
