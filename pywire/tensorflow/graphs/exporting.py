"""Writes a new file from a model: an archive of its constants, or a pruned copy.

In both functions, `source` is where the model was read from. It is needed so that the output cannot
replace a file of the model. `report` is called with each note for the user.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from pywire.files.errors import errors_in_file
from pywire.files.paths import PathOrFile, model_folder, name_of
from pywire.model.message import Message
from pywire.schemas.tensorflow import GraphDef
from pywire.tensorflow.graphs.model_folder import protect_model, refuse_second_model, write_model
from pywire.tensorflow.graphs.models import constant_of, graphs_of, nodes_of
from pywire.tensorflow.graphs.pruning import prune
from pywire.tensorflow.graphs.signatures import object_signatures, signatures
from pywire.tensorflow.tensors.archives import save_archive


def save_constants(
    model: Message,
    source: PathOrFile,
    target: PathOrFile,
    max_size: int,
    report: Callable[[str], None],
) -> None:
    """Write the value of each `Const` to an `.npz` file, under the name of its node."""
    protect_model(source, target)
    constants = [(body, node) for body, node in nodes_of(model) if node.op == "Const"]
    names = [body.prefix + node.name for body, node in constants]
    tensors = (constant_of(node) for _, node in constants)
    stored = save_archive(names, tensors, target, max_size, report)
    report(f"stored {stored} of {len(names)} constants")
    if not isinstance(model, GraphDef):
        report("variables are not constants: `pywire tf variables` reads them from the checkpoint")


def save_pruned(
    model: Message,
    source: PathOrFile,
    target: PathOrFile,
    outputs: Iterable[str],
    report: Callable[[str], None],
) -> None:
    """Prune `model` in place, write it to `target`, and report what it has lost."""
    protect_model(source, target)
    refuse_second_model(source, target)
    nodes, ends = _node_count(model), _signature_ends(model)
    with errors_in_file(name_of(source)):
        prune(model, outputs)
    write_model(model, model_folder(source), target)
    report(f"kept {_node_count(model):,} of {nodes:,} nodes")
    lost = sorted(ends - _signature_ends(model))
    for signature, side, key in lost:
        report(f"the signature {signature!r} has lost its {side} {key!r}")
    if lost and any(map(object_signatures, graphs_of(model))):
        report("tf.saved_model.load still has the old signatures, from the object graph")


def _node_count(model: Message) -> int:
    return sum(len(graph.main.nodes) for graph in graphs_of(model))


def _signature_ends(model: Message) -> set[tuple[str, str, str]]:
    """Return `(signature, "input" or "output", key)` for each input and output of a signature."""
    return {
        (name, side, key)
        for name, signature in signatures(model).items()
        for side, keys in (("input", signature.inputs), ("output", signature.outputs))
        for key in keys
    }
