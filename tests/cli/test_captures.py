"""Pasted bytes, streams in every command, and going on past damage."""

import base64
import gzip
import json
import tracemalloc
from pathlib import Path

import pytest

from pywire import encode, frame, read_stream, write_stream
from pywire.files.kinds import FRAMINGS
from pywire.schemas.tensorflow import NodeDef
from tests.samples import GRAPH_BYTES, PROTOS

AS_M = "--proto", PROTOS / "small.proto", "-t", "M"
NODES = [NodeDef(name=name, op="Const") for name in "abc"]
PASTES = [
    ("hex", "08 96 01"),
    ("hex", "089601\n"),
    ("hex", "0x08,0x96,0x01"),
    ("hex", "{0x8, 0x96, 0x1}"),
    ("hex", r"\x08\x96\x01"),
    ("hex", r"b'\x08\x96\x01'"),
    ("hex", "08:96:01"),
    ("hex", "\ufeff08 96\r\n01\r\n"),
    ("base64", "CJYB"),
    ("base64", '"CJYB"\n'),
    ("base64", "CJ\r\nYB\r\n"),
]


def trailers(text):
    return b"\x80" + frame(text, "length32")


def damaged_second_record():
    frames = [bytearray(frame(encode(node), "tfrecord")) for node in NODES]
    frames[1][-1] ^= 1
    Path("a.tfrecord").write_bytes(b"".join(frames))


@pytest.mark.parametrize(("spelling", "text"), PASTES)
def test_pasted_bytes_are_read_once_their_spelling_is_given(cli, spelling, text):
    assert cli("convert", "-", "--raw", "--from", spelling, stdin=text.encode()).out == "1: 150\n"
    for words in (["convert"], ["convert", "--raw"], ["convert", *AS_M], ["explain"]):
        result = cli(*words, "-", stdin=text.encode())
        assert result[:2] == (2, b"") and f"pass --from {spelling}" in result.err


