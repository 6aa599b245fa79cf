"""Lets a loaded class be pickled, though no module holds it: as its Registry and its name."""

from __future__ import annotations

import copyreg
import itertools
import operator
import sys
import weakref
from types import ModuleType
from typing import Any

from pywire.model.registry import Registry
from pywire.proto.linking.symbols import qualified
from pywire.proto.loading.classes import LoadedEnumMeta, LoadedMessageMeta

_serial_numbers = itertools.count(1)
_dead_modules: set[str] = set()


class StandInModules:
    """Puts into `sys.modules` a module for each package of a Registry, for as long as that lives.

    cloudpickle, which Dask and joblib use, takes apart any class that it cannot find in its
    `__module__`, and does so without consulting `copyreg`.
    """

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._serial = next(_serial_numbers)
        for name in _dead_modules.copy():
            _dead_modules.discard(name)
            sys.modules.pop(name, None)

    def name_for(self, package: str) -> str:
        """The `__module__` for the classes of a package."""
        name = f"{package}@{self._serial}"
        if name not in sys.modules:
            sys.modules[name] = _StandInModule(name, package, self._registry)
            # The collector may run while `sys.modules` is being iterated, so removal has to wait.
            weakref.finalize(self._registry, _dead_modules.add, name)
        return name


class _StandInModule(ModuleType):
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
    registry, name = cls.__schema__.registry, cls.__schema__.name
    if registry is None or registry[name] is not cls:
        return cls.__qualname__  # A subclass that a person wrote is found by its name, as usual.
    return operator.getitem, (registry, name)


copyreg.pickle(LoadedMessageMeta, _reduce_class)
copyreg.pickle(LoadedEnumMeta, _reduce_class)
