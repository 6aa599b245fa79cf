"""Finding `.proto` files on disk, and the names by which their descriptors know each other."""

from __future__ import annotations

import errno
import json
import os
from collections.abc import Iterator
from itertools import count

from pywire.errors import SchemaError, shown
from pywire.proto.linking.import_order import ImportGraph, follow_imports
from pywire.proto.loading.bundled_descriptors import bundled_file
from pywire.proto.loading.bundled_files import BUNDLED_FILES
from pywire.proto.loading.resources import FileTree, is_below
from pywire.proto.parsing.parsed_file import File
from pywire.proto.parsing.parser import parse_file


def read_proto_files(
    paths: list[str], include: list[str], tree: FileTree
) -> tuple[ImportGraph, list[File]]:
    """Parse the files at or below `paths` and all that they import. The former are the roots."""
    finder = _Finder(include, tree)
    for path in paths:
        finder.add_roots(path)
    graph = follow_imports(finder.roots, finder.find)
    _name_files(graph, finder.roots)
    return graph, list(finder.roots)


class _Finder:
    """Each file is read once, by however many names it is reached."""

    def __init__(self, include: list[str], tree: FileTree) -> None:
        self.roots: dict[File, str] = {}
        """The files that were asked for, each with the name that it has if no import names it."""
        self._include = include
        self._tree = tree
        self._by_real_path: dict[str, File] = {}
        self._by_bundled_name: dict[str, File] = {}
        self._folders: dict[File, list[str]] = {}

    def add_roots(self, path: str) -> None:
        """Read a file, or all in a folder. The path may be relative to an include folder."""
        if not (self._tree.exists(path) and self._include_folder_of(path) is not None):
            candidates = (os.path.join(folder, path) for folder in self._include)
            path = next(filter(self._tree.exists, candidates), path)
        if self._tree.is_folder(path):
            folders = [*self._include, path] if self._include else [path, ""]
            for each in _files_below(path, self._tree):
                self._add_root(each, path, folders)
        elif self._tree.exists(path):
            own = os.path.dirname(path)
            # The name of an absolute path must not depend on the working directory.
            top = "" if not os.path.isabs(path) and is_below(path, "") else own
            self._add_root(path, top, [*(self._include or [""]), own])
        elif path in BUNDLED_FILES:
            self.roots[self._read_bundled(path, self._include)] = path
        else:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)

    def find(self, importer: File, name: str) -> File:
        """The file that an import means."""
        if "\\" in name or os.path.splitdrive(name)[0] or {"", ".", ".."} & set(name.split("/")):
            expected = "a path below an include folder, with no '.', '..' or backslash"
            raise importer.import_error(f"expected {expected}, found {shown(name)}", name)
        folders = self._folders[importer]
        if name in BUNDLED_FILES:
            return self._read_bundled(name, folders)
        beside = [] if self._include else [os.path.dirname(importer.path)]
        searched = list(dict.fromkeys([*folders, *beside]))
        if not self._include:  # The order is ours, so it must not make a file import itself.
            searched.sort(key=lambda folder: self._known(os.path.join(folder, name)) is importer)
        if path := _search(name, searched, self._tree):
            return self._read(path, folders)
        places = ", ".join(repr(folder or os.curdir) for folder in searched)
        raise importer.import_error(f"cannot find the import {shown(name)} in {places}", name)

    def _add_root(self, path: str, top: str, folders: list[str]) -> None:
        """Unless it is in an include folder, it is named from `top` and imports from `folders`."""
        if (include := self._include_folder_of(path)) is not None:
            top, folders = include, self._include
        name = os.path.relpath(path, top or os.curdir).replace(os.sep, "/")
        # Wherever it lies, a copy of a bundled file is that file, or its types would clash.
        whole = os.path.abspath(path).replace(os.sep, "/")
        name = next((each for each in BUNDLED_FILES if whole.endswith(f"/{each}")), name)
        file = self._read(path, folders)
        self.roots.setdefault(file, name)
        if name in BUNDLED_FILES:
            self._by_bundled_name[name] = file

    def _include_folder_of(self, path: str) -> str | None:
        return next((folder for folder in self._include if is_below(path, folder)), None)

    def _read_bundled(self, name: str, folders: list[str]) -> File:
        """One's own copy of a bundled file if there is one, and else the bundled file."""
        if name not in self._by_bundled_name:
            path = _search(name, folders, self._tree)
            file = self._read(path, folders) if path else bundled_file(name)
            self._by_bundled_name[name] = file
            self._folders.setdefault(file, folders)
        return self._by_bundled_name[name]

    def _known(self, path: str) -> File | None:
        return self._by_real_path.get(self._tree.real_path(path))

    def _read(self, path: str, folders: list[str]) -> File:
        file = self._known(path)
        if file is None:
            file = parse_file(path, _text_of(self._tree.read(path)))
            self._by_real_path[self._tree.real_path(path)] = file
            self._folders[file] = folders
        return file


def _name_files(graph: ImportGraph, roots: dict[File, str]) -> None:
    """Give each file one name, which no other has, and make every import use that one.

    It is the name by which the file is first imported. Two files can be imported by one name when
    each lies beside its importer; the second then gets a number.
    """
    wanted = [pair for file in graph for pair in zip(graph[file], file.imports, strict=True)]
    taken = {file.name for file in graph if file.bundled}
    for file, name in [*wanted, *roots.items()]:
        if not file.name:
            stem, suffix = os.path.splitext(name)
            names = (f"{stem}_{n}{suffix}" if n > 1 else name for n in count(1))
            file.descriptor.name = next(each for each in names if each not in taken)
            taken.add(file.name)
    for file, imports in graph.items():
        if not file.bundled:
            names_used, descriptor = [each.name for each in imports], file.descriptor
            descriptor.option_dependency = names_used[len(descriptor.dependency) :]
            descriptor.dependency = names_used[: len(descriptor.dependency)]


def _files_below(folder: str, tree: FileTree) -> list[str]:
    paths = sorted(_walk(folder, tree))
    if not paths:
        raise SchemaError("there is no .proto file in this folder or below it", folder)
    return paths


def _walk(folder: str, tree: FileTree) -> Iterator[str]:
    """Hidden files and folders, such as `.venv` and the `._a.proto` of macOS, are passed over."""
    for name, is_folder in tree.list_folder(folder):
        if name.startswith("."):
            continue
        if is_folder:
            yield from _walk(os.path.join(folder, name), tree)
        elif name.lower().endswith(".proto"):
            yield os.path.join(folder, name)


def _text_of(data: bytes) -> str:
    """As in protoc, a lone CR is white space and ends no line, so a `//` comment runs past it."""
    encoding = json.detect_encoding(data)
    # Like protoc, let comments and strings hold bytes that are not UTF-8.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    return data.decode(encoding, errors).replace("\r\n", "\n")


def _search(name: str, folders: list[str], tree: FileTree) -> str | None:
    return next(filter(tree.is_file, (os.path.join(folder, name) for folder in folders)), None)
