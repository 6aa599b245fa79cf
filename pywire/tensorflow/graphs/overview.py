"""Collects the facts for `pywire tf summary`: a model's inputs, outputs, weights, ops and size.

The facts are dicts, lists, strings and numbers, so they can be printed as JSON.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from pywire.binary.writer import encoded_size
from pywire.model.message import Message
from pywire.schemas.tensorflow import AttrValue, MetaGraphDef, NodeDef, TensorInfo, TensorShapeProto
from pywire.tensorflow.checkpoints.reader import Checkpoint
from pywire.tensorflow.checkpoints.variables import Variable, keys_by_object, variables_of
from pywire.tensorflow.graphs.model_folder import files_of, find_in_any_case, saved_model_index
from pywire.tensorflow.graphs.models import (
    VARIABLE_OPS,
    Body,
    Graph,
    constant_of,
    graphs_of,
    nodes_in,
    split_input,
)
from pywire.tensorflow.graphs.references import assets_of, names_in
from pywire.tensorflow.graphs.signatures import signatures_of
from pywire.tensorflow.graphs.topology import SaverParts, find_saver
from pywire.tensorflow.tensors.dtypes import python_name
from pywire.tensorflow.tensors.shapes import UNKNOWN, sizes_of, to_shape

Facts: TypeAlias = dict[str, Any]

_INPUT_OPS = {"Placeholder", "PlaceholderV2", "PlaceholderWithDefault"}
# A node with one of these ops is not listed as an output, even if nothing reads it.
_NOT_OUTPUTS = {
    *(_INPUT_OPS | VARIABLE_OPS),
    *("Const", "NoOp", "Assert", "Assign", "AssignVariableOp", "VarIsInitializedOp"),
}
_WEIGHT_TYPES = (
    "float",
    "bfloat",
    "complex",
    "q",
    "int2",
    "int4",
    "int8",
    "uint2",
    "uint4",
    "uint8",
)
"""A constant counts as a weight if the name of its dtype starts with one of these.

Wider integers are left out, because in a frozen graph they are shapes and indices.
"""
_LARGEST_CONSTANTS = 5


def overview(model: Message, folder: Path | None = None) -> list[Facts]:
    """Return the facts of each graph of a model.

    The `folder` of a SavedModel supplies the sizes of assets, and any shapes that the graph lacks.
    """
    graphs = graphs_of(model)
    overviews = []
    for graph in graphs:
        size = encoded_size(model if len(graphs) == 1 else graph.meta)
        overviews.append({"type": type(model).__name__, **_facts(graph, size, folder)})
    return overviews


def _facts(graph: Graph, size: int, folder: Path | None) -> Facts:
    info = graph.meta.meta_info_def or MetaGraphDef.MetaInfoDef()
    saver = find_saver(graph)
    constants = list(_constants(graph, saver))
    largest = Counter({name: _size([node.attr.get("value")]) for name, node in constants})
    weights = _with_shapes(variables_of(graph), folder) or _frozen_weights(constants)
    return {
        "tags": info.tags,
        "tensorflow_version": info.tensorflow_version,
        "nodes": len(graph.main.nodes),
        "functions": len(graph.functions),
        "nodes_in_functions": sum(len(body.nodes) for body in graph.bodies[1:]),
        "signatures": {
            name: {"inputs": _tensors(each.inputs), "outputs": _tensors(each.outputs)}
            for name, each in signatures_of(graph).items()
        },
        **_parameters(weights),
        "assets": _assets(graph, folder),
        **_inputs_and_outputs(graph.main, saver),
        "ops": dict(Counter(node.op for node in nodes_in(graph)).most_common()),
        "bytes": size,
        "bytes_by_part": dict(_parts(graph, size).most_common()),
        "largest_constants": dict(largest.most_common(_LARGEST_CONSTANTS)),
    }


def _typed(dtype: int, shape: TensorShapeProto | None) -> Facts:
    """Return a dtype and a shape as facts. An unknown size or an unknown rank is `None`."""
    sizes = [None if size == UNKNOWN else size for size in sizes_of(shape)]
    return {"dtype": python_name(dtype), "shape": None if shape and shape.unknown_rank else sizes}


def _tensors(infos: dict[str, TensorInfo]) -> Facts:
    return {
        key: {**_typed(info.dtype, info.tensor_shape), "tensor": " ".join(names_in(info))}
        for key, info in sorted(infos.items())
    }


def _assets(graph: Graph, folder: Path | None) -> list[Facts]:
    """Return the facts of each asset that a graph names, and of the other assets in its folder.

    `bytes` is `None` if the file is not there. Without a folder, `bytes` and `missing` are `None`.
    """
    named = {f"assets/{asset.filename}" for asset in assets_of(graph.meta)}
    files = files_of(folder, "assets", "assets.extra") if folder else {}
    for name in named - files.keys():
        if folder and (path := find_in_any_case(folder / name)):  # Only the letter case differs.
            files = {key: each for key, each in files.items() if each != path} | {name: path}
    return [
        {
            "name": name,
            "bytes": files[name].stat().st_size if name in files else None,
            "missing": name not in files if folder else None,
        }
        for name in sorted(named | files.keys())
    ]


def _inputs_and_outputs(body: Body, saver: SaverParts) -> Facts:
    """Return the placeholders as the inputs, and the nodes that nothing reads as the outputs."""
    nodes = [node for node in body.nodes if node.name not in saver.nodes]
    used = {split_input(text)[0] for node in nodes for text in node.input}
    used |= {n.name for n in nodes if n.name.endswith(("/read", "/Read/ReadVariableOp"))}
    return {
        "inputs": {n.name: _placeholder(n) for n in nodes if n.op in _INPUT_OPS},
        "outputs": {n.name: n.op for n in nodes if n.name not in used and n.op not in _NOT_OUTPUTS},
    }


def _placeholder(node: NodeDef) -> Facts:
    dtype, shape = (node.attr.get(name, AttrValue()) for name in ("dtype", "shape"))
    typed = _typed(dtype.type or 0, shape.shape or to_shape(None))
    return {**typed, "has_default": node.op == "PlaceholderWithDefault"}


def _constants(graph: Graph, saver: SaverParts) -> Iterator[tuple[str, NodeDef]]:
    """Yield the full name and the node of each `Const` that does not belong to the saver."""
    for body in graph.bodies:
        if not body.function or body.signature.name not in saver.functions:
            for node in body.nodes:
                if node.op == "Const" and (body.function or node.name not in saver.nodes):
                    yield body.prefix + node.name, node


def _frozen_weights(constants: list[tuple[str, NodeDef]]) -> list[Variable]:
    """Return the constants that look like weights.

    A frozen graph has those in place of variables.
    """
    return [
        Variable(name, tensor.dtype, tensor.tensor_shape, trainable=False)
        for name, node in constants
        if (tensor := constant_of(node)) and sizes_of(tensor.tensor_shape)
        if python_name(tensor.dtype).startswith(_WEIGHT_TYPES)
    ]


def _with_shapes(variables: list[Variable], folder: Path | None) -> list[Variable]:
    """Return the variables, with the checkpoint's shapes if the graph leaves any size unknown."""
    index = saved_model_index(folder) if folder else None
    if index is None or all(_count(variable.shape) is not None for variable in variables):
        return variables
    checkpoint = Checkpoint(index)
    keys = keys_by_object(checkpoint)
    completed = []
    for variable in variables:
        key = variable.key_in(keys)
        if key is not None and key in checkpoint:
            variable = variable._replace(shape=to_shape(checkpoint.shape(key)))
        completed.append(variable)
    return completed


