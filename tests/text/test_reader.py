import codecs
import contextlib
import math
from dataclasses import dataclass

import pytest
from google.protobuf import text_format
from hypothesis import given, strategies as st

from pywire import STRING, Message, ParseError, decode, encode, field, from_text, repeated, to_text
from pywire.fuzz import messages
from pywire.schemas.google import Empty
from pywire.schemas.tensorflow import ApiDefs, GraphDef, NodeDef
from tests.oracle import upb
from tests.samples import EVERY_KIND, Closed, E, M, Open, Sub, corpus, golden


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", M()),
        ("# nothing\n", M()),
        ("# one line\ri: 1\r", M(i=1)),
        ("i:1,x:2;", M(i=1, x=2)),
        ("sub < a: 1 > me: { }", M(sub=Sub(a=1), me=M())),
        ("r: [1, 0x10, 010, -1] r: 2 r: []", M(r=[1, 16, 8, -1, 2])),
        (r'by: "\\]\x4\\1\\\101"', M(by=b"\\]\4\\1\\A")),
        ("i: - # apart\n 5", M(i=-5)),
        ("f: -Infinity d: 1e3f", M(f=-math.inf, d=1000)),
        ("f: 1e39 d: NaN", M(f=math.inf, d=math.nan)),
        ("d: .5e+1", M(d=5)),
        ("e: -1", M(e=E.N)),
        ('s: "é" by: "é\\377"', M(s="é", by=b"\xc3\xa9\xff")),
        ("s: 'a' \"b\"\n'#'", M(s="ab#")),
        (r's: "\303" "\251"', M(s="é")),
        (
            r'by: "\a\b\f\n\r\t\v\?\\\'\"\1\x2\u00e9\U0001F600"',
            M(by="\a\b\f\n\r\t\v?\\'\"\1\2é😀".encode()),
        ),
        ('m { value: 2 key: "a" } m {} m: [{key: "a" value: 3}]', M(m={"a": 3, "": 0})),
        (
            "many_bool: [true, True, t, 1, false, False, f, 0]",
            Open(many_bool=[True] * 4 + [False] * 4),
        ),
        (
            'by_name { key: "a" value { } }, by_name { key: "b" }',
            Open(by_name={"a": Open(), "b": Open()}),
        ),
        ("gone: 1 gone { x: [1, 2] } number: 2", Closed(number=2)),
        ("s: <<END\r\none\r\n # two\r\nEND\r\ni: 1", M(s="one\n # two", i=1)),
        ("s: <<END\rone\r\rtwo\rEND\ri: 1", M(s="one\n\ntwo", i=1)),
        ("s: <<END\none\rEND\nEND", M(s="one\rEND")),
        ('# s: <<END\ns: "<<END"\n', M(s="<<END")),
    ],
)
def test_every_spelling_of_the_specification_is_read(text, expected):
    assert from_text(type(expected), text) == expected


