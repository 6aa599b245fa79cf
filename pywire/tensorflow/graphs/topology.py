"""Works out which nodes and functions of a graph depend on which.

Everything here takes linear time, and nothing recurses, so a very large graph is safe.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from pywire.schemas.tensorflow import NodeDef
from pywire.tensorflow.graphs.models import Body, Graph, source_of
from pywire.tensorflow.graphs.references import names_in

Edges: TypeAlias = dict[str, list[str]]
"""Maps each name to the names that it leads to."""

_SAVER_OPS = {"Save", "SaveSlices", "SaveV2", "Restore", "RestoreSlice", "RestoreV2"}
_MERGES = {"Merge", "RefMerge", "_XlaMerge"}
_NEXT_ITERATIONS = {"NextIteration", "RefNextIteration"}


def reachable(roots: Iterable[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    """Return the roots, and every name that can be reached from them along the edges."""
    found = set(roots)
    pending = list(found)
    while pending:
        for name in edges.get(pending.pop(), ()):
            if name not in found:
                found.add(name)
                pending.append(name)
    return found


def sources(body: Body) -> Edges:
    """Return the edges from each node to the nodes or arguments of its data and control inputs."""
    return {node.name: [source_of(text, body) for text in node.input] for node in body.nodes}


def reverse(edges: Edges) -> Edges:
    """Return the same edges, pointing the other way."""
    reversed_edges: Edges = {}
    for name, targets in edges.items():
        for target in targets:
            reversed_edges.setdefault(target, []).append(name)
    return reversed_edges


def callees(graph: Graph) -> Edges:
    """Return the edges from each function to the functions that its nodes call or name."""
    return {name: functions_called(graph, body.nodes) for name, body in graph.functions.items()}


def functions_called(graph: Graph, nodes: Iterable[NodeDef]) -> list[str]:
    """Return the functions that the nodes call or name. A function is listed once for each node."""
    return [name for node in nodes for name in graph.called_by(node)] if graph.functions else []


def direct_calls(graph: Graph) -> Edges:
    """Return the edges from each body to the functions that it calls directly, by their prefixes.

    The functions that a loop or a branch runs are not included.
    """
    return {
        body.prefix: [callee.prefix for callee in map(graph.callee, body.nodes) if callee]
        for body in graph.bodies
    }


def prerequisites(body: Body) -> Edges:
    """Return the edges from each node to the nodes that must run before it.

    In a loop, a NextIteration node feeds a Merge node at the loop's start. That edge is left out if
    the Merge has another input, so that a proper loop is not taken for a cycle.
    """
    ops = {node.name: node.op for node in body.nodes}
    waits = {name: [s for s in inputs if s in ops] for name, inputs in sources(body).items()}
    for name, op in ops.items():
        if op in _MERGES:
            waits[name] = [s for s in waits[name] if ops[s] not in _NEXT_ITERATIONS] or waits[name]
    return waits


def topological_order(waits: Edges) -> list[str]:
    """Return the names, ordered so that each comes after all the names that it waits for.

    A name that is in a cycle, or that waits for a cycle, is left out.
    """
    readers = reverse(waits)
    waiting = Counter({name: len(inputs) for name, inputs in waits.items()})
    ready = [name for name in waits if not waiting[name]]
    for name in ready:
        for reader in readers.get(name, ()):
            waiting[reader] -= 1
            if not waiting[reader]:
                ready.append(reader)
    return ready


def cycles(waits: Edges) -> Iterator[list[str]]:
    """Yield cycles of names that wait for each other. No name is in more than one of the cycles."""
    ready = set(topological_order(waits))
    seen = set(ready)
    for name in waits:
        trail = []
        while name not in seen:
            seen.add(name)
            trail.append(name)
            name = next(source for source in waits[name] if source not in ready)
        if name in trail:
            yield trail[trail.index(name) :]


class SaverParts(NamedTuple):
    """The names of the nodes, and of the functions, that serve only to save and restore."""

    nodes: set[str]
    functions: set[str]


def find_saver(graph: Graph) -> SaverParts:
    """Return the nodes and functions that serve only to save and restore variables.

    Start with the nodes that save or restore, and add all the nodes that depend on them. Then add
    all the nodes that any of those depend on. Last, remove the nodes that a signature or any other
    output of the graph needs. The nodes that are left are the saver's. A function is the saver's
    if these nodes lead to it, and no other node does.
    """
    calls, inputs = callees(graph), sources(graph.main)
    readers = reverse(inputs)
    saving = [name for name, f in graph.functions.items() if _SAVER_OPS & {n.op for n in f.nodes}]
    saver_ops = _SAVER_OPS | reachable(saving, reverse(calls))
    seeds = [source_of(name, graph.main) for name in names_in(graph.meta.saver_def)]
    seeds += [n.name for n in graph.main.nodes if saver_ops & {n.op, *functions_called(graph, [n])}]
    ends = reachable(seeds, readers)
    results = [name for name in inputs if name not in readers and name not in ends]
    for signature in graph.meta.signature_def.values():
        results += [source_of(name, graph.main) for name in names_in(signature)]
    nodes = reachable(ends, inputs) - reachable(results, inputs)
    called_by_saver = functions_called(graph, (n for n in graph.main.nodes if n.name in nodes))
    called_by_others = functions_called(graph, (n for n in graph.main.nodes if n.name not in nodes))
    return SaverParts(nodes, reachable(called_by_saver, calls) - reachable(called_by_others, calls))
