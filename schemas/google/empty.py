"""google/protobuf/empty.proto"""

from pywire import Message
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class Empty(Message, name="google.protobuf.Empty"):
    """A message with no fields."""