@pytest.mark.parametrize(
    ("text", "place", "reason"),
    [
        ("s: “a”", (1, 4, "s"), "curly quote"),
        ("\n  sbu { }", (2, 3, ""), "no field 'sbu'; did you mean 'sub'"),
        ("me { sub { a: x } }", (1, 15, "me.sub.a"), "expected an integer"),
        ("r: [1, 2147483648]", (1, 8, "r[1]"), "from -2147483648 to 2147483647"),
        ('m { key: "k" value: "" }', (1, 21, 'm["k"]'), "expected an integer"),
        ("x: -1", (1, 4, "x"), "no sign"),
        ("i: 1.0", (1, 4, "i"), "expected an integer"),
        ("i: 1x", (1, 4, "i"), "expected an integer"),
        ("i 1", (1, 3, "i"), "expected ':'"),
        ("i: 1 i: 2", (1, 6, "i"), "a second"),
        ("sub {} sub {}", (1, 8, "sub"), "a second"),
        ("oi: 1 os: 'a'", (1, 7, "os"), "one member of the oneof"),
        ("i: [1]", (1, 4, "i"), "expected an integer"),
        ("e: B", (1, 4, "e"), "no member 'B'"),
        ('s: "a', (1, 4, "s"), "closing quote"),
        ('s: "a\\"', (1, 4, "s"), "closing quote"),
        ('s: "a\nby: "b"', (1, 4, "s"), "closing quote"),
        ('s: "\\q"', (1, 4, "s"), "an escape"),
        ('s: "\\377"', (1, 4, "s"), "expected UTF-8"),
        ("sub { a: 1", (1, 11, "sub"), "the end of the text"),
        ("sub { >", (1, 7, "sub"), "'}'"),
        ("}", (1, 1, ""), "a field name"),
        ("i: 1,,", (1, 6, ""), "a field name"),
        ("s: <<END\nnever closed", (1, 4, "s"), "close this heredoc"),
        ("i: 1\u00a0", (1, 5, ""), "NO-BREAK SPACE"),
        ("i: " + "9" * 10**6, (1, 4, "i"), "1000000 digits"),
        ("me { " * 101 + "}" * 101, (1, 504, ".".join(["me"] * 101)), "max_depth"),
        (b"s: '\xe9'", (1, 5, ""), "save the file as UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_an_error_has_its_line_column_and_path(text, place, reason):
    with pytest.raises(ParseError, match=reason) as caught:
        from_text(M, text)
    assert (caught.value.line, caught.value.column, caught.value.path) == place


def test_an_error_shows_the_line_with_a_caret():
    with pytest.raises(ParseError) as caught:
        from_text(NodeDef, 'op: "A"\nnmae: "\x1b[2J"\n')
    assert str(caught.value) == (
        "2:1: tensorflow.NodeDef has no field 'nmae'; did you mean 'name'?\n"
        '  nmae: "\\x1b[2J"\n'
        "  ^"
    )


@pytest.mark.parametrize(
    ("cls", "text", "error"),
    [
        (
            GraphDef,
            'node {\n  name: "a"\nnode {\n  name: "b"\n}\n',
            "3:1, node[0]: tensorflow.NodeDef has no field 'node'; "
            "a '}' may be missing: the '{' at 1:6 is still open",
        ),
        (
            GraphDef,
            'node {\n  attr { key: "T" value { i: 1 }\n  op: "A"\n}\n',
            """3:3, node[0].attr["T"]: an entry of attr has no field 'op'; """
            "a '}' may be missing: the '{' at 2:8 is still open",
        ),
        (
            M,
            "me { } \nsub < a: 1",
            "2:11, sub: expected a field name or '>', found the end of the text; "
            "a '>' may be missing: the '<' at 2:5 is still open",
        ),
        (
            M,
            "me { i: 1\ni: 2",
            "2:1, me.i: expected one value for i, found a second; "
            "a '}' may be missing: the '{' at 1:4 is still open",
        ),
        (
            GraphDef,
            'node { nmae: "}" }\nnode { # }',
            "1:8, node[0]: tensorflow.NodeDef has no field 'nmae'; did you mean 'name'? "
            "Also, a '}' may be missing: the '{' at 2:6 is still open",
        ),
    ],
    ids=["next field", "inner brace", "end", "second value", "also misspelt"],
)
def test_a_forgotten_brace_is_named_and_is_no_unknown_name(cls, text, error):
    with pytest.raises(ParseError) as caught:
        from_text(cls, text)
    assert (type(caught.value), str(caught.value).splitlines()[0]) == (ParseError, error)


def test_skipping_unknown_names_does_not_hide_a_forgotten_brace():
    with pytest.raises(ParseError, match=r"the '{' at 1:6 is still open"):
        from_text(GraphDef, "node { node { }", on_unknown=len)


def test_the_command_line_advises_skipping_only_where_the_braces_match(cli):
    for text, is_advised in ((b"node { node { }", False), (b"node { node { } }", True)):
        run = cli("convert", "-", "-t", "GraphDef", "--from", "text", stdin=text)
        assert (run.status, "--ignore-unknown" in run.err) == (2, is_advised)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1: 7", M(i=7)),
        ("i: 1 1: 7", M(i=7)),
        ("i: 1 1: 0", M()),
        ("1: 7 20: 5 1: 0x00000001", M(i=7, unknown_fields=bytes.fromhex("a00105 0d01000000"))),
        ('m { key: "a" value: 1 } 8 { 1: "b" 2: 2 }', M(m={"a": 1, "b": 2})),
        ("me { me { 1: 7 } }", M(me=M(me=M(i=7)))),
    ],
)
def test_a_numbered_field_that_the_schema_knows_means_what_it_means_in_binary(text, expected):
    message = from_text(M, text)
    assert message == expected == decode(M, encode(message))


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_text_that_was_printed_with_no_schema_opens_whole(cls, data):
    message = data.draw(messages(cls))
    assert from_text(cls, to_text(decode(Empty, encode(message)))) == message


def test_a_numbered_field_that_does_not_fit_its_known_field_is_refused():
    with pytest.raises(ParseError, match=r"field 1 does not fit tensorflow\.NodeDef") as caught:
        from_text(GraphDef, 'node {\n  1: "\\377" }')
    assert (caught.value.line, caught.value.column, caught.value.path) == (2, 3, "node[0].name")


@pytest.mark.parametrize("count", [1, 20_000])
@pytest.mark.parametrize("backslashes", range(4))
@pytest.mark.parametrize("quote", "\"'")
def test_a_string_ends_at_the_first_quote_that_is_not_escaped(quote, backslashes, count):
    spelt, meant = "\\\\" * backslashes, "\\" * backslashes
    string = quote + f"{spelt}\\{quote}" * count + spelt + quote
    expected = (meant + quote) * count + meant
    assert from_text(M, f"s: {string} by: {string}") == M(s=expected, by=expected.encode())


@pytest.mark.parametrize(
    "lines",
    [
        "by_name {\n}\n",
        'by_name: [{ key: "a" }\n, { key: "b" }\n]\n',
        "future {\n  a {\n  }\n}\n;\n",
        "2000 {\n  1 {\n  }\n}\n",
        "many_int32: 1 # }\n",
        "by_name {\r\n}\r\nmany_string: <<END\n}\n# }\nEND\n",
    ],
    ids=["entries", "list", "skipped", "numbered", "comment", "heredoc"],
)
def test_a_text_of_many_batches_reads_as_its_parts_do(lines):
    text, part = lines * 3000, from_text(Open, lines, on_unknown=len)
    assert from_text(Open, text, on_unknown=len) == decode(Open, encode(part) * 3000)
    with pytest.raises(ParseError, match="expected an integer") as caught:
        from_text(Open, text + "one_int32: x", on_unknown=len)
    assert (caught.value.line, caught.value.column) == (text.count("\n") + 1, 12)


def test_reading_runs_no_code_of_the_class():
    @dataclass(kw_only=True)
    class Guarded(Message):
        a: list[str] = repeated(1, STRING)
        b: str = field(2, STRING)

        def __setattr__(self, name, value):
            pytest.fail(f"{name} was assigned")

    assert encode(from_text(Guarded, 'b: "y" a: "x" 3: 1')) == b"\x0a\1x\x12\1y\x18\1"


def test_on_unknown_hears_of_each_skipped_name():
    names = []
    text = 'name: "a" future { x: 1 } [an.extension]: "x" op: "B"'
    assert from_text(NodeDef, text, on_unknown=names.append) == NodeDef(name="a", op="B")
    assert names == ["future", "[an.extension]"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    mark = codecs.BOM_UTF16_BE if encoding.endswith("be") else b""
    assert from_text(M, mark + '# é\r\ns: "é"\r\ni: 1\r\n'.encode(encoding)) == M(s="é", i=1)


WORDS = [
    *"{}<>[]:;,-\"'#\n",
    "me",
    "sub",
    "m",
    "key",
    "value",
    "r",
    "s",
    "e",
    "1",
    "20",
    "'a'",
    "<<E",
]


@given(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join))
def test_any_text_is_a_message_or_a_parse_error(text):
    with contextlib.suppress(ParseError):
        message = from_text(M, text)
        assert decode(M, encode(message)) == message


def test_real_files_parse_as_google_parses_them(shared):
    for path, cls in corpus(shared, "text"):
        ours = from_text(cls, path.read_bytes())
        text = path.read_text(encoding="utf-8")
        if cls is ApiDefs:
            text = without_heredocs(text)
        theirs = text_format.Parse(text, upb(cls, shared)())
        assert ours == decode(cls, theirs.SerializeToString()), path.name


def without_heredocs(text):
    while "<<END\n" in text:
        before, _, rest = text.partition("<<END")
        body, _, after = rest.partition("\nEND")
        text = before + repr(body[1:].encode())[1:] + after
    return text


@dataclass(kw_only=True)
class Notes(Message):
    a: list[str] = repeated(1, STRING)
    b: list[str] = repeated(2, STRING)
    summary: list[str] = repeated(3, STRING)


def test_heredocs_expand_as_in_tensorflow(shared):
    for row in golden(shared, "heredocs.jsonl"):
        if row["name"] not in ("crlf", "in_a_comment", "unterminated"):
            assert outcome(row["text"]) == outcome(row["expanded"]), row["name"]


def outcome(text):
    try:
        return from_text(Notes, text, on_unknown=lambda name: None)
    except ParseError:
        return None
