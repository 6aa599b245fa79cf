"""Cuts a model down to the nodes and functions that some outputs need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pywire.errors import shown, suggestion
from pywire.model.message import Message
from pywire.schemas.tensorflow import FunctionDefLibrary, MetaGraphDef, VariableDef
from pywire.tensorflow.errors import EditError
from pywire.tensorflow.graphs.models import Graph, colocations, graphs_of, node_names, split_input
from pywire.tensorflow.graphs.references import (
    assets_of,
    decode_collection,
    decode_element,
    elements_of,
    names_in,
    nodes_named_in,
    restore_nodes,
)
from pywire.tensorflow.graphs.signatures import run_on_loading
from pywire.tensorflow.graphs.topology import Edges, callees, functions_called, reachable, sources


def prune(graph: Message, outputs: Iterable[str]) -> None:
    """Remove, in place, the nodes and functions that `outputs` do not need.

    Each output is the name of a node or a tensor. A MetaGraphDef or SavedModel also keeps the nodes
    that are needed to load it: those that initialise it and, if a variable is left, the saver.
    References to removed nodes are dropped from signatures and collections.
    """
    names = [outputs] if isinstance(outputs, str) else list(outputs)
    if not names or not all(isinstance(name, str) for name in names):
        raise EditError("expected the name of at least one output, and only names")
    graphs = graphs_of(graph)
    roots = node_names(names)
    for each in graphs:
        known = [node.name for node in each.main.nodes]
        for name in sorted(roots.difference(known)):
            reason = f"there is no node {shown(name)}{suggestion(name, known)}"
            raise EditError(reason, each.main.prefix.removesuffix(":"))
    for each in graphs:
        needed = _needed_nodes(each, roots)
        gone = {node.name for node in each.main.nodes} - needed
        each.main.nodes[:] = [node for node in each.main.nodes if node.name in needed]
        _drop_references(each.meta, gone)
        if each.definition.library:
            _drop_functions(each, each.definition.library)


def _needed_nodes(graph: Graph, outputs: set[str]) -> set[str]:
    meta = graph.meta
    needs = sources(graph.main)
    for node in graph.main.nodes:
        needs[node.name] += colocations(node)
    restored = reachable(restore_nodes(meta), needs)
    for key in meta.collection_def:
        for element in decode_collection(meta, key):
            # Importing a variable needs every node that its VariableDef names.
            if isinstance(element, VariableDef):
                variable, _ = split_input(element.variable_name)
                if variable in needs:
                    needs[variable] += nodes_named_in([element])
    roots = outputs | node_names(_needed_on_loading(meta))
    needed = reachable(roots, needs)
    shared_with_saver = needed & restored
    if any(node.name in shared_with_saver and node.op != "Const" for node in graph.main.nodes):
        return reachable(roots | nodes_named_in([meta.saver_def]), needs)
    return needed


def _needed_on_loading(meta: MetaGraphDef) -> Iterator[str]:
    """Yield the names of the nodes and tensors that a loader uses, whichever outputs are wanted."""
    yield from run_on_loading(meta)
    for holder in [*assets_of(meta), *decode_collection(meta, "table_initializer")]:
        yield from names_in(holder)
    if meta.object_graph_def:  # `tf.saved_model.load` rebuilds every object, used or not.
        yield from names_in(meta.object_graph_def)
        yield from names_in(meta.saver_def)


def _drop_references(meta: MetaGraphDef, gone: set[str]) -> None:
    """Remove each reference to a node in `gone` from the saver, signatures and collections.

    A saver that has such a reference is removed as a whole, and so is a signature with no output
    left.
    """

    def is_whole(holder: Message | None) -> bool:
        return gone.isdisjoint(nodes_named_in([holder]))

    if not is_whole(meta.saver_def):
        meta.saver_def = None
    for name, signature in list(meta.signature_def.items()):
        if not is_whole(signature):
            signature.outputs = {k: v for k, v in signature.outputs.items() if is_whole(v)}
            for key in [key for key, info in signature.inputs.items() if not is_whole(info)]:
                del signature.inputs[key]
                signature.defaults.pop(key, None)
            if not signature.outputs:
                del meta.signature_def[name]
    for key, collection in list(meta.collection_def.items()):
        if elements := elements_of(collection):
            elements[:] = [
                element for element in elements if is_whole(decode_element(key, element))
            ]
            if not elements:
                del meta.collection_def[key]


def _drop_functions(graph: Graph, library: FunctionDefLibrary) -> None:
    roots = functions_called(graph, graph.main.nodes)
    roots += [gradient.gradient_func for gradient in library.registered_gradients]
    if graph.meta.object_graph_def:
        roots += graph.functions
    needed = reachable(roots, _function_needs(graph, library))
    library.function = [
        b.function for b in graph.bodies if b.function and b.signature.name in needed
    ]
    library.gradient = [each for each in library.gradient if each.function_name in needed]
    if info := graph.meta.meta_info_def:
        info.function_aliases = {k: v for k, v in info.function_aliases.items() if k in needed}


def _function_needs(graph: Graph, library: FunctionDefLibrary) -> Edges:
    """Return the functions that each function needs.

    Those are the functions that it calls or names in its attrs, its gradient, and the functions
    with the same `api_implements`, which TensorFlow may run in its place.
    """
    needs = callees(graph)
    for gradient in library.gradient:
        needs.setdefault(gradient.function_name, []).append(gradient.gradient_func)
    for name, body in graph.functions.items():
        for key, attr in body.function.attr.items() if body.function else ():
            text = attr.func.name if attr.func else (attr.s or b"").decode("utf-8", "replace")
            needs[name].append(text)
            if key == "api_implements":
                needs.setdefault(text, []).append(name)
    return needs
