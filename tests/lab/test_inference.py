"""`pywire infer`: the guesses, and the promise that every sample comes back as it was."""

import hashlib
import struct
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from pywire import decode, drop_unknown, encode, from_text, lab, load_proto, to_text
from pywire.lab.inference.schema import Sample, infer_schema
from pywire.wire import RawField, WireType, encode_field, encode_varint
from tests.oracle import protoc

VARINT, I64, LEN, SGROUP, _, I32 = WireType


def inferred(*samples):
    return infer_schema([Sample(data, "sample") for data in samples])


def root_of(source):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "root.proto").write_text(source, encoding="utf-8")
        return load_proto(Path(folder, "root.proto"))["Root"]


def keeps_bytes(cls, data):
    message = decode(cls, data)
    drop_unknown(message)
    return encode(message) == data


def keeps_bytes_as_text(cls, data):
    return encode(from_text(cls, to_text(decode(cls, data)))) == data


def payload(data):
    return encode_field(1, LEN, data)


def varints(*numbers):
    return payload(b"".join(encode_varint(number % 2**64) for number in numbers))


def fixed(code, value):
    data = struct.pack(f"<{code}", value)
    return bytes([13 if len(data) == 4 else 9]) + data


def packed(code, *values):
    return payload(struct.pack(f"<{len(values)}{code}", *values))


GUESSES = [
    ("optional int64 field1 = 1;  // such as -1", [encode_field(1, VARINT, 2**64 - 1)]),
    ("repeated int64 field1 = 1;", [b"\x08\x05", b"\x08\x05\x08\x06"]),
    ("optional float", [fixed("f", 1.5), fixed("f", 6e23), fixed("f", float("nan"))]),
    ("optional fixed32", [fixed("f", 1.5), fixed("I", 7), fixed("I", 1700000000)]),
    ("optional sfixed32", [fixed("i", -2), fixed("i", 9)]),
    ("optional double", [fixed("d", 0.1), fixed("d", 1.7e12)]),
    ("optional fixed64", [fixed("Q", 1700000000 * 10**9)]),
    ("optional fixed32", [fixed("f", 1.5), fixed("f", 2), fixed("f", 3), fixed("I", 0x7FC00001)]),
    ('optional string field1 = 1;  // such as "hi"', [payload(b"hi")]),
    ("optional string", [payload("two\nlines, é".encode())]),
    ("optional string", [payload(b"\x1b[31m and a good deal of text")]),
    ("optional Field1", [payload(b"hi"), payload(b"h\x01")]),
    ("optional Field1", [payload(payload(b"a string of thirty-two letters.."))]),
    ("optional Field1", [payload(b""), payload(b"\x08\x01")]),
    ("repeated int64 field1 = 1 [packed = true]", [varints(8, 1), varints(3, 270, -1)]),
    ("repeated float field1 = 1 [packed = true]", [packed("f", 1, 2, 0.1, 0)]),
    ("repeated double field1 = 1 [packed = true]", [packed("d", 1.5, 0.3)]),
    ("repeated fixed32 field1 = 1 [packed = true]", [packed("I", 1, 200, 3)]),
    ("optional bytes", [varints(3, 270), payload(b"\xff")]),
    ("optional bytes", [varints(3, 270), payload(b"")]),
    ("repeated bytes", [varints(3, 270) + varints(4)]),
    ("optional bytes", [payload(hashlib.sha256(bytes([n])).digest()) for n in range(3)]),
    ("optional group Field1 = 1 {", [b"\x0b\x10\x01\x0c"]),
]


@pytest.mark.parametrize(("declaration", "samples"), GUESSES)
def test_the_type_follows_from_all_samples(declaration, samples):
    source = inferred(*samples).source
    assert f"\n  {declaration}" in source
    cls = root_of(source)
    assert all(keeps_bytes(cls, data) and keeps_bytes_as_text(cls, data) for data in samples)


