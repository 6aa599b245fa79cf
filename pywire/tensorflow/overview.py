"""A model at a glance: what goes in and out, what it is made of, and where its bytes go."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from pywire.binary.writer import encode
from pywire.errors import printable
from pywire.model.message import Message
from pywire.schemas.tensorflow import AttrValue, NodeDef, TensorInfo
from pywire.tensorflow.dtypes import DTYPES, cpp_name
from pywire.tensorflow.models import Graph, graphs_of, split_input
from pywire.tensorflow.shapes import summarize_shape

Paint: TypeAlias = Callable[[str, str], str]

_INPUT_OPS = {"Placeholder", "PlaceholderV2", "PlaceholderWithDefault"}
# Nothing reads these either, but they are no results.
_NOT_OUTPUTS = _INPUT_OPS | {
    *("Const", "NoOp", "Assert", "Assign", "AssignVariableOp", "VarIsInitializedOp"),
    *("Save", "SaveV2", "MergeV2Checkpoints", "Variable", "VariableV2", "VarHandleOp"),
}
_BAR = 30
_PARTS_OF_A_CELL = " ▏▎▍▌▋▊▉"


def overview(model: Message, rows: int, paint: Paint) -> Iterator[str]:
    """The lines of a summary. No list in it has more than `rows` entries."""
    graphs = graphs_of(model)
    for index, graph in enumerate(graphs):
        size = _size([model if len(graphs) == 1 else graph.meta])
        yield from [""] * (index > 0)
        yield paint(_title(model, graph), "heading")
        for heading, lines in _sections(graph, size, paint):
            if lines:
                yield from ("", paint(heading, "heading"))
                yield from ("  " + line for line in lines[:rows])
                if len(lines) > rows:
                    yield paint(f"  ... and {len(lines) - rows} more", "aside")


def _title(model: Message, graph: Graph) -> str:
    inside = sum(len(body.nodes) for body in graph.bodies[1:])
    parts = [f"{type(model).__name__}: {len(graph.main.nodes):,} nodes"]
    if inside:
        parts.append(f"{len(graph.functions):,} functions with {inside:,} more")
    info = graph.meta.meta_info_def
    if info and info.tags:
        parts.append("tags " + " ".join(info.tags))
    if info and info.tensorflow_version:
        parts.append(f"written by TensorFlow {info.tensorflow_version}")
    return printable(", ".join(parts))


def _sections(graph: Graph, size: int, paint: Paint) -> Iterator[tuple[str, list[str]]]:
    nodes = graph.main.nodes
    used = {split_input(text)[0] for node in nodes for text in node.input}
    yield "Inputs", _table((n.name, _placeholder(n)) for n in nodes if n.op in _INPUT_OPS)
    used |= {node.name for node in nodes if node.name.endswith("/Read/ReadVariableOp")}
    results = [n for n in nodes if n.name not in used and n.op not in _NOT_OUTPUTS]
    yield "Outputs (nodes that nothing reads)", _table((n.name, n.op) for n in results)
    for name, signature in sorted(graph.meta.signature_def.items()):
        ends = [
            (side, key, _tensor_type(info), info.name or "")
            for side, infos in (("input", signature.inputs), ("output", signature.outputs))
            for key, info in sorted(infos.items())
        ]
        yield f"Signature {printable(name)}", _table(ends)
    ops = Counter(node.op for body in graph.bodies for node in body.nodes)
    yield f"Ops ({len(ops)} kinds)", _bars(ops, paint)
    constants = Counter(
        {
            body.prefix + node.name: _size([node.attr.get("value")])
            for body in graph.bodies
            for node in body.nodes
            if node.op == "Const"
        }
    )
    yield f"Bytes ({size:,})", _bars(_parts(graph, size, constants.total()), paint)
    yield "Largest constants (bytes)", _bars(constants, paint)[:5]


def _parts(graph: Graph, size: int, constants: int) -> Counter[str]:
    meta = graph.meta
    nodes = _size(node for body in graph.bodies for node in body.nodes)
    functions = _size(body.function for body in graph.bodies)
    parts = {
        "constants": constants,
        "nodes, less constants": nodes - constants,
        "functions, less nodes": functions - (nodes - _size(graph.main.nodes)),
        "debug info": _size([graph.definition.debug_info]),
        "op list and meta info": _size([meta.meta_info_def]),
        "object graph": _size([meta.object_graph_def]),
        "collections": _size(meta.collection_def.values()),
        "signatures": _size(meta.signature_def.values()),
    }
    parts["other"] = size - sum(parts.values())
    return +Counter(parts)


def _size(messages: Iterable[Message | None]) -> int:
    return sum(len(encode(message, partial=True)) for message in messages if message)


def _placeholder(node: NodeDef) -> str:
    dtype, shape = (node.attr.get(name, AttrValue()) for name in ("dtype", "shape"))
    sizes = summarize_shape(shape.shape) if shape.shape else "<unknown>"
    optional = " (has a default)" if node.op == "PlaceholderWithDefault" else ""
    return f"{_dtype_name(dtype.type or 0)} {sizes}{optional}"


def _tensor_type(info: TensorInfo) -> str:
    return f"{_dtype_name(info.dtype)} {summarize_shape(info.tensor_shape)}"


def _dtype_name(type: int) -> str:
    return DTYPES[type].name if type in DTYPES else cpp_name(type)


def _table(rows: Iterable[tuple[str, ...]]) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 70) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def _bars(amounts: Counter[str], paint: Paint) -> list[str]:
    total, most = amounts.total() or 1, max(amounts.values(), default=0) or 1
    lines = []
    for name, amount in amounts.most_common():
        cells, eighths = divmod(round(8 * _BAR * amount / most), 8)
        bar = ("█" * cells + _PARTS_OF_A_CELL[eighths].strip()).ljust(_BAR)
        figures = f"{amount:>{len(f'{most:,}')},} {amount / total:6.1%}"
        lines.append(f"{figures} {paint(bar, 'bar')} {printable(name)}")
    return lines
