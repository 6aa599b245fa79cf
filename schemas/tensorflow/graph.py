"""Graphs."""

from __future__ import annotations

from pywire import INT32, Message, field, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.function import FunctionDefLibrary
from pywire.schemas.tensorflow.graph_debug_info import GraphDebugInfo
from pywire.schemas.tensorflow.node_def import NodeDef
from pywire.schemas.tensorflow.versions import VersionDef


@dataclass(kw_only=True)
class GraphDef(Message, name="tensorflow.GraphDef"):
    """A computation: nodes, and the functions that they call."""

    node: list[NodeDef] = repeated(1, NodeDef, unordered=True)
    versions: VersionDef | None = optional(4, VersionDef)
    version: int = field(3, INT32)
    library: FunctionDefLibrary | None = optional(2, FunctionDefLibrary)
    debug_info: GraphDebugInfo | None = optional(5, GraphDebugInfo)
