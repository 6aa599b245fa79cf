"""Renames things in the old model to match the new model, so that only real changes remain."""

from __future__ import annotations

from pywire.tensorflow.changes.generated_names import adopt_generated_names
from pywire.tensorflow.changes.local_names import (
    adopt_argument_labels,
    adopt_result_names,
    argument_names,
    forget_tensor_ids,
    table_node_names,
)
from pywire.tensorflow.changes.renaming import (
    Renaming,
    relabel_variables,
    rename_captured_tensors,
    rename_nodes,
    sort_control_inputs,
    variable_labels,
)
from pywire.tensorflow.changes.scopes import Hints, hints_from, pair_nodes
from pywire.tensorflow.graphs.models import Body, Graph, source_of
from pywire.tensorflow.graphs.references import names_in

_COPYING = "/Initializer/ReadVariableOp"


def adopt_names(old: Graph, new: Graph, variables: dict[str, str]) -> dict[str, str]:
    """Rename the variables, functions, nodes and arguments of `old` to match those of `new`.

    `variables` maps each old variable name to its new name. The result maps old to new names, as
    `function:node`, for the nodes whose names changed because their layer's name changed. The
    result omits names that differ only in a number that TensorFlow generated, because such numbers
    differ in every export.
    """
    hints, labels = hints_from(variables), variable_labels(variables)
    renamed: dict[str, str] = {}
    copies = _copies(old, new, labels)
    if labels or copies:
        relabel_variables(old, labels)
        nodes = _layer_nodes(old.main, new.main, hints_from(variables | copies))
        # Callers feed and fetch the nodes of a signature by name, so a new name is a real change.
        for signature in old.meta.signature_def.values():
            for tensor in names_in(signature):
                nodes.pop(source_of(tensor, old.main), None)
        if _rename(old, old.main, Renaming(nodes)):
            renamed |= _finish_renaming(old.main, new.main, nodes)
    ops = {node.op for body in old.bodies + new.bodies for node in body.nodes}
    by_function = {}
    for was, now in adopt_generated_names(old, new, hints):
        nodes = _layer_nodes(was, now, hints)
        new_name = Renaming(nodes | argument_names(was, now, nodes) | table_node_names(was, now))
        if _rename(old, was, new_name):
            by_function[was.signature.name] = new_name
            renamed |= _finish_renaming(was, now, nodes)
        if nodes or labels:
            adopt_argument_labels(was, now, labels)
        # If a function is used as an op, its callers refer to its results by name.
        if nodes and now.signature.name not in ops:
            adopt_result_names(was, now)
    rename_captured_tensors(old, by_function)
    for body in old.bodies + new.bodies:
        forget_tensor_ids(body)
    return renamed


def _copies(old: Graph, new: Graph, labels: dict[str, str]) -> dict[str, str]:
    """Map the old name of each copy of a variable to its new name, where the two differ.

    Saving a Keras 3 model can make numbered copies of its variables. Two copies are paired if they
    are initialised from the same variable.
    """
    before, after = _copy_names(old), _copy_names(new)
    new_name = Renaming(labels)
    pairs = {copy: after.get(new_name(original), copy) for original, copy in before.items()}
    return {was: now for was, now in pairs.items() if was != now}


def _copy_names(graph: Graph) -> dict[str, str]:
    """Map the name of each variable that was copied to the name of its copy."""
    return {
        node.input[0]: node.name.removesuffix(_COPYING)
        for node in graph.main.nodes
        if node.name.endswith(_COPYING) and node.input
    }


def _layer_nodes(old: Body, new: Body, hints: Hints) -> dict[str, str]:
    return pair_nodes([node.name for node in old.nodes], [node.name for node in new.nodes], hints)


def _rename(graph: Graph, body: Body, new_name: Renaming) -> bool:
    """Rename within one body, unless two things would get the same name. Return whether it did."""
    present = {node.name for node in body.nodes} | {arg.name for arg in body.signature.input_arg}
    if len(set(map(new_name, present))) < len(present):
        return False
    rename_nodes(graph, body, new_name)
    return True


def _finish_renaming(old: Body, new: Body, nodes: dict[str, str]) -> dict[str, str]:
    """Sort the control inputs of both bodies, after `nodes` were renamed in the old body.

    Returns a map from full old names to full new names, for the renamed nodes that `new` has.
    """
    if nodes:
        sort_control_inputs(old)
        sort_control_inputs(new)
    kept = {node.name for node in new.nodes}
    return {old.prefix + was: new.prefix + now for was, now in nodes.items() if now in kept}
