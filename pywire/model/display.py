"""`repr` for messages. It shows only the fields that are set, and shortens long values."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Any

from pywire.errors import shown
from pywire.model.storage import UNKNOWN, held_fields

if TYPE_CHECKING:
    from pywire.model.message import Message

_MAX_ELEMENTS = 10
_MAX_CHARACTERS = 80
_MAX_LEVELS = 12
_MAX_VALUES = 300


def represent(message: Message) -> str:
    """Return the `repr` of a message: a call to its constructor, shortened if the message is large.

    If a sub-message's class has its own `__repr__`, that method is used, since it may hide a
    secret.
    """
    return _ShortRepr().message(message, (id(message),))


class _ShortRepr:
    """Builds one `repr`, and counts the values shown so that the result stays short.

    In each method, `parents` has the `id` of every enclosing message, list and dict. It limits the
    depth, and reveals a message that contains itself.
    """

    def __init__(self) -> None:
        self.values_left = _MAX_VALUES

    def value(self, value: Any, parents: tuple[int, ...]) -> str:
        self.values_left -= 1
        if isinstance(value, (str, bytes)) and len(value) > _MAX_CHARACTERS:
            unit = "bytes" if isinstance(value, bytes) else "characters"
            return f"{value[: _MAX_CHARACTERS // 2]!r}... ({len(value)} {unit})"
        if isinstance(value, int):
            return shown(value)
        is_message = getattr(type(value), "__repr__", None) is represent
        if not is_message and not isinstance(value, (list, tuple, dict)):
            return repr(value)
        if id(value) in parents or len(parents) > _MAX_LEVELS or self.values_left < 0:
            return "..."
        parents += (id(value),)
        return self.message(value, parents) if is_message else self.container(value, parents)

    def message(self, message: Any, parents: tuple[int, ...]) -> str:
        values = dict(held_fields(message))
        parts = []
        for field in message.__schema__.fields:
            value = values.get(field)
            if value is not None and (field.presence or not _is_empty(value)):
                name = field.name if field.extension else field.attribute
                parts.append(f"{name}={self.value(value, parents)}")
        if unknown := message.unknown_fields:
            parts.append(f"{UNKNOWN}={self.value(unknown, parents)}")
        return f"{type(message).__qualname__}({', '.join(parts)})"

    def container(self, items: Any, parents: tuple[int, ...]) -> str:
        is_map = isinstance(items, dict)
        parts = [self.value(item, parents) for item in islice(items, _MAX_ELEMENTS)]
        if is_map:
            pairs = zip(parts, items.values(), strict=False)
            parts = [f"{key}: {self.value(item, parents)}" for key, item in pairs]
        if len(items) > _MAX_ELEMENTS:
            parts.append(f"... {len(items) - _MAX_ELEMENTS} more")
        text = ", ".join(parts)
        return "{" + text + "}" if is_map else "[" + text + "]"


def _is_empty(value: object) -> bool:
    """Whether a value is zero or empty. The float -0.0 does not count, since writers keep it."""
    if isinstance(value, float):
        return str(value) == "0.0"
    return isinstance(value, (int, str, bytes, list, tuple, dict)) and not value
