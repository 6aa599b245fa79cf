"""Hex dumps and escaped bytes, as other programs print them."""

import io
import shutil
import subprocess
from random import Random

import pytest

from pywire import ParseError, dump, encode, load
from pywire.files.raw_bytes.pasted import read_pasted
from tests.samples import M

ANN = [
    ("hex", "0000   0a 03 41 6e 6e\n"),
    ("hex", "0000   0a 03 41 6e 6e                                    ..Ann\r\n"),
    ("hex", "00000000: 0a03 416e 6e                             ..Ann\n"),
    ("hex", "00000000  0a 03 41 6e 6e                                    |..Ann|\n00000005\n"),
    ("hex", "000000 0a 03 41 6e 6e\n000005\n"),
    ("hex", "\t0x0030:  0a03 416e 6e                             ..Ann\n"),
    ("hex", "unsigned char a_pb[] = {\n  0x0a, 0x03, 0x41, 0x6e, 0x6e\n};\nunsigned int n = 5;\n"),
    ("escaped", r"b'\n\x03Ann'"),
    ("escaped", '"\\012\\003Ann"\n'),
    ("escaped", r"bytearray(b'\n\x03Ann')"),
    ("escaped", '"\\n\\003"\r\n  "Ann";'),
    ("escaped", "\\n\\003Ann\n"),
    ("base64", "CgNBbm4%3D"),
]


@pytest.mark.parametrize(("format", "text"), ANN)
def test_a_paste_is_named_and_then_read(cli, format, text):
    for words in (["convert"], ["convert", "--raw"], ["convert", "-t", "NodeDef"], ["explain"]):
        assert f"pass --from {format}" in cli(*words, "-", stdin=text.encode()).err
    assert cli("convert", "-", "--raw", "--from", format, stdin=text.encode()).out == '1: "Ann"\n'


@pytest.mark.parametrize(
    "command",
    [
        "xxd",
        "xxd -g1 -u",
        "xxd -a",
        "xxd -d",
        "od -v -Ad -tx1",
        "xxd -p",
        "hexdump -C",
        "od -Ax -tx1",
        "od -Ax -tx1z",
        "od -v -tx1",
    ],
)
def test_the_output_of_a_real_program_reads_back(command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command} is not installed")
    dice = Random(0)
    samples = [b"ab", b"cafe 12 ab cd  ef", b"*|", b"12345678", b"0123456789abcdef" * 2 + b"ab"]
    samples += [b"x" * 16 + bytes(80) + b"end" * 9, *(dice.randbytes(n) for n in range(1, 40))]
    for data in samples:
        text = subprocess.run(command.split(), input=data, capture_output=True).stdout.decode()
        assert read_pasted(text, "hex", 10**6) == data, text


@pytest.mark.parametrize(
    ("text", "data"),
    [("00000002 0801", "000000020801"), ("0801 1002\n1803", "080110021803"), ("0a01 61", "0a0161")],
)
def test_hex_in_words_has_no_offsets(text, data):
    assert read_pasted(text, "hex", 100).hex() == data


@pytest.mark.parametrize(
    ("format", "text", "error"),
    [
        ("hex", "0000  08 01\n0010  08 02\n", "2:1: the offset 0010 does not follow"),
        ("hex", "000000 08 01\n000002 08 01\n*\n", "3:1: expected an offset after the *"),
        ("hex", "000000 08 01\n000002 08 01\n*\nffffffff\n", "max_size"),
        ("hex", "0000000 030a 6e41 006e\n0000005\n", "may be swapped"),
        ("hex", "00000000: 6e41030a 0000006e  ..Ann\n", "may be swapped"),
        ("hex", "000000 030a 6e41 006e\n000005\n", "may be swapped"),
        ("hex", "000000 6e41030a 0000006e\n000005\n", "may be swapped"),
        ("escaped", r'"\b\u0096\u0001"', "could be one byte"),
        ("hex", "00000000 02 08 01", "could be an offset or data"),
        ("hex", "0000  08 01 0g 02\n", "expected hex digits"),
        ("hex", r"b'\n\x03Ann'", 'pass format="escaped"'),
        ("escaped", r"b'\n\x03Ann", "expected a closing quote"),
        ("escaped", r"b'\n\x03Ann'...", "nothing more"),
        ("escaped", r"b'\q'", "escape"),
    ],
)
def test_a_paste_that_cannot_be_trusted_is_refused(format, text, error):
    with pytest.raises(ParseError) as caught:
        read_pasted(text, format, 1000)
    assert error in str(caught.value)


def test_whatever_python_prints_reads_back():
    for data in (bytes(range(256)), b"'", b'"', b"\\", b"'\"\\x41", b"\x03abc"):
        assert read_pasted(repr(data), "escaped", 1000) == data
        dump(M(by=data), file := io.BytesIO(), format="escaped")
        assert read_pasted(file.getvalue().decode(), "escaped", 10**4) == encode(M(by=data))


@pytest.mark.parametrize("name", ["a.hex", "A.B64", "a.base64.gz"])
@pytest.mark.parametrize("message", [M(i=1), M()])
def test_a_name_is_enough_to_load_what_dump_wrote(tmp_path, name, message):
    for format in (None, "binary"):
        dump(message, tmp_path / name, format=format)
        assert load(M, tmp_path / name) == message
