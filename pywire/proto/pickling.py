"""A Registry whose classes can be pickled, though no module holds them.

A class is pickled as its Registry and its name, and a Registry as its blueprint. Equal blueprints
share one Registry for as long as it is in use, so a message arrives as the class that the receiving
process has for that schema, whichever side loaded it. Nothing here keeps a Registry alive.
"""

from __future__ import annotations

import copyreg
import itertools
import operator
import sys
import weakref
from functools import cached_property
from types import ModuleType
from typing import Any

from pywire.model.registry import Registry
from pywire.proto.blueprint import Blueprint, MessagePlan
from pywire.proto.classes import LoadedEnumMeta, LoadedMessageMeta, declare_classes
from pywire.proto.tree import qualified

_in_use: weakref.WeakValueDictionary[str | bytes, LoadedRegistry] = weakref.WeakValueDictionary()
"""By the text of the blueprint and, as a short cut, by each pickle of it that has arrived."""

_serial_numbers = itertools.count(1)
_dead_modules: set[str] = set()


def registry_of(blueprint: Blueprint) -> LoadedRegistry:
    """The classes of a blueprint, declared now unless they are already in use."""
    for name in _dead_modules.copy():
        _dead_modules.discard(name)
        sys.modules.pop(name, None)
    key = repr(blueprint)
    known = _in_use.get(key)
    return _in_use.setdefault(key, LoadedRegistry(blueprint)) if known is None else known


def restore_registry(pickled_blueprint: bytes) -> LoadedRegistry:
    """The Registry that a pickle stands for."""
    import pickle

    registry = _in_use.get(pickled_blueprint)
    if registry is None:
        registry = _in_use[pickled_blueprint] = registry_of(pickle.loads(pickled_blueprint))
    return registry


class LoadedRegistry(Registry):
    """The classes of a blueprint, each of which knows the way back here."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        serial = next(_serial_numbers)
        modules = {plan.package: f"{plan.package}@{serial}" for plan in blueprint.types}
        super().__init__(declare_classes(blueprint, modules))
        for package, name in modules.items():
            sys.modules[name] = _StandInModule(name, package, self)
            # The collector may run while `sys.modules` is being iterated, so removal has to wait.
            weakref.finalize(self, _dead_modules.add, name)
        for plan in blueprint.types:
            self[plan.name].__registry__ = self
            if isinstance(plan, MessagePlan):
                self[plan.name].__schema__.registry = self

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_registry, (self._pickled_blueprint,)

    @cached_property
    def _pickled_blueprint(self) -> bytes:
        """As bytes, it costs little to write with every message, or to look up on arrival."""
        import pickle

        return pickle.dumps(self._blueprint)


class _StandInModule(ModuleType):
    """Where the `__module__` of one package's classes leads.

    cloudpickle, which Dask and joblib use, takes apart any class that it cannot find there, and
    does so without consulting `copyreg`.
    """

    def __init__(self, name: str, package: str, registry: Registry) -> None:
        super().__init__(name)
        self.__package = package
        self.__registry = weakref.ref(registry)

    def __getattr__(self, name: str) -> Any:
        registry, full_name = self.__registry(), qualified(self.__package, name)
        if registry is None or full_name not in registry:
            raise AttributeError(name)
        return registry[full_name]


def _reduce_class(cls: Any) -> Any:
    registry = vars(cls).get("__registry__")
    if registry is None:  # A subclass that a person wrote is found by its name, as usual.
        return cls.__qualname__
    return operator.getitem, (registry, cls.__schema__.name)


copyreg.pickle(LoadedMessageMeta, _reduce_class)
copyreg.pickle(LoadedEnumMeta, _reduce_class)
