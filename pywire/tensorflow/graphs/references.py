"""Every place outside a graph's nodes that names one of them.

TensorFlow 1 keeps some of these in collections, as encoded messages. The classes here declare only
the fields of those that hold names. The rest are carried along as unknown fields.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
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
"""The collections whose bytes TensorFlow reads as messages."""


def references(meta: MetaGraphDef) -> Iterator[tuple[str, str]]:
    """Each name of a node or a tensor outside the graph itself, after the place that holds it."""
    for place, holder in _holders(meta):
        yield from ((place, name) for name in names_in(holder))
    for key, collection in meta.collection_def.items():
        for item in items_of(collection):
            place = f"collection_def{subscript(key)}"
            yield from ((place, name) for name in names_in(opened(key, item)))


def rename_references(meta: MetaGraphDef, rename: Rename) -> None:
    """Put `rename(name)` in the place of each name that `references` gives."""
    for _, holder in _holders(meta):
        _rename_in(holder, rename)
    for key, collection in meta.collection_def.items():
        items = items_of(collection)
        for index, item in enumerate(items):
            message = opened(key, item)
            if message is None or all(rename(name) == name for name in names_in(message)):
                continue
            _rename_in(message, rename)
            if isinstance(item, google.Any):
                item.value = encode(message)
            else:
                items[index] = rename(item) if isinstance(item, str) else encode(message)


def names_in(root: Message | None) -> Iterator[str]:
    """The names of nodes and tensors in a message, such as a signature, at any depth."""
    for message, attribute in _name_fields(root):
        value = getattr(message, attribute)
        if isinstance(value, dict):
            value = [*value, *value.values()]
        yield from filter(None, [value] if isinstance(value, str) else value)


def items_of(collection: CollectionDef) -> list[Any]:
    """The collection's own list of names, bytes or `Any`s. Numbers refer to nothing."""
    held = collection.node_list or collection.bytes_list or collection.any_list
    return held.value if held else []


def opened(key: str, item: str | bytes | google.Any) -> Message | None:
    """An item of a collection as a new message, or `None` if its form is not known."""
    if isinstance(item, str):
        return CollectionDef.NodeList(value=[item])
    cls = _COLLECTED.get(key)
    if isinstance(item, google.Any):
        cls = AssetFileDef if item.type_url.endswith("/tensorflow.AssetFileDef") else None
        item = item.value
    try:
        return decode(cls, item) if cls else None
    except DecodeError:
        return None


def collected(meta: MetaGraphDef, key: str) -> list[Message | None]:
    """Each item of a collection, opened."""
    return [opened(key, item) for item in items_of(meta.collection_def.get(key, CollectionDef()))]


def collected_variables(meta: MetaGraphDef, key: str) -> Iterator[str]:
    """The tensors of the variables in a collection. Old files list them as plain names."""
    for item in collected(meta, key):
        yield from [item.variable_name] if isinstance(item, VariableDef) else names_in(item)


def assets_of(meta: MetaGraphDef) -> list[AssetFileDef]:
    """The files that a model needs. TensorFlow 1 lists them in a collection."""
    listed = collected(meta, "saved_model_assets")
    return [*meta.asset_file_def, *(item for item in listed if isinstance(item, AssetFileDef))]


def _holders(meta: MetaGraphDef) -> Iterator[tuple[str, Message | None]]:
    for key, signature in meta.signature_def.items():
        yield f"signature_def{subscript(key)}", signature
    yield "saver_def", meta.saver_def
    yield from (("asset_file_def", asset) for asset in meta.asset_file_def)
    objects = meta.object_graph_def.nodes if meta.object_graph_def else []
    yield from (("object_graph_def", each.constant) for each in objects)


def _name_fields(root: Message | None) -> Iterator[tuple[Message, str]]:
    for message, _ in walk(root) if root else ():
        for attribute in _NAME_FIELDS.get(type(message), "").split():
            if getattr(message, attribute):
                yield message, attribute


def _rename_in(root: Message | None, rename: Rename) -> None:
    for message, attribute in list(_name_fields(root)):
        value = getattr(message, attribute)
        if isinstance(value, dict):
            value = {rename(key): rename(item) for key, item in value.items()}
        else:
            value = rename(value) if isinstance(value, str) else list(map(rename, value))
        setattr(message, attribute, value)
