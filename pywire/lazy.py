"""Packages that import their modules on first use, so that a program pays only for what it uses."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module


def lazy_exports(
    package: str, names_by_module: dict[str, str]
) -> tuple[Callable[[str], object], Callable[[], list[str]], list[str]]:
    """The `__getattr__`, `__dir__` and `__all__` of a package.

    `names_by_module` maps each relative module name to its exports, separated by spaces. The
    modules themselves load on first use too, as in `import pywire; pywire.rpc`.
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

    return get, lambda: sorted({*modules, *vars(sys.modules[package])}), sorted(modules)
