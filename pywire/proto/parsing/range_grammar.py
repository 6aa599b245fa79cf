"""The grammar of `reserved` and `extensions`, which set numbers and names aside."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from pywire.model.scalars import INT32
from pywire.proto.linking.features import EDITIONS
from pywire.proto.parsing.option_grammar import parse_option_list
from pywire.proto.parsing.parsed_file import SourceTokens
from pywire.schemas.google.descriptor import DescriptorProto, EnumDescriptorProto
from pywire.wire import MAX_FIELD_NUMBER

_MAX = -1
"""Stands for `max` at the end of a message's range, until `resolve_max` replaces it."""


def parse_reserved(source: SourceTokens, node: DescriptorProto | EnumDescriptorProto) -> None:
    """Read a `reserved` statement, which lists either names or ranges of numbers."""
    first = source.start_statement("reserved")
    range_class = node.__schema__.by_name["reserved_range"].type
    if source.at_string() or source.at_name():
        attribute, parse = "reserved_name", _parse_reserved_name
    else:
        attribute, parse = "reserved_range", partial(_parse_range, cls=range_class)
    _parse_items(source, node, attribute, parse)
    source.expect(";")
    source.add_statement(first, node, attribute)


def parse_extensions(source: SourceTokens, message: DescriptorProto) -> None:
    """Read an `extensions` statement. Its options apply to each of its ranges."""
    first = source.start_statement("extensions")
    parse = partial(_parse_range, cls=DescriptorProto.ExtensionRange)
    spans = _parse_items(source, message, "extension_range", parse)
    parse_option_list(source, spans[0])
    source.options |= {id(span): source.options.get(id(spans[0]), []) for span in spans}
    source.expect(";")
    source.add_statement(first, message, "extension_range")


def resolve_max(source: SourceTokens, message: DescriptorProto) -> None:
    """Replace `max` in the ranges of a message with the highest field number.

    That number is higher for a MessageSet, so the message's options must have been read first.
    """
    options = [(*o.parts, source.all[o.value_at]) for o in source.options.get(id(message), ())]
    is_message_set = ("message_set_wire_format", "true") in options
    spans: list[Any] = [*message.reserved_range, *message.extension_range]
    for span in spans:
        if span.end == _MAX:
            span.end = INT32.high if is_message_set else MAX_FIELD_NUMBER + 1


def _parse_items(
    source: SourceTokens, node: Any, attribute: str, parse: Callable[[SourceTokens], Any]
) -> Any:
    """Read items that are separated by commas, and return them.

    `parse` reads one item. Each item is also appended to the list `attribute` of `node`.
    """
    items = getattr(node, attribute)
    before = len(items)
    while len(items) == before or source.accept(","):
        first = source.at
        items.append(parse(source))
        source.add_statement(first, node, attribute, len(items) - 1)
    return items[before:]


def _parse_reserved_name(source: SourceTokens) -> str:
    if source.edition in EDITIONS:
        return source.name("a name without quotes, as the file has an edition")
    return source.string()


def _parse_range(source: SourceTokens, cls: type) -> Any:
    """Read `5`, `5 to 9` or `5 to max`, and return an object of the range class `cls`.

    For an enum, `end` is the last number of the range. For a message, `end` is one higher.
    """
    span, of_enum = cls(), cls is EnumDescriptorProto.EnumReservedRange
    source.mark(span, "name")
    span.start = last = source.scalar(INT32)
    if source.accept("to"):
        if source.accept("max"):
            span.end = INT32.high if of_enum else _MAX
            return span
        last = source.scalar(INT32)
    if not of_enum and last not in range(INT32.high):
        raise source.error(f"expected a field number, found {last}", source.at - 1)
    span.end = last if of_enum else last + 1
    return span
