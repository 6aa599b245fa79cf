"""The schema that a person means by a name on the command line."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import reduce
from importlib import import_module, util
from types import ModuleType
from typing import Any

from pywire.errors import SchemaError, printable
from pywire.model.registry import Registry
from pywire.proto.export.gathering import gather, is_type
from pywire.proto.loading import load_descriptor_set, load_proto


def load_source(source: str, include: Sequence[str] = ()) -> Registry:
    """The classes of a `.proto` or a folder of them, a descriptor set, `module` or `module:Class`.

    A module may also be named by the path of its file.
    """
    module = source.partition(":")[0]
    if source.lower().endswith(".proto") or _is_folder_of_protos(source):
        return load_proto(source, include=include)
    if os.path.exists(source) and not (os.path.isdir(source) or _is_python_file(source)):
        return load_descriptor_set(source)
    if not (_is_python_file(module) or all(map(str.isidentifier, module.split(".")))):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), source)
    found = import_object(source)
    classes = _classes_in(found) if isinstance(found, ModuleType) else [found]
    if not classes:
        raise SchemaError("the module declares no message or enum classes", source)
    return Registry(gather(classes))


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
    """The module is named by its path, so that two versions of one can be loaded together."""
    spec = util.spec_from_file_location(os.path.abspath(path), path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    sys.path.insert(0, os.path.dirname(spec.name))  # As `python PATH` would have it.
    spec.loader.exec_module(module)
    return module


def _classes_in(module: ModuleType) -> list[Any]:
    """Those that a module declares or lists in `__all__` or, if there are none, that it holds."""
    exported = [getattr(module, name, None) for name in getattr(module, "__all__", ())]
    held = list(filter(is_type, vars(module).values()))
    own = [cls for cls in held if cls.__module__ == module.__name__]
    return [*own, *filter(is_type, exported)] or held


def _is_python_file(path: str) -> bool:
    return path.endswith(".py") and os.path.isfile(path)


def _is_folder_of_protos(path: str) -> bool:
    names = (name for _, _, names in os.walk(path) for name in names)
    is_package = os.path.exists(os.path.join(path, "__init__.py"))
    return not is_package and any(name.lower().endswith(".proto") for name in names)
