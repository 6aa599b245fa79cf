"""Parses and prints paths such as `node[3].attr["T"].type`, which name places in a message.

    path      = step ("." step)*
    step      = name subscript?
    name      = identifier | "[" extension's full name "]" | field number
    subscript = "[" (index | map key | name of an element) "]"

A list or a map with no subscript stands for all its elements or values. Errors and `diff` print
paths in this form.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from pywire.errors import EncodeError, SchemaError, no_such_field, shown
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.scalars import BOOL, String
from pywire.model.schema import Schema, schema_of
from pywire.model.storage import UNKNOWN

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_UNQUOTED = r"""[^\]"'][^\]]*"""
_NAME = r"\w+|\[[\w.]+\]"
_STEP = re.compile(rf"({_NAME})(?:\[({_QUOTED}|{_UNQUOTED})\])?", re.DOTALL)
_ESCAPE = re.compile(
    r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|[nrt\\\"'])"
)
_INTEGER = re.compile(r"-?[0-9]{1,20}")


class Step(NamedTuple):
    """One step of a path, such as `node[3]`: a field, and the key in brackets if there is one."""

    field: Field | None
    """`None` if the step names unknown fields, which the schema does not declare."""
    key: Any = None
    """An index, a map key or the name of an element. For unknown fields, a field number."""

    def __str__(self) -> str:
        if self.field:
            return self.field.step(self.key)
        return UNKNOWN if self.key is None else f"{UNKNOWN}[{self.key}]"


def parse_path(cls: type[Message], path: str) -> tuple[Step, ...]:
    """Return the steps of a path that starts at a message of `cls`, or raise `SchemaError`."""
    if not isinstance(path, str):
        raise SchemaError(f"expected a path as a string, found {shown(path)}")
    parts, rest = split_path(path)
    if rest or not parts:
        example = 'node[3].attr["T"].type'
        if re.match(r"\.?\[[\w.]+/", rest):
            raise SchemaError(f"a path cannot lead into an Any, which holds bytes: {shown(path)}")
        raise SchemaError(f"expected a path such as {example}, found {shown(path)}")
    steps: list[Step] = []
    schema: Schema | None = schema_of(cls).checked
    for name, subscript in parts:
        if schema is None:
            reason = f"{path_text(steps)} is not a message, so it has no field {shown(name)}"
            raise SchemaError(reason)
        # Catch `node.0`, which would be read as a field number but is surely meant as `node[0]`.
        outer = steps[-1].field if steps and steps[-1].key is None else None
        if outer and outer.repeated and name.isdigit() and int(name) in {0, *schema.by_number}:
            raise SchemaError(f"an index goes in brackets, as in {outer.step(int(name))}")
        steps.append(_step(schema, name, subscript))
        field = steps[-1].field
        schema = field.message.__schema__ if field and field.message else None
    return tuple(steps)


def split_path(text: str) -> tuple[list[tuple[str, str | None]], str]:
    """Split `text` into steps, without looking at a schema.

    Return the name and the subscript of each step, and any remaining text that is not a step.
    """
    parts: list[tuple[str, str | None]] = []
    position = end = 0
    while match := _STEP.match(text, position):
        parts.append((match[1], match[2]))
        end = match.end()
        if not text.startswith(".", end):
            break
        position = end + 1
    return parts, text[end:]


def split_record(cls: type[Message], path: str) -> tuple[int | str | None, str | None]:
    """Split a path such as `record[3].name` into the record's index or name, and the rest.

    A record is one message of a stream. The first result is `None` if the path does not choose a
    record, and so applies to every record. The second is `None` if it means a record as a whole.
    """
    parts, rest = split_path(path)
    if rest or not parts or parts[0][0] != "record" or "record" in cls.__schema__.by_name:
        return None, path
    subscript = parts[0][1]
    record = None if subscript is None else list_key(subscript)
    if isinstance(record, int) and record < 0:
        raise SchemaError(f"record[{record}] counts from the end, which is not known while reading")
    if len(parts) == 1:
        return record, None
    prefix = "record." if subscript is None else f"record[{subscript}]."
    return record, path[len(prefix) :]


def path_text(steps: Iterable[Step]) -> str:
    """Return the text of a path, as errors print it."""
    return ".".join(map(str, steps))


def list_key(subscript: str) -> int | str:
    """Return a list's subscript as an index if it is an integer, or else as an element's name."""
    return int(subscript) if _INTEGER.fullmatch(subscript) else _unquoted(subscript)


def _step(schema: Schema, name: str, subscript: str | None) -> Step:
    """Return the step for one name and subscript in a message of `schema`.

    The name may be a field's name in the `.proto`, in Python or in JSON, or a field number.
    """
    field = schema.by_name.get(name) or schema.by_attribute.get(name)
    field = field or schema.by_json_key.get(name)
    if field is None and _INTEGER.fullmatch(name) and subscript is None:
        field = schema.by_number.get(int(name))
        return Step(field) if field else Step(None, int(name))
    if field is None and name == UNKNOWN:
        if subscript is not None and not _INTEGER.fullmatch(subscript):
            raise SchemaError(f"expected a field number after {UNKNOWN}, found {shown(subscript)}")
        return Step(None, None if subscript is None else int(subscript))
    if field is None:
        raise SchemaError(no_such_field(schema.name, name, schema.by_name))
    if subscript is None:
        return Step(field)
    if subscript == "*" or re.fullmatch(r"-?\d*:-?\d*", subscript):
        raise SchemaError(
            f"brackets choose one element; for all elements, write {field.name} with no brackets"
        )
    if field.entry:
        return Step(field, _map_key(field, subscript))
    if not field.repeated:
        raise SchemaError(f"{field.name} is neither a list nor a map, so it takes no brackets")
    key = list_key(subscript)
    if isinstance(key, str) and not field.message:
        raise SchemaError(f"expected an index for {field.name}, found {shown(key)}")
    return Step(field, key)


def _map_key(field: Field, subscript: str) -> Any:
    """Convert a map's subscript to the type of the map's keys, or raise `SchemaError`."""
    assert field.entry
    key_field, text = field.entry[0], _unquoted(subscript)
    key: Any = text
    if key_field.scalar is BOOL:
        key = {"true": True, "false": False}.get(text, text)
    elif not isinstance(key_field.scalar, String) and _INTEGER.fullmatch(text):
        key = int(text)
    try:
        return key_field.check(key)
    except EncodeError as error:
        raise SchemaError(f"bad key for the map {field.name}: {error.reason}") from None


def _unquoted(subscript: str) -> str:
    """Remove a subscript's quotes and escapes. Quotes are optional, since shells drop them."""
    if subscript[0] not in "\"'":
        return subscript
    return _ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape"), subscript[1:-1])
