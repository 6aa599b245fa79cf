"""pywire accepts and refuses what protoc does, and makes the same descriptors of small files."""

import pytest
from hypothesis import given, strategies as st

from pywire import SchemaError, load_proto
from tests.proto.cases import CASES, IMPORTED, RULES
from tests.proto.compiler import assert_same_files, compiled


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    for name, text in IMPORTED.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize("text", CASES, ids=lambda text: ascii(text.replace(RULES, "")[-70:]))
def test_a_file_is_sound_if_protoc_says_so(folder, text):
    (folder / "a.proto").write_text(text, encoding="utf-8")
    if data := compiled(folder, "a.proto"):
        assert_same_files(load_proto("a.proto", include=folder), data)
    else:
        with pytest.raises(SchemaError) as caught:
            load_proto("a.proto", include=folder)
        assert (caught.value.file, caught.value.line) == (str(folder / "a.proto"), 1)


STATEMENTS = """
syntax = "proto2"; | package p; | import "lite.proto"; | option optimize_for = LITE_RUNTIME; | ; |
message A { | optional int32 a = 1 [feature_support = {}]; | optional group G = 2 { | } |
map<int32, A> m = 3; | oneof o { | int32 z = 4; | } | reserved 7; | reserved "q"; |
extensions 10, 12; | extend A { | optional int32 e = 10; | } |
enum E { | X = 0; | ; | Y = 1; | } | } |
service S { | rpc F(A) returns (A); | rpc G(A) returns (A) { | option deprecated = true; | } | } |
""".replace("\n", " ").split("|")
FILLERS = ["\n", "\t", "// a é\n", "//\n", "/* b */", "/**/", "/** c\n  * d\n   e\n\n **/"]
GAPS = st.lists(st.sampled_from(FILLERS), max_size=5).map("".join)


@given(gaps=st.lists(GAPS, min_size=len(STATEMENTS), max_size=len(STATEMENTS)))
def test_comments_are_attached_as_protoc_attaches_them(folder, gaps):
    text = "".join(gap + statement for gap, statement in zip(gaps, STATEMENTS, strict=True))
    (folder / "a.proto").write_text(text, encoding="utf-8")
    assert_same_files(load_proto("a.proto", include=folder), compiled(folder, "a.proto"))
