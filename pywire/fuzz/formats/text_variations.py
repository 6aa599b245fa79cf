"""Writes a message in protobuf's text format with variations, which are unusual but legal forms."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

from pywire.fuzz.formats.variations import VariationPlan
from pywire.fuzz.generating.values import plain_value
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, BYTES, Float, Integer, Scalar
from pywire.model.storage import held_fields
from pywire.text.formatters import text_formatter
from pywire.text.names import text_name

VARIATIONS = {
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
    "float": "a float has an exponent, or starts or ends with the decimal point",
    "infinity": "inf or nan has capitals, or inf is written as infinity",
    "bool": "a bool is written as t, f, a number, True or False",
    "enum": "an enum is given by number",
    "quote": "a string is in single quotes",
    "join": "a string comes in several parts",
    "hex": "a string has hexadecimal escapes",
    "letter": r"a string has the escape \a, \b, \f, \v or \?",
    "unicode": r"a string has \u or \U escapes",
    "utf8": "a character past ASCII is not escaped",
}
"""Each variation, with its description in a finding."""

_LETTER_ESCAPES = {"\a": r"\a", "\b": r"\b", "\f": r"\f", "\v": r"\v", "?": r"\?"}
_BOOLS = {True: ["True", "t", "1", "01", "0x1"], False: ["False", "f", "0", "00", "0x0"]}


def write(message: Message, plan: VariationPlan) -> str:
    """Return the message as text, with the variations of a plan."""
    return " ".join(VariedTextWriter(plan).fields(message))


class VariedTextWriter:
    """Writes fields as text. The text is one line, unless a variation adds line breaks."""

    def __init__(self, plan: VariationPlan) -> None:
        self.plan = plan

    def fields(self, message: Message, without: Collection[Field] = ()) -> list[str]:
        """Return the text of each field that is set, except the fields in `without`.

        A list or map usually gives a separate string for each element.
        """
        held = sorted(held_fields(message), key=lambda pair: pair[0].number)
        return self.plan.ordered(
            (field.number, self._field(field, value))
            for field, value in held
            if field not in without
        )

    def _field(self, field: Field, value: Any) -> list[str]:
        uses, place = self.plan.uses, field.number
        literals = []
        for key, element in field.elements(value):
            if not field.entry:
                literals.append(self._value(field, element))
                continue
            if field.scalar and uses("rekey", place):
                literals.append(self._entry(field, key, plain_value(field.scalar)))
            literals.append(self._entry(field, key, element))
        if (field.repeated or field.entry) and literals:
            if uses("list", place):
                cut = self.plan.pick([1, len(literals)], place)
                literals = [f"[{', '.join(literals[:cut])}]", *literals[cut:]]
            if uses("empty", place):
                literals.append("[]")
        name = text_name(field.owner.__schema__, field)
        return [self._named(name, field, literal) for literal in literals]

    def _named(self, name: str, field: Field, literal: str) -> str:
        """Return `name: literal`, varying the colon, the space and the separator after it."""
        uses, pick, place = self.plan.uses, self.plan.pick, field.number
        needs_colon = field.scalar and not field.entry
        colon = ":" if needs_colon or uses("colon", place) else ""
        gap = pick(["", "\t", "\r\n", "\v", " \f\n"], place) if uses("space", place) else " "
        if uses("comment", place):
            gap += '# a "comment" {\n'
        separator = pick(",;", place) if uses("separator", place) else ""
        return name + colon + gap + literal + separator

    def _entry(self, field: Field, key: Any, value: Any) -> str:
        assert field.entry
        per_field = []
        for inner, held in zip(field.entry, (key, value), strict=True):
            is_default = inner.scalar and inner.scalar.is_zero(held) and not inner.default
            if not (is_default and self.plan.uses("omit", field.number, inner.number)):
                text = self._named(inner.name, inner, self._value(inner, held))
                per_field.append((inner.number, [text]))
        return self._block(self.plan.ordered(per_field), field.number)

    def _block(self, fields: list[str], place: int) -> str:
        opening, closing = "<>" if self.plan.uses("angle", place) else "{}"
        return " ".join([opening, *fields, closing])

    def _value(self, field: Field, value: Any) -> str:
        scalar, place = field.scalar, field.number
        if scalar is None:
            return self._block(self.fields(value), place)
        if isinstance(value, (str, bytes)):
            return self._strings(scalar, value, place)
        literal = text_formatter(scalar)(value)
        if scalar is BOOL and self.plan.uses("bool", place):
            return self.plan.pick(_BOOLS[value], place)
        if isinstance(scalar, Float):
            literal = self._float(literal, value, place)
        elif isinstance(scalar, EnumSchema) and not self.plan.uses("enum", place):
            return literal
        elif isinstance(scalar, Integer):
            forms = ["{:#x}", "{:#X}", "{:#o}"] if self.plan.uses("radix", place) else ["{:d}"]
            # Python writes an octal number as 0o17, and the text format as 017.
            literal = self.plan.pick(forms, place).format(value).replace("o", "")
        if literal.startswith("-") and self.plan.uses("minus", place):
            return f"- {literal[1:]}"
        return literal

    def _float(self, literal: str, value: float, place: int) -> str:
        uses, pick = self.plan.uses, self.plan.pick
        if not math.isfinite(value):
            forms = [literal.upper(), literal.title(), literal.replace("inf", "infinity")]
            return pick(forms, place) if uses("infinity", place) else literal
        if uses("float", place):
            bare_point = (
                f"{literal}." if literal.lstrip("-").isdigit() else literal.removeprefix("0")
            )
            literal = pick([f"{value:.16E}", bare_point], place)
        return literal + pick("fF", place) if uses("suffix", place) else literal

    def _strings(self, scalar: Scalar[Any], value: Any, place: int) -> str:
        """Return a string or bytes as one quoted literal, or as two that a parser must join."""
        parts = [value[:1], value[1:]] if self.plan.uses("join", place) else [value]
        quote = "'" if self.plan.uses("quote", place) else '"'
        bodies = (self._escaped(scalar, part, place) for part in parts)
        return self.plan.pick(["", " "], place).join(quote + body + quote for body in bodies)

    def _escaped(self, scalar: Scalar[Any], value: Any, place: int) -> str:
        """Return the text that stands between the quotes of a string or bytes."""
        uses = self.plan.uses
        if uses("hex", place):
            return "".join(f"\\x{byte:02x}" for byte in scalar.to_raw(value))
        is_text = scalar is not BYTES
        if is_text and uses("unicode", place):
            return "".join(f"\\u{c:04x}" if c < 0x10000 else f"\\U{c:08X}" for c in map(ord, value))
        spell = text_formatter(scalar, utf8=uses("utf8", place))
        if not uses("letter", place):
            return spell(value)[1:-1]
        escaped = []
        for index in range(len(value)):
            unit = value[index : index + 1]
            character = unit if is_text else unit.decode("latin-1")
            escaped.append(_LETTER_ESCAPES.get(character) or spell(unit)[1:-1])
        return "".join(escaped)
