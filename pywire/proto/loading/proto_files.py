"""Finds and parses `.proto` files and their imports, and gives each file a unique name."""

from __future__ import annotations

import errno
import json
import os
from collections.abc import Iterator

from pywire.errors import SchemaError, shown
from pywire.proto.linking.import_order import ImportGraph, follow_imports
from pywire.proto.loading.bundled_descriptors import bundled_file
from pywire.proto.loading.bundled_files import BUNDLED_FILES
from pywire.proto.loading.resources import FileTree, is_below
from pywire.proto.parsing.parsed_file import File, unused_file_name
from pywire.proto.parsing.parser import parse_file


def read_proto_files(
    paths: list[str], include: list[str], tree: FileTree
) -> tuple[ImportGraph, list[File]]:
    """Parse the files at or below `paths`, and all files that they import.

    Return the import graph and the roots. The roots are the files at or below `paths`.
    """
    finder = _Finder(include, tree)
    for path in paths:
        finder.add_roots(path)
    graph = follow_imports(finder.roots, finder.find)
    _name_files(graph, finder.roots)
    return graph, list(finder.roots)


class _Finder:
    """Finds and parses files. Each file is parsed once, even if several paths lead to it."""

    def __init__(self, include: list[str], tree: FileTree) -> None:
        self.roots: dict[File, str] = {}
        """The files that were asked for, each with the name to use if no file imports it."""
        self._include = include
        self._tree = tree
        self._by_real_path: dict[str, File] = {}
        self._by_bundled_name: dict[str, File] = {}
        self._folders: dict[File, list[str]] = {}
        """For each file, the folders in which its imports are looked for."""

    def add_roots(self, path: str) -> None:
        """Read a file, or all files in a folder. `path` may be relative to an include folder."""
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
        """Return the file that `import "name";` refers to in the file `importer`."""
        if "\\" in name or os.path.splitdrive(name)[0] or {"", ".", ".."} & set(name.split("/")):
            expected = "a path below an include folder, with no '.', '..' or backslash"
            raise importer.import_error(f"expected {expected}, found {shown(name)}", name)
        folders = self._folders[importer]
        if name in BUNDLED_FILES:
            return self._read_bundled(name, folders)
        beside = [] if self._include else [os.path.dirname(importer.path)]
        searched = list(dict.fromkeys([*folders, *beside]))
        if not self._include:
            # The user did not choose this order, so try last any folder where the import would
            # be the importing file itself.
            searched.sort(key=lambda folder: self._known(os.path.join(folder, name)) is importer)
        if path := _search(name, searched, self._tree):
            return self._read(path, folders)
        places = ", ".join(repr(folder or os.curdir) for folder in searched)
        raise importer.import_error(f"cannot find the import {shown(name)} in {places}", name)

    def _add_root(self, path: str, top: str, folders: list[str]) -> None:
        """Read the file at `path` as a root.

        The file's name is its path relative to the folder `top`, and its imports are looked for in
        `folders`. If the file is inside an include folder, `top` and `folders` are ignored. The
        name is then relative to that include folder, and imports are looked for in all of the
        include folders.
        """
        if (include := self._include_folder_of(path)) is not None:
            top, folders = include, self._include
        name = os.path.relpath(path, top or os.curdir).replace(os.sep, "/")
        # A copy of a bundled file gets the bundled file's name, in whichever folder the copy is.
        # Otherwise an import could load the bundled file too, and each type would exist twice.
        whole = os.path.abspath(path).replace(os.sep, "/")
        name = next((each for each in BUNDLED_FILES if whole.endswith(f"/{each}")), name)
        file = self._read(path, folders)
        self.roots.setdefault(file, name)
        if name in BUNDLED_FILES:
            self._by_bundled_name[name] = file

    def _include_folder_of(self, path: str) -> str | None:
        return next((folder for folder in self._include if is_below(path, folder)), None)

    def _read_bundled(self, name: str, folders: list[str]) -> File:
        """Return the user's copy of a bundled file if `folders` has one, or else pywire's."""
        if name not in self._by_bundled_name:
            path = _search(name, folders, self._tree)
            file = self._read(path, folders) if path else bundled_file(name)
            self._by_bundled_name[name] = file
            self._folders.setdefault(file, folders)
        return self._by_bundled_name[name]

    def _known(self, path: str) -> File | None:
        """Return the file at `path` if it has been parsed already."""
        return self._by_real_path.get(self._tree.real_path(path))

    def _read(self, path: str, folders: list[str]) -> File:
        file = self._known(path)
        if file is None:
            file = parse_file(path, _text_of(self._tree.read(path)))
            self._by_real_path[self._tree.real_path(path)] = file
            self._folders[file] = folders
        return file


def _name_files(graph: ImportGraph, roots: dict[File, str]) -> None:
    """Give each file a unique name, and rewrite all imports to use those names.

    A file gets the name by which it is first imported. Two different files can be imported by the
    same name, if each is beside its importer. The second file then gets a number, as in
    `a_2.proto`.
    """
    wanted = [pair for file in graph for pair in zip(graph[file], file.imports, strict=True)]
    taken = {file.name for file in graph if file.bundled}
    for file, name in [*wanted, *roots.items()]:
        if not file.name:
            file.descriptor.name = unused_file_name(name, taken)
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
    """Yield the `.proto` files below `folder`, except hidden ones such as `._a.proto`."""
    for name, is_folder in tree.list_folder(folder):
        if name.startswith("."):
            continue
        if is_folder:
            yield from _walk(os.path.join(folder, name), tree)
        elif name.lower().endswith(".proto"):
            yield os.path.join(folder, name)


def _text_of(data: bytes) -> str:
    """Decode the content of a `.proto` file, and turn CRLF into LF.

    A lone CR is left as it is. As in protoc, it is white space and does not end a `//` comment.
    """
    encoding = json.detect_encoding(data)
    # Like protoc, let comments and strings hold bytes that are not UTF-8.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    return data.decode(encoding, errors).replace("\r\n", "\n")


def _search(name: str, folders: list[str], tree: FileTree) -> str | None:
    """Return the path of the file `name` in the first of `folders` that has it, or `None`."""
    return next(filter(tree.is_file, (os.path.join(folder, name) for folder in folders)), None)
