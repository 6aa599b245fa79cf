"""Writes a message as JSON with variations, which are unusual but legal forms.

ProtoJSON, protobuf's specification for JSON, says which forms are legal.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from pywire.fuzz.formats.variations import VariationPlan
from pywire.fuzz.generating.values import FLOAT_MAX
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, BYTES, FLOAT, Float, Integer, Scalar, String
from pywire.model.schema import Schema
from pywire.protojson.forms import is_special, takes_null, wrapper_value_field
from pywire.protojson.writer import to_json

VARIATIONS = {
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
"""Each variation, with its description in a finding."""

TIMESTAMP, DURATION = "google.protobuf.Timestamp", "google.protobuf.Duration"

_MAX_EXACT_INTEGER = 2**53
"""Past this, the specification lets a parser round a number that has no quotes."""

_NOT_NUMBERS = ("NaN", "Infinity", "-Infinity")


class JsonNumber(str):
    """The text of a JSON number, kept as text so that its digits do not change."""


def json_tree(message: Message) -> Any:
    """Return the usual JSON of a message, parsed into lists and dicts."""
    return json.loads(to_json(message), parse_int=JsonNumber, parse_float=JsonNumber)


def write(message: Message, plan: VariationPlan) -> str:
    """Return the message as JSON, with the variations of a plan."""
    return VariedJsonWriter(plan).message(message.__schema__, json_tree(message))


class VariedJsonWriter:
    """Writes a `json_tree` as text.

    In each method, `node` is a piece of the tree, and `place` is the number of the node's field.
    """

    def __init__(self, plan: VariationPlan) -> None:
        self.plan = plan

    def message(self, schema: Schema, node: Any, place: int = 0) -> str:
        """Return the JSON of a message. Standard types such as `Timestamp` have special forms."""
        if inner := wrapper_value_field(schema):
            return self._element(inner, node, place)
        if not is_special(schema):
            return self._enclose("{", self.members(schema, node), "}", place)
        if schema.name in (TIMESTAMP, DURATION):
            return self._string(self._time(node, place), place)
        return self._untyped(node, place)

    def members(self, schema: Schema, node: dict[str, Any]) -> list[str]:
        """Return each `"key": value` of a message that is written as an ordinary object."""
        values = {schema.by_json_key[key]: (key, value) for key, value in node.items()}
        members = []
        for field, (key, value) in values.items():
            if self.plan.uses("name", field.number) and schema.by_json_key[field.name] is field:
                key = field.name
            members.append((field.number, [self._member(key, self._field(field, value), field)]))
        # The variations "null" and "zero" each write one field that the message does not set.
        for index, variation in enumerate(("null", "zero")):
            if variation not in self.plan.variations or not schema.fields:
                continue
            field = self.plan.pick(schema.fields, index)
            is_free = field not in values and schema.by_json_key[field.json_name] is field
            text = _value_like_unset(field, variation)
            if is_free and text:
                values[field] = field.json_name, None
                members.append((field.number, [self._member(field.json_name, text, field)]))
        return self.plan.ordered(members)

    def _member(self, key: str, value: str, field: Field) -> str:
        colon = "\t:\r\n" if self.plan.uses("space", field.number) else ": "
        return self._string(key, -field.number) + colon + value

    def _enclose(self, opening: str, items: Iterable[str], closing: str, place: int) -> str:
        if self.plan.uses("space", place):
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
            if node in scalar.by_json_name and self.plan.uses("enum", place):
                return str(int(scalar.by_json_name[node]))
        elif isinstance(scalar, (Integer, Float)) and node not in _NOT_NUMBERS:
            return self._number(scalar, node, place)
        elif scalar is BYTES:
            if self.plan.uses("url", place):
                node = base64.urlsafe_b64encode(base64.b64decode(node)).decode()
            if self.plan.uses("unpad", place):
                node = node.rstrip("=")
        return self._untyped(node, place)

    def _number(self, scalar: Scalar[Any], digits: str, place: int) -> str:
        uses = self.plan.uses
        is_usually_quoted = not isinstance(digits, JsonNumber)
        quoted = is_usually_quoted or uses("quote", place)
        if isinstance(scalar, Float):
            number = float(digits)
            if scalar is FLOAT and abs(number) > FLOAT_MAX:
                # The usual digits of the largest float are rounded up, so a parser may refuse them.
                digits = repr(FLOAT_MAX if number > 0 else -FLOAT_MAX)
            elif uses("exponent", place):
                digits = f"{number:.16E}"
        elif abs(int(digits)) <= _MAX_EXACT_INTEGER:
            if is_usually_quoted and uses("unquote", place):
                quoted = False
            if uses("exponent", place):
                digits = self.plan.pick([f"{digits}e0", f"{digits}E+00"], place)
            elif uses("point", place) and not quoted:
                digits += ".0"
        return f'"{digits}"' if quoted else digits

    def _time(self, text: str, place: int) -> str:
        """Vary the text of a `Timestamp`, which ends in "Z", or a `Duration`, which ends in "s"."""
        whole, _, fraction = text[:-1].partition(".")
        ending = text[-1]
        if self.plan.uses("fraction", place):
            fraction = fraction.rstrip("0").ljust(self.plan.pick(range(1, 10), place), "0")
        if ending == "Z" and "0002" < whole < "9999" and self.plan.uses("offset", place):
            ending, minutes = self.plan.pick([("+05:30", 330), ("-08:00", -480)], place)
            whole = (datetime.fromisoformat(whole) + timedelta(minutes=minutes)).isoformat()
        return f"{whole}.{fraction}{ending}" if fraction else whole + ending

    def _untyped(self, node: Any, place: int) -> str:
        """Return any node as JSON, varying only the white space and the escapes."""
        if isinstance(node, dict):
            pairs = (
                f"{self._string(k, place)}: {self._untyped(v, place)}" for k, v in node.items()
            )
            return self._enclose("{", pairs, "}", place)
        if isinstance(node, list):
            return self._enclose("[", (self._untyped(each, place) for each in node), "]", place)
        if isinstance(node, JsonNumber):
            return node
        return self._string(node, place) if isinstance(node, str) else json.dumps(node)

    def _string(self, text: str, place: int) -> str:
        literal = json.dumps(text, ensure_ascii=not self.plan.uses("utf8", place))
        if self.plan.uses("escape", place):
            literal = literal.replace("/", "\\/")
            if literal[1].isascii() and literal[1].isalnum():
                literal = f'"\\u{ord(literal[1]):04X}{literal[2:]}'
        return literal


def _value_like_unset(field: Field, variation: str) -> str | None:
    """Return a JSON value that means the same as leaving the field out.

    For the variation "null" the value is `null`. For "zero" it is a value such as `0`, `""` or
    `[]`. Return `None` if the variation does not apply to this field.
    """
    if takes_null(field) or field.required:
        return None
    if variation == "null":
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
