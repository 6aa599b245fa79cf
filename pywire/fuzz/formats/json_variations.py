"""Writes a message as unusual JSON that ProtoJSON, protobuf's JSON specification, allows.

Each such variation is a "trick".
"""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from pywire.fuzz.formats.variations import Style
from pywire.fuzz.generating.values import FLOAT_MAX
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, BYTES, FLOAT, Float, Integer, Scalar, String
from pywire.model.schema import Schema
from pywire.protojson.forms import NULL_VALUE, SPECIAL, VALUE
from pywire.protojson.writer import to_json

TRICKS = {
    "reorder": "keys are out of order",
    "name": "a key is the field's name in the .proto",
    "space": "there are tabs and line breaks between tokens",
    "escape": "a character is escaped though it need not be",
    "utf8": "a character past ASCII is not escaped",
    "quote": "a number is in quotes",
    "unquote": "a 64-bit integer is not in quotes",
    "exponent": "a number has an exponent",
    "point": "an integer ends in .0",
    "enum": "an enum is given by number",
    "url": "base64 is URL-safe",
    "unpad": "base64 has no padding",
    "null": "a field that is unset is null",
    "zero": "a field with no presence is written though it is zero or empty",
    "offset": "a Timestamp has an offset from UTC",
    "fraction": "a Timestamp or Duration has a fraction of 1 to 9 digits",
}
"""Each trick, with the words that a finding uses for it."""

TIMESTAMP, DURATION = "google.protobuf.Timestamp", "google.protobuf.Duration"

_EXACT = 2**53  # Past this, the specification lets a parser round a number that has no quotes.
_NOT_NUMBERS = ("NaN", "Infinity", "-Infinity")


class Verbatim(str):
    """A piece of JSON, such as a number, that is written as it stands."""


def tree(message: Message) -> Any:
    """The usual JSON of a message, as lists and dicts."""
    return json.loads(to_json(message), parse_int=Verbatim, parse_float=Verbatim)


def write(message: Message, style: Style) -> str:
    """The JSON of a message, in a style."""
    return Writer(style).message(message.__schema__, tree(message))


def wrapped_field(schema: Schema) -> Field | None:
    """For a wrapper such as `Int32Value`, the one field that its JSON stands for."""
    is_wrapper = schema.name in SPECIAL and len(schema.fields) == 1
    return schema.by_name.get("value") if is_wrapper else None


def takes_null(field: Field) -> bool:
    """Whether null is a value of this field's type, and does not mean that the field is unset."""
    return (field.scalar or field.type.__schema__).name in (VALUE, NULL_VALUE)


