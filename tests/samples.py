"""The schemas and data that many tests use."""

import csv
import json
from pathlib import Path

from pywire import encode, load_proto
from pywire.schemas import tensorflow
from pywire.schemas.tensorflow import DataType, GraphDef, NodeDef, VersionDef
from pywire.tensorflow import TensorBuilder, to_attr, to_shape

ROOT = Path(__file__).parent.parent
PROTOS = ROOT / "tests/protos"

TYPES = load_proto(*sorted(PROTOS.glob("*.proto")))
M, Sub, E = TYPES["M"], TYPES["Sub"], TYPES["E"]
Open, Known, Closed = TYPES["open.All"], TYPES["open.Known"], TYPES["closed.All"]
EVERY_KIND = [Open, Known, Closed, TYPES["edition.All"]]


def node(name, op, *inputs, **attrs):
    attr = {key: to_attr(value) for key, value in attrs.items()}
    return NodeDef(name=name, op=op, input=list(inputs), attr=attr)


def small_graph():
    weights = TensorBuilder(DataType.DT_FLOAT, [2]).put(1.5).put(-2).build()
    nodes = [
        node("x", "Placeholder", dtype=DataType.DT_FLOAT, shape=to_shape([None, 2])),
        node("layer/w", "Const", dtype=DataType.DT_FLOAT, value=weights),
        node("layer/y", "Mul", "x", "layer/w", T=DataType.DT_FLOAT),
    ]
    return GraphDef(node=nodes, versions=VersionDef(producer=27))


GRAPH_BYTES = encode(small_graph())


def corpus(shared, format):
    """The path and class of each TensorFlow file in one format."""
    with open(shared / "corpus/MANIFEST.tsv", encoding="utf-8") as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE))
    files = [
        (shared / "corpus" / row["file"], getattr(tensorflow, row["message"].split(".")[1]))
        for row in rows
        if row["format"].startswith(format) and row["message"].startswith("tensorflow.")
    ]
    assert files
    return files


def golden(shared, name):
    lines = (shared / "golden" / name).read_text(encoding="utf-8").splitlines()
    assert lines
    return [json.loads(line) for line in lines]
