"""Writes the options of a declaration as the `name = value` texts of a `.proto`."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import indent
from typing import Any, NamedTuple

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import SchemaError, printable
from pywire.model.fields import Field, camel_case
from pywire.model.registry import Registry
from pywire.model.scalars import UNVALIDATED_STRING
from pywire.model.schema import full_name
from pywire.proto.export.as_proto.names import NameShortener
from pywire.proto.export.outline import PlacedNode
from pywire.proto.linking.symbols import qualified
from pywire.schemas.google import FeatureSet, FieldDescriptorProto
from pywire.text.formatters import text_formatter
from pywire.text.literals import escape, unescape
from pywire.text.writer import to_text
from pywire.wire import read_tag

_Type = FieldDescriptorProto.Type

quoted = text_formatter(UNVALIDATED_STRING, utf8=True)


class Setting(NamedTuple):
    """One option as the text `name = value`, which may have several lines.

    `path` is the option's place in the file's descriptor, as field numbers and list indices. The
    option's comments are looked up by that path.
    """

    text: str
    path: tuple[int, ...] = ()


def settings(part: PlacedNode, names: NameShortener, registry: Registry) -> Iterator[Setting]:
    """Yield the options of a declaration. `registry` has the classes that read custom options."""
    if isinstance(part.descriptor, FieldDescriptorProto):
        yield from map(Setting, _field_settings(part.descriptor))
    if options := getattr(part.descriptor, "options", None):
        options = decode(registry.get(full_name(type(options)), type(options)), encode(options))
        written_in = part.name if part.path else qualified(part.name, "option")
        yield from _settings(options, "", part.path_to("options"), written_in, names)


def _field_settings(field: FieldDescriptorProto) -> Iterator[str]:
    """Yield `default` and `json_name`, which look like options but are stored in the field."""
    if (default := field.default_value) is not None:
        if field.type is _Type.TYPE_STRING:
            default = quoted(default)
        elif field.type is _Type.TYPE_BYTES:
            default = f'"{escape(unescape(default))}"'
        yield f"default = {printable(default)}"
    if field.json_name not in (None, camel_case(field.name or "")):
        yield f"json_name = {quoted(field.json_name)}"


def _settings(
    options: Any, prefix: str, path: tuple[int, ...], written_in: str, names: NameShortener
) -> Iterator[Setting]:
    """Yield a setting for each value in the message `options`, with `prefix` before each name.

    Features are set one by one, as in `features.enum_type = OPEN`. Other messages go in braces.
    """
    if unknown := options.unknown_fields:
        number = read_tag(unknown, 0, len(unknown))[0]
        reason = f"no file of the schema declares the option {number} of {full_name(type(options))}"
        raise SchemaError(f"{written_in}: {reason}")
    for field in options.__schema__.by_number.values():
        name = prefix + field.name
        if field.extension:
            name = f"{prefix}({names.shorten(field.extension, written_in)})"
        for index, value in field.elements(getattr(options, field.attribute)):
            place = (*path, field.number) if index is None else (*path, field.number, index)
            is_features = field.message and full_name(field.message) == full_name(FeatureSet)
            if field.message and (is_features or prefix) and not field.repeated:
                yield from _settings(value, f"{name}.", place, written_in, names)
            else:
                yield Setting(f"{name} = {_value(field, value)}", place)


def _value(field: Field, value: Any) -> str:
    if field.scalar:
        return text_formatter(field.scalar, utf8=True)(value)
    text = to_text(value, utf8=True)
    if text.count("\n") > 1:
        return f"{{\n{indent(text, '  ')}}}"
    return f"{{ {text.strip()} }}" if text else "{}"
