"""How a name may be spelt: as any identifier or, from edition 2024, in the style of its kind."""

from __future__ import annotations

import re

from pywire.errors import shown
from pywire.proto.symbols import Symbol

# A letter must follow each underscore, so that the name survives a change of case style.
_TITLE = "TitleCase", r"[A-Z][A-Za-z0-9]*"
_LOWER = "lower_snake_case", r"[a-z][a-z0-9]*(_[a-z][a-z0-9]*)*"
_UPPER = "UPPER_SNAKE_CASE", r"[A-Z][A-Z0-9]*(_[A-Z][A-Z0-9]*)*"
_STYLES = {"package": _LOWER, "field": _LOWER, "oneof": _LOWER, "enum member": _UPPER}


def check_name(symbol: Symbol) -> None:
    """Raise `SchemaError` if a declaration's own name is not allowed."""
    node = symbol.node
    if not (node.name.isascii() and node.name.isidentifier()):
        reason = f"expected an identifier for the name of a {node.kind}, found {shown(node.name)}"
        raise symbol.file.error(reason, node.at)
    if symbol.features["enforce_naming_style"] == "STYLE2024" and node.kind != "map entry":
        style, pattern = _STYLES.get(node.kind, _TITLE)
        if not re.fullmatch(pattern, node.name):
            way_out = "features.enforce_naming_style = STYLE_LEGACY allows any"
            raise symbol.error(f"edition 2024 expects a name in {style}; {way_out}")
