import pytest
from hypothesis import given, strategies as st

from pywire import decode, drop_unknown, encode, from_text, to_text, wellknown
from pywire.errors import DecodeError
from pywire.fuzz import messages
from pywire.fuzz.cases import cases
from pywire.text.raw import fields_if_message, raw_text
from pywire.wire import encode_field, iter_fields
from tests.oracle import protoc, protoc_text
from tests.samples import EVERY_KIND, TYPES, Closed, Known, M, Open, Sub, corpus


@pytest.mark.parametrize("cls", EVERY_KIND)
def test_text_is_what_protoc_prints(cls):
    for data in cases(cls, 50, seed=2)[2::5]:
        message = decode(cls, data)
        drop_unknown(message)
        assert to_text(message) == protoc_text(cls, encode(message))


def test_real_files_print_as_protoc_prints_them_and_read_back(shared):
    for path, cls in corpus(shared, "binary"):
        message = decode(cls, path.read_bytes())
        assert from_text(cls, to_text(message)) == message, path.name
        text = to_text(message, drop_unknown=True)
        drop_unknown(message)
        is_same = text == protoc_text(cls, encode(message), shared)
        assert is_same, path.name


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data(), one_line=st.booleans(), utf8=st.booleans())
def test_text_reads_back(cls, data, one_line, utf8):
    message = data.draw(messages(cls))
    assert from_text(cls, to_text(message, one_line=one_line, utf8=utf8)) == message


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("4d6666663f 71000000000000f03f", "f: 0.9 d: 1"),
        ("18ffffffffffffffffff01", "e: N"),
        ("1805", "e: 5"),
        ("42040a001000", 'm { key: "" value: 0 }'),
        ("0801 a00105", "i: 1 20: 5"),
        ("a50101000000 a1010200000000000000", "20: 0x00000001 20: 0x0000000000000002"),
        ("a301 0807 a401", "20 < 1: 7 >"),
        ("a201020807 a20100", '20 { 1: 7 } 20: ""'),
        ("a20103088700", r'20: "\010\207\000"'),
        ("0d01000000", "1: 0x00000001"),
    ],
)
def test_bytes_survive_the_way_through_text(data, text):
    assert to_text(decode(M, bytes.fromhex(data)), one_line=True) == text
    assert encode(from_text(M, text)) == bytes.fromhex(data)


@pytest.mark.parametrize("cls", [Open, Closed])
def test_a_payload_is_taken_for_a_message_only_if_its_fields_give_the_same_bytes(cls):
    odd = ["0800", "088000", "880001", "08" + "ff" * 9 + "02", "0b0c", "0b14", "0c", "0a8000", "08"]
    for data in [*cases(cls, 200, seed=4), *map(bytes.fromhex, odd)]:
        try:
            fields = list(iter_fields(data, 9))
        except DecodeError:
            fields = None
        if fields and b"".join(encode_field(*field) for field in fields) != data:
            fields = None
        assert fields_if_message(data, 9) == fields, data.hex()


def test_unknown_fields_are_printed_though_their_varints_are_padded():
    assert to_text(decode(M, bytes.fromhex("a08100 8500"))) == "20: 5\n"


@pytest.mark.parametrize("count", [1, 300])
def test_every_byte_is_escaped_as_protoc_escapes_it(count):
    message = M(by=bytes(range(256)) * count)
    assert to_text(message) == protoc_text(M, encode(message))


def test_utf8_keeps_only_printable_characters():
    message = M(s="é\x9b\u202e", by="é".encode())
    expected = r's: "é\302\233\342\200\256" by: "\303\251"'
    assert to_text(message, one_line=True, utf8=True) == expected


def test_a_proto2_string_keeps_stray_bytes():
    text = to_text(decode(Closed, b"\x12\1\xff"))
    assert (text, encode(from_text(Closed, text))) == ('text: "\\377"\n', b"\x12\1\xff")


def test_a_registry_expands_an_any():
    message = Known(any=wellknown.pack(Sub(a=1)))
    text = to_text(message, one_line=True, registry=TYPES)
    assert text == "any { [type.googleapis.com/Sub] { a: 1 } }"
    assert from_text(Known, text) == message


def test_raw_text_can_keep_the_characters_of_payloads_that_are_text():
    data = encode_field(1, 2, "é\x9b".encode()) + encode_field(2, 2, "é".encode() + b"\xff")
    assert raw_text(data, utf8=True).splitlines() == [r'1: "é\302\233"', r'2: "\303\251\377"']


def test_raw_text_is_what_protoc_prints():
    deep = b"\x08\1"
    for _ in range(12):
        deep = encode_field(1, 2, deep)
    odd = ["0a026869", "0b08010c", "0a0100", "0a010c", "0a0788808080800001", "888080801001", "0a05"]
    for data in [deep, *map(bytes.fromhex, odd), *cases(Open, 14, seed=3)]:
        theirs = protoc("--decode_raw", stdin=data)
        if theirs.returncode:
            with pytest.raises(DecodeError):
                raw_text(data)
        else:
            assert raw_text(data) == theirs.stdout.decode()
