"""The outermost message of a SavedModel."""

from __future__ import annotations

from pywire import INT64, Message, field, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.meta_graph import MetaGraphDef


@dataclass(kw_only=True)
class SavedModel(Message, name="tensorflow.SavedModel"):
    """The file `saved_model.pb`: one graph for each set of tags."""

    saved_model_schema_version: int = field(1, INT64)
    meta_graphs: list[MetaGraphDef] = repeated(2, MetaGraphDef)
