"""The message classes that a file may hold, and those that a type's name can mean."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pywire.detect.types import Candidates
from pywire.errors import SchemaError, shown, suggestion
from pywire.model.message import Message
from pywire.model.registry import Registry
from pywire.model.schema import full_name, schema_of
from pywire.schemas import google, tensorflow

_FILE_TYPES = (
    "GraphDef SavedModel MetaGraphDef OpList ApiDefs KernelList FingerprintDef Event Example "
    "SequenceExample NodeDef TensorProto"
)
_SETTINGS_TYPES = "CheckpointState ModelServerConfig"
# A SequenceExample with only a context has the very bytes of an Example.
_GIVES_WAY = {"tensorflow.SequenceExample": "tensorflow.Example"}


def candidates(registry: Registry | None = None) -> Candidates:
    """The types for detection to choose from: those of a schema, or else the bundled ones."""
    if registry:
        return Candidates(own_types(registry), _GIVES_WAY, are_given=True)
    settings = [getattr(tensorflow, name) for name in _SETTINGS_TYPES.split()]
    return Candidates(file_types(), _GIVES_WAY, by_name_only=settings)


def file_types() -> list[type[Message]]:
    """The bundled types that people keep in files."""
    return [getattr(tensorflow, name) for name in _FILE_TYPES.split()]


def own_types(registry: Registry) -> list[type[Message]]:
    """The messages that were loaded, less Google's own, which are mostly there as imports."""
    messages = _messages(registry.values())
    return [
        cls for cls in messages if not full_name(cls).startswith("google.protobuf.")
    ] or messages


def find_class(name: str, registry: Registry | None) -> type[Message]:
    """The class for a full name, an unambiguous short name, or `module:Class`."""
    if ":" in name:
        from pywire.proto.export.sources import import_object

        return schema_of(import_object(name)).cls
    known: list[str] = []
    wanted = name.removeprefix(".")
    for classes in _tiers(registry):
        by_name = {full_name(cls): cls for cls in classes}
        matches = (
            [wanted] if wanted in by_name else [n for n in by_name if n.endswith(f".{wanted}")]
        )
        if len(matches) > 1:
            raise SchemaError(f"{shown(name)} could mean {' or '.join(matches)}")
        if matches:
            return by_name[matches[0]]
        known += by_name if "." in wanted else [cls.__name__ for cls in classes]
    hint = suggestion(wanted, known) or ("; is --proto missing?" if registry is None else "")
    raise SchemaError(f"there is no message type {shown(name)}{hint}")


def _tiers(registry: Registry | None) -> Iterator[list[type[Message]]]:
    """The likeliest classes first, so that the others need not be imported."""
    yield _messages(registry.values()) if registry else []
    yield file_types()
    classes = _messages(getattr(p, name) for p in (tensorflow, google) for name in p.__all__)
    for cls in classes:
        classes += _messages(vars(cls).values())
    yield classes


def _messages(values: Iterable[object]) -> list[type[Message]]:
    return [value for value in values if isinstance(value, type) and issubclass(value, Message)]
