import gc
import itertools
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest
from google.longrunning import operations_proto_pb2
from google.protobuf import descriptor_pb2

import pywire
from pywire import SchemaError, decode, encode, load_descriptor_set, load_proto, to_text
from pywire.schemas import google
from tests.proto.compiler import compiled
from tests.samples import PROTOS, ROOT, TYPES, Closed, Known, Open

P2, P3, E23 = 'syntax = "proto2";\n', 'syntax = "proto3";\n', 'edition = "2023";\n'


@pytest.mark.parametrize(
    ("text", "column", "reason"),
    [
        (P3 + "message A { int32 a = 1 }", 25, "expected ';'"),
        (P3 + 'import "gone.proto";', 8, "cannot find the import"),
        (P3 + 'import "a.proto";', 8, "circular"),
        (P3 + "message A { Bee b = 1; } message Be {}", 13, "did you mean 'Be'"),
        (P3 + "message A { int32 a = 1; int32 b = 1; }", 36, "already used by a"),
        (P3 + "message A { reserved 1 to 5; int32 a = 3; }", 40, "is reserved"),
        (P3 + 'message A { reserved "a"; int32 a = 3; }', 33, "is reserved"),
        (P3 + "message A { int32 a = 19000; }", 23, "reserved for protobuf"),
        (P3 + "message A { map<float, A> a = 1; }", 27, "bool or string key"),
        (P3 + "message A { required int32 a = 1; }", 28, "no required"),
        (P3 + "message A { int32 a_b = 1; int32 aB = 2; }", 34, "JSON name"),
        (P3 + "message A {} message A {}", 22, "already taken"),
        (P3 + "enum Foo { FOO_BAR = 0; BAR = 1; }", 25, "are the same once"),
        (P3 + "option (gone) = 1;", 8, "no option 'gone'"),
        (P3 + "option java_pakage = 1;", 8, "did you mean 'java_package'"),
        (P3 + "option java_package = 1;", 23, "expected a quoted string"),
        (P3 + "message A { int32 a = 1 [deprecated = true, packed = true]; }", 45, "be packed"),
        (E23 + "option features = { enum_type: OPEN gone: 1 };", 37, "no field 'gone'"),
        (E23 + "option features.(pb.cpp).string_type = VIEW;", 8, "cpp_features.proto"),
        (P3 + "enum E { A = 1; }", 14, "must be 0"),
        (P3 + "enum E { A = 0; B = 0; }", 21, "allow_alias"),
        (P3 + "service S { rpc F(A) returns (A); }", 19, "no type 'A'"),
        (P3 + "/* never closed", 1, "never closed"),
        (P2 + "message A { int32 a = 1; }", 13, "optional, required or repeated"),
        (P2 + "message A { optional int32 a = 1 [default = 1.5]; }", 45, "expected an integer"),
        (P2 + "message A {} extend A { optional int32 a = 1; }", 44, "extension number"),
        (E23 + "message A { optional int32 a = 1; }", 13, "editions have no optional"),
        ('edition = "2024";\nmessage a {}', 9, "TitleCase"),
    ],
)
def test_a_faulty_file_is_refused_as_protoc_refuses_it(write, text, column, reason):
    path = write(text)
    with pytest.raises(SchemaError, match=reason) as caught:
        load_proto(path)
    assert (caught.value.file, caught.value.line, caught.value.column) == (str(path), 2, column)
    assert str(caught.value).startswith(f"{path}:2:{column}: ")
    assert compiled(path.parent, path.name) is None


def test_names_resolve_from_the_inside_out_and_through_public_imports(write):
    write(P3 + "package x.y; message T { string deep = 1; }", "lib/base.proto")
    write(P3 + 'import public "lib/base.proto";', "lib/all.proto")
    path = write(
        P3
        + 'package x; import "lib/all.proto"; message T {}'
        + "message A { message T {} T a = 1; .x.T b = 2; y.T c = 3; }"
    )
    cls = load_proto("a.proto", include=[path.parent])["x.A"]
    assert [pywire.full_name(f.type) for f in pywire.fields(cls)] == ["x.A.T", "x.T", "x.y.T"]


def test_a_file_saved_on_windows_loads_the_same(write):
    path = write(
        "\ufeff" + (P3 + "// é\nmessage A { int32 a = 1; }\n").replace("\n", "\r\n"), "A.PROTO"
    )
    assert list(load_proto(path)) == ["A"]


def test_two_schemas_of_one_name_live_side_by_side(write):
    first = load_proto(write(P3 + "message X { int32 a = 1; }", "one/x.proto"))["X"]
    second = load_proto(write(P3 + "message X { sint32 b = 1; }", "two/x.proto"))["X"]
    assert [to_text(decode(cls, b"\x08\1")) for cls in (first, second)] == ["a: 1\n", "b: -1\n"]


def test_a_keyword_gets_an_underscore():
    assert to_text(Open(from_=True)) == "from: true\n"


def test_well_known_imports_are_the_bundled_classes():
    assert type(decode(Known, b"\x2a\0").time) is google.Timestamp


def test_a_missing_name_is_a_key_error_with_a_suggestion():
    assert TYPES.get("open.Al") is None
    with pytest.raises(SchemaError, match=r"did you mean 'open\.All'"):
        TYPES["open.Al"]


def test_a_descriptor_set_gives_working_classes():
    registry = load_descriptor_set(compiled(PROTOS, "closed.proto"))
    data = bytes.fromhex("4b08014c a00603")
    assert to_text(decode(registry["closed.All"], data)) == to_text(decode(Closed, data))
    with pytest.raises(SchemaError, match="FileDescriptorSet"):
        load_descriptor_set(b"syntax")


