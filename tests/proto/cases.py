"""Small files, one rule each. protoc says which of them are sound; pywire must agree."""

# ruff: noqa: E501

P2, P3 = 'syntax = "proto2"; ', 'syntax = "proto3"; '
E23, E24, E26 = (f'edition = "{year}"; ' for year in (2023, 2024, 2026))
DESCRIPTOR = 'import "google/protobuf/descriptor.proto"; '

IMPORTED = {
    "rules.proto": P2
    + DESCRIPTOR
    + """
    package lib;
    import "google/protobuf/any.proto";
    enum Level { LOW = 1; HIGH = 2; }
    message Rule {
      optional int32 min = 1;
      optional Rule inner = 2;
      repeated string tags = 3;
      map<string, int32> limits = 4;
      oneof kind { bool on = 5; float ratio = 6; }
      optional group Part = 7 { optional int32 x = 1; }
      repeated Rule all = 8;
      optional google.protobuf.Any any = 9;
      repeated Level levels = 10;
      optional int32 for_enums = 11 [targets = TARGET_TYPE_ENUM];
      reserved "old";
      extensions 100 to 199;
    }
    message Needy { required int32 id = 1; optional int32 other = 2; }
    extend Rule { optional string note = 100; }
    extend google.protobuf.FieldOptions {
      optional Rule rule = 5000;
      optional int32 small = 5001;
      optional uint64 large = 5002;
      optional float real = 5003;
      optional bool flag = 5004;
      optional bytes data = 5005;
      optional Level level = 5006;
      repeated sint32 list = 5007;
      repeated Rule rules = 5008;
      optional Needy needy = 5009;
      optional string text = 5010;
      optional int32 for_source = 5011 [retention = RETENTION_SOURCE];
      optional int32 late = 5012 [feature_support = { edition_introduced: EDITION_2024 }];
      optional group Grouped = 5013 { optional int32 y = 1; }
    }
    extend google.protobuf.FileOptions { optional Rule file = 5000; }
    extend google.protobuf.MessageOptions { optional Rule message = 5000; }
    extend google.protobuf.OneofOptions { optional Rule oneof = 5000; }
    extend google.protobuf.EnumOptions { optional Rule enum = 5000; }
    extend google.protobuf.EnumValueOptions { optional Rule member = 5000; }
    extend google.protobuf.ServiceOptions { optional Rule service = 5000; }
    extend google.protobuf.MethodOptions { optional Rule method = 5000; }
    extend google.protobuf.ExtensionRangeOptions { optional Rule range = 5000; }
    """,
    "clash.proto": P3 + DESCRIPTOR + "extend google.protobuf.FieldOptions { string rival = 5001; }",
    "behind.proto": P3 + 'import "rules.proto";',
    "lite.proto": P2 + "option optimize_for = LITE_RUNTIME; message L { extensions 1 to 9; }",
    "local.proto": E24
    + "local message Hid {} message Out { message In {} export enum E { Z = 0; } }",
}
RULES = 'import "rules.proto"; '

