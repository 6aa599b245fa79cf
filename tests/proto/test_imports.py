"""Which file a path or an import means, and which types are then the bundled classes."""

import pickle

import pytest

from pywire import (
    SchemaError,
    decode,
    encode,
    fields,
    load_descriptor_set,
    load_proto,
    to_json,
    to_text,
)
from pywire.schemas import google, tensorflow
from pywire.tensorflow import to_numpy
from tests.proto.cases import P2, P3
from tests.proto.compiler import GOOGLE, assert_same_files, compiled

TIMESTAMP = "google/protobuf/timestamp.proto"
TENSOR = "tensorflow/core/framework/tensor.proto"


def user_of(name, type_name):
    return P3 + f'import "{name}"; message A {{ {type_name} a = 1; }}'


def type_of_a(registry):
    return fields(registry["A"])[0].type


def test_an_import_is_sought_in_the_working_directory_and_then_beside_the_file(write):
    write(user_of("common.proto", "C"), "sub/m.proto")
    write(P3 + "message C { int32 beside = 1; }", "sub/common.proto")
    assert fields(type_of_a(load_proto("sub/m.proto")))[0].name == "beside"
    write(P3 + "message C { int32 top = 1; }", "common.proto")
    assert fields(type_of_a(load_proto("sub/m.proto")))[0].name == "top"
    assert_same_files(load_proto("sub/m.proto"), compiled(".", "sub/m.proto"))


def test_a_file_can_import_another_of_its_own_name(write):
    path = write(user_of("types.proto", "C"), "sub/types.proto")
    write(P3 + "message C {}", "types.proto")
    assert_same_files(load_proto("sub/types.proto"), compiled(".", "sub/types.proto"))
    assert list(load_proto(path)) == list(load_proto("sub")) == ["C", "A"]
    with pytest.raises(SchemaError, match="circular"):  # As in protoc.
        load_proto(path, include=["sub", "."])


def test_two_files_that_are_imported_by_one_name_stay_apart(write):
    for each in "xy":
        write(P3 + f'import "common.proto"; message {each} {{ C{each} c = 1; }}', f"{each}/m.proto")
        write(P3 + f"message C{each} {{}}", f"{each}/common.proto")
    registry = load_proto("x/m.proto", "y/m.proto")
    assert list(load_descriptor_set(registry.descriptor_set())) == ["Cx", "x", "Cy", "y"]


def test_a_folder_stands_for_every_file_below_it(write):
    write(user_of("deep/b.proto", "B"), "protos/a.proto")
    write(P3 + "message B {}", "protos/deep/b.proto")
    write(P3 + "message C {}", "protos/deep/C.PROTO")
    for other in "protos/notes.txt", "protos/._a.proto", "protos/.venv/x.proto":
        write("not a schema", other)
    registry = load_proto("protos")
    assert sorted(registry) == ["A", "B", "C"]
    assert registry.roots == ("a.proto", "deep/C.PROTO", "deep/b.proto")
    assert load_proto("deep", include="protos").roots == ("deep/C.PROTO", "deep/b.proto")


def test_a_list_stands_for_its_files(write):
    paths = [write(P3 + f"message {name} {{}}", f"{name}.proto") for name in "ABC"]
    assert list(load_proto(paths[:2])) == ["A", "B"]
    assert list(load_proto(iter(paths[:2]), "C.proto")) == ["A", "B", "C"]


def test_what_names_no_file_is_refused(write):
    with pytest.raises(SchemaError, match=r"no \.proto file in this folder"):
        load_proto(write("", "empty/notes.txt").parent)
    with pytest.raises(SchemaError, match="expected a path, found 3"):
        load_proto([3])
    with pytest.raises(FileNotFoundError):
        load_proto("gone.proto")


def test_an_unedited_copy_of_a_bundled_file_gives_the_bundled_class(write):
    write((GOOGLE / TIMESTAMP).read_text(encoding="utf-8"), f"protos/{TIMESTAMP}")
    write(user_of(TIMESTAMP, "google.protobuf.Timestamp"), "protos/a.proto")
    assert type_of_a(load_proto("a.proto", include="protos")) is google.Timestamp
    assert type_of_a(load_proto("protos")) is google.Timestamp
    assert type_of_a(load_descriptor_set(compiled("protos", "a.proto"))) is google.Timestamp


def test_an_edited_copy_of_a_bundled_file_has_its_own_fields(write):
    text = (GOOGLE / TIMESTAMP).read_text(encoding="utf-8")
    write(text.replace("int32 nanos = 2;", "int32 nanos = 2; string zone = 3;"), f"in/{TIMESTAMP}")
    write(user_of(TIMESTAMP, "google.protobuf.Timestamp"), "in/a.proto")
    from_source = load_proto("a.proto", include="in")
    for registry in from_source, load_descriptor_set(compiled("in", "a.proto")):
        assert to_text(decode(registry["A"], b"\n\3\x1a\1Z"), one_line=True) == 'a { zone: "Z" }'
        assert '"zone": "Z"' in to_json(decode(registry["A"], b"\n\3\x1a\1Z"))


def test_a_bundled_class_is_not_taken_if_a_type_in_it_is_edited(write):
    context = "google/protobuf/source_context.proto"
    write(P3 + "package google.protobuf; message SourceContext { int32 line = 9; }", context)
    registry = load_proto(write(user_of("google/protobuf/type.proto", "google.protobuf.Type")))
    assert decode(type_of_a(registry), b"\x2a\2\x48\7").source_context.line == 7
    assert registry["google.protobuf.Option"] is google.Option


def test_an_extension_never_changes_a_bundled_class(write):
    extension = "extend google.protobuf.FileOptions { optional int32 x = 5000; }"
    registry = load_proto(write(P2 + 'import "google/protobuf/descriptor.proto";' + extension))
    data = encode(registry["google.protobuf.FileOptions"](extension_5000=1))
    assert decode(google.FileOptions, data).unknown_fields == data
    assert registry["google.protobuf.FieldOptions"] is google.FieldOptions


def test_tensorflows_files_need_not_be_on_disk(write):
    registry = load_proto(write(user_of(TENSOR, "tensorflow.TensorProto")))
    message = decode(registry["A"], bytes.fromhex("0a05 0803 3a0107"))
    assert type(message.a) is tensorflow.TensorProto
    assert to_numpy(message.a) == 7
    assert pickle.loads(pickle.dumps(message)) == message


def test_ones_own_copy_of_a_tensorflow_file_counts(write):
    write(P3 + "package tensorflow; message TensorProto { int32 mine = 1; }", TENSOR)
    registry = load_proto(write(user_of(TENSOR, "tensorflow.TensorProto")))
    assert [field.name for field in fields(type_of_a(registry))] == ["mine"]
