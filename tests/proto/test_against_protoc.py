"""Real `.proto` files give what protoc's descriptors say, by either way of loading."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import pytest
from google.protobuf import descriptor_pb2, json_enumvalue_options_pb2, message_factory

from pywire import (
    decode,
    encode,
    fields,
    full_name,
    load_descriptor_set,
    load_proto,
    options,
    to_text,
)
from pywire.proto.loading.bundled_files import BUNDLED_FILES
from pywire.schemas import tensorflow
from tests.oracle import declared, described, pool_of, protoc
from tests.proto.compiler import GOOGLE, SITE, assert_same_files, compiled
from tests.samples import PROTOS


def shipped(package, folder=SITE):
    paths = [Path(file.locate()) for file in distribution(package).files if file.suffix == ".proto"]
    return folder, sorted(path.relative_to(folder).as_posix() for path in paths)


def groups():
    """Sets of files that can be loaded together."""
    yield PROTOS, sorted(path.name for path in PROTOS.glob("*.proto"))
    yield shipped("grpcio-tools", GOOGLE)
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
    if pool is None:
        return
    extensions = {(f.extension, f.number) for f in cls.__schema__.fields if f.extension}
    assert extensions == {(f.full_name, f.number) for f in pool.FindAllExtensions(theirs)}


@cache
def loaded(folder, names):
    """What protoc makes of some files, and what pywire makes of the files and of that."""
    data = compiled(folder, *names)
    return data, load_proto(names, include=[folder, GOOGLE]), load_descriptor_set(data)


def googles_files(data):
    pool = pool_of(data)
    files = descriptor_pb2.FileDescriptorSet.FromString(data).file
    return pool, [pool.FindFileByName(file.name) for file in files]


for_each_group = pytest.mark.parametrize(
    ("folder", "names"),
    [pytest.param(folder, tuple(names), id=names[0]) for folder, names in groups()],
)


@for_each_group
def test_descriptors_and_comments_are_protocs(folder, names):
    data, from_source, from_set = loaded(folder, names)
    assert from_source.roots == names
    assert_same_files(from_source, data)
    assert encode(from_set.descriptor_set()) == data


@for_each_group
def test_types_are_those_that_protoc_finds(folder, names):
    data, *registries = loaded(folder, names)
    pool, files = googles_files(data)
    theirs = {each.full_name: each for file in files for each in types_in(file)}
    for registry in registries:
        assert set(registry) == set(theirs)
        for name, descriptor in theirs.items():
            assert_same_type(registry[name], descriptor, pool)


def targets_in(file, registry):
    """Each of pywire's objects that can have options, with Google's descriptor of it."""
    for theirs in types_in(file):
        cls = registry[theirs.full_name]
        yield cls, theirs
        if hasattr(theirs, "fields"):
            yield from ((field, theirs.fields_by_name[field.name]) for field in fields(cls))
        else:
            yield from ((cls(n), theirs.values_by_number[n]) for n in theirs.values_by_number)
    for theirs in file.services_by_name.values():
        service = registry.services[theirs.full_name]
        yield service, theirs
        yield from ((service.methods[method.name], method) for method in theirs.methods)


def assert_same_options(ours, theirs, pool):
    """Google's class reads both, with the custom options of `pool`."""
    name = theirs.DESCRIPTOR.full_name
    assert ours.__schema__.name == name and not ours.unknown_fields
    cls = message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
    ours.features = None  # Google's runtime hides them. The test of descriptors compares them.
    assert cls.FromString(encode(ours)) == cls.FromString(theirs.SerializeToString())


@for_each_group
def test_options_and_services_are_protocs(folder, names):
    _, *registries = loaded(folder, names)
    pool, files = googles_files(compiled(folder, *names, "google/protobuf/descriptor.proto"))
    services = {s.full_name: s for file in files for s in file.services_by_name.values()}
    for registry in registries:
        for file in files:
            for target, theirs in targets_in(file, registry) if file.name in names else ():
                assert_same_options(options(target), theirs.GetOptions(), pool)
        assert registry.services.keys() == services.keys()
        for name, theirs in services.items():
            assert [
                vars(m) | {"path": m.path} for m in registry.services[name].methods.values()
            ] == [
                {
                    "name": method.name,
                    "path": f"/{name}/{method.name}",
                    "service": registry.services[name],
                    "request": registry[method.input_type.full_name],
                    "response": registry[method.output_type.full_name],
                    "client_streaming": method.client_streaming,
                    "server_streaming": method.server_streaming,
                }
                for method in theirs.methods
            ]


def test_the_bundled_files_declare_what_googles_do():
    _, names = shipped("grpcio-tools", GOOGLE)
    _, files = googles_files(compiled(GOOGLE, *names))
    # Google's runtime has a later descriptor.proto than its protoc, and the file of JSON names.
    newer = [descriptor_pb2.DESCRIPTOR, json_enumvalue_options_pb2.DESCRIPTOR]
    theirs = {file.name: file for file in [*files, *newer]}
    for name, file in theirs.items():
        registry = load_proto(name)
        types = {each.full_name: each for each in types_in(file)}
        assert {each for each in registry if registry.file_of(each) == name} == types.keys()
        for each, descriptor in types.items():
            assert registry[each].__module__.startswith("pywire.schemas.google")
            assert_same_type(registry[each], descriptor, None)
        ours = registry.descriptor_set().file[-1]
        assert set(ours.dependency) == {each.name for each in file.dependencies}
        assert [(f.name, f.number) for f in ours.extension] == [
            (f.name, f.number) for f in file.extensions_by_name.values()
        ]
        if file.package == "google.protobuf":
            for option in "go_package", "java_outer_classname", "csharp_namespace":
                assert getattr(ours.options, option) == getattr(file.GetOptions(), option)


def test_the_bundled_files_of_tensorflow_hold_the_types_that_its_own_do(shared):
    names = ("tensorflow", "serving_and_checkpoints")
    sets = [load_descriptor_set(shared / f"golden/{name}.fds.binpb") for name in names]
    theirs = {name: each.file_of(name) for each in sets for name in each}
    ours = load_proto(name for name in BUNDLED_FILES if not name.startswith("google/"))
    assert {full_name(getattr(tensorflow, name)) for name in tensorflow.__all__} <= ours.keys()
    assert [ours.file_of(name) for name in ours] == [theirs[name] for name in ours]


def test_onnx_models_print_as_protoc_prints_them_and_keep_their_bytes(shared):
    cls = load_proto(SITE / "onnx/onnx-ml.proto")["onnx.ModelProto"]
    for name in ("onnx_lgbm_classifier.onnx", "onnx_keras_tf2onnx.onnx"):
        data = (shared / "corpus" / name).read_bytes()
        theirs = protoc(f"-I{SITE}", "--decode=onnx.ModelProto", "onnx/onnx-ml.proto", stdin=data)
        assert to_text(decode(cls, data)) == theirs.stdout.decode()
        assert encode(decode(cls, data)) == data
