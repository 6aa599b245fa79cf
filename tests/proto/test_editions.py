"""Edition 2026. The protoc of grpcio-tools predates it; these are the answers of protoc 36.2."""

import json
import pickle

import pytest
from google.protobuf import (
    descriptor_pb2,
    descriptor_pool,
    json_enumvalue_options_pb2,
    json_format,
    message_factory,
)

from pywire import (
    Enum,
    SchemaError,
    decode,
    encode,
    enum_value,
    from_json,
    load_descriptor_set,
    load_proto,
    to_json,
    to_text,
)
from pywire.schemas.google import FileDescriptorSet

E26 = 'edition = "2026"; import option "google/protobuf/json_enumvalue_options.proto"; '


def named(name):
    return f'[(pb.enumvalue.json).string = "{name}"]'


SIZES = E26 + (
    f"package sizes; enum Size {{ NONE = 0; SMALL = 1 {named('s')}; LARGE = 2 {named('')}; }}"
    "message Box { repeated Size sizes = 1; map<string, Size> by_name = 2; }"
)


def test_json_uses_the_names_that_members_choose_as_google_does(write):
    registry = load_proto(write(SIZES, "sizes.proto"))
    box = registry["sizes.Box"](sizes=[0, 1, 2, 7], by_name={"a": 1})
    assert json.loads(to_json(box)) == {"sizes": ["NONE", "s", "", 7], "byName": {"a": "s"}}
    assert from_json(type(box), '{"sizes": ["s", "SMALL", ""]}').sizes == [1, 1, 2]
    assert to_text(box).startswith("sizes: NONE\nsizes: SMALL\n")
    # Google's runtime looks for the option only in the default pool.
    pool = descriptor_pool.Default()
    assert pool.FindFileByName(json_enumvalue_options_pb2.DESCRIPTOR.name)
    pool.Add(
        descriptor_pb2.FileDescriptorProto.FromString(encode(registry.descriptor_set().file[-1]))
    )
    theirs = message_factory.GetMessageClass(pool.FindMessageTypeByName("sizes.Box"))
    assert json_format.MessageToDict(theirs.FromString(encode(box))) == json.loads(to_json(box))


def test_json_names_survive_a_pickle_and_a_set_without_the_options_file(write):
    registry = load_proto(write(SIZES))
    file = registry.descriptor_set().file[-1]
    file.option_dependency = []
    alone = load_descriptor_set(FileDescriptorSet(file=[file]))
    for each in alone, pickle.loads(pickle.dumps(registry)):
        assert to_json(decode(each["sizes.Box"], b"\x08\1")) == '{"sizes": ["s"]}'


def test_a_hand_written_member_can_choose_a_name_that_no_other_has():
    class Size(Enum):
        SMALL = enum_value(0, json_name="s")

    assert (Size.__schema__.json_names, Size.SMALL.name) == ({0: "s"}, "SMALL")
    with pytest.raises(SchemaError, match="both LARGE and SMALL"):

        class Clash(Enum):
            SMALL = enum_value(0, json_name="LARGE")
            LARGE = 1


def fields(count):
    return "".join(f"int32 f{number} = {number};" for number in range(1, count + 1))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"enum E {{ A = 0 {named('B')}; B = 1; }}", "already means B"),
        (f"enum E {{ A = 0 {named('x')}; B = 1 {named('x')}; }}", "already means A"),
        (f"enum E {{ A = 0 {named('1')}; }}", "another number"),
        (f"enum E {{ option allow_alias = true; A = 0 {named('x')}; B = 0; }}", "same JSON name"),
        ("message A { int32 a = 1; int32 has_a = 2; }", "generated code"),
        ("message A { int32 a = 1; oneof a_value { int32 b = 2; } }", "generated code"),
        ("message A { int32 descriptor = 1; }", "generated code"),
        ("message A { export message B {} }", "cannot be exported"),
        ("option cc_enable_arenas = true;", "removed in edition 2026"),
        pytest.param(f"message A {{ {fields(1501)} }}", "at most 1500", id="fields"),
        pytest.param(f"message A {{ oneof o {{ {fields(1201)} }} }}", "at most 1200", id="oneof"),
    ],
)
def test_the_rules_of_the_edition_hold(write, text, reason):
    with pytest.raises(SchemaError, match=reason):
        load_proto(write(E26 + text))


def test_the_limits_can_be_lifted(write):
    lifted = "option features.enforce_proto_limits = LEGACY_NO_EXPLICIT_LIMITS;"
    assert load_proto(write(f"{E26} message A {{ {lifted} {fields(1501)} }}"))["A"](f1501=1)


def test_a_type_is_local_unless_it_is_exported(write):
    write(E26 + "message Hidden {} export message Shown {}", "b.proto")
    user = 'edition = "2026"; import "b.proto"; message A {{ {} b = 1; }}'
    assert "A" in load_proto(write(user.format("Shown")))
    with pytest.raises(SchemaError, match="Hidden is local"):
        load_proto(write(user.format("Hidden")))


def test_an_earlier_edition_has_no_json_names(write):
    with pytest.raises(SchemaError, match="needs edition 2026"):
        load_proto(write(SIZES.replace("2026", "2024")))
