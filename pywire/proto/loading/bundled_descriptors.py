"""Makes descriptors for the bundled files, such as `google/protobuf/timestamp.proto`.

pywire ships those schemas as Python classes and not as `.proto` files. When a `.proto` imports such
a file, the file's descriptor is made from the classes.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from pywire.model.enums import EnumMeta
from pywire.model.message import MessageMeta
from pywire.model.schema import full_name
from pywire.proto.export.describing import describe_file
from pywire.proto.linking.features import PROTO3
from pywire.proto.loading.bundled_files import BUNDLED_FILES
from pywire.proto.parsing.parsed_file import File
from pywire.schemas import google, tensorflow
from pywire.schemas.google import DescriptorProto, FieldDescriptorProto, FileDescriptorProto
from pywire.wire import MAX_FIELD_NUMBER

# A class does not record which numbers are open to extensions.
_OPTION_NUMBERS = [(990, 998), (1000, MAX_FIELD_NUMBER)]
_EXTENSION_NUMBERS = {
    "FeatureSet": [(1000, 10000)],
    "FileDescriptorSet": [(536000000, 536000000)],
    "SourceCodeInfo": [(536000000, 536000000)],
}
_DESCRIPTOR = "google/protobuf/descriptor.proto"


def is_google_file(name: str) -> bool:
    """Whether the bundled file with this name is Google's. The other ones are TensorFlow's."""
    return name.startswith("google/")


def bundled_classes(name: str) -> list[Any]:
    """Return the message and enum classes of a bundled file, including nested classes."""
    package = google if is_google_file(name) else tensorflow
    classes = [getattr(package, type_name) for type_name in BUNDLED_FILES[name].types.split()]
    for cls in classes:
        classes += (v for v in vars(cls).values() if isinstance(v, (MessageMeta, EnumMeta)))
    return classes


def bundled_file_of(cls: type) -> str | None:
    """Return the name of the bundled file that declares `cls`, or `None` if there is none."""
    package = cls.__module__.rpartition(".")[0]
    return _file_by_class().get((package, cls.__qualname__.partition(".")[0]))


@cache
def _file_by_class() -> dict[tuple[str, str], str]:
    """Return the file's name for each top-level bundled class, by Python package and class name."""
    return {
        ((google if is_google_file(name) else tensorflow).__name__, type_name): name
        for name, contents in BUNDLED_FILES.items()
        for type_name in contents.types.split()
    }


@cache
def bundled_file(name: str) -> File:
    """Return the bundled file with this name. The result is cached, so do not change it."""
    contents, classes = BUNDLED_FILES[name], bundled_classes(name)
    schemas = [cls.__schema__ for cls in classes]
    if schemas:
        file = describe_file(name, schemas, contents.syntax)
    else:
        file = FileDescriptorProto(name=name, package="pb", syntax=contents.syntax)
    fields = [field for schema in schemas for field in getattr(schema, "fields", ())]
    used = {field.type for field in fields if isinstance(field.type, type)}
    imports = {bundled_file_of(cls) or "" for cls in used} | {contents.public_import}
    if contents.extension:
        file.extension.append(_extension(*contents.extension, classes[0]))
        imports.add(_DESCRIPTOR)
    file.dependency = sorted(imports - {name, ""})
    if contents.public_import:
        file.public_dependency = [file.dependency.index(contents.public_import)]
    if file.package == "google.protobuf":
        file.options = _generator_options(name, is_well_known=contents.syntax == PROTO3)
    if name == _DESCRIPTOR:
        for message in file.message_type:
            _open_to_extensions(message)
    return File(file, contents.syntax, bundled=True)


def _extension(extension: str, number: int, extendee: str, cls: type) -> FieldDescriptorProto:
    name = extension.rpartition(".")[2]
    return FieldDescriptorProto(
        name=name,
        json_name=name,
        number=number,
        label=FieldDescriptorProto.Label.LABEL_OPTIONAL,
        type=FieldDescriptorProto.Type.TYPE_MESSAGE,
        type_name=f".{full_name(cls)}",
        extendee=f".google.protobuf.{extendee}",
    )


def _generator_options(name: str, is_well_known: bool) -> google.FileOptions:
    """Return the options by which generators for other languages find their copy of the file."""
    stem = name.removeprefix("google/protobuf/").removesuffix(".proto").title().replace("_", "")
    folder = "known/" if is_well_known else ""
    return google.FileOptions(
        java_package="com.google.protobuf",
        java_outer_classname=stem + ("Proto" if is_well_known else "Protos"),
        java_multiple_files=is_well_known or None,
        go_package=f"google.golang.org/protobuf/types/{folder}{stem.lower()}pb",
        objc_class_prefix="GPB",
        csharp_namespace="Google.Protobuf." + ("WellKnownTypes" if is_well_known else "Reflection"),
    )


def _open_to_extensions(message: DescriptorProto) -> None:
    """Give a message of `descriptor.proto` the extension ranges that Google's file declares."""
    name = message.name or ""
    spans = _OPTION_NUMBERS if name.endswith("Options") else _EXTENSION_NUMBERS.get(name, [])
    message.extension_range = [
        DescriptorProto.ExtensionRange(start=low, end=high + 1) for low, high in spans
    ]
