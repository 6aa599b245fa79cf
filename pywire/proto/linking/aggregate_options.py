"""Reads an option whose value is a message, written in the text format: `(range) = { min: 0 }`.

protoc calls such a value an aggregate.
"""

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
    """Read `{ ... }` as the value of `field`. Return a message, and whether it is complete.

    The result is not the value itself. It is an instance of `field.owner`, the class that declares
    `field`, with only that field set. If `classes` is `None`, the classes are not loaded yet.
    Extensions inside the braces are then left out, which makes the message incomplete.
    """
    from pywire.text.reader import from_text  # Few files need it, and it is slow to import.

    if tokens.text != "{":
        raise tokens.expected(f"'{{', as the option {option_name(field)} is a message")
    start = tokens.at
    scope = full_name(field.message or field.owner)
    # Each token gets a line of its own, so the line of an error tells which token is at fault.
    text = field.name + " " + "\n".join(_text_format_tokens(tokens, scope, scopes))
    skipped: list[str] = []
    may_skip = classes is None and "[" in tokens.all[start : tokens.at]
    try:
        message = from_text(
            field.owner, text, on_unknown=skipped.append if may_skip else None, registry=classes
        )
        if field.message:
            for _, value in field.elements(getattr(message, field.attribute)):
                encode(value)  # This refuses a value that lacks a required field.
    except ParseError as error:
        reason = f"{error.path or option_name(field)}: {error.reason}"
        raise tokens.error(reason, start + error.line - 1) from None
    except EncodeError as error:
        raise tokens.error(f"{option_name(field)}: {error}", start) from None
    return message, not skipped


def _text_format_tokens(tokens: Tokens, scope: str, scopes: Scopes) -> Iterator[str]:
    """Read the tokens up to the closing brace, and yield each as the text format needs it."""
    depth = 0
    while True:
        if tokens.text == "#":
            raise tokens.expected("a field or '}'; a comment starts with //")
        text = tokens.text
        if tokens.at_number() and tokens.peek() in (":", "{", "<"):
            raise tokens.expected("the name of a field")
        if tokens.at_number():
            tokens.real()  # This refuses `1.5f`, which only the text format allows.
        else:
            tokens.take()
        yield as_text_format(text)
        depth += {"{": 1, "}": -1}.get(text, 0)
        if not depth:
            return
        if text == "[":
            yield from _extension_name_tokens(tokens, scope, scopes)


def _extension_name_tokens(tokens: Tokens, scope: str, scopes: Scopes) -> Iterator[str]:
    """If the tokens after a `[` name an extension, read them and yield the extension's full name.

    The text format needs the full name, but a `.proto` may use a shorter one. Empty tokens follow
    the name, so that the number of tokens stays the same.
    """
    start = end = tokens.at
    while tokens.all[end] == "." or tokens.all[end].isidentifier():
        end += 1
    name = "".join(tokens.all[start:end])
    if name.startswith("."):
        return
    found = scopes.by_name.get(scopes.full_name(name, scope))
    if found and found.kind == "field" and found.node.extendee and tokens.all[end] == "]":
        yield from [found.name] + [""] * (end - start - 1)
        tokens.seek(end)
