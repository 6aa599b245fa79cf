"""Checks that each signature can run after a session in a new process has loaded the model.

TensorFlow Serving and the C API load a model that way: they run the saver's restore op and the
init op, and nothing else. `tf.saved_model.load` restores Python objects instead, so a model can
work there and still fail here.
"""

from __future__ import annotations

from collections.abc import Iterator

from pywire.errors import subscript
from pywire.schemas.tensorflow import SignatureDef
from pywire.tensorflow.checks.problems import Problem, quoted_names
from pywire.tensorflow.graphs.models import Graph, node_names
from pywire.tensorflow.graphs.references import (
    assets_of,
    collected_variables,
    nodes_named_in,
    restore_nodes,
)
from pywire.tensorflow.graphs.signatures import run_on_loading, signatures_of
from pywire.tensorflow.graphs.state import TABLE_OPS, StateFlow
from pywire.tensorflow.graphs.topology import callees, functions_called, reachable, sources

_CALLBACK_OPS = {"PyFunc", "PyFuncStateless", "EagerPyFunc"}
_PLACEHOLDERS = {"Placeholder", "PlaceholderV2"}


class ExecutedNodes:
    """The nodes that run when a graph is loaded, and when each of its signatures is called."""

    def __init__(self, graph: Graph, is_saved_model: bool) -> None:
        self._graph = graph
        self._is_saved_model = is_saved_model
        self._sources = sources(graph.main)
        self._ops = {node.name: node.op for node in graph.main.nodes}
        self._restore = restore_nodes(graph.meta)
        self._loading = reachable(
            self._restore | node_names(run_on_loading(graph.meta)), self._sources
        )
        self._calls = {name: self._run_by(each) for name, each in signatures_of(graph).items()}
        self._running_callbacks, self.other_callbacks = self._find_callbacks()

    def problems(self) -> Iterator[Problem]:
        """Yield the reasons why loading the graph, or calling a signature, will fail."""
        for name, reason in [*self._unfed(), *self._without_value()]:
            place = f"{self._graph.main.prefix}signature_def{subscript(name)}"
            yield Problem("bad signature", place, reason)
        for name in self._running_callbacks:
            reason = "it calls a Python function that only the process which saved the model had"
            yield Problem("Python callback", name, reason)

    def _find_callbacks(self) -> tuple[list[str], list[str]]:
        """Return the names of the nodes that call back into Python, in two lists.

        The first list has the callbacks that are known to run, and the second has all the others.

        A graph with a saver and no signature is a snapshot of training. Its callbacks usually read
        the training data, and a program that imports the graph feeds the nodes after them, so they
        do not count as running.
        """
        graph = self._graph
        is_snapshot = graph.meta.saver_def is not None and not self._is_saved_model
        if self._calls or is_snapshot:
            nodes = self._loading.union(*self._calls.values())
            callers = (node for node in graph.main.nodes if node.name in nodes)
            functions = reachable(functions_called(graph, callers), callees(graph))
        else:
            nodes, functions = set(self._ops), set(graph.functions)
        running, others = [], []
        for body in graph.bodies:
            for node in body.nodes:
                if node.op in _CALLBACK_OPS:
                    runs = body.signature.name in functions if body.function else node.name in nodes
                    if runs:
                        running.append(body.prefix + node.name)
                    else:
                        others.append(body.prefix + node.name)
        return running, others

    def _run_by(self, signature: SignatureDef) -> set[str]:
        """Return the nodes that a signature runs. The nodes that its caller feeds do not run."""
        fed = nodes_named_in(signature.inputs.values())
        fetched = nodes_named_in(signature.outputs.values())
        return reachable(fetched, self._sources | {name: [] for name in fed}) - fed

    def _unfed(self) -> Iterator[tuple[str, str]]:
        """Yield `(signature, reason)` if a signature needs a placeholder that nothing feeds."""
        assets = nodes_named_in(assets_of(self._graph.meta))
        for name, nodes in self._calls.items():
            if unfed := {node for node in nodes - assets if self._ops.get(node) in _PLACEHOLDERS}:
                yield (
                    name,
                    f"it needs placeholders that are not among its inputs: {quoted_names(unfed)}",
                )

    def _without_value(self) -> Iterator[tuple[str, str]]:
        """Yield `(signature, reason)` if a signature reads a variable or table with no value."""
        if not self._calls or not self._restore <= self._ops.keys():
            return  # A missing restore op is already reported as a dangling reference.
        flow = StateFlow(self._graph)
        uses = {name: flow.uses(nodes) for name, nodes in self._calls.items()}
        ready = flow.uses(self._loading).assigned
        ready |= {flow.holders[name] for name in self._set_elsewhere() & flow.holders.keys()}
        for each in uses.values():  # A client may call one signature to set up another.
            ready |= each.assigned - each.needed
        for name, each in uses.items():
            lacking = each.needed - ready
            tables = {node for node in lacking if self._ops[node] in TABLE_OPS}
            fails = "so it fails in a session, as in TensorFlow Serving"
            if variables := lacking - tables:
                reason = f"it reads variables that the saver does not restore, {fails}"
                yield name, f"{reason}: {quoted_names(variables)}"
            if tables:
                yield (
                    name,
                    f"it reads tables that no init op fills, {fails}: {quoted_names(tables)}",
                )

    def _set_elsewhere(self) -> set[str]:
        """Return the nodes that may get their values from something other than the graph's ops."""
        meta = self._graph.meta
        if self._is_saved_model and meta.saver_def:
            return set()
        if self._is_saved_model:  # Python's loader makes a saver for this collection.
            return node_names(collected_variables(meta, "variables"))
        # A program that imports a graph must itself initialise everything that no saver restores.
        if not meta.saver_def:
            return set(self._ops)
        tables = {name for name, op in self._ops.items() if op in TABLE_OPS}
        return tables | node_names(collected_variables(meta, "local_variables"))
