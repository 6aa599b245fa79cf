"""Finds a message class by its full name, in the module or package of another message class.

A "printed package" is a package that `pywire schema --to python` wrote.
"""

from __future__ import annotations

import sys
from importlib import import_module
from types import ModuleType

from pywire.model.message import Message, MessageMeta

INDEX_MODULE = "_pywire_index"
"""The name of a printed package's index, whose dict `MODULES` maps messages to their modules."""


def find_in_same_package(root: type[Message], name: str) -> type[Message] | None:
    """Return the message class with the full name `name`, or `None` if none is found.

    If `root` is in a printed package whose index lists `name`, the class comes from the listed
    module. Otherwise the module that declares `root` is searched.
    """
    schema = root.__schema__.original
    known: dict[str, type[Message]] = schema.derived.setdefault(find_in_same_package, {})
    if name in known:
        return known[name]
    module = schema.cls.__module__
    if _enclosing_package_index not in schema.derived:
        schema.derived[_enclosing_package_index] = _enclosing_package_index(module)
    package, modules = schema.derived[_enclosing_package_index]
    if name in modules:
        found = _declared_in(import_module(f"{package}.{modules[name]}"), name)
    else:
        found = _declared_in(sys.modules[module], name) if module in sys.modules else None
    if found:
        known[name] = found
    return found


def _enclosing_package_index(module: str) -> tuple[str, dict[str, str]]:
    """Return the name and the index of the printed package that contains `module`.

    Return `("", {})` if the module is not in such a package.
    """
    from importlib.util import find_spec  # It is slow to import, and few programs get here.

    package = module.rpartition(".")[0]
    while hasattr(sys.modules.get(package), "__path__"):
        if find_spec(f"{package}.{INDEX_MODULE}"):
            return package, import_module(f"{package}.{INDEX_MODULE}").MODULES
        package = package.rpartition(".")[0]
    return "", {}


def _declared_in(module: ModuleType, name: str) -> type[Message] | None:
    """Return the class with the full name `name` that `module` declares, nested or not.

    Return `None` if there is no such class, or if there are several.
    """
    scopes: list[object] = [module]
    classes: set[type[Message]] = set()
    for scope in scopes:
        for value in list(vars(scope).values()):
            # Avoid `isinstance`: it reads `value.__class__`, which would make a lazy proxy in the
            # user's module load the object behind the proxy.
            is_message = issubclass(type(value), MessageMeta)
            if is_message and value.__module__ == module.__name__ and value not in classes:
                classes.add(value)
                scopes.append(value)
    named = {cls.__schema__.original.cls for cls in classes if cls.__schema__.name == name}
    return named.pop() if len(named) == 1 else None
