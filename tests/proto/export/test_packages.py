"""Printed packages: a module for each file, with shared types declared once."""

import json
import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path

import pytest
from opentelemetry.proto.logs.v1 import logs_pb2
from opentelemetry.proto.trace.v1 import trace_pb2

import pywire
from pywire import PywireError, decode, encode, from_json, from_text, to_json, write_schema
from pywire.wellknown import pack
from tests.proto.export import awkward
from tests.proto.export.judges import assert_clean_python, behaviour, compiled, write_files
from tests.proto.test_against_protoc import shipped

HEAD = 'syntax = "proto3"; package shop; import "google/protobuf/any.proto";'
USER = HEAD + 'import "base/common.proto";'
SHOP = {
    "base/common.proto": HEAD + "message Common { int32 n = 1; }",
    "a.proto": USER + "message A { Common common = 1; google.protobuf.Any any = 2; }"
    "message Beside { message In { int32 n = 1; } }",
    "deep/b.proto": USER + "message B { Common common = 1; message In { int32 n = 1; } }",
}
EXTENDED = {
    "base.proto": "message Base { extensions 10 to 20; } enum Size { S = 1; }",
    "middle.proto": 'import "base.proto"; message Middle { optional Base base = 1; }',
    "more.proto": 'import "base.proto"; import "middle.proto";'
    'import "google/protobuf/descriptor.proto"; enum Kind { K = 1; L = 2; }'
    "message More { optional Middle middle = 1; optional Size size = 2 [default = S]; }"
    "extend Base { optional More more = 10; optional Kind kind = 11 [default = L]; }"
    "extend google.protobuf.FieldOptions { optional More note = 50000; }"
    "service Echo { rpc Say(Base) returns (Middle); }",
}
ODD_PATHS = ["class", "a-b", "a_b", "A_B", "3d/x", "x", "x/x", "field", "list", "__init__", "v1.2"]
ODD = {
    **{f"{path}.proto": f"message M{n} {{}}" for n, path in enumerate(ODD_PATHS)},
    "all.proto": "".join(f'import "{path}.proto";' for path in ODD_PATHS)
    + "message All {"
    + "".join(f"repeated M{n} m{n} = {n + 1};" for n in range(len(ODD_PATHS)))
    + "optional int32 x = 99; } message self {} message calls {} message SClient {}"
    "service S { rpc import(self) returns (calls); rpc All(.All) returns (stream .All);"
    "rpc __x(self) returns (self); rpc Any(self) returns (self); } service Empty {}",
}


def printed(files, output="gen/"):
    write_files("in", files)
    write_schema("in/", output, to="python")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*.py")}


def test_two_modules_share_the_class_of_a_file_that_both_import(cli, imported):
    write_files("in", SHOP)
    assert cli("schema", "a.proto", "deep/b.proto", "-Iin", "--to=python", "-ogen/").status == 0
    common = imported("gen.base.common").Common(n=1)
    a, b = imported("gen.a").A(common=common), imported("gen.deep.b").B(common=common)
    assert encode(a) == encode(b) == b"\x0a\x02\x08\x01"


def test_a_moved_package_finds_a_class_for_an_any_in_a_module_not_yet_imported(imported):
    printed(SHOP)
    write_files("app", {"__init__.py": ""})
    shutil.move("gen", "app/types")
    A = imported("app.types.a").A
    document = {"any": {"@type": "type.googleapis.com/shop.B.In", "n": 3}}
    assert "app.types.deep.b" not in sys.modules
    message = from_json(A, json.dumps(document))
    assert message.any == pack(imported("app.types.deep.b").B.In(n=3))
    assert json.loads(to_json(message)) == document
    assert from_text(A, "any { [type.googleapis.com/shop.B.In] { n: 3 } }") == message
    with pytest.raises(PywireError, match=r"shop\.Missing"):
        from_json(A, '{"any": {"@type": "type.googleapis.com/shop.Missing"}}')


def test_one_module_finds_its_own_classes_for_an_any(imported):
    write_files("in", SHOP)
    write_schema("a.proto", "alone.py", to="python", include="in")
    alone = imported("alone")
    document = json.loads(to_json(alone.A(any=pack(alone.Beside.In(n=3)))))
    assert document == {"any": {"@type": "type.googleapis.com/shop.Beside.In", "n": 3}}


def test_printing_again_changes_nothing_in_any_order_or_one_by_one(cli):
    printed(SHOP)
    Path("gen/__init__.py").write_text("MINE = 1\n")
    before = contents("gen")
    for sources in ["deep/b.proto", "a.proto"], ["a.proto"], [Path("deep/b.proto")]:
        write_schema(sources, "gen", to="python", include="in")
        assert contents("gen") == before


