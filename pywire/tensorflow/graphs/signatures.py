"""The signatures by which a model is called."""

from __future__ import annotations

import os
from collections.abc import Iterator

from pywire import Message, load
from pywire.schemas.tensorflow import (
    MetaGraphDef,
    SavedBareConcreteFunction,
    SavedModel,
    SavedObject,
    SignatureDef,
)
from pywire.tensorflow.graphs.models import Graph, graphs_of
from pywire.tensorflow.graphs.references import collected, names_in

INIT_OP = "__saved_model_init_op"
"""A signature in form only: its output is what the loader runs once the variables are restored."""

_NOT_CALLED = {INIT_OP, "__saved_model_train_op"}
_RUN_ON_LOADING = ("saved_model_main_op", "legacy_init_op")


def signatures(model: Message | str | os.PathLike[str]) -> dict[str, SignatureDef]:
    """The signatures of a model, or of the SavedModel at a path, by name.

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
    """Those of one graph, in order of name."""
    held = graph.meta.signature_def
    return {name: held[name] for name in sorted(held) if name not in _NOT_CALLED}


def object_signatures(graph: Graph) -> dict[str, SavedBareConcreteFunction | None] | None:
    """The signatures that `tf.saved_model.load` finds in the object graph, by name.

    The result is `None` if the object graph has no map of signatures, as in TensorFlow 1.
    """
    object_graph = graph.meta.object_graph_def
    objects = dict(enumerate(object_graph.nodes if object_graph else ()))
    for child in objects[0].children if objects else ():
        if child.local_name == "signatures" and child.node_id in objects:
            return {
                each.local_name: objects.get(each.node_id, SavedObject()).bare_concrete_function
                for each in objects[child.node_id].children
                if each.local_name not in _NOT_CALLED
            }
    return None


def run_on_loading(meta: MetaGraphDef) -> Iterator[str]:
    """The ops that a loader runs once it has restored the variables."""
    holders = [item for key in _RUN_ON_LOADING for item in collected(meta, key)]
    for holder in [*holders, meta.signature_def.get(INIT_OP)]:
        yield from names_in(holder)
