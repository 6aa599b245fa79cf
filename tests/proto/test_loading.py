import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest

import pywire
from pywire import SchemaError, decode, encode, load_descriptor_set, load_proto, to_text
from pywire.schemas import google
from tests.oracle import descriptor_set
from tests.samples import PROTOS, TYPES, Closed, Known, Open

P2, P3, E23 = 'syntax = "proto2";\n', 'syntax = "proto3";\n', 'edition = "2023";\n'


@pytest.fixture
def write(tmp_path):
    def write(text, name="a.proto"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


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
    assert descriptor_set(f"-I{path.parent}", path.name) is None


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


def test_services_and_custom_options_do_no_harm(write):
    text = (
        P3
        + """
        import "google/protobuf/descriptor.proto";
        extend google.protobuf.FieldOptions { A rule = 50000; }
        message A { int32 a = 1 [(rule) = { a: 1 }, deprecated = true]; }
        service S { rpc F(stream A) returns (A) { option deprecated = true; } }
    """
    )
    assert encode(load_proto(write(text))["A"](a=1)) == b"\x08\1"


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
    registry = load_descriptor_set(descriptor_set(f"-I{PROTOS}", "closed.proto"))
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
