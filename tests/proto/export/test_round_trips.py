"""A schema means the same to protoc after it was printed, as `.proto` or by way of Python."""

import re
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from grpc_tools import protoc

from pywire.errors import printable
from tests.proto.compiler import GOOGLE
from tests.proto.export import awkward
from tests.proto.export.judges import (
    assert_clean_python,
    behaviour,
    compiled,
    files_in,
    write_files,
)
from tests.proto.test_against_protoc import shipped
from tests.samples import PROTOS, ROOT

QUICK = "google/api/http.proto google/api/field_behavior.proto google/protobuf/struct.proto"


def real_files():
    yield from ((PROTOS, path.name) for path in sorted(PROTOS.glob("*.proto")))
    for folder, names in (
        shipped("grpcio-tools", GOOGLE),
        shipped("googleapis-common-protos"),
        shipped("onnx"),
    ):
        # onnx's `.in.proto` files are templates, which protoc refuses.
        yield from ((folder, name) for name in names if not name.endswith(".in.proto"))


def cases():
    for folder, name in real_files():
        is_quick = folder == PROTOS or name in QUICK.split()
        yield pytest.param(folder, name, id=name, marks=() if is_quick else pytest.mark.heavy)


def succeed(cli, *words):
    run = cli("schema", *words)
    assert run.status == 0, run.err


def assert_survives_python(cli, source, data, names, *include):
    succeed(cli, source, *include, "--to", "python", "-o", "printed.py")
    succeed(cli, "printed.py", "--to", "proto", "-o", "again/")
    before, after = behaviour(data), behaviour(compiled("again"))
    assert behaviour(data, names).keys() <= after.keys()
    shared = after.keys() & before.keys()
    assert {name: after[name] for name in shared} == {name: before[name] for name in shared}


def assert_survives_proto(cli, folder, name):
    Path("again").mkdir()
    succeed(cli, Path(folder, name), "-I", folder, "--to", "proto", "-o", "again")
    before, after = compiled(folder, name), compiled("again", name)
    assert files_in(after)[name] == files_in(before)[name]
    assert comments(after) == comments(before)


def comments(data):
    """The letters of the last file's comments, by the path of the part that each is attached to."""
    return sorted(
        (list(place.path), kind, "".join(filter(str.isalpha, printable(text))))
        for place in FileDescriptorSet.FromString(data).file[-1].source_code_info.location
        for kind, comment in enumerate([place.leading_comments, place.trailing_comments])
        if (text := "".join(comment.split()))
    )


@pytest.mark.parametrize(("folder", "name"), list(cases()))
def test_a_real_file_keeps_its_fields_by_way_of_python(cli, folder, name):
    assert_survives_python(cli, folder / name, compiled(folder, name), [name], "-I", folder)


@pytest.mark.parametrize(("folder", "name"), list(cases()))
def test_a_real_file_is_printed_with_the_same_descriptor_and_comments(cli, folder, name):
    assert_survives_proto(cli, folder, name)


@pytest.mark.parametrize("name", awkward.FILES)
def test_an_awkward_file_keeps_its_fields_by_way_of_python(cli, name):
    write_files("in", awkward.FILES)
    assert_survives_python(cli, f"in/{name}", compiled("in", name), [name], "-Iin")


@pytest.mark.parametrize("name", awkward.FILES)
def test_an_awkward_file_is_printed_with_the_same_descriptor_and_comments(cli, name):
    write_files("in", awkward.FILES)
    assert_survives_proto(cli, "in", name)


@pytest.mark.parametrize(
    "field",
    [
        "map<int32, E> m = 3;",
        "repeated E r = 3;",
        "oneof o { E e = 3; }",
        "oneof o { int32 i = 3 [default = 1]; }",
    ],
)
def test_what_needs_explicit_presence_survives_beside_implicit_fields(cli, field):
    implicit = "[features.field_presence = IMPLICIT]"
    source = f"""edition = "2023"; enum E {{ option features.enum_type = CLOSED; A = 0; }}
        message M {{ int32 a = 1 {implicit}; int32 b = 2 {implicit}; {field} }}"""
    write_files("in", {"m.proto": source})
    assert_survives_python(cli, "in/m.proto", compiled("in"), ["m.proto"], "-Iin")


def test_descriptors_are_those_of_the_protoc_command_in_the_manual(cli):
    source = """edition = "2024";
        option features.enforce_naming_style = STYLE_LEGACY;  // It is for source only.
        // A message.
        message m { int32 a = 1; /* A field. */ }"""
    write_files("in", {"m.proto": source})
    manual = (ROOT / "docs/sharing-schemas.md").read_text(encoding="utf-8")
    (flags,) = re.findall(r"`protoc (--include_imports[^`]*)`", manual)
    assert protoc.main(["protoc", "-Iin", *flags.split(), "-otheirs.binpb", "m.proto"]) == 0
    theirs = Path("theirs.binpb").read_bytes()
    ours = cli("schema", "m.proto", "-Iin", "--to", "descriptors").data
    assert files_in(ours) == files_in(theirs)
    assert comments(ours) == comments(theirs) != []


def test_the_python_for_awkward_files_passes_mypy_and_ruff(cli):
    write_files("in", awkward.FILES)
    Path("out").mkdir()
    for source in ["in", "in/empty.proto", *PROTOS.glob("*.proto")]:
        succeed(cli, source, "--to", "python", "-o", f"out/printed_{Path(source).stem}.py")
    succeed(cli, "in", "--to", "python", "-o", "out/package/")
    assert_clean_python("out")


@pytest.mark.heavy
def test_the_python_for_every_real_file_passes_mypy_and_ruff(cli):
    Path("out").mkdir()
    for index, (folder, name) in enumerate(real_files()):
        succeed(cli, folder / name, "-I", folder, "--to", "python", "-o", f"out/file_{index}.py")
    assert_clean_python("out")


GOLDEN = ["tensorflow.fds.binpb", "serving_and_checkpoints.fds.binpb"]


def test_the_bundled_tensorflow_classes_print_as_tensorflow_declares_them(cli, shared):
    succeed(cli, "pywire.schemas.tensorflow", "--to", "proto", "-o", "out")
    ours, theirs = behaviour(compiled("out")), {}
    for name in GOLDEN:
        theirs |= behaviour((shared / "golden" / name).read_bytes())
    assert len(ours) > 150
    assert ours == {name: theirs[name] for name in ours}


@pytest.mark.heavy
@pytest.mark.parametrize("name", GOLDEN)
def test_the_descriptors_of_tensorflow_keep_their_fields_by_way_of_python(cli, shared, name):
    data = (shared / "golden" / name).read_bytes()
    own = [each for each in files_in(data) if not each.startswith("google/")]
    assert_survives_python(cli, shared / "golden" / name, data, own)
    assert_clean_python(".")