@pytest.mark.parametrize(
    ("doubt", "sample"),
    [
        ("Could be a message.", payload(b"hi")),
        ("Could be a bool or an enum.", b"\x08\x01"),
        ("Always empty", payload(b"")),
        ("Could be a map", payload(payload(b"key") + b"\x10\x07") * 2),
        ("Could be the message Field1", payload(b"\x10\x07" + payload(b"late"))),
    ],
)
def test_a_doubt_is_a_comment(doubt, sample):
    assert f"  // {doubt}" in inferred(sample).source


def in_order(groups):
    """Fields as a writer writes them: by number, and with one wire type for each number."""
    return [RawField(number, *each) for number, values in sorted(groups.items()) for each in values]


def encoded(fields):
    return b"".join(encode_field(*field) for field in fields)


_PATTERNS = st.floats(width=32).map(lambda value: struct.unpack("<I", struct.pack("<f", value))[0])
_NUMBERS = st.integers(0, 2**64 - 1) | st.integers(0, 3)
ANY_MESSAGES = st.deferred(
    lambda: st.lists(
        st.builds(lambda n, v: RawField(n, *v), st.sampled_from([1, 2, 3, 19000]), ANY_VALUES),
        max_size=3,
    )
)
PAYLOADS = st.one_of(
    ANY_MESSAGES.map(encoded),
    st.binary(max_size=9),
    st.text(max_size=5).map(str.encode),
    st.lists(_PATTERNS, max_size=4).map(lambda each: struct.pack(f"<{len(each)}I", *each)),
    st.sampled_from([b"\x08\x80\x00", b"\x88\x00\x01", b"\x0a\x80\x00", b"\x80" * 9 + b"\x02"]),
)
VALUES = {
    VARINT: _NUMBERS,
    I64: _NUMBERS,
    I32: _PATTERNS | st.integers(0, 2**32 - 1),
    LEN: PAYLOADS,
}
ANY_VALUES = st.one_of(
    *(st.tuples(st.just(kind), each) for kind, each in {**VALUES, SGROUP: ANY_MESSAGES}.items())
)
_LISTS = {
    kind: st.lists(st.tuples(st.just(kind), each), max_size=2) for kind, each in VALUES.items()
}
_FLAT = {1: _LISTS[VARINT], 2: _LISTS[LEN], 3: _LISTS[I32], 16: _LISTS[I64], 2**29 - 1: _LISTS[LEN]}
_GROUPS = st.lists(
    st.tuples(st.just(SGROUP), st.fixed_dictionaries(_FLAT).map(in_order)), max_size=2
)
ORDERLY_MESSAGES = st.fixed_dictionaries({**_FLAT, 4: _GROUPS}).map(in_order)


@given(st.lists(ORDERLY_MESSAGES.map(encoded), min_size=1, max_size=3))
def test_samples_come_back_whatever_their_payloads_hold(samples):
    inference = inferred(*samples)
    cls = root_of(inference.source)
    assert all(keeps_bytes(cls, data) and keeps_bytes_as_text(cls, data) for data in samples)
    assert inference.is_exact and not inference.warnings


@given(st.lists(ANY_MESSAGES.map(encoded), min_size=1, max_size=3))
def test_a_sample_that_does_not_come_back_is_never_passed_over(samples):
    inference = inferred(*samples)
    cls = root_of(inference.source)
    assert inference.is_exact == all(keeps_bytes(cls, data) for data in samples)
    by_text = all(keeps_bytes_as_text(cls, data) for data in samples)
    assert bool(inference.warnings) != (inference.is_exact and by_text)


