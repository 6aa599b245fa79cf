import json
from dataclasses import dataclass

import pytest
from google.protobuf import json_format
from hypothesis import given, strategies as st

from pywire import (
    INT64,
    STRING,
    EncodeError,
    Message,
    ParseError,
    Registry,
    decode,
    drop_unknown,
    encode,
    field,
    from_json,
    to_json,
)
from pywire.fuzz import messages
from pywire.schemas import google
from pywire.schemas.tensorflow import NodeDef
from pywire.wellknown import pack
from tests.oracle import upb
from tests.samples import EVERY_KIND, TYPES, Closed, E, Known, M, Open, Sub, corpus


def assert_as_google(message, theirs):
    pool = theirs.DESCRIPTOR.file.pool
    their_json = json_format.MessageToJson(theirs, descriptor_pool=pool)
    ours = to_json(message)
    assert json.loads(ours) == json.loads(their_json)
    assert from_json(type(message), their_json) == message
    read_by_google = json_format.Parse(ours, type(theirs)(), descriptor_pool=pool)
    assert decode(type(message), read_by_google.SerializeToString()) == message


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_json_is_googles_and_each_reads_the_others(cls, data):
    message = data.draw(messages(cls))
    text = to_json(message)
    assert from_json(cls, text) == message
    # Google's Python refuses its own spelling of the largest float, and drops a Value's minus zero.
    if "3.4028235e+38" not in text and not (cls is Known and "-0.0" in text):
        assert_as_google(message, upb(cls).FromString(encode(message)))


def test_real_files_are_written_as_google_writes_them(shared):
    for path, cls in corpus(shared, "binary"):
        message = decode(cls, path.read_bytes())
        drop_unknown(message)
        assert_as_google(message, upb(cls, shared).FromString(encode(message)))


@pytest.mark.parametrize(
    ("message", "options", "expected"),
    [
        (M(oi=0), {}, {"oi": "0"}),
        (M(i=1, unknown_fields=b"\xa0\1\5"), {}, {"i": 1}),
        (M(e=E.N), {"enum_numbers": True}, {"e": -1}),
        (Open(one_int32=1, renamed="x"), {}, {"oneInt32": 1, "other": "x"}),
        (Open(one_int32=1, renamed="x"), {"proto_names": True}, {"one_int32": 1, "renamed": "x"}),
        (
            NodeDef(op="A"),
            {"include_defaults": True},
            {"name": "", "op": "A", "input": [], "device": "", "attr": {}},
        ),
        (M(s='</script>\x1b"\u2028'), {"indent": 2}, {"s": '</script>\x1b"\u2028'}),
    ],
)
def test_options_choose_the_form(message, options, expected):
    text = to_json(message, **options)
    assert json.loads(text) == expected
    assert text == json.dumps(expected, indent=options.get("indent"))


def test_utf8_keeps_only_printable_characters():
    message = M(s='é語😀"\x7f\x9b\u202e\U000e0001', m={"ключ": 1})
    text = to_json(message, utf8=True)
    assert text == r'{"m": {"ключ": 1}, "s": "é語😀\"\u007f\u009b\u202e\udb40\udc01"}'
    assert from_json(M, to_json(message, utf8=True, indent=2)) == message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('\ufeff{\r\n"i": "1e2", "x": 18446744073709551615.0}', M(i=100, x=2**64 - 1)),
        ('{"i": null, "r": null, "sub": null, "oi": null, "os": "a"}', M(os="a")),
        ('{"by": "-_8", "f": "-Infinity", "e": 5}', M(by=b"\xfb\xff", f=float("-inf"), e=5)),
        ('{"one_int32": 1, "byBool": {"true": "RED"}}', Open(one_int32=1, by_bool={True: 1})),
        (
            '{"time": "1970-01-01T01:00:01.5+01:00"}',
            Known(time=google.Timestamp(seconds=1, nanos=5 * 10**8)),
        ),
    ],
)
def test_other_spellings_are_read(text, expected):
    assert from_json(type(expected), text) == expected


