"""Reads and writes protobuf's binary format, the "wire format", without a schema.

An encoded message is a sequence of fields. Each field has a number and a value. The bytes say where
each value ends, but not the field's name or type; only a schema knows those. `pywire.binary` adds
the schema.

- `varint`: integers that take as few bytes as they need. Start here.
- `fields`: tags, wire types and whole fields. Read this next.
- `floats`: floats and their bit patterns.
- `limits`: the default limits on size and nesting.
- `bulk`: a fast way to convert thousands of varints at once. You can skip it.

The `read_...` functions take `(data, position, end)`, and most return the value that they read and
the position after it. They never look at `data[end]` or beyond, and they raise `DecodeError` for
bad bytes. `encode_varint`, `encode_tag` and `encode_field` return bytes.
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
