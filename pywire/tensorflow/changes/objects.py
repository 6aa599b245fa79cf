"""Finds the real changes between two object graphs whose objects have been renumbered.

In TensorFlow 2, the object graph describes a model's Python objects, which refer to each other by
index. Adding or removing one object changes the indices of many others.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from pywire.compare.changes import Change, Described
from pywire.errors import subscript
from pywire.schemas.tensorflow import SavedObjectGraph
from pywire.tensorflow.graphs.models import Graph, concrete_functions


def object_changes(old: SavedObjectGraph, new: SavedObjectGraph) -> Iterator[Change]:
    """Yield the changes between two object graphs that are more than a renumbering.

    This compares which signatures exist and which functions they call. For the variables that
    both models have, it also compares which are trainable and which are passed to each function.
    """
    shared = {*variable_names(old).values()} & {*variable_names(new).values()}
    before, after = (dict(_facts(objects, shared)) for objects in (old, new))
    for name, now in after.items():
        was = before.get(name)
        if was is not None and was != now:
            words = f"{was} -> {now}"
            yield Described("changed", f"objects{subscript(name)}", was, now, words=words)


def _facts(objects: SavedObjectGraph, shared: set[str]) -> Iterator[tuple[str, str]]:
    """Yield `(subject, description)` for each fact that does not depend on the objects' indices.

    `shared` has the names of the variables that both models have.
    """
    names = {index: name for index, name in variable_names(objects).items() if name in shared}
    for index, path in object_paths(objects).items():
        node = objects.nodes[index]
        if node.variable and index in names:
            yield names[index], "trainable" if node.variable.trainable else "not trainable"
        if path == "signatures":
            yield path, f"has [{', '.join(sorted(child.local_name for child in node.children))}]"
        if has_steady_path(path) and (traces := concrete_functions(node)):
            yield path, f"calls {', '.join(traces)}"
    for name, trace in objects.concrete_functions.items():
        given = ", ".join(names[each] for each in trace.bound_inputs if each in names)
        yield f"{name}()", f"given [{given}]"


def object_count(graph: Graph) -> int:
    """Return how many objects a model has. If this number changes, the objects are renumbered."""
    return len(graph.objects.nodes)


def has_steady_path(path: str) -> bool:
    """Return whether the object at `path` keeps that path when a layer is added.

    This holds for signatures, and for the root object and its direct children.
    """
    return "/" not in path.removeprefix("signatures/")


def variable_names(objects: SavedObjectGraph) -> dict[int, str]:
    """Return each variable's name by its index.

    If several variables have the same name, each gets its path added after an `@`, as in
    `kernel@net/hidden/kernel`.
    """
    paths = object_paths(objects)
    names = {i: variable.name for i in paths if (variable := objects.nodes[i].variable)}
    uses = Counter(names.values())
    return {i: name if uses[name] == 1 else f"{name}@{paths[i]}" for i, name in names.items()}


def object_paths(objects: SavedObjectGraph) -> dict[int, str]:
    """Map each object's index to its shortest path from the root, such as `net/hidden/kernel`."""
    paths = {0: ""} if objects.nodes else {}
    pending = list(paths)
    for parent in pending:
        for child in objects.nodes[parent].children:
            if child.node_id not in paths and 0 <= child.node_id < len(objects.nodes):
                paths[child.node_id] = f"{paths[parent]}/{child.local_name}".removeprefix("/")
                pending.append(child.node_id)
    return paths
