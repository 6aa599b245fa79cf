"""Checks the rules that TensorFlow applies to every graph, which need no op definitions."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from pywire import INT64
from pywire.errors import shown
from pywire.schemas.tensorflow import (
    AttrValue,
    DataType,
    FunctionDefLibrary,
    NodeDef,
    SavedObjectGraph,
    TensorProto,
    TensorShapeProto,
    VersionDef,
)
from pywire.tensorflow.checks.problems import Problem
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.graphs.models import (
    CALL_OPS,
    OUTPUT_SHAPES,
    Body,
    Graph,
    colocations,
    concrete_functions,
    constant_of,
)
from pywire.tensorflow.graphs.topology import cycles, direct_calls, prerequisites, reachable
from pywire.tensorflow.ops.validation import NODE_NAME, input_order_faults, kind_fault
from pywire.tensorflow.tensors.dtypes import cpp_name
from pywire.tensorflow.tensors.shapes import MAX_RANK, UNKNOWN, compatible, summarize_shape
from pywire.tensorflow.tensors.tensor_proto import TensorReader

_RELEASE, _GRAPH_VERSION = "TensorFlow 2.22", 2474
_PLACE = re.compile(r"|job:[^:]*|(replica|task):\d+")
_DEVICE = re.compile(r"(device:[^:]+:|(?i:[cgt]pu|custom):)(\d+|\*)|(?i:[cgt]pu)")
"""A device's type and number.

TensorFlow's import accepts a negative number, but no session can then run the node, so this pattern
does not.
"""
_RUNTIME_OPS = {"_Arg", "_Retval", "_Send", "_Recv"}
_SHOWN_CYCLE = 8


def graph_problems(graph: Graph) -> Iterator[Problem]:
    """Yield the problems with a graph's version, functions, object graph, cycles and node names."""
    prefix = graph.main.prefix
    for reason in _version_faults(graph.definition.versions or VersionDef()):
        yield Problem("bad version", f"{prefix}versions", reason)
    for name, reason in _function_faults(graph, graph.definition.library or FunctionDefLibrary()):
        yield Problem("bad function", prefix + name, reason)
    for reason in _object_faults(graph, graph.objects):
        yield Problem("dangling reference", f"{prefix}object_graph_def", reason)
    yield from _cycle_problems(graph)
    yield from _name_problems(graph.main)


def _cycle_problems(graph: Graph) -> Iterator[Problem]:
    """Yield the cycles among nodes, and the cycles among functions that call each other directly.

    TensorFlow's import follows direct calls to infer shapes, so a function may call itself only
    within a branch or a loop.
    """
    for body in graph.bodies:
        for cycle in cycles(prerequisites(body)):
            yield Problem("cycle", body.prefix + cycle[0], _round_trip(cycle, " needs "))
    calls = direct_calls(graph)
    followed = reachable([graph.main.prefix], calls)
    for cycle in cycles({prefix: calls[prefix] for prefix in calls if prefix in followed}):
        names = [prefix.removesuffix(":") for prefix in cycle]
        yield Problem("cycle", names[0], _round_trip(names, " calls "))


def _round_trip(cycle: list[str], verb: str) -> str:
    """Describe a cycle, as in `a needs b needs a`. A long cycle is shortened."""
    names = cycle[:_SHOWN_CYCLE]
    if len(cycle) > _SHOWN_CYCLE:
        names.append("...")
    return verb.join([*names, cycle[0]])


def _name_problems(body: Body) -> Iterator[Problem]:
    """Yield the invalid node names in a main graph, and the colocations with missing nodes.

    Functions are not checked, because TensorFlow accepts both faults there.
    """
    known = {node.name for node in body.nodes}
    # When the runtime rewrites a graph, it adds nodes whose names start with an underscore.
    rewritten = any(node.op in _RUNTIME_OPS for node in body.nodes)
    for node in body.nodes:
        if not NODE_NAME.fullmatch(node.name.replace("_", "a", 1) if rewritten else node.name):
            reason = (
                "a name may have only letters, digits and . _ - / >, and may not start with _ - / >"
            )
            yield Problem("bad node", body.prefix + node.name, reason)
        for name in colocations(node):
            if name not in known:
                reason = f"there is no node {shown(name)} to be colocated with"
                yield Problem("dangling reference", body.prefix + node.name, reason)


def own_faults(graph: Graph, body: Body, node: NodeDef) -> Iterator[str]:
    """Yield the faults of a node that can be found without the definition of its op."""
    devices = [part for part in node.device.split("/") if not _PLACE.fullmatch(part)]
    if len(devices) > 1 or not all(map(_DEVICE.fullmatch, devices)):
        yield f"expected a device such as '/job:a/device:GPU:0', found {shown(node.device)}"
    yield from input_order_faults(node)
    if "_class" in node.attr and (reason := kind_fault(node.attr["_class"], "list(string)")):
        yield f"attr '_class': {reason}"
    for name, attr in node.attr.items():
        if name == OUTPUT_SHAPES or not name.startswith("_"):
            yield from (f"attr {shown(name)}: {reason}" for reason in _attr_faults(attr, body))
    if node.op == "Const":
        yield from _constant_faults(node)
    yield from _recorded_shape_faults(graph, node)
    if node.op in CALL_OPS and (callee := graph.callee(node)):
        yield from _call_faults(node, callee)


