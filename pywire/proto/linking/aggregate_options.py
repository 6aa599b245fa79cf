"""The value of an option whose type is a message: `{ ... }`, with text format inside."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from pywire.binary.writer import encode
from pywire.errors import EncodeError, ParseError
from pywire.model.fields import Field
from pywire.model.schema import full_name
from pywire.proto.linking.scopes import Scopes
from pywire.proto.parsing.tokens import Tokens, as_text_format
from pywire.proto.rules.options import option_name


def read_aggregate(
    tokens: Tokens, field: Field, scopes: Scopes, classes: Mapping[str, Any] | None
) -> tuple[Any, bool]:
    """A message of the class that has `field`, with only that set, and whether it is complete.

    With no `classes` yet, the extensions in the value are left out.
    """
    from pywire.text.reader import from_text  # Few files need it, and it is slow to import.

    if tokens.text != "{":
        raise tokens.expected(f"'{{', as the option {option_name(field)} is a message")
    start = tokens.at
    scope = full_name(field.message or field.owner)
    # With a line for each token, the line of an error tells which token is at fault.
    text = field.name + " " + "\n".join(_text_format_tokens(tokens, scope, scopes))
    skipped: list[str] = []
    may_skip = classes is None and "[" in tokens.all[start : tokens.at]
    try:
        message = from_text(
            field.owner, text, on_unknown=skipped.append if may_skip else None, registry=classes
        )
        for _, value in field.elements(getattr(message, field.attribute)) if field.message else ():
            encode(value)  # This refuses a value that lacks a required field.
    except ParseError as error:
        reason = f"{error.path or option_name(field)}: {error.reason}"
        raise tokens.error(reason, start + error.line - 1) from None
    except EncodeError as error:
        raise tokens.error(f"{option_name(field)}: {error}", start) from None
    return message, not skipped


def _text_format_tokens(tokens: Tokens, scope: str, scopes: Scopes) -> Iterator[str]:
    """Each token up to the closing brace. An extension gets its full name, as text format needs."""
    depth = 0
    while True:
        if tokens.text == "#":
            raise tokens.expected("a field or '}'; a comment starts with //")
        text = tokens.text
        if tokens.at_number() and tokens.peek() in (":", "{", "<"):
            raise tokens.expected("the name of a field")
        if tokens.at_number():
            tokens.real()  # It must be a number in a `.proto` too, which `1.5f` is not.
        else:
            tokens.take()
        yield as_text_format(text)
        depth += (text == "{") - (text == "}")
        if not depth:
            return
        if text == "[":
            yield from _extension_name_tokens(tokens, scope, scopes)


def _extension_name_tokens(tokens: Tokens, scope: str, scopes: Scopes) -> Iterator[str]:
    """The name that follows a `[`, if it is that of an extension."""
    start = end = tokens.at
    while tokens.all[end] == "." or tokens.all[end].isidentifier():
        end += 1
    name = "".join(tokens.all[start:end])
    found = scopes.by_name.get(scopes.full_name(name, scope)) if name[:1] != "." else None
    if found and found.kind == "field" and found.node.extendee and tokens.all[end] == "]":
        yield from [found.name] + [""] * (end - start - 1)
        tokens.seek(end)
