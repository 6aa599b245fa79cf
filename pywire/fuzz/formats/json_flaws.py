"""Makes JSON inputs that a parser must refuse.

The rules come from RFC 8259, from ProtoJSON (protobuf's specification for JSON), and from Google's
conformance tests.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from pywire.fuzz.formats.flaws import Flaw, FragmentsByReason
from pywire.fuzz.formats.json_variations import (
    DURATION,
    TIMESTAMP,
    VariedJsonWriter,
    json_tree,
)
from pywire.fuzz.formats.variations import VariationPlan
from pywire.fuzz.generating.leaves import build, key_type, plain_leaf
from pywire.fuzz.generating.routes import Route, other_members
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, BYTES, FLOAT, STRING, Float, Integer, Scalar, String
from pywire.protojson.forms import is_special, takes_null, wrapper_value_field
from pywire.protojson.writer import to_json

# In these, % stands for the whole of a valid document.
_BAD_DOCUMENTS: FragmentsByReason = {
    "something follows the document": ["% x", "%}", "% %"],
    "the document is not closed": ["{", '{"'],
    "there is a comment": ["/* a */ %", "% // a"],
}
_BAD_NUMBERS: FragmentsByReason = {
    "a number field is given an empty string": ['""'],
    "a number field is given a string that is not numeric": ['"a"', '"1a"', '"1,0"', '"1 0"'],
    "a number field is given a bool": ["true"],
    "a number is not in JSON's syntax": ["+1", "01", "0x1", "1.", ".5e1"],
}
_BAD_INTEGERS: FragmentsByReason = {
    "an integer has a fraction": ["1.5", '"1.5"', "1e-1"],
    "an integer in quotes has a space": ['" 1"', '"1 "'],
}
_BAD_STRINGS: FragmentsByReason = {
    "a string field is given a value that is not a string": ["1", "true", "{}"],
    "a string has an escape that does not exist": [r'"\x41"', r'"\u12"', r'"\q"'],
    "a string has a control character with no escape": ['"\n"', '"\t"'],
    "a string is in single quotes": ["'a'"],
}
_BAD_BOOLS: FragmentsByReason = {
    "a bool field is given a number": ["1", "0"],
    "a bool is in quotes": ['"true"'],
    "a bool has capitals": ["True", "FALSE"],
}
_BAD_BYTES: FragmentsByReason = {
    "a bytes field is given a value that is not a string": ["1", "true"],
    "bytes are not base64": ['"!!!!"', '"a"'],
}
_BAD_TIMES: dict[str, FragmentsByReason] = {
    TIMESTAMP: {
        "a Timestamp is out of range": ['"0000-01-01T00:00:00Z"', '"10000-01-01T00:00:00Z"'],
        "a Timestamp is not RFC 3339": [
            *('"1970-01-01T00:00:00"', '"1970-01-01"', '"1970-1-1T0:0:0Z"'),
            *('"1970-13-01T00:00:00Z"', '"1970-02-30T00:00:00Z"', "0"),
        ],
    },
    DURATION: {
        "a Duration is out of range": ['"315576000001s"', '"-315576000001s"'],
        "a Duration is not a number followed by s": ['"1"', '"s"', '"1m"', "1"],
        "a Duration is finer than nanoseconds": ['"0.0000000001s"'],
    },
}


def flaws(route: Route) -> Iterator[Flaw]:
    """Yield the flaws (invalid JSON) for the last field of `route`, a chain of nested fields.

    An empty route gives flaws of the whole document, such as text after the closing brace.
    """
    if not route:
        for reason, templates in _BAD_DOCUMENTS.items():
            yield from (Flaw(reason, route, template) for template in templates)
    elif not any(is_special(field.owner.__schema__) for field in route):
        yield from (Flaw(reason, route, fragment) for reason, fragment in _bad_members(route[-1]))


def _bad_members(field: Field) -> Iterator[tuple[str, str]]:
    """Yield each broken rule with an invalid `"key": value` for the field."""
    key, good = json.dumps(field.json_name), _good_value(field)
    for reason, values in _bad_values(field).items():
        yield from ((reason, _member(field, value)) for value in values)
    for reason, values in _bad_containers(field).items():
        yield from ((reason, f"{key}: {value}") for value in values)
    yield "an object ends in a comma", f"{key}: {good},"
    yield "a key is not in double quotes", f"{field.json_name}: {good}"
    yield "a key is not the name of a field", f'"no such field": {good}'
    others = other_members(field)
    if others and not takes_null(field) and not takes_null(others[0]):
        second = f"{json.dumps(others[0].json_name)}: {_good_value(others[0])}"
        yield "two members of a oneof are set", f"{key}: {good}, {second}"


def _good_value(field: Field) -> str:
    """Return valid JSON for the whole value of the field."""
    message = build(field.owner, [plain_leaf((field,))])
    return json.dumps(json.loads(to_json(message)).get(field.json_name, 0))


def _member(field: Field, element: str) -> str:
    """Return `"key": value` for the field. A list or map gets `element` as its only value."""
    if field.entry:
        key = "true" if key_type(field) is BOOL else "1"
        element = f'{{"{key}": {element}}}'
    elif field.repeated:
        element = f"[{element}]"
    return f"{json.dumps(field.json_name)}: {element}"


def _bad_containers(field: Field) -> FragmentsByReason:
    """Return invalid JSON for a whole list or map. Any other field gives an empty dict."""
    if field.repeated:
        good = _good_value(field)
        return {
            "a list is not an array": ["1", '"a"'],
            "an array ends in a comma": [f"{good[:-1]},]"],
        }
    if not field.entry:
        return {}
    found = {"a map is not an object": ["1", "[1]"]}
    if not isinstance(key_type(field), String):
        value = _good_value(field).partition(":")[2]
        found["a map key does not fit the map's key type"] = [f'{{"a":{value}', f'{{"":{value}']
    return found


def _bad_values(field: Field) -> FragmentsByReason:
    """Return invalid JSON for one value of the field's type."""
    if takes_null(field):
        return {}
    found: FragmentsByReason = {}
    if field.repeated or field.entry:
        found["a list or map holds null"] = ["null"]
    if field.scalar:
        return found | _bad_scalars(field.scalar)
    schema = field.type.__schema__
    inner = wrapper_value_field(schema)
    if inner and inner.scalar:
        return found | _bad_scalars(inner.scalar)
    if is_special(schema):
        return found | _BAD_TIMES.get(schema.name, {})
    return found | {"a message is not an object": ["1", '"a"', '""', "[]", "true"]}