def _version_faults(versions: VersionDef) -> Iterator[str]:
    ours = f"{_RELEASE} is version {_GRAPH_VERSION}"
    if versions.producer < 0:
        yield f"expected a producer from 0 up, found {versions.producer}"
    if versions.min_consumer > _GRAPH_VERSION:
        yield f"min_consumer is {versions.min_consumer}, and {ours}"
    if _GRAPH_VERSION in versions.bad_consumers:
        yield f"{ours}, which is among the bad_consumers"


def _function_faults(graph: Graph, library: FunctionDefLibrary) -> Iterator[tuple[str, str]]:
    for body in graph.bodies:
        if function := body.function:
            name = body.signature.name
            if graph.functions[name] is not body and graph.functions[name].function != function:
                yield name, "a different function has the same name"
            for result in body.signature.output_arg:
                if result.name not in function.ret:
                    yield name, f"it does not return its output {shown(result.name)}"
    gradients: dict[str, str] = {}
    for each in library.gradient:
        if gradients.setdefault(each.function_name, each.gradient_func) != each.gradient_func:
            yield each.function_name, "it has two gradients"
        for name in sorted({each.function_name, each.gradient_func} - graph.functions.keys()):
            yield name, "the list of gradients names it, but there is no such function"


def _object_faults(graph: Graph, objects: SavedObjectGraph) -> Iterator[str]:
    functions = list(objects.concrete_functions)
    ids = [i for trace in objects.concrete_functions.values() for i in trace.bound_inputs]
    for node in objects.nodes:
        ids += [child.node_id for child in node.children]
        functions += concrete_functions(node)
    for name in dict.fromkeys(functions):
        if name not in graph.functions:
            yield f"there is no function {shown(name)}"
    for index in sorted(set(ids)):
        if not 0 <= index < len(objects.nodes):
            yield f"there is no object {index}"


def _attr_faults(attr: AttrValue, body: Body) -> Iterator[str]:
    if attr.placeholder is not None and not body.function:
        yield "only a node in a function can have a placeholder"
    if attr.shape:
        reasons = [_shape_fault(attr.shape)]
    elif attr.tensor:
        reasons = [_tensor_fault(attr.tensor)]
    elif attr.list:
        reasons = [*map(_shape_fault, attr.list.shape), *map(_tensor_fault, attr.list.tensor)]
    else:
        return
    yield from filter(None, reasons)


def _shape_fault(shape: TensorShapeProto) -> str | None:
    sizes = [dim.size for dim in shape.dim]
    if len(sizes) > MAX_RANK:
        return f"expected at most {MAX_RANK} dimensions, found {len(sizes)}"
    if min(sizes, default=0) < UNKNOWN:
        return f"expected sizes from -1 up, found {summarize_shape(shape)}"
    if shape.unknown_rank and sizes:
        return "a shape of unknown rank must have no dimensions"
    if UNKNOWN not in sizes and math.prod(sizes) > INT64.high:
        return f"expected fewer than 2**63 elements, found {summarize_shape(shape)}"
    return None


def _tensor_fault(tensor: TensorProto) -> str | None:
    try:
        reader = TensorReader(tensor)
        if reader.content and tensor.dtype == DataType.DT_BOOL:
            reader.stored_numbers(reader.count)
        elif reader.content and tensor.dtype == DataType.DT_STRING:
            reader.stored_objects(min(reader.count, 1))
    except TensorError as error:
        return str(error)
    return None


def _constant_faults(node: NodeDef) -> Iterator[str]:
    tensor, dtype = constant_of(node), node.attr.get("dtype", AttrValue()).type
    if tensor and dtype and tensor.dtype != dtype:
        yield f"its dtype is {cpp_name(dtype)}, but it holds a tensor of {cpp_name(tensor.dtype)}"
    for name, value, kind in (("dtype", dtype, "type"), ("value", tensor, "tensor")):
        if value is None:
            yield f"a Const needs the attr '{name}', with a {kind} in it"


def _recorded_shape_faults(graph: Graph, node: NodeDef) -> Iterator[str]:
    """Yield a reason if `_output_shapes` disagrees with the shape that the node declares."""
    recorded = node.attr.get(OUTPUT_SHAPES)
    if not (recorded and recorded.list and recorded.list.shape):
        return
    own, first = _own_shape(graph, node), recorded.list.shape[0]
    if own and not compatible(own, first):
        yield f"_output_shapes has {summarize_shape(first)}, but it is {summarize_shape(own)}"


def _own_shape(graph: Graph, node: NodeDef) -> TensorShapeProto | None:
    """Return the shape that a constant, placeholder or variable declares, or else `None`."""
    if node.op == "Const" and (tensor := constant_of(node)):
        return tensor.tensor_shape or TensorShapeProto()
    shape = node.attr.get("shape", AttrValue()).shape
    if node.op == "Placeholder" and shape and not shape.dim:
        # Up to version 21, the shape of a scalar also stood for any shape.
        return shape if (graph.definition.versions or VersionDef()).producer > 21 else None
    return shape if node.op in ("Placeholder", "VariableV2") else None


def _call_faults(node: NodeDef, callee: Body) -> Iterator[str]:
    signature = callee.signature
    for name, args in (("Tin", signature.input_arg), ("Tout", signature.output_arg)):
        attr = node.attr.get(name)
        # If a function has attrs of its own, they may decide its types, so it is not checked.
        if attr and attr.list and not signature.attr and attr.list.type != [a.type for a in args]:
            yield f"the types in {name} are not those of the function {shown(signature.name)}"
