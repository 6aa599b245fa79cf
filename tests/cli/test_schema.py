"""`pywire schema`: what it takes as a source, and where its output goes."""

import runpy
import sys
from pathlib import Path

import pytest
from grpc_tools import protoc

from pywire import decode, encode, load_descriptor_set
from pywire.schemas.google import FileDescriptorProto, FileDescriptorSet
from tests.proto.export.judges import behaviour, compiled, files_in, write_files

SHOP = r'''
from dataclasses import dataclass

from pywire import INT32, Enum, Message, Method, Service, enum_value, field, optional

print("noise")


class Size(Enum, name="shop.Size"):
    SMALL = 0
    """For one."""


@dataclass(kw_only=True)
class Order(Message, name="shop.Order"):
    """An order.

    It ends here.\rmessage Evil {}\x1b[0m
    """

    size: Size = field(1, Size)


@dataclass(kw_only=True)
class Rush(Order, name="shop.Rush"):
    hours: int = field(2, INT32)
    """At most."""


ORDERS = Service("shop.Orders", [Method("Watch", Order, Rush, server_streaming=True)])
'''

SHOP_PROTO = r"""syntax = "proto3";

package shop;

enum Size {
  // For one.
  SMALL = 0;
}

// An order.
//
// It ends here.\rmessage Evil {}\x1b[0m
message Order {
  Size size = 1;
}

message Rush {
  Size size = 1;

  // At most.
  int32 hours = 2;
}

service Orders {
  rpc Watch(Order) returns (stream Rush);
}
"""

PROTOS = {
    "in/a.proto": 'syntax = "proto3"; package a; import "sub/b.proto"; message A { b.B b = 1; }',
    "in/sub/b.proto": 'syntax = "proto3"; package b; import "google/protobuf/any.proto";'
    "message B { google.protobuf.Any any = 1; } message Unused {}",
}


