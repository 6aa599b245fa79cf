"""Models that the tests of whole models share."""

import os
import shutil

import numpy as np

from pywire import dump, encode, from_text, load
from pywire.schemas.google import Any
from pywire.schemas.tensorflow import (
    AssetFileDef,
    CollectionDef,
    DataType,
    MetaGraphDef,
    SavedModel,
    TensorInfo,
    VariableDef,
)
from pywire.tensorflow import to_shape
from pywire.wire import WireType, encode_field
from tests.samples import ROOT, node

FLOAT = DataType.DT_FLOAT
SAVED = ROOT / "examples/saved"


def const(name, value, *inputs, **attrs):
    array = np.array(value, "float32") if not isinstance(value, np.ndarray) else value
    return node(name, "Const", *inputs, dtype=array.dtype, value=array, **attrs)


def string_field(number, content):
    return encode_field(number, WireType.LEN, content)


def session_model():
    """What TensorFlow 1 saves of `y = x * w + k` and `z = -v`, with a reference of every kind."""
    meta = from_text(
        MetaGraphDef,
        """
        graph_def {}
        saver_def { filename_tensor_name: "save/name:0" save_tensor_name: "save/done:0"
                    restore_op_name: "save/restore_all" }
        signature_def { key: "both" value {
          inputs { key: "in" value { name: "x:0" dtype: DT_FLOAT } }
          outputs { key: "y" value { name: "y:0" dtype: DT_FLOAT tensor_shape {} } }
          outputs { key: "z" value { coo_sparse { values_tensor_name: "z:0" } } } } }
        signature_def { key: "z" value { outputs { key: "z" value {
          composite_tensor { components { name: "z:0" } } } } } }
        collection_def { key: "results" value { node_list { value: ["y:0", "z"] } } }
        collection_def { key: "numbers" value { int64_list { value: 1 } } }
        """,
    )
    meta.graph_def.node = [
        node("x", "Placeholder", dtype=FLOAT),
        const("k", 2),
        const("kk", 3),
        const("w/start", 0, _class=["loc:@w"]),
        node("w", "VariableV2", dtype=FLOAT, shape=to_shape([2, 3])),
        node("w/Assign", "Assign", "w", "w/start"),
        node("v", "VariableV2", dtype=FLOAT, shape=to_shape([4])),
        node("product", "Mul", "x", "w:0", "^k"),
        node("y", "Add", "product", "k"),
        node("z", "Neg", "v", _class=["loc:@kk"]),
        node("save/name", "Placeholder", dtype=DataType.DT_STRING),
        const("save/keys", np.array([b"w", b"v"], object)),
        node("save/Save", "SaveV2", "save/name", "save/keys", "w", "v"),
        node("save/done", "Identity", "save/name", "^save/Save"),
        node("save/Restore", "RestoreV2", "save/name", "save/keys"),
        node("save/w", "Assign", "w", "save/Restore"),
        node("save/v", "Assign", "v", "save/Restore:1"),
        node("save/restore_all", "NoOp", "^save/w", "^save/v"),
        const("path", np.array(b"", object)),
    ]
    w = VariableDef(
        variable_name="w:0", initializer_name="w/Assign", initial_value_name="w/start:0"
    )
    values = string_field(1, b"z:0") + string_field(2, b"\x0a\3k:0\x12\3k:0")
    for key, items in {
        "variables": [encode(w), encode(VariableDef(variable_name="v:0"))],
        "trainable_variables": [encode(w)],
        "while_context": [string_field(1, b"loop") + b"\x10\x0a" + string_field(9, values)],
    }.items():
        meta.collection_def[key] = CollectionDef(bytes_list=CollectionDef.BytesList(value=items))
    asset = AssetFileDef(tensor_info=TensorInfo(name="path:0"), filename="words.txt")
    packed = Any(type_url="type.googleapis.com/tensorflow.AssetFileDef", value=encode(asset))
    meta.collection_def["saved_model_assets"] = CollectionDef(
        any_list=CollectionDef.AnyList(value=[packed])
    )
    return meta


def copied(target, edit=None, source=SAVED / "1"):
    """A copy of a SavedModel's folder, in which `edit` has changed the MetaGraphDef."""
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    for folder in (target, f"{target}/variables"):
        os.chmod(folder, 0o755)
    if edit:
        model = load(SavedModel, target)
        edit(model.meta_graphs[0])
        dump(model, f"{target}/saved_model.pb")
    return target


def named(nodes, name):
    return next(each for each in nodes if each.name == name)


def function(meta, start):
    functions = meta.graph_def.library.function
    return next(each for each in functions if each.signature.name.startswith(start))