def test_extensions_are_read_and_set_by_full_name():
    message = Closed()
    assert pywire.get_extension(message, "closed.extra") is None
    pywire.set_extension(message, "closed.extra", -2)
    pywire.get_extension(message, "closed.notes").append("a")
    assert encode(message).hex() == "a00603aa060161"
    assert to_text(message, one_line=True) == '[closed.extra]: -2 [closed.notes]: "a"'
    assert pywire.to_json(message) == '{"[closed.extra]": -2, "[closed.notes]": ["a"]}'
    with pytest.raises(SchemaError, match=r"did you mean 'closed\.extra'"):
        pywire.get_extension(message, "closed.extr")


def test_messages_go_to_a_spawned_worker_and_come_back():
    message = Open(colour=TYPES["open.Colour"].FAR, by_name={"a": Open(maybe=0)})
    assert pickle.loads(pickle.dumps(message)) == message
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(encode, message).result() == encode(message)
        assert pool.submit(decode, Open, encode(message)).result() == message


def test_a_pickle_finds_the_classes_that_were_loaded_from_another_directory(write, monkeypatch):
    path = write(P3 + "message A { int32 a = 1; }", "lib/a.proto")
    pickled = pickle.dumps(load_proto(path)["A"](a=1))
    gc.collect()
    monkeypatch.chdir(path.parent)
    cls = load_proto(path)["A"]
    assert pickle.loads(pickled) == cls(a=1)


def test_googles_file_descriptor_loads_with_all_that_it_imports():
    registry = load_descriptor_set(operations_proto_pb2.DESCRIPTOR)
    assert registry.roots == (operations_proto_pb2.DESCRIPTOR.name,)
    theirs = operations_proto_pb2.WaitOperationRequest(name="a", timeout={"seconds": 3})
    ours = decode(registry[theirs.DESCRIPTOR.full_name], theirs.SerializeToString())
    assert (ours.name, ours.timeout) == ("a", google.Duration(seconds=3))
    method = registry.services["google.longrunning.Operations"].methods["GetOperation"]
    rule = pywire.get_extension(pywire.options(method), "google.api.http")
    assert rule.get == "/v1/{name=operations/**}"


def test_a_file_descriptor_needs_no_import_of_googles_package():
    program = """if True:
        import sys, types, pywire
        file = types.SimpleNamespace(name="a", serialized_pb=b'\\n\\1a"\\3\\n\\1A', dependencies=[])
        print(list(pywire.load_descriptor_set(file)), "google" in sys.modules)
    """
    output = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT)
    assert output == "['A'] False\n"


def test_a_descriptor_set_may_be_a_message_of_either_library():
    data = compiled(PROTOS, "closed.proto")
    registry = load_descriptor_set(data)
    assert load_descriptor_set(decode(google.FileDescriptorSet, data)) is registry
    assert load_descriptor_set(descriptor_pb2.FileDescriptorSet.FromString(data)) is registry


@pytest.mark.parametrize("given", [None, 3, descriptor_pb2, descriptor_pb2.FileOptions.DESCRIPTOR])
def test_what_is_no_descriptor_set_is_refused(given):
    with pytest.raises(SchemaError, match="DESCRIPTOR of a _pb2 module"):
        load_descriptor_set(given)


def test_two_extensions_of_one_number_are_refused_where_protoc_only_warns(write):
    write(P2 + "message A { extensions 1; } extend A { optional int32 x = 1; }", "base.proto")
    with pytest.raises(SchemaError, match="already used by x"):
        load_proto(write(P2 + 'import "base.proto"; extend A { optional string y = 1; }'))


def calls_to_load(path):
    """How many functions run, those written in C too."""
    calls = itertools.count()
    sys.setprofile(lambda *_: next(calls))
    try:
        registry = load_proto(path)
        registry.descriptor_set()
    finally:
        sys.setprofile(None)
    return next(calls)


@pytest.mark.parametrize(
    "template",
    [
        "message A {{ {0} }}|int32 f{0} = {0}1; reserved {0}2 to {0}3;",
        "message A {{ oneof o {{ {0} }} }}|int32 f{0} = {0};",
        "enum A {{ Z = 0; {0} }}|M{0} = {0}1; reserved {0}2;",
        "message A {{ {0} }}|optional int32 f{0} = {0}1 [deprecated = true]; // text\n",
    ],
)
def test_the_work_of_loading_is_linear_in_the_size_of_a_type(write, template):
    if template.startswith("enum") and sys.version_info < (3, 11):
        pytest.skip("Python's own enum compares each member with all before it")
    outer, inner = template.split("|")
    texts = (outer.format("".join(map(inner.format, range(1, n + 1)))) for n in (1, 100, 400))
    _, small, large = (calls_to_load(write(P3 + text)) for text in texts)
    assert large < 4.5 * small


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("int32 a = 1; // old:\rint32 b = 2;\n", ["a"]),
        ("int32 a = 1; // old:\r\nint32 b = 2;\r\n", ["a", "b"]),
        ("int32 a = 1;\rint32 b = 2;\r", ["a", "b"]),
        ('int32 a = 1 [json_name = "x\ry"];', ["a"]),
    ],
)
def test_a_lone_carriage_return_ends_no_line_as_in_protoc(write, tmp_path, body, names):
    path = write(P3 + f"message A {{ {body} }}")
    ours, theirs = load_proto(path), load_descriptor_set(compiled(tmp_path, "a.proto"))
    found, expected = (pywire.fields(each["A"]) for each in (ours, theirs))
    assert [field.name for field in found] == names
    assert [field.json_name for field in found] == [field.json_name for field in expected]
