"""Finds the nodes in functions that read a different variable in the new model.

Variables are passed to functions as arguments, so adding a variable moves the arguments of every
call. The report of differences counts those changes and does not list them, which could hide a node
that now gets the wrong variable. This module follows each variable through the calls, to find such
nodes.
"""

from __future__ import annotations

from collections.abc import Iterator

from pywire.compare.changes import Change, Described
from pywire.tensorflow.changes.objects import variable_names
from pywire.tensorflow.graphs.models import VARIABLE_OPS, Graph, source_of
from pywire.tensorflow.graphs.topology import Edges, find_saver, reachable


def reader_changes(old: Graph, new: Graph) -> Iterator[Change]:
    """Yield a change for each node input that receives different variables in the two graphs."""
    before, after = _variables_read(old), _variables_read(new)
    for place, now in after.items():
        was = before.get(place)
        if was is not None and was != now:
            words = f"reads {', '.join(was)} -> reads {', '.join(now)}"
            yield Described("changed", place, was, now, words=words)


def _variables_read(graph: Graph) -> dict[str, list[str]]:
    """Return the names of the variables that can arrive at each `function:node.input[N]`."""
    passed_to: Edges = {}
    readers: Edges = {}
    saver = {graph.functions[name].prefix for name in find_saver(graph).functions}
    for body in graph.bodies:
        for node in body.nodes:
            callee = graph.callee(node)
            data_inputs = [text for text in node.input if not text.startswith("^")]
            sources = [body.prefix + source_of(text, body) for text in data_inputs]
            if callee:
                for source, argument in zip(sources, callee.signature.input_arg, strict=False):
                    passed_to.setdefault(source, []).append(callee.prefix + argument.name)
            elif body.function and body.prefix not in saver:
                for index, source in enumerate(sources):
                    place = f"{body.prefix}{node.name}.input[{index}]"
                    readers.setdefault(source, []).append(place)
    found: Edges = {}
    for variable, starts in sorted(_starts(graph).items()):
        for source in sorted(reachable(starts, passed_to)):
            for place in readers.get(source, ()):
                found.setdefault(place, []).append(variable)
    return found


def _starts(graph: Graph) -> Edges:
    """Return where each variable enters the graph: its node, and the arguments that capture it."""
    nodes = [node.name for node in graph.main.nodes if node.op in VARIABLE_OPS]
    starts = {name: [graph.main.prefix + name] for name in nodes}
    names = variable_names(graph.objects)
    for name, trace in graph.objects.concrete_functions.items():
        if body := graph.functions.get(name):
            # The objects that a function captures are passed as its last arguments.
            arguments = reversed(body.signature.input_arg)
            for index, argument in zip(reversed(trace.bound_inputs), arguments, strict=False):
                if index in names:
                    starts.setdefault(names[index], []).append(body.prefix + argument.name)
    return starts
