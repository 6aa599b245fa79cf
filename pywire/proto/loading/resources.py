"""Reads files by path, whether they are on disk or are a package's resources, as in a zip."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from typing import Any, Protocol, runtime_checkable

from pywire.errors import SchemaError


@runtime_checkable
class Resource(Protocol):
    """A file or a folder as `importlib.resources.files` gives it. It need not be on disk."""

    def is_dir(self) -> bool: ...

    def iterdir(self) -> Iterator[Any]: ...

    def read_bytes(self) -> bytes: ...


class FileTree:
    """Gives access by path to files on disk, and to resources that were passed to `mount`."""

    def __init__(self) -> None:
        self._mounted: dict[str, Any] = {}

    def mount(self, resource: Any) -> str:
        """Make up a path for `resource`, which the other methods then accept, and return the path.

        For a file in a zip, the whole zip gets paths, so that the file's imports can be found too.
        """
        import zipfile  # Few programs need it, and it is slow to import.

        if isinstance(resource, zipfile.Path):
            archive = os.path.abspath(resource.root.filename or f"<zip {id(resource.root)}>")
            self._mounted[archive] = zipfile.Path(resource.root)
            return os.path.normpath(os.path.join(archive, resource.at))
        path = os.path.abspath(os.path.join(f"<resource {id(resource)}>", resource.name))
        self._mounted[path] = resource
        return path

    def exists(self, path: str) -> bool:
        """Whether there is anything at `path`."""
        return os.path.exists(path) or self.is_file(path) or self.is_folder(path)

    def is_file(self, path: str) -> bool:
        """Whether there is a regular file at `path`."""
        resource = self._resource_at(path)
        return os.path.isfile(path) if resource is None else bool(resource.is_file())

    def is_folder(self, path: str) -> bool:
        """Whether there is a folder at `path`."""
        resource = self._resource_at(path)
        return os.path.isdir(path) if resource is None else bool(resource.is_dir())

    def real_path(self, path: str) -> str:
        """Return a path that is the same for all paths that lead to one file.

        A mounted resource may really be on disk, as the files of a namespace package are. Then the
        result is the resource's path on disk.
        """
        resource = self._resource_at(path)
        return os.path.realpath(resource if isinstance(resource, os.PathLike) else path)

    def list_folder(self, folder: str) -> list[tuple[str, bool]]:
        """Return `(name, is_folder)` for each item. A link to a folder does not count as one."""
        resource = self._resource_at(folder)
        if resource is not None:
            return [(item.name, item.is_dir()) for item in resource.iterdir()]
        with os.scandir(folder) as items:
            return [(item.name, item.is_dir(follow_symlinks=False)) for item in items]

    def read(self, path: str) -> bytes:
        """Return the content of the file at `path`."""
        resource = self._resource_at(path)
        if resource is None:
            with open(path, "rb") as file:
                return file.read()
        import zipfile

        try:
            return bytes(resource.read_bytes())
        except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError) as error:
            raise SchemaError(f"cannot read this file from its zip: {error}", path) from None

    def _resource_at(self, path: str) -> Any:
        """Return the mounted resource that `path` leads to, or `None` for a path on disk."""
        for top, resource in self._mounted.items():
            if is_below(path, top):
                for name in os.path.relpath(path, top).split(os.sep):
                    resource = resource if name == os.curdir else resource.joinpath(name)
                return resource
        return None


def is_below(path: str, folder: str) -> bool:
    """Whether `path` is `folder`, or is somewhere inside it."""
    path, folder = (os.path.join(os.path.abspath(each), "") for each in (path, folder))
    return path.startswith(folder)
