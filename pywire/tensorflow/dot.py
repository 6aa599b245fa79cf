"""A model in Graphviz's DOT. Names from the model appear only in labels, and are escaped there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from pywire.errors import printable
from pywire.model.message import Message
from pywire.schemas.tensorflow import NodeDef
from pywire.tensorflow.models import Body, Graph, graphs_of, source_of

_LONGEST_LABEL = 80
_FILLS = {"scope": "#dbe7f6", "Placeholder": "#d8f0d8", "argument": "#d8f0d8", "Const": "#f2f2f2"}


def dot_lines(model: Message, depth: int) -> Iterator[str]:
    """A box for each node or, below `depth` parts of a name, for each scope. 0 collapses nothing.

    Each function is a cluster. Control inputs are dashed, and calls are dotted.
    """
    yield "digraph model {"
    yield '  graph [compound=true, fontname="Helvetica"]'
    yield '  node [shape=box, style="rounded,filled", fillcolor=white, fontname="Helvetica"]'
    yield '  edge [color="#555555"]'
    for number, graph in enumerate(graphs_of(model)):
        ids = {body.prefix: f"g{number}b{index}" for index, body in enumerate(graph.bodies)}
        calls: list[str] = []
        for body in graph.bodies:
            lines = _body_lines(graph, body, depth, ids, calls)
            if body.prefix:
                yield f"  subgraph cluster_{ids[body.prefix]} {{"
                yield f"    label={_quoted(body.prefix.removesuffix(':'))}"
                yield from (f"    {line}" for line in lines)
                yield "  }"
            else:
                yield from (f"  {line}" for line in lines)
        yield from (f"  {line}" for line in dict.fromkeys(calls))
    yield "}"


def _body_lines(
    graph: Graph, body: Body, depth: int, ids: dict[str, str], calls: list[str]
) -> Iterator[str]:
    signature = body.function.signature if body.function else None
    arguments = signature.input_arg if signature else []
    nodes = [NodeDef(name=arg.name, op="argument") for arg in arguments]
    scopes: dict[str, list[NodeDef]] = {}
    for node in [*nodes, *body.nodes]:
        scope = "/".join(node.name.split("/")[:depth]) if depth else node.name
        scopes.setdefault(scope, []).append(node)
    boxes: dict[str, str] = {}
    for index, (scope, members) in enumerate(scopes.items()):
        box = f"{ids[body.prefix]}n{index}"
        boxes |= {node.name: box for node in members}
        if len(members) > 1:
            label, kind = _quoted(scope, f"{len(members)} nodes"), "scope"
        else:
            label, kind = _quoted(members[0].name, members[0].op), members[0].op
        yield f'{box} [label={label}, fillcolor="{_FILLS.get(kind, "white")}"]'
    if body.prefix and not scopes:
        yield f"{ids[body.prefix]}n0 [shape=point]"
    data_edges: Counter[tuple[str, str]] = Counter()
    for node in body.nodes:
        for text in node.input:
            source = boxes.get(source_of(text, body))
            if source and source != boxes[node.name]:
                data_edges[source, boxes[node.name]] += not text.startswith("^")
        for name in graph.called_by(node):
            callee = ids[graph.functions[name].prefix]
            if callee != ids[body.prefix]:
                style = f"style=dotted, minlen=2, lhead=cluster_{callee}"
                calls.append(f"{boxes[node.name]} -> {callee}n0 [{style}]")
    for (source, target), count in data_edges.items():
        yield f"{source} -> {target}" + ("" if count else " [style=dashed]")


def _quoted(*lines: str) -> str:
    """In a label, a backslash starts an escape and an ampersand starts an entity."""
    short = (
        line if len(line) <= _LONGEST_LABEL else "..." + line[-_LONGEST_LABEL:] for line in lines
    )
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(printable(line).translate(escapes) for line in short) + '"'
