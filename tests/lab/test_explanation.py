import pickle
import re
import struct

import pytest
from hypothesis import given, strategies as st

from pywire import PywireError, encode, frame
from pywire.fuzz import encodings, malformed, messages
from pywire.lab import explain, explain_html
from pywire.schemas.tensorflow import AttrValue, GraphDef, MetaGraphDef, NodeDef, SavedModel
from tests.samples import EVERY_KIND, M


def test_a_row_has_offset_bytes_tag_name_and_value():
    rows = [row.split() for row in explain(bytes.fromhex("089601 2a020801"), M).splitlines()[1:]]
    assert rows[0] == ["0", "08", "96", "01", "1:VARINT", "i", "=", "150"]
    assert rows[2] == ["5", "08", "01", "1:VARINT", "a", "=", "1"]


def test_with_no_schema_the_likeliest_reading_comes_first():
    assert '"hi" (or a message of 1 field)' in explain(bytes.fromhex("0a026869"))


def test_varints_are_taken_apart_on_request():
    assert "+ (1 << 7) = 150" in explain(b"\x08\x96\1", varints=True)


def test_long_payloads_are_shortened_unless_all_is_asked_for():
    data = encode(M(by=b"\xff" * 8000))
    assert len(explain(data).splitlines()) < 10 < 1000 < len(explain(data, full=True).splitlines())


def test_the_faulty_byte_is_marked_after_all_that_is_sound():
    *_, sound, faulty, marker = explain(bytes.fromhex("0801 52056162"), M).splitlines()
    assert "i = 1" in sound and "5 bytes declared, 2 remain" in marker
    assert faulty[marker.index("^^") :].startswith("05")


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_it_finds_a_fault_exactly_where_there_is_one_and_stays_printable(cls, data):
    valid, bad = data.draw(messages(cls).flatmap(encodings)), data.draw(malformed(cls)).data
    for given_bytes in (valid, bad):
        text = explain(given_bytes, cls, varints=True)
        assert text.replace("\n", "").isprintable()
        has_marker = any(line.lstrip().startswith("^^") for line in text.splitlines())
        assert has_marker == (given_bytes is bad)


NODE = NodeDef(name="n", op="Add", input=["x", "y"], attr={"T": AttrValue(i=3)})
GRAPH = GraphDef(node=[NODE, *(NodeDef(name=name, op="Const") for name in "abcdefgh")])
AMBIGUOUS = bytes.fromhex("0a04c853823e")


def meanings(text):
    return [line[33:].strip() for line in text.splitlines()[1:] if line[33:].strip()]


def test_a_message_is_explained_with_its_own_class():
    assert explain(NODE) == explain(encode(NODE), NodeDef)
    assert type(pickle.loads(pickle.dumps(explain(NODE)))) is str


def test_the_type_is_guessed_even_in_a_file_that_is_cut_short(cli):
    for data in (encode(GRAPH), encode(GRAPH)[:-2]):
        assert "tensorflow.GraphDef (a guess)" in explain(data) and "node[8]" in explain(data)
        assert cli("explain", "-", stdin=data).out == explain(data)
        assert "node" not in cli("explain", "-", "--raw", stdin=data).out


def test_the_type_is_guessed_where_the_one_large_field_is_cut_short():
    model = SavedModel(saved_model_schema_version=1, meta_graphs=[MetaGraphDef(graph_def=GRAPH)])
    assert "tensorflow.SavedModel (a guess)" in explain(encode(model)[:-9])


def test_a_float_is_offered_and_wins_where_the_same_field_elsewhere_shows_it():
    assert "message, 4 bytes (or packed floats [0.25454545])" in explain(AMBIGUOUS)
    others = [b"\x0a\x04" + struct.pack("<f", value) for value in (0.5, 0.31, 0.77)]
    stream = b"".join(b"\x06" + data for data in [AMBIGUOUS, *others])
    for text in (explain(AMBIGUOUS + b"".join(others)), explain(stream, framing="delimited")):
        assert "1:LEN packed floats [0.25454545] (or a message of 1 field" in text


def test_one_damaged_message_does_not_turn_the_others_into_bytes():
    data = encode(GRAPH) + b"\x0a\x02\x0f\xff"
    assert sum(line.startswith("1:LEN message") for line in meanings(explain(data, raw=True))) == 9


