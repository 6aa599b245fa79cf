"""`check_model`, which runs all the checks on each graph of a model."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from pywire.files.paths import FilePath
from pywire.model.message import Message
from pywire.schemas.tensorflow import AttrValue, FunctionDef, KernelList, OpList, SavedModel
from pywire.tensorflow.checks.folder import folder_problems
from pywire.tensorflow.checks.import_rules import graph_problems
from pywire.tensorflow.checks.known_ops import KnownOps
from pywire.tensorflow.checks.nodes import NodeChecker
from pywire.tensorflow.checks.omissions import omissions
from pywire.tensorflow.checks.problems import Problem, Problems, quoted_names
from pywire.tensorflow.checks.running import ExecutedNodes
from pywire.tensorflow.checks.signatures import signature_problems
from pywire.tensorflow.graphs.models import Graph, graphs_of
from pywire.tensorflow.graphs.topology import callees, functions_called, reachable
from pywire.tensorflow.ops.kernels import KernelIndex


def check_model(
    model: Message,
    ops: OpList | None = None,
    kernels: KernelList | None = None,
    device: str = "CPU",
    *,
    folder: FilePath | None = None,
) -> Problems:
    """Return all the problems of a GraphDef, MetaGraphDef or SavedModel. The model is not changed.

    Without `ops`, a graph is checked against its own op list, if it has one. With `kernels`, each
    node must have a kernel for `device`. With the `folder` of a SavedModel, its variables and
    assets are checked too. The result is a list, whose `not_checked` names what was left out.
    """
    index = None if kernels is None else KernelIndex(kernels)
    graphs = graphs_of(model)
    left_out = omissions(
        graphs,
        has_ops=ops is not None,
        has_kernels=index is not None,
        has_folder=folder is not None,
    )
    problems = Problems(needs=dict(left_out))
    for graph in graphs:
        elsewhere = _for_other_devices(graph, device)
        runs = ExecutedNodes(graph, isinstance(model, SavedModel))
        problems += _definition_problems(graph, ops, index, device, elsewhere)
        problems += runs.problems()
        if index is not None and elsewhere:
            names = quoted_names(elsewhere)
            problems.needs[f"kernels in functions for XLA or other devices: {names}"] = ()
        if runs.other_callbacks:
            names = quoted_names(runs.other_callbacks)
            problems.needs[f"Python callbacks that no signature needs: {names}"] = ()
    if folder is not None:
        problems += folder_problems(graphs, Path(folder))
    return problems


def _definition_problems(
    graph: Graph, ops: OpList | None, kernels: KernelIndex | None, device: str, elsewhere: set[str]
) -> Iterator[Problem]:
    """Yield the problems of nodes, functions and signatures.

    The functions in `elsewhere` run on another device, so their kernels are not checked.
    """
    known = KnownOps(graph, ops)
    for body in graph.bodies:
        checker = NodeChecker(graph, body, known)
        runs_here = not body.function or body.signature.name not in elsewhere
        yield from checker.problems(kernels if runs_here else None, device)
        if body is graph.main:
            yield from signature_problems(graph, checker)
    if ops:
        for name in sorted(graph.functions.keys() & known.ops.keys()):
            yield Problem("bad function", graph.main.prefix + name, "an op has the same name")
    yield from graph_problems(graph)


def _for_other_devices(graph: Graph, device: str) -> set[str]:
    """Return the names of the functions that need no kernels for `device`.

    These are the functions that prefer another device or that XLA compiles, and the functions that
    are called only through those.
    """
    calls = callees(graph)
    foreign = {n for n, body in graph.functions.items() if _runs_elsewhere(body.function, device)}
    beyond = reachable(foreign, calls)
    here = [*functions_called(graph, graph.main.nodes), *(graph.functions.keys() - beyond)]
    own_calls = {name: each for name, each in calls.items() if name not in foreign}
    return beyond - (reachable(here, own_calls) - foreign)


def _runs_elsewhere(function: FunctionDef | None, device: str) -> bool:
    """Return whether a function prefers another device, or must be compiled by XLA."""
    attrs = function.attr if function else {}
    preferred = attrs.get("api_preferred_device", AttrValue()).s
    must_compile = attrs.get("_XlaMustCompile", AttrValue()).b
    return bool(must_compile) or preferred not in (None, b"", device.encode())
