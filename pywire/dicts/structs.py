"""Lets `from_dict` take ordinary Python data for a `Struct`, a `ListValue` or a `Value`.

These three message types hold arbitrary JSON data. `to_dict` writes out their fields, so the data
`{"a": 1.0}` becomes `{"fields": {"a": {"number_value": 1.0}}}`. Input that has this longer shape at
every level is read as the message's fields. Any other input is taken as the data itself.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pywire.dicts.fields import Convert
from pywire.dicts.writer import to_dict
from pywire.errors import EncodeError, shown
from pywire.model.fields import Field, as_list
from pywire.model.message import Message
from pywire.model.schema import Schema
from pywire.model.storage import UNKNOWN
from pywire.wellknown import from_python
from pywire.wire.limits import TOO_DEEP

_STRUCT = "google.protobuf.Struct"
_LIST_VALUE = "google.protobuf.ListValue"
_VALUE = "google.protobuf.Value"

JSON_TYPES = frozenset([_STRUCT, _LIST_VALUE, _VALUE])


def with_plain_values(schema: Schema, read_fields: Convert) -> Convert:
    """Extend the reader of one of the `JSON_TYPES`, so that it also takes plain data."""

    def read(data: Any, depth: int) -> Any:
        if not _is_field_dict(schema, data, depth):
            data = _to_field_dict(schema, data, depth)
        return read_fields(data, depth)

    return read


def _is_field_dict(schema: Schema, data: Any, depth: int) -> bool:
    """Return whether `data` is a message, or a dict of a message's fields at every level."""
    if depth < 0:
        raise EncodeError(TOO_DEEP)
    if not isinstance(data, Mapping):
        return isinstance(data, Message)
    for key, value in data.items():
        if key == UNKNOWN and isinstance(value, (bytes, bytearray, memoryview)):
            continue
        field = schema.by_attribute.get(key)
        if field is None or not _has_shape_of(field, value, depth - 1):
            return False
    return True


def _has_shape_of(field: Field, value: Any, depth: int) -> bool:
    """Return whether `value` has the shape that `to_dict` gives to `field`."""
    if field.message is None or (value is None and field.presence):
        return True
    elements: list[Any] | None = [value]
    if field.entry:
        elements = list(value.values()) if isinstance(value, Mapping) else None
    elif field.repeated:
        elements = as_list(value)
    schema = field.message.__schema__
    return elements is not None and all(_is_field_dict(schema, each, depth) for each in elements)


def _to_field_dict(schema: Schema, data: Any, depth: int) -> dict[str, Any]:
    """Convert plain data to a dict of the fields of a `Struct`, a `ListValue` or a `Value`."""
    is_dict = isinstance(data, Mapping)
    if schema.name == _STRUCT and not is_dict:
        raise EncodeError(f"expected a dict for {_STRUCT}, found {shown(data)}")
    if schema.name == _LIST_VALUE and not isinstance(data, (list, tuple)):
        raise EncodeError(f"expected a list for {_LIST_VALUE}, found {shown(data)}")
    try:
        value = from_python(data, max_depth=depth)
    except EncodeError as error:
        # The error's path starts with a key or an index. Put the name of the field before that.
        if error.path:
            error.path = ("fields" if is_dict else "values") + error.path
            if schema.name == _VALUE:
                error.within("struct_value" if is_dict else "list_value")
        raise
    if schema.name == _VALUE:
        return to_dict(value, max_depth=depth)
    container = value.struct_value if is_dict else value.list_value
    assert container is not None
    return to_dict(container, max_depth=depth)