FIELD_OPTIONS = r"""
(lib.small) = -2147483648
(lib.small) = 2147483648
(lib.small) = 1.5
(lib.small) = "1"
(lib.small) = 0x10, (lib.large) = 18446744073709551615
(lib.small) = 1, (lib.small) = 1
(lib.small).x = 1
(lib.small) = { }
(lib.large) = -1
(lib.large) = -0
(lib.real) = 1
(lib.real) = -inf
(lib.real) = 1e300
(lib.real) = 1.5f
(lib.real) = infinity
(lib.flag) = true
(lib.flag) = 1
(lib.flag) = True
(lib.data) = "\xff" '\0'
(lib.text) = "é\u00e9"
(lib.text) = word
(lib.level) = HIGH
(lib.level) = 2
(lib.level) = MIDDLE
(lib.list) = 1, (lib.list) = -1
(lib.list) = [1]
(lib.for_source) = 1
(lib.late) = 1
(.lib.small) = 1
(small) = 1
(lib.smal) = 1
(lib.Rule) = 1
(lib.file) = {}
(lib.note) = "a"
(lib.rule) = 1
(lib.rule) = {}
(lib.rule).min = 1, (lib.rule).inner.inner.min = 2
(lib.rule).min = 1, (lib.rule).min = 2
(lib.rule).min = 1, (lib.rule) = { on: true }
(lib.rule) = { on: true }, (lib.rule).min = 1
(lib.rule) = { inner { min: 1 } }, (lib.rule).inner.min = 1
(lib.rule).on = true, (lib.rule).ratio = 1
(lib.rule).tags = "a", (lib.rule).tags = "b"
(lib.rule).limits = { key: "a" value: 1 }, (lib.rule).limits = { key: "b" }
(lib.rule).limits.key = "a"
(lib.rule).part.x = 1
(lib.rule).part = { x: 1 }
(lib.rule).(lib.note) = "a"
(lib.rule).(lib.small) = 1
(lib.rule).(lib.Rule.min) = 1
(lib.rule).mni = 1
(lib.rule).for_enums = 1
(lib.rule) = { for_enums: 1 }
(lib.rule) = { min: - 1, tags: ["a", 'b' "c"]; inner < on: t > /* a comment */ Part { x: 1 } }
(lib.rule) = { limits { key: "a" value: 1 } limits: [{ key: "b" }] all: [{}, {min: 1}] }
(lib.rule) = { levels: [LOW] levels: 2 ratio: 1.5 }
(lib.rule) = { ratio: 1.5f }
(lib.rule) = { levels: 3 }
(lib.rule) = { min: 1 min: 2 }
(lib.rule) = { on: true ratio: 1 }
(lib.rule) = { mni: 1 }
(lib.rule) = { 1: 1 }
(lib.rule) = { 50: 1 }
(lib.rule) = { old: 1 }
(lib.rule) = { min: }
(lib.rule) = { tags: "\777\ud83d\ude00" }
(lib.rule) = { [lib.note]: "a" }
(lib.rule) = { [note]: "a" }
(lib.rule) = { [.lib.note]: "a" }
(lib.rule) = { [lib.gone]: 1 }
(lib.rule) = { any { [type.googleapis.com/lib.Rule] { min: 1 } } }
(lib.rule) = { any { [type.googleapis.com/lib.Gone] { } } }
(lib.rules) = { min: 1 }, (lib.rules) = { min: 2 }
(lib.rules).min = 1
(lib.needy) = { id: 1 }
(lib.needy) = { other: 1 }
(lib.grouped).y = 1
(lib.grouped) = { y: 1 }
deprecated = true, (lib.small) = 1, json_name = "b", default = -0x1
deprecated = 1
deprecated = true, deprecated = true
deprecated = true, (google.protobuf.FieldOptions.deprecated) = true
(google.protobuf.FieldOptions.deprecated) = true
(google.protobuf.MessageOptions.deprecated) = true
deprecatd = true
deprecated.x = true
uninterpreted_option = {}
targets = TARGET_TYPE_FILE, targets = TARGET_TYPE_ENUM
retention = NEVER
feature_support.edition_introduced = EDITION_2023
features.field_presence = IMPLICIT
packed = true
packed = false
lazy = true
lazy = false
jstype = JS_STRING
jstype = JS_NORMAL
ctype = CORD
json_name = "a\0"
json_name = "[a]"
json_name = 1
json_name = "a", json_name = "a"
default = 1, default = 1
"""

