"""Indexes all declarations by full name, and finds the declaration that a name refers to."""

from __future__ import annotations

from collections.abc import Container

from pywire.errors import shown, suggestion
from pywire.model.scalars import SCALARS
from pywire.proto.linking.import_order import ImportGraph
from pywire.proto.linking.symbols import FieldSymbol, Symbol, qualified, symbols_of
from pywire.proto.loading.bundled_files import BUNDLED_EXTENSIONS
from pywire.proto.parsing.parsed_file import File
from pywire.schemas.google.descriptor import SymbolVisibility

_TYPES = ("message", "enum")
_SCOPES = (*_TYPES, "package", "service")


class NotFound(Exception):
    """A name refers to nothing, or to the wrong thing. The caller adds the name's position."""


class Scopes:
    """The declarations of a set of files. The constructor raises if a name is declared twice.

    In the `find_` methods, `user` is the declaration in which the name is written. A name can refer
    only to declarations in the file of `user`, or in files that this file imports.
    """

    def __init__(self, graph: ImportGraph) -> None:
        self.symbols: list[Symbol] = []
        """All declarations, parents first. `by_name` lacks the files and the extension ranges."""
        self.by_name: dict[str, Symbol] = {}
        # Each of these ints is a set of files, with a bit for each file. That keeps a long chain
        # of public imports cheap.
        self._declared_in: dict[str, int] = {}
        self._visible: dict[File, int] = {}
        self._visible_to_options: dict[File, int] = {}
        exported: dict[File, int] = {}  # Importing a file also shows that file's public imports.
        for index, (file, imports) in enumerate(graph.items()):
            bit = 1 << index
            exported[file] = self._visible[file] = self._visible_to_options[file] = bit
            for position, imported in enumerate(imports):
                self._visible_to_options[file] |= exported[imported]
                if position < len(file.descriptor.dependency):
                    self._visible[file] |= exported[imported]
            for position in file.descriptor.public_dependency:
                exported[file] |= exported[imports[position]]
            for symbol in symbols_of(file):
                self.symbols.append(symbol)
                if symbol.kind not in ("file", "extension range"):
                    self._add(symbol, bit)

    def find_type(self, name: str, user: Symbol) -> Symbol:
        """Return the message or enum that `name` refers to as the type of the field `user`."""
        found = self._find("type", name, user.name, self._visible[user.file], _TYPES)
        if found.kind not in _TYPES:
            raise NotFound(f"expected a type, found the {found.kind} {found.name}")
        return _if_exported(found, user)

    def find_message(self, name: str, user: Symbol) -> Symbol:
        """Return the message that `name` refers to in the method or extension `user`."""
        found = self._find("type", name, user.name, self._visible[user.file])
        if found.kind != "message" or found.is_map_entry:
            kind = "map entry" if found.is_map_entry else found.kind
            raise NotFound(f"expected a message, found the {kind} {found.name}")
        return _if_exported(found, user)

    def find_option(self, name: str, user: Symbol) -> FieldSymbol:
        """Return the field or extension that `(name)` refers to in an option of `user`."""
        written_in = qualified(user.name, "option") if user.kind == "file" else user.name
        found = self._find("option", name, written_in, self._visible_to_options[user.file])
        if not isinstance(found, FieldSymbol):
            raise NotFound(f"expected an option, found the {found.kind} {found.name}")
        return found

    def full_name(
        self, name: str, written_in: str, files: int = -1, kinds: Container[str] = ()
    ) -> str:
        """Return the full name that `name` means in the declaration `written_in`.

        The first part of `name` is looked for in each enclosing scope, from the inside out. For
        `Item.Kind` in the field `shop.Order.kind`, that is `shop.Order.Item` and then `shop.Item`.
        The first match decides, even if it has no `Kind`, so the result may not exist.

        `files` is the bit mask of the files to search, by default all. If `kinds` is given and
        `name` has no dot, declarations of other kinds are skipped.
        """
        if name.startswith("."):
            return name[1:]
        first, dot, _ = name.partition(".")
        wanted = _SCOPES if dot else kinds
        scope = written_in
        while scope := scope.rpartition(".")[0]:
            candidate = f"{scope}.{first}"
            visible = self._declared_in.get(candidate, 0) & files
            if visible and (not wanted or self.by_name[candidate].kind in wanted):
                return f"{scope}.{name}"
        return name

    def _add(self, symbol: Symbol, file_bit: int) -> None:
        first = self.by_name.setdefault(symbol.name, symbol)
        if first is symbol or first.kind == symbol.kind == "package":
            self._declared_in[symbol.name] = self._declared_in.get(symbol.name, 0) | file_bit
            return
        if first.file is symbol.file:
            first, symbol = sorted((first, symbol), key=lambda s: s.file.place(s.node, "name"))
        kind = "map entry" if first.is_map_entry else first.kind
        reason = f"the name is already taken by the {kind} {first.short_name}"
        if first.file is not symbol.file:
            reason += f" in {shown(first.file.path)}"
        if symbol.kind == "enum member" and first.parent is not symbol.parent:
            both = f"{first.parent.short_name} and {symbol.parent.short_name}"
            reason += "; the members of an enum share the scope around it"
            if first.kind == symbol.kind:
                reason += f", so {both} cannot both have it"
        raise symbol.error(reason)

    def _find(
        self, what: str, name: str, written_in: str, files: int, kinds: Container[str] = ()
    ) -> Symbol:
        """Return the declaration that `name` means, or raise `NotFound` with the likely cause."""
        full_name = self.full_name(name, written_in, files, kinds)
        if self._declared_in.get(full_name, 0) & files:
            return self.by_name[full_name]
        reason = f"there is no {what} {shown(name)}"
        anywhere = self.by_name.get(self.full_name(name, written_in, kinds=kinds))
        where = anywhere.file.path if anywhere else BUNDLED_EXTENSIONS.get(name.lstrip("."))
        if where:
            raise NotFound(f"{reason} here; it is in {shown(where)}, which is not imported")
        if full_name != name.lstrip("."):
            hint = "a leading dot starts the search at the outermost scope"
            raise NotFound(f"{reason}: here it would mean {shown(full_name)}; {hint}")
        raise NotFound(reason + suggestion(name, self._names_like(what, name)))

    def _names_like(self, what: str, name: str) -> list[str]:
        """Return the names from which to suggest a correction for the option or type `name`."""
        symbols = self.by_name.values()
        if what == "option":
            return [s.name for s in symbols if s.kind == "field" and s.node.extendee]
        types = [s.name if "." in name else s.short_name for s in symbols if s.kind in _TYPES]
        return [*types, *SCALARS]


def _if_exported(found: Symbol, user: Symbol) -> Symbol:
    """Return the type `found`, or raise `NotFound` if the type is private to another file."""
    # protoc leaves this feature out of a descriptor set, so only parsed files can be checked.
    if found.file is user.file or not found.file.source:
        return found
    default = found.features["default_symbol_visibility"]
    top_level = found.parent.kind == "file"
    exported = default == "EXPORT_ALL" or (default == "EXPORT_TOP_LEVEL" and top_level)
    if found.node.visibility:
        exported = found.node.visibility is SymbolVisibility.VISIBILITY_EXPORT
    if not exported:
        raise NotFound(f"{found.name} is local to {shown(found.file.path)}; mark it with export")
    return found