@pytest.fixture(autouse=True)
def files(cli, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    write_files(".", {"shop_schema.py": SHOP, **PROTOS})
    yield
    sys.modules.pop("shop_schema", None)


def written(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.proto"))


@pytest.mark.parametrize("source", ["shop_schema", "shop_schema.py"])
def test_a_module_is_printed_with_its_docstrings_and_services(cli, source):
    assert cli("schema", source, "--to", "proto") == (0, SHOP_PROTO.encode(), "noise\n")


def test_a_class_is_printed_with_only_what_it_leads_to(cli):
    out = cli("schema", "shop_schema:Order", "--to", "proto").out
    assert "enum Size" in out and "Rush" not in out


def test_a_base_lends_its_fields_with_their_docstrings_and_is_left_out_if_it_has_none(cli):
    source = SHOP.replace("Order(Message,", "Order(Methods,")
    source = source.replace("field(1, Size)", 'field(1, Size)\n    """How big."""')
    source = source.replace('print("noise")', "class Methods(Message):\n    def log(self): ...")
    Path("shop_schema.py").write_text(source)
    out = cli("schema", "shop_schema.py", "--to", "proto").out
    assert out.count("// How big.") == 2 and "Methods" not in out


def test_the_second_star_that_opens_a_comment_is_no_part_of_it(cli):
    comments = "/** One. */ message A {}\n\n/**\n * Two.\n * * Item.\n */\nmessage B {}"
    Path("c.proto").write_text(f'syntax = "proto3";\n\n{comments}')
    out = cli("schema", "c.proto", "--to", "proto").out
    assert out.endswith("\n// One.\nmessage A {}\n\n// Two.\n// * Item.\nmessage B {}\n")
    assert '"""One."""' in cli("schema", "c.proto", "--to", "python").out


def test_a_module_that_protoc_generated_is_a_source(cli):
    out = cli("schema", "google.type.money_pb2", "--to", "python").out
    assert "units: int = field(2, INT64)" in out


def test_what_protoc_strips_from_a_descriptor_set_does_not_spoil_the_source(cli):
    lax = "option features = { enforce_naming_style: STYLE_LEGACY };"
    lax += "option features.default_symbol_visibility = EXPORT_ALL;"
    files = {
        "a.proto": f'edition = "2024"; {lax} message a_b {{ message C {{}} }}',
        "b.proto": 'edition = "2024"; import "a.proto"; message B { a_b.C c = 1; }',
    }
    write_files("new", files)
    assert protoc.main(["protoc", "-Inew", "--include_imports", "-oset.binpb", "b.proto"]) == 0
    assert cli("schema", "set.binpb", "--to", "proto", "-o", "out").status == 0
    assert behaviour(compiled("out")) == behaviour(compiled("new"))


@pytest.mark.parametrize("source", ["held", "held/", "./held"])
def test_a_folder_of_protos_may_be_a_package_too(cli, source):
    write_files("held", {"__init__.py": "", "a.proto": 'syntax = "proto3"; message A {}'})
    assert "message A {}" in cli("schema", source, "--to", "proto").out
    sys.modules.pop("held", None)


def test_a_name_of_both_a_folder_and_a_module_is_refused(cli):
    assert cli("schema", "shop_schema", "--to", "proto", "-o", "shop_schema/").status == 0
    run = cli("schema", "shop_schema", "--to", "proto")
    assert run.status == 2 and "write shop_schema/ or shop_schema.py" in run.err
    assert cli("schema", "shop_schema/", "--to", "proto").out == SHOP_PROTO


def test_an_empty_file_is_no_schema(cli):
    Path("set.binpb").touch()
    run = cli("schema", "set.binpb", "--to", "proto")
    assert run.status == 2 and "the file is empty" in run.err


def test_members_that_clash_are_refused_with_the_names_of_both_enums(cli):
    Path("shop_schema.py").write_text(SHOP + "class Cup(Enum, name='shop.Cup'):\n    SMALL = 0")
    assert "Size and Cup cannot both" in cli("schema", "shop_schema.py", "--to", "proto").err


def test_two_versions_of_a_file_each_get_the_modules_beside_them(cli):
    top = "from shop_common import Order"
    for folder, number in ("v1", 1), ("v2", 7):
        common = SHOP.replace("field(1,", f"field({number},")
        write_files(folder, {"top.py": top, "shop_common.py": common})
        assert f"Size size = {number};" in cli("schema", f"{folder}/top.py", "--to", "proto").out


def test_a_file_gets_the_named_file_and_a_folder_its_imports_too(cli):
    words = "schema", "in/a.proto", "-Iin", "--to", "proto"
    assert cli(*words, "-o", "one.proto").status == cli(*words, "-o", "out").status == 0
    assert Path("one.proto").read_text() == Path("out/a.proto").read_text() == cli(*words).out
    assert written("out") == ["a.proto", "sub/b.proto"]
    assert files_in(compiled("out")) == files_in(compiled("in"))


@pytest.mark.parametrize("output", [[], ["-o", "one.proto"]])
def test_several_files_need_a_folder(cli, output):
    run = cli("schema", "in", "--to", "proto", *output)
    assert (run.status, run.out) == (2, "") and not Path("one.proto").exists()
    assert "a.proto" in run.err and "sub/b.proto" in run.err and "-o FOLDER" in run.err


def test_descriptors_are_a_source_and_an_output(cli):
    assert cli("schema", "in/a.proto", "-Iin", "--to", "descriptors", "-o", "a.binpb").status == 0
    assert behaviour(Path("a.binpb").read_bytes()) == behaviour(compiled("in"))
    assert cli("schema", "a.binpb", "--to", "proto", "-o", "out").status == 0
    assert written("out") == ["a.proto", "sub/b.proto"]
    data = cli("schema", "shop_schema", "--to", "descriptors").data
    assert [*files_in(data)] == ["shop.proto"] and load_descriptor_set(data).services["shop.Orders"]


def test_python_has_what_the_named_file_uses_and_imports_what_is_bundled(cli):
    assert cli("schema", "in/a.proto", "-Iin", "--to", "python", "-o", "a.py").status == 0
    module = runpy.run_path("a.py")
    assert decode(module["A"], b"\x0a\x02\x0a\x00").b.any == module["google"].Any()
    assert "Unused" not in module


def test_an_edited_copy_of_a_bundled_file_is_printed_as_any_other(cli):
    edited = 'syntax = "proto3"; package google.protobuf; message Any { bool extra = 9; }'
    write_files("in", {"google/protobuf/any.proto": edited})
    assert "extra: bool" in cli("schema", "in/a.proto", "-Iin", "--to", "python").out
    cli("schema", "in/a.proto", "-Iin", "--to", "proto", "-o", "out")
    assert "google/protobuf/any.proto" in written("out")


def test_a_name_for_json_of_an_enum_member_travels_both_ways(cli):
    Path("shop_schema.py").write_text(SHOP.replace("= 0", "= enum_value(0, json_name='s')"))
    assert cli("schema", "shop_schema.py", "--to", "proto", "-o", "shop.proto").status == 0
    assert 'enum_value(0, json_name="s")' in cli("schema", "shop.proto", "--to", "python").out


@pytest.mark.parametrize("name", ["../up.proto", "/absolute.proto", "a/../../up.proto"])
def test_no_file_leaves_the_folder(cli, name):
    files = [FileDescriptorProto(name="fine.proto"), FileDescriptorProto(name=name)]
    Path("set.binpb").write_bytes(encode(FileDescriptorSet(file=files)))
    run = cli("schema", "set.binpb", "--to", "proto", "-o", "out/below")
    assert run.status == 2 and name in run.err and not Path("out").exists()


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("missing.proto --to python", "missing.proto: No such file"),
        ("missing --to proto", "missing: there is no such file or module"),
        ("shop_schema:Missing --to proto", "has no attribute 'Missing'"),
        ("shop_schema:INT32 --to proto", "expected a message class"),
        ("json --to proto", "json: the module declares no message or enum classes"),
        ("shop_schema.py --to python -o shop_schema.py", "would overwrite the input"),
        ("shop_schema --to python -o shop_schema.py", "would overwrite the input"),
        ("a.proto -Iin --to proto -o in", "would overwrite the input"),
    ],
)
def test_a_bad_source_or_output_is_refused(cli, words, reason):
    run = cli("schema", *words.split())
    assert run.status == 2 and reason in run.err
    assert all(
        Path(n).read_text() == text for n, text in {"shop_schema.py": SHOP, **PROTOS}.items()
    )
