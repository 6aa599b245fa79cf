"""Lets loaded classes be pickled.

`pickle` normally saves a class as a module and a name, but a loaded class cannot be imported from
any module. So a loaded class is saved as its Registry and its full name.
"""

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
    """Adds a stand-in module to `sys.modules` for each protobuf package of a Registry.

    This is for cloudpickle, which Dask and joblib use. If cloudpickle cannot find a class in its
    `__module__`, it ignores `copyreg` and copies the class attribute by attribute.

    After a Registry is garbage collected, the next load removes that Registry's modules.
    """

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._serial = next(_serial_numbers)
        for name in _dead_modules.copy():
            _dead_modules.discard(name)
            sys.modules.pop(name, None)

    def name_for(self, package: str) -> str:
        """Return the `__module__` for the classes of a package, and add the module if needed."""
        name = f"{package}@{self._serial}"
        if name not in sys.modules:
            sys.modules[name] = _StandInModule(name, package, self._registry)
            # The garbage collector may run during a loop over `sys.modules`, so the module is only
            # noted here, and is removed later.
            weakref.finalize(self._registry, _dead_modules.add, name)
        return name


class _StandInModule(ModuleType):
    """A module whose attributes are looked up in a Registry, without keeping the Registry alive."""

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
    """Tell `pickle` to save a loaded class as `registry[name]`."""
    registry, name = cls.__schema__.registry, cls.__schema__.name
    if registry is None or registry[name] is not cls:
        return cls.__qualname__  # A subclass that a person wrote is found by its name, as usual.
    return operator.getitem, (registry, name)


copyreg.pickle(LoadedMessageMeta, _reduce_class)
copyreg.pickle(LoadedEnumMeta, _reduce_class)
