"""Real `.proto` files give the same types as protoc's descriptors, by either way of loading."""

from importlib.metadata import distribution
from pathlib import Path

import pytest
from google.protobuf import descriptor_pb2

from pywire import decode, encode, fields, load_descriptor_set, load_proto, to_text
from tests.oracle import declared, described, descriptor_set, pool_of, protoc
from tests.samples import PROTOS

SITE = Path(distribution("onnx").locate_file(""))


def shipped(package, folder=SITE):
    paths = [Path(file.locate()) for file in distribution(package).files if file.suffix == ".proto"]
    return folder, sorted(path.relative_to(folder).as_posix() for path in paths)


def groups():
    """Sets of files that can be loaded together."""
    yield PROTOS, sorted(path.name for path in PROTOS.glob("*.proto"))
    yield shipped("grpcio-tools", SITE / "grpc_tools/_proto")
    folder, names = shipped("googleapis-common-protos")
    yield folder, [name for name in names if not name.endswith("operations_proto.proto")]
    for name in shipped("onnx")[1]:
        if not name.endswith(".in.proto"):
            yield SITE, [name]


def types_in(scope):
    yield from scope.enum_types_by_name.values()
    inner = getattr(scope, "nested_types_by_name", None)
    for message in (scope.message_types_by_name if inner is None else inner).values():
        if not message.GetOptions().map_entry:
            yield message
            yield from types_in(message)


def assert_same_type(cls, theirs, pool):
    if not hasattr(theirs, "fields"):
        assert cls.__schema__.by_name == {value.name: value.number for value in theirs.values}
        assert cls.__schema__.closed == theirs.is_closed
        return
    assert set(map(declared, fields(cls))) == set(map(described, theirs.fields)), cls
    defaults = {f.name: f.default_value for f in theirs.fields if f.has_default_value}
    assert {f.name: f.default for f in fields(cls) if f.name in defaults} == defaults
    extensions = {(f.extension, f.number) for f in cls.__schema__.fields if f.extension}
    assert extensions == {(f.full_name, f.number) for f in pool.FindAllExtensions(theirs)}


@pytest.mark.parametrize(
    ("folder", "names"), list(groups()), ids=lambda v: v[0] if type(v) is list else ""
)
def test_types_are_those_that_protoc_finds(folder, names):
    data = descriptor_set(f"-I{folder}", *names)
    pool = pool_of(data)
    files = descriptor_pb2.FileDescriptorSet.FromString(data).file
    theirs = {t.full_name: t for f in files for t in types_in(pool.FindFileByName(f.name))}
    # A file of google/protobuf that is only imported comes from the bundled classes.
    sources = [load_proto(*names, include=[folder]), load_descriptor_set(data)]
    if folder.name == "_proto":
        sources.append(load_proto(*names))
    for registry in sources:
        assert {name for name in registry if "ProtoLimits" not in name} == set(theirs)
        for name, descriptor in theirs.items():
            if name != "google.protobuf.FeatureSet":
                assert_same_type(registry[name], descriptor, pool)


def test_onnx_models_print_as_protoc_prints_them_and_keep_their_bytes(shared):
    cls = load_proto(SITE / "onnx/onnx-ml.proto")["onnx.ModelProto"]
    for name in ("onnx_lgbm_classifier.onnx", "onnx_keras_tf2onnx.onnx"):
        data = (shared / "corpus" / name).read_bytes()
        theirs = protoc(f"-I{SITE}", "--decode=onnx.ModelProto", "onnx/onnx-ml.proto", stdin=data)
        assert to_text(decode(cls, data)) == theirs.stdout.decode()
        assert encode(decode(cls, data)) == data
