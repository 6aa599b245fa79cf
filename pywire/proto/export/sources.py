"""Loads a schema that is named on the command line: a `.proto`, a descriptor set or a module."""

from __future__ import annotations

import errno
import os
import pkgutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import reduce
from importlib import import_module, util
from types import ModuleType
from typing import Any

from pywire.errors import SchemaError, printable
from pywire.model.lookup import INDEX_MODULE
from pywire.model.registry import Registry
from pywire.model.schema import full_name
from pywire.model.services import Service
from pywire.proto.export.gathering import gather, is_type
from pywire.proto.loading.bundled_descriptors import bundled_file_of
from pywire.proto.loading.load import load_descriptor_set, load_proto
from pywire.proto.registry import LoadedRegistry

_imported_from_beside: set[str] = set()
"""The names of the modules that the last `.py` file imported from its own folder."""


def load_sources(sources: Sequence[str], include: Sequence[str] = ()) -> list[Registry]:
    """Load several sources as `load_source` does, and return their Registries.

    All `.proto` files share one Registry, and all hand-written classes share another, so that a
    type which two sources use is declared only once.
    """
    if not sources:
        raise SchemaError("expected at least one source of a schema, found none")
    protos = [source for source in sources if _means_protos(source)]
    others = [load_source(source, include) for source in sources if source not in protos]
    registries: list[Registry] = [load_proto(protos, include=include)] if protos else []
    registries += [each for each in others if isinstance(each, LoadedRegistry)]
    if written := [each for each in others if not isinstance(each, LoadedRegistry)]:
        classes = _without_extended_bases([cls for each in written for cls in each.values()])
        services = [service for each in written for service in each.services.values()]
        registries.append(Registry(classes, services))
    return registries


def load_source(source: str, include: Sequence[str] = ()) -> Registry:
    """Return a Registry for a `.proto`, a folder, a descriptor set, `module` or `module:Class`.

    A module may also be named by the path of its file. The name of a Python package means the
    package's classes. If the package declares none, the name means the `.proto` files in its
    folder.
    """
    if _means_protos(source):
        return load_proto(source, include=include)
    if os.path.exists(source) and not (os.path.isdir(source) or _is_python_file(source)):
        if os.path.isfile(source) and not os.path.getsize(source):
            raise SchemaError("expected a descriptor set, but the file is empty", source)
        return load_descriptor_set(source)
    module = source.partition(":")[0]
    if not (_is_dotted_name(module) or _is_python_file(module)):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), source)
    registry = _declared_registry(import_object(source))
    if registry is not None:
        return registry
    if not _has_protos(source):
        raise SchemaError("the module declares no message or enum classes", source)
    return load_proto(source, include=include)


def _declared_registry(found: Any) -> Registry | None:
    """Return a Registry for a module, class or service, or `None` if a module declares nothing.

    A module with `__all__ = []` is empty on purpose, and gives an empty Registry.
    """
    is_module = isinstance(found, ModuleType)
    if is_module and hasattr(getattr(found, "DESCRIPTOR", None), "serialized_pb"):
        return load_descriptor_set(found.DESCRIPTOR)  # protoc generated it.
    own = [found]
    if is_module:
        own = [each for module in _modules_of(found) for each in _declared_in(module)]
    if not own and getattr(found, "__all__", None) != []:
        return None
    return Registry(
        _without_extended_bases(gather(own)), [each for each in own if isinstance(each, Service)]
    )


def paths_of(registry: Registry) -> set[str]:
    """Return the paths of the files that a result of `load_source` was read from."""
    if isinstance(registry, LoadedRegistry):
        return {each.file.path for each in registry.scopes.symbols if each.file.source}
    modules = (sys.modules.get(cls.__module__) for cls in registry.values())
    return {path for module in modules if (path := getattr(module, "__file__", None))}