def _bad_scalars(scalar: Scalar[Any]) -> FragmentsByReason:
    if isinstance(scalar, EnumSchema):
        return {
            "an enum value is a name that the enum does not have": ['"no such member"'],
            "an enum value is neither a name nor an int32": ["1.5", "true", str(2**32)],
        }
    if isinstance(scalar, Integer):
        beyond = [f'"{scalar.high + 1}"', f'"{scalar.low - 1}"', str(scalar.high * 4)]
        return _BAD_NUMBERS | _BAD_INTEGERS | {"an integer is out of range": beyond}
    if isinstance(scalar, Float):
        huge = "1e39" if scalar is FLOAT else "1e309"
        return _BAD_NUMBERS | {
            "a float is out of range": [huge, f"-{huge}", f'"{huge}"'],
            "NaN or Infinity is not in quotes": ["NaN", "Infinity", "-Infinity"],
        }
    if scalar is STRING:
        return _BAD_STRINGS | {"a string has half of a surrogate pair": [r'"\ud800"', r'"\udc00a"']}
    if scalar is BOOL:
        return _BAD_BOOLS
    return _BAD_BYTES if scalar is BYTES else _BAD_STRINGS


def write(message: Message, flaw: Flaw) -> str:
    """Return the message as JSON, with the flaw replacing the first field of the flaw's route.

    A flaw with no route is a template for the whole document.
    """
    if not flaw.route:
        template: str = flaw.fragment
        return template.replace("%", to_json(message))
    return _object(message, flaw.route, flaw.fragment)


def _object(message: Message, route: Route, fragment: str) -> str:
    """Return the message as a JSON object, with `fragment` at the end of `route`."""
    field = route[0]
    if len(route) > 1:
        fragment = _member(field, _object(build(field.type, []), route[1:], fragment))
    displaced = {each.json_name for each in (field, *other_members(field))}
    kept = {key: value for key, value in json_tree(message).items() if key not in displaced}
    members = VariedJsonWriter(VariationPlan()).members(message.__schema__, kept)
    return "{" + ", ".join([*members, fragment]) + "}"
