"""Which of the shapes that a model records may be wrong once a constant has another value."""

from __future__ import annotations

from contextlib import suppress

from pywire.errors import shown
from pywire.schemas.tensorflow import AttrValue, DataType, NodeDef, TensorProto
from pywire.tensorflow.errors import EditError, TensorError
from pywire.tensorflow.graphs.models import CALL_OPS, Body, Graph, constant_of, source_of
from pywire.tensorflow.graphs.topology import reach, reverse, sources
from pywire.tensorflow.tensors.shapes import MAX_RANK, element_count, sizes_of
from pywire.tensorflow.tensors.tensor_proto import tensor_values

OUTPUT_SHAPES = "_output_shapes"

_SIZE_TYPES = (DataType.DT_INT32, DataType.DT_INT64)
_MOST_SIZES = 2 * MAX_RANK
"""Paddings are the longest list of sizes: two for each dimension."""

_ARITHMETIC = {"Identity", "Add", "AddV2", "Sub", "Mul", "FloorDiv", "Maximum", "Minimum"}
_BLIND_TO_VALUES = (
    _ARITHMETIC
    | CALL_OPS
    | {"Const", "Cast", "NoOp", "Select", "SelectV2", "Assign", "AssignVariableOp"}
    | {"Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"}
    | {"LookupTableFindV2", "LookupTableImportV2", "InitializeTableV2"}
)
"""Ops whose output shapes never depend on the values of their inputs. Any other op's may."""


def stale_nodes(graph: Graph, body: Body, node: NodeDef, new: TensorProto) -> list[NodeDef]:
    """The nodes that must lose their `_output_shapes` when the Const `node` comes to hold `new`.

    TensorFlow infers those again. It does not infer what a signature or a function promises, so
    if one of those is at stake, this raises.
    """
    affected = _reshaped(body, node, new)
    stale = [each for each in body.nodes if each.name in affected and OUTPUT_SHAPES in each.attr]
    promised = [
        f"the signature {shown(name)}"
        for name, signature in graph.meta.signature_def.items()
        for info in signature.outputs.values()
        if not body.function and source_of(info.name or "", body) in affected
        if info.tensor_shape and not info.tensor_shape.unknown_rank
    ]
    promised += ["a function" for each in stale if body.function or graph.called_by(each)]
    if promised:
        reason = f"{promised[0]} records shapes that may depend on it"
        raise EditError(f"{shown(node.name)} cannot take this value safely: {reason}")
    return stale


def _reshaped(body: Body, node: NodeDef, new: TensorProto) -> set[str]:
    """The nodes whose outputs may get another shape."""
    old, readers = constant_of(node), reverse(sources(body))
    if old is None or sizes_of(old.tensor_shape) != sizes_of(new.tensor_shape):
        return reach([node.name], readers)
    if not _may_be_other_sizes(old, new):
        return set()
    carriers = {node.name, *(each.name for each in body.nodes if _passes_sizes_on(each))}
    reached = reach([node.name], {name: readers.get(name, []) for name in carriers})
    first = [n.name for n in body.nodes if n.name in reached and n.op not in _BLIND_TO_VALUES]
    return reach(first, readers)


def _may_be_other_sizes(old: TensorProto, new: TensorProto) -> bool:
    """A few integers can set a shape, as do the sizes of a Reshape or the axis of a Sum."""
    if new.dtype not in _SIZE_TYPES or element_count(sizes_of(new.tensor_shape)) > _MOST_SIZES:
        return False
    with suppress(TensorError):  # The old value may be invalid.
        return tensor_values(old) != tensor_values(new)
    return True


def _passes_sizes_on(node: NodeDef) -> bool:
    if node.op == "Cast":
        return node.attr.get("DstT", AttrValue()).type in _SIZE_TYPES
    return node.op in _ARITHMETIC
