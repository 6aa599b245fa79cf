"""SavedModels of dense layers, laid out as Keras 3 exports them."""

from pathlib import Path

import numpy as np

from pywire import dump, encode, from_text
from pywire.schemas.tensorflow import (
    DataType,
    FunctionDef,
    FunctionDefLibrary,
    GraphDef,
    MetaGraphDef,
    OpDef,
    SavedModel,
    SavedObjectGraph,
    TrackableObjectGraph,
)
from pywire.tensorflow import to_shape
from tests.checkpoint_writer import write_checkpoint
from tests.samples import node
from tests.tensorflow.models import FLOAT, const

SHAPES = {"kernel": [2, 2], "bias": [2]}


def numbered(name, number):
    return f"{name}_{number}" if number else name


def export(folder, weights=(1, 2, 3), first=0, layers=None, edit=None):
    """Write a model with a layer for each of `weights`. Keras numbers its layers from `first`.

    `edit` may change the MetaGraphDef and the arrays, which are by key, before they are written.
    """
    layers = layers or [numbered("dense", first + index) for index in range(len(weights))]
    scope = numbered("sequential", min(first, 1))
    names = [f"{scope}/{layer}/{part}" for layer in layers for part in SHAPES]
    values = [np.full(shape, weight, "float32") for weight in weights for shape in SHAPES.values()]
    arrays = {f"variables/{i}/.ATTRIBUTES/VARIABLE_VALUE": value for i, value in enumerate(values)}
    call = _call(f"__inference_call_{100 + first}", scope, layers, first)
    objects = np.array(encode(_stored_objects(names, arrays)), object)
    nodes = [node("x", "Placeholder", dtype=FLOAT), const("Const", objects)]
    for name, value in zip(names, values, strict=True):
        shape = to_shape(value.shape)
        nodes.append(node(name, "VarHandleOp", shape=shape, shared_name=name, dtype=FLOAT))
        nodes.append(node(f"{name}/Read/ReadVariableOp", "ReadVariableOp", name))
    nodes.append(node("StatefulPartitionedCall", "StatefulPartitionedCall", "x", *names))
    meta = from_text(
        MetaGraphDef,
        """signature_def { key: "serve" value {
             inputs { key: "x" value { name: "x:0" } }
             outputs { key: "y" value { name: "StatefulPartitionedCall:0" } } } }""",
    )
    attr = f"attr {{ key: 'f' value {{ func {{ name: '{call.signature.name}' }} }} }}"
    nodes[-1].attr = from_text(type(nodes[-1]), attr).attr
    meta.graph_def = GraphDef(node=nodes, library=FunctionDefLibrary(function=[call]))
    meta.object_graph_def = _objects(names, call.signature.name)
    arrays["_CHECKPOINTABLE_OBJECT_GRAPH"] = objects
    if edit:
        edit(meta, arrays)
    write_checkpoint(f"{folder}/variables/variables", arrays)
    dump(SavedModel(meta_graphs=[meta]), Path(folder, "saved_model.pb"))
    return folder


def _call(name, scope, layers, first):
    """Each dense layer is followed by a layer that has no variables."""
    arguments, nodes, last = [OpDef.ArgDef(name="x", type=FLOAT)], [], "x"
    for index, layer in enumerate(layers):
        for op in ("MatMul", "BiasAdd"):
            step = f"{scope}/{layer}/{op}"
            argument = f"{step}/ReadVariableOp/resource".lower().replace("/", "_")
            arguments.append(OpDef.ArgDef(name=argument, type=DataType.DT_RESOURCE))
            nodes.append(node(f"{step}/ReadVariableOp", "ReadVariableOp", argument))
            nodes.append(node(step, op, last, f"{step}/ReadVariableOp:value:0", T=FLOAT))
            last = f"{step}:output:0"
        nodes.append(node(f"{scope}/{numbered('re_lu', first + index)}/Relu", "Relu", last))
        last = f"{nodes[-1].name}:activations:0"
    reads = sorted(each.name for each in nodes if each.op == "ReadVariableOp")
    nodes.append(node("NoOp", "NoOp", *(f"^{read}" for read in reads)))
    nodes.append(node("Identity", "Identity", last, "^NoOp"))
    results = [OpDef.ArgDef(name="identity", type=FLOAT)]
    return FunctionDef(
        signature=OpDef(name=name, input_arg=arguments, output_arg=results, control_output=reads),
        node_def=nodes,
        ret={"identity": "Identity:output:0"},
        control_ret={read: read for read in reads},
    )


def _roots(count):
    """The root, the list of variables and the function. The variables are from index 3 on."""
    edges = "".join(f"children {{ node_id: {3 + i} local_name: '{i}' }}" for i in range(count))
    return f"""nodes {{ children {{ node_id: 1 local_name: 'variables' }}
                        children {{ node_id: 2 local_name: 'serve' }} }}
               nodes {{ {edges} }} nodes {{ }}"""


def _stored_objects(names, keys):
    variables = "".join(
        f"nodes {{ attributes {{ name: 'VARIABLE_VALUE' full_name: '{n}' checkpoint_key: '{k}' }}}}"
        for n, k in zip(names, keys, strict=True)
    )
    return from_text(TrackableObjectGraph, _roots(len(names)) + variables)


def _objects(names, function):
    text = _roots(len(names)).removesuffix("}")
    text += f"function {{ concrete_functions: '{function}' }} }}"
    text += "".join(f"nodes {{ variable {{ name: '{name}' trainable: true }} }}" for name in names)
    captured = list(range(3, 3 + len(names)))
    text += f"concrete_functions {{ key: '{function}' value {{ bound_inputs: {captured} }} }}"
    return from_text(SavedObjectGraph, text)
