"""Generates the inputs of a run. Each input is made from a recipe, which is a list of parts.

A part is a leaf (one value and the path to it), a variation (an unusual but legal way to write a
message), or a flaw (a broken rule). A failing input is shrunk by removing parts from its recipe.

A run may be short, so it starts with inputs that are the same under every seed. The first messages
set many fields: together they hold every field at each of its boundary values. Some of them are
also sent with each variation, and with the variations mixed. Each flaw is tried in each kind of
field. A few inputs are large. The remaining inputs are random.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, cycle, islice, zip_longest
from random import Random
from typing import NamedTuple, TypeAlias

from pywire.fuzz.formats.flaws import Flaw, flaws_by_novelty, flaws_by_reason, random_flaw
from pywire.fuzz.formats.input_formats import InputFormat, bytes_of, format_named
from pywire.fuzz.formats.variations import VariationPlan
from pywire.fuzz.generating.leaves import (
    Leaf,
    RandomLeaves,
    boundary_leaves,
    build,
    split_into_messages,
)
from pywire.fuzz.generating.routes import routes
from pywire.fuzz.generating.sizes import first_sizes, later_sizes, time_cost
from pywire.model.message import Message

RecipePart: TypeAlias = Leaf | Flaw | str
"""A leaf, a flaw, or the name of a variation."""

_MIXED_MESSAGES = 14
"""How many of the first messages are sent with mixed variations.

This is enough messages to hold every boundary value of a number.
"""

_COST_PER_ROUND = 25
"""Spaces out the large inputs of `later_sizes`, so that they do not take up most of a run.

