"""`compat`: loads two versions of a schema, in whatever form they come, and compares them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from pywire.compare.compat.breaks import FORMATS, Break, chosen_formats, filter_by_format
from pywire.compare.compat.schemas import class_breaks, registry_breaks
from pywire.errors import SchemaError, shown
from pywire.files.paths import FilePath
from pywire.model.registry import Registry
from pywire.model.schema import full_name
from pywire.proto.export.gathering import gather, is_type
from pywire.proto.export.sources import load_source
from pywire.proto.loading.load import load_descriptor_set

_Version: TypeAlias = FilePath | bytes | Registry | ModuleType | type


def compat(
    old: _Version,
    new: _Version,
    *,
    formats: str | Iterable[str] = FORMATS,
    include: FilePath | Iterable[FilePath] = (),
) -> list[Break]:
    """Return the changes from `old` to `new` that break old data or old readers.

    An empty list means that the new version is safe. A version is a `.proto` or a folder of them, a
    descriptor set (its path or its bytes), a module or its name, `"module:Class"`, a Registry or a
    class. Two classes are compared even if their names differ. `formats` are the formats to check,
    out of "binary", "json" and "text". Imports are looked for in a version's own folders, then in
    the `include` folders, and then in the working directory.
    """
    chosen = chosen_formats(formats)
    folders = [include] if isinstance(include, (str, os.PathLike)) else list(include)
    before, after = _load(old, new, folders), _load(new, old, folders)
    if not (before or before.services):
        origin = os.fspath(old) if isinstance(old, (str, os.PathLike)) else ""
        raise SchemaError(
            "the old version declares nothing, so there is nothing to compare", origin
        )
    old_class, new_class = _named_class(old, before), _named_class(new, after)
    if old_class and new_class:
        return filter_by_format(chosen, class_breaks(old_class, new_class))
    return filter_by_format(chosen, registry_breaks(before, after))


def _load(version: Any, other: object, include: list[Any]) -> Registry:
    """The classes and services of `version`. `other` is the version that it is compared with."""
    if isinstance(version, Registry):
        return version
    if is_type(version):
        # A subclass that adds extensions has the same full name as its base, and `gather` lists the
        # subclass first. Reverse the list so that the subclass is the one kept.
        return Registry({full_name(cls): cls for cls in reversed(gather([version]))}.values())
    if isinstance(version, ModuleType):
        return load_source(version.__name__)
    if isinstance(version, bytes):
        return load_descriptor_set(version)
    if isinstance(version, (str, os.PathLike)):
        other_path = other if isinstance(other, (str, os.PathLike)) else os.sep
        own_folders = _import_folders(Path(version), Path(other_path))
        source = os.fspath(version)
        if not isinstance(version, str) and os.path.isdir(source):
            # The final slash stops `load_source` from taking the folder for a module's name.
            source = os.path.join(source, "")
        return load_source(source, [*own_folders, *include, "."])
    expected = "a path, a module, a descriptor set, a Registry or a class"
    raise SchemaError(f"expected {expected}, found {shown(version)}")


def _named_class(version: object, loaded: Registry) -> Any:
    """Return the class if `version` is a class or a string `module:Class`, and else `None`."""
    if is_type(version):
        return version
    names_an_object = isinstance(version, str) and ":" in version and not os.path.exists(version)
    if names_an_object and not loaded.services:
        return next(iter(loaded.values()), None)
    return None


def _import_folders(source: Path, other: Path) -> list[str]:
    """Return the folders in which to look first for the imports of the version at `source`.

    This keeps one version from importing the files of the other version. The two paths are compared
    from their ends, and the outermost folder is the first whose name differs. For `v1/shop/a.proto`
    and `v2/shop/a.proto`, the result is `v1` and `v1/shop`.
    """
    own, others = ([path, *path.parents] for path in (source.absolute(), other.absolute()))
    outermost = 0  # An index in `own`.
    for own_path, other_path in zip(own, others, strict=False):
        if own_path.name != other_path.name:
            break
        outermost += 1
    if not own[0].is_dir():
        outermost = max(outermost, 1)  # Always include the folder that holds the file.
    folders = own[: outermost + 1]
    return [str(folder) for folder in reversed(folders) if folder.is_dir()]