PROTO2 = r"""
option (lib.file).min = 1; option java_package = "a"; option optimize_for = CODE_SIZE;
option java_package = 1;
option optimize_for = FAST;
message A { option (lib.message).min = 1; oneof o { option (lib.oneof).min = 2; int32 a = 1; } }
message A { extensions 1, 5 to max [(lib.range) = { min: 1 }]; }
enum E { option (lib.enum).for_enums = 1; A = 0 [(lib.member).min = 1, deprecated = true]; }
message A {} service S { option (lib.service) = {}; rpc F(A) returns (A) { option (lib.method).min = 1; } }
message A {} service S { rpc F(stream A) returns (stream A) {} rpc G(.A) returns (A); }
message A {} service S { rpc A(A) returns (A); }
message A {} service S { rpc F(A) returns (A); rpc F(A) returns (A); }
enum E { A = 0; } service S { rpc F(E) returns (E); }
package lib.x; message A { optional int32 a = 1 [(small) = 1]; }
message A { option map_entry = true; optional int32 key = 1; optional int32 value = 2; }
message A { map<int32, int32> a = 1; repeated AEntry b = 2; }
message A { map<int32, int32> a = 1; message AEntry {} }
message A { map<lib.Level, int32> a = 1; }
message A { map<int32, lib.Level> a = 1; }
message A { map<string, A> by__x_1 = 1; optional group G = 2 { repeated group H = 1 {} } }
message A { oneof o { map<int32, int32> a = 1; } }
message A { oneof o { } }
message A { oneof o { int32 a = 1; ; } }
message A { oneof o { group G = 1 {} } }
message A { optional group G = 1 [lazy = true] {} }
message A { optional A a = 1 [lazy = true]; optional sint64 b = 2 [jstype = JS_STRING]; }
message A { repeated int32 a = 1 [(google.protobuf.FieldOptions.packed) = true]; }
import "google/protobuf/descriptor.proto"; message A { repeated int32 a = 1 [(google.protobuf.FieldOptions.packed) = true]; }
message A { optional float a = 1 [default = 1e40]; optional double b = 2 [default = 0.10]; }
message A { optional float a = 1 [default = -nan]; optional double b = 2 [default = 010]; }
message A { optional float a = 1 [default = 16777217]; optional float b = 2 [default = -0]; }
message A { optional bytes a = 1 [default = "\0é'"]; optional string b = 2 [default = "\né"]; }
message A { optional uint32 a = 1 [default = -0]; }
message A { optional lib.Level a = 1 [default = HIGH]; optional bool b = 2 [default = false]; }
message A { optional lib.Level a = 1 [default = NONE]; }
message A { optional A a = 1 [default = A]; }
message A { optional int32 a_b = 1; optional int32 aB = 2; }
message A { optional int32 a = 1 [json_name = "c"]; optional int32 b = 2 [json_name = "c"]; }
message A { optional int32 a = 1 [json_name = "b"]; optional int32 b = 2; }
message A { reserved 1, 3 to 5, 9 to max; reserved "a", "b"; }
message A { reserved 0; }
message A { reserved -1; }
message A { reserved 5 to 4; }
message A { reserved 5 to 536870912; }
message A { reserved 2147483647; }
message A { extensions 5 to 536870912; }
message A { extensions 1 to 5; reserved 5; }
message A { option message_set_wire_format = true; extensions 4 to max; } extend A { optional A a = 2000000000; }
message A { extensions 1 to 5; extend A { optional A a = 1 [unverified_lazy = true]; } }
message A { extensions 1 to 5; } extend A { optional int32 a_b = 1 [json_name = "aB"]; }
message A { extensions 1 to 5; } extend A { optional int32 a = 1 [json_name = "b"]; }
message A { extensions 1 to 5; } extend A { required int32 a = 1; }
message A { extensions 1 to 5; } extend A { }
message A { extensions 1 to 5; } extend A { optional int32 a = 1; ; }
message A { extensions 1 to 5; } extend A { optional int32 a = 1; optional int32 b = 1; }
message A { extensions 1 [declaration = { number: 1 full_name: ".a" type: "int32" }]; } extend A { optional int32 a = 1; }
message A { extensions 1 [declaration = { number: 1 full_name: ".a" type: ".A" }]; } extend A { optional int32 a = 1; }
message A { extensions 1 [declaration = { number: 1 full_name: ".a" type: ".A" }]; } extend A { repeated A a = 1; }
message A { extensions 1 [declaration = { number: 1 reserved: true }]; } extend A { optional int32 a = 1; }
message A { extensions 1 [declaration = { number: 2 reserved: true }]; }
message A { extensions 1 [declaration = { number: 1 full_name: ".a" }]; }
message A { extensions 1 [declaration = { number: 1 full_name: "a" type: "int32" }]; }
message A { extensions 1 [declaration = { number: 1 reserved: true }, verification = UNVERIFIED]; }
message A { extensions 1 [verification = DECLARATION]; } extend A { optional int32 a = 1; }
enum E { A = -1; B = 0x7fffffff; reserved -5 to -2, 9; reserved "C"; }
enum E { A = 1; reserved 1 to max; }
enum E { option allow_alias = false; A = 0; }
enum E { option allow_alias = true; A = 0; }
enum E { option allow_alias = true; E_A = 0; A = 0; }
enum E { E_A = 0; A = 1; }
enum E { option deprecated_legacy_json_field_conflicts = true; E_A = 0; A = 1; }
enum E { A = 0; } enum F { A = 0; }
import "rules.proto";
import weak "behind.proto";
import "lite.proto";
import "clash.proto"; message A { optional int32 a = 1 [(rival) = "a"]; }
option optimize_for = LITE_RUNTIME; extend lib.Rule { optional int32 a = 101; }
option optimize_for = LITE_RUNTIME; option cc_generic_services = true; service S {}
/* a /* b */
message A { optional int32.x a = 1; }
message A { optional .int32 a = 1; }
message int32 {} message A { optional .int32 a = 1; }
"""

