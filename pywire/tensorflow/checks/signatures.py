"""Checks that each signature agrees with its nodes, and with its second copy in the object graph.

A session takes signatures from `signature_def`, and `tf.saved_model.load` takes them from the
object graph. After an edit to only one of the two, the loaders give different models.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from pywire.errors import shown, subscript
from pywire.schemas.tensorflow import (
    AttrValue,
    SavedBareConcreteFunction,
    SavedObjectGraph,
    SignatureDef,
    TensorInfo,
)
from pywire.tensorflow.checks.nodes import NodeChecker
from pywire.tensorflow.checks.problems import Problem
from pywire.tensorflow.graphs.models import CALL_OPS, Graph, split_input
from pywire.tensorflow.graphs.signatures import object_signatures, signatures_of
from pywire.tensorflow.tensors.dtypes import REFERENCE, python_name
from pywire.tensorflow.tensors.shapes import compatible, summarize_shape

_OPS_WITH_DTYPE = {"Placeholder", "PlaceholderV2", "PlaceholderWithDefault", "Const"}


def signature_problems(graph: Graph, main: NodeChecker) -> Iterator[Problem]:
    """Yield the problems of all signatures. `main` is the checker of the main graph's nodes."""
    place = f"{graph.main.prefix}signature_def"
    for name, signature in signatures_of(graph).items():
        for side, infos in (("input", signature.inputs), ("output", signature.outputs)):
            for key, info in sorted(infos.items()):
                for fault in _tensor_faults(info, main):
                    reason = f"its {side} {shown(key)} {fault}"
                    yield Problem("bad signature", place + subscript(name), reason)
    for name, reason in _differences(graph, main):
        yield Problem("partial edit", place + subscript(name), reason)


def _tensor_faults(info: TensorInfo, main: NodeChecker) -> Iterator[str]:
    """Yield a reason if a signature's input or output differs from its node in dtype or shape."""
    for component in info.composite_tensor.components if info.composite_tensor else ():
        yield from _tensor_faults(component, main)
    name = info.coo_sparse.values_tensor_name if info.coo_sparse else info.name
    node = main.by_name.get(split_input(name or "")[0])
    if not name or node is None:
        return
    # The remainder turns a reference dtype, such as DT_FLOAT_REF, into its plain dtype.
    declared, found = info.dtype % REFERENCE, _dtype(name, main) % REFERENCE
    if declared and found and declared != found:
        yield f"is {python_name(declared)}, but the tensor {shown(name)} is {python_name(found)}"
    shape = node.attr.get("shape", AttrValue()).shape
    # In old graphs, a shape with no dimensions also stands for any shape.
    if not (info.name and node.op == "Placeholder" and shape and shape.dim):
        return
    if info.tensor_shape and not compatible(shape, info.tensor_shape):
        claimed, actual = summarize_shape(info.tensor_shape), summarize_shape(shape)
        yield f"has the shape {claimed}, but the tensor {shown(name)} has {actual}"


def _dtype(tensor: str, main: NodeChecker) -> int:
    """Return the dtype of a tensor, or 0 if it is unknown.

    For placeholders, constants, calls and Identity nodes, the dtype is read from the node's attrs,
    so no op list is needed.
    """
    name, port = split_input(tensor)
    node = main.by_name[name]
    if node.op in _OPS_WITH_DTYPE:
        return node.attr.get("dtype", AttrValue()).type or 0
    if node.op in CALL_OPS and (results := node.attr.get("Tout", AttrValue()).list):
        return results.type[port] if 0 <= port < len(results.type) else 0
    if node.op == "Identity":
        return node.attr.get("T", AttrValue()).type or 0
    return main.dtype(tensor)


def _differences(graph: Graph, main: NodeChecker) -> Iterator[tuple[str, str]]:
    """Yield `(signature, reason)` for each difference between the two copies of a signature."""
    objects, copies = graph.meta.object_graph_def, object_signatures(graph)
    if objects is None or copies is None:
        return
    signatures = signatures_of(graph)
    for name in sorted(copies.keys() | signatures.keys()):
        if reason := _one_sided("this signature", name, signatures, copies):
            yield name, reason
        elif copy := copies[name]:
            faults = list(_key_faults(signatures[name], copy, objects))
            faults = faults or list(_result_faults(graph, main, signatures[name], copy))
            yield from ((name, fault) for fault in faults)


def _one_sided(what: str, key: str, defined: Collection[str], copied: Collection[str]) -> str:
    """Return a reason if `key` is in only one copy of the signatures, or else an empty string."""
    if key not in defined:
        return (
            f"tf.saved_model.load still has {what}, from the object graph, but a session does not"
        )
    if key not in copied:
        return f"a session has {what}, but tf.saved_model.load does not: the object graph lacks it"
    return ""


def _key_faults(
    signature: SignatureDef, copy: SavedBareConcreteFunction, objects: SavedObjectGraph
) -> Iterator[str]:
    """Yield a reason for each input or output that only one copy of a signature has."""
    sides = [("input", set(signature.inputs), set(copy.argument_keywords))]
    trace = objects.concrete_functions.get(copy.concrete_function_name)
    if trace and trace.output_signature and (results := trace.output_signature.dict_value):
        sides.append(("output", set(signature.outputs), set(results.fields)))
    for side, defined, copied in sides:
        for key in sorted(defined ^ copied):
            yield _one_sided(f"the {side} {shown(key)}", key, defined, copied)


def _result_faults(
    graph: Graph, main: NodeChecker, signature: SignatureDef, copy: SavedBareConcreteFunction
) -> Iterator[str]:
    """Yield a reason for each output that the two copies of a signature take from different places.

    The outputs should be the results of a call to the copy's function, in the order of their keys.
    """
    function = graph.functions.get(copy.concrete_function_name)
    if function is None or not all(info.name for info in signature.outputs.values()):
        return
    for index, key in enumerate(sorted(signature.outputs)):
        tensor = signature.outputs[key].name or ""
        name, port = split_input(tensor)
        node = main.by_name.get(name)
        if node and (graph.callee(node) is not function or port != index):
            yield (
                f"a session takes the output {shown(key)} from {shown(tensor)}, but "
                f"tf.saved_model.load from result {index} of {shown(function.signature.name)}"
            )
