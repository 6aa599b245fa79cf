"""TensorFlow's data: seeded stand-ins for real files, or the real files themselves."""

from __future__ import annotations

import io
from pathlib import Path
from random import Random

from benchmarks.workload import Workload, encoded
from pywire import decode, guess_type, write_stream
from pywire.schemas import tensorflow as tf
from pywire.tensorflow import TensorBuilder, to_attr, to_shape

_FLOAT = tf.DataType.DT_FLOAT


def from_file(path: Path) -> Workload:
    """A real binary file of one of TensorFlow's types."""
    data = path.read_bytes()
    cls = guess_type(path, format="binary")
    return Workload(path.name, cls, data)


def made_files() -> list[Workload]:
    """A graph and an op list, shaped like real ones."""
    return [encoded("a made graph", graph(11_000)), encoded("a made op list", op_list(1900))]


def large_graph() -> Workload:
    """A graph of enough messages to set off the garbage collector several times."""
    return encoded("a graph of 250,000 messages", graph(22_728))


def small_and_packed() -> list[Workload]:
    """One small message, and long lists of numbers."""
    random = Random(0)
    attr = {"T": to_attr(_FLOAT), "transpose_a": to_attr(False), "transpose_b": to_attr(True)}
    node = tf.NodeDef(
        name="dense_1/MatMul", op="MatMul", input=["flat/Reshape", "dense/kernel2"], attr=attr
    )
    floats = [random.gauss(0, 1) for _ in range(250_000)]
    varints = [random.randrange(50_000) for _ in range(250_000)]
    return [
        encoded("a 100-byte message", node)._replace(calls=2000),
        encoded("250,000 packed floats", tf.FloatList(value=floats)),
        encoded("250,000 packed varints", tf.Int64List(value=varints)),
    ]


def records(count: int) -> Workload:
    """A TFRecord file of Examples."""
    random = Random(0)

    def example() -> tf.Example:
        features = {}
        for index in range(4):
            word = tf.BytesList(value=[random.randbytes(8).hex().encode()])
            features[f"word_{index}"] = tf.Feature(bytes_list=word)
            features[f"size_{index}"] = tf.Feature(float_list=tf.FloatList(value=[random.random()]))
            number = tf.Int64List(value=[random.randrange(1000)])
            features[f"count_{index}"] = tf.Feature(int64_list=number)
        return tf.Example(features=tf.Features(feature=features))

    file = io.BytesIO()
    write_stream((example() for _ in range(count)), file, "tfrecord")
    return Workload(f"{count:,} Examples in a TFRecord", tf.Example, file.getvalue())


def with_weights(workload: Workload, size: int) -> Workload:
    """A graph whose first 200 constants have `size` more bytes between them."""
    weighted = decode(tf.GraphDef, workload.data)
    constants = [node for node in weighted.node if node.op == "Const"][:200]
    for node in constants:
        content = Random(0).randbytes(size // len(constants))
        node.attr["value"] = tf.AttrValue(tensor=tf.TensorProto(tensor_content=content))
    return encoded(f"{workload.name} with {size // 10**6} MB of weights", weighted)


def graph(size: int) -> tf.GraphDef:
    """A chain of `size` nodes, a quarter of them constants."""
    random = Random(0)
    nodes: list[tf.NodeDef] = []
    previous = "input"
    for index in range(size):
        name = f"model/block_{index // 100}/branch_{index // 10 % 10}/op_{index % 10}"
        shape = to_shape([None, *random.choices([3, 35, 64, 192, 768], k=3)])
        values: dict[str, object] = {"T": _FLOAT}
        op, inputs = "Relu", [previous]
        if index % 4 == 0:
            tensor = TensorBuilder(_FLOAT, [4]).put(random.random()).build()
            op, inputs, values = "Const", [], {"dtype": _FLOAT, "value": tensor}
        elif index % 4 == 1:
            op, inputs = "Conv2D", [previous, nodes[max(index - 2, 0)].name]
            values |= {"strides": [1, 2, 2, 1], "padding": "SAME", "use_cudnn_on_gpu": True}
        attr = {key: to_attr(value) for key, value in {**values, "_output_shapes": [shape]}.items()}
        nodes.append(tf.NodeDef(name=name, op=op, input=inputs, attr=attr))
        previous = name
    return tf.GraphDef(node=nodes, versions=tf.VersionDef(producer=27))


def op_list(size: int) -> tf.OpList:
    """`size` ops with a few arguments and attrs each."""
    random = Random(0)
    types = [tf.DataType(number) for number in range(1, 24)]
    ops = []
    for index in range(size):
        inputs = [tf.OpDef.ArgDef(name=f"input_{n}", type_attr="T") for n in range(index % 5 + 1)]
        allowed = to_attr(random.sample(types, random.randint(2, 12)))
        attrs = [
            tf.OpDef.AttrDef(name="T", type="type", allowed_values=allowed),
            tf.OpDef.AttrDef(name="use_locking", type="bool", default_value=to_attr(False)),
            tf.OpDef.AttrDef(name="N", type="int", has_minimum=True, minimum=1),
        ]
        outputs = [tf.OpDef.ArgDef(name="output", type=_FLOAT)]
        ops.append(
            tf.OpDef(name=f"Operation{index}", input_arg=inputs, output_arg=outputs, attr=attrs)
        )
    return tf.OpList(op=ops)
