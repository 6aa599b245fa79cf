"""Lets a package import its modules on first use, so that importing the package is quick."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module


def lazy_exports(
    package: str, names_by_module: dict[str, str]
) -> tuple[Callable[[str], object], Callable[[], list[str]], list[str]]:
    """Return the `__getattr__`, `__dir__` and `__all__` for a package that imports on first use.

    `names_by_module` maps each module's name, relative to the package, to the names that the module
    exports, separated by spaces. A submodule is also imported when it is first used as an
    attribute, as in `import pywire; pywire.rpc`.
    """
    modules = {name: module for module, names in names_by_module.items() for name in names.split()}

    def get(name: str) -> object:
        if name not in modules:
            from importlib.util import find_spec

            if name.isidentifier() and not name.startswith("_") and find_spec(f"{package}.{name}"):
                return import_module(f"{package}.{name}")
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(import_module(f"{package}.{modules[name]}"), name)
        setattr(sys.modules[package], name, value)
        return value

    def list_names() -> list[str]:
        return sorted({*modules, *vars(sys.modules[package])})

    return get, list_names, sorted(modules)
