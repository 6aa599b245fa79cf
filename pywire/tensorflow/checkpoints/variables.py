"""Finds the variables of a model, in its checkpoint and in its graph.

TensorFlow 1 uses a variable's name as its key in a checkpoint. TensorFlow 2 makes the key from the
path of Python attributes that leads to the variable. It keeps the names in an "object graph", which
describes the model's Python objects.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pywire import decode
from pywire.files.paths import FilePath
from pywire.files.saved_models import restores_variables
from pywire.schemas.tensorflow import (
    AttrValue,
    DataType,
    SavedObjectGraph,
    TensorShapeProto,
    TrackableObjectGraph,
)
from pywire.tensorflow.checkpoints.reader import Checkpoint, load_checkpoint
from pywire.tensorflow.errors import CheckpointError, checkpoint_errors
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
    """Whether training changes the variable, or `None` if the model does not say."""
    object_id: int | None = None
    """In TensorFlow 2, the variable's index in the model's and the checkpoint's object graph."""

    def key_in(self, keys: dict[int, str]) -> str | None:
        """Return the variable's checkpoint key, or `None`. `keys` comes from `keys_by_object`."""
        return self.name if self.object_id is None else keys.get(self.object_id)


def load_variables(path: FilePath) -> Checkpoint:
    """Return the arrays of a checkpoint by the names of their variables.

    `path` is as for `load_checkpoint`. A variable that has no name is listed under its key.
    Variables that share a name are each listed as `name@object`. A variant, such as the state of an
    iterator, is not an array and is left out; `load_checkpoint` has it.
    """
    tensors = by_variable_name(load_checkpoint(path))
    return tensors.renamed({name: name for name in tensors if tensors.dtype(name) not in OPAQUE})


def by_variable_name(checkpoint: Checkpoint) -> Checkpoint:
    """Return a view of a checkpoint with a unique name in place of each key.

    The view has every tensor except the object graph, in the same order.
    """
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
    """Return the checkpoint key of each TensorFlow 2 variable, by the variable's `object_id`."""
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
    with checkpoint_errors(checkpoint.index, OBJECT_GRAPH):
        if len(tensor.string_val) != 1:
            raise CheckpointError("expected the object graph to be one string")
        return decode(TrackableObjectGraph, tensor.string_val[0]).nodes


def variables_of(graph: Graph) -> list[Variable]:
    """Return the variables that a graph declares and would save in a checkpoint."""
    objects = graph.meta.object_graph_def
    return list(_saved_objects(objects) if objects else _variable_nodes(graph))


def needs_checkpoint(graph: Graph) -> bool:
    """Return whether loading a SavedModel with this graph reads variables from a checkpoint."""
    return restores_variables(graph.meta)


def checkpoint_of(graphs: list[Graph], folder: Path) -> Checkpoint | None:
    """Return the checkpoint in a SavedModel's folder, or `None` if it neither has nor needs one.

    Raises if the graphs need a checkpoint and the folder has none.
    """
    wanted = saved_model_index(folder) or any(map(needs_checkpoint, graphs))
    return load_checkpoint(folder) if wanted else None


def _saved_objects(objects: SavedObjectGraph) -> Iterator[Variable]:
    for index, node in enumerate(objects.nodes):
        if saved := node.variable:
            yield Variable(saved.name, saved.dtype, saved.shape, saved.trainable, index)


def _variable_nodes(graph: Graph) -> Iterator[Variable]:
    """Yield the variables of a TensorFlow 1 graph, except the local ones, which are not saved."""
    saved, trainable, local = (
        node_names(collected_variables(graph.meta, key))
        for key in ("variables", "trainable_variables", "local_variables")
    )
    for node in graph.main.nodes:
        if node.op in VARIABLE_OPS and (node.name in saved or node.name not in local):
            dtype, shape = (node.attr.get(name, AttrValue()) for name in ("dtype", "shape"))
            is_trainable = (node.name in trainable) if saved or trainable else None
            yield Variable(node.name, dtype.type or DataType.DT_INVALID, shape.shape, is_trainable)