class Writer:
    """Turns a `tree` into text. `place` is the number of the field that a node belongs to."""

    def __init__(self, style: Style) -> None:
        self.style = style

    def message(self, schema: Schema, node: Any, place: int = 0) -> str:
        """A message of any type, well-known or not."""
        if inner := wrapped_field(schema):
            return self._element(inner, node, place)
        if schema.name in (TIMESTAMP, DURATION):
            return self._string(self._time(node, place), place)
        if schema.name in SPECIAL:
            return self._untyped(node, place)
        return self._enclose("{", self.members(schema, node), "}", place)

    def members(self, schema: Schema, node: dict[str, Any]) -> list[str]:
        """Each `"key": value` of an ordinary message."""
        values = {schema.by_json_key[key]: (key, value) for key, value in node.items()}
        members = []
        for field, (key, value) in values.items():
            if self.style.plays("name", field.number) and schema.by_json_key[field.name] is field:
                key = field.name
            members.append((field.number, [self._member(key, self._field(field, value), field)]))
        for index, trick in enumerate(("null", "zero") if schema.fields else ()):
            field = self.style.pick(schema.fields, index)
            is_free = field not in values and schema.by_json_key[field.json_name] is field
            if trick in self.style.tricks and is_free and (nothing := _nothing(field, trick)):
                values[field] = field.json_name, None
                members.append((field.number, [self._member(field.json_name, nothing, field)]))
        return self.style.ordered(members)

    def _member(self, key: str, value: str, field: Field) -> str:
        colon = "\t:\r\n" if self.style.plays("space", field.number) else ": "
        return self._string(key, -field.number) + colon + value

    def _enclose(self, opening: str, items: Iterable[str], closing: str, place: int) -> str:
        if self.style.plays("space", place):
            return f" {opening}\n" + "\t,\n".join(items) + f"\r\n{closing}\n"
        return opening + ", ".join(items) + closing

    def _field(self, field: Field, node: Any) -> str:
        place = field.number
        if field.entry:
            entries = (
                self._member(k, self._element(field, v, place), field) for k, v in node.items()
            )
            return self._enclose("{", entries, "}", place)
        if field.repeated:
            return self._enclose("[", (self._element(field, v, place) for v in node), "]", place)
        return self._element(field, node, place)

    def _element(self, field: Field, node: Any, place: int) -> str:
        scalar = field.scalar
        if scalar is None:
            return self.message(field.type.__schema__, node, place)
        if isinstance(scalar, EnumSchema):
            if node in scalar.by_json_name and self.style.plays("enum", place):
                return str(int(scalar.by_json_name[node]))
        elif isinstance(scalar, (Integer, Float)) and node not in _NOT_NUMBERS:
            return self._number(scalar, node, place)
        elif scalar is BYTES:
            if self.style.plays("url", place):
                node = base64.urlsafe_b64encode(base64.b64decode(node)).decode()
            if self.style.plays("unpad", place):
                node = node.rstrip("=")
        return self._untyped(node, place)

    def _number(self, scalar: Scalar[Any], digits: str, place: int) -> str:
        plays = self.style.plays
        quoted = not isinstance(digits, Verbatim) or plays("quote", place)
        if isinstance(scalar, Float):
            number = float(digits)
            if scalar is FLOAT and abs(number) > FLOAT_MAX:
                # The short form of the largest float lies above it, and may be refused for that.
                digits = repr(FLOAT_MAX if number > 0 else -FLOAT_MAX)
            elif plays("exponent", place):
                digits = f"{number:.16E}"
        elif abs(int(digits)) <= _EXACT:
            quoted = quoted and not (plays("unquote", place) and not isinstance(digits, Verbatim))
            if plays("exponent", place):
                digits = self.style.pick([f"{digits}e0", f"{digits}E+00"], place)
            elif plays("point", place) and not quoted:
                digits += ".0"
        return f'"{digits}"' if quoted else digits

    def _time(self, text: str, place: int) -> str:
        whole, _, fraction = text[:-1].partition(".")
        ending = text[-1]
        if self.style.plays("fraction", place):
            fraction = fraction.rstrip("0").ljust(self.style.pick(range(1, 10), place), "0")
        if ending == "Z" and "0002" < whole < "9999" and self.style.plays("offset", place):
            ending, minutes = self.style.pick([("+05:30", 330), ("-08:00", -480)], place)
            whole = (datetime.fromisoformat(whole) + timedelta(minutes=minutes)).isoformat()
        return f"{whole}.{fraction}{ending}" if fraction else whole + ending

    def _untyped(self, node: Any, place: int) -> str:
        if isinstance(node, dict):
            pairs = (
                f"{self._string(k, place)}: {self._untyped(v, place)}" for k, v in node.items()
            )
            return self._enclose("{", pairs, "}", place)
        if isinstance(node, list):
            return self._enclose("[", (self._untyped(each, place) for each in node), "]", place)
        if isinstance(node, Verbatim):
            return node
        return self._string(node, place) if isinstance(node, str) else json.dumps(node)

    def _string(self, text: str, place: int) -> str:
        literal = json.dumps(text, ensure_ascii=not self.style.plays("utf8", place))
        if self.style.plays("escape", place):
            literal = literal.replace("/", "\\/")
            if literal[1].isascii() and literal[1].isalnum():
                literal = f'"\\u{ord(literal[1]):04X}{literal[2:]}'
        return literal


def _nothing(field: Field, trick: str) -> str | None:
    """Return a JSON value that means the same as leaving the field out.

    For the trick "null" the value is `null`. For "zero" it is a value such as `0`, `""` or `[]`.
    Return `None` if the trick does not apply to this field.
    """
    if takes_null(field) or field.required:
        return None
    if trick == "null":
        return "null"
    if field.presence:
        return None
    if field.repeated or field.entry:
        return "[]" if field.repeated else "{}"
    if isinstance(field.scalar, EnumSchema):
        return None
    if isinstance(field.scalar, String) or field.scalar is BYTES:
        return '""'
    return "false" if field.scalar is BOOL else "0"
