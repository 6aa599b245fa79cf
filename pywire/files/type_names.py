"""Finds a message class by its name, and lists the classes that a whole file commonly holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pywire
from pywire.errors import SchemaError, is_googles, shown, suggestion
from pywire.files.paths import FilePath, path_list
from pywire.model.message import Message
from pywire.model.schema import full_name, schema_of
from pywire.schemas import google, tensorflow
from pywire.wellknown import Types

_FILE_TYPES = (
    "GraphDef SavedModel MetaGraphDef OpList ApiDefs KernelList FingerprintDef Event Example "
    "SequenceExample NodeDef TensorProto"
)


def chosen_schema(
    cls: type[Message] | str | None,
    registry: Types | None = None,
    proto: FilePath | Iterable[FilePath] = (),
    include: FilePath | Iterable[FilePath] = (),
    descriptor_set: FilePath | None = None,
) -> tuple[type[Message] | None, Types | None]:
    """The class and the registry that `--type`, `--proto`, `-I` and `--descriptor-set` ask for."""
    protos = path_list(proto)
    if protos and descriptor_set:
        raise SchemaError("give .proto files or a descriptor set, not both")
    if registry is not None and (protos or descriptor_set):
        raise SchemaError("give a registry or the files of a schema, not both")
    if protos:
        registry = pywire.load_proto(*protos, include=include)
    elif descriptor_set:
        registry = pywire.load_descriptor_set(descriptor_set)
    if isinstance(cls, str):
        cls = find_class(cls, registry)
    elif cls is not None:
        cls = schema_of(cls).cls
    return cls, registry


def file_types() -> list[type[Message]]:
    """Return pywire's TensorFlow classes that are commonly saved as files, such as `GraphDef`."""
    return [getattr(tensorflow, name) for name in _FILE_TYPES.split()]


def own_types(registry: Types) -> list[type[Message]]:
    """Return the message classes of a registry, except for Google's, which are mostly just imports.

    If the registry has only Google's classes, those are returned.
    """
    messages = _messages(registry.values())
    own = [cls for cls in messages if not full_name(cls).startswith("google.protobuf.")]
    return own or messages


def find_class(name: str, registry: Types | None) -> type[Message]:
    """Return the class for a full name, an unambiguous short name, or `module:Class`.

    For a class in a `_pb2` module, which protoc generated, this returns pywire's class of the same
    schema.
    """
    if ":" in name:
        from pywire.proto.export.sources import import_object

        return message_class(import_object(name))
    known: list[str] = []
    wanted = name.removeprefix(".")
    for classes in _class_lists_to_search(registry):
        by_name = {full_name(cls): cls for cls in classes}
        if wanted in by_name:
            return by_name[wanted]
        matches = [each for each in by_name if each.endswith(f".{wanted}")]
        if len(matches) > 1:
            raise SchemaError(f"{shown(name)} could mean {' or '.join(matches)}")
        if matches:
            return by_name[matches[0]]
        known += by_name if "." in wanted else [cls.__name__ for cls in classes]
    hint = suggestion(wanted, known)
    if not hint and registry is None:
        hint = "; is --proto missing?"
    raise SchemaError(f"there is no message type {shown(name)}{hint}")


def message_class(cls: object) -> type[Message]:
    """`cls` itself or, for a class of Google's package, pywire's class of the same schema."""
    if isinstance(cls, type) and is_googles(cls):
        descriptor = cls.DESCRIPTOR  # type: ignore[attr-defined]
        cls = pywire.load_descriptor_set(descriptor.file)[descriptor.full_name]
    return schema_of(cls).cls


def _class_lists_to_search(registry: Types | None) -> Iterator[list[type[Message]]]:
    """Yield the lists of classes in which to look for a name, the likeliest list first.

    A list is built only when the search reaches it. So an early match avoids importing all the
    classes that come with pywire.
    """
    yield _messages(registry.values()) if registry else []
    yield file_types()
    classes = _messages(getattr(p, name) for p in (tensorflow, google) for name in p.__all__)
    for cls in classes:  # The list grows in this loop, so classes nested at any depth are found.
        classes += _messages(vars(cls).values())
    yield classes


def _messages(values: Iterable[object]) -> list[type[Message]]:
    return [value for value in values if isinstance(value, type) and issubclass(value, Message)]
