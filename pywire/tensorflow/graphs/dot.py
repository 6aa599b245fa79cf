"""Draws a model in Graphviz's DOT language.

Names from the model appear only in labels, where they are escaped.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from pywire.errors import PywireError, printable, shown
from pywire.model.message import Message
from pywire.schemas.tensorflow import NodeDef
from pywire.tensorflow.graphs.dot_views import SignatureView, View
from pywire.tensorflow.graphs.models import VARIABLE_OPS, Body, graphs_of
from pywire.tensorflow.graphs.signatures import signatures, signatures_of

_LONGEST_LABEL = 80
_SCOPE, _INPUT, _OUTPUT = "#dbe7f6", "#d8f0d8", "#fbe3c8"
_FILLS = {
    "Placeholder": _INPUT,
    "argument": _INPUT,
    "input": _INPUT,
    "output": _OUTPUT,
    "Const": "#f2f2f2",
}


def dot_lines(model: Message, depth: int, signature: str | None = None) -> Iterator[str]:
    """Yield the lines of a DOT file that draws the model, or only what `signature` computes.

    Nodes whose names start with the same `depth` parts share a box: at depth 1, `dense/MatMul` and
    `dense/Relu` become the box `dense`. At depth 0, every node has its own box. Each function is
    drawn in a frame. Control inputs are dashed, and calls are dotted.
    """
    views = _views(model, signature)
    yield "digraph model {"
    yield '  graph [compound=true, fontname="Helvetica"]'
    yield '  node [shape=box, style="rounded,filled", fillcolor=white, fontname="Helvetica"]'
    yield '  edge [color="#555555"]'
    for number, view in enumerate(views):
        yield from (f"  {line}" for line in _Drawing(view, f"g{number}", depth).lines())
    yield "}"


def _views(model: Message, signature: str | None) -> list[View]:
    if signature is None:
        return [View(graph) for graph in graphs_of(model)]
    for graph in graphs_of(model):
        for name, definition in signatures_of(graph).items():
            if graph.main.prefix + name == signature:
                return [SignatureView(graph, definition)]
    known = ", ".join(map(shown, signatures(model))) or "none"
    raise PywireError(f"there is no signature {shown(signature)}; the model has {known}")


class _Drawing:
    """Writes the boxes and edges of one view. Every DOT identifier starts with `id`."""

    def __init__(self, view: View, id: str, depth: int) -> None:
        self.view = view
        self.depth = depth
        self.ids = {body.prefix: f"{id}b{index}" for index, body in enumerate(view.bodies)}
        self.boxes: dict[tuple[str, str], str] = {}
        """The box that each node is in, by the prefix of its body and its name."""

    def lines(self) -> Iterator[str]:
        for body in self.view.bodies:
            if body.prefix:
                yield f"subgraph cluster_{self.ids[body.prefix]} {{"
                yield f"  label={_quoted(body.prefix.removesuffix(':'))}"
                yield from (f"  {line}" for line in self._boxes(body))
                yield "}"
            else:
                yield from self._boxes(body)
        for body in self.view.bodies:
            yield from self._edges(body)
            yield from dict.fromkeys(self._calls(body))

    def _boxes(self, body: Body) -> Iterator[str]:
        scopes: dict[tuple[str, bool], list[NodeDef]] = {}
        for node in body.nodes:
            is_end = _kind(node) in ("input", "output")
            parts = node.name.split("/")
            if self.depth and not is_end:
                parts = parts[: self.depth]
            scopes.setdefault(("/".join(parts), is_end), []).append(node)
        for index, ((scope, _), members) in enumerate(scopes.items()):
            box = f"{self.ids[body.prefix]}n{index}"
            self.boxes |= {(body.prefix, node.name): box for node in members}
            if len(members) == 1:
                (node,) = members
                label, fill = _quoted(node.name.strip(), node.op), _FILLS.get(_kind(node), "white")
            else:
                noun = "variables" if all(node.op in VARIABLE_OPS for node in members) else "nodes"
                label, fill = _quoted(scope, f"{len(members)} {noun}"), _SCOPE
            yield f'{box} [label={label}, fillcolor="{fill}"]'
        if body.prefix and not scopes:
            yield f"{self.ids[body.prefix]}n0 [shape=point]"

    def _edges(self, body: Body) -> Iterator[str]:
        data_edges: Counter[tuple[str, str]] = Counter()
        for node in body.nodes:
            target = self.boxes[body.prefix, node.name]
            for prefix, name, is_data in self.view.sources(body, node):
                source = self.boxes.get((prefix, name))
                if source is not None and source != target:
                    data_edges[source, target] += is_data
        for (source, target), count in data_edges.items():
            yield f"{source} -> {target}" + ("" if count else " [style=dashed]")

    def _calls(self, body: Body) -> Iterator[str]:
        graph = self.view.graph
        for node in body.nodes:
            for name in graph.called_by(node):
                callee = self.ids[graph.functions[name].prefix]
                if callee != self.ids[body.prefix]:
                    style = f"style=dotted, minlen=2, lhead=cluster_{callee}"
                    yield f"{self.boxes[body.prefix, node.name]} -> {callee}n0 [{style}]"


def _kind(node: NodeDef) -> str:
    """Return the node's op.

    An input of a signature has the made-up op `input KEY`: return `input`.
    """
    return node.op.partition(" ")[0]


def _quoted(*lines: str) -> str:
    """Return the lines as a quoted DOT label, with long lines shortened.

    Backslashes and ampersands are escaped, because Graphviz gives both a meaning in a label.
    """
    short = (
        line if len(line) <= _LONGEST_LABEL else "..." + line[-_LONGEST_LABEL:] for line in lines
    )
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(printable(line).translate(escapes) for line in short) + '"'
