"""A schema in each form that it can be given to others in."""

from __future__ import annotations

from collections.abc import Container
from copy import deepcopy

from pywire.binary.writer import encode
from pywire.model.editing import ensure
from pywire.model.registry import Registry
from pywire.model.schema import full_name
from pywire.proto.export.as_proto.printer import proto_source
from pywire.proto.export.as_python.printer import python_source
from pywire.proto.export.descriptor_sets import load_classes
from pywire.proto.export.outline import Outline
from pywire.proto.linking.features import EDITION_2024, PROTO3, is_since
from pywire.proto.loading.bundled_descriptors import bundled_classes, bundled_file, is_googles
from pywire.proto.loading.bundled_files import BUNDLED_FILES
from pywire.proto.loading.load import load_descriptor_set
from pywire.proto.registry import LoadedRegistry
from pywire.schemas.google import FeatureSet, FileDescriptorProto, FileDescriptorSet


class Outputs:
    """The forms of a Registry, which was loaded or holds classes that a person wrote."""

    def __init__(self, registry: Registry) -> None:
        if isinstance(registry, LoadedRegistry):
            self._registry = registry
        elif registry or registry.services:
            self._registry = load_classes([*registry.values(), *registry.services.values()])
        else:
            empty = FileDescriptorProto(name="messages.proto", syntax=PROTO3)
            self._registry = load_descriptor_set(FileDescriptorSet(file=[empty]))
        self._set = self._registry.descriptor_set()
        self._files = {file.name or "": file for file in self._set.file}
        # A descriptor set does not say which of its files it was made for.
        imported = {name for f in self._set.file for name in f.dependency + f.option_dependency}
        imported &= BUNDLED_FILES.keys()
        if registry is self._registry:
            imported = set(filter(is_googles, imported))
        self.roots = [name for name in self._registry.roots if name not in imported]
        """The names of the files that the schema is about. The others are there to be imported."""
        files = {symbol.file for symbol in self._registry.scopes.symbols}
        self._stripped = {
            file.name for file in files if not file.source and is_since(file.edition, EDITION_2024)
        }
        self._bundled: list[str] = []
        for name, file in self._files.items():
            if name not in self.roots and _is_as_bundled(file, self._bundled):
                self._bundled.append(name)

    def descriptors(self) -> bytes:
        """A FileDescriptorSet of all files."""
        return encode(self._set)

    def proto_names(self) -> list[str]:
        """The names of all files but those that come with protoc."""
        return [name for name in self._files if not (name in self._bundled and is_googles(name))]

    def proto(self, name: str) -> str:
        """The source of one file."""
        file = self._files[name]
        if name in self._stripped:
            file = _with_lax_rules(file)
        return proto_source(file, self._registry)

    def python(self) -> str:
        """The source of a module."""
        files = [file for name, file in self._files.items() if name not in self._bundled]
        bundled = {full_name(cls): cls for name in self._bundled for cls in bundled_classes(name)}
        return python_source(files, set(self.roots), self._registry, bundled)


def _with_lax_rules(file: FileDescriptorProto) -> FileDescriptorProto:
    """From edition 2024, source must ask for freedoms that protoc strips from a descriptor set."""
    file = deepcopy(file)
    features = ensure(ensure(file, "options"), "features")
    if features.enforce_naming_style is None:
        features.enforce_naming_style = FeatureSet.EnforceNamingStyle.STYLE_LEGACY
    if features.default_symbol_visibility is None:
        visibility = FeatureSet.VisibilityFeature.DefaultSymbolVisibility
        features.default_symbol_visibility = visibility.EXPORT_ALL
    return file


def _is_as_bundled(file: FileDescriptorProto, others: Container[str]) -> bool:
    """Whether the bundled file has all that this one declares, as it has for an older version."""
    if file.name not in BUNDLED_FILES or not all(name in others for name in file.dependency):
        return False
    return _declared(file) <= _declared(bundled_file(file.name).descriptor)


def _declared(file: FileDescriptorProto) -> set[tuple[object, ...]]:
    traits = "number", "label", "type", "type_name"
    parts = Outline(file).top.walk()
    return {(each.name, *(getattr(each.descriptor, t, None) for t in traits)) for each in parts}