def import_object(name: str) -> Any:
    """Import and return `module` or `module:Outer.Inner`. Search the working directory first."""
    module, _, attributes = name.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())  # As `python -m pywire` does.
    try:
        with redirect_stdout(sys.stderr):  # Keep the module's prints out of the command's output.
            found = _run_file(module) if _is_python_file(module) else import_module(module)
        return reduce(getattr, attributes.split("."), found) if attributes else found
    except (Exception, SystemExit) as error:  # The module is the user's, and may raise anything.
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise SchemaError("there is no such file or module", module) from None
        raise SchemaError(f"cannot import {printable(name)}: {error}") from None


def _run_file(path: str) -> ModuleType:
    """Run a `.py` file, and return it as a module.

    Modules that the previous file imported from its own folder are forgotten first. So two versions
    of a schema can be loaded in turn, and each imports the modules that are beside it.
    """
    while _imported_from_beside:
        sys.modules.pop(_imported_from_beside.pop(), None)
    spec = util.spec_from_file_location(os.path.abspath(path), path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    folder, before = os.path.dirname(spec.name), set(sys.modules)
    sys.path.insert(0, folder)  # As `python PATH` does.
    try:
        spec.loader.exec_module(module)
    finally:
        sys.path.remove(folder)
    new = sys.modules.keys() - before
    beside = {name.removesuffix(".py") for name in os.listdir(folder)} & new
    _imported_from_beside.update(name for name in new if name.partition(".")[0] in beside)
    return module


def _modules_of(module: ModuleType) -> list[ModuleType]:
    """Return `module` and, if it is a package that pywire printed, all modules below it."""
    if not (hasattr(module, "__path__") and util.find_spec(f"{module.__name__}.{INDEX_MODULE}")):
        return [module]
    below = pkgutil.walk_packages(module.__path__, f"{module.__name__}.")
    return [module, *(import_object(each.name) for each in below)]


def _declared_in(module: ModuleType) -> list[Any]:
    """Return the services and classes of a module, except bundled classes that it only imports."""
    exported = [getattr(module, name, None) for name in getattr(module, "__all__", ())]
    held = [*vars(module).values()]
    own = [each for each in held if is_type(each) and not bundled_file_of(each)]
    own += [each for each in held if is_type(each) and each.__module__ == module.__name__]
    own += filter(is_type, exported)
    bases = {base for cls in own for base in cls.__bases__}
    own = [cls for cls in own if not (cls in bases and _only_holds_methods(cls))]
    return [*own, *(each for each in held if isinstance(each, Service))]


def _only_holds_methods(cls: Any) -> bool:
    """Whether a base class has no `name=`, no `@dataclass` and no fields, and so is not a type."""
    is_declared = "__dataclass_fields__" in vars(cls) or cls.__schema__.by_name
    return full_name(cls) == cls.__name__ and not is_declared


def _without_extended_bases(classes: list[Any]) -> list[Any]:
    """Drop each class for which `classes` has a subclass with the same full name.

    Such a subclass adds extensions to its base, and takes the place of the base.
    """
    bases = ((cls, base) for cls in classes for base in filter(is_type, cls.__mro__[1:]))
    extended = {base for cls, base in bases if full_name(base) == full_name(cls)}
    return [cls for cls in classes if cls not in extended]


def _is_python_file(path: str) -> bool:
    return path.endswith(".py") and os.path.isfile(path)


def _is_dotted_name(text: str) -> bool:
    return all(map(str.isidentifier, text.split(".")))


def _means_protos(source: str) -> bool:
    return source.lower().endswith(".proto") or _means_a_folder(source)


def _means_a_folder(source: str) -> bool:
    """Whether `source` names a folder of `.proto` files.

    A bare name, such as `shop`, could also mean a Python package or the module `shop.py`. A package
    wins over the folder. If both the folder and `shop.py` exist, raise `SchemaError`.
    """
    if not _is_dotted_name(source):
        return os.path.isdir(source)
    if _is_python_file(os.path.join(source, "__init__.py")) or not _has_protos(source):
        return False
    if _is_python_file(f"{source}.py"):
        reason = f"this is a folder of .proto files and a module; write {source}/ or {source}.py"
        raise SchemaError(reason, source)
    return True


def _has_protos(path: str) -> bool:
    names = (name for _, _, names in os.walk(path) for name in names)
    return any(name.lower().endswith(".proto") for name in names)
