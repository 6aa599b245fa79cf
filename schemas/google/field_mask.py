"""google/protobuf/field_mask.proto"""

from pywire import STRING, Message, repeated
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class FieldMask(Message, name="google.protobuf.FieldMask"):
    """A set of fields, each given as a path such as `author.name`."""

    paths: list[str] = repeated(1, STRING)
