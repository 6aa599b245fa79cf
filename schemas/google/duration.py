"""google/protobuf/duration.proto"""

from pywire import INT32, INT64, Message, field
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class Duration(Message, name="google.protobuf.Duration"):
    """A length of time. `seconds` and `nanos` never have opposite signs."""

    seconds: int = field(1, INT64)
    nanos: int = field(2, INT32)
