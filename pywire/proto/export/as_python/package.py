"""Prints a schema as a Python package: a module for each file, and an index of the messages."""

from __future__ import annotations

import keyword
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from pywire.model.lookup import INDEX_MODULE
from pywire.model.schema import Schema
from pywire.proto.export.as_python.classes import ClassPlan, lay_out
from pywire.proto.export.as_python.printer import (
    SUMMARY_START,
    ModulePrinter,
    classes_for,
    comments_in,
)
from pywire.proto.export.as_python.references import PackageLayout
from pywire.proto.registry import LoadedRegistry
from pywire.schemas.google import FileDescriptorProto

_INDEX_HEAD = '''"""The module of each message of this package, for reading and writing an `Any`."""

# ruff: noqa: E501, RUF100
# fmt: off

MODULES: dict[str, str] = {
'''
_INDEX_LINE = re.compile(r'^    "([\w.]+)": "([\w.]+)",$', re.MULTILINE)


def package_modules(
    files: Sequence[FileDescriptorProto], registry: LoadedRegistry, bundled: Mapping[str, type]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return two dicts: the source of each module, and the module's name for each message.

    Each type is declared in the module for its `.proto` file. `bundled` has classes that come with
    pywire, which are imported and not printed. If one of `files` adds extensions to such a class, a
    subclass with the extensions is printed, in a module named after the bundled file.
    """
    comments = {name: lines for file in files for name, lines in comments_in(file)}
    classes = classes_for(registry.keys(), registry, bundled, comments)
    by_file: dict[str, dict[str, ClassPlan]] = {file.name or "": {} for file in files}
    for name, each in classes.items():
        by_file.setdefault(registry.file_of(name), {})[name] = each
    services = defaultdict(list)
    for name, service in registry.services.items():
        services[registry.file_of(name)].append(service)
    modules = _module_names(sorted(by_file))
    module_by_type = {name: modules[registry.file_of(name)] for name in classes}
    tops = {file: lay_out(own) for file, own in by_file.items()}
    sources = {}
    for file, module in modules.items():
        package = PackageLayout(module, classes, module_by_type)
        printer = ModulePrinter(tops[file], services[file], bundled, comments, package)
        sources[module] = printer.module(f"{SUMMARY_START} {file}.")
    messages = [name for name, each in classes.items() if isinstance(each.schema, Schema)]
    return sources, {name: module_by_type[name] for name in messages}


def index_source(module_by_type: Mapping[str, str]) -> str:
    """Return the source of the index module, given the module's name for each message."""
    lines = [f'    "{name}": "{module}",\n' for name, module in sorted(module_by_type.items())]
    return _INDEX_HEAD + "".join(lines) + "}\n"


def read_index(source: str) -> dict[str, str]:
    """Return the module's name for each message, from a text that `index_source` wrote."""
    return dict(_INDEX_LINE.findall(source))


def _module_names(files: Sequence[str]) -> dict[str, str]:
    """Return a dotted module name for each file: `shop/order-v1.proto` gets `shop.order_v1`.

    If a folder or another module already has that name, an underscore is added.
    """
    paths = {}
    for file in files:
        stem = re.sub(r"\.proto$", "", file, flags=re.IGNORECASE)
        paths[file] = [_identifier(part) for part in stem.split("/")]
    # Compare names in lower case, because some file systems ignore case.
    taken = {".".join(path[:end]).lower() for path in paths.values() for end in range(len(path))}
    taken.add(INDEX_MODULE)
    modules = {}
    for file, path in paths.items():
        module = ".".join(path)
        while module.lower() in taken:
            module += "_"
        taken.add(module.lower())
        modules[file] = module
    return modules


def _identifier(text: str) -> str:
    name = re.sub(r"\W", "_", text, flags=re.ASCII)
    if not name.isidentifier() or name.startswith("__"):
        return f"x{name}"
    return f"{name}_" if keyword.iskeyword(name) else name
