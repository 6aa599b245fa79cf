"""Makes inputs in protobuf's text format that a parser must refuse, by the specification."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pywire.fuzz.formats.flaws import Flaw, FragmentsByReason
from pywire.fuzz.formats.text_variations import VariedTextWriter
from pywire.fuzz.formats.variations import VariationPlan
from pywire.fuzz.generating.leaves import build
from pywire.fuzz.generating.routes import Route, other_members
from pywire.fuzz.generating.values import plain_value
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, STRING, Float, Integer, Scalar
from pywire.text.formatters import text_formatter
from pywire.text.names import text_name

_BAD_ENDINGS: FragmentsByReason = {
    "a closing bracket has no opening bracket": ["}", ">", "]"],
    "a field name is not in the schema": ["no_such_field_: 1", "no_such_field_ { }"],
    "a comment is in the style of C": ["// a", "/* a */"],
}
_BAD_MESSAGES: FragmentsByReason = {
    "a message is never closed": ["{", "<"],
    "a message is closed by the wrong kind of bracket": ["{ >", "< }"],
    "a message field is given a number or a string": ["1", '"a"'],
}
_BAD_NUMBERS: FragmentsByReason = {
    "a number is in quotes": ['"1"'],
    "a number has a plus sign": ["+1"],
    "a number is not in the format's syntax": ["1_0", "0b1", "09", "--1", "0x"],
}
_BAD_STRINGS: FragmentsByReason = {
    "a string is not in quotes": ["a", "1"],
    "a string is never closed": ['"a', "'a\""],
    "a string has a line break": ['"a\nb"'],
    "a string has an escape that does not exist": [r'"\q"', r'"\x"', r'"\u12"'],
}
_PLAIN = VariedTextWriter(VariationPlan())


def flaws(route: Route) -> Iterator[Flaw]:
    """Yield the flaws (pieces of invalid text) that can be written for the last field of `route`.

    A route is the chain of fields from the outermost message down to one field. If the route is
    empty, yield the flaws that involve no declared field, such as a stray `}`.
    """
    for reason, fragments in (_bad_fields(route[-1]) if route else _BAD_ENDINGS).items():
        yield from (Flaw(reason, route, fragment) for fragment in fragments)


def _bad_fields(field: Field) -> FragmentsByReason:
    name, good = text_name(field.owner.__schema__, field), _good_field(field)
    literal = good.removeprefix(name).lstrip(": ")
    bad = _bad_scalars(field.scalar) if field.scalar else _BAD_MESSAGES
    found = {reason: [_field(field, value) for value in values] for reason, values in bad.items()}
    found["a field ends in two separators"] = [f"{good},,", f"{good};,"]
    found["a field has no value"] = [f"{name}:"]
    if field.scalar and not field.entry:
        found["a scalar has no colon before it"] = [f"{name} {literal}"]
    if field.repeated:
        found["a list has an extra comma"] = [f"{name}: [{literal},]", f"{name}: [,]"]
        if not literal.startswith('"'):  # Two strings in a row are legal: a parser joins them.
            found["a list lacks a comma"] = [f"{name}: [{literal} {literal}]"]
    elif not field.entry:
        found["a field that is not repeated is a list"] = [f"{name}: [{literal}]"]
        if field.presence:
            found["a field that is not repeated comes twice"] = [f"{good} {good}"]
    if others := other_members(field):
        found["two members of a oneof are set"] = [f"{good} {_good_field(others[0])}"]
    return found


def _good_field(field: Field) -> str:
    """Return valid text that sets the field to a plain value."""
    if field.scalar:
        return _field(field, text_formatter(field.scalar)(plain_value(field.scalar)))
    return _field(field, _block(_PLAIN.fields(build(field.type, []))))


def _block(fields: list[str]) -> str:
    return " ".join(["{", *fields, "}"])


def _field(field: Field, literal: str) -> str:
    name = text_name(field.owner.__schema__, field)
    return f"{name} {{ value: {literal} }}" if field.entry else f"{name}: {literal}"


def _bad_scalars(scalar: Scalar[Any]) -> FragmentsByReason:
    if isinstance(scalar, EnumSchema):
        return {
            "an enum value is a name that the enum does not have": ["no_such_member_"],
            "an enum value is neither a name nor an int32": ["1.5", '"a"', str(2**32)],
        }
    if isinstance(scalar, Integer):
        return _BAD_NUMBERS | {
            "an integer is out of range": [str(scalar.high + 1), hex(scalar.low - 1)],
            "an integer field is given a float": ["1.5", "1.0", "1e1", "1f"],
            "an unsigned integer has a minus sign": [] if scalar.low else ["-0"],
        }
    if isinstance(scalar, Float):
        return _BAD_NUMBERS | {"a float is hexadecimal or octal": ["0x1", "01"]}
    if scalar is BOOL:
        return {
            "a bool field is given a value that is not a bool": ["2", "-1", "TRUE", "yes", '"true"']
        }
    not_utf8 = [r'"\377"', r'"\xc0\x80"'] if scalar is STRING else []
    return _BAD_STRINGS | {"a string is not UTF-8": not_utf8}


def write(message: Message, flaw: Flaw) -> str:
    """Return the message as text, with the flaw replacing the first field of the flaw's route.

    A flaw with no route is added at the end.
    """
    return " ".join(_fields(message, flaw.route, flaw.fragment))


def _fields(message: Message, route: Route, fragment: str) -> list[str]:
    """Return the text of the message's fields, with `fragment` at the end of `route`."""
    if len(route) > 1:
        fragment = _field(route[0], _block(_fields(build(route[0].type, []), route[1:], fragment)))
    displaced = [route[0], *other_members(route[0])] if route else []
    return [*_PLAIN.fields(message, without=displaced), fragment]
