"""What the fuzzer needs to know of each of the three formats."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pywire.binary.reader import decode
from pywire.errors import PywireError, shown
from pywire.fuzz.formats import binary_flaws
from pywire.fuzz.formats import binary_variations
from pywire.fuzz.formats import json_flaws
from pywire.fuzz.formats import json_variations
from pywire.fuzz.formats import text_flaws
from pywire.fuzz.formats import text_variations
from pywire.fuzz.formats.flaws import Flaw
from pywire.fuzz.generating.leaves import Leaf
from pywire.fuzz.generating.routes import Route
from pywire.fuzz.formats.variations import Style
from pywire.model.enums import EnumSchema
from pywire.model.message import Message
from pywire.protojson.reader import from_json
from pywire.text.reader import from_text
from pywire.wellknown import ANY
from pywire.wire import MAX_DEPTH


class Format(NamedTuple):
    """One format (binary, JSON or text), with the functions that read and write its inputs.

    A trick is an unusual but legal way to write a message. A flaw is an illegal way.
    """

    name: str
    suffix: str
    read: Callable[[type[Message], bytes], Message]
    tricks: dict[str, str]
    write: Callable[[Message, Style], bytes | str]
    flaws: Callable[[Route], Iterator[Flaw]]
    write_flawed: Callable[[Message, Flaw], bytes | str]
    requires: Callable[[Leaf], bool]
    """Whether the format's specification requires a parser to accept this value."""

    @property
    def depth(self) -> int:
        """The deepest nesting that a parser is expected to accept.

        JSON and text get one level less, since some of their parsers count the root message.
        """
        return MAX_DEPTH if self.name == "binary" else MAX_DEPTH - 1

    def padding(self, cls: type[Message], length: int) -> bytes:
        """`length` bytes that can follow a message and set none of its fields."""
        return binary_variations.padding(cls, length) if self.name == "binary" else b" " * length

    def native(self, data: bytes) -> bytes | str:
        """Return data as a function under test takes it: bytes for binary, or else a `str`."""
        return data if self.name == "binary" else data.decode(errors="replace")


def _json_requires(leaf: Leaf) -> bool:
    """Whether every JSON parser must accept and keep this leaf's value.

    JSON need not keep the sign of zero. And each program decides which types it allows in an `Any`,
    the standard type that wraps a message of any other type.
    """
    return repr(leaf.value) != "-0.0" and leaf.field.owner.__schema__.name != ANY


def _text_requires(leaf: Leaf) -> bool:
    """Whether every text parser must accept this value. An enum number with no name is optional."""
    scalar = leaf.field.scalar
    return not isinstance(scalar, EnumSchema) or leaf.value in scalar.by_number


FORMATS = {
    name: Format(
        name, suffix, read, tricks.TRICKS, tricks.write, flaws.flaws, flaws.write, requires
    )
    for name, suffix, read, tricks, flaws, requires in (
        ("binary", ".binpb", decode, binary_variations, binary_flaws, lambda leaf: True),
        ("json", ".json", from_json, json_variations, json_flaws, _json_requires),
        ("text", ".txtpb", from_text, text_variations, text_flaws, _text_requires),
    )
}


def format_named(name: str) -> Format:
    """One of `FORMATS`."""
    if name not in FORMATS:
        raise PywireError(f"expected the format binary, json or text, found {shown(name)}")
    return FORMATS[name]
