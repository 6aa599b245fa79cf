"""The signatures by which a model is called."""

from __future__ import annotations

import os

from pywire import Message, load
from pywire.schemas.tensorflow import SavedModel, SignatureDef
from pywire.tensorflow.graphs.models import Graph, graphs_of

INIT_OP = "__saved_model_init_op"
"""A signature in form only: its output is what the loader runs once the variables are restored."""

_NOT_CALLED = {INIT_OP, "__saved_model_train_op"}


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
