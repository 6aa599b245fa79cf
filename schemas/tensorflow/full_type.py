"""Type expressions, which say more than a dtype can."""

from __future__ import annotations

from pywire import INT64, STRING, Enum, Message, field, optional, repeated
from pywire.schemas.decorator import dataclass


class FullTypeId(Enum, name="tensorflow.FullTypeId"):
    """The constructors of type expressions."""

    TFT_UNSET = 0
    TFT_VAR = 1
    TFT_ANY = 2
    TFT_PRODUCT = 3
    TFT_NAMED = 4
    TFT_FOR_EACH = 20
    TFT_CALLABLE = 100
    TFT_TENSOR = 1000
    TFT_ARRAY = 1001
    TFT_OPTIONAL = 1002
    TFT_LITERAL = 1003
    TFT_ENCODED = 1004
    TFT_SHAPE_TENSOR = 1005
    TFT_BOOL = 200
    TFT_UINT8 = 201
    TFT_UINT16 = 202
    TFT_UINT32 = 203
    TFT_UINT64 = 204
    TFT_INT8 = 205
    TFT_INT16 = 206
    TFT_INT32 = 207
    TFT_INT64 = 208
    TFT_HALF = 209
    TFT_FLOAT = 210
    TFT_DOUBLE = 211
    TFT_BFLOAT16 = 215
    TFT_COMPLEX64 = 212
    TFT_COMPLEX128 = 213
    TFT_STRING = 214
    TFT_DATASET = 10102
    TFT_RAGGED = 10103
    TFT_ITERATOR = 10104
    TFT_MUTEX_LOCK = 10202
    TFT_LEGACY_VARIANT = 10203


@dataclass(kw_only=True)
class FullTypeDef(Message, name="tensorflow.FullTypeDef"):
    """A type expression: a constructor applied to arguments."""

    type_id: FullTypeId = field(1, FullTypeId)
    args: list[FullTypeDef] = repeated(2, lambda: FullTypeDef)
    s: str | None = optional(3, STRING, oneof="attr")
    i: int | None = optional(4, INT64, oneof="attr")