`recipes` yields inputs in rounds. Before each such input come `time_cost // _COST_PER_ROUND` rounds
with no large input. For example, an input whose `time_cost` is 100 waits for four rounds.
"""


class Recipe(NamedTuple):
    """The parts from which one input is made. Any subset of the parts is a recipe too."""

    parts: list[RecipePart]
    seed: int = 0
    length: int = 0
    """The input is padded to this many bytes."""

    def data(self, cls: type[Message], format: InputFormat) -> bytes:
        """Return the bytes of the input. The input is valid unless one of the parts is a flaw."""
        message = build(cls, leaves_in(self.parts))
        flaw = next((part for part in self.parts if isinstance(part, Flaw)), None)
        plan = VariationPlan(
            frozenset(part for part in self.parts if isinstance(part, str)), self.seed
        )
        written = format.write_flawed(message, flaw) if flaw else format.write(message, plan)
        data = bytes_of(written)
        if self.length:
            data += format.padding(cls, self.length - len(data))
        return data


def leaves_in(parts: Iterable[RecipePart]) -> list[Leaf]:
    """Return the parts that are leaves."""
    return [part for part in parts if isinstance(part, Leaf)]


def cases(cls: type[Message], count: int, seed: int, format: str = "binary") -> list[bytes]:
    """Return `count` inputs, some valid and some malformed. A seed always gives the same inputs."""
    chosen = format_named(format)
    return [recipe.data(cls, chosen) for recipe in islice(recipes(cls, chosen, seed), count)]


def recipes(cls: type[Message], format: InputFormat, seed: int) -> Iterator[Recipe]:
    """Yield recipes for ever. The first recipe gives the simplest valid input.

    After the first two, the recipes come in rounds: one written in the usual way, one with
    variations, one with a flaw, and one or two large ones.
    """
    maker = _RecipeMaker(cls, format, Random(seed))
    boundary_messages = maker.boundary_messages()
    first = list(islice(boundary_messages, _MIXED_MESSAGES))
    usual = chain(map(Recipe, chain(first, boundary_messages)), maker.random_usual())
    varied = chain(
        maker.each_variation(first[:2]), maker.mixed_variations(first), maker.random_varied()
    )
    flawed, large = maker.flawed(), maker.large()
    yield from (Recipe([]), next(maker.random_varied()))
    while True:
        yield from (next(usual), next(varied), next(flawed), *next(large))


class _RecipeMaker:
    """Makes each kind of recipe for one run. All kinds share one source of random numbers."""

    def __init__(self, cls: type[Message], format: InputFormat, random: Random) -> None:
        self.cls = cls
        self.format = format
        self.random = random
        self.leaves = RandomLeaves(cls, long_list_one_in=50, long_counts=[130])
        self.reasons = flaws_by_reason(cls, format.flaws)
        self.first_flaws = (Recipe([flaw]) for flaw in flaws_by_novelty(self.reasons))
        """Flaws in otherwise empty messages, so that no other fault can hide the result."""

    def boundary_messages(self) -> Iterator[list[RecipePart]]:
        """Yield the leaves of messages that together hold every boundary value of every field.

        The first value of every field comes before the second value of any field, so that each
        message sets many fields.
        """
        by_rank = chain.from_iterable(zip_longest(*map(boundary_leaves, routes(self.cls))))
        wanted = (leaf for leaf in by_rank if leaf and self.format.must_accept(leaf))
        return (list(leaves) for leaves in split_into_messages(self.cls, wanted))

    def large(self) -> Iterator[list[Recipe]]:
        """Yield a list of recipes for each round of the loop in `recipes`.

        The list has one or two large inputs if any are due, and otherwise one of the first flaws,
        or a random input with variations once those are used up.
        """
        cls, depth = self.cls, self.format.depth
        small = chain(self.first_flaws, self.random_varied())
        first = (Recipe(self.acceptable(leaves)) for leaves in first_sizes(cls, depth))
        while pair := list(islice(first, 2)):
            yield pair
        for leaf in later_sizes(cls, depth):
            yield from ([next(small)] for _ in range(time_cost(leaf) // _COST_PER_ROUND))
            yield [Recipe(self.acceptable([leaf]))]
        yield from ([recipe] for recipe in small)

    def acceptable(self, leaves: Iterable[Leaf]) -> list[RecipePart]:
        """Return the leaves whose values every parser of the format must accept."""
        return [leaf for leaf in leaves if self.format.must_accept(leaf)]

    def each_variation(self, messages: list[list[RecipePart]]) -> Iterator[Recipe]:
        """Yield a recipe for each message with each variation.

        The first message gets the seed 0, which applies a variation wherever possible. So every
        variation is tested, whatever the seed of the run.
        """
        for index, parts in enumerate(messages):
            for variation in self.format.variations:
                yield Recipe([variation, *parts], index)

    def mixed_variations(self, messages: list[list[RecipePart]]) -> Iterator[Recipe]:
        """Yield recipes that have all variations, to find the variations that fail only together.

        Each recipe has its own seed, which decides which of the variations apply to each field, and
        what form they take. The first message sets every field to a plain value, so that message is
        used the most.
        """
        chosen = (each for message in messages for each in (messages[0], message))
        for seed, parts in enumerate(chosen, 1):
            yield Recipe([*self.format.variations, *parts], seed)

    def random_usual(self) -> Iterator[Recipe]:
        while True:
            yield Recipe(self.random_leaves(self.random.randint(1, 6)))

    def random_varied(self) -> Iterator[Recipe]:
        variations = list(self.format.variations)
        for recipe in self.random_usual():
            chosen = self.random.sample(
                variations, self.random.choice([1, 3, len(variations) // 2])
            )
            yield Recipe([*chosen, *recipe.parts], self.random.getrandbits(32))

    def flawed(self) -> Iterator[Recipe]:
        """Yield recipes that each break one rule. Later flaws come with random values."""
        yield from self.first_flaws
        for alike in cycle(self.reasons):
            flaw = random_flaw(alike, self.random.randrange)
            yield Recipe([flaw, *self.random_leaves(self.random.randint(0, 2))])

    def random_leaves(self, draws: int) -> list[RecipePart]:
        drawn = chain.from_iterable(self.leaves.draw(self.random.randrange) for _ in range(draws))
        return self.acceptable(drawn)