@pytest.mark.parametrize("write", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
@pytest.mark.parametrize("padding", [b"=", b""])
def test_base64_is_read_in_each_of_its_forms(cli, write, padding):
    data = b"\x0a\x62" + b"\xfb\xff" * 49
    text = write(data).replace(b"=", padding)
    assert (
        cli(
            "assemble", "-", stdin=cli("disassemble", "-", "--from", "base64", stdin=text).data
        ).data
        == data
    )
    assert "pass --from base64" in cli("explain", "-", stdin=text).err


@pytest.mark.parametrize(
    ("spelling", "text", "error"),
    [
        ("hex", "08 9 01", "1:4: expected two hex digits"),
        ("hex", "08\n9g", "2:2: expected hex digits, found 'g'"),
        ("hex", r"b'\n\x01a'", "1:3: expected every byte as \\x"),
        ("hex", r"b'\x12\x02ab'", "1:11: expected every byte as \\x"),
        ("hex", r"b'\x08\x01 \x05'", "1:11: expected every byte as \\x"),
        ("hex", r"\x08\x01(\x05", "1:9: expected every byte as \\x"),
        ("base64", "CJ*B", "1:3: expected base64, found '*'"),
        ("base64", "CJYBC", "1:5: expected base64, found a last letter"),
    ],
)
def test_a_slip_in_a_paste_is_pointed_at(cli, spelling, text, error):
    result = cli("explain", "-", "--from", spelling, stdin=text.encode())
    assert result.status == 2 and error in result.err


def test_a_paste_that_also_reads_as_binary_is_not_guessed(cli):
    result = cli("explain", "-", stdin=b"0801")
    assert result[:2] == (2, b"") and "--from hex, or pass --from binary" in result.err
    assert "1:VARINT 1" in cli("explain", "-", "--from", "hex", stdin=b"0801").out
    assert cli("explain", "-", "--from", "binary", stdin=b"0801").out.count("6:VARINT") == 2


@pytest.mark.parametrize(("spelling", "text"), [("hex", "089601\n"), ("base64", "CJYB\n")])
def test_bytes_are_written_in_each_spelling(cli, spelling, text):
    assert cli("convert", "-", *AS_M, "--to", spelling, stdin=b"i: 150").out == text
    assert cli("assemble", "-", "--to", spelling, stdin=b"1: 150").out == text


def test_other_commands_take_a_paste_even_of_gzip(cli):
    Path("a").write_bytes(base64.b64encode(gzip.compress(GRAPH_BYTES)))
    assert "layer/y" in cli("tf", "nodes", "a", "--from", "base64").out
    assert (
        cli("diff", "a", "-", "--from", "base64", stdin=base64.b64encode(GRAPH_BYTES)).status == 0
    )


@pytest.mark.parametrize("spelling", ["binary", "base64"])
def test_grpc_web_trailers_are_no_record(cli, spelling):
    frames = [frame(b"\x08\1", "grpc"), trailers(b"grpc-status:0\r\n")]
    data = b"".join(frames if spelling == "binary" else map(base64.b64encode, frames))
    assert "--framing grpc" in cli("convert", "-", *AS_M, "--from", spelling, stdin=data).err
    words = "convert", "-", *AS_M, "--from", spelling, "--framing", "grpc"
    assert cli(*words, stdin=data) == (0, b"# record 0\ni: 1\n", "")


def test_a_failed_call_is_reported_after_its_records(cli):
    data = frame(b"\x08\1", "grpc") + trailers(b"Grpc-Status: 5\r\ngrpc-message: no%20key\x1b\r\n")
    result = cli("convert", "-", *AS_M, "--framing", "grpc", stdin=data)
    assert result[:2] == (2, b"# record 0\ni: 1\n")
    assert "the call ended with grpc-status 5: 'no key\\x1b'\n" in result.err


@pytest.mark.parametrize("format", ["text", "json"])
def test_utf8_keeps_printable_characters(cli, format):
    data = encode(NodeDef(name="é日\x1b"))
    words = "convert", "-", "-t", "NodeDef", "--to", format
    shown = cli(*words, "--utf8", stdin=data).out
    assert "é日" in shown and "\x1b" not in shown and cli(*words, stdin=data).out.isascii()


def test_raw_text_can_keep_them_too(cli):
    data = encode(NodeDef(name="é日"))
    assert cli("convert", "-", "--raw", "--utf8", stdin=data).out == '1: "é日"\n'


def test_a_damaged_record_is_skipped_only_on_request(cli):
    damaged_second_record()
    result = cli("convert", "a.tfrecord")
    assert (result.status, result.out.count("name")) == (2, 1) and "--skip-damaged" in result.err
    result = cli("convert", "a.tfrecord", "b.tfrecord", "--skip-damaged")
    assert result.status == 1 and "skipped: a.tfrecord: record 1, offset 26: corrupt" in result.err
    assert list(read_stream(NodeDef, "b.tfrecord")) == NODES[::2]


@pytest.mark.parametrize("words", ["explain", "convert --raw", "diff a.tfrecord"])
def test_each_command_goes_on_past_damage(cli, words):
    damaged_second_record()
    result = cli(*words.split(), "a.tfrecord", "--skip-damaged")
    assert result.status == 1 and ('"c"' in result.out or "diff" in words)


@pytest.mark.parametrize("bad", ['{"name": ', '{"nmae": "a"}'])
def test_a_bad_first_line_of_json_is_skipped(cli, bad):
    Path("a.jsonl").write_text(f'{bad}\n{{"name": "a", "op": "A"}}\n')
    result = cli("convert", "a.jsonl", "--skip-damaged")
    assert result[:2] == (1, b'# record 1\nname: "a"\nop: "A"\n') and "record 0, 1:" in result.err


@pytest.mark.parametrize(
    "text",
    [
        '# record 0\rname: "a"\r# record 1\rname: "b"\r',
        '# record 0\nname: "a"\n# record 1 \nname: "b"',
        '\ufeff# by hand\r\n# record 0\r\nname: "a"\r\n\r\n  #Record  1\t\r\nname: "b"\r\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_text_records_are_found_however_they_were_saved(cli, text, encoding):
    Path("a.txtpb").write_bytes(
        text.removeprefix("\ufeff" * (encoding != "utf-8")).encode(encoding)
    )
    assert cli("convert", "a.txtpb", "b.tfrecord", "-t", "NodeDef").status == 0
    assert [node.name for node in read_stream(NodeDef, "b.tfrecord")] == ["a", "b"]
    assert "--framing" in cli("convert", "a.txtpb", "b.pb", "-t", "NodeDef").err


def test_a_byte_that_is_not_utf8_is_placed_in_its_record(cli):
    result = cli("convert", "-", "-t", "NodeDef", stdin=b'{"name": "a"}\n{"name": "\xe9"}\n')
    assert result.out.count("name") == 1 and "record 1, 2:11: expected UTF-8" in result.err


@pytest.mark.parametrize("start", [b"# record 0\n", b"# record 0\n# record 1\n", b"{\n"])
@pytest.mark.parametrize("line", [b"#\n", b"##"])
def test_a_text_record_past_the_limit_is_refused_at_once(cli, start, line):
    Path("a.gz").write_bytes(gzip.compress(start + line * 5_000_000, 1))
    words = "convert", "a.gz", *AS_M, "--max-size", 1000, "--framing", "delimited"
    cli(*words)  # Imports are not to be counted.
    tracemalloc.start()
    result = cli(*words, "--from", "json" if start == b"{\n" else "text")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.status == 2 and "max_size" in result.err and peak < 6 * 10**6


@pytest.mark.parametrize("framing", FRAMINGS)
def test_explain_and_disassemble_take_a_stream(cli, framing):
    write_stream(NODES, "s", framing)
    words = ("--framing", framing) * (framing != "tfrecord")
    explained = cli("explain", "s", "-t", "NodeDef", *words).out
    assert explained.count("# record") == 3 and 'name = "c"' in explained
    source = cli("disassemble", "s", *words).data
    assert b'# record 2\n1: {"c"}' in source
    assert cli("assemble", "-", stdin=source).data == Path("s").read_bytes()


def test_a_damaged_tfrecord_still_reassembles(cli):
    damaged_second_record()
    data = Path("a.tfrecord").read_bytes()[:-1]
    assert cli("assemble", "-", stdin=cli("disassemble", "-", stdin=data).data).data == data


def test_diff_takes_streams_in_any_format(cli):
    write_stream(NODES, "a.tfrecord")
    cli("convert", "a.tfrecord", "same.jsonl")
    assert cli("diff", "a.tfrecord", "same.jsonl").status == 0
    write_stream([NODES[0], NodeDef(name="c", op="Add")], "b.tfrecord")
    assert cli("diff", "a.tfrecord", "b.tfrecord").out.splitlines() == [
        '- record["b"]: { name: "b" op: "Const" }',
        '~ record["c"].op: "Const" -> "Add"',
        "",
        "record: 0 added, 1 removed, 1 changed",
    ]


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("1: 1 2: 2", "2: 2 1: 1", []),
        ("1: 1", "1: 2 3: 7i32", ["~ 1: 1 -> 2", "+ 3: 7"]),
        ('1: {} 1: {2: {"Mul"}}', '1: {} 1: {2: {"Add"}}', ['~ 1[1].2: "Mul" -> "Add"']),
        ("1: 1 1: 2 1: 3", "1: 2 1: 3", ["- 1[0]: 1"]),
        ("1: 1 1: 2", "1: 2 1: 1", ["> 1[1]: moved from 0 to 1"]),
        ("1: {1: 1 2: 2}", "1: {2: 2 1: 1}", [r'~ 1: "\010\001\020\002" -> "\020\002\010\001"']),
        ("1: !{2: 1}", "1: !{2: 3}", ["~ 1.2: 1 -> 3"]),
    ],
)
def test_raw_diff_compares_by_field_number(cli, old, new, lines):
    for name, source in (("old", old), ("new", new)):
        cli("assemble", "-", name, stdin=source.encode())
    result = cli("diff", "old", "new", "--raw")
    assert (result.status, result.out.splitlines()) == (int(bool(lines)), lines)
    assert len(json.loads(cli("diff", "old", "new", "--raw", "--json").out)) == len(lines)
