"""`write_schema`: a schema in another form, written to a file or a folder."""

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
from pywire.files.paths import FilePath, as_list, or_standard_output, refuse_overwrite
from pywire.model.lookup import INDEX_MODULE
from pywire.proto.export.as_python.package import SUMMARY_START, index_source, read_index
from pywire.proto.export.exporter import SchemaExporter
from pywire.proto.export.sources import load_sources, paths_of


def write_schema(
    sources: FilePath | Iterable[FilePath],
    output: FilePath = "-",
    *,
    to: Literal["proto", "python", "descriptors"],
    include: FilePath | Iterable[FilePath] = (),
) -> None:
    """Write the schema of one or several sources as `.proto` files, Python or a descriptor set.

    A source is a `.proto` or a folder of them, a descriptor set, `module` or `module:Class`.
    `output` is a file, a folder, or `-` for standard output. It is taken as a folder if that folder
    exists, or if the name ends in a slash. The folder gets a file or a module for each `.proto`,
    including the imported files.
    """
    if to not in ("proto", "python", "descriptors"):
        raise PywireError(f'expected "proto", "python" or "descriptors", found {shown(to)}')
    names, (target,) = _paths(sources), _paths([output])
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
    paths = as_list(given)
    for path in paths:
        if not isinstance(path, (str, os.PathLike)):
            raise PywireError(f"expected a path or the name of a module, found {shown(path)}")
    return [os.fspath(path) for path in paths]


def _contents(outputs: SchemaExporter, output: str, to: str) -> dict[str, bytes]:
    """The content of each file to write, by its path."""
    if to == "descriptors":
        require_binary_kind(output)
        refuse_terminal(or_standard_output(output))
        return {output: outputs.descriptors()}
    is_folder = output != "-" and (os.path.isdir(output) or output.endswith(("/", os.sep)))
    if to == "proto":
        texts = _proto_files(outputs, output, is_folder)
    elif is_folder:
        texts = _package_files(outputs, output)
    else:
        require_source_kind(output, PYTHON)
        texts = {output: outputs.python()}
    return {path: text.encode() for path, text in texts.items()}


def _proto_files(outputs: SchemaExporter, output: str, is_folder: bool) -> dict[str, str]:
    names = outputs.proto_names()
    is_file = output == "-" or output.lower().endswith(".proto") or os.path.exists(output)
    if is_folder or (len(names) > 1 and not is_file):
        _refuse_names_outside(names)
        return {os.path.join(output, name): outputs.proto(name) for name in names}
    if len(outputs.roots) != 1:
        listed = printable(", ".join(outputs.roots[:3])) + ", ..." * (len(outputs.roots) > 3)
        raise PywireError(f"the schema has {len(outputs.roots)} files ({listed}); give -o FOLDER/")
    require_source_kind(output, PROTO)
    return {output: outputs.proto(outputs.roots[0])}


def _package_files(outputs: SchemaExporter, folder: str) -> dict[str, str]:
    """Return the text of each file of a Python package, by its path.

    The files are the modules, the index that lists the module of each message, and an empty
    `__init__.py` for each folder that does not have that file yet.
    """

    def path_of(module: str) -> str:
        return os.path.join(folder, *module.split(".")) + ".py"

    _refuse_names_outside(outputs.proto_names())
    modules, homes = outputs.python_package()
    # Keep the index entries of modules that an earlier run wrote to this folder.
    if os.path.exists(path_of(INDEX_MODULE)):
        earlier = read_index(Path(path_of(INDEX_MODULE)).read_text("utf-8", "replace"))
        for name, module in earlier.items():
            if module not in modules and os.path.exists(path_of(module)):
                if name in homes:
                    raise PywireError(
                        f"{name} would be declared twice: in {printable(path_of(module))} and in "
                        f"{printable(path_of(homes[name]))}; name the sources as you did before, "
                        "or delete the first of those files"
                    )
                homes[name] = module
    for module in modules:
        _refuse_unless_printed(path_of(module))
    modules[INDEX_MODULE] = index_source(homes)
    files = {path_of(module): source for module, source in modules.items()}
    for parts in (module.split(".") for module in modules):
        for depth in range(len(parts)):
            marker = os.path.join(folder, *parts[:depth], "__init__.py")
            if not os.path.exists(marker):
                files[marker] = ""
    return files


def _refuse_unless_printed(path: str) -> None:
    """A module of the user's own may have the name of an imported `.proto` by chance."""
    if os.path.isfile(path) and SUMMARY_START.encode() not in Path(path).read_bytes():
        reason = "exists and was not printed from a schema; move it, or choose another folder"
        raise PywireError(f"{printable(path)} {reason}")


def _refuse_names_outside(names: Sequence[str]) -> None:
    for name in names:
        # A Windows path treats both `/` and `\` as separators.
        path = PureWindowsPath(name)
        if path.anchor or ".." in path.parts or not name.isprintable():
            expected = "a file name that stays below the folder"
            raise PywireError(f"expected {expected}, found {shown(name)}")