PROTO3 = r"""
message A { optional int32 a = 1; optional A _a = 2; oneof o { int32 b = 3; } }
message A { optional int32 a = 1; message _a {} }
message A { int32 a_b = 1 [json_name = "x"]; int32 aB = 2; }
message A { option deprecated_legacy_json_field_conflicts = true; int32 a_b = 1; int32 aB = 2; }
message A { lib.Level a = 1; }
message A { repeated lib.Level a = 1; }
message A { repeated int32 a = 1 [packed = false]; }
enum Foo { FOO_BAR = 0; BAR = 1; }
enum FooBar { FOO_BAR_A = 0; a = 1; }
enum Foo { A_B = 0; AB = 1; FOO = 2; }
enum Foo { A_1 = 0; A1 = 1; }
enum Foo { FOO_FOO = 0; FOO = 1; }
enum E { option deprecated_legacy_json_field_conflicts = true; E_A = 0; A = 1; }
extend lib.Rule { int32 a = 101; }
import "google/protobuf/descriptor.proto"; extend google.protobuf.FileOptions { optional lib.Level a = 6000; }
import "google/protobuf/descriptor.proto"; extend google.protobuf.FileOptions { optional int32 a = 6000; } option (a) = 0;
import "google/protobuf/descriptor.proto"; message A { int32 x = 1; } extend google.protobuf.FileOptions { A a = 6000; } option (a).x = 0; option (a).x = 0;
import "google/protobuf/descriptor.proto"; message A { option (a) = 1; extend google.protobuf.MessageOptions { int32 a = 6000; } }
import "google/protobuf/descriptor.proto"; message A { int32 b = 1 [(a) = 1]; extend google.protobuf.FieldOptions { int32 a = 6000 [(a) = 2]; } }
import "google/protobuf/descriptor.proto"; extend google.protobuf.FieldOptions { int32 a = 6000; } message A { int32 a = 1 [(a) = 1]; }
"""

