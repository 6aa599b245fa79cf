"""Checks that the folder of a SavedModel has the variables and the assets that its graphs need."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from pywire.errors import shown
from pywire.schemas.tensorflow import DataType, TensorShapeProto
from pywire.tensorflow.checkpoints.reader import Checkpoint
from pywire.tensorflow.checkpoints.variables import (
    Variable,
    checkpoint_of,
    keys_by_object,
    variables_of,
)
from pywire.tensorflow.checks.problems import Problem
from pywire.tensorflow.errors import CheckpointError
from pywire.tensorflow.graphs.model_folder import find_in_any_case
from pywire.tensorflow.graphs.models import Graph, constant_of, source_of
from pywire.tensorflow.graphs.references import assets_of, restore_nodes
from pywire.tensorflow.graphs.topology import callees, functions_called, reachable, sources
from pywire.tensorflow.tensors.dtypes import python_name
from pywire.tensorflow.tensors.shapes import compatible, summarize_shape, to_shape


def folder_problems(graphs: list[Graph], folder: Path) -> Iterator[Problem]:
    """Yield the missing assets and the faults of the checkpoint.

    Every tensor of the checkpoint is read, so that its checksum is verified.
    """
    for graph in graphs:
        for asset in assets_of(graph.meta):
            if not find_in_any_case(folder / "assets" / asset.filename):
                yield Problem("missing asset", f"assets/{asset.filename}", "there is no such file")
    for reason in _checkpoint_faults(graphs, folder):
        yield Problem("bad checkpoint", "variables", reason)


def _checkpoint_faults(graphs: list[Graph], folder: Path) -> Iterator[str]:
    try:
        checkpoint = checkpoint_of(graphs, folder)
        if checkpoint is None:
            return
        if damage := _damage(checkpoint):
            yield from damage
            return
        for graph in graphs:
            yield from _mismatches(graph, checkpoint)
    except CheckpointError as error:
        yield str(error)


def _damage(checkpoint: Checkpoint) -> list[str]:
    """Read every tensor, and return the text of the first error in each file."""
    faults: dict[str, str] = {}
    for key in checkpoint:
        try:
            checkpoint.tensor(key)
        except CheckpointError as error:
            faults.setdefault(error.file, str(error))
    return list(faults.values())


def _mismatches(graph: Graph, checkpoint: Checkpoint) -> Iterator[str]:
    """Yield a reason for each variable that the checkpoint lacks, or has with another type."""
    wanted = dict.fromkeys(_restored_keys(graph))
    keys = keys_by_object(checkpoint)
    for variable in variables_of(graph):
        key = variable.key_in(keys)
        if key is None:
            yield f"it has no value for the variable {shown(variable.name)}"
        elif key in checkpoint:
            yield from _type_mismatch(
                variable, checkpoint.dtype(key), to_shape(checkpoint.shape(key))
            )
        elif variable.object_id is not None:  # A saver of TensorFlow 1 may use other names.
            wanted[key] = None
    yield from (f"it has no tensor {shown(key)}" for key in wanted if key not in checkpoint)


def _type_mismatch(variable: Variable, dtype: DataType, shape: TensorShapeProto) -> Iterator[str]:
    if dtype != variable.dtype or (variable.shape and not compatible(variable.shape, shape)):
        expected = f"{python_name(variable.dtype)} {summarize_shape(variable.shape)}"
        found = f"{python_name(dtype)} {summarize_shape(shape)}"
        yield f"expected {expected} for the variable {shown(variable.name)}, found {found}"


def _restored_keys(graph: Graph) -> Iterator[str]:
    """Yield the checkpoint keys that the graph's restore op reads."""
    nodes = reachable(restore_nodes(graph.meta), sources(graph.main))
    main = graph.main._replace(nodes=[node for node in graph.main.nodes if node.name in nodes])
    functions = reachable(functions_called(graph, main.nodes), callees(graph))
    for body in [main, *(graph.functions[name] for name in sorted(functions))]:
        constants = {node.name: constant_of(node) for node in body.nodes if node.op == "Const"}
        for node in body.nodes:
            if node.op == "RestoreV2" and len(node.input) > 1:
                names = constants.get(source_of(node.input[1], body))
                for name in names.string_val if names else ():
                    yield name.decode("utf-8", "surrogateescape")
