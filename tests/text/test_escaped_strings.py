"""Long strings are cut into pieces, and texts into stretches. No cut may change a result."""

import random
import tracemalloc
from itertools import chain

import pytest

from pywire import ParseError, from_text, to_text
from pywire.lab import assemble
from pywire.schemas.tensorflow import NodeDef, TensorProto
from pywire.text import escaped_strings, tokens

OCTAL, HEX = "01234567", "0123456789abcdefABCDEF"
SHARED = [*"a079fxu? é語😀\r#}", r"\\", r"\\", r"\"", r"\n", r"\0", r"\47", r"\377", r"\x4f"]
TEXT = [
    *SHARED,
    *[
        r"\'",
        r"\?",
        r"\a",
        r"\b",
        r"\f",
        r"\r",
        r"\t",
        r"\v",
        r"\xA",
        r"\X4f",
        r"\u00e9",
        r"\U0001f600",
    ],
]
FAULTS = [*[r"\q", r"\8", r"\400", r"\xg", r"\u12z", r"\ud800", r"\U00110000", r"\é"], "\n", "\\\n"]


def digits_at(body, start, allowed, most):
    candidate = body[start : start + most]
    return candidate[: len(candidate) - len(candidate.lstrip(allowed))]


def reference(body, is_protoscope):
    """The bytes of a string by its specification, a character at a time, or `None` if it is bad."""
    simple = dict(zip("n\\\"abfrtv'?", "\n\\\"\a\b\f\r\t\v'?", strict=True))
    result, at = b"", 0
    while at < len(body):
        if body[at] == "\n" and not is_protoscope:
            return None
        if body[at] != "\\":
            result, at = result + body[at].encode(), at + 1
            continue
        letter = body[at + 1]
        if letter in ('n\\"' if is_protoscope else simple):
            result, at = result + simple[letter].encode(), at + 2
        elif digits := digits_at(body, at + 1, OCTAL, 3):
            if int(digits, 8) > 255:
                return None
            result, at = result + bytes([int(digits, 8)]), at + 1 + len(digits)
        elif letter in ("x" if is_protoscope else "xX"):
            digits = digits_at(body, at + 2, HEX, 2)
            if len(digits) < (2 if is_protoscope else 1):
                return None
            result, at = result + bytes([int(digits, 16)]), at + 2 + len(digits)
        elif letter in "uU" and not is_protoscope:
            width = 4 if letter == "u" else 8
            digits = digits_at(body, at + 2, HEX, width)
            code = int(digits or "0", 16)
            if len(digits) < width or code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
                return None
            result, at = result + chr(code).encode(), at + 2 + width
        else:
            return None
    return result


def random_body(rng, units):
    chosen = rng.choices(rng.sample(units, rng.choice([2, 5, len(units)])), k=rng.randrange(200))
    if rng.random() < 0.3:
        chosen.insert(rng.randint(0, len(chosen)), rng.choice(FAULTS))
    return "".join(chosen)


def outcome(read, text):
    try:
        return read(text)
    except ParseError as error:
        return error.line, error.column, error.reason


def content(text):
    return from_text(TensorProto, text).tensor_content


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("is_protoscope", [False, True])
def test_a_string_reads_as_specified_wherever_it_is_cut(seed, is_protoscope, monkeypatch):
    rng = random.Random(seed)
    for _ in range(25):
        body = random_body(rng, SHARED if is_protoscope else TEXT)
        quote = '"' if is_protoscope else rng.choice("\"'")
        read, before = (assemble, "") if is_protoscope else (content, "tensor_content: ")
        text = f'\n{before}{quote}{body}{quote} "!"\n'
        uncut, expected = outcome(read, text), reference(body, is_protoscope)
        if expected is None:
            assert uncut[:2] == (2, len(before) + 1)
        else:
            assert uncut == expected + b"!"
        with monkeypatch.context() as patch:
            for length in range(11, 25):  # More lengths than an escape has characters.
                patch.setattr(escaped_strings, "PIECE_LENGTH", length)
                patch.setattr(tokens, "_BATCH_LENGTH", length - 10)
                assert outcome(read, text) == uncut


@pytest.mark.parametrize("unit", [r"\\", r"\"", r"\\\"", r"\377", r"\x4f", r"\n"])
def test_an_escape_may_lie_anywhere_across_the_end_of_a_piece(unit):
    for shift in range(14):
        plain, escapes = "a" * (escaped_strings.PIECE_LENGTH - shift), unit * 3
        expected = plain.encode() + reference(escapes, False)
        assert content(f'tensor_content: "{plain}{escapes}"') == expected
        assert assemble(f'"{plain}{escapes}"') == expected


@pytest.mark.parametrize("seed", range(10))
def test_tokens_and_their_places_do_not_depend_on_the_cuts(seed, monkeypatch):
    rng = random.Random(seed)
    words = [
        *["name", "{", "}", "}", ":", "<", ">", "-1.5e-3", "0x1f", "é"],
        '"a # b"',
        "'\\''",
        '"}\\\\"',
    ]
    words += ['<<END\n a "b }\n #c\nEND', '"' + '\\" ' * 50 + '"']
    gaps = [" ", "\n", "\r\n", " " * 30, ' # a "comment }\n', " #\r"]
    gaps += [" "] * 10 * seed  # Only a long line is cut in the middle.
    text, expected = "", []
    for word in rng.choices(words, k=80):
        expected.append((word, len(text)))
        text += word + rng.choice(gaps)
    for length in (1, 2, 3, 5, 8, 13, 40, 8192):
        monkeypatch.setattr(tokens, "_BATCH_LENGTH", length)
        assert list(chain(*tokens.token_batches(text))) == [word for word, _ in expected] + [""]
        assert [tokens.find_token(text, index) for index in range(80)] == expected


def test_an_error_in_a_long_run_of_strings_points_to_its_string():
    text = "tensor_content:\n" + '"abc"\n' * 9000
    assert content(text) == b"abc" * 9000
    assert outcome(content, text + '  "\\q"')[:2] == (9002, 3)
    with pytest.raises(ParseError, match="expected UTF-8") as caught:
        from_text(NodeDef, "name:\n" + '"abc"\n' * 9000 + '"\\377"')
    assert (caught.value.line, caught.value.column) == (2, 1)


def test_a_long_string_with_no_escape_is_read_whole():
    assert from_text(NodeDef, f'name: "{"é" * 50_000}"').name == "é" * 50_000


@pytest.mark.parametrize("fault", ["`0`", "`0g`", "`00 11`", "`é0`"])
def test_an_error_in_a_run_of_hex_points_to_its_literal(fault):
    assert assemble("`00ff` ``\n" * 1500) == b"\0\xff" * 1500
    assert outcome(assemble, "`00ff` ``\n" * 1500 + f"  {fault} `00`")[:2] == (1501, 3)


def test_reading_a_long_string_does_not_copy_its_text():
    data = random.Random(0).randbytes(500_000)
    as_text = to_text(TensorProto(tensor_content=data))
    as_protoscope = '"\\x' + data.hex(" ").replace(" ", "\\x") + '"'
    content('tensor_content: ""')  # The first call builds tables.
    for read, text in ((content, as_text), (assemble, as_protoscope)):
        tracemalloc.start()
        result = read(text)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert result == data
        assert peak < len(text)
