"""Lists what a check leaves out, so that "no problems" is not mistaken for a full guarantee."""

from __future__ import annotations

from collections.abc import Iterator

from pywire.tensorflow.checkpoints.variables import needs_checkpoint, variables_of
from pywire.tensorflow.checks.known_ops import KnownOps
from pywire.tensorflow.graphs.models import Graph, nodes_in
from pywire.tensorflow.graphs.references import assets_of


def omissions(
    graphs: list[Graph], *, has_ops: bool, has_kernels: bool, has_folder: bool
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each unchecked thing, with the arguments of `check_model` that would check it.

    If no argument would check the thing, the tuple of arguments is empty.
    """
    if not has_ops:
        yield from _of_ops(graphs)
    if not has_kernels:
        yield "kernels", ("ops", "kernels")
    has_assets = any(assets_of(graph.meta) for graph in graphs)
    if not has_folder and (has_assets or any(map(needs_checkpoint, graphs))):
        yield "variables and assets", ("folder",)
    yield "whether shapes suit each other, from inputs to outputs", ()
    has_constants = any(node.op == "Const" for graph in graphs for node in nodes_in(graph))
    if has_constants or any(map(variables_of, graphs)):
        yield "the values of weights and constants, such as a NaN", ()
    if has_assets:
        yield "the content of assets, such as a vocabulary that is empty or has a line twice", ()


def _of_ops(graphs: list[Graph]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the things that are not checked because the caller gave no list of ops."""
    lists = [(graph, KnownOps(graph, None)) for graph in graphs]
    if not all(known.own for _, known in lists):
        yield "ops, their attrs, and the number and types of their inputs", ("ops",)
        return
    yield "whether a runtime has the ops in the model's own op list", ("ops",)
    unlisted = {
        node.op
        for graph, known in lists
        for node in nodes_in(graph)
        if node.op not in known.by_name
    }
    if unlisted:
        yield f"the ops that this list lacks: {', '.join(sorted(unlisted))}", ()
