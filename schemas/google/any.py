"""google/protobuf/any.proto"""

from pywire import BYTES, STRING, Message, field
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class Any(Message, name="google.protobuf.Any"):
    """An encoded message, with a URL whose last segment is the full name of its type."""

    type_url: str = field(1, STRING)
    value: bytes = field(2, BYTES)
