"""The table of the three input formats: binary, JSON and text."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pywire.binary.reader import decode
from pywire.errors import PywireError, shown
from pywire.fuzz.formats import (
    binary_flaws,
    binary_variations,
    json_flaws,
    json_variations,
    text_flaws,
    text_variations,
)
from pywire.fuzz.formats.flaws import Flaw
from pywire.fuzz.formats.variations import VariationPlan
from pywire.fuzz.generating.leaves import Leaf
from pywire.fuzz.generating.routes import Route
from pywire.model.enums import EnumSchema
from pywire.model.message import Message
from pywire.protojson.reader import from_json
from pywire.text.reader import from_text
from pywire.wellknown import ANY
from pywire.wire import MAX_DEPTH


class InputFormat(NamedTuple):
    """One format (binary, JSON or text), with the functions that read and write its inputs.

    A variation is an unusual but legal way to write a message. A flaw is an illegal way.
    """

    name: str
    suffix: str
    read: Callable[[type[Message], bytes], Message]
    variations: dict[str, str]
    """Maps the name of each variation to its description."""
    write: Callable[[Message, VariationPlan], bytes | str]
    flaws: Callable[[Route], Iterator[Flaw]]
    write_flawed: Callable[[Message, Flaw], bytes | str]
    must_accept: Callable[[Leaf], bool]
    """Whether the format's specification requires a parser to accept this value."""

    @property
    def depth(self) -> int:
        """The deepest nesting that a parser is expected to accept.

        JSON and text get one level less, since some of their parsers count the root message.
        """
        return MAX_DEPTH if self.name == "binary" else MAX_DEPTH - 1

    def padding(self, cls: type[Message], length: int) -> bytes:
        """Return `length` bytes that can follow a message without setting any of its fields."""
        return binary_variations.padding(cls, length) if self.name == "binary" else b" " * length

    def bytes_or_text(self, data: bytes) -> bytes | str:
        """Return data as a function under test takes it: bytes for binary, or else a `str`."""
        return data if self.name == "binary" else data.decode(errors="replace")


def _json_must_accept(leaf: Leaf) -> bool:
    """Whether every JSON parser must accept and keep this leaf's value.

    JSON need not keep the sign of zero. And each program decides which types it allows in an `Any`,
    the standard type that wraps a message of any other type.
    """
    return repr(leaf.value) != "-0.0" and leaf.field.owner.__schema__.name != ANY


def _text_must_accept(leaf: Leaf) -> bool:
    """Whether every text parser must accept this leaf's value.

    A parser may refuse a number that the enum does not name.
    """
    scalar = leaf.field.scalar
    return not isinstance(scalar, EnumSchema) or leaf.value in scalar.by_number


FORMATS = {
    name: InputFormat(
        name,
        suffix,
        read,
        variations.VARIATIONS,
        variations.write,
        flaws.flaws,
        flaws.write,
        must_accept,
    )
    for name, suffix, read, variations, flaws, must_accept in (
        ("binary", ".binpb", decode, binary_variations, binary_flaws, lambda leaf: True),
        ("json", ".json", from_json, json_variations, json_flaws, _json_must_accept),
        ("text", ".txtpb", from_text, text_variations, text_flaws, _text_must_accept),
    )
}


def format_named(name: str) -> InputFormat:
    """Return the format of this name, or raise `PywireError` if there is none."""
    if name not in FORMATS:
        raise PywireError(f"expected the format binary, json or text, found {shown(name)}")
    return FORMATS[name]


def bytes_of(data: bytes | str) -> bytes:
    """Return an input or output of any format as bytes. Text is encoded as UTF-8."""
    return data.encode() if isinstance(data, str) else data
