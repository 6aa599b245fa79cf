"""Chooses the nodes and edges of a drawing: the whole graph, or what one signature computes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pywire.schemas.tensorflow import NodeDef, SignatureDef
from pywire.tensorflow.graphs.models import CALL_OPS, CONTROL, Body, Graph, source_of, split_input
from pywire.tensorflow.graphs.references import names_in
from pywire.tensorflow.graphs.topology import functions_called, reachable, sources


class EdgeStart(NamedTuple):
    """The node at which an edge starts, and whether the edge carries data or is a control input."""

    prefix: str
    name: str
    is_data: bool


class View:
    """A whole graph. Each argument of a function is shown as a node."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.bodies = [body._replace(nodes=_arguments(body) + body.nodes) for body in graph.bodies]

    def sources(self, body: Body, node: NodeDef) -> Iterator[EdgeStart]:
        """Yield the start of the edge for each input of a node."""
        for text in node.input:
            yield EdgeStart(body.prefix, source_of(text, body), not text.startswith("^"))


class SignatureView(View):
    """The nodes between the inputs and the outputs of one signature.

    If a function is called in only one place, the call and the function's arguments are hidden, and
    edges run straight into and out of the function. NoOp nodes are hidden too.
    """

    def __init__(self, graph: Graph, signature: SignatureDef) -> None:
        self.graph = graph
        bodies = _needed(graph, _with_ends(graph.main, signature))
        uses = Counter(name for body in bodies for name in functions_called(graph, body.nodes))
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

    def sources(self, body: Body, node: NodeDef) -> Iterator[EdgeStart]:
        for text in node.input:
            start_body, start, seen = body, text, set()
            while step := self._through_call(start_body, start):
                next_body, next_input = step
                if (next_body.prefix, next_input) in seen:
                    break
                seen.add((next_body.prefix, next_input))
                start_body, start = step
            yield EdgeStart(
                start_body.prefix, source_of(start, start_body), not text.startswith("^")
            )

    def _shown(self, body: Body) -> list[NodeDef]:
        used = {source_of(text, body) for node in body.nodes for text in node.input}
        arguments = [] if body.prefix in self._callers else _arguments(body)
        arguments = [argument for argument in arguments if argument.name in used]
        nodes = [node for node in body.nodes if (body.prefix, node.name) not in self._callees]
        return arguments + [node for node in nodes if node.op != "NoOp"]

    def _through_call(self, body: Body, text: str) -> tuple[Body, str] | None:
        """Follow an input one step through a hidden call, and return the new body and input.

        An argument leads to the caller's input, and an output of the call leads to the function's
        result. Returns `None` if the input comes from neither.
        """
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
            # The op is the function's own name, so the input names the result: `node:result:0`.
            results, port = text.split(":")[1:], 0
        source = callee.function.ret.get(results[port]) if port < len(results) else None
        return (callee, source) if source else None


def _arguments(body: Body) -> list[NodeDef]:
    return [NodeDef(name=arg.name, op="argument") for arg in body.signature.input_arg]


def _with_ends(main: Body, signature: SignatureDef) -> Body:
    """Return the part of the main graph that a signature runs, with input and output nodes.

    A node is added for each output. Each node that the signature feeds loses its own inputs, and
    gets the made-up op `input KEY`.
    """
    fed = {
        source_of(name, main): key
        for key, info in signature.inputs.items()
        for name in names_in(info)
    }
    nodes = [
        NodeDef(name=n.name, op=f"input {fed[n.name]}") if n.name in fed else n for n in main.nodes
    ]
    # The leading space keeps these names apart from real ones, which cannot contain a space.
    outputs = [
        NodeDef(name=f" {key}", op="output", input=list(names_in(info)))
        for key, info in sorted(signature.outputs.items())
    ]
    return _pruned(main._replace(nodes=nodes + outputs), [*fed, *(node.name for node in outputs)])


def _needed(graph: Graph, main: Body) -> list[Body]:
    """Return `main` and the functions that it reaches, each cut down to what its results need."""
    bodies, seen = [main], set()
    for body in bodies:
        for name in functions_called(graph, body.nodes):
            callee = graph.functions[name]
            if callee.function and name not in seen:
                seen.add(name)
                results = [*callee.function.ret.values(), *callee.function.control_ret.values()]
                bodies.append(_pruned(callee, [source_of(text, callee) for text in results]))
    return bodies


def _pruned(body: Body, roots: list[str]) -> Body:
    needed = reachable(roots, sources(body))
    return body._replace(nodes=[node for node in body.nodes if node.name in needed])
