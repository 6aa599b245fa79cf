"""Replaces the generated names in one export of a model with those of another export.

TensorFlow numbers functions, tables and some arguments by a counter or by a memory address, so
their names differ in each export. Each old name is paired with a new name, usually one that differs
only in its numbers, and is replaced by that name everywhere. No two things get the same name, so
the graph still computes the same. A poor pairing can therefore make a comparison longer, but cannot
hide a change.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import NamedTuple

from pywire import encode
from pywire.schemas.tensorflow import AttrValue, FunctionDefLibrary
from pywire.tensorflow.changes.local_names import node_stem
from pywire.tensorflow.changes.objects import has_steady_path, object_count, object_paths
from pywire.tensorflow.changes.renaming import Renaming
from pywire.tensorflow.changes.scopes import Hints, pair_nodes
from pywire.tensorflow.graphs.models import Body, Graph, functions_in

_NUMBER = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]+|(?<![^_-])\d+(?![^_])"
)
_LAYER_FUNCTION = re.compile(r"__inference_(.+?)(_layer_call\w*)_\d+")
_NAMING_ATTRS = {
    "_gradient_op_type",
    "api_implements",
    "forward_function_name",
    "backward_function_name",
}
_GRADIENT_FIELDS = ("function_name", "gradient_func", "registered_op_type")


class _Mention(NamedTuple):
    """One use of a generated name. Calling `replace` puts another name in its place."""

    place: Hashable
    """A key for where the name is used, which is equal for the same place in the other graph."""
    name: str
    replace: Callable[[str], None]
    node: str = ""
    """The name of the node that has the mention, or empty if the mention is not in a node."""


class _GraphMentions:
    """One graph, with all its mentions of generated names."""

    def __init__(self, graph: Graph, has_moved_objects: bool) -> None:
        self.graph = graph
        self.outside = [*_in_body(graph, graph.main), *_in_objects(graph, has_moved_objects)]
        self.inside = {name: list(_in_body(graph, body)) for name, body in graph.functions.items()}
        self.outlines = {name: _outline(body) for name, body in graph.functions.items()}
        self.all_outlines = set(self.outlines.values())
        called = {each.name for mentions in self.inside.values() for each in mentions}
        # Functions that no other function mentions come first, because pairing a function also
        # pairs the functions that it calls. Sorting by length and name then approximates the order
        # in which TensorFlow numbered them.
        self.order = sorted(graph.functions, key=lambda name: (name in called, len(name), name))


def adopt_generated_names(old: Graph, new: Graph, hints: Hints) -> list[tuple[Body, Body]]:
    """Replace each generated name in `old` with the corresponding name in `new`.

    Returns the pairs of old and new functions.
    """
    if not (old.functions and new.functions):
        return []
    has_moved_objects = object_count(old) != object_count(new)
    before, after = _GraphMentions(old, has_moved_objects), _GraphMentions(new, has_moved_objects)
    names = _Pairing(before, after, hints).names
    new_name = Renaming(names)
    for mention in [*before.outside, *(m for each in before.inside.values() for m in each)]:
        mention.replace(new_name(mention.name))
    _rename_definitions(old, new_name)
    return [
        (body, new.functions[names[name]])
        for name, body in old.functions.items()
        if names.get(name) in new.functions
    ]


class _Pairing:
    """Pairs the generated names of two graphs. `names` maps each old name to its new name.

    The surest evidence is used first: the place of a mention, then the Keras layer, then the
    content of a function, and last the name without its numbers.
    """

    def __init__(self, old: _GraphMentions, new: _GraphMentions, hints: Hints) -> None:
        self.old, self.new, self.hints = old, new, hints
        self.new_layer = Renaming({layer: next(iter(names)) for layer, names in hints.items()})
        self.names: dict[str, str] = {}
        self.taken: set[str] = set()
        self._follow(old.outside, new.outside)
        self._pair_rest(self._key_by_layer)
        self._pair_rest(self._key_by_mentions)
        self._pair_rest(lambda side, name: side.outlines[name])
        self._pair_rest(lambda side, name: _stem(name))

    def _follow(self, old: list[_Mention], new: list[_Mention]) -> None:
        """Pair an old and a new name if the two graphs mention them in the same place.

        When two functions are paired, do the same for the names mentioned inside them.
        """
        pending = [(old, new)]
        for before, after in pending:
            names = {(node_stem(each.node), each.place): each.name for each in after}
            nodes = pair_nodes([m.node for m in before], [m.node for m in after], self.hints)
            for place, name, _, node in before:
                other = names.get((node_stem(nodes.get(node, node)), place))
                if other is not None and self._may_pair(name, other):
                    pending.append(self._pair(name, other))

    def _may_pair(self, old: str, new: str) -> bool:
        if old in self.names or new in self.taken or _stem(old) != _stem(new):
            return False
        before, after = self.old.outlines.get(old), self.new.outlines.get(new)
        if before is None or after is None or before == after:
            return before == after
        # The two functions differ in content. If either has an unchanged copy in the other graph,
        # then that function was not edited. Instead, the caller switched to a different function,
        # so `old` and `new` must not be paired.
        return before not in self.new.all_outlines and after not in self.old.all_outlines

    def _pair(self, old: str, new: str) -> tuple[list[_Mention], list[_Mention]]:
        """Record a pair, and return the mentions inside the old function and the new function."""
        self.names[old] = new
        self.taken.add(new)
        return self.old.inside.get(old, []), self.new.inside.get(new, [])

    def _pair_rest(self, key: Callable[[_GraphMentions, str], Hashable]) -> None:
        """Pair the functions that are still unpaired and for which `key` gives equal values."""
        groups: dict[Hashable, list[str]] = {}
        for name in reversed(self.new.order):
            groups.setdefault(key(self.new, name), []).append(name)
        for name, wanted in [(name, key(self.old, name)) for name in self.old.order]:
            group = groups.get(wanted, [])
            while group and name not in self.names:
                other = group.pop()
                if other not in self.taken:
                    self._follow(*self._pair(name, other))

    def _key_by_layer(self, side: _GraphMentions, name: str) -> Hashable:
        """Return the layer that a Keras 2 function is named after, and the function's role.

        Any other function gets a key that matches nothing in the other graph.
        """
        match = _LAYER_FUNCTION.fullmatch(name)
        if not match:
            return side, name
        layer, role = match.groups()
        if side is self.old:
            layer = self.new_layer(layer)
        return layer, role

    def _key_by_mentions(self, side: _GraphMentions, name: str) -> Hashable:
        """Return a key for pairing the function `name` with a function of the other graph.

        The key has a hash of the function's content (see `_outline`), and the generated names that
        the function uses and that are already paired. Those are given as the new graph names them.
        """
        names = [mention.name for mention in side.inside[name]]
        paired = map(self.names.get, names) if side is self.old else self.taken.intersection(names)
        return side.outlines[name], frozenset(filter(None, paired))


def _stem(name: str) -> str:
    """Return a name without its generated numbers."""
    return _NUMBER.sub("#", name).replace("_#", "")


def _outline(body: Body) -> int:
    """Return a hash that two exports of a function share, and that other functions seldom share."""
    nodes = frozenset(
        (node_stem(node.name), _stem(node.op), encode(node.attr.get("value", AttrValue())))
        for node in body.nodes
    )
    return hash((_stem(body.signature.name), nodes))


def _in_body(graph: Graph, body: Body) -> Iterator[_Mention]:
    """Yield the mentions in the nodes of a body, and in the attrs of its function."""
    yield from _in_attrs("", body.function.attr if body.function else {}, _NAMING_ATTRS)
    for node in body.nodes:
        if node.op in graph.functions:
            yield _Mention("op", node.op, partial(setattr, node, "op"), node.name)
        naming = (_NAMING_ATTRS | {"shared_name"}) if "Table" in node.op else _NAMING_ATTRS
        yield from _in_attrs(node.name, node.attr, naming)


def _in_attrs(node: str, attrs: dict[str, AttrValue], naming: set[str]) -> Iterator[_Mention]:
    """Yield the mentions in some attrs.

    The attrs whose keys are in `naming` hold a name as text.
    """
    for key, attr in attrs.items():
        # TensorFlow names its gradients like `CustomGradient-12`. Any other name is the user's.
        if key in naming and attr.s and (key != "_gradient_op_type" or b"-" in attr.s):
            name = attr.s.decode("utf-8", "surrogateescape")
            yield _Mention((key,), name, partial(_set_string, attr), node)
        for index, function in enumerate(functions_in(attr)):
            yield _Mention((key, index), function.name, partial(setattr, function, "name"), node)


def _set_string(attr: AttrValue, name: str) -> None:
    attr.s = name.encode("utf-8", "surrogateescape")


def _in_objects(graph: Graph, has_moved_objects: bool) -> Iterator[_Mention]:
    """Yield the mentions in the object graph, and in the library's lists of gradients."""
    library = graph.definition.library or FunctionDefLibrary()
    holders: list[tuple[Hashable, object, str]] = []
    paths = object_paths(graph.objects)
    for index, node in enumerate(graph.objects.nodes):
        holder_place: Hashable = index
        if has_moved_objects:
            is_steady = index in paths and has_steady_path(paths[index])
            # A key that contains the graph matches nothing in the other graph.
            holder_place = paths[index] if is_steady else (graph, index)
        traces = node.function.concrete_functions if node.function else []
        for number, name in enumerate(traces):
            yield _Mention((holder_place, number), name, partial(traces.__setitem__, number))
        holders.append((holder_place, node.bare_concrete_function, "concrete_function_name"))
        holders.append((holder_place, node.captured_tensor, "concrete_function"))
    for index, gradient in enumerate([*library.gradient, *library.registered_gradients]):
        holders += [(index, gradient, key) for key in _GRADIENT_FIELDS if hasattr(gradient, key)]
    for place, holder, attribute in holders:
        if holder:
            name = getattr(holder, attribute)
            yield _Mention((place, attribute), name, partial(setattr, holder, attribute))


def _rename_definitions(graph: Graph, new_name: Callable[[str], str]) -> None:
    for body in graph.bodies[1:]:
        body.signature.name = new_name(body.signature.name)
    if objects := graph.meta.object_graph_def:
        objects.concrete_functions = {new_name(k): v for k, v in objects.concrete_functions.items()}
    if info := graph.meta.meta_info_def:
        info.function_aliases = {new_name(k): v for k, v in info.function_aliases.items()}
