"""google/protobuf/empty.proto"""

from dataclasses import dataclass

from pywire import Message


@dataclass(kw_only=True)
class Empty(Message, name="google.protobuf.Empty"):
    """A message with no fields."""
