"""Text that must be refused, by the specification of the text format."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pywire.fuzz.formats.flaws import Flaw
from pywire.fuzz.generating.leaves import build
from pywire.fuzz.generating.routes import Route, other_members
from pywire.fuzz.formats.variations import Style
from pywire.fuzz.formats.text_variations import Writer
from pywire.fuzz.generating.values import plain_value
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, STRING, Float, Integer, Scalar
from pywire.text.names import text_name
from pywire.text.spelling import speller

_Values = dict[str, list[str]]
"""Maps the words for each broken rule to pieces of text that break the rule."""

_BAD_ENDINGS: _Values = {
    "a bracket closes nothing": ["}", ">", "]"],
    "a name is that of no field": ["no_such_field_: 1", "no_such_field_ { }"],
    "a comment is in the style of C": ["// a", "/* a */"],
}
_BAD_MESSAGES: _Values = {
    "a message is never closed": ["{", "<"],
    "a message is closed by the other bracket": ["{ >", "< }"],
    "a message is a scalar": ["1", '"a"'],
}
_BAD_NUMBERS: _Values = {
    "a number is in quotes": ['"1"'],
    "a number has a plus sign": ["+1"],
    "a number is not in the format's syntax": ["1_0", "0b1", "09", "--1", "0x"],
}
_BAD_STRINGS: _Values = {
    "a string is not in quotes": ["a", "1"],
    "a string is never closed": ['"a', "'a\""],
    "a string has a line break": ['"a\nb"'],
    "a string has an escape that does not exist": [r'"\q"', r'"\x"', r'"\u12"'],
}
_PLAIN = Writer(Style())


def flaws(route: Route) -> Iterator[Flaw]:
    """The flaws that suit the field at the end of a route or, with no route, the document."""
    for reason, pieces in (_bad_fields(route[-1]) if route else _BAD_ENDINGS).items():
        yield from (Flaw(reason, route, piece) for piece in pieces)


def _bad_fields(field: Field) -> _Values:
    name, good = text_name(field.owner.__schema__, field), _good_field(field)
    literal = good.removeprefix(name).lstrip(": ")
    bad = _bad_scalars(field.scalar) if field.scalar else _BAD_MESSAGES
    found = {reason: [_field(field, value) for value in values] for reason, values in bad.items()}
    found["a field ends in two separators"] = [f"{good},,", f"{good};,"]
    found["a field has no value"] = [f"{name}:"]
    if field.scalar and not field.entry:
        found["a scalar has no colon before it"] = [f"{name} {literal}"]
    if field.repeated:
        found["a list has a comma too many"] = [f"{name}: [{literal},]", f"{name}: [,]"]
        found["a list lacks a comma"] = [f"{name}: [{literal} {literal}]"] * (literal[0] != '"')
    elif not field.entry:
        found["a field that is not repeated is a list"] = [f"{name}: [{literal}]"]
        found["a field that is not repeated comes twice"] = [f"{good} {good}"] * field.presence
    found["two members of a oneof are set"] = [
        f"{good} {_good_field(other)}" for other in other_members(field)[:1]
    ]
    return found


def _good_field(field: Field) -> str:
    value = field.scalar and speller(field.scalar)(plain_value(field.scalar))
    return _field(field, value or _block(_PLAIN.fields(build(field.type, []))))


def _block(fields: list[str]) -> str:
    return " ".join(["{", *fields, "}"])


def _field(field: Field, literal: str) -> str:
    name = text_name(field.owner.__schema__, field)
    return f"{name} {{ value: {literal} }}" if field.entry else f"{name}: {literal}"


def _bad_scalars(scalar: Scalar[Any]) -> _Values:
    if isinstance(scalar, EnumSchema):
        return {
            "an enum has no member of that name": ["no_such_member_"],
            "an enum is neither a name nor an int32": ["1.5", '"a"', str(2**32)],
        }
    if isinstance(scalar, Integer):
        return _BAD_NUMBERS | {
            "an integer is out of range": [str(scalar.high + 1), hex(scalar.low - 1)],
            "an integer is a float": ["1.5", "1.0", "1e1", "1f"],
            "an unsigned integer has a minus sign": [] if scalar.low else ["-0"],
        }
    if isinstance(scalar, Float):
        return _BAD_NUMBERS | {"a float is hexadecimal or octal": ["0x1", "01"]}
    if scalar is BOOL:
        return {"a bool is none of its spellings": ["2", "-1", "TRUE", "yes", '"true"']}
    not_utf8 = [r'"\377"', r'"\xc0\x80"'] if scalar is STRING else []
    return _BAD_STRINGS | {"a string is not UTF-8": not_utf8}


def write(message: Message, flaw: Flaw) -> str:
    """Return the message as text, with the flaw replacing the first field of the flaw's route.

    A flaw with no route is added at the end.
    """
    return " ".join(_fields(message, flaw.route, flaw.piece))


def _fields(message: Message, route: Route, piece: str) -> list[str]:
    if route[1:]:
        piece = _field(route[0], _block(_fields(build(route[0].type, []), route[1:], piece)))
    displaced = [route[0], *other_members(route[0])] if route else []
    return [*_PLAIN.fields(message, without=displaced), piece]
