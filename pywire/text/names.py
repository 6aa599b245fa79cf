"""The name that stands for a field in the text format."""

from __future__ import annotations

from pywire.model.fields import Field
from pywire.model.schema import Schema


def text_name(schema: Schema, field: Field) -> str:
    """The field's own name, with two exceptions that go by the name of their type.

    One is a group, whose field is named after it in lower case ("group Fields"). The other is an
    item of a MessageSet whose extension is declared inside its own type.
    """
    if field.message is None:
        return field.name
    inner = field.message.__schema__
    if field.extension:
        declared_in_its_type = field.extension.rpartition(".")[0] == inner.name
        return f"[{inner.name}]" if schema.message_set and declared_in_its_type else field.name
    scope, _, short_name = inner.name.rpartition(".")
    # A class written by hand need not spell out its scope.
    nested = scope == schema.name or (not scope and inner.registry is None)
    return short_name if field.group and nested and short_name.lower() == field.name else field.name
