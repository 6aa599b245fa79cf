"""Which variable each node in a function reads, through all the calls that pass it on.

A new variable shifts the arguments of every call, and a report only counts those changes. This
finds the case in which a node gets another variable as a result.
"""

from __future__ import annotations

from collections.abc import Iterator

from pywire.compare.changes import Change, Described
from pywire.schemas.tensorflow import SavedObjectGraph
from pywire.tensorflow.changes.objects import variable_names
from pywire.tensorflow.graphs.models import VARIABLE_OPS, Graph, source_of
from pywire.tensorflow.graphs.topology import Edges, plumbing, reach


def reader_changes(old: Graph, new: Graph) -> Iterator[Change]:
    """The inputs of nodes that both graphs have, and that are given other variables."""
    before, after = _variables_read(old), _variables_read(new)
    for place, now in after.items():
        if (was := before.get(place, now)) != now:
            words = f"reads {', '.join(was)} -> reads {', '.join(now)}"
            yield Described("changed", place, was, now, words=words)


def _variables_read(graph: Graph) -> dict[str, list[str]]:
    """The names of the variables that can arrive at each `function:node.input[N]`."""
    passed_to: Edges = {}
    readers: Edges = {}
    saver = {graph.functions[name].prefix for name in plumbing(graph).functions}
    for body in graph.bodies:
        for node in body.nodes:
            callee = graph.callee(node)
            sources = [
                body.prefix + source_of(text, body) for text in node.input if text[:1] != "^"
            ]
            if callee:
                for source, argument in zip(sources, callee.signature.input_arg, strict=False):
                    passed_to.setdefault(source, []).append(callee.prefix + argument.name)
            elif body.function and body.prefix not in saver:
                for index, source in enumerate(sources):
                    readers.setdefault(source, []).append(
                        f"{body.prefix}{node.name}.input[{index}]"
                    )
    found: Edges = {}
    for variable, starts in sorted(_starts(graph).items()):
        for source in sorted(reach(starts, passed_to)):
            for place in readers.get(source, ()):
                found.setdefault(place, []).append(variable)
    return found


def _starts(graph: Graph) -> Edges:
    """For each variable: its node in the graph, and the arguments that capture its object."""
    nodes = [node.name for node in graph.main.nodes if node.op in VARIABLE_OPS]
    starts = {name: [graph.main.prefix + name] for name in nodes}
    objects = graph.meta.object_graph_def or SavedObjectGraph()
    names = variable_names(objects)
    for name, trace in objects.concrete_functions.items():
        if body := graph.functions.get(name):
            # What a function captures comes after its own arguments.
            arguments = reversed(body.signature.input_arg)
            for index, argument in zip(reversed(trace.bound_inputs), arguments, strict=False):
                if index in names:
                    starts.setdefault(names[index], []).append(body.prefix + argument.name)
    return starts
