"""Finds the name of a message in a list, so that a path can say `node["dense/Relu"]`."""

from __future__ import annotations

from pywire.model.message import Message

NAME_PATHS = (("name",), ("graph_op_name",), ("signature", "name"))
"""An element's name is `element.name`, `element.graph_op_name` or `element.signature.name`.

They are tried in this order, and the first string that is not empty is used.
"""


def element_name(element: Message) -> str:
    """Return the name of an element, or "" if it has no name."""
    for attributes in NAME_PATHS:
        value: object = element
        for attribute in attributes:
            is_field = isinstance(value, Message) and attribute in value.__schema__.by_attribute
            value = getattr(value, attribute) if is_field else None
        if value and isinstance(value, str):
            return value
    return ""
