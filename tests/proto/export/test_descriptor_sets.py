"""`to_descriptor_set`: classes as the files that protoc would have made them from."""

import sys
import types

import pytest
from google.protobuf import message_factory

from pywire import SchemaError, encode, load_proto, to_descriptor_set
from pywire.schemas.tensorflow import GraphDef, TensorShapeProto
from tests.oracle import pool_of
from tests.proto.export.judges import compiled, files_in, write_files
from tests.samples import ROOT

PRELUDE = """
from dataclasses import dataclass
from pywire import *
from pywire.schemas import google, tensorflow
message = dataclass(kw_only=True)
"""


@pytest.fixture
def declare(monkeypatch):
    """Runs declarations in a module of their own, and returns the module."""

    def run(source):
        module = types.ModuleType("declared")
        monkeypatch.setitem(sys.modules, "declared", module)
        exec(PRELUDE + source, vars(module))
        return module

    return run


def message(*fields, name="M", keywords=""):
    body = "".join(f"    {field.replace(' =', ': object =', 1)}\n" for field in fields)
    short = name.rpartition(".")[2]
    return f"@message\nclass {short}(Message, name={name!r}, {keywords}):\n{body or '    pass'}\n"


CLOSED = "class E(Enum, closed=True):\n    A = 1\n"
SYNTAXES = [
    (
        message("a = optional(1, INT32)", "b = repeated(2, INT32, packed=False)"),
        'syntax = "proto3";'
        "message M { optional int32 a = 1; repeated int32 b = 2 [packed=false]; }",
    ),
    (
        message("from_ = optional(1, STRING, oneof='o', name='from', json_name='F')"),
        'syntax = "proto3"; message M { oneof o { string from = 1 [json_name="F"]; } }',
    ),
    (
        message("by_id = mapping(1, INT32, lambda: M)", keywords="reserved=[range(0), 'x', 5, 5]"),
        'syntax = "proto3"; message M { map<int32, M> by_id = 1; reserved 5; reserved "x"; }',
    ),
    (
        "class E(Enum):\n    A = 1\n    Z = 0\n    B = 1\n" + message("e = field(1, E)"),
        'syntax = "proto3"; message M { E e = 1; }'
        "enum E { option allow_alias = true; Z = 0; A = 1; B = 1; }",
    ),
    (
        message("a = optional(1, FLOAT, default=0.1, required=True)", "b = repeated(2, INT32)"),
        "message M { required float a = 1 [default=0.1]; repeated int32 b = 2 [packed=true]; }",
    ),
    (
        CLOSED + message("e = optional(1, E)", "s = optional(2, STRING, validate_utf8=False)"),
        "message M { optional E e = 1; optional string s = 2; } enum E { A = 1; }",
    ),
    (
        message(name="M.G") + message("g = optional(1, G, group=True)"),
        "message M { optional group G = 1 {} }",
    ),
    (
        message("a = optional(1, INT32, extension='x')", "b = repeated(9, BYTES, extension='M.y')"),
        "message M { extensions 1 to 9; extend M { repeated bytes y = 9; } }"
        "extend M { optional int32 x = 1; }",
    ),
    (
        message("s = optional(1, STRING, required=True)"),
        'edition = "2023"; message M { string s = 1 [features.field_presence = LEGACY_REQUIRED]; }',
    ),
    (
        message("a = field(1, INT32)", "b = field(2, BOOL)", "c = optional(3, BOOL, default=True)"),
        'edition = "2023"; option features.field_presence = IMPLICIT; message M { int32 a = 1;'
        "bool b = 2; bool c = 3 [default = true, features.field_presence = EXPLICIT]; }",
    ),
    (
        message("g = optional(1, lambda: M, group=True)", "m = optional(2, lambda: M)"),
        'edition = "2023"; message M { M g = 1 [features.message_encoding = DELIMITED]; M m = 2; }',
    ),
]


@pytest.mark.parametrize(("classes", "proto"), SYNTAXES)
def test_the_plainest_syntax_that_says_it_is_chosen(declare, tmp_path, classes, proto):
    write_files(tmp_path, {"messages.proto": proto})
    ours = encode(to_descriptor_set(declare(classes).M))
    assert files_in(ours) == files_in(compiled(tmp_path))


def file_names(*classes):
    descriptors = to_descriptor_set(*classes)
    pool_of(encode(descriptors))
    return [file.name for file in descriptors.file]


def test_packages_that_use_each_other_take_several_files(declare):
    source = message(name="a.v1.Inner") + message("i = optional(1, Inner)", name="b.Middle")
    outer = declare(source + message("m = optional(1, Middle)", name="a.v1.Outer")).Outer
    assert file_names(outer) == ["a/v1.proto", "b.proto", "a/v1_2.proto"]


def test_a_nested_class_brings_the_class_around_it():
    (file,) = to_descriptor_set(TensorShapeProto.Dim).file
    assert (file.package, file.message_type[0].nested_type[0].name) == ("tensorflow", "Dim")


def test_bundled_and_loaded_classes_keep_their_own_files(declare, tmp_path):
    write_files(tmp_path, {"x/y.proto": 'message L {} option go_package = "l";'})
    module = declare(message("a = optional(1, google.Api)", "b = optional(2, lambda: L)"))
    module.L = load_proto("x/y.proto", include=tmp_path)["L"]
    files = {file.name: file for file in to_descriptor_set(module.M).file}
    assert files["messages.proto"].dependency == ["google/protobuf/api.proto", "x/y.proto"]
    assert files["x/y.proto"].options.go_package == "l" and len(file_names(module.M)) == 6
    shape = declare(message("s = optional(1, tensorflow.TensorShapeProto)")).M
    assert file_names(shape) == ["tensorflow/core/framework/tensor_shape.proto", "messages.proto"]


def test_a_subclass_that_adds_only_methods_is_its_base(declare):
    module = declare(message(name="p.M") + "class Mine(M):\n    def greet(self): pass\n")
    assert to_descriptor_set(module.Mine, module.M) == to_descriptor_set(module.M)


def test_google_reads_what_the_class_writes():
    pool = pool_of(encode(to_descriptor_set(GraphDef)))
    theirs = message_factory.GetMessageClass(pool.FindMessageTypeByName("tensorflow.GraphDef"))
    data = (ROOT / "examples/model.pb").read_bytes()
    graph = theirs.FromString(data)
    graph.DiscardUnknownFields()
    assert graph.ByteSize() == len(data)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("class M(Enum):\n    A = 1", "M: an open enum needs a member that is 0; add one, or"),
        (
            "class A(Enum):\n    NONE = 0\nclass B(Enum):\n    NONE = 0\n"
            + message("a = field(1, A)", "b = field(2, B)"),
            "the members of an enum share the scope around it",
        ),
        (
            message("m = optional(1, lambda: M)", name="a.A") + message("a = optional(1, A)"),
            "refer to each other in a circle",
        ),
        (message() + "Old = M\n" + message("m = optional(1, Old)"), "are both named M"),
        (message(name="../x; import.M"), "expected"),
        ("M = int", "expected a message class, found the class int"),
    ],
)
def test_classes_that_no_proto_could_declare_are_refused(declare, source, reason):
    with pytest.raises(SchemaError, match=reason):
        to_descriptor_set(declare(source).M)