EDITION_2023 = r"""
option features = { field_presence: IMPLICIT enum_type: CLOSED }; message A { int32 a = 1; }
option features.field_presence = LEGACY_REQUIRED;
option features.field_presence = FIELD_PRESENCE_UNKNOWN;
option features.field_presence = IMPLICIT; option features = {};
option features.field_presense = IMPLICIT;
option features.enforce_naming_style = STYLE2024;
option features.field_presence = IMPLICIT; message A { map<int32, lib.Level> a = 1; }
option features.field_presence = IMPLICIT; enum E { option features.enum_type = CLOSED; Z = 0; } message A { map<int32, E> a = 1; }
option java_string_check_utf8 = true;
option java_string_check_utf8 = false;
message A { option features.field_presence = IMPLICIT; }
message A { map<int32, string> a = 1 [features.utf8_validation = NONE]; }
message A { map<int32, int32> a = 1 [features.utf8_validation = NONE]; }
message A { map<int32, A> a = 1 [features.message_encoding = DELIMITED]; }
message A { map<int32, A> a = 1 [features.repeated_field_encoding = EXPANDED]; }
message A { A a = 1 [features.message_encoding = DELIMITED, features.field_presence = LEGACY_REQUIRED]; }
message A { A a = 1 [features.message_encoding = DELIMITED, lazy = true]; }
message A { repeated int32 a = 1 [packed = true]; }
message A { int32 a = 1 [(lib.late) = 1]; reserved b, c; }
import "google/protobuf/cpp_features.proto"; message A { string a = 1 [features.(pb.cpp).string_type = VIEW]; }
import "google/protobuf/cpp_features.proto"; option features = { enum_type: CLOSED [pb.cpp] { string_type: VIEW } }; enum E { A = 1; }
import "google/protobuf/cpp_features.proto"; message A { option features.(pb.cpp).string_type = VIEW; }
import "google/protobuf/cpp_features.proto"; option features.(pb.cpp).enum_name_uses_string_view = true;
option features.(pb.cpp).string_type = VIEW;
"""

EDITION_2024 = r"""
message A { int32 a = 1 [(lib.late) = 1]; }
option java_multiple_files = true;
message A { string a = 1 [ctype = CORD]; }
message A { option features.enforce_naming_style = STYLE_LEGACY; int32 Bad = 1; }
message A { map<int32, int32> a_b = 1; int32 has_a_b = 2; }
option features.enforce_naming_style = STYLE2026; message A { int32 a = 1; int32 has_a = 2; }
import "local.proto"; message A { Out a = 1; Out.E b = 2; }
import "local.proto"; message A { Hid a = 1; }
import "local.proto"; message A { Out.In a = 1; }
import option "clash.proto"; message A { int32 a = 1 [(rival) = "a"]; }
import option "local.proto"; message A { Out a = 1; }
import option "local.proto"; import "behind.proto";
import weak "behind.proto";
option features.default_symbol_visibility = STRICT; message A { export message B {} }
option features.default_symbol_visibility = STRICT; message A { export enum B { Z = 0; } }
option features.default_symbol_visibility = STRICT; message A { export enum B { Z = 0; } reserved 1 to max; }
option features.default_symbol_visibility = STRICT; export message A { export enum B { Z = 0; } reserved 1 to max; }
"""


def _lines(text):
    return text.strip().splitlines()


CASES = [
    *(
        f"{P2}{DESCRIPTOR}{RULES}message A {{ optional int32 a = 1 [{o}]; }}"
        for o in _lines(FIELD_OPTIONS)
    ),
    *(P2 + RULES + line for line in _lines(PROTO2)),
    *(P3 + RULES + line for line in _lines(PROTO3)),
    *(E23 + RULES + line for line in _lines(EDITION_2023)),
    *(E24 + RULES + line for line in _lines(EDITION_2024)),
    P3 + 'import "behind.proto"; message A { int32 a = 1 [(lib.small) = 1]; }',
]
