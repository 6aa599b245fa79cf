"""`repr` for messages: only what is set, with long values shortened."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Any

from pywire.errors import shown
from pywire.model.storage import UNKNOWN, stored

if TYPE_CHECKING:
    from pywire.model.message import Message

_ELEMENTS = 10
_CHARACTERS = 80
_LEVELS = 12
_VALUES = 300


def represent(message: Message) -> str:
    """`Message.__repr__`: a call that rebuilds a small message, and a sketch of a large one.

    A sub-message whose class has its own `__repr__` is shown by that, since it may hide a secret.
    """
    return _Sketch().message(message, (id(message),))


class _Sketch:
    """Counts the values shown, so that the result stays short whatever the message's shape."""

    def __init__(self) -> None:
        self.budget = _VALUES

    def value(self, value: Any, parents: tuple[int, ...]) -> str:
        self.budget -= 1
        if isinstance(value, (str, bytes)) and len(value) > _CHARACTERS:
            unit = "bytes" if isinstance(value, bytes) else "characters"
            return f"{value[: _CHARACTERS // 2]!r}... ({len(value)} {unit})"
        if isinstance(value, int):
            return shown(value)
        is_message = getattr(type(value), "__repr__", None) is represent
        if not is_message and not isinstance(value, (list, tuple, dict)):
            return repr(value)
        if id(value) in parents or len(parents) > _LEVELS or self.budget < 0:
            return "..."
        parents += (id(value),)
        return self.message(value, parents) if is_message else self.container(value, parents)

    def message(self, message: Any, parents: tuple[int, ...]) -> str:
        values = stored(message)
        parts = []
        for field in message.__schema__.fields:
            value = values.get(field.attribute)
            if value is not None and (field.presence or not _is_empty(value)):
                name = field.name if field.extension else field.attribute
                parts.append(f"{name}={self.value(value, parents)}")
        if unknown := message.unknown_fields:
            parts.append(f"{UNKNOWN}={self.value(unknown, parents)}")
        return f"{type(message).__qualname__}({', '.join(parts)})"

    def container(self, items: Any, parents: tuple[int, ...]) -> str:
        is_map = isinstance(items, dict)
        parts = [self.value(item, parents) for item in islice(items, _ELEMENTS)]
        if is_map:
            pairs = zip(parts, items.values(), strict=False)
            parts = [f"{key}: {self.value(item, parents)}" for key, item in pairs]
        if len(items) > _ELEMENTS:
            parts.append(f"... {len(items) - _ELEMENTS} more")
        return ("{%s}" if is_map else "[%s]") % ", ".join(parts)


def _is_empty(value: object) -> bool:
    if isinstance(value, float):
        return str(value) == "0.0"
    return isinstance(value, (int, str, bytes, list, tuple, dict)) and not value
