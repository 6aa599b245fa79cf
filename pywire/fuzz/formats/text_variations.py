"""Writes a message in unusual but legal forms of protobuf's text format.

Each such variation is a "trick".
"""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

from pywire.fuzz.formats.variations import Style
from pywire.fuzz.generating.values import plain_value
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, BYTES, Float, Integer, Scalar
from pywire.model.storage import held_fields
from pywire.text.names import text_name
from pywire.text.spelling import speller

TRICKS = {
    "reorder": "fields are out of order",
    "space": "there is unusual white space between tokens",
    "comment": "there is a comment between tokens",
    "separator": "a field ends in a comma or a semicolon",
    "colon": "a colon comes before a message",
    "angle": "a message is in angle brackets",
    "list": "a repeated field is a list in square brackets",
    "empty": "a list in square brackets is empty",
    "omit": "a map entry leaves out a key or value that is zero",
    "rekey": "a map key comes twice, and the last must win",
    "radix": "an integer is hexadecimal or octal",
    "minus": "a space follows a minus sign",
    "suffix": "a float ends in f",
    "float": "a float has an exponent, or a point at one end",
    "infinity": "inf or nan is spelt out or has capitals",
    "bool": "a bool is a letter or a number, or has a capital",
    "enum": "an enum is given by number",
    "quote": "a string is in single quotes",
    "join": "a string comes in several parts",
    "hex": "a string has hexadecimal escapes",
    "letter": r"a string has the escape \a, \b, \f, \v or \?",
    "unicode": r"a string has \u or \U escapes",
    "utf8": "a character past ASCII is not escaped",
}
"""Each trick, with the words that a finding uses for it."""

_LETTER_ESCAPES = {"\a": r"\a", "\b": r"\b", "\f": r"\f", "\v": r"\v", "?": r"\?"}
_BOOLS = {True: ["True", "t", "1", "01", "0x1"], False: ["False", "f", "0", "00", "0x0"]}


def write(message: Message, style: Style) -> str:
    """The text of a message, in a style."""
    return " ".join(Writer(style).fields(message))


class Writer:
    """Writes fields as text. The text is one line, unless a trick adds line breaks."""

    def __init__(self, style: Style) -> None:
        self.style = style

    def fields(self, message: Message, without: Collection[Field] = ()) -> list[str]:
        """Return the text of each field that is set, except the fields in `without`.

        A list or map usually gives a separate string for each element.
        """
        held = sorted(held_fields(message), key=lambda pair: pair[0].number)
        return self.style.ordered(
            (field.number, self._field(field, value))
            for field, value in held
            if field not in without
        )

    def _field(self, field: Field, value: Any) -> list[str]:
        plays, place = self.style.plays, field.number
        literals = []
        for key, element in field.elements(value):
            if field.entry and field.scalar and plays("rekey", place):
                literals.append(self._entry(field, key, plain_value(field.scalar)))
            literals.append(
                self._entry(field, key, element) if field.entry else self._value(field, element)
            )
        if (field.repeated or field.entry) and literals:
            if plays("list", place):
                cut = self.style.pick([1, len(literals)], place)
                literals = [f"[{', '.join(literals[:cut])}]", *literals[cut:]]
            if plays("empty", place):
                literals.append("[]")
        name = text_name(field.owner.__schema__, field)
        return [self._named(name, field, literal) for literal in literals]

    def _named(self, name: str, field: Field, literal: str) -> str:
        plays, pick, place = self.style.plays, self.style.pick, field.number
        colon = ":" if (field.scalar and not field.entry) or plays("colon", place) else ""
        gap = pick(["", "\t", "\r\n", "\v", " \f\n"], place) if plays("space", place) else " "
        if plays("comment", place):
            gap += '# a "comment" {\n'
        separator = pick(",;", place) if plays("separator", place) else ""
        return name + colon + gap + literal + separator

    def _entry(self, field: Field, key: Any, value: Any) -> str:
        assert field.entry
        parts = []
        for part, held in zip(field.entry, (key, value), strict=True):
            is_default = part.scalar and part.scalar.is_zero(held) and not part.default
            if not (is_default and self.style.plays("omit", field.number, part.number)):
                parts.append((part.number, [self._named(part.name, part, self._value(part, held))]))
        return self._block(self.style.ordered(parts), field.number)

    def _block(self, fields: list[str], place: int) -> str:
        opening, closing = "<>" if self.style.plays("angle", place) else "{}"
        return " ".join([opening, *fields, closing])

    def _value(self, field: Field, value: Any) -> str:
        scalar, place = field.scalar, field.number
        if scalar is None:
            return self._block(self.fields(value), place)
        if isinstance(value, (str, bytes)):
            return self._strings(scalar, value, place)
        literal = speller(scalar)(value)
        if scalar is BOOL and self.style.plays("bool", place):
            return self.style.pick(_BOOLS[value], place)
        if isinstance(scalar, Float):
            literal = self._float(literal, value, place)
        elif isinstance(scalar, EnumSchema) and not self.style.plays("enum", place):
            return literal
        elif isinstance(scalar, Integer):
            forms = ["{:#x}", "{:#X}", "{:#o}"] if self.style.plays("radix", place) else ["{:d}"]
            literal = self.style.pick(forms, place).format(value).replace("o", "")
        if literal.startswith("-") and self.style.plays("minus", place):
            return f"- {literal[1:]}"
        return literal

    def _float(self, literal: str, value: float, place: int) -> str:
        plays, pick = self.style.plays, self.style.pick
        if not math.isfinite(value):
            spellings = [literal.upper(), literal.title(), literal.replace("inf", "infinity")]
            return pick(spellings, place) if plays("infinity", place) else literal
        if plays("float", place):
            pointed = f"{literal}." if literal.lstrip("-").isdigit() else literal.removeprefix("0")
            literal = pick([f"{value:.16E}", pointed], place)
        return literal + pick("fF", place) if plays("suffix", place) else literal

    def _strings(self, scalar: Scalar[Any], value: Any, place: int) -> str:
        parts = [value[:1], value[1:]] if self.style.plays("join", place) else [value]
        quote = "'" if self.style.plays("quote", place) else '"'
        bodies = (self._escaped(scalar, part, place) for part in parts)
        return self.style.pick(["", " "], place).join(quote + body + quote for body in bodies)

    def _escaped(self, scalar: Scalar[Any], value: Any, place: int) -> str:
        plays = self.style.plays
        if plays("hex", place):
            return "".join(f"\\x{byte:02x}" for byte in scalar.to_raw(value))
        is_text = scalar is not BYTES
        if is_text and plays("unicode", place):
            return "".join(f"\\u{c:04x}" if c < 0x10000 else f"\\U{c:08X}" for c in map(ord, value))
        spell = speller(scalar, utf8=plays("utf8", place))
        if not plays("letter", place):
            return spell(value)[1:-1]
        units = [value[index : index + 1] for index in range(len(value))]
        return "".join(
            _LETTER_ESCAPES.get(unit if is_text else unit.decode("latin-1")) or spell(unit)[1:-1]
            for unit in units
        )