@pytest.mark.parametrize(
    ("sample", "status", "words"),
    [
        ("1001 0801", 0, ["not when converted to text", "not in the order of their numbers"]),
        ("088000", 1, ["not written back as the same bytes", "longer than it needs to be"]),
        ("0801 0d00000000", 1, ["stay unknown", "field 1 comes as VARINT and I32"]),
        ("0801 0a0102", 1, ["not written back", "field 1 comes as VARINT and LEN"]),
        ("c0a30901", 1, ["stay unknown", "field 19000", "are reserved"]),
    ],
)
def test_what_no_schema_can_do_is_said_plainly(cli, sample, status, words):
    Path("a.bin").write_bytes(bytes.fromhex(sample))
    run = cli("infer", "a.bin")
    assert run.status == status
    comments = " ".join(run.out.replace("//", "").split())
    assert all(each in run.err and each in comments for each in ["a.bin", *words])
    decode(root_of(run.out), bytes.fromhex(sample))


def test_samples_may_be_pasted_or_framed(cli):
    Path("a.bin").write_bytes(b"\x08\x05")
    Path("b.bin").write_bytes(b"\x10\x06")
    expected = cli("infer", "a.bin", "b.bin")
    Path("a.txt").write_text("08 05\r\n", encoding="utf-8-sig")
    assert cli("infer", "a.txt", "-", "--from", "hex", stdin=b"1006") == expected
    assert cli("infer", "-", "--framing", "delimited", stdin=b"\2\x08\5\2\x10\6") == expected
    run = cli("infer", "-", "--framing", "delimited", stdin=b"\2\x08\5\1\x10")
    assert run.status == 2 and "standard input: record 1" in run.err


def test_a_sample_that_is_no_message_is_named(cli):
    Path("good.bin").write_bytes(b"\x08\x01")
    Path("cut.bin").write_bytes(b"\x08\x01\x12\x05\x00")
    run = cli("infer", "good.bin", "cut.bin")
    assert (run.status, run.out) == (2, "")
    assert "cut.bin" in run.err and "5 bytes declared, 1 remain" in run.err


def test_protoc_reads_and_writes_by_the_schema_however_deep_the_sample(tmp_path):
    data = payload('\x1b"\u202e */ and a good deal of text\r\n'.encode()) + b"\x13\x08\x00\x14"
    for _ in range(120):
        data = payload(data) + data[-4:]
    source = inferred(data).source
    (tmp_path / "root.proto").write_text(source, encoding="utf-8")
    text = protoc(f"-I{tmp_path}", "--decode=Root", "root.proto", stdin=data)
    assert text.returncode == 0, text.stderr
    assert protoc(f"-I{tmp_path}", "--encode=Root", "root.proto", stdin=text.stdout).stdout == data


def test_an_example_stays_text():
    source = inferred(payload('\x1b"\u202e\r\n and a good deal of text'.encode())).source
    assert r'// such as "\033\"\342\200\256\r\n and' in source


SMALL = "gtfs_* mvt_* onnx_* fingerprint_* keras_* savedmodel_tf*_half_*"
LARGE = "graph_* oplist_*.pb metagraph_* savedmodel_tf2_keras* sentencepiece_*"


@pytest.mark.parametrize(
    "pattern", [*SMALL.split(), *(pytest.param(p, marks=pytest.mark.heavy) for p in LARGE.split())]
)
def test_real_files_come_back(cli, shared, pattern):
    paths = sorted((shared / "corpus").glob(pattern))
    run = cli("infer", *paths)
    assert run.status == 0, run.err
    cls = root_of(run.out)
    for data in map(Path.read_bytes, paths):
        assert keeps_bytes(cls, data)
        # TensorFlow adds the first field of a fingerprint last.
        assert keeps_bytes_as_text(cls, data) == (pattern != "fingerprint_*") == (not run.err)


def test_the_function_gives_what_the_command_prints(cli, tmp_path):
    samples = [bytes.fromhex("0a03416e6e109601"), bytes.fromhex("0a02426f")]
    for name, data in zip("ab", samples, strict=True):
        (tmp_path / name).write_bytes(data)
    printed = cli("infer", "a", "b").out
    assert lab.infer(iter(samples)) == lab.infer(["a", tmp_path / "b"]) == printed
    assert lab.infer(b"\x08" + samples[0] + b"\x04" + samples[1], framing="delimited") == printed
