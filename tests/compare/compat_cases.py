"""Pairs of schemas, each with what `pywire compat` must say of it."""

from typing import NamedTuple

ALL, NAMES = "binary JSON text", "JSON text"
BUNDLED = {
    "Timestamp": "timestamp",
    "Duration": "duration",
    "NullValue": "struct",
    "Int32Value": "wrappers",
}


class Case(NamedTuple):
    old: str
    new: str
    breaks: dict[str, str]
    """By path, the formats that are hit."""
    unlike_buf: str = ""
    """Where `buf breaking` has another verdict, the row of docs/compat.md that says why."""
    syntaxes: tuple[str, str] = ("proto3", "proto3")

    def text(self, version, package):
        """The `.proto` of version 0 or 1."""
        syntax = self.syntaxes[version]
        head = f'syntax = "{syntax}";' if "proto" in syntax else f'edition = "{syntax}";'
        imports = [
            f'import "google/protobuf/{file}.proto";'
            for name, file in BUNDLED.items()
            if f"google.protobuf.{name}" in self[version]
        ]
        return "\n".join([head, f"package {package};", *imports, self[version], ""])


def fields(old, new, breaks, unlike_buf="", syntaxes=("proto3", "proto3"), types=""):
    old, new = (f"message M {{ {body} }} {types}" for body in (old, new))
    return Case(old, new, {f"M.{k}".strip("."): v for k, v in breaks.items()}, unlike_buf, syntaxes)


def proto2(old, new, breaks, unlike_buf="", types=""):
    return fields(old, new, breaks, unlike_buf, ("proto2", "proto2"), types)


def members(old, new, breaks, unlike_buf=""):
    old, new = (f"enum E {{ Z = 0; {body} }}" for body in (old, new))
    return Case(old, new, {f"E.{k}".strip("."): v for k, v in breaks.items()}, unlike_buf)


def methods(old, new, breaks, unlike_buf=""):
    types = "message A { int32 x = 1; } message B { string x = 1; } message C { int32 x = 1; }"
    old, new = (f"service S {{ {body} }} {types}" for body in (old, new))
    return Case(old, new, {f"S.{k}": v for k, v in breaks.items()}, unlike_buf)


A, B, AB = "int32 a = 1;", "int32 b = 2;", "int32 a = 1; int32 b = 2;"
TYPES = """
    message P { int32 x = 1; P next = 2; }  message Q { int32 x = 1; Q next = 2; }
    message R { sint32 x = 1; R next = 2; }  message T { int64 seconds = 1; int32 nanos = 2; }
    message Pair { string key = 1; int32 value = 2; }  enum E { Z = 0; ONE = 1; }
"""
GET, ALIAS = "rpc Get(A) returns (A);", "option allow_alias = true;"

