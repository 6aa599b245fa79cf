"""Following imports: which file each one means, and an order in which imports come first."""

from __future__ import annotations

import errno
import json
import os
from collections.abc import Callable, Iterable
from typing import TypeAlias

from pywire.errors import printable, shown
from pywire.proto.bundled import BUNDLED_FILES, bundled_file
from pywire.proto.parser import parse_file
from pywire.proto.tree import File, Import

ImportGraph: TypeAlias = dict[File, list[tuple[Import, File]]]
"""What each file imports. A file stands after all that it imports."""


def follow_imports(roots: Iterable[File], find: Callable[[File, Import], File]) -> ImportGraph:
    """All files that `roots` need. `find` gives the same object whenever it means the same file."""
    graph: ImportGraph = {}
    for root in roots:
        unfinished: ImportGraph = {} if root in graph else {root: []}
        while unfinished:
            file, done = unfinished.popitem()
            if len(done) == len(file.imports):
                graph[file] = done
                continue
            unfinished[file] = done
            statement = file.imports[len(done)]
            imported = find(file, statement)
            if imported in unfinished:
                chain = list(unfinished)
                names = [each.name for each in (*chain[chain.index(imported) :], imported)]
                circle = printable(" -> ".join(names))
                raise file.error(f"the imports are circular: {circle}", statement.at)
            done.append((statement, imported))
            if imported not in graph:
                unfinished[imported] = []
    return graph


class SourceFiles:
    """Finds and parses `.proto` files. Each is read once, by however many names it is reached."""

    def __init__(self, paths: list[str], include: list[str]) -> None:
        self._include = include
        self._by_real_path: dict[str, File] = {}
        self._folders: dict[File, list[str]] = {}
        self.roots = [self._read_root(path) for path in paths]

    def find(self, importer: File, statement: Import) -> File:
        """The file that an import means."""
        name = statement.name
        if "\\" in name or os.path.splitdrive(name)[0] or {"", ".", ".."} & set(name.split("/")):
            expected = "a path below an include folder, with no '.', '..' or backslash"
            raise importer.error(f"expected {expected}, found {shown(name)}", statement.at)
        if name in BUNDLED_FILES:
            named = (root for root in self.roots if _is_called(root, name))
            return next(named, None) or bundled_file(name)
        folders = self._folders[importer]
        path = _search(name, folders)
        if path is None:
            places = ", ".join(repr(folder or os.curdir) for folder in folders)
            raise importer.error(f"cannot find the import {shown(name)} in {places}", statement.at)
        return self._read(path, folders)

    def _read_root(self, path: str) -> File:
        if os.path.exists(path) and any(_is_below(path, folder) for folder in self._include):
            return self._read(path, self._include)
        if not os.path.isabs(path) and (found := _search(path, self._include)):
            return self._read(found, self._include)
        if os.path.exists(path):
            own = os.path.dirname(path)
            folders = [*self._include, own] if self._include else [own, ""]
            return self._read(path, list(dict.fromkeys(folders)))
        if path in BUNDLED_FILES:
            return bundled_file(path)
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)

    def _read(self, path: str, folders: list[str]) -> File:
        real_path = os.path.realpath(path)
        if real_path not in self._by_real_path:
            file = parse_file(path, _source_of(path))
            self._by_real_path[real_path] = file
            self._folders[file] = folders
        return self._by_real_path[real_path]


def _source_of(path: str) -> str:
    with open(path, "rb") as file:
        encoding = json.detect_encoding(file.peek(4))
        # Like protoc, let comments and strings hold bytes that are not UTF-8.
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        return file.read().decode(encoding, errors).replace("\r\n", "\n").replace("\r", "\n")


def _search(name: str, folders: list[str]) -> str | None:
    return next(filter(os.path.isfile, (os.path.join(folder, name) for folder in folders)), None)


def _is_below(path: str, folder: str) -> bool:
    return os.path.abspath(path).startswith(os.path.join(os.path.abspath(folder), ""))


def _is_called(file: File, name: str) -> bool:
    return os.path.abspath(file.name).endswith(os.path.normpath(f"/{name}"))
