"""The rules for names: each is an identifier, and from edition 2024 each has a fixed case style."""

from __future__ import annotations

import re

from pywire.errors import shown
from pywire.proto.linking.symbols import Symbol

# A letter must follow each underscore, so that the name survives a change of case style.
_TITLE = "TitleCase", r"[A-Z][A-Za-z0-9]*"
_LOWER = "lower_snake_case", r"[a-z][a-z0-9]*(_[a-z][a-z0-9]*)*"
_UPPER = "UPPER_SNAKE_CASE", r"[A-Z][A-Z0-9]*(_[A-Z][A-Z0-9]*)*"
_STYLES = {"package": _LOWER, "field": _LOWER, "oneof": _LOWER, "enum member": _UPPER}

_ACCESSOR = re.compile(r"(?:has|get|set|clear)_(.+)")
_HOW_TO_ALLOW = "features.enforce_naming_style = STYLE_LEGACY allows any name"


def check_name(symbol: Symbol) -> None:
    """Raise `SchemaError` if a declaration's own name is not allowed."""
    if symbol.kind in ("file", "extension range"):
        return
    name = symbol.short_name if symbol.kind == "package" else symbol.node.name or ""
    if not (name.isascii() and name.isidentifier()):
        reason = f"expected an identifier for the name of a {symbol.kind}, found {shown(name)}"
        raise symbol.file.error(reason, symbol.node)
    if _style_of(symbol) != "STYLE_LEGACY" and not symbol.is_map_entry:
        style, pattern = _STYLES.get(symbol.kind, _TITLE)
        if not re.fullmatch(pattern, name):
            raise symbol.error(f"expected a name in {style}; {_HOW_TO_ALLOW}")


def check_accessor_names(message: Symbol) -> None:
    """Raise `SchemaError` if generated code would use a field's name for something else.

    This rule starts in edition 2026, and applies to oneofs too. For example, a message with the
    field `x` cannot have `has_x` or `x_value`, and no field may be named `descriptor`.
    """
    parts = [child for child in message.children if child.kind in ("field", "oneof")]
    names = {part.short_name for part in parts}
    for part in parts:
        if _style_of(part) == "STYLE2026":
            name, accessor = part.short_name, _ACCESSOR.fullmatch(part.short_name)
            clashes_by_prefix = accessor is not None and accessor[1] in names
            clashes_by_suffix = name.endswith("_value") and name.removesuffix("_value") in names
            if name == "descriptor" or clashes_by_prefix or clashes_by_suffix:
                reason = "generated code would use this name for something else"
                raise part.error(f"{reason}; {_HOW_TO_ALLOW}")


def _style_of(symbol: Symbol) -> str:
    # protoc leaves this feature out of a descriptor set, so only parsed files can be checked.
    return symbol.features["enforce_naming_style"] if symbol.file.source else "STYLE_LEGACY"
