"""Exports a schema as `.proto` source, as Python source, or as a descriptor set."""

from __future__ import annotations

from collections.abc import Container
from copy import deepcopy

from pywire.binary.writer import encode
from pywire.model.editing import ensure
from pywire.model.registry import Registry
from pywire.model.schema import full_name
from pywire.proto.export.as_proto.printer import proto_source
from pywire.proto.export.as_python.package import package_modules
from pywire.proto.export.as_python.printer import python_source
from pywire.proto.export.descriptor_sets import load_classes
from pywire.proto.export.outline import Outline
from pywire.proto.linking.features import EDITION_2024, PROTO3, is_since
from pywire.proto.loading.bundled_descriptors import bundled_classes, bundled_file, is_google_file
from pywire.proto.loading.bundled_files import BUNDLED_FILES
from pywire.proto.loading.descriptor_sets import read_descriptors
from pywire.proto.loading.load import load_descriptor_set
from pywire.proto.registry import LoadedRegistry, registry_of
from pywire.schemas.google import FeatureSet, FileDescriptorProto, FileDescriptorSet


class SchemaExporter:
    """Exports one or more Registries as a single schema.

    Each Registry may be loaded from files, or may hold classes that were declared in Python.
    """

    def __init__(self, *registries: Registry) -> None:
        loaded = [_loaded(registry) for registry in registries]
        self._registry = loaded[0] if len(loaded) == 1 else _joined(loaded)
        self._set = self._registry.descriptor_set()
        self._files = {file.name or "": file for file in self._set.file}
        # A descriptor set does not say which of its files are the user's own, and which are only
        # imports. So guess that an imported file is not the user's if pywire bundles that file.
        imported = {name for f in self._set.file for name in f.dependency + f.option_dependency}
        imported &= BUNDLED_FILES.keys()
        if any(isinstance(registry, LoadedRegistry) for registry in registries):
            imported = set(filter(is_google_file, imported))
        self.roots = [name for name in self._registry.roots if name not in imported]
        """The names of the schema's own files, as opposed to files that it only imports."""
        files = {symbol.file for symbol in self._registry.scopes.symbols}
        self._stripped = {
            file.name for file in files if not file.source and is_since(file.edition, EDITION_2024)
        }
        """The files from which protoc may have removed features. See `_with_lax_rules`."""
        self._bundled: list[str] = []
        """The imported files for which pywire's bundled classes can be used."""
        for name, file in self._files.items():
            if name not in self.roots and _is_as_bundled(file, self._bundled):
                self._bundled.append(name)

    def descriptors(self) -> bytes:
        """Return an encoded FileDescriptorSet of all files."""
        return encode(self._set)

    def proto_names(self) -> list[str]:
        """Return the names of all files, except the files that come with protoc."""
        return [
            name for name in self._files if not (name in self._bundled and is_google_file(name))
        ]

    def proto(self, name: str) -> str:
        """Return the `.proto` source of the file with this name."""
        file = self._files[name]
        if name in self._stripped:
            file = _with_lax_rules(file)
        return proto_source(file, self._registry)

    def python(self) -> str:
        """Return the source of one Python module for the whole schema."""
        files, bundled = self._printed_and_bundled()
        return python_source(files, set(self.roots), self._registry, bundled)

    def python_package(self) -> tuple[dict[str, str], dict[str, str]]:
        """Return two dicts: the source of each module, and the module's name for each message."""
        files, bundled = self._printed_and_bundled()
        return package_modules(files, self._registry, bundled)

    def _printed_and_bundled(self) -> tuple[list[FileDescriptorProto], dict[str, type]]:
        """Return the files to print as Python, and the bundled classes to import for the rest."""
        files = [file for name, file in self._files.items() if name not in self._bundled]
        bundled = {full_name(cls): cls for name in self._bundled for cls in bundled_classes(name)}
        return files, bundled


def _loaded(registry: Registry) -> LoadedRegistry:
    """Return a Registry with descriptors. Hand-written classes are described and loaded again."""
    if isinstance(registry, LoadedRegistry):
        return registry
    if registry or registry.services:
        return load_classes([*registry.values(), *registry.services.values()])
    empty = FileDescriptorProto(name="messages.proto", syntax=PROTO3)
    return load_descriptor_set(FileDescriptorSet(file=[empty]))


def _joined(registries: list[LoadedRegistry]) -> LoadedRegistry:
    """Merge several Registries into one.

    If more than one Registry has a file that pywire bundles, only the first copy is kept.
    """
    files, seen = [], set()
    for registry in registries:
        for file in registry.descriptor_set().file:
            if not (file.name in seen and file.name in BUNDLED_FILES):
                files.append(file)
                seen.add(file.name)
    data = encode(FileDescriptorSet(file=files))
    roots = dict.fromkeys(name for registry in registries for name in registry.roots)
    return registry_of(*read_descriptors(data, "", roots), data)


def _with_lax_rules(file: FileDescriptorProto) -> FileDescriptorProto:
    """Return a copy of `file` that turns off the rules for naming style and for visibility.

    From edition 2024, a `.proto` must follow these rules unless its options turn them off. protoc
    leaves those options out of a descriptor set, so source that is printed from the set might not
    compile without this. An option that `file` does set is kept.
    """
    file = deepcopy(file)
    features = ensure(ensure(file, "options"), "features")
    if features.enforce_naming_style is None:
        features.enforce_naming_style = FeatureSet.EnforceNamingStyle.STYLE_LEGACY
    if features.default_symbol_visibility is None:
        visibility = FeatureSet.VisibilityFeature.DefaultSymbolVisibility
        features.default_symbol_visibility = visibility.EXPORT_ALL
    return file


def _is_as_bundled(file: FileDescriptorProto, others: Container[str]) -> bool:
    """Whether pywire's bundled file of the same name can be used in the place of `file`.

    The bundled file must declare everything that `file` declares, which is so if `file` is an older
    version. All imports of `file` must be in `others`, the files that already passed this test.
    """
    if file.name not in BUNDLED_FILES or not all(name in others for name in file.dependency):
        return False
    return _declared(file) <= _declared(bundled_file(file.name).descriptor)


def _declared(file: FileDescriptorProto) -> set[tuple[object, ...]]:
    """Return the name, number, label and type of each declaration in `file`."""
    traits = "number", "label", "type", "type_name"
    parts = Outline(file).top.walk()
    return {(each.name, *(getattr(each.descriptor, t, None) for t in traits)) for each in parts}
