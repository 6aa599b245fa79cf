"""Graphs with their signatures, collections and assets."""

from __future__ import annotations

from pywire import BOOL, BYTES, FLOAT, INT64, STRING, Message, field, mapping, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.google import Any
from pywire.schemas.tensorflow.data_type import DataType
from pywire.schemas.tensorflow.graph import GraphDef
from pywire.schemas.tensorflow.op_def import OpList
from pywire.schemas.tensorflow.saved_object_graph import SavedObjectGraph
from pywire.schemas.tensorflow.saver import SaverDef
from pywire.schemas.tensorflow.structured_value import TypeSpecProto
from pywire.schemas.tensorflow.tensor import TensorProto
from pywire.schemas.tensorflow.tensor_shape import TensorShapeProto


@dataclass(kw_only=True)
class TensorInfo(Message, name="tensorflow.TensorInfo"):
    """Where an input or output is in the graph, with its dtype and shape."""

    @dataclass(kw_only=True)
    class CooSparse(Message, name="tensorflow.TensorInfo.CooSparse"):
        """The names of the three tensors that make up a sparse one."""

        values_tensor_name: str = field(1, STRING)
        indices_tensor_name: str = field(2, STRING)
        dense_shape_tensor_name: str = field(3, STRING)

    @dataclass(kw_only=True)
    class CompositeTensor(Message, name="tensorflow.TensorInfo.CompositeTensor"):
        """A value made of several tensors, such as a ragged one."""

        type_spec: TypeSpecProto | None = optional(1, TypeSpecProto)
        components: list[TensorInfo] = repeated(2, lambda: TensorInfo)

    name: str | None = optional(1, STRING, oneof="encoding")
    coo_sparse: CooSparse | None = optional(4, CooSparse, oneof="encoding")
    composite_tensor: CompositeTensor | None = optional(5, CompositeTensor, oneof="encoding")
    dtype: DataType = field(2, DataType)
    tensor_shape: TensorShapeProto | None = optional(3, TensorShapeProto)


@dataclass(kw_only=True)
class AssetFileDef(Message, name="tensorflow.AssetFileDef"):
    """A file saved with a model, and the tensor that is fed its path."""

    tensor_info: TensorInfo | None = optional(1, TensorInfo)
    filename: str = field(2, STRING)


@dataclass(kw_only=True)
class CollectionDef(Message, name="tensorflow.CollectionDef"):
    """A named list that a graph keeps, such as the list of its variables."""

    @dataclass(kw_only=True)
    class NodeList(Message, name="tensorflow.CollectionDef.NodeList"):
        """The names of nodes or tensors."""

        value: list[str] = repeated(1, STRING)

    @dataclass(kw_only=True)
    class BytesList(Message, name="tensorflow.CollectionDef.BytesList"):
        """Strings, which are often encoded messages."""

        value: list[bytes] = repeated(1, BYTES)

    @dataclass(kw_only=True)
    class Int64List(Message, name="tensorflow.CollectionDef.Int64List"):
        """A collection of integers."""

        value: list[int] = repeated(1, INT64)

    @dataclass(kw_only=True)
    class FloatList(Message, name="tensorflow.CollectionDef.FloatList"):
        """A collection of floats."""

        value: list[float] = repeated(1, FLOAT)

    @dataclass(kw_only=True)
    class AnyList(Message, name="tensorflow.CollectionDef.AnyList"):
        """Messages of any type."""

        value: list[Any] = repeated(1, Any)

    node_list: NodeList | None = optional(1, NodeList, oneof="kind")
    bytes_list: BytesList | None = optional(2, BytesList, oneof="kind")
    int64_list: Int64List | None = optional(3, Int64List, oneof="kind")
    float_list: FloatList | None = optional(4, FloatList, oneof="kind")
    any_list: AnyList | None = optional(5, AnyList, oneof="kind")


@dataclass(kw_only=True)
class SignatureDef(Message, name="tensorflow.SignatureDef"):
    """An entry point of a model: its inputs and outputs by name."""

    inputs: dict[str, TensorInfo] = mapping(1, STRING, TensorInfo)
    outputs: dict[str, TensorInfo] = mapping(2, STRING, TensorInfo)
    method_name: str = field(3, STRING)
    defaults: dict[str, TensorProto] = mapping(4, STRING, TensorProto)


@dataclass(kw_only=True)
class MetaGraphDef(Message, name="tensorflow.MetaGraphDef"):
    """A graph, with the information that is needed to restore and to serve it."""

    @dataclass(kw_only=True)
    class MetaInfoDef(Message, name="tensorflow.MetaGraphDef.MetaInfoDef"):
        """The tags of a graph, the ops that it uses and the release that wrote it."""

        meta_graph_version: str = field(1, STRING)
        stripped_op_list: OpList | None = optional(2, OpList)
        any_info: Any | None = optional(3, Any)
        tags: list[str] = repeated(4, STRING)
        tensorflow_version: str = field(5, STRING)
        tensorflow_git_version: str = field(6, STRING)
        stripped_default_attrs: bool = field(7, BOOL)
        function_aliases: dict[str, str] = mapping(8, STRING, STRING)

    meta_info_def: MetaInfoDef | None = optional(1, MetaInfoDef)
    graph_def: GraphDef | None = optional(2, GraphDef)
    saver_def: SaverDef | None = optional(3, SaverDef)
    collection_def: dict[str, CollectionDef] = mapping(4, STRING, CollectionDef)
    signature_def: dict[str, SignatureDef] = mapping(5, STRING, SignatureDef)
    asset_file_def: list[AssetFileDef] = repeated(6, AssetFileDef)
    object_graph_def: SavedObjectGraph | None = optional(7, SavedObjectGraph)
