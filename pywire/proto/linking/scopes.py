"""Every declaration by its full name, and the scoping rules by which a name finds one."""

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
    """A name that does not mean what it must. The caller knows where the name stands."""


class Scopes:
    """The declarations of a set of files."""

    def __init__(self, graph: ImportGraph) -> None:
        self.symbols: list[Symbol] = []
        """All of them, those with no name of their own too. Each is after its parent."""
        self.by_name: dict[str, Symbol] = {}
        # A set of files is a bit mask, which keeps a long chain of public imports cheap.
        self._declared_in: dict[str, int] = {}
        self._visible: dict[File, int] = {}
        self._visible_to_options: dict[File, int] = {}
        exported: dict[File, int] = {}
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
        """The message or enum that `name` means as the type of the field `user`."""
        found = self._find("type", name, user.name, self._visible[user.file], _TYPES)
        if found.kind not in _TYPES:
            raise NotFound(f"expected a type, found the {found.kind} {found.name}")
        return _if_exported(found, user)

    def find_message(self, name: str, user: Symbol) -> Symbol:
        """The message that `name` means in the method or extension `user`."""
        found = self._find("type", name, user.name, self._visible[user.file])
        if found.kind != "message" or found.is_map_entry:
            kind = "map entry" if found.is_map_entry else found.kind
            raise NotFound(f"expected a message, found the {kind} {found.name}")
        return _if_exported(found, user)

    def find_option(self, name: str, user: Symbol) -> FieldSymbol:
        """The field or extension that `(name)` means in an option of `user`."""
        beside = qualified(user.name, "option") if user.kind == "file" else user.name
        found = self._find("option", name, beside, self._visible_to_options[user.file])
        if not isinstance(found, FieldSymbol):
            raise NotFound(f"expected an option, found the {found.kind} {found.name}")
        return found

    def full_name(self, name: str, beside: str, files: int = -1, kinds: Container[str] = ()) -> str:
        """Search outwards for the first part of `name`. The rest must be inside what is found.

        The search starts in the scope that holds the full name `beside`. Given `kinds`, a name of
        one part passes over declarations of any other kind.
        """
        if name.startswith("."):
            return name[1:]
        first, dot, _ = name.partition(".")
        scope, wanted = beside, _SCOPES if dot else kinds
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
            reason += f", so {both} cannot both have it" if first.kind == symbol.kind else ""
        raise symbol.error(reason)

    def _find(
        self, what: str, name: str, beside: str, files: int, kinds: Container[str] = ()
    ) -> Symbol:
        full_name = self.full_name(name, beside, files, kinds)
        if self._declared_in.get(full_name, 0) & files:
            return self.by_name[full_name]
        reason = f"there is no {what} {shown(name)}"
        anywhere = self.by_name.get(self.full_name(name, beside, kinds=kinds))
        if where := anywhere.file.path if anywhere else BUNDLED_EXTENSIONS.get(name.lstrip(".")):
            raise NotFound(f"{reason} here; it is in {shown(where)}, which is not imported")
        if full_name != name.lstrip("."):
            hint = "a leading dot starts the search at the outermost scope"
            raise NotFound(f"{reason}: here it would mean {shown(full_name)}; {hint}")
        raise NotFound(reason + suggestion(name, self._names_like(what, name)))

    def _names_like(self, what: str, name: str) -> list[str]:
        symbols = self.by_name.values()
        if what == "option":
            return [s.name for s in symbols if s.kind == "field" and s.node.extendee]
        types = [s.name if "." in name else s.short_name for s in symbols if s.kind in _TYPES]
        return [*types, *SCALARS]


def _if_exported(found: Symbol, user: Symbol) -> Symbol:
    # protoc strips the feature from a descriptor set, so only source can be held to it.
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
