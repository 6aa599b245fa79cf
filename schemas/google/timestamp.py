"""google/protobuf/timestamp.proto"""

from pywire import INT32, INT64, Message, field
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class Timestamp(Message, name="google.protobuf.Timestamp"):
    """An instant, counted from the Unix epoch. `nanos` is never negative."""

    seconds: int = field(1, INT64)
    nanos: int = field(2, INT32)
