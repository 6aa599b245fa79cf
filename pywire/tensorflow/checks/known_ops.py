"""Chooses the op definitions for a check: those of a runtime, those in the model, or none."""

from __future__ import annotations

import re

from pywire.schemas.tensorflow import OpList
from pywire.tensorflow.graphs.models import Body, Graph
from pywire.tensorflow.graphs.topology import direct_calls, reachable

_OP_NAME = re.compile(r"_?[A-Z][\w>]*", re.ASCII)
"""The form of a name under which a runtime can register an op."""


class KnownOps:
    """The definitions of the ops and functions that the nodes of a graph can use."""

    def __init__(self, graph: Graph, runtime: OpList | None) -> None:
        info = graph.meta.meta_info_def
        saved_list = info.stripped_op_list if info else None
        op_list = runtime or saved_list or OpList()
        self.ops = {op.name: op for op in op_list.op}
        self.by_name = {name: body.signature for name, body in graph.functions.items()} | self.ops
        self.own = runtime is None and bool(self.ops)
        """Whether the ops come from the list that was saved with the model."""
        self._covered = {body.prefix for body in graph.bodies} if runtime else set()
        if self.own:
            self._covered = self._covered_by_own_list(graph)

    def lacks(self, name: str, body: Body) -> bool:
        """Return whether the op or function `name`, which a node in `body` uses, is surely missing.

        An op may exist although an incomplete op list does not have it. Then this returns `False`.
        """
        certain = body.prefix in self._covered or not _OP_NAME.fullmatch(name)
        return certain and name not in self.by_name

    def _covered_by_own_list(self, graph: Graph) -> set[str]:
        """Return the prefix of each graph or function whose ops the model's op list must have.

        TensorFlow leaves out ops that are used only inside a loop or a branch. Early releases also
        left out the ops of called functions, so if the list has only ops of the main graph, only
        the main graph is returned.
        """
        if self.ops.keys() <= {node.op for node in graph.main.nodes}:
            return {graph.main.prefix}
        return reachable([graph.main.prefix], direct_calls(graph))
