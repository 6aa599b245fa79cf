"""Reading files by their paths, both on disk and among a package's resources, as in a zip."""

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
    """The files on disk, and the resources that `mount` has given a path among them."""

    def __init__(self) -> None:
        self._mounted: dict[str, Any] = {}

    def mount(self, resource: Any) -> str:
        """Return a path for `resource`. A zip is mounted whole, so that imports are found in it."""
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
        """The same string for all paths to one file. A namespace package's files are on disk."""
        resource = self._resource_at(path)
        return os.path.realpath(resource if isinstance(resource, os.PathLike) else path)

    def entries(self, folder: str) -> list[tuple[str, bool]]:
        """Each name in `folder`, and whether it is a folder too. A link to a folder is not."""
        resource = self._resource_at(folder)
        if resource is not None:
            return [(entry.name, entry.is_dir()) for entry in resource.iterdir()]
        with os.scandir(folder) as entries:
            return [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]

    def read(self, path: str) -> bytes:
        """The content of the file at `path`."""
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
        """The resource that `path` leads to, or `None` if the path is one on disk."""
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
