"""Real changes in the objects of TensorFlow 2, once a new or lost object has renumbered them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from pywire.compare.changes import Change, Described
from pywire.errors import subscript
from pywire.schemas.tensorflow import SavedObject, SavedObjectGraph
from pywire.tensorflow.graphs.models import Graph


def object_changes(old: SavedObjectGraph, new: SavedObjectGraph) -> Iterator[Change]:
    """Yield the changes between two object graphs that are more than a renumbering.

    This compares which signatures exist and which functions they call. For the variables that
    both models have, it also compares which are trainable and which are passed to each function.
    """
    shared = {*variable_names(old).values()} & {*variable_names(new).values()}
    before, after = (dict(_facts(objects, shared)) for objects in (old, new))
    for name, now in after.items():
        if (was := before.get(name, now)) != now:
            words = f"{was} -> {now}"
            yield Described("changed", f"objects{subscript(name)}", was, now, words=words)


def _facts(objects: SavedObjectGraph, shared: set[str]) -> Iterator[tuple[str, str]]:
    names = {index: name for index, name in variable_names(objects).items() if name in shared}
    for index, path in object_paths(objects).items():
        node = objects.nodes[index]
        if node.variable and index in names:
            yield names[index], "trainable" if node.variable.trainable else "not trainable"
        if path == "signatures":
            yield path, f"has [{', '.join(sorted(child.local_name for child in node.children))}]"
        if has_steady_path(path) and (traces := _traces(node)):
            yield path, f"calls {', '.join(traces)}"
    for name, trace in objects.concrete_functions.items():
        given = ", ".join(names[each] for each in trace.bound_inputs if each in names)
        yield f"{name}()", f"given [{given}]"


def object_count(graph: Graph) -> int:
    """How many objects a model has. If that changes, the objects are numbered anew."""
    return len(graph.meta.object_graph_def.nodes) if graph.meta.object_graph_def else 0


def has_steady_path(path: str) -> bool:
    """Whether an object stays at its path when a layer is added, as a signature does."""
    return "/" not in path.removeprefix("signatures/")


def _traces(node: SavedObject) -> list[str]:
    if node.bare_concrete_function:
        return [node.bare_concrete_function.concrete_function_name]
    return node.function.concrete_functions if node.function else []


def variable_names(objects: SavedObjectGraph) -> dict[int, str]:
    """Each variable's name by its index. A name that several share gets `@` and the path."""
    paths = object_paths(objects)
    names = {i: variable.name for i in paths if (variable := objects.nodes[i].variable)}
    uses = Counter(names.values())
    return {i: name if uses[name] == 1 else f"{name}@{paths[i]}" for i, name in names.items()}


def object_paths(objects: SavedObjectGraph) -> dict[int, str]:
    """The shortest way from the root to each object, such as `net/hidden/kernel`."""
    paths = {0: ""} if objects.nodes else {}
    pending = list(paths)
    for parent in pending:
        for child in objects.nodes[parent].children:
            if child.node_id not in paths and 0 <= child.node_id < len(objects.nodes):
                paths[child.node_id] = f"{paths[parent]}/{child.local_name}".removeprefix("/")
                pending.append(child.node_id)
    return paths
