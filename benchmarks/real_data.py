"""Real files of schemas other than TensorFlow's, from installed packages and the test data."""

from __future__ import annotations

import os
import sys
from importlib.metadata import distribution
from pathlib import Path

from benchmarks.descriptors import compiled
from benchmarks.workload import Workload, types_of
from pywire import decode, encode, load_descriptor_set
from pywire.schemas.google import FileDescriptorProto, FileDescriptorSet


def shipped(package: str, path: str) -> Path:
    """A file of an installed package."""
    return Path(str(distribution(package).locate_file(path)))


ONNX_PROTO = shipped("onnx", "onnx/onnx-ml.proto")


def real_workloads() -> list[Workload]:
    """An ONNX model, a descriptor set and, where there is test data, a SentencePiece model."""
    model = shipped("onnx", "onnx/backend/test/data/light/light_densenet121.onnx").read_bytes()
    api = shipped("googleapis-common-protos", "google/api")
    descriptors = compiled(sorted(api.glob("*.proto")), api.parents[1], "--include_source_info")
    return [
        Workload("an ONNX model", types_of(ONNX_PROTO)["onnx.ModelProto"], model, ONNX_PROTO),
        Workload("a descriptor set", FileDescriptorSet, descriptors),
        *_sentencepiece(),
    ]


def _sentencepiece() -> list[Workload]:
    if "PYWIRE_TEST_DATA" not in os.environ:
        print("no SentencePiece model: PYWIRE_TEST_DATA is not set", file=sys.stderr)
        return []
    from sentencepiece.sentencepiece_model_pb2 import DESCRIPTOR

    file = decode(FileDescriptorProto, DESCRIPTOR.serialized_pb)
    schema = encode(FileDescriptorSet(file=[file]))
    cls = load_descriptor_set(schema)["sentencepiece.ModelProto"]
    path = Path(os.environ["PYWIRE_TEST_DATA"], "corpus", "sentencepiece_en.model")
    return [Workload("a SentencePiece model", cls, path.read_bytes(), calls=5)]
