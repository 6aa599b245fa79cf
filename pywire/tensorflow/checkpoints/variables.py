"""The variables of a model: their own names in a checkpoint, and what a graph says of them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pywire import decode
from pywire.files.saved_models import restores_variables
from pywire.schemas.tensorflow import (
    AttrValue,
    DataType,
    SavedObjectGraph,
    TensorShapeProto,
    TrackableObjectGraph,
)
from pywire.tensorflow.checkpoints.reader import Checkpoint, load_checkpoint
from pywire.tensorflow.errors import CheckpointError, blame
from pywire.tensorflow.graphs.model_folder import saved_model_index
from pywire.tensorflow.graphs.models import VARIABLE_OPS, Graph, node_names
from pywire.tensorflow.graphs.references import collected_variables
from pywire.tensorflow.tensors.dtypes import OPAQUE

OBJECT_GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"
"""The key under which TensorFlow 2 stores a TrackableObjectGraph."""

_VALUE = "/.ATTRIBUTES/VARIABLE_VALUE"


class Variable(NamedTuple):
    """A variable as a model declares it."""

    name: str
    dtype: int
    shape: TensorShapeProto | None
    trainable: bool | None
    """`None` if the model does not say."""
    object_id: int | None = None
    """In TensorFlow 2, its index in the object graphs of both the model and its checkpoint."""


def load_variables(path: str | os.PathLike[str]) -> Checkpoint:
    """The arrays of a checkpoint by the variables' own names, read as `load_checkpoint` does.

    One with no name keeps its key, and those that share a name are each `name@object`. A variant,
    such as the state of an iterator, holds no array, and is left to `load_checkpoint`.
    """
    tensors = by_name(load_checkpoint(path))
    return tensors.renamed({name: name for name in tensors if tensors.dtype(name) not in OPAQUE})


def by_name(checkpoint: Checkpoint) -> Checkpoint:
    """Every tensor of a checkpoint but its object graph, each under a name of its own."""
    own = {a.checkpoint_key: a.full_name for node in _objects(checkpoint) for a in node.attributes}
    names = {key: own.get(key) or key for key in checkpoint if key != OBJECT_GRAPH}
    uses = Counter(names.values())
    keys: dict[str, str] = {}
    for key, name in names.items():
        if uses[name] > 1 and name != key:
            name = f"{name}@{key.removesuffix(_VALUE)}"
            while name in uses or name in keys:
                name += "_"
        keys[name] = key
    return checkpoint.renamed(keys)


def keys_by_object(checkpoint: Checkpoint) -> dict[int, str]:
    """The key of each variable of TensorFlow 2, by its `object_id`."""
    return {
        index: attribute.checkpoint_key
        for index, node in enumerate(_objects(checkpoint))
        for attribute in node.attributes
        if attribute.name == "VARIABLE_VALUE"
    }


def _objects(checkpoint: Checkpoint) -> list[TrackableObjectGraph.TrackableObject]:
    if OBJECT_GRAPH not in checkpoint:
        return []
    tensor = checkpoint.tensor(OBJECT_GRAPH)
    with blame(checkpoint.index, OBJECT_GRAPH):
        if len(tensor.string_val) != 1:
            raise CheckpointError("expected one string")
        return decode(TrackableObjectGraph, tensor.string_val[0]).nodes


def variables_of(graph: Graph) -> list[Variable]:
    """The variables that a graph declares and would save."""
    objects = graph.meta.object_graph_def
    return list(_saved_objects(objects) if objects else _variable_nodes(graph))


def needs_checkpoint(graph: Graph) -> bool:
    """Whether loading a SavedModel with this graph restores variables."""
    return restores_variables(graph.meta)


def checkpoint_of(graphs: list[Graph], folder: Path) -> Checkpoint | None:
    """That of a SavedModel, or `None` if it has no variables. If they are missing, this raises."""
    wanted = saved_model_index(folder) or any(map(needs_checkpoint, graphs))
    return load_checkpoint(folder) if wanted else None


def _saved_objects(objects: SavedObjectGraph) -> Iterator[Variable]:
    for index, node in enumerate(objects.nodes):
        if saved := node.variable:
            yield Variable(saved.name, saved.dtype, saved.shape, saved.trainable, index)


def _variable_nodes(graph: Graph) -> Iterator[Variable]:
    """TensorFlow 1 says in its collections which variables are trainable, and which only local."""
    saved, trainable, local = (
        node_names(collected_variables(graph.meta, key))
        for key in ("variables", "trainable_variables", "local_variables")
    )
    for node in graph.main.nodes:
        if node.op in VARIABLE_OPS and (node.name in saved or node.name not in local):
            dtype, shape = (node.attr.get(name, AttrValue()) for name in ("dtype", "shape"))
            learns = node.name in trainable if saved or trainable else None
            yield Variable(node.name, dtype.type or DataType.DT_INVALID, shape.shape, learns)