def _count(shape: TensorShapeProto | None) -> int | None:
    """Return the number of elements in a shape, or `None` if that is not known."""
    sizes = sizes_of(shape)
    if (shape and shape.unknown_rank) or any(size < 0 for size in sizes):
        return None
    return math.prod(sizes)


def _parameters(variables: list[Variable]) -> Facts:
    weights: list[Facts] = [
        {
            "name": v.name,
            **_typed(v.dtype, v.shape),
            "size": _count(v.shape),
            "trainable": v.trainable,
        }
        for v in variables
    ]
    total = sum(weight["size"] or 0 for weight in weights)
    trainable = sum(weight["size"] or 0 for weight in weights if weight["trainable"])
    is_trainability_known = all(variable.trainable is not None for variable in variables)
    return {
        "parameters": total,
        "trainable_parameters": trainable if is_trainability_known else None,
        "non_trainable_parameters": total - trainable if is_trainability_known else None,
        "weights": sorted(weights, key=lambda weight: -(weight["size"] or 0)),
    }


def _parts(graph: Graph, size: int) -> Counter[str]:
    """Return how many of a graph's `size` bytes each non-empty part takes."""
    meta = graph.meta
    every = list(nodes_in(graph))
    constants = _size(node.attr.get("value") for node in every if node.op == "Const")
    inside = _size(every[len(graph.main.nodes) :])
    parts = {
        "constants": constants,
        "nodes, less constants": _size(graph.main.nodes) + inside - constants,
        "functions, less nodes": _size(body.function for body in graph.bodies) - inside,
        "debug info": _size([graph.definition.debug_info]),
        "op list and meta info": _size([meta.meta_info_def]),
        "object graph": _size([meta.object_graph_def]),
        "collections": _size(meta.collection_def.values()),
        "signatures": _size(meta.signature_def.values()),
    }
    parts["other"] = size - sum(parts.values())
    return Counter({part: amount for part, amount in parts.items() if amount > 0})


def _size(messages: Iterable[Message | None]) -> int:
    return sum(encoded_size(message) for message in messages if message)
