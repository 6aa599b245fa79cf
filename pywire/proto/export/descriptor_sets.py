"""Makes a descriptor set for classes and services.

A bundled or loaded class already belongs to a file, and that file is used. New files are made for
hand-written classes.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pywire.errors import SchemaError, shown
from pywire.model.fields import Field
from pywire.model.schema import full_name
from pywire.model.services import Service
from pywire.proto.export.arranging import arrange, mentions
from pywire.proto.export.describing import describe_file
from pywire.proto.export.docstrings import AttributeDocstrings
from pywire.proto.export.gathering import gather, is_type
from pywire.proto.export.syntax_choice import ExportedDeclaration, Extension
from pywire.proto.loading.bundled_descriptors import bundled_file, bundled_file_of, is_google_file
from pywire.proto.loading.bundled_files import BUNDLED_FILES
from pywire.proto.loading.load import load_descriptor_set
from pywire.proto.parsing.parsed_file import unused_file_name
from pywire.proto.registry import LoadedRegistry
from pywire.schemas.google import FileDescriptorProto, FileDescriptorSet


def to_descriptor_set(*classes: type | Service) -> FileDescriptorSet:
    """Return a descriptor set for these classes or services, and all the types that they use.

    Each file comes after the files that it imports.
    """
    return load_classes(classes).descriptor_set()


def load_classes(given: Iterable[type | Service]) -> LoadedRegistry:
    """Make descriptors for classes and services, and return the result of loading those.

    Loading checks the descriptors against the rules of the language.
    """
    given = list(given)
    services = [each for each in given if isinstance(each, Service)]
    classes = gather(given)
    # A user who exports only bundled classes wants to see them declared, and not just imported.
    only_bundled = not services and all(map(bundled_file_of, classes))
    files = _SetBuilder(declares_tensorflow=only_bundled)
    for service in services:
        files.add_service(service)
    # Add loaded classes first, so that a user's own copy of a bundled file wins over pywire's.
    for cls in sorted(classes, key=lambda cls: cls.__schema__.registry is None):
        files.add_class(cls)
    return load_descriptor_set(files.finish())


class _SetBuilder:
    """Collects the files for classes and services. Call the `add_` methods, and then `finish`.

    With `declares_tensorflow`, TensorFlow's bundled classes are treated as hand-written classes.
    """

    def __init__(self, declares_tensorflow: bool) -> None:
        self._declares_tensorflow = declares_tensorflow
        self._files: dict[str, FileDescriptorProto] = {}
        self._file_by_name: dict[str, str] = {}
        """For the full name of each declaration that has a file, the name of that file."""
        self._without_file: dict[str, ExportedDeclaration] = {}
        """The declarations for which `finish` must make new files, by full name."""
        self._loaded: dict[int, dict[str | None, FileDescriptorProto]] = {}
        """The files of each Registry, by the Registry's `id` and the file's name."""

    def add_service(self, service: Service) -> None:
        if isinstance(service.registry, LoadedRegistry):
            self._add_loaded(service.name, service.registry)
        else:
            self._declare(service)

    def add_class(self, cls: Any) -> None:
        """Add the existing file of a class, or note that the class needs a new file.

        If `cls` only adds extensions to a base class that has a file, the base's file is used, and
        only the extensions go into a new file.
        """
        base = next(filter(self._has_file, cls.__mro__), None)
        added = _added_fields(cls, base)
        if base and full_name(base) == full_name(cls) and all(f.extension for f in added):
            self._add_file_of(base)
        else:
            self._declare(cls.__schema__)
            added = _added_fields(cls, None)
        for field in added:
            if field.extension:
                self._declare(Extension(field.extension, field))

    def finish(self) -> FileDescriptorSet:
        docstrings = AttributeDocstrings()
        for package, declarations in arrange(self._without_file):
            stem = package.replace(".", "/") or "messages"
            name = unused_file_name(f"{stem}.proto", {*self._files, *BUNDLED_FILES})
            file = self._files[name] = describe_file(name, declarations, docstrings=docstrings)
            self._file_by_name |= {each.name: name for each in declarations}
            imported = {
                self._file_by_name[used] for each in declarations for used in mentions(each)
            }
            file.dependency = sorted(imported - {name})
        return FileDescriptorSet(file=list(self._files.values()))

    def _declare(self, declaration: ExportedDeclaration) -> None:
        if self._without_file.setdefault(declaration.name, declaration) != declaration:
            raise SchemaError(f"two declarations are both named {declaration.name}")

    def _has_file(self, cls: Any) -> bool:
        if file_name := bundled_file_of(cls):
            return is_google_file(file_name) or not self._declares_tensorflow
        return is_type(cls) and isinstance(cls.__schema__.registry, LoadedRegistry)

    def _add_file_of(self, cls: Any) -> None:
        schema = cls.__schema__
        if file_name := bundled_file_of(cls):
            self._file_by_name[schema.name] = file_name
            self._files.setdefault(file_name, bundled_file(file_name).descriptor)
            return
        extensions = [field.extension for field in getattr(schema, "fields", ()) if field.extension]
        for name in schema.name, *extensions:
            self._add_loaded(name, schema.registry)

    def _add_loaded(self, name: str, registry: LoadedRegistry) -> None:
        """Add the file of `registry` that declares the full name `name`, with its imports."""
        if id(registry) not in self._loaded:
            self._loaded[id(registry)] = {f.name: f for f in registry.descriptor_set().file}
        self._file_by_name[name] = registry.file_of(name)
        wanted = [self._file_by_name[name]]
        for each in wanted:
            file, known = self._loaded[id(registry)][each], self._files.get(each)
            if known is None:
                self._files[each] = file
                wanted += file.dependency + file.option_dependency
            elif known is not file and each not in BUNDLED_FILES and known != file:
                raise SchemaError(f"two different files are both named {shown(each)}")


def _added_fields(cls: Any, base: Any) -> list[Field]:
    """Return the fields that `cls` does not inherit from `base`, or all if `base` is `None`."""
    own, inherited = (getattr(each, "__dataclass_fields__", {}) for each in (cls, base))
    fields = getattr(cls.__schema__, "fields", ())
    return [f for f in fields if own[f.attribute] is not inherited.get(f.attribute)]
