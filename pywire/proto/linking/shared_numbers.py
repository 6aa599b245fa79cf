"""Detects custom options that would be misread because they have the same field number.

protoc lets two files each declare an option with the same number. But a descriptor stores an
option's value under the number alone. An options class, such as `FieldOptions`, has a field only
for the option that was loaded first, so it would read the second option as the first.
"""

from __future__ import annotations

from pywire.binary.writer import encode
from pywire.errors import SchemaError
from pywire.proto.linking.option_values import options_class
from pywire.proto.linking.scopes import NotFound, Scopes
from pywire.proto.linking.symbols import FieldSymbol, Symbol
from pywire.wire import iter_fields


class SharedNumbers:
    """Finds the declarations whose options cannot be read correctly."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._by_number: dict[tuple[str, int], list[Symbol]] = {}
        for symbol in scopes.symbols:
            if isinstance(symbol, FieldSymbol) and symbol.extendee:
                key = symbol.extendee.name, symbol.node.number
                self._by_number.setdefault(key, []).append(symbol)

    def check(self, declaration: Symbol) -> None:
        """Raise `SchemaError` if an option of `declaration` could be read as another option."""
        if declaration.node.options is None:
            return
        owner = options_class(declaration.node).__schema__.name
        for field in iter_fields(encode(declaration.node.options, partial=True)):
            options = self._by_number.get((owner, field.number), [])
            for later in options[1:]:
                if self._may_set(declaration, later):
                    reason = (
                        f"cannot read the options of {declaration.name}, because {options[0].name} "
                        f"and {later.name} both have the number {field.number}; renumber one"
                    )
                    raise SchemaError(reason, declaration.file.path)

    def _may_set(self, declaration: Symbol, option: Symbol) -> bool:
        """Whether `declaration` may be setting the custom option `option`.

        The text of a `.proto` names the options that are set. A descriptor has only their numbers,
        so any option that is visible from the declaration's file may be meant.
        """
        source = declaration.file.source
        names = [f".{option.name}"]
        if source:
            written = [each.parts[0] for each in source.options[id(declaration.node)]]
            names = [name[1:-1] for name in written if name.startswith("(")]
        try:
            return any(self._scopes.find_option(name, declaration) is option for name in names)
        except NotFound:
            return False
