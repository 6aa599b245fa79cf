"""google/protobuf/field_mask.proto"""

from pywire import STRING, Message, repeated
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class FieldMask(Message, name="google.protobuf.FieldMask"):
    """A choice of fields, each as a dotted path."""

    paths: list[str] = repeated(1, STRING)
