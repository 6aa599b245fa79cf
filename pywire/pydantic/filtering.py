"""Applies pydantic's options `include` and `exclude` to the ProtoJSON of a message.

The value of either option is a rule. A rule is a set of field names, or a dict that maps a field's
name to `True` (the whole field) or to a rule for the field's sub-message.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pywire.errors import SchemaError, no_such_field
from pywire.model.schema import Schema
from pywire.protojson.forms import is_special


def filtered(data: Any, schema: Schema, rule: Any, keep: bool) -> Any:
    """Return `data` with only the fields that `rule` names or, if `keep` is false, without them.

    A rule may use a field's declared name, its JSON name or its Python name.
    """
    if is_special(schema):
        raise SchemaError(f"include and exclude cannot select the fields inside a {schema.name}")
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
            raise SchemaError(f"include and exclude can select {field.name} only as a whole")
    return {key: result[key] for key in data if key in result}
