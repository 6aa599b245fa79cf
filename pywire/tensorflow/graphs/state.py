"""Works out which variables and lookup tables a run of a graph reads, and which it assigns.

Variables and tables are called resources. A node such as VarHandleOp gives a handle to a resource,
and other nodes pass the handle on through calls, branches and loops until an op uses it. To avoid
following a call twice, this module first records what each function does to its arguments, starting
with the functions that call no others.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pywire.schemas.tensorflow import AttrValue, DataType, NodeDef
from pywire.tensorflow.graphs.models import VARIABLE_OPS, Body, Graph, source_of
from pywire.tensorflow.graphs.topology import callees, prerequisites, topological_order

TABLE_OPS = frozenset(["HashTable", "HashTableV2"])
"""Tables that cannot be read until they are filled. A mutable table can be read while empty."""

_SETTERS = {
    *("Assign", "AssignVariableOp", "LookupTableImport", "LookupTableImportV2"),
    *("InitializeTable", "InitializeTableV2", "InitializeTableFromDataset"),
    *("InitializeTableFromTextFile", "InitializeTableFromTextFileV2"),
}
"""Ops that give a value to the resource in their first input."""
_NEED_NO_VALUE = {
    *("VarIsInitializedOp", "IsVariableInitialized", "DisableCopyOnRead", "DestroyResourceOp"),
    *("LookupTableSize", "LookupTableSizeV2"),
}
_FORWARDERS = {"Identity", "RefIdentity", "Enter", "RefEnter", "Switch", "RefSwitch"}
_BRANCHES = {"If", "StatelessIf", "Case", "StatelessCase"}
_LOOPS = {"While", "StatelessWhile"}
_ANONYMOUS = b"cd2c89b7-88b7-44c8-ad83-06c2a9158347"
"""The `shared_name` by which TensorFlow marks a resource that is shared with no other node."""


class Uses(NamedTuple):
    """The resources that a run reads and assigns. For a function, these are names of arguments."""

    needed: set[str]
    """The resources that are read before the run has assigned them."""
    assigned: set[str]


class StateFlow:
    """Traces which nodes of a graph receive the handle of each variable or table.

    Several nodes may stand for the same resource. The name of the first such node in the graph is
    used as the name of the resource.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.holders: dict[str, str] = {}
        """Maps each variable or table node to the name of the first node with the same resource."""
        first: dict[object, str] = {}
        for node in graph.main.nodes:
            if node.op in VARIABLE_OPS or node.op in TABLE_OPS:
                self.holders[node.name] = first.setdefault(_resource(node), node.name)
        self._main = _ordered(graph.main)
        self._functions: dict[str, Uses] = {}
        if not self.holders:
            return
        for name in topological_order(callees(graph)):
            body = graph.functions[name]
            arguments = {arg.name: arg.name for arg in body.signature.input_arg}
            self._functions[name] = self._follow(body, _ordered(body), arguments)

    def uses(self, nodes: set[str]) -> Uses:
        """Return the resources that are read and assigned when these main-graph nodes run."""
        running = [node for node in self._main if node.name in nodes]
        holders = {name: holder for name, holder in self.holders.items() if name in nodes}
        return self._follow(self._graph.main, running, holders)

    def _follow(self, body: Body, nodes: list[NodeDef], holders: Mapping[str, str]) -> Uses:
        """Return the resources that `nodes` read and assign, when the nodes run in this order.

        `holders` says where the handles come from. It maps the name of each variable node, table
        node or function argument to the name of the resource that it stands for.
        """
        handles = dict(holders)
        uses = Uses(set(), set())
        for node in nodes:
            for index, text in enumerate(node.input):
                holder = handles.get(source_of(text, body))
                if holder is None or text.startswith("^"):
                    continue
                if index == 0 and node.op in _FORWARDERS:
                    handles[node.name] = holder
                    if not _reads_reference(node, body):
                        continue
                reads, assigns = self._effect(node, index)
                if reads and holder not in uses.assigned:
                    uses.needed.add(holder)
                if assigns:
                    uses.assigned.add(holder)
        return uses

    def _effect(self, node: NodeDef, index: int) -> tuple[bool, bool]:
        """Return whether a node reads, and whether it assigns, the resource at input `index`."""
        if node.op in _SETTERS and index == 0:
            return False, True
        reads = assigns = False
        receivers = list(self._receivers(node, index))
        for function, argument in receivers:
            # A recursive function has no summary yet. Assume that it assigns the argument and does
            # not read it, so that no false problem is reported.
            summary = self._functions.get(function, Uses(set(), {argument}))
            reads |= argument in summary.needed
            assigns |= argument in summary.assigned
        if not receivers:
            reads = node.op not in _NEED_NO_VALUE
        return reads, assigns

    def _receivers(self, node: NodeDef, index: int) -> Iterator[tuple[str, str]]:
        """Yield `(function, argument)` for each function to which the node passes input `index`."""
        callee = self._graph.callee(node)
        if node.op in _BRANCHES:
            index -= 1  # The first input chooses the branch.
        elif node.op not in _LOOPS and not callee:
            return
        names = [callee.signature.name] if callee else self._graph.called_by(node)
        for name in names:
            arguments = self._graph.functions[name].signature.input_arg
            if 0 <= index < len(arguments):
                yield name, arguments[index].name


def _ordered(body: Body) -> list[NodeDef]:
    """Return the nodes in an order in which they can run."""
    nodes = {node.name: node for node in body.nodes}
    return [nodes[name] for name in topological_order(prerequisites(body))]


def _resource(node: NodeDef) -> object:
    """Return a key that is equal for all the nodes that stand for the same variable or table."""
    container, shared = (node.attr.get(key, AttrValue()).s for key in ("container", "shared_name"))
    if not shared or shared == _ANONYMOUS:
        shared = node.name.encode()
    return node.op, container or b"", shared


def _reads_reference(node: NodeDef, body: Body) -> bool:
    """Return whether a node is like `w/read` in TensorFlow 1: an Identity that reads a value."""
    dtype = node.attr.get("T", AttrValue()).type
    return node.op == "Identity" and not body.function and dtype != DataType.DT_RESOURCE
