"""The expected bytes are those that Protoscope's language.txt and the encoding guide give."""

import pytest
from hypothesis import given, strategies as st

from pywire import ParseError
from pywire.fuzz import encodings, malformed, messages
from pywire.lab import assemble, disassemble
from pywire.wire import encode_field
from tests.samples import EVERY_KIND, M, corpus


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("1: 150", "089601"),
        ('2: {"testing"}', "120774657374696e67"),
        ("3: {1: 150}", "1a03089601"),
        ("6: {3 270 86942}", "3206038e029ea705"),
        ("-2 -2z 0x10 true", "feffffffffffffffff01 03 10 01"),
        (
            "5: 25.4 6: 200i64 7: -1i32 8: 1.5i32",
            "296666666666663940 31c800000000000000 3dffffffff 450000c03f",
        ),
        ("inf32 -inf64 0x1.8p1", "0000807f 000000000000f0ff 0000000000000840"),
        ("# a comment ends at any line end\r1: 2", "0802"),
        ("8: !{ 1: 2 }", "43080244"),
        ("1:LEN 5 `00ff` 2:6", "0a0500ff16"),
        ("long-form:2 1 1: long-form:1 {} # a comment", "818000 0a8000"),
        (r'"a\x00\\\"\n\101"', "61005c220a41"),
        ('\ufeff1: {"a\r\nb"}\r\n', "0a04610d0a62"),
        ('"a\rb"', "610d62"),
    ],
)
def test_text_assembles_as_specified(text, data):
    assert assemble(text) == bytes.fromhex(data)


@pytest.mark.parametrize(
    ("text", "column", "reason"),
    [
        ("1: {", 4, "close this brace"),
        ("}", 1, "no { to close"),
        ('1: "a', 4, 'closing "'),
        ("`abc`", 1, "even number"),
        ("1: tru", 4, "did you mean 'true'"),
        ("9" * 10**6, 1, "fits 64 bits"),
        ("long-form:99999999 1", 1, "at most"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_text_is_refused_with_its_place(text, column, reason):
    with pytest.raises(ParseError, match=reason) as caught:
        assemble(text)
    assert caught.value.column == column


def test_a_schema_adds_names():
    assert disassemble(b"\x08\x96\1\x2a\2\x08\1", M) == "1: 150  # i\n5: {  # sub\n  1: 1  # a\n}\n"


@given(st.binary() | st.lists(st.sampled_from(b"\0\1\2\x08\x0a\x0b\x0c\x0d\x80\xff")).map(bytes))
def test_any_bytes_come_back(data):
    assert assemble(disassemble(data)) == data == assemble(disassemble(data, M))


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_odd_and_broken_messages_come_back(cls, data):
    for given_bytes in (
        data.draw(messages(cls).flatmap(encodings)),
        data.draw(malformed(cls)).data,
    ):
        assert (
            assemble(disassemble(given_bytes))
            == given_bytes
            == assemble(disassemble(given_bytes, cls))
        )


def test_deep_nesting_comes_back():
    data = b"\x0b" * 2000
    for _ in range(2000):
        data = encode_field(1, 2, data)
    assert assemble(disassemble(data)) == data


def test_real_files_come_back(shared):
    for path, _ in corpus(shared, ""):
        data = path.read_bytes()[:50_000]
        assert assemble(disassemble(data)) == data, path.name
