"""Finds the signatures of a model. A signature names the input and output tensors of one call."""

from __future__ import annotations

import os
from collections.abc import Iterator

from pywire import Message, load
from pywire.files.paths import FilePath
from pywire.schemas.tensorflow import (
    MetaGraphDef,
    SavedBareConcreteFunction,
    SavedModel,
    SavedObject,
    SignatureDef,
)
from pywire.tensorflow.graphs.models import Graph, graphs_of
from pywire.tensorflow.graphs.references import decode_collection, names_in

INIT_OP = "__saved_model_init_op"
"""The key of a signature that is not for callers.

Its output is the node that a loader runs after restoring the variables.
"""

_NOT_CALLED = {INIT_OP, "__saved_model_train_op"}
_RUN_ON_LOADING = ("saved_model_main_op", "legacy_init_op")


def signatures(model: Message | FilePath) -> dict[str, SignatureDef]:
    """Return the signatures of a model, or of the SavedModel at a path, by name.

    Each has `inputs` and `outputs`, dicts whose values have a `name`, `dtype` and `tensor_shape`.
    """
    if isinstance(model, (str, os.PathLike)):
        model = load(SavedModel, model)
    return {
        graph.main.prefix + name: signature
        for graph in graphs_of(model)
        for name, signature in signatures_of(graph).items()
    }


def signatures_of(graph: Graph) -> dict[str, SignatureDef]:
    """Return the signatures of one graph that callers can use, sorted by name."""
    held = graph.meta.signature_def
    return {name: held[name] for name in sorted(held) if name not in _NOT_CALLED}


def object_signatures(graph: Graph) -> dict[str, SavedBareConcreteFunction | None] | None:
    """Return the signatures that `tf.saved_model.load` finds in the object graph, by name.

    Returns `None` if the object graph has no map of signatures, as in TensorFlow 1.
    """
    objects = dict(enumerate(graph.objects.nodes))
    root = objects.get(0, SavedObject())
    for child in root.children:
        if child.local_name == "signatures" and child.node_id in objects:
            return {
                each.local_name: objects.get(each.node_id, SavedObject()).bare_concrete_function
                for each in objects[child.node_id].children
                if each.local_name not in _NOT_CALLED
            }
    return None


def run_on_loading(meta: MetaGraphDef) -> Iterator[str]:
    """Yield the names of the nodes that a loader runs after it has restored the variables."""
    holders = [item for key in _RUN_ON_LOADING for item in decode_collection(meta, key)]
    for holder in [*holders, meta.signature_def.get(INIT_OP)]:
        yield from names_in(holder)
