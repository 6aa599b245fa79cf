"""Finds and renames the references to nodes that a MetaGraphDef holds outside its graph.

They are in signatures, the saver, assets, the object graph and collections. A collection is a named
list, and TensorFlow 1 keeps encoded messages in some collections. The classes here declare only
those fields of such messages that hold names. The other fields are kept as unknown fields.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from pywire import STRING, Message, decode, encode, field, mapping, optional, repeated
from pywire.errors import DecodeError, subscript
from pywire.model.editing import walk
from pywire.schemas import google
from pywire.schemas.tensorflow import (
    AssetFileDef,
    CollectionDef,
    MetaGraphDef,
    SavedConstant,
    SaverDef,
    TensorInfo,
    VariableDef,
)
from pywire.tensorflow.graphs.models import node_names

Rename: TypeAlias = Callable[[str], str]


@dataclass(kw_only=True)
class _Values(Message, name="tensorflow.ValuesDef"):
    values: list[str] = repeated(1, STRING)
    external_values: dict[str, str] = mapping(2, STRING, STRING)


@dataclass(kw_only=True)
class _Context(Message, name="tensorflow.ControlFlowContextDef"):
    cond_ctxt: _Cond | None = optional(1, lambda: _Cond)
    while_ctxt: _While | None = optional(2, lambda: _While)


@dataclass(kw_only=True)
class _Cond(Message, name="tensorflow.CondContextDef"):
    pred_name: str = field(2, STRING)
    pivot_name: str = field(3, STRING)
    values_def: _Values | None = optional(5, _Values)
    nested_contexts: list[_Context] = repeated(6, _Context)


@dataclass(kw_only=True)
class _While(Message, name="tensorflow.WhileContextDef"):
    pivot_name: str = field(5, STRING)
    pivot_for_pred_name: str = field(6, STRING)
    pivot_for_body_name: str = field(7, STRING)
    loop_exit_names: list[str] = repeated(8, STRING)
    values_def: _Values | None = optional(9, _Values)
    loop_enter_names: list[str] = repeated(10, STRING)
    maximum_iterations_name: str = field(11, STRING)
    nested_contexts: list[_Context] = repeated(12, _Context)


@dataclass(kw_only=True)
class _QueueRunner(Message, name="tensorflow.QueueRunnerDef"):
    queue_name: str = field(1, STRING)
    enqueue_op_name: list[str] = repeated(2, STRING)
    close_op_name: str = field(3, STRING)
    cancel_op_name: str = field(4, STRING)


_NAME_FIELDS: dict[type[Message], str] = {
    TensorInfo: "name",
    TensorInfo.CooSparse: "values_tensor_name indices_tensor_name dense_shape_tensor_name",
    SaverDef: "filename_tensor_name save_tensor_name restore_op_name",
    SavedConstant: "operation",
    CollectionDef.NodeList: "value",
    VariableDef: "variable_name initial_value_name initializer_name snapshot_name",
    _Values: "values external_values",
    _Cond: "pred_name pivot_name",
    _While: "pivot_name pivot_for_pred_name pivot_for_body_name loop_exit_names loop_enter_names "
    "maximum_iterations_name",
    _QueueRunner: "queue_name enqueue_op_name close_op_name cancel_op_name",
}
"""For each class of message, the fields that hold names of nodes or tensors."""

_COLLECTED: dict[str, type[Message]] = {
    "cond_context": _Cond,
    "while_context": _While,
    "queue_runners": _QueueRunner,
    "savers": SaverDef,
    "global_step": VariableDef,
    "variables": VariableDef,
    **{
        f"{kind}_variables": VariableDef
        for kind in ("trainable", "local", "model", "metric", "moving_average")
    },
}
"""The class of the encoded messages in each collection that TensorFlow decodes."""


def references(meta: MetaGraphDef) -> Iterator[tuple[str, str]]:
    """Yield `(place, name)` for each name of a node or tensor that is held outside the graph."""
    for place, holder in _holders(meta):
        yield from ((place, name) for name in names_in(holder))
    for key, collection in meta.collection_def.items():
        for element in elements_of(collection):
            place = f"collection_def{subscript(key)}"
            yield from ((place, name) for name in names_in(decode_element(key, element)))


def rename_references(meta: MetaGraphDef, rename: Rename) -> None:
    """Replace each name that `references` yields with `rename(name)`."""
    for _, holder in _holders(meta):
        _rename_in(holder, rename)
    for key, collection in meta.collection_def.items():
        elements = elements_of(collection)
        for index, element in enumerate(elements):
            message = decode_element(key, element)
            if message is None or all(rename(name) == name for name in names_in(message)):
                continue
            _rename_in(message, rename)
            if isinstance(element, google.Any):
                element.value = encode(message)
            elif isinstance(element, str):
                elements[index] = rename(element)
            else:
                elements[index] = encode(message)


def names_in(root: Message | None) -> Iterator[str]:
    """Yield the names of nodes and tensors in a message, such as a signature, at any depth."""
    for message, attribute in _name_fields(root):
        value = getattr(message, attribute)
        if isinstance(value, dict):
            value = [*value, *value.values()]
        elif isinstance(value, str):
            value = [value]
        yield from filter(None, value)


def nodes_named_in(messages: Iterable[Message | None]) -> set[str]:
    """Return the names of the nodes that any of the messages refers to, without ports."""
    return node_names(name for message in messages for name in names_in(message))


def restore_nodes(meta: MetaGraphDef) -> set[str]:
    """Return a set with the name of the node that restores the variables, if there is a saver."""
    return node_names([meta.saver_def.restore_op_name]) if meta.saver_def else set()


def elements_of(collection: CollectionDef) -> list[Any]:
    """Return a collection's list of names, bytes or `Any`s. Editing the list edits the collection.

    A collection of numbers cannot name a node, and gives an empty list.
    """
    held = collection.node_list or collection.bytes_list or collection.any_list
    return held.value if held else []


def decode_element(key: str, element: str | bytes | google.Any) -> Message | None:
    """Return an element of the collection `key` as a new message, or `None` if its type is unknown.

    A plain name is wrapped in a NodeList. Bytes that fail to decode also give `None`.
    """
    if isinstance(element, str):
        return CollectionDef.NodeList(value=[element])
    cls = _COLLECTED.get(key)
    if isinstance(element, google.Any):
        cls = AssetFileDef if element.type_url.endswith("/tensorflow.AssetFileDef") else None
        element = element.value
    try:
        return decode(cls, element) if cls else None
    except DecodeError:
        return None


def decode_collection(meta: MetaGraphDef, key: str) -> list[Message | None]:
    """Return the result of `decode_element` for each element of the collection `key`."""
    return [
        decode_element(key, element)
        for element in elements_of(meta.collection_def.get(key, CollectionDef()))
    ]


def collected_variables(meta: MetaGraphDef, key: str) -> Iterator[str]:
    """Yield the tensor name of each variable in a collection. Old files list plain names there."""
    for element in decode_collection(meta, key):
        yield from (
            [element.variable_name] if isinstance(element, VariableDef) else names_in(element)
        )


def assets_of(meta: MetaGraphDef) -> list[AssetFileDef]:
    """Return the descriptions of the files that a model needs, such as vocabularies.

    They are listed in the field `asset_file_def` or, by TensorFlow 1, in the collection
    `saved_model_assets`.
    """
    listed = decode_collection(meta, "saved_model_assets")
    return [
        *meta.asset_file_def,
        *(element for element in listed if isinstance(element, AssetFileDef)),
    ]


def _holders(meta: MetaGraphDef) -> Iterator[tuple[str, Message | None]]:
    """Yield `(place, message)` for each message outside the collections that can name a node."""
    for key, signature in meta.signature_def.items():
        yield f"signature_def{subscript(key)}", signature
    yield "saver_def", meta.saver_def
    yield from (("asset_file_def", asset) for asset in meta.asset_file_def)
    objects = meta.object_graph_def.nodes if meta.object_graph_def else []
    yield from (("object_graph_def", each.constant) for each in objects)


def _name_fields(root: Message | None) -> Iterator[tuple[Message, str]]:
    """Yield `(message, attribute)` for each non-empty field within `root` that holds names."""
    for message, _ in walk(root) if root else ():
        for attribute in _NAME_FIELDS.get(type(message), "").split():
            if getattr(message, attribute):
                yield message, attribute


def _rename_in(root: Message | None, rename: Rename) -> None:
    for message, attribute in list(_name_fields(root)):
        value = getattr(message, attribute)
        if isinstance(value, dict):
            value = {rename(key): rename(element) for key, element in value.items()}
        elif isinstance(value, str):
            value = rename(value)
        else:
            value = list(map(rename, value))
        setattr(message, attribute, value)