CASES = {
    "nothing": fields(A, A, {}),
    "field added": fields(A, AB, {}),
    "fields reordered": fields(AB, B + A, {}),
    "field removed": fields(AB, A, {"b": ALL}),
    "number reserved": fields(AB, A + "reserved 2;", {"b": NAMES}),
    "name reserved": fields(AB, A + 'reserved "b";', {"b": "binary"}),
    "both reserved": fields(AB, A + 'reserved 2 to max; reserved "b";', {}),
    "renumbered": fields(A, "int32 a = 2;", {"a": "binary"}),
    "renumbered and reserved": fields(A, "int32 a = 2; reserved 1;", {"a": "binary"}, "new number"),
    "swapped": fields(
        AB, "int32 a = 2; int32 b = 1;", {"a": "binary", "b": "binary"}, "new number"
    ),
    "number taken over": fields(AB, "int32 b = 1;", {"a": ALL, "b": "binary"}),
    "renamed": fields(A, "int32 b = 1;", {"a": NAMES}),
    "renamed, same JSON name": fields(A, 'int32 b = 1 [json_name = "a"];', {"a": NAMES}),
    "JSON name": fields(A, 'int32 a = 1 [json_name = "x"];', {"a": "JSON"}),
    "reserved number used": fields("reserved 1 to 9;", B, {"b": "binary"}),
    "reservation shrunk": fields("reserved 1 to 9;", "reserved 1 to 8;", {"": "binary"}),
    "reservation split": fields("reserved 1 to 9;", "reserved 5 to 10, 1 to 4;", {}),
    "reserved name freed": fields('reserved "a";', "", {"": NAMES}, "reserved name"),
    "zigzag": fields(A, "sint32 a = 1;", {"a": "binary"}),
    "fixed": fields(A, "sfixed32 a = 1;", {"a": "binary"}),
    "wider": fields(A, "int64 a = 1;", {"a": ALL}, "same wire type"),
    "unsigned": fields(A, "uint32 a = 1;", {"a": ALL}, "same wire type"),
    "bytes": fields("string a = 1;", "bytes a = 1;", {"a": ALL}, "same wire type"),
    "double": fields("float a = 1;", "double a = 1;", {"a": ALL}),
    "enum for int32": fields(A, "E a = 1;", {"a": NAMES}, "`int32` and an open enum", types=TYPES),
    "bytes for message": fields("P a = 1;", "bytes a = 1;", {"a": ALL}, types=TYPES),
    "type renamed": fields("P a = 1;", "Q a = 1;", {}, "same content", types=TYPES),
    "another type": fields("P a = 1;", "R a = 1;", {"a.x": "binary"}, types=TYPES),
    "own timestamp": fields(
        "google.protobuf.Timestamp a = 1;", "T a = 1;", {"a": "JSON"}, "same content", types=TYPES
    ),
    "presence": fields(A, "optional " + A, {}),
    "list of numbers": fields(A, "repeated " + A, {"a": ALL}),
    "list of messages": fields("repeated P a = 1;", "P a = 1;", {"a": ALL}, types=TYPES),
    "unpacked": fields("repeated " + A, "repeated int32 a = 1 [packed = false];", {}),
    "map value": fields("map<int32, int32> a = 1;", "map<int32, sint32> a = 1;", {"a": "binary"}),
    "map key": fields(
        "map<int32, P> a = 1;", "map<sint32, P> a = 1;", {"a": "binary"}, types=TYPES
    ),
    "map of others": fields(
        "map<bool, P> a = 1;", "map<bool, R> a = 1;", {"a.x": "binary"}, types=TYPES
    ),
    "map for list": fields(
        "repeated Pair a = 1;", "map<string, int32> a = 1;", {"a": ALL}, types=TYPES
    ),
    "list for map": fields(
        "map<string, int32> a = 1;",
        "repeated Pair a = 1;",
        {"a": "JSON"},
        "its entries",
        types=TYPES,
    ),
    "list for map of messages": fields(
        "map<string, P> a = 1;",
        "message A { string key = 1; P value = 2; } repeated A a = 1;",
        {"a": "JSON"},
        "its entries",
        types=TYPES,
    ),
    "list for map of other messages": fields(
        "map<string, P> a = 1;",
        "message A { string key = 1; R value = 2; } repeated A a = 1;",
        {"a": "JSON", "a.value.x": "binary"},
        types=TYPES,
    ),
    "one entry for map": fields(
        "map<string, int32> a = 1;", "Pair a = 1;", {"a": ALL}, types=TYPES
    ),
    "map for message": fields("T a = 1;", "map<string, int32> a = 1;", {"a": ALL}, types=TYPES),
    "JSON name taken over": fields(
        "int32 user_id = 1;",
        'reserved 1; reserved "user_id"; int32 owner = 2 [json_name = "userId"];',
        {"user_id": "JSON"},
        "JSON name of a removed",
    ),
    "reserved JSON name used": fields(
        'reserved "user_id";',
        'reserved "user_id"; int32 owner = 2 [json_name = "userId"];',
        {"owner": "JSON"},
        "JSON name of a removed",
    ),
    "a JSON name hides a name": fields(
        *['int32 a_b = 1; int32 c = 2 [json_name = "a_b"];'] * 2, {}
    ),
    "null for enum": fields(
        "enum N { NULL_VALUE = 0; } N a = 1;",
        "google.protobuf.NullValue a = 1;",
        {"a": "JSON"},
        "same content",
    ),
    "wrapped": fields(A, "google.protobuf.Int32Value a = 1;", {"a": "binary text"}),
    "duration for timestamp": methods(
        "rpc Get(A) returns (google.protobuf.Timestamp);",
        "rpc Get(A) returns (google.protobuf.Duration);",
        {"Get.response": "JSON"},
        "same content",
    ),
    "member added for required": proto2(
        "enum E { X = 1; } required E a = 1; optional E b = 2;",
        "enum E { X = 1; Y = 2; } required E a = 1; optional E b = 2;",
        {"a": ALL},
        "`required`",
    ),
    "two into a oneof": fields(AB, f"oneof o {{ {AB} }}", {"b": ALL}),
    "joins a oneof": fields(f"{A} oneof o {{ {B} }}", f"oneof o {{ {AB} }}", {"a": ALL}),
    "leaves a oneof": fields(f"oneof o {{ {AB} }}", f"{A} oneof o {{ {B} }}", {"a": ALL}),
    "new member": fields(f"oneof o {{ {A} }}", f"oneof o {{ {AB} }}", {}),
    "one into a oneof": fields(A, f"oneof o {{ {AB} }}", {}, "oneof"),
    "oneof renamed": fields(f"oneof o {{ {AB} }}", f"oneof p {{ {AB} }}", {}, "oneof"),
    "became required": proto2("optional " + A, "required " + A, {"a": ALL}),
    "no longer required": proto2("required " + A, "optional " + A, {"a": ALL}),
    "required added": proto2("", "required " + A, {"a": ALL}),
    "required removed": proto2("required " + A, 'reserved 1; reserved "a";', {"a": ALL}),
    "default": proto2("optional " + A, "optional int32 a = 1 [default = 5];", {"a": ALL}),
    "default spelt out": proto2("optional " + A, "optional int32 a = 1 [default = 0];", {}),
    "default NaN": proto2(*["optional float a = 1 [default = nan];"] * 2, {}),
    "first member": proto2(
        "enum E { X = 1; Y = 2; } optional E a = 1;",
        "enum E { Y = 2; X = 1; } optional E a = 1;",
        {"a": ALL},
    ),
    "group": proto2(
        "optional group A = 1 {}", "message A {} optional A a = 1;", {"a": "binary text"}
    ),
    "extension changed": proto2(
        "extensions 1 to 9; extend M { optional int32 a = 1; }",
        "extensions 1 to 9; extend M { optional sint32 a = 1; }",
        {"[p.M.a]": "binary"},
    ),
    "extension removed": proto2(
        "extensions 1 to 9; extend M { optional int32 a = 1; }",
        "extensions 1 to 9;",
        {"[p.M.a]": ALL},
        "is removed",
    ),
    "to an edition": fields(A, A, {}, syntaxes=("proto3", "2023")),
    "to proto2": fields(A, "optional " + A, {}, "`json_format`", ("proto3", "proto2")),
    "checked string": fields(
        *["optional string a = 1;"] * 2, {"a": "binary text"}, "UTF-8", ("proto2", "proto3")
    ),
    "closed enum": Case(
        "enum E { Z = 0; }",
        "enum E { option features.enum_type = CLOSED; Z = 0; }",
        {"E": ALL},
        "becomes closed",
        ("2023", "2023"),
    ),
    "member added": members("", "X = 1;", {}),
    "member removed": members("X = 1;", "", {"X": ALL}),
    "member's number reserved": members("X = 1;", "reserved 1;", {"X": NAMES}),
    "member reserved": members("X = 1;", 'reserved 1; reserved "X";', {}),
    "member renamed": members("X = 1;", "Y = 1;", {"X": NAMES}),
    "member renumbered": members("X = 1;", "X = 2;", {"X": "binary"}),
    "members swapped": members(
        "X = 1; Y = 2;", "X = 2; Y = 1;", {"X": "binary", "Y": "binary"}, "new number"
    ),
    "member's number used": members("reserved 1;", "X = 1;", {"X": "binary"}),
    "last alias": members("X = 1;", ALIAS + "X = 1; Y = 1;", {}),
    "first alias": members("X = 1;", ALIAS + "Y = 1; X = 1;", {"X": NAMES}, "alias"),
    "alias removed": members(ALIAS + "X = 1; Y = 1;", "X = 1;", {"Y": NAMES}),
    "message added": Case("message L {}", "message L {} message M {}", {}),
    "message removed": Case("message M {}", "", {"M": ALL}, "is removed"),
    "removed with its field": fields("message N {} N a = 1;", 'reserved 1; reserved "a";', {}),
    "method added": methods("", GET, {}),
    "method removed": methods(GET, "", {"Get": "binary"}, "is removed"),
    "request": methods(GET, "rpc Get(B) returns (A);", {"Get.request.x": ALL}),
    "response renamed": methods(GET, "rpc Get(A) returns (C);", {}, "same content"),
    "client stream": methods(GET, "rpc Get(stream A) returns (A);", {"Get": "binary"}),
    "server stream": methods("rpc Get(A) returns (stream A);", GET, {"Get": "binary"}),
    "idempotent": methods(
        GET, GET[:-1] + "{ option idempotency_level = IDEMPOTENT; }", {}, "`idempotency_level`"
    ),
}
