"""Parses the value of a single field, such as the `"Tanh"` in `pywire set FILE 'op="Tanh"'`."""

from __future__ import annotations

import re
from typing import Any

from pywire.errors import Advice, ParseError, shown
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.paths import Step
from pywire.model.storage import held
from pywire.text.outline import outline
from pywire.text.reader import from_text
from pywire.text.tokens import STRING_STARTS
from pywire.wellknown import Types
from pywire.wire import WireType

# The inside of a message is empty, or starts with a comment, an extension or a field's name.
_START_OF_FIELDS = re.compile(r"\s*(?:\Z|#|\[|\w+\s*[:{<])")


def value_from_text(
    cls: type[Message], step: Step, text: str, registry: Types | None
) -> tuple[Any, str]:
    """Parse `text` as a value for the field of `cls` that `step` names.

    Return the value, and its text without the spaces and comments around it. If `step` names a
    whole list or map, `text` must be a list in square brackets. Braces around a message may be
    left out; they are then added to the returned text.
    """
    field, key = step
    assert field
    is_whole = key is None and bool(field.repeated or field.entry)
    if field.message and not is_whole and not text.lstrip().startswith(("{", "<")):
        if not _START_OF_FIELDS.match(text):
            reason = f"expected the fields of a message, found {shown(text)}"
            if fields := field.message.__schema__.fields:
                reason += f"; to set one field, add its name to the path, as in .{fields[0].name}="
            raise ParseError(reason)
        text = f"{{{text}\n}}"
    is_map_value = bool(field.entry and not is_whole)
    name = "value" if is_map_value else field.name
    line = f"{name}: {text}\n"
    try:
        source = f"{field.name} {{ {line}}}" if is_map_value else line
        value = held(from_text(cls, source, registry=registry), field)
    except ParseError as error:
        raise _value_error(error.reason, field, text, is_whole) from None
    written, *others = outline(line)
    # Text such as `1 other: 2` parses too, but is more than a value.
    if others or line[written.end :].lstrip().startswith("}"):
        raise ParseError(f"expected one value, found {shown(text)}")
    if bool(written.brackets) != is_whole:
        wanted = "a list in square brackets" if is_whole else "one value"
        raise ParseError(f"expected {wanted}, found {shown(text)}")
    start, end = written.brackets or (written.values[0].start, written.values[0].end)
    if key is not None:
        (value,) = value.values() if field.entry else value
    return value, line[start:end]


def _value_error(reason: str, field: Field, text: str, is_whole: bool) -> ParseError:
    """Return the error for a bad value, with advice if the value is a string with no quotes."""
    error = ParseError(reason)
    is_string = field.scalar and field.scalar.wire_type is WireType.LEN
    if is_string and not is_whole and not text.lstrip().startswith(STRING_STARTS):
        error.advise(Advice("""a shell removes quotes, so write 'PATH="text"'"""))
    return error
