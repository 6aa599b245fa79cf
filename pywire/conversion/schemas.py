"""`write_schema`: converts a schema to `.proto` files, Python modules or a descriptor set."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath
from typing import Literal

from pywire.errors import PywireError, printable, shown
from pywire.files.kinds import PROTO, PYTHON
from pywire.files.outputs import (
    refuse_terminal,
    require_binary_kind,
    require_source_kind,
    write_chunks,
)
from pywire.files.paths import FilePath, or_standard_output, path_list, refuse_overwrite
from pywire.model.lookup import INDEX_MODULE
from pywire.proto.export.as_python.package import index_source, read_index
from pywire.proto.export.as_python.printer import SUMMARY_START
from pywire.proto.export.exporter import SchemaExporter
from pywire.proto.export.sources import load_sources, paths_of


def write_schema(
    sources: FilePath | Iterable[FilePath],
    target: FilePath = "-",
    *,
    to: Literal["proto", "python", "descriptors"],
    include: FilePath | Iterable[FilePath] = (),
) -> None:
    """Write the schema of one or several sources as `.proto` files, Python or a descriptor set.

    A source is a `.proto` or a folder of them, a descriptor set, `module` or `module:Class`.
    `target` is a file, a folder, or `-` for standard output. It is taken as a folder if that folder
    exists, or if the name ends in a slash. The folder gets a file or a module for each `.proto`,
    including the imported files.
    """
    if to not in ("proto", "python", "descriptors"):
        raise PywireError(f'expected "proto", "python" or "descriptors", found {shown(to)}')
    names = _paths(sources)
    (target,) = _paths([target])
    registries = load_sources(names, _paths(include))
    contents = _contents(SchemaExporter(*registries), target, to)
    read = [*names, *(path for registry in registries for path in paths_of(registry))]
    inputs = {os.path.realpath(path): path for path in read}
    for path in contents:
        if os.path.realpath(path) in inputs:
            refuse_overwrite(path, inputs[os.path.realpath(path)])
    for path, content in contents.items():
        if path != target:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        write_chunks([content], or_standard_output(path), is_text=to != "descriptors")


def _paths(given: FilePath | Iterable[FilePath]) -> list[str]:
    paths = path_list(given)
    for path in paths:
        if not isinstance(path, (str, os.PathLike)):
            raise PywireError(f"expected a path or the name of a module, found {shown(path)}")
    return [os.fspath(path) for path in paths]


def _contents(exporter: SchemaExporter, target: str, to: str) -> dict[str, bytes]:
    """Return the content of each file to write, by its path."""
    if to == "descriptors":
        require_binary_kind(target)
        refuse_terminal(or_standard_output(target))
        return {target: exporter.descriptors()}
    is_folder = target != "-" and (os.path.isdir(target) or target.endswith(("/", os.sep)))
    if to == "proto":
        texts = _proto_files(exporter, target, is_folder)
    elif is_folder:
        texts = _package_files(exporter, target)
    else:
        require_source_kind(target, PYTHON)
        texts = {target: exporter.python()}
    return {path: text.encode() for path, text in texts.items()}


def _proto_files(exporter: SchemaExporter, target: str, is_folder: bool) -> dict[str, str]:
    """Return the text of each `.proto` file to write, by its path."""
    names = exporter.proto_names()
    is_file = target == "-" or target.lower().endswith(".proto") or os.path.exists(target)
    if is_folder or (len(names) > 1 and not is_file):
        _refuse_names_outside(names)
        return {os.path.join(target, name): exporter.proto(name) for name in names}
    if len(exporter.roots) != 1:
        listed = printable(", ".join(exporter.roots[:3]))
        if len(exporter.roots) > 3:
            listed += ", ..."
        raise PywireError(f"the schema has {len(exporter.roots)} files ({listed}); give -o FOLDER/")
    require_source_kind(target, PROTO)
    return {target: exporter.proto(exporter.roots[0])}


def _package_files(exporter: SchemaExporter, folder: str) -> dict[str, str]:
    """Return the text of each file of a Python package, by its path.

    The files are the modules, the index that lists the module of each message, and an empty
    `__init__.py` for each folder that does not have that file yet.
    """

    def path_of(module: str) -> str:
        return os.path.join(folder, *module.split(".")) + ".py"

    _refuse_names_outside(exporter.proto_names())
    modules, module_by_type = exporter.python_package()
    # Keep the index entries of modules that an earlier run wrote to this folder.
    if os.path.exists(path_of(INDEX_MODULE)):
        earlier = read_index(Path(path_of(INDEX_MODULE)).read_text("utf-8", "replace"))
        for name, module in earlier.items():
            if module not in modules and os.path.exists(path_of(module)):
                if name in module_by_type:
                    raise PywireError(
                        f"{name} would be declared twice: in {printable(path_of(module))} and in "
                        f"{printable(path_of(module_by_type[name]))}; name the sources as you did "
                        "before, or delete the first of those files"
                    )
                module_by_type[name] = module
    for module in modules:
        _refuse_unless_generated(path_of(module))
    modules[INDEX_MODULE] = index_source(module_by_type)
    files = {path_of(module): source for module, source in modules.items()}
    for module in modules:
        parts = module.split(".")
        for depth in range(len(parts)):
            marker = os.path.join(folder, *parts[:depth], "__init__.py")
            if not os.path.exists(marker):
                files[marker] = ""
    return files


def _refuse_unless_generated(path: str) -> None:
    """Raise if `path` is an existing file that pywire did not generate.

    A module that the user wrote may by chance have the same name as an imported `.proto`.
    """
    if os.path.isfile(path) and SUMMARY_START.encode() not in Path(path).read_bytes():
        reason = "exists and was not printed from a schema; move it, or choose another folder"
        raise PywireError(f"{printable(path)} {reason}")


def _refuse_names_outside(names: Sequence[str]) -> None:
    """Raise if the name of a `.proto`, such as `../a.proto`, would lead out of the folder."""
    for name in names:
        # A Windows path treats both `/` and `\` as separators.
        path = PureWindowsPath(name)
        if path.anchor or ".." in path.parts or not name.isprintable():
            expected = "a file name that stays below the folder"
            raise PywireError(f"expected {expected}, found {shown(name)}")
