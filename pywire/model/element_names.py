"""The name by which `diff` and paths know an element of a list, as in `node["dense/Relu"]`."""

from __future__ import annotations

from pywire.model.message import Message

NAME_PATHS = (("name",), ("graph_op_name",), ("signature", "name"))
"""Where an element can have its name, as the attributes that lead there. The first one counts."""


def element_name(element: Message) -> str:
    """The name of an element, or "" if it has none."""
    for attributes in NAME_PATHS:
        value: object = element
        for attribute in attributes:
            is_field = isinstance(value, Message) and attribute in value.__schema__.by_attribute
            value = getattr(value, attribute) if is_field else None
        if value and isinstance(value, str):
            return value
    return ""
