import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import pytest

from pywire import (
    INT32,
    Enum,
    Message,
    Method,
    SchemaError,
    Service,
    encode,
    field,
    fields,
    get_extension,
    load_descriptor_set,
    load_proto,
    options,
    repeated,
    to_text,
)
from pywire.schemas import google
from tests.proto.cases import DESCRIPTOR, IMPORTED, P2, RULES
from tests.proto.compiler import compiled

SHOP = f"""{P2} package shop; {RULES}
message Order {{
  option (lib.message).min = 1;
  optional int32 count = 1 [deprecated = true, (lib.rule) = {{ min: 2 tags: ["a", "b"] }}];
  map<string, int32> value = 2 [(lib.list) = -3];
  enum State {{ option (lib.enum).min = 4; NEW = 0 [(lib.member).min = 5]; PAID = 1; }}
}}
service Orders {{
  option (lib.service).min = 6;
  rpc Get(Order) returns (stream Order) {{ option (lib.method).min = 7; }}
}}
"""
EXPECTED = [
    "[lib.message] { min: 1 }",
    'deprecated: true [lib.rule] { min: 2 tags: "a" tags: "b" }',
    "[lib.list]: -3",
    "[lib.enum] { min: 4 }",
    "[lib.member] { min: 5 }",
    "",
    "[lib.service] { min: 6 }",
    "[lib.method] { min: 7 }",
]


@pytest.fixture
def shop(write):
    for name, text in IMPORTED.items():
        write(text, name)
    return load_proto(write(SHOP))


def all_options(order, service):
    targets = order, *fields(order), order.State, *order.State, service, service.methods["Get"]
    return [to_text(options(target), one_line=True) for target in targets]


def test_each_kind_of_target_has_its_options_from_source_and_from_a_set(shop):
    for each in shop, load_descriptor_set(compiled(".", "a.proto")):
        assert all_options(each["shop.Order"], each.services["shop.Orders"]) == EXPECTED


def test_options_and_services_go_to_a_process_that_never_loaded_the_file(shop):
    count = fields(shop["shop.Order"])[0]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        arguments = shop["shop.Order"], shop.services["shop.Orders"]
        assert pool.submit(all_options, *arguments).result() == EXPECTED
        assert pool.submit(encode, options(count)).result() == encode(options(count))


def test_a_custom_option_is_of_the_loaded_class_and_a_copy(shop):
    count = fields(shop["shop.Order"])[0]
    get_extension(options(count), "lib.rule").min = 9
    assert get_extension(options(count), "lib.rule") == shop["lib.Rule"](min=2, tags=["a", "b"])
    assert get_extension(options(count), "lib.small") is None


def test_a_part_of_a_map_and_a_nameless_member_have_no_options(shop, write):
    assert encode(options(fields(shop["shop.Order"])[1].entry[1])) == b""
    open_enum = load_proto(write('syntax = "proto3"; enum E { A = 0 [deprecated = true]; }'))["E"]
    assert (options(open_enum(0)).deprecated, options(open_enum(5)).deprecated) == (True, None)


def test_a_subclass_has_the_options_of_what_it_inherits(shop):
    class WithMethods(shop["shop.Order"]):
        def total(self):
            return self.count

    @dataclass(kw_only=True)
    class WithFields(shop["shop.Order"]):
        extra: int = field(9, INT32)

    assert options(WithMethods) == options(shop["shop.Order"])
    assert [options(each).deprecated for each in fields(WithFields)] == [True, None, None]


def test_a_built_in_option_in_parentheses_takes_effect(write):
    text = "message A { repeated int32 a = 1 [(google.protobuf.FieldOptions.packed) = true]; }"
    assert encode(load_proto(write(P2 + DESCRIPTOR + text))["A"](a=[1, 2])) == b"\n\2\1\2"


def test_what_is_written_by_hand_has_the_options_that_it_implies():
    class Kind(Enum):
        A = 0
        B = 0

    @dataclass(kw_only=True)
    class Hand(Message):
        loose: list[int] = repeated(1, INT32, packed=False)
        plain: int = field(2, INT32)

    service = Service("S", [Method("Get", Hand, Hand)])
    targets = Hand, *fields(Hand), Kind, Kind.A, service, service.methods["Get"]
    assert [options(target) for target in targets] == [
        google.MessageOptions(),
        google.FieldOptions(packed=False),
        google.FieldOptions(),
        google.EnumOptions(allow_alias=True),
        google.EnumValueOptions(),
        google.ServiceOptions(),
        google.MethodOptions(),
    ]


@pytest.mark.parametrize("target", [None, "shop.Order", int, Enum, google.Empty()])
def test_what_has_no_options_is_refused(target):
    with pytest.raises(SchemaError, match="expected a message or enum class"):
        options(target)


@pytest.mark.parametrize(
    "option",
    ["(lib.file)" + ".inner" * 5000 + ".min = 1", "(lib.file) = {" + "inner {" * 5000 + "}" * 5001],
    ids=["name", "value"],
)
def test_an_option_that_is_nested_too_deeply_is_refused(shop, write, option):
    with pytest.raises(SchemaError, match="deep"):
        load_proto(write(f"{P2} {RULES} option {option};"))


def test_an_option_is_never_read_as_another_that_has_its_number(write):
    extend = f"{DESCRIPTOR} extend google.protobuf.FieldOptions"
    write(f"{P2} package a; {extend} {{ optional int32 width = 50000; }}", "a.proto")
    write(f"{P2} package b; {extend} {{ optional bool secret = 50000; }}", "b.proto")
    write(
        P2 + 'import "a.proto"; message A { optional int32 x = 1 [(a.width) = 3]; }', "only_a.proto"
    )
    both = """import "a.proto"; import "b.proto"; message M {
        optional int32 hidden = 1 [(b.secret) = true];
        optional int32 wide = 2 [(a.width) = 7];
        optional int32 old = 3 [deprecated = true];
    }"""
    write(P2 + both, "both.proto")
    parsed = load_proto("both.proto", "only_a.proto")
    from_set = load_descriptor_set(parsed.descriptor_set())
    names_both = r"a\.width and b\.secret both have the number 50000"
    for registry in (parsed, from_set):
        hidden, _, old = fields(registry["M"])
        with pytest.raises(SchemaError, match=names_both):
            options(hidden)
        assert options(old).deprecated
        assert get_extension(options(fields(registry["A"])[0]), "a.width") == 3
    assert get_extension(options(fields(parsed["M"])[1]), "a.width") == 7
    with pytest.raises(SchemaError, match=names_both):  # A descriptor has only the number.
        options(fields(from_set["M"])[1])
