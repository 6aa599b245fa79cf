"""Finds the recorded shapes that may become wrong when a constant gets a new value."""

from __future__ import annotations

from contextlib import suppress

from pywire.errors import shown
from pywire.schemas.tensorflow import AttrValue, DataType, NodeDef, TensorProto
from pywire.tensorflow.errors import EditError, TensorError
from pywire.tensorflow.graphs.models import (
    CALL_OPS,
    OUTPUT_SHAPES,
    Body,
    Graph,
    constant_of,
    source_of,
)
from pywire.tensorflow.graphs.topology import reachable, reverse, sources
from pywire.tensorflow.tensors.shapes import MAX_RANK, element_count, sizes_of
from pywire.tensorflow.tensors.tensor_proto import tensor_values

_SIZE_TYPES = (DataType.DT_INT32, DataType.DT_INT64)
_MOST_SIZES = 2 * MAX_RANK
"""A tensor with more integers than this cannot be a list of sizes.

The longest such list is the paddings of a `Pad`, which has two sizes for each dimension.
"""

_ARITHMETIC = {"Identity", "Add", "AddV2", "Sub", "Mul", "FloorDiv", "Maximum", "Minimum"}
_SHAPE_IGNORES_VALUES = (
    _ARITHMETIC
    | CALL_OPS
    | {"Const", "Cast", "NoOp", "Select", "SelectV2", "Assign", "AssignVariableOp"}
    | {"Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"}
    | {"LookupTableFindV2", "LookupTableImportV2", "InitializeTableV2"}
)
"""Ops whose output shapes never depend on the values of their inputs.

For any other op, this module assumes that they do.
"""


def stale_nodes(graph: Graph, body: Body, node: NodeDef, new: TensorProto) -> list[NodeDef]:
    """Return the nodes that must lose their `_output_shapes` if the Const `node` is set to `new`.

    TensorFlow infers those shapes again. It does not infer the shapes that a signature or a
    function records, so this raises `EditError` if one of those may become wrong.
    """
    affected = _reshaped(body, node, new)
    stale = [each for each in body.nodes if each.name in affected and OUTPUT_SHAPES in each.attr]
    if recorder := _recorder(graph, body, affected, stale):
        reason = f"{recorder} records shapes that may depend on it"
        raise EditError(f"{shown(node.name)} cannot take this value safely: {reason}")
    return stale


def _recorder(graph: Graph, body: Body, affected: set[str], stale: list[NodeDef]) -> str | None:
    """Describe a signature or function that records the shape of an affected node, if any does."""
    if body.function:
        return "a function" if stale else None
    for name, signature in graph.meta.signature_def.items():
        for info in signature.outputs.values():
            has_shape = info.tensor_shape and not info.tensor_shape.unknown_rank
            if has_shape and source_of(info.name or "", body) in affected:
                return f"the signature {shown(name)}"
    return "a function" if any(map(graph.called_by, stale)) else None


def _reshaped(body: Body, node: NodeDef, new: TensorProto) -> set[str]:
    """Return the names of the nodes whose outputs may get another shape."""
    old, readers = constant_of(node), reverse(sources(body))
    if old is None or sizes_of(old.tensor_shape) != sizes_of(new.tensor_shape):
        return reachable([node.name], readers)
    if not _may_be_other_sizes(old, new):
        return set()
    carriers = {node.name, *(each.name for each in body.nodes if _passes_sizes_on(each))}
    reached = reachable([node.name], {name: readers.get(name, []) for name in carriers})
    first = [n.name for n in body.nodes if n.name in reached and n.op not in _SHAPE_IGNORES_VALUES]
    return reachable(first, readers)


def _may_be_other_sizes(old: TensorProto, new: TensorProto) -> bool:
    """Return whether the tensors are short lists of integers, and differ.

    Such integers can decide a shape, as the sizes of a Reshape or the axis of a Sum do.
    """
    if new.dtype not in _SIZE_TYPES or element_count(sizes_of(new.tensor_shape)) > _MOST_SIZES:
        return False
    with suppress(TensorError):  # The old value may be invalid.
        return tensor_values(old) != tensor_values(new)
    return True


def _passes_sizes_on(node: NodeDef) -> bool:
    """Return whether a node's output may still be a list of sizes if its input is one."""
    if node.op == "Cast":
        return node.attr.get("DstT", AttrValue()).type in _SIZE_TYPES
    return node.op in _ARITHMETIC
