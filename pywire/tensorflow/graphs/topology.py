"""What leads to what in a graph. Everything here takes linear time, and nothing recurses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from pywire.schemas.tensorflow import NodeDef
from pywire.tensorflow.graphs.models import Body, Graph, source_of
from pywire.tensorflow.graphs.references import names_in

Edges: TypeAlias = dict[str, list[str]]

_SAVER_OPS = {"Save", "SaveSlices", "SaveV2", "Restore", "RestoreSlice", "RestoreV2"}
_MERGES = {"Merge", "RefMerge", "_XlaMerge"}
_NEXT_ITERATIONS = {"NextIteration", "RefNextIteration"}


def reach(roots: Iterable[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    """The roots, and all that their edges lead to."""
    found = set(roots)
    pending = list(found)
    while pending:
        for name in edges.get(pending.pop(), ()):
            if name not in found:
                found.add(name)
                pending.append(name)
    return found


def sources(body: Body) -> Edges:
    """For each node, where its data and control inputs come from."""
    return {node.name: [source_of(text, body) for text in node.input] for node in body.nodes}


def reverse(edges: Edges) -> Edges:
    """The same edges, pointing the other way."""
    reversed_edges: Edges = {}
    for name, targets in edges.items():
        for target in targets:
            reversed_edges.setdefault(target, []).append(name)
    return reversed_edges


def callees(graph: Graph) -> Edges:
    """For each function, those that its nodes call or name."""
    return {name: called(graph, body.nodes) for name, body in graph.functions.items()}


def called(graph: Graph, nodes: Iterable[NodeDef]) -> list[str]:
    """The functions that some nodes call or name, once for each node that does."""
    return [name for node in nodes for name in graph.called_by(node)] if graph.functions else []


def direct_calls(graph: Graph) -> Edges:
    """For the prefix of each body, those of the functions it calls, less loops and branches."""
    return {
        body.prefix: [callee.prefix for callee in map(graph.callee, body.nodes) if callee]
        for body in graph.bodies
    }


def awaited(body: Body) -> Edges:
    """For each node, those that must run first.

    A loop is no cycle: a Merge that has another input does not wait for its NextIteration.
    """
    ops = {node.name: node.op for node in body.nodes}
    waits = {name: [s for s in inputs if s in ops] for name, inputs in sources(body).items()}
    for name, op in ops.items():
        if op in _MERGES:
            waits[name] = [s for s in waits[name] if ops[s] not in _NEXT_ITERATIONS] or waits[name]
    return waits


def in_order(waits: Edges) -> list[str]:
    """The names, each after those that it waits for. A name that waits for a cycle is left out."""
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
    """One cycle from each tangle of names that wait for each other."""
    ready = set(in_order(waits))
    seen = set(ready)
    for name in waits:
        trail = []
        while name not in seen:
            seen.add(name)
            trail.append(name)
            name = next(source for source in waits[name] if source not in ready)
        if name in trail:
            yield trail[trail.index(name) :]


class Plumbing(NamedTuple):
    """The names of the nodes, and of the functions, that serve only to save and restore."""

    nodes: set[str]
    functions: set[str]


def plumbing(graph: Graph) -> Plumbing:
    """All that leads to or from a saver's ops, and to no other result."""
    calls, inputs = callees(graph), sources(graph.main)
    readers = reverse(inputs)
    saving = [name for name, f in graph.functions.items() if _SAVER_OPS & {n.op for n in f.nodes}]
    saver_ops = _SAVER_OPS | reach(saving, reverse(calls))
    seeds = [source_of(name, graph.main) for name in names_in(graph.meta.saver_def)]
    seeds += [n.name for n in graph.main.nodes if saver_ops & {n.op, *called(graph, [n])}]
    ends = reach(seeds, readers)
    results = [name for name in inputs if name not in readers and name not in ends]
    for signature in graph.meta.signature_def.values():
        results += [source_of(name, graph.main) for name in names_in(signature)]
    nodes = reach(ends, inputs) - reach(results, inputs)
    ours, others = (
        reach(called(graph, (n for n in graph.main.nodes if (n.name in nodes) is wanted)), calls)
        for wanted in (True, False)
    )
    return Plumbing(nodes, ours - others)
