"""Finding a message class by its full name, among the classes that were declared beside another."""

from __future__ import annotations

import sys
from importlib import import_module
from types import ModuleType

from pywire.model.message import Message, MessageMeta

INDEX_MODULE = "_pywire_index"
"""The module at the top of a printed package whose `MODULES` gives the module of each message."""


def declared_beside(root: type[Message], name: str) -> type[Message] | None:
    """The class named `name` in the module of `root`, or in the printed package that has `root`."""
    schema = root.__schema__.original
    known: dict[str, type[Message]] = schema.derived.setdefault(declared_beside, {})
    if name in known:
        return known[name]
    module = schema.cls.__module__
    if _index_around not in schema.derived:
        schema.derived[_index_around] = _index_around(module)
    package, modules = schema.derived[_index_around]
    if name in modules:
        found = _declared_in(import_module(f"{package}.{modules[name]}"), name)
    else:
        found = _declared_in(sys.modules[module], name) if module in sys.modules else None
    if found:
        known[name] = found
    return found


def _index_around(module: str) -> tuple[str, dict[str, str]]:
    """The name and the index of the printed package that holds a module, if there is one."""
    from importlib.util import find_spec  # It is slow to import, and few programs get here.

    package = module.rpartition(".")[0]
    while hasattr(sys.modules.get(package), "__path__"):
        if find_spec(f"{package}.{INDEX_MODULE}"):
            return package, import_module(f"{package}.{INDEX_MODULE}").MODULES
        package = package.rpartition(".")[0]
    return "", {}


def _declared_in(module: ModuleType, name: str) -> type[Message] | None:
    """The class named `name` that a module declares. Two of that name are as good as none."""
    scopes: list[object] = [module]
    classes: set[type[Message]] = set()
    for scope in scopes:
        for value in list(vars(scope).values()):
            # `isinstance` would ask a lazy object of the user's for its class, and so wake it.
            is_message = issubclass(type(value), MessageMeta)
            if is_message and value.__module__ == module.__name__ and value not in classes:
                classes.add(value)
                scopes.append(value)
    named = {cls.__schema__.original.cls for cls in classes if cls.__schema__.name == name}
    return named.pop() if len(named) == 1 else None
