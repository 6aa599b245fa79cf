"""The attributes of awkward names. Programs use these, so they must never change."""

from pywire import load_proto, write_schema
from tests.proto.export.judges import write_files

SOURCE = """
message M {
  optional int32 from = 1; optional int32 from_ = 2 [json_name = "f"]; optional int32 __a = 3;
  optional int32 __b__ = 4; optional int32 unknown_fields = 5; optional int32 extension_9 = 6;
  extensions 9;
}
extend M { optional int32 more = 9; }
enum E { None = 0; name = 1; mro = 2; _s_ = 3; _E__p = 4; real = 5; }
"""


def names(message, enum):
    return " ".join([*message.__schema__.by_attribute, *enum.__members__])


def test_loaded_and_printed_classes_keep_their_attributes(imported):
    write_files(".", {"m.proto": SOURCE})
    write_schema("m.proto", "names.py", to="python")
    loaded, printed = load_proto("m.proto"), imported("names")
    assert names(loaded["M"], loaded["E"]) == (
        "from__ from_ __a __b___ unknown_fields_ extension_9 extension_9_ "
        "None_ name mro_ _s__ _E__p__ real"
    )
    assert names(printed.M, printed.E) == (
        "from__ from_ x__a x__b__ unknown_fields_ extension_9 more "
        "None_ name_ mro_ x_s_ x_E__p real_"
    )