@pytest.mark.parametrize("first", ["base", "middle", "more", "google.protobuf.descriptor"])
def test_extensions_work_whichever_module_is_imported_first(imported, first):
    printed(EXTENDED)
    imported(f"gen.{first}")
    base, more = imported("gen.base"), imported("gen.more")
    assert decode(base.Base, b"\x52\x00\x58\x01") == base.Base(more=more.More(), kind=more.Kind.K)
    options = imported("gen.google.protobuf.descriptor").FieldOptions(note=more.More())
    assert encode(options) == b"\x82\xb5\x18\x00"


@pytest.mark.parametrize("files", [SHOP, EXTENDED, ODD, awkward.FILES])
def test_a_package_has_the_schema_of_its_files(imported, files):
    printed(files)
    paths = Path("gen").rglob("*.py")
    modules = [".".join(p.with_suffix("").parts) for p in paths if not p.name.startswith("_")]
    write_schema(modules, "again/", to="proto")
    before, after = behaviour(compiled("in"), list(files)), behaviour(compiled("again"))
    assert {name: after[name] for name in before} == before


def test_packages_with_odd_paths_and_extensions_pass_mypy_and_ruff(cli):
    for name, files in {"extended": EXTENDED, "odd": ODD}.items():
        printed(files, f"out/{name}/")
        shutil.rmtree("in")
    assert_clean_python("out")


def test_sources_of_different_kinds_are_joined(imported):
    write_files("in", SHOP)
    Path("b.binpb").write_bytes(compiled("in", "deep/b.proto"))
    write_schema(["a.proto", "b.binpb", "google.type.money_pb2"], "gen/", to="python", include="in")
    holders = imported("gen.a").A, imported("gen.deep.b").B
    assert {pywire.fields(cls)[0].type for cls in holders} == {imported("gen.base.common").Common}
    assert encode(imported("gen.google.type.money").Money(units=1)) == b"\x10\x01"


@pytest.mark.parametrize(
    ("sources", "to", "reason"),
    [([], "python", "at least one source"), ([1], "python", "found 1"), ("a", "java", "java")],
)
def test_bad_arguments_are_refused(cli, sources, to, reason):
    with pytest.raises(PywireError, match=reason):
        write_schema(sources, "gen/", to=to)


def test_real_packages_are_clean_and_a_resource_passes_from_a_trace_to_a_log(imported):
    folder, names = shipped("googleapis-common-protos")
    names = [name for name in names if not name.endswith("operations_proto.proto")]
    write_schema(names, "real/apis/", to="python", include=folder)
    files = [file for file in distribution("opentelemetry-proto").files if file.match("*_pb2.py")]
    write_schema([".".join(f.with_suffix("").parts) for f in files], "real/otel/", to="python")
    program = """from .otel.opentelemetry.proto.logs.v1 import logs
from .otel.opentelemetry.proto.trace.v1 import trace


def log_of(spans: trace.ResourceSpans) -> logs.ResourceLogs:
    return logs.ResourceLogs(resource=spans.resource)
"""
    write_files("real", {"__init__.py": "", "program.py": program})
    assert_clean_python("real")

    resource = {"attributes": [{"key": "host", "value": {"string_value": "a"}}]}
    data = trace_pb2.ResourceSpans(resource=resource).SerializeToString()
    spans = decode(imported("real.otel.opentelemetry.proto.trace.v1.trace").ResourceSpans, data)
    log = encode(imported("real.program").log_of(spans))
    assert logs_pb2.ResourceLogs.FromString(log) == logs_pb2.ResourceLogs(resource=resource)

    for name in names:
        imported("real.apis." + name.removesuffix(".proto").replace("/", "."))
    detail = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "FULL"}
    Status = imported("real.apis.google.rpc.status").Status
    status = from_json(Status, json.dumps({"details": [detail]}))
    assert status.details[0].value == b"\x0a\x04FULL"


def test_a_module_of_the_users_own_is_not_replaced(imported):
    write_files("gen", {"a.py": "precious = 1"})
    with pytest.raises(PywireError, match="was not printed"):
        printed(SHOP)
    assert contents("gen") == {Path("gen/a.py"): b"precious = 1"}


def test_a_type_is_not_printed_into_a_second_module_of_one_package(imported):
    write_files("s", {"c.proto": "message C {}", "a.proto": 'import "c.proto";'})
    write_schema("s/c.proto", "gen/", to="python")
    with pytest.raises(PywireError, match="C would be declared twice"):
        write_schema("s/a.proto", "gen/", to="python")


def test_a_printed_package_can_be_compared_with_its_sources(imported):
    printed(SHOP)
    assert pywire.compat("in/", imported("gen")) == []
    write_files("in", {"deep/b.proto": SHOP["deep/b.proto"].replace("int32", "sint32")})
    assert [found.path for found in pywire.compat("in/", imported("gen"))] == ["shop.B.In.n"]