@pytest.mark.parametrize(
    ("text", "place", "reason"),
    [
        ('{\n "sbu": {}}', (2, 2, ""), "did you mean 'sub'"),
        ('{"me": {"r": [1, 1.5]}}', (1, 18, "me.r[1]"), "an integer that fits int32"),
        ('{"m": {"k": true}}', (1, 13, 'm["k"]'), "expected an integer, found true"),
        ('{"m": {"k": 1, "k": 1}}', (1, 16, 'm["k"]'), "a second"),
        ('{"i": 1, "i": 1}', (1, 10, ""), "a second"),
        ('{"i": null, "i": 1}', (1, 13, ""), "a second"),
        ('{"oi": 1, "os": "a"}', (1, 11, ""), "one member of the oneof"),
        ('{"r": [null]}', (1, 8, "r[0]"), "found null"),
        ('{"s": "\\ud800"}', (1, 7, "s"), "lone surrogate"),
        ('{"f": 1e39}', (1, 7, "f"), "fits a float"),
        ('{"d": NaN}', (1, 7, ""), "in quotes"),
        ('{"by": "a"}', (1, 8, "by"), "base64"),
        ('{"by": "QUJD!"}', (1, 8, "by"), "base64"),
        ('{"by": "QU JDRA=="}', (1, 8, "by"), "base64"),
        ('{"by": "QQ==QQ=="}', (1, 8, "by"), "base64"),
        ('{"i": "1_0"}', (1, 7, "i"), "expected an integer"),
        ('{"i": "\u0661"}', (1, 7, "i"), "expected an integer"),
        ('{"i": 2147483648}', (1, 7, "i"), "to 2147483647"),
        ('{"i": 1,}', (1, 9, ""), "not JSON"),
        ("[]", (1, 1, ""), "expected an object"),
        ('{"i": ' + "9" * 10**6 + "}", (1, 7, "i"), "fits int32"),
        ('{"me":' * 101 + "{}" + "}" * 101, (1, 607, ".".join(["me"] * 101)), "max_depth"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_an_error_has_its_line_column_and_path(text, place, reason):
    with pytest.raises(ParseError, match=reason) as caught:
        from_json(M, text)
    error = caught.value
    # From Python 3.13, `json` points at a trailing comma and not at what follows it.
    assert (
        error.line,
        error.column + text.endswith(",}") * (error.column == 8),
        error.path,
    ) == place


@pytest.mark.parametrize(
    ("packed", "fault"),
    [
        ('{"a": true, "@type": "x/Sub"}', "true"),
        ('{"@type": "x/Sub", "a": true}', "true"),
        ('{"a": 1, "@type": "x/Sub", "zz": 1}', '"zz"'),
        ('{"@type": "x/google.protobuf.Duration", "value": true}', "true"),
        ('{"value": "1s", "zz": 1, "@type": "x/google.protobuf.Duration"}', '"zz"'),
    ],
)
def test_an_error_in_an_any_is_found_wherever_its_type_stands(packed, fault):
    text = f'{{"any": {packed}}}'
    with pytest.raises(ParseError) as caught:
        from_json(Known, text)
    assert caught.value.column == text.index(fault) + 1


def test_nesting_beyond_pythons_own_limit_is_a_parse_error():
    with pytest.raises(ParseError, match="nested deeper"):
        from_json(google.Value, "[" * 10**6)


def test_ignore_unknown_skips_fields_and_enum_members():
    assert from_json(M, '{"new": [1], "e": "NEW", "i": 1}', ignore_unknown=True) == M(i=1)
    text = '{"colours": ["NEW", 1], "byBool": {"true": "NEW"}, "pickColour": "NEW", "pickInt": 1}'
    assert from_json(Open, text, ignore_unknown=True) == Open(colours=[1], pick_int=1)


@pytest.mark.parametrize("value", [0.1, 5, -0.0, 1e-5, 123456, 16777216, 1 / 3, 1e22, 1e-60, 1e999])
def test_a_float_is_spelt_as_google_spells_it(value):
    theirs = upb(M).FromString(encode(M(f=value)))
    assert to_json(M(f=value)) == json_format.MessageToJson(theirs, indent=None)


def test_an_edited_copy_of_a_well_known_type_is_a_plain_message():
    @dataclass
    class Zoned(Message, name="google.protobuf.Timestamp"):
        seconds: int = field(1, INT64)
        zone: str = field(3, STRING)

    text = '{"seconds": "1", "zone": "UTC"}'
    assert to_json(Zoned(1, "UTC")) == text
    assert from_json(Zoned, text) == Zoned(1, "UTC")


def test_an_any_resolves_in_its_own_registry_or_in_the_given_one():
    expected = {"@type": "type.googleapis.com/Sub", "a": 1}
    packed = pack(Sub(a=1))
    assert json.loads(to_json(Known(any=packed))) == {"any": expected}
    assert json.loads(to_json(packed, registry=Registry([Sub]))) == expected
    assert from_json(google.Any, json.dumps(expected), registry=TYPES) == packed
    with pytest.raises(EncodeError, match="no schema is known"):
        to_json(packed)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (Closed(text="\udcff"), "not UTF-8"),
        (google.Timestamp(seconds=2**40), "years 1 to 9999"),
        (google.Duration(seconds=1, nanos=-1), "same sign"),
        (google.Value(number_value=float("inf")), "cannot be inf"),
        (google.FieldMask(paths=["fooBar"]), "camel case"),
    ],
)
def test_what_json_cannot_hold_is_refused(message, reason):
    with pytest.raises(EncodeError, match=reason):
        to_json(message)
