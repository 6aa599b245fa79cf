"""google/protobuf/source_context.proto"""

from pywire import STRING, Message, field
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class SourceContext(Message, name="google.protobuf.SourceContext"):
    """The name of the `.proto` file that declares a type or a service."""

    file_name: str = field(1, STRING)
