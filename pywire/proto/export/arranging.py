"""Divides declarations into files, with one file for each package where that is possible."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from pywire.errors import SchemaError
from pywire.model.schema import Schema, full_name
from pywire.model.services import Service
from pywire.proto.export.syntax_choice import ExportedDeclaration, Extension, fields_of


def mentions(declaration: ExportedDeclaration) -> Iterator[str]:
    """Yield the full names of the types that a declaration refers to."""
    if isinstance(declaration, Extension):
        yield full_name(declaration.field.owner)
    if isinstance(declaration, Service):
        for method in declaration.methods.values():
            yield from (full_name(method.request), full_name(method.response))
    yield from (full_name(f.type) for f in fields_of(declaration) if isinstance(f.type, type))


def arrange(
    declarations: Mapping[str, ExportedDeclaration],
) -> Iterator[tuple[str, list[ExportedDeclaration]]]:
    """Yield the package and the declarations of each file, with each file after its imports.

    Imports cannot be circular. So if two packages use each other's types, one package is split into
    several files. Raise `SchemaError` if no such split exists.
    """
    tops = {name: _outermost(name, declarations) for name in declarations}
    users: dict[str, set[str]] = defaultdict(set)
    for name, declaration in declarations.items():
        for used in mentions(declaration):
            users[tops.get(used, used)].add(tops[name])
    left = list(declarations)
    while left:
        waiting = _waiting({tops[name] for name in left}, users)
        ready: dict[str, list[ExportedDeclaration]] = defaultdict(list)
        for name in left:
            if tops[name] not in waiting:
                ready[_scope(tops[name])].append(declarations[name])
        if not ready:
            packages = " and ".join(sorted({_scope(name) or "(none)" for name in waiting}))
            reason = "types of different packages refer to each other in a circle"
            raise SchemaError(f"{reason}, which imports cannot do; the packages are {packages}")
        unfinished = set(map(_scope, waiting))
        chosen = [package for package in ready if package not in unfinished]
        if not chosen:  # No package fits into one file now, so split the first package.
            chosen = [next(iter(ready))]
        yield from ((package, ready[package]) for package in chosen)
        left = [name for name in left if tops[name] in waiting or _scope(tops[name]) not in chosen]


def _waiting(left: set[str], users: Mapping[str, set[str]]) -> set[str]:
    """Return the declarations that cannot get a file yet.

    `left` names the top-level declarations that have no file. A declaration must wait if it uses,
    directly or not, one of `left` from another package. `users` gives the direct users of each
    name.
    """
    found = [user for name in left for user in users[name] if _scope(user) != _scope(name)]
    waiting = set(found)
    for name in found:
        found += users[name] - waiting
        waiting |= users[name]
    return waiting


def _outermost(name: str, declarations: Mapping[str, ExportedDeclaration]) -> str:
    """Return the full name of the top-level declaration that is or contains `name`."""
    while isinstance(declarations.get(_scope(name)), Schema):
        name = _scope(name)
    return name


def _scope(name: str) -> str:
    return name.rpartition(".")[0]
