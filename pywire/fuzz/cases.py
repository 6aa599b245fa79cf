"""Generates the inputs of a run. Each is made from a recipe, a list of parts that can be removed.

A run may be short, so it starts with inputs that are the same under every seed. The first messages
set many fields: together they hold every field at each of its boundary values. Some of them are
also sent with each trick (an unusual but legal way to write a message), and with the tricks mixed.
Other inputs have a flaw (a broken rule), and each flaw is tried in each kind of field. A few inputs
are large. The remaining inputs are random.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, cycle, islice, zip_longest
from random import Random
from typing import NamedTuple, TypeAlias

from pywire.fuzz.formats.flaws import Flaw, flaws_by_reason, random_flaw, varied_flaws
from pywire.fuzz.formats.input_formats import Format, format_named
from pywire.fuzz.generating.leaves import Leaf, RandomLeaves, boundary_leaves, build, packed_together
from pywire.fuzz.generating.routes import routes
from pywire.fuzz.generating.sizes import first_sizes, later_sizes, weight
from pywire.fuzz.formats.variations import Style
from pywire.model.message import Message

Part: TypeAlias = Leaf | Flaw | str
"""A value, a flaw, or the name of a trick."""

_MIXED_MESSAGES = 14
"""How many of the first messages are sent with mixed tricks. A number has fewer boundary values."""

_WEIGHT_PER_TURN = 25
"""The cost, as `sizes.weight` measures it, that large inputs may add to every four inputs.

This applies only to the inputs of `later_sizes`. A costlier input waits for more turns.
"""


class Recipe(NamedTuple):
    """The parts from which one input is made. Any subset of the parts is a recipe too."""

    parts: list[Part]
    seed: int = 0
    length: int = 0
    """The input is padded to this many bytes."""

    def data(self, cls: type[Message], format: Format) -> bytes:
        """The input. It is valid unless one of the parts is a flaw."""
        message = build(cls, (part for part in self.parts if isinstance(part, Leaf)))
        flaw = next((part for part in self.parts if isinstance(part, Flaw)), None)
        style = Style(frozenset(part for part in self.parts if isinstance(part, str)), self.seed)
        written = format.write_flawed(message, flaw) if flaw else format.write(message, style)
        data = written.encode() if isinstance(written, str) else written
        return data + format.padding(cls, self.length - len(data)) if self.length else data


def cases(cls: type[Message], count: int, seed: int, format: str = "binary") -> list[bytes]:
    """`count` inputs, valid and malformed. The same seed gives the same ones."""
    chosen = format_named(format)
    return [recipe.data(cls, chosen) for recipe in islice(recipes(cls, chosen, seed), count)]


def recipes(cls: type[Message], format: Format, seed: int) -> Iterator[Recipe]:
    """Yield recipes for ever. The first recipe gives the simplest valid input."""
    source = _Source(cls, format, Random(seed))
    dense = source.dense()
    first = list(islice(dense, _MIXED_MESSAGES))
    turns = zip(
        chain(map(Recipe, chain(first, dense)), source.plain()),
        chain(source.each_trick(first[:2]), source.mixed_tricks(first), source.tricked()),
        source.flawed(),
        source.sized(),
        strict=False,
    )
    yield from (Recipe([]), next(source.tricked()))
    for plain, tricked, flawed, sized in turns:
        yield from (plain, tricked, flawed, *sized)


class _Source:
    def __init__(self, cls: type[Message], format: Format, random: Random) -> None:
        self.cls = cls
        self.format = format
        self.random = random
        self.leaves = RandomLeaves(cls, rarity=50, long_counts=[130])
        self.reasons = flaws_by_reason(cls, format.flaws)
        self.first_flaws = (Recipe([flaw]) for flaw in varied_flaws(self.reasons))
        """Flaws in otherwise empty messages, so that no other fault can hide the result."""

    def dense(self) -> Iterator[list[Part]]:
        """Yield the leaves of messages that together hold every boundary value of every field.

        The first value of every field comes before the second value of any field, so that each
        message sets many fields.
        """
        by_rank = chain.from_iterable(zip_longest(*map(boundary_leaves, routes(self.cls))))
        wanted = (leaf for leaf in by_rank if leaf and self.format.requires(leaf))
        return (list(leaves) for leaves in packed_together(self.cls, wanted))

    def sized(self) -> Iterator[list[Recipe]]:
        """Yield a list of recipes for each round of the loop in `recipes`.

        The list has one or two large inputs if any are due, and otherwise one of the first flaws,
        or a random input with tricks once those are used up.
        """
        cls, depth = self.cls, self.format.depth
        small = chain(self.first_flaws, self.tricked())
        first = (Recipe(self.required(leaves)) for leaves in first_sizes(cls, depth))
        while pair := list(islice(first, 2)):
            yield pair
        for leaf in later_sizes(cls, depth):
            yield from ([next(small)] for _ in range(weight(leaf) // _WEIGHT_PER_TURN))
            yield [Recipe(self.required([leaf]))]
        yield from ([recipe] for recipe in small)

    def required(self, leaves: Iterable[Leaf]) -> list[Part]:
        return [leaf for leaf in leaves if self.format.requires(leaf)]

    def each_trick(self, messages: list[list[Part]]) -> Iterator[Recipe]:
        """Yield a recipe for each message with each trick.

        The first message gets the style seed 0, which applies a trick wherever possible. So every
        trick is tested, whatever the seed of the run.
        """
        for index, parts in enumerate(messages):
            for trick in self.format.tricks:
                yield Recipe([trick, *parts], index)

    def mixed_tricks(self, messages: list[list[Part]]) -> Iterator[Recipe]:
        """Yield recipes that have all tricks, to find the tricks that fail only together.

        Each style seed applies other tricks to a field, in other variants. The first message sets
        every field to a plain value, so that message is used the most.
        """
        chosen = (each for message in messages for each in (messages[0], message))
        for seed, parts in enumerate(chosen, 1):
            yield Recipe([*self.format.tricks, *parts], seed)

    def plain(self) -> Iterator[Recipe]:
        while True:
            yield Recipe(self.random_leaves(self.random.randint(1, 6)))

    def tricked(self) -> Iterator[Recipe]:
        tricks = list(self.format.tricks)
        for recipe in self.plain():
            chosen = self.random.sample(tricks, self.random.choice([1, 3, len(tricks) // 2]))
            yield Recipe([*chosen, *recipe.parts], self.random.getrandbits(32))

    def flawed(self) -> Iterator[Recipe]:
        """Yield recipes that each break one rule. Later flaws come with random values."""
        yield from self.first_flaws
        for alike in cycle(self.reasons):
            flaw = random_flaw(alike, self.random.randrange)
            yield Recipe([flaw, *self.random_leaves(self.random.randint(0, 2))])

    def random_leaves(self, draws: int) -> list[Part]:
        drawn = chain.from_iterable(self.leaves.draw(self.random.randrange) for _ in range(draws))
        return self.required(drawn)
