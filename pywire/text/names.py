"""The name that stands for a field in the text format."""

from __future__ import annotations

from pywire.model.fields import Field
from pywire.model.schema import Schema


def text_name(schema: Schema, field: Field) -> str:
    """Return the name under which a field of `schema` is written in the text format.

    That is the field's own name, except in two cases that use the name of the field's type:

    - A proto2 group. `group Result` declares the field `result`, which is written as `Result`
      ("group Fields").
    - An extension of a MessageSet (an old kind of message that holds only extensions), if the
      extension is declared inside its own message type.
    """
    if field.message is None:
        return field.name
    inner = field.message.__schema__
    if field.extension:
        declared_in_its_type = field.extension.rpartition(".")[0] == inner.name
        return f"[{inner.name}]" if schema.message_set and declared_in_its_type else field.name
    scope, _, short_name = inner.name.rpartition(".")
    # The name of a class that was written in Python need not include the enclosing message's name.
    nested = scope == schema.name or (not scope and inner.registry is None)
    return short_name if field.group and nested and short_name.lower() == field.name else field.name
