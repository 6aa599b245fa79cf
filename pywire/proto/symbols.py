"""Every declaration by its full name, and the scoping rules by which a name finds one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pywire.errors import SchemaError, shown, suggestion
from pywire.model.scalars import SCALARS
from pywire.proto import tree
from pywire.proto.features import DEFAULTS, Features, resolve_features
from pywire.proto.imports import ImportGraph

_MAX_PACKAGE_LENGTH = 511  # As in protoc.


class Symbol(NamedTuple):
    """A declaration in its place."""

    name: str
    node: tree.Node
    parent: tree.Node
    file: tree.File
    features: Features

    def error(self, reason: str, at: int | None = None) -> SchemaError:
        """An error about this declaration. It points to the name unless told otherwise."""
        return self.file.error(f"{self.name}: {reason}", self.node.at if at is None else at)


class Symbols:
    """The declarations of a set of files."""

    def __init__(self, graph: ImportGraph) -> None:
        self.by_name: dict[str, Symbol] = {}
        # A set of files is a bit mask, which keeps a long chain of public imports cheap.
        self._declared_in: dict[str, int] = {}
        self._visible: dict[tree.File, int] = {}
        exported: dict[tree.File, int] = {}
        for index, (file, imports) in enumerate(graph.items()):
            exported[file] = self._visible[file] = bit = 1 << index
            for statement, imported in imports:
                if statement.modifier != "option":
                    self._visible[file] |= exported[imported]
                if statement.modifier == "public":
                    exported[file] |= exported[imported]
            for symbol in _file_symbols(file):
                self._add(symbol, bit)

    def find_type(self, name: str, at: int, user: Symbol) -> Symbol:
        """The message or enum that `name` means where `user` is declared."""
        full_name = self._resolve(name, user.name, self._visible[user.file])
        if not self._declared_in.get(full_name, 0) & self._visible[user.file]:
            raise user.error(self._explain_missing(name, full_name, user), at)
        found = self.by_name[full_name]
        if not isinstance(found.node, tree.Type):
            raise user.error(f"expected a type, found the {found.node.kind} {found.name}", at)
        if found.file is not user.file and not _is_exported(found.node, found):
            raise user.error(f"{found.name} is local to {shown(found.file.name)}", at)
        return found

    def find_message(self, name: str, at: int, user: Symbol) -> Symbol:
        """As `find_type`, where an enum will not do."""
        found = self.find_type(name, at, user)
        if not isinstance(found.node, tree.Message):
            raise user.error(f"expected a message, found the enum {found.name}", at)
        return found

    def _add(self, symbol: Symbol, file_bit: int) -> None:
        first = self.by_name.setdefault(symbol.name, symbol)
        if first is symbol:
            self._declared_in[symbol.name] = file_bit
        elif first.node.kind == symbol.node.kind == tree.Package.kind:
            self._declared_in[symbol.name] |= file_bit
        else:
            reason = f"the name is already taken by the {first.node.kind} {first.node.name}"
            if first.file is not symbol.file:
                reason += f" in {shown(first.file.name)}"
            if isinstance(symbol.node, tree.Member) and first.parent is not symbol.parent:
                reason += "; the members of an enum share the scope around it"
            raise symbol.error(reason)

    def _resolve(self, name: str, scope: str, files: int) -> str:
        """Search outwards for the first part of `name`. The rest must be inside what is found."""
        if name.startswith("."):
            return name[1:]
        first, dot, _ = name.partition(".")
        wanted = (tree.Type, tree.MapEntry, *((tree.Package, tree.Service) if dot else ()))
        while scope := scope.rpartition(".")[0]:
            candidate = f"{scope}.{first}"
            visible = self._declared_in.get(candidate, 0) & files
            if visible and isinstance(self.by_name[candidate].node, wanted):
                return f"{scope}.{name}"
        return name

    def _explain_missing(self, name: str, full_name: str, user: Symbol) -> str:
        reason = f"there is no type {shown(name)}"
        if anywhere := self.by_name.get(self._resolve(name, user.name, files=-1)):
            return f"{reason} here; it is in {shown(anywhere.file.name)}, which is not imported"
        if full_name != name.lstrip("."):
            hint = "a leading dot starts the search at the outermost scope"
            return f"{reason}: here it would mean {shown(full_name)}; {hint}"
        types = [s for s in self.by_name.values() if isinstance(s.node, tree.Type)]
        known = [s.name if "." in name else s.node.name for s in types]
        return reason + suggestion(name, [*known, *SCALARS])


def _is_exported(node: tree.Type, symbol: Symbol) -> bool:
    if node.visibility:
        return node.visibility == "export"
    default = symbol.features["default_symbol_visibility"]
    return default == "EXPORT_ALL" or (
        default == "EXPORT_TOP_LEVEL" and symbol.parent is symbol.file
    )


def _file_symbols(file: tree.File) -> Iterator[Symbol]:
    features = resolve_features(file, file, DEFAULTS[file.edition])
    package, scope = file.package, ""
    if len(package.name) > _MAX_PACKAGE_LENGTH:
        reason = f"the name of a package may have only {_MAX_PACKAGE_LENGTH} characters"
        raise file.error(reason, package.at)
    for part in package.name.split(".") if package.name else ():
        scope = tree.qualified(scope, part)
        yield Symbol(scope, tree.Package(part, package.at), file, file, features)
    yield from _symbols_in(file, file, scope, features)


def _symbols_in(
    parent: tree.Node, file: tree.File, scope: str, features: Features
) -> Iterator[Symbol]:
    for node in parent.children():
        inherited = features
        if isinstance(node, tree.Field) and node.oneof:
            inherited = resolve_features(file, node.oneof, features)
        own = resolve_features(file, node, inherited)
        name = tree.qualified(scope, node.name)
        yield Symbol(name, node, parent, file, own)
        # As in C++, the members of an enum are its siblings.
        yield from _symbols_in(node, file, scope if isinstance(node, tree.Enum) else name, own)
