"""Schemas whose names, comments and shapes are as hard to print as a `.proto` allows."""

NAMES = r'''
// A licence.

syntax = "proto2";

// About the package.
package awkward.v1;

import "google/protobuf/descriptor.proto";
import "google/protobuf/timestamp.proto";
import public "other.proto";

option java_package = "a \"quoted\" é\n";
option (rule) = { name: "x" inner { name: "y" numbers: [1, -2] } };

// "Ends" a docstring: """ \N{nope} \
//     an indented line, an ESCAPE and a dash: DASH */
//
// # type: ignore
message Message {
  message Enum { optional Scope.Inner outer = 1 [default = None]; }
  message dataclass { optional Mode mode = 1 [default = SLOW]; }
  message range { reserved 1 to 5, 100 to max; reserved "a", "not a name"; }
  enum Mode { FAST = 1; SLOW = 2; }

  optional int32 int = 1;  // After.
  repeated string list = 2;
  map<string, bytes> dict = 3;
  optional bytes bytes = 4 [default = "\0\"'\\\377\n"];
  optional string str = 5 [default = "\"é\"'\\\n\377", json_name = "a\"\\\nb"];
  optional float float = 6 [default = -inf];
  optional int32 optional = 7 [default = 0, deprecated = true, (tags) = "a", (tags) = "b"];
  repeated sint64 repeated = 8 [packed = true];
  required bool from = 9 [default = true];
  optional double self = 10 [default = 1e30];
  optional Status Status = 11;
  optional google.protobuf.Timestamp google = 12;
  optional int32 pywire = 13;
  optional int32 builtins = 14;
  optional int32 INT32 = 15;
  optional int32 unknown_fields = 16;
  optional int32 __private = 17;
  optional int32 __init__ = 18;
  optional int32 from_ = 19 [json_name = "other"];
  optional float l = 20 [default = 0.1];
  optional Enum inner = 21;
  optional Mode mode = 22 [default = SLOW];
  optional double cast = 23 [default = nan];
  optional other.Status theirs = 24;
  optional .awkward.v1.string text = 25;
  optional int32 mro = 26;

  /* One
   * of these. */
  oneof choice {
    option (label) = 7;
    Message again = 30;
    // A group.
    group Pair = 31 { optional int32 left = 1; }
  }
  repeated group Item = 32 [deprecated = true] { optional Pair pair = 1; }
  optional AMessageWithANameThatIsFarTooLongForOneLine.AndAnotherInsideItJustAsLongAsThat
      a_field_whose_name_is_long_too = 33;

  // Open.
  extensions 100 to 199, 300;
  extend Message { optional int32 scoped = 101 [default = -5]; }
}

message Warning { optional Status status = 1; }
message Status { optional Message message = 1; optional Warning warning = 2; }
message Cause { optional Exception exception = 1; }
message Exception { optional Cause cause = 1; }
message string {}
message list { repeated list list = 1; }
message annotations {}
message None { optional None None = 1; }
message AMessageWithANameThatIsFarTooLongForOneLine {
  message AndAnotherInsideItJustAsLongAsThat {}
}
message Set { option message_set_wire_format = true; extensions 4 to max; }
message Rule { optional bytes name = 1; optional Rule inner = 2; repeated int32 numbers = 3; }

enum Words {
  option allow_alias = true;
  // "Quoted"
  True = -1;
  name = 0;
  value = 1 [deprecated = true];
  real = 2;
  mro = 3;
  _hidden_ = 4;
  __dunder__ = 5;
  enum_value = 6;
  ALIAS = 6;
  A_MEMBER_WITH_A_NAME_SO_LONG_THAT_A_FORMATTER_WOULD_PUT_ITS_NUMBER_ON_A_LINE_OF_ITS_OWN = 7;
  reserved 10 to max;
}
message Scope { enum Inner { None = 1; } }

extend Message { repeated bytes int = 100; optional group Extra = 300 {} }
extend Set { optional Status item = 2000000000; }
extend google.protobuf.FileOptions { optional Rule rule = 50000; }
extend google.protobuf.FieldOptions { repeated bytes tags = 50000; }
extend google.protobuf.OneofOptions { optional int32 label = 50000; }

// Does things.
service Things {
  option deprecated = true;
  rpc Status(.awkward.v1.Status) returns (stream Message);
  // Up.
  rpc Send(stream Message) returns (Message) { option idempotency_level = IDEMPOTENT; }
}
'''.replace("ESCAPE", "\x1b[31m\u202e").replace("DASH", "\u2013")

OTHER = """
syntax = "proto3";
package other;
message Status {
  optional int32 code = 1;
  int32 field = 2;
  repeated int32 loose = 3 [packed = false];
}
"""

EDITION = """
edition = "2023";
package mixed;
import "google/protobuf/cpp_features.proto";
option features.field_presence = IMPLICIT;
enum Closed { option features.enum_type = CLOSED; ONE = 1; }
enum Open { ZERO = 0; reserved OLD; }
message Mixed {
  int32 plain = 1;
  int32 other = 2;
  string needed = 3 [features.field_presence = LEGACY_REQUIRED];
  string view = 8 [features.(pb.cpp).string_type = VIEW];
  Closed closed = 4 [features.field_presence = EXPLICIT];
  Mixed delimited = 5 [features.message_encoding = DELIMITED];
  repeated Open expanded = 6 [features.repeated_field_encoding = EXPANDED];
  map<string, Open> loose = 7 [features.utf8_validation = NONE];
  reserved gone;
}
"""

FILES = {"awkward.proto": NAMES, "other.proto": OTHER, "mixed.proto": EDITION, "empty.proto": ""}
