"""Pairs each variable of the old model with the corresponding variable of the new model.

Neither a name nor a checkpoint key can be trusted alone. Keras renumbers its layers when a model is
built again, which changes the names and keeps the keys. A new layer shifts the keys after it, and
often the names too. So several ways of pairing are tried, and the way whose pairs are most alike is
used.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import TypeAlias

from pywire import encode
from pywire.tensorflow.changes.objects import object_paths, variable_names
from pywire.tensorflow.changes.scopes import in_numeric_order, without_numbers
from pywire.tensorflow.checkpoints.reader import Checkpoint
from pywire.tensorflow.checkpoints.variables import OBJECT_GRAPH, by_variable_name
from pywire.tensorflow.graphs.models import Graph


@dataclass(eq=False)
class NamedVariable:
    """A variable under a name that is unique in its model."""

    name: str
    key: str
    dtype_and_shape: Hashable
    checkpoint: Checkpoint | None = None

    @cached_property
    def digest(self) -> bytes | None:
        """A hash of the variable's values, or `None` if there is no checkpoint to read."""
        if self.checkpoint is None:
            return None
        return hashlib.sha256(encode(self.checkpoint.tensor(self.key))).digest()


_VariablePairs: TypeAlias = list[tuple[NamedVariable, NamedVariable]]


def stored_variables(checkpoint: Checkpoint | None) -> list[NamedVariable]:
    """Return the variables in a checkpoint, or an empty list for `None`."""
    if checkpoint is None:
        return []
    keys = [key for key in checkpoint if key != OBJECT_GRAPH]
    return [
        NamedVariable(name, key, (checkpoint.dtype(key), checkpoint.shape(key)), checkpoint)
        for name, key in zip(by_variable_name(checkpoint), keys, strict=True)
    ]


def declared_variables(graph: Graph) -> list[NamedVariable]:
    """Return the variables in the object graph, with each variable's path there as its key.

    TensorFlow makes a variable's checkpoint key from that path.
    """
    objects = graph.objects
    paths = object_paths(objects)
    variables = []
    for index, name in variable_names(objects).items():
        saved = objects.nodes[index].variable
        assert saved
        shape = encode(saved.shape) if saved.shape else None
        variables.append(NamedVariable(name, paths[index], (saved.dtype, shape)))
    return variables


def pair_variables(old: list[NamedVariable], new: list[NamedVariable]) -> dict[str, str]:
    """Map the old name to the new name for each variable that both models have, one to one."""
    name, key = attrgetter("name"), attrgetter("key")
    best = _pair_by(old, new, name, key)
    if len(best) < max(len(old), len(new)) or any(was.key != now.key for was, now in best):
        ways = [best, _pair_by(old, new, key, name), _pair_around_gap(old, new)]
        if any(set(pairs) - set(best) for pairs in ways):  # Only then must values be read.
            best = max(ways, key=lambda pairs: sum(_likeness(*pair) for pair in pairs))
    return {was.name: now.name for was, now in best}


def _pair_by(
    old: list[NamedVariable], new: list[NamedVariable], *traits: Callable[[NamedVariable], str]
) -> _VariablePairs:
    """Pair the variables that agree in the first trait, and then the rest by the next trait."""
    pairs: dict[NamedVariable, NamedVariable] = {}
    for trait in traits:
        taken = set(pairs.values())
        free = {trait(each): each for each in new if each not in taken}
        for each in old:
            if each not in pairs and trait(each) in free:
                pairs[each] = free.pop(trait(each))
    return list(pairs.items())


def _pair_around_gap(old: list[NamedVariable], new: list[NamedVariable]) -> _VariablePairs:
    """Pair the variables on the assumption that layers were added or removed in just one place.

    Both lists are sorted by key. The "gap" is the place where the longer list has its extra
    variables, which stay unpaired.
    """
    # In TensorFlow 1 a key is a name, and says nothing of a layer's position.
    if len(old) == len(new) or all(each.key == each.name for each in old + new):
        return []
    old, new = (sorted(side, key=lambda each: in_numeric_order(each.key)) for side in (old, new))
    count = min(len(old), len(new))
    from_start = list(zip(old, new, strict=False))
    from_end = list(zip(old[len(old) - count :], new[len(new) - count :], strict=True))
    # `scores[i]` rates a gap at position i: the pairs before the gap are counted from the start of
    # both lists, and the others from the end. The gap may only lie between two layers.
    gains = (_likeness(*a) - _likeness(*b) for a, b in zip(from_start, from_end, strict=True))
    scores = list(accumulate(gains, initial=0))
    layers = [each.name.rpartition("/")[0] for each in min(old, new, key=len)]
    borders = [i for i in range(count + 1) if i in (0, count) or layers[i - 1] != layers[i]]
    gap = max(reversed(borders), key=scores.__getitem__)
    pairs = from_start[:gap] + from_end[gap:]
    return [(was, now) for was, now in pairs if _have_like_names(was, now) or was.key == now.key]


def _have_like_names(old: NamedVariable, new: NamedVariable) -> bool:
    return without_numbers(old.name) == without_numbers(new.name)


def _likeness(old: NamedVariable, new: NamedVariable) -> int:
    """Score a pair: a point each for similar names, equal dtype and shape, and equal values."""
    same_type = old.dtype_and_shape == new.dtype_and_shape
    same_values = same_type and old.digest == new.digest
    return sum([_have_like_names(old, new), same_type, same_values])
