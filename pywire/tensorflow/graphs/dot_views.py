"""The part of a graph that a drawing shows: all of it, or what one signature computes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pywire.schemas.tensorflow import NodeDef, SignatureDef
from pywire.tensorflow.graphs.models import CALL_OPS, CONTROL, Body, Graph, source_of, split_input
from pywire.tensorflow.graphs.references import names_in
from pywire.tensorflow.graphs.topology import called, reach, sources


class Source(NamedTuple):
    """Where an edge starts."""

    prefix: str
    name: str
    is_data: bool


class View:
    """A whole graph. Each argument of a function is shown as a node."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.bodies = [body._replace(nodes=_arguments(body) + body.nodes) for body in graph.bodies]

    def sources(self, body: Body, node: NodeDef) -> Iterator[Source]:
        """Where the inputs of a node come from."""
        for text in node.input:
            yield Source(body.prefix, source_of(text, body), not text.startswith("^"))


class SignatureView(View):
    """What the outputs of a signature need, from its inputs on.

    Edges run straight into and out of a function that is called in one place only, so that the call
    and the arguments are not shown. Nor is a NoOp, which computes nothing.
    """

    def __init__(self, graph: Graph, signature: SignatureDef) -> None:
        self.graph = graph
        bodies = _needed(graph, _with_ends(graph.main, signature))
        uses = Counter(name for body in bodies for name in called(graph, body.nodes))
        self._callees: dict[tuple[str, str], Body] = {}
        self._callers: dict[str, tuple[Body, NodeDef]] = {}
        for body in bodies:
            for node in body.nodes:
                if (callee := graph.callee(node)) and uses[callee.signature.name] == 1:
                    self._callees[body.prefix, node.name] = callee
                    self._callers[callee.prefix] = body, node
        self._positions = {
            (body.prefix, argument.name): position
            for body in bodies
            if body.prefix in self._callers
            for position, argument in enumerate(body.signature.input_arg)
        }
        self.bodies = [body._replace(nodes=self._shown(body)) for body in bodies]

    def sources(self, body: Body, node: NodeDef) -> Iterator[Source]:
        for text in node.input:
            place, seen = (body, text), set()
            while (step := self._through_call(*place)) and (step[0].prefix, step[1]) not in seen:
                seen.add((step[0].prefix, step[1]))
                place = step
            yield Source(place[0].prefix, source_of(place[1], place[0]), not text.startswith("^"))

    def _shown(self, body: Body) -> list[NodeDef]:
        used = {source_of(text, body) for node in body.nodes for text in node.input}
        arguments = [] if body.prefix in self._callers else _arguments(body)
        arguments = [argument for argument in arguments if argument.name in used]
        nodes = [node for node in body.nodes if (body.prefix, node.name) not in self._callees]
        return arguments + [node for node in nodes if node.op != "NoOp"]

    def _through_call(self, body: Body, text: str) -> tuple[Body, str] | None:
        """The input that an argument stands for, or the result that the output of a call does."""
        place = body.prefix, source_of(text, body)
        if place in self._positions:
            caller, call = self._callers[body.prefix]
            position = self._positions[place]
            return (caller, call.input[position]) if position < len(call.input) else None
        callee, port = self._callees.get(place), split_input(text)[1]
        if not (callee and callee.function) or port == CONTROL:
            return None
        results = [result.name for result in callee.signature.output_arg]
        if body.function and self._callers[callee.prefix][1].op not in CALL_OPS:
            results, port = text.split(":")[1:], 0
        source = callee.function.ret.get(results[port]) if port < len(results) else None
        return (callee, source) if source else None


def _arguments(body: Body) -> list[NodeDef]:
    return [NodeDef(name=arg.name, op="argument") for arg in body.signature.input_arg]


def _with_ends(main: Body, signature: SignatureDef) -> Body:
    """The graph with a node for each output. What feeds an input is cut off."""
    fed = {
        source_of(name, main): key
        for key, info in signature.inputs.items()
        for name in names_in(info)
    }
    nodes = [
        NodeDef(name=n.name, op=f"input {fed[n.name]}") if n.name in fed else n for n in main.nodes
    ]
    # No node of a model has a space in its name.
    outputs = [
        NodeDef(name=f" {key}", op="output", input=list(names_in(info)))
        for key, info in sorted(signature.outputs.items())
    ]
    return _pruned(main._replace(nodes=nodes + outputs), [*fed, *(node.name for node in outputs)])


def _needed(graph: Graph, main: Body) -> list[Body]:
    bodies, seen = [main], set()
    for body in bodies:
        for name in called(graph, body.nodes):
            callee = graph.functions[name]
            if callee.function and name not in seen:
                seen.add(name)
                results = [*callee.function.ret.values(), *callee.function.control_ret.values()]
                bodies.append(_pruned(callee, [source_of(text, callee) for text in results]))
    return bodies


def _pruned(body: Body, roots: list[str]) -> Body:
    needed = reach(roots, sources(body))
    return body._replace(nodes=[node for node in body.nodes if node.name in needed])
