"""How ops appear in client languages."""

from __future__ import annotations

from pywire import BOOL, INT32, STRING, Enum, Message, field, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.attr_value import AttrValue


@dataclass(kw_only=True)
class ApiDef(Message, name="tensorflow.ApiDef"):
    """How an op is named and documented in a client language."""

    class Visibility(Enum, name="tensorflow.ApiDef.Visibility"):
        """Whether a client language gets a public wrapper, a private one or none."""

        DEFAULT_VISIBILITY = 0
        VISIBLE = 1
        SKIP = 2
        HIDDEN = 3

    @dataclass(kw_only=True)
    class Endpoint(Message, name="tensorflow.ApiDef.Endpoint"):
        """One of the names by which clients call the op."""

        name: str = field(1, STRING)
        deprecated: bool = field(3, BOOL)
        deprecation_version: int = field(4, INT32)

    @dataclass(kw_only=True)
    class Arg(Message, name="tensorflow.ApiDef.Arg"):
        """The client's name and documentation for an input or output."""

        name: str = field(1, STRING)
        rename_to: str = field(2, STRING)
        description: str = field(3, STRING)

    @dataclass(kw_only=True)
    class Attr(Message, name="tensorflow.ApiDef.Attr"):
        """The client's name, default and documentation for an attr."""

        name: str = field(1, STRING)
        rename_to: str = field(2, STRING)
        default_value: AttrValue | None = optional(3, AttrValue)
        description: str = field(4, STRING)

    graph_op_name: str = field(1, STRING)
    deprecation_message: str = field(12, STRING)
    deprecation_version: int = field(13, INT32)
    visibility: Visibility = field(2, Visibility)
    endpoint: list[Endpoint] = repeated(3, Endpoint)
    in_arg: list[Arg] = repeated(4, Arg)
    out_arg: list[Arg] = repeated(5, Arg)
    arg_order: list[str] = repeated(11, STRING)
    attr: list[Attr] = repeated(6, Attr)
    summary: str = field(7, STRING)
    description: str = field(8, STRING)
    description_prefix: str = field(9, STRING)
    description_suffix: str = field(10, STRING)


@dataclass(kw_only=True)
class ApiDefs(Message, name="tensorflow.ApiDefs"):
    """The API descriptions of many ops."""

    op: list[ApiDef] = repeated(1, ApiDef)
