"""Changing one value in a text, and leaving its comments, spacing and line ends as they are."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.paths import Step
from pywire.model.storage import blank, held, store
from pywire.text.formatters import text_formatter
from pywire.text.names import text_name
from pywire.text.outline import WrittenField, WrittenValue, comments_in, outline
from pywire.text.reader import from_text
from pywire.text.writer import to_text
from pywire.wellknown import Types

_LINE_END = re.compile(r"\r\n|\n|\r")
_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r"[{<][ \t]*(?:#[^\r\n]*)?[\r\n]+([ \t]+)[^\s}>]")
_REST_OF_LINE = re.compile(r"[ \t]*(?:\r\n|\n|\r|\Z)")


class _Edit(NamedTuple):
    """A change to the text: `text[start:end]` is replaced by `new`."""

    start: int
    end: int
    new: str


def edit_text(
    text: str,
    cls: type[Message],
    steps: Sequence[Step],
    value: Any,
    written: str,
    registry: Types | None,
) -> str:
    """Return `text` with the value at the path `steps` set to `value`.

    `text` must be a valid `cls` in the text format. Each step that chooses an element of a list
    must do so by index, not by name. `written` is the value as the user typed it. A single scalar
    is inserted exactly as typed, so `0x10` does not become `16`.
    """
    editor = _Editor(text, value, written, registry)
    editor.set_in(WrittenValue(-1, len(text) + 1, outline(text)), cls, steps)
    for start, end, new in sorted(editor.edits, key=lambda edit: edit[:2], reverse=True):
        text = text[:start] + new + text[end:]
    return text


class _Editor:
    """Collects the edits for one assignment. The whole text counts as a message with no braces."""

    def __init__(self, text: str, value: Any, written: str, registry: Types | None) -> None:
        self.text = text
        self.value = value
        self.written = written
        self.registry = registry
        self.edits: list[_Edit] = []
        line_end, indent = _LINE_END.search(text), _FIRST_INDENT.search(text)
        self.line_end = line_end[0] if line_end else "\n"
        self.indent_step = indent[1] if indent else "  "

    def set_in(self, block: WrittenValue, cls: type[Message], steps: Sequence[Step]) -> None:
        """Record the edits that set the value at `steps` inside `block`, the text of one message.

        If the text lacks a field on the path, add that field with the rest of the path inside it.
        """
        field, key = steps[0]
        assert field
        name = text_name(cls.__schema__, field)
        if field.oneof:  # Setting one member of a oneof removes the others.
            for other in cls.__schema__.oneofs[field.oneof]:
                if other is not field:
                    for each in self._occurrences(block, cls, other):
                        self._remove(each)
        found = self._occurrences(block, cls, field)
        if key is None and (field.repeated or field.entry):
            self._set_all(block, cls, field, found)
            return
        places = [(each, value) for each in found for value in each.values]
        if field.entry:
            entries = [entry for _, entry in places if self._key_of(entry, cls, field) == key]
            if not entries:
                self._insert(block, self._new_lines(name, steps))
                return
            block, name, steps = entries[-1], "value", [Step(field.entry[1]), *steps[1:]]
            places = [(each, each.values[0]) for each in block.fields if each.name == name]
        if not places:
            self._insert(block, self._new_lines(name, steps))
            return
        holder, value = places[key if field.repeated else -1]
        if len(steps) > 1:
            self.set_in(value, field.type, steps[1:])
        else:
            self._replace(holder, value.start, value.end, self._value_lines())

    def _occurrences(
        self, block: WrittenValue, cls: type[Message], field: Field
    ) -> list[WrittenField]:
        """Return each place where `field` is written directly inside `block`."""
        names = field.name, text_name(cls.__schema__, field)
        return [each for each in block.fields if each.name in names]

    def _key_of(self, entry: WrittenValue, cls: type[Message], field: Field) -> Any:
        """Return the key of an entry of the map `field`, parsed to the key's own type."""
        keys = [self.text[each.start : each.end] for each in entry.fields if each.name == "key"]
        (key,) = held(from_text(cls, f"{field.name} {{ {''.join(keys)}\n}}"), field)
        return key

    def _set_all(
        self, block: WrittenValue, cls: type[Message], field: Field, found: list[WrittenField]
    ) -> None:
        """Replace a whole list or map. The new elements go where the first old one was."""
        for later in found[1:]:
            self._remove(later)
        if found and found[0].brackets and field.scalar and not field.entry:
            self._replace(found[0], *found[0].brackets, _LINE_END.split(self.written))
            return
        lines = self._all_elements_lines(cls, field)
        if found and lines:
            self._replace(found[0], found[0].start, found[0].end, lines)
        elif found:
            self._remove(found[0])
        elif lines:
            self._insert(block, lines)

    def _new_lines(self, name: str, steps: Sequence[Step]) -> list[str]:
        """Return the lines of a new field, with the nested messages that lead to the new value."""
        field, key = steps[0]
        assert field
        if field.entry:
            assert field.entry[0].scalar
            lines = [f"key: {text_formatter(field.entry[0].scalar, utf8=True)(key)}"]
            lines += self._new_lines("value", [Step(field.entry[1]), *steps[1:]])
        elif len(steps) == 1:
            first, *rest = self._value_lines()
            separator = " " if field.message else ": "
            return [name + separator + first, *rest]
        else:
            inner, inner_key = steps[1]
            assert inner
            if inner_key is None and (inner.repeated or inner.entry):
                lines = self._all_elements_lines(field.type, inner)
            else:
                lines = self._new_lines(text_name(field.type.__schema__, inner), steps[1:])
        return [f"{name} {{", *(self.indent_step + line for line in lines), "}"]

    def _all_elements_lines(self, cls: type[Message], field: Field) -> list[str]:
        """Return the lines of the list or map `field` of `cls`, when it holds the new value."""
        message = blank(cls)
        store(message, field, self.value)
        return self._message_lines(message)

    def _value_lines(self) -> list[str]:
        """Return the lines of the new value: a scalar as it was typed, or a message in braces."""
        if not isinstance(self.value, Message):
            return [self.written]
        lines = self._message_lines(self.value)
        return ["{", *(self.indent_step + line for line in lines), "}"] if lines else ["{}"]

    def _message_lines(self, message: Message) -> list[str]:
        """Return the lines of a message's fields, indented in the style of the edited text."""
        lines = to_text(message, utf8=True, registry=self.registry or {}).split("\n")[:-1]
        reindented = []
        for line in lines:
            content = line.lstrip(" ")
            level = (len(line) - len(content)) // 2  # `to_text` indents by two spaces.
            reindented.append(self.indent_step * level + content)
        return reindented

    def _replace(self, holder: WrittenField, start: int, end: int, lines: list[str]) -> None:
        """Replace `text[start:end]`, which lies within the field `holder`, with `lines`.

        Any comments in the replaced text are moved above the field.
        """
        indent = self._indent_at(start)
        is_inline = not self._starts_line(holder.start) and isinstance(self.value, Message)
        new = self._joined(lines, indent, is_inline)
        comments = self._comments(start, end)
        if comments and start > holder.start:
            self.edits.append(_Edit(holder.start, holder.start, comments))
            comments = ""
        self.edits.append(_Edit(start, end, comments + new))

    def _remove(self, field: WrittenField) -> None:
        """Remove a field, and its line if nothing else is on it. Keep the field's comments."""
        start, end = field.start, field.end
        comments = self._comments(start, end)
        rest = _REST_OF_LINE.match(self.text, end)
        if rest and self._starts_line(start):
            start, end = self._line_start(start), rest.end()
            if comments:
                comments = self._indent_at(field.start) + comments.rstrip(" \t")
        self.edits.append(_Edit(start, end, comments))

    def _insert(self, block: WrittenValue, lines: list[str]) -> None:
        """Add a field at the end of a message, indented as the fields before it are."""
        closer, is_top = block.end - 1, block.start < 0
        if not (is_top or self._starts_line(closer)):  # The closing brace follows other text.
            before = "" if self.text[closer - 1].isspace() else " "
            self.edits.append(_Edit(closer, closer, f"{before}{self._joined(lines, '', True)} "))
            return
        starts = [each.start for each in block.fields if self._starts_line(each.start)]
        if starts:
            indent = self._indent_at(starts[-1])
        else:
            indent = "" if is_top else self._indent_at(closer) + self.indent_step
        new = indent + self._joined(lines, indent, False) + self.line_end
        if self._starts_line(closer):
            position = self._line_start(closer)
        else:  # The last line of the text has no line end.
            position, new = closer, self.line_end + new
        self.edits.append(_Edit(position, position, new))

    def _joined(self, lines: list[str], indent: str, is_inline: bool) -> str:
        if is_inline:
            return " ".join(line.lstrip(" \t") for line in lines)
        return (self.line_end + indent).join(lines)

    def _comments(self, start: int, end: int) -> str:
        """Return the comments in `text[start:end]`, each followed by a line end and indentation."""
        line_end = self.line_end + self._indent_at(start)
        return "".join(comment + line_end for comment in comments_in(self.text[start:end]))

    def _line_start(self, position: int) -> int:
        return max(self.text.rfind("\n", 0, position), self.text.rfind("\r", 0, position)) + 1

    def _starts_line(self, position: int) -> bool:
        """Return whether only spaces and tabs come before `position` on its line."""
        return not self.text[self._line_start(position) : position].strip(" \t")

    def _indent_at(self, position: int) -> str:
        indent = _INDENT.match(self.text, self._line_start(position))
        return indent[0] if indent else ""
