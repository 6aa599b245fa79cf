"""pydantic's `include` and `exclude`, applied to the ProtoJSON of a message.

Each is a set of names, or a dict from a name to `True` or to the same kind of rule for its value.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pywire.errors import SchemaError, no_such_field
from pywire.model.schema import Schema
from pywire.protojson.forms import is_special


def filtered(data: Any, schema: Schema, rule: Any, keep: bool) -> Any:
    """`data` with only the fields that `rule` names or, if `keep` is false, without those fields.

    A field may be named by any of its spellings. Rules can lead into singular sub-messages.
    """
    if is_special(schema):
        raise SchemaError(f"include and exclude cannot lead into a {schema.name}")
    rules = rule if isinstance(rule, Mapping) else dict.fromkeys(rule, True)
    result = {} if keep else dict(data)
    for name, inner_rule in rules.items():
        field = schema.by_json_key.get(name) or schema.by_attribute.get(name)
        if field is None:
            raise SchemaError(no_such_field(schema.name, name, schema.by_json_key))
        key = field.json_name
        if key not in data or inner_rule is False:
            continue
        if inner_rule is True or inner_rule is ...:
            if keep:
                result[key] = data[key]
            else:
                result.pop(key, None)
        elif field.message and field.presence:
            result[key] = filtered(data[key], field.message.__schema__, inner_rule, keep)
        else:
            raise SchemaError(f"include and exclude must name {field.name} as a whole")
    return {key: result[key] for key in data if key in result}
