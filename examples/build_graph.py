"""Build a TensorFlow graph with no TensorFlow, edit it, and show what the edit changed.

Usage: python examples/build_graph.py OUTPUT. This script wrote examples/model.pb.
"""

import copy
import sys

import pywire
from pywire.schemas.tensorflow import DataType, GraphDef, NodeDef, VersionDef
from pywire.tensorflow import TensorBuilder, to_attr, to_shape

FLOAT = DataType.DT_FLOAT


def node(name: str, op: str, *inputs: str, **attrs: object) -> NodeDef:
    attr = {key: to_attr(value) for key, value in attrs.items()}
    return NodeDef(name=name, op=op, input=list(inputs), attr=attr)


weights = TensorBuilder(FLOAT, [2, 1]).by_scalars().put(0.5).put(-2).build()
linear = GraphDef(
    node=[
        node("x", "Placeholder", dtype=FLOAT, shape=to_shape([None, 2])),
        node("dense/weights", "Const", dtype=FLOAT, value=weights),
        node("dense/MatMul", "MatMul", "x", "dense/weights", T=FLOAT),
        node("y", "Identity", "dense/MatMul", T=FLOAT),
    ],
    versions=VersionDef(producer=27),
)

# Messages are dataclasses, and repeated fields are ordinary lists.
rectified = copy.deepcopy(linear)
rectified.node.insert(3, node("dense/Relu", "Relu", "dense/MatMul", T=FLOAT))
rectified.node[-1].input[0] = "dense/Relu"

for change in pywire.diff(linear, rectified):
    print(change.kind, change.path)
pywire.dump(rectified, sys.argv[1])
