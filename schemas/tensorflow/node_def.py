"""The nodes of a graph."""

from __future__ import annotations

from pywire import STRING, Message, field, mapping, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.attr_value import AttrValue
from pywire.schemas.tensorflow.full_type import FullTypeDef


@dataclass(kw_only=True)
class NodeDef(Message, name="tensorflow.NodeDef"):
    """One use of an op in a graph."""

    @dataclass(kw_only=True)
    class ExperimentalDebugInfo(Message, name="tensorflow.NodeDef.ExperimentalDebugInfo"):
        """The nodes and functions that an optimiser made this node from."""

        original_node_names: list[str] = repeated(1, STRING)
        original_func_names: list[str] = repeated(2, STRING)

    name: str = field(1, STRING)
    op: str = field(2, STRING)
    input: list[str] = repeated(3, STRING)
    device: str = field(4, STRING)
    attr: dict[str, AttrValue] = mapping(5, STRING, AttrValue)
    experimental_debug_info: ExperimentalDebugInfo | None = optional(6, ExperimentalDebugInfo)
    experimental_type: FullTypeDef | None = optional(7, FullTypeDef)
