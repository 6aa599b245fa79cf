"""Changing one value in JSON, and leaving the rest of the text as it is."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.path_access import values_at
from pywire.model.paths import Step
from pywire.model.storage import blank, held, store
from pywire.protojson.document import after_punctuation
from pywire.protojson.formatters import formatter, key_formatter, quote_utf8
from pywire.protojson.forms import is_special
from pywire.protojson.writer import to_json
from pywire.wellknown import Types

_SNAKE_CASE_KEY = re.compile(r'"[a-z]+_\w+"\s*:')
_read_value = json.JSONDecoder(strict=False, parse_int=str, parse_float=str).raw_decode


class _Item(NamedTuple):
    """The position of a member of an object, or of an element of an array (whose `key` is "")."""

    key: str
    start: int
    value_start: int
    end: int


def edit_json(text: str, changed: Message, steps: Sequence[Step], registry: Types | None) -> str:
    """Return `text` with the value that the message `changed` now has at the path `steps`.

    `text` must be the message's JSON from before the change. Each step that chooses an element of
    a list must do so by its index. The new value is written on one line.
    """
    start = len(text) - len(text.lstrip())
    return _Editor(text, registry).in_message(start, len(text.rstrip()), changed, steps)


class _Editor:
    """Follows a path into the JSON text. Each `in_` method returns the whole edited text."""

    def __init__(self, text: str, registry: Types | None) -> None:
        self.text = text
        self.registry = registry
        # A new key is in snake case if the text already has such a key, and else in camel case.
        self.proto_names = bool(_SNAKE_CASE_KEY.search(text))

    def in_message(self, start: int, end: int, message: Message, steps: Sequence[Step]) -> str:
        """Set the value at `steps` inside `text[start:end]`, which is the JSON of `message`."""
        schema = message.__schema__
        if not steps or is_special(schema) or self.text[start] != "{":
            return self._replaced(start, end, self._message_json(message))
        field, key = steps[0]
        assert field
        members = self._items(start)
        own = [each for each in members if schema.by_json_key.get(each.key) is field]
        if own and key is not None and not self._is_null(own[-1]):
            return self._in_container(own[-1], message, steps)
        if own and key is None and not (field.repeated or field.entry):
            return self._in_element(own[-1], field, held(message, field), steps[1:])
        value = self._field_json(message, field)
        if own:
            return self._replaced(own[-1].value_start, own[-1].end, value)
        new = f"{quote_utf8(field.name if self.proto_names else field.json_name)}: {value}"
        if field.oneof:  # The new member takes the place of any other member of its oneof.
            for each in members:
                other = schema.by_json_key.get(each.key)
                if other and other.oneof == field.oneof and not self._is_null(each):
                    return self._replaced(each.start, each.end, new)
        return self._with_member(start, members, new)

    def _in_container(self, container: _Item, message: Message, steps: Sequence[Step]) -> str:
        """Set the value at `steps` inside the list or the map that the first step names."""
        field, key = steps[0]
        assert field
        items, (value,) = self._items(container.value_start), values_at(message, steps[:1])
        if not field.entry:
            return self._in_element(items[key], field, value, steps[1:])
        assert field.entry[0].scalar
        quoted_key = key_formatter(field.entry[0].scalar, quote_utf8)(key)
        for item in items:
            if item.key == json.loads(quoted_key):
                return self._in_element(item, field, value, steps[1:])
        new = f"{quoted_key}: {self._element_json(field, value, False)}"
        return self._with_member(container.value_start, items, new)

    def _in_element(self, item: _Item, field: Field, value: Any, steps: Sequence[Step]) -> str:
        """Set the value at `steps` inside one value of `field`, which is written at `item`."""
        if field.message:
            return self.in_message(item.value_start, item.end, value, steps)
        # An enum that was written as a number, not as a string or null, stays a number.
        was_number = self.text[item.value_start] not in '"n'
        new = self._element_json(field, value, was_number)
        return self._replaced(item.value_start, item.end, new)

    def _items(self, opening: int) -> list[_Item]:
        """Return the items of the object or the array whose bracket is at `opening`."""
        text, items = self.text, []
        position = after_punctuation(text, opening + 1)
        while text[position] not in "}]":
            start, key = position, ""
            if text[opening] == "{":
                key, position = _read_value(text, position)
                position = after_punctuation(text, position)
            items.append(_Item(key, start, position, _read_value(text, position)[1]))
            position = after_punctuation(text, items[-1].end)
        return items

    def _with_member(self, opening: int, members: list[_Item], new: str) -> str:
        """Add a member at the end of an object, with the spacing of the member before it."""
        if not members:
            return self._replaced(opening + 1, opening + 1, new)
        before = self.text[opening : members[-1].start]
        spacing = before[len(before.rstrip()) :] or " "
        return self._replaced(members[-1].end, members[-1].end, f",{spacing}{new}")

    def _field_json(self, message: Message, field: Field) -> str:
        """Return the JSON for the whole value of `field`, without its key."""
        value = held(message, field)
        if not (field.repeated or field.entry):
            return self._element_json(field, value, False)
        if not value:
            return "{}" if field.entry else "[]"
        holder = blank(type(message))
        store(holder, field, value)
        # Write a message that has only this field, and cut off the `{"key": ` and the `}`.
        text = self._message_json(holder)
        _, key_end = _read_value(text, 1)
        return text[after_punctuation(text, key_end) : -1]

    def _element_json(self, field: Field, value: Any, enum_number: bool) -> str:
        if field.scalar:
            return formatter(field.scalar, enum_number, quote_utf8)(value)
        return self._message_json(value)

    def _message_json(self, message: Message) -> str:
        names, registry = self.proto_names, self.registry
        return to_json(message, utf8=True, proto_names=names, drop_unknown=False, registry=registry)

    def _is_null(self, item: _Item) -> bool:
        return self.text.startswith("null", item.value_start)

    def _replaced(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]
