"""The schema that a person means by a name on the command line."""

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
"""The modules that the last `.py` file took from its own folder."""


def load_sources(sources: Sequence[str], include: Sequence[str] = ()) -> list[Registry]:
    """The classes of several sources, each as for `load_source`.

    All `.proto` files share one Registry, and so do all classes that a person wrote, because a type
    that two of those sources use must be declared once.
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
    """The classes of a `.proto` or a folder of them, a descriptor set, `module` or `module:Class`.

    A module may also be named by the path of its file. The bare name of a package means its
    classes or, if it declares none, the `.proto` files in its folder.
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
    if registry is None and not _has_protos(source):
        raise SchemaError("the module declares no message or enum classes", source)
    return load_proto(source, include=include) if registry is None else registry


def _declared_registry(found: Any) -> Registry | None:
    """What a module or a class declares, or `None` if that is nothing and not on purpose."""
    is_module = isinstance(found, ModuleType)
    if is_module and hasattr(getattr(found, "DESCRIPTOR", None), "serialized_pb"):
        return load_descriptor_set(found.DESCRIPTOR)  # protoc generated it.
    own = [each for m in _modules_of(found) for each in _declared_in(m)] if is_module else [found]
    if not own and getattr(found, "__all__", None) != []:
        return None
    return Registry(_without_extended_bases(gather(own)), [each for each in own if isinstance(each, Service)])


def paths_of(registry: Registry) -> set[str]:
    """The files that the classes of `load_source` were read from."""
    if isinstance(registry, LoadedRegistry):
        return {each.file.path for each in registry.scopes.symbols if each.file.source}
    modules = (sys.modules.get(cls.__module__) for cls in registry.values())
    return {path for module in modules if (path := getattr(module, "__file__", None))}


def import_object(name: str) -> Any:
    """What `module` or `module:Outer.Inner` stands for. The working directory is searched first."""
    module, _, attributes = name.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())  # As `python -m pywire` would have it.
    try:
        with redirect_stdout(sys.stderr):  # What the module prints is no part of the output.
            found = _run_file(module) if _is_python_file(module) else import_module(module)
        return reduce(getattr, attributes.split(".") if attributes else (), found)
    except (Exception, SystemExit) as error:  # The module is the user's, and may raise anything.
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise SchemaError("there is no such file or module", module) from None
        raise SchemaError(f"cannot import {printable(name)}: {error}") from None


def _run_file(path: str) -> ModuleType:
    """Two versions of a file can be loaded in turn, and each gets the modules beside it."""
    while _imported_from_beside:
        sys.modules.pop(_imported_from_beside.pop(), None)
    spec = util.spec_from_file_location(os.path.abspath(path), path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    folder, before = os.path.dirname(spec.name), set(sys.modules)
    sys.path.insert(0, folder)  # As `python PATH` would have it.
    try:
        spec.loader.exec_module(module)
    finally:
        sys.path.remove(folder)
    new = sys.modules.keys() - before
    beside = {name.removesuffix(".py") for name in os.listdir(folder)} & new
    _imported_from_beside.update(name for name in new if name.partition(".")[0] in beside)
    return module


def _modules_of(module: ModuleType) -> list[ModuleType]:
    """The module itself and, if it is a printed package, all modules below it."""
    if not (hasattr(module, "__path__") and util.find_spec(f"{module.__name__}.{INDEX_MODULE}")):
        return [module]
    below = pkgutil.walk_packages(module.__path__, f"{module.__name__}.")
    return [module, *(import_object(each.name) for each in below)]


def _declared_in(module: ModuleType) -> list[Any]:
    """Its services, and its classes but for the bundled ones that it merely imports."""
    exported = [getattr(module, name, None) for name in getattr(module, "__all__", ())]
    held = [*vars(module).values()]
    own = [each for each in held if is_type(each) and not bundled_file_of(each)]
    own += [each for each in held if is_type(each) and each.__module__ == module.__name__]
    own += filter(is_type, exported)
    bases = {base for cls in own for base in cls.__bases__}
    own = [cls for cls in own if not (cls in bases and _only_holds_methods(cls))]
    return [*own, *(each for each in held if isinstance(each, Service))]


def _only_holds_methods(cls: Any) -> bool:
    """A base with no name, no `@dataclass` and no fields is only a place for methods."""
    is_declared = "__dataclass_fields__" in vars(cls) or cls.__schema__.by_name
    return full_name(cls) == cls.__name__ and not is_declared


def _without_extended_bases(classes: list[Any]) -> list[Any]:
    """A subclass that adds extensions has the full name of its base, and takes its place."""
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
    """A bare name, such as `shop`, could also mean the module `shop.py` or a package."""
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