@pytest.mark.parametrize(
    ("digits", "notes"),
    [
        ("1801 1802", ["overwritten at offset 2"]),
        ("1801 2801", ["overwritten at offset 2"]),
        ("1d00000000 f80101", ["kept as unknown", "kept as unknown"]),
        ("42020801 42020802", ["overwritten at offset 6", "merged with offset 0"]),
        ("4200 4200 1801", ["overwritten at offset 4", "overwritten at offset 4"]),
        ("5208 12020a00 12020a00", ["overwritten at offset 6"]),
        ("5204 12021801", ["kept as unknown", "kept as unknown"]),
        ("0a04 1801 1802", []),
    ],
)
def test_it_says_what_a_reader_does_with_a_field(digits, notes):
    text = explain(bytes.fromhex(digits), AttrValue)
    assert re.findall(r"\[((?:overwritten|kept|merged) [^\]]*)\]", text) == notes


@pytest.mark.parametrize(
    ("path", "last"),
    [
        ("node[2].name", '1:LEN name = "b"'),
        ("node[-1].name", '1:LEN name = "h"'),
        ('node["n"].input[1]', '3:LEN input[1] = "y"'),
        ('node.attr["T"].i', "3:VARINT i = 3"),
        ("1[3].1", '1:LEN name = "c"'),
    ],
)
def test_a_path_shows_its_field_and_only_the_messages_around_it(path, last):
    *around, found = meanings(explain(GRAPH, path=path))
    assert found == last and all(line.endswith("bytes") for line in around)
    assert len(around) <= 3


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"path": "node[99]"}, "no field at the path"),
        ({"path": "nod"}, "id you mean"),
        ({"path": "node", "raw": True}, "field numbers"),
        ({"depth": 0}, "from 1 up"),
    ],
)
def test_a_bad_path_or_depth_is_refused(options, reason):
    with pytest.raises(PywireError, match=reason):
        explain(GRAPH, **options)


def test_a_path_can_choose_a_record():
    stream = b"".join(frame(node, "tfrecord") for node in GRAPH.node)
    text = explain(stream, NodeDef, framing="tfrecord", path="record[2].name")
    assert text.startswith("# record 2") and len(text.splitlines()) == 3


def test_depth_counts_from_the_top_or_from_the_path():
    assert len(meanings(explain(GRAPH, depth=1))) == 9
    assert len(meanings(explain(GRAPH, depth=2, path="node[0]"))) == 6


def test_sizes_add_up_each_field_largest_first():
    rows = [line.split() for line in explain(GRAPH, sizes=True).splitlines()[1:]]
    assert rows[:3] == [
        ["121", "100.0%", "9", "node"],
        ["61", "50.4%", "9", "node.op"],
        ["27", "22.3%", "9", "node.name"],
    ]
    assert ["3", "2.5%", "1", "node.attr", "(keys)"] in rows
    assert rows[-1] == ["2", "1.7%", "1", "node.attr.i"]


@pytest.mark.parametrize(
    "text",
    ["0a03416e6e", "0a 03 41 6e 6e", "CgNBbm4=", "CgNBbm4%3D", r"b'\n\x03Ann'", r"\012\003Ann"],
)
def test_pasted_bytes_need_no_file(cli, text):
    assert '1:LEN "Ann"' in cli("explain", "--data", text).out


def test_pasted_bytes_that_are_damaged_or_mistyped_are_reported(cli):
    assert "3 bytes declared, 1 remain" in cli("explain", "--data", "0a0341").out
    assert "read as hex" in cli("explain", "--data", "0a034").err
    assert "expected hex digits, found 'g'" in cli("explain", "--data", "0a 02 68 6g").err
    assert "either an INPUT or --data" in cli("explain").err


def test_the_command_writes_the_page_of_the_function_even_for_damage(cli, tmp_path):
    (tmp_path / "a.pb").write_bytes(encode(GRAPH)[:-2])
    assert cli("explain", "a.pb", "--html", "page.HTML").status == 2
    assert (tmp_path / "page.HTML").read_text("utf-8") == explain_html("a.pb")


@pytest.mark.parametrize("name", ["a", "b.pb", "b.json", "b.svg"])
def test_a_page_replaces_neither_its_input_nor_a_file_of_another_kind(cli, tmp_path, name):
    for each in ("a", name):
        (tmp_path / each).write_bytes(AMBIGUOUS)
    assert cli("explain", "a", "--html", name).status == 2
    assert (tmp_path / name).read_bytes() == AMBIGUOUS
