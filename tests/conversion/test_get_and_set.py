"""`pywire get` and `pywire set`."""

import copy
import gzip
import json
import re
from pathlib import Path
from random import Random

import pytest

import pywire
from pywire import decode, dump, from_text, load, set_path, to_json, to_text, write_stream
from pywire.conversion.setting import set_in_file
from pywire.files.options import ReadOptions
from pywire.fuzz.cases import cases
from pywire.model.paths import Step, path_text
from pywire.schemas.tensorflow import AttrValue, GraphDef, NodeDef
from pywire.text.formatters import text_formatter
from pywire.text.tokens import located_tokens
from tests.made_schemas import made_class, valid_encodings
from tests.samples import GRAPH_BYTES, PROTOS, Closed, Open, small_graph

AS_ALL = "--proto", PROTOS / "open.proto", "-t", "All"


@pytest.mark.parametrize("name", ["g.pb", "g.pbtxt", "g.json"])
@pytest.mark.parametrize(
    ("path", "text", "as_json"),
    [
        ("node.op", '"Placeholder"\n"Const"\n"Mul"\n', ["Placeholder", "Const", "Mul"]),
        ('node["x"].attr["dtype"].type', "DT_FLOAT\n", ["DT_FLOAT"]),
        ("node[0].attr.shape.dim.size", "-1\n2\n", ["-1", "2"]),
        ("node[x].attr[dtype]", "type: DT_FLOAT\n", [{"type": "DT_FLOAT"}]),
        ("node[7]", "", []),
    ],
)
def test_get_prints_each_value_on_a_line(cli, name, path, text, as_json):
    dump(small_graph(), name)
    assert cli("get", name, path)[:2] == (0 if text else 1, text.encode())
    lines = cli("get", name, path, "--to", "json").out.splitlines()
    assert list(map(json.loads, lines)) == as_json


def test_get_reads_a_stream_and_the_paths_that_diff_prints_for_one(cli):
    write_stream(small_graph().node, "a.tfrecord")
    assert cli("get", "a.tfrecord", "name").out == '"x"\n"layer/w"\n"layer/y"\n'
    assert cli("get", "a.tfrecord", "record[1].op").out == '"Const"\n'
    assert cli("get", "a.tfrecord", 'record["layer/y"].op').out == '"Mul"\n'
    assert cli("get", "a.tfrecord", "record[2]").out.startswith('name: "layer/y" op: "Mul"')


def test_get_gives_the_bare_content_of_one_value(cli):
    dump(NodeDef(name="é", attr={"g": AttrValue(s=GRAPH_BYTES)}), "n.pb")

    def get(path):
        return cli("get", "n.pb", path, "-t", "NodeDef", "--to", "binary")

    assert cli("convert", "-", stdin=get('attr["g"].s').data).out == to_text(small_graph())
    assert get("name").data == "é".encode()
    assert decode(AttrValue, get("attr").data).s == GRAPH_BYTES
    for path in ("node.name", "version"):
        assert cli("get", "-", path, "--to", "binary", stdin=GRAPH_BYTES)[:2] == (2, b"")


@pytest.mark.parametrize("name", ["g.pb", "g.pbtxt", "g.json", "g.pbtxt.gz", "g.hex"])
def test_set_changes_any_format_in_place_or_into_another_file(cli, name):
    dump(expected := small_graph(), name)
    expected.node[2].op, expected.node[0].attr["a=b"] = "Add", AttrValue(i=3)
    changes = 'node["layer/y"].op="Add"', 'node[0].attr["a=b"].i=3'
    assert cli("set", name, *changes, "-o", "other.json").status == 0
    assert (load(GraphDef, name), load(GraphDef, "other.json")) == (small_graph(), expected)
    assert cli("set", name, *changes).status == 0 and load(GraphDef, name) == expected


@pytest.mark.parametrize(
    ("assignment", "error"),
    [
        ("one_int3=1", "did you mean 'one_int32'"),
        ("one_int32", "expected PATH=VALUE"),
        ("one_int32=", "one_int32: expected an integer"),
        ("one_int32=1.5", "one_int32: "),
        ("one_int32=1 one_int64: 2", "expected one value"),
        ('by_int[1]="a" } by_int { key: 2', "expected one value"),
        ('by_int[1]="a" key: 2', "expected one value"),
        ("one_string=bare", "a shell removes quotes"),
        ("many_int32=1", "a list in square brackets"),
        ("many_int32[0]=[1, 2]", "expected one value"),
        ("many_int32[1]=1", "the list has 1"),
        ("children.one_int32=1", "choose one"),
        ("by_int[x]=1", "bad key"),
        ("child=5", "as in .one_int32="),
        ("children.0.maybe=1", "as in children[0]"),
        ("children[*].maybe=1", "choose one"),
        ("colour=REED", "did you mean 'RED'"),
    ],
)
def test_a_bad_path_or_value_changes_nothing(cli, assignment, error):
    Path("a.txtpb").write_text("many_int32: 1\n")
    result = cli("set", "a.txtpb", "one_bool=true", assignment, *AS_ALL)
    assert result.status == 2 and error in result.err
    assert Path("a.txtpb").read_text() == "many_int32: 1\n"


@pytest.mark.parametrize(
    ("before", "assignment", "after"),
    [
        ("one_float :  1 ;  # why\n", "one_float=1e-3", "one_float :  1e-3 ;  # why\n"),
        (
            "many_int32: [1, - 2] many_int32: 3",
            "many_int32[1]=0x10",
            "many_int32: [1, 0x10] many_int32: 3",
        ),
        (
            "many_int32: [1]\nmany_int32: 3\nfrom: t\n",
            "many_int32=[4,5]",
            "many_int32: [4,5]\nfrom: t\n",
        ),
        (
            "child {\n\tfrom: t # a\n\t# b\n}\n",
            "child.maybe=1",
            "child {\n\tfrom: t # a\n\t# b\n\tmaybe: 1\n}\n",
        ),
        (
            "child {\r\n}\r\n",
            "child.child.maybe=1",
            "child {\r\n  child {\r\n    maybe: 1\r\n  }\r\n}\r\n",
        ),
        ("child < from: t >", "child.maybe=1", "child < from: t maybe: 1 >"),
        ("# end", "maybe=1", "# end\nmaybe: 1\n"),
        ("", 'by_int[2]="é"', 'by_int {\n  key: 2\n  value: "é"\n}\n'),
        ("by_int { key: 0x2 value: 'a' }", 'by_int[2]="b"', 'by_int { key: 0x2 value: "b" }'),
        ("pick_child {\n  # kept\n}\nfrom: t\n", "pick_int=1", "# kept\nfrom: t\npick_int: 1\n"),
        ("child { from: t } # a\n", "child=maybe: 1", "child {\n  maybe: 1\n} # a\n"),
        ('renamed: "a" # b\n  "c"\n', 'renamed="d"', '# b\nrenamed: "d"\n'),
        ("renamed: <<END\n# text\nEND\n", 'renamed="d"', 'renamed: "d"\n'),
    ],
)
def test_in_text_all_but_the_value_stays_as_it_was(cli, before, assignment, after):
    Path("a.txtpb").write_bytes(before.encode())
    assert cli("set", "a.txtpb", assignment, *AS_ALL).status == 0
    assert Path("a.txtpb").read_bytes() == after.encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_keeps_its_encoding_and_its_compression(cli, encoding, pack):
    Path("a").write_bytes(pack("\ufeffmaybe: 1 # é\r\n".encode(encoding)))
    assert cli("set", "a", "maybe=2", *AS_ALL).status == 0
    unpack = gzip.decompress if pack is gzip.compress else bytes
    assert unpack(Path("a").read_bytes()) == "\ufeffmaybe: 2 # é\r\n".encode(encoding)


def test_names_that_the_schema_lacks_stay(cli):
    for name, text in (
        ("a.txtpb", "future { a: [0] }\nmaybe: 1"),
        ("a.json", '{"f": 0, "maybe": 1}'),
    ):
        Path(name).write_text(text)
        assert cli("set", name, "maybe=2", "--ignore-unknown", *AS_ALL).status == 0
        assert Path(name).read_text() == text.replace("1", "2")


@pytest.mark.parametrize(
    ("before", "assignment", "after"),
    [
        (
            '{"one_int64":5,"colour":0,"child":null}',
            "colour=RED",
            '{"one_int64":5,"colour":1,"child":null}',
        ),
        ('{\r\n\t"from": true\r\n}', "one_int32=0", '{\r\n\t"from": true,\r\n\t"oneInt32": 0\r\n}'),
        ('{"child": null}', "child.maybe=1", '{"child": {"maybe": 1}}'),
        ('{"pick_int": 1, "from": true}', 'pick_text="é"', '{"pick_text": "é", "from": true}'),
        ('{"byInt": {"1": "a"}}', 'by_int[2]="b"', '{"byInt": {"1": "a", "2": "b"}}'),
        ('{"manyInt32": [1e0, "2"]}', "many_int32[1]=3", '{"manyInt32": [1e0, 3]}'),
    ],
)
def test_in_json_all_but_the_value_stays_as_it_was(cli, before, assignment, after):
    Path("a.json").write_bytes(before.encode())
    assert cli("set", "a.json", assignment, *AS_ALL).status == 0
    assert Path("a.json").read_bytes() == after.encode()


def test_a_complete_message_is_not_left_without_a_required_field(cli):
    Path("a.txtpb").touch()
    words = "set", "a.txtpb", "--proto", PROTOS / "closed.proto", "-t", "All", "strict.weight=1"
    assert "strict.id: a required field" in cli(*words).err
    assert cli(*words, "strict.id=1").status == 0


def with_comments(text, dice):
    """The text with numbered comments and line ends between some of its tokens."""
    line_end = dice.choice(["\n", "\r\n"])
    starts = [start for _, start in located_tokens(text) if dice.random() < 0.15]
    for number, start in enumerate(reversed(starts)):
        text = f'{text[:start]} # note {number} }} "{line_end}{text[start:]}'
    return text


def random_assignment(dice, message, donors):
    """The steps to one place in a message, a value for it, and that value as text."""
    field = dice.choice(type(message).__schema__.fields)
    held = getattr(message, field.attribute)
    others = [each for each in donors if type(each) is type(message)]
    offered = [value for each in others for value in pywire.get_path(each, field.name)]

    def spell(value):
        return text_formatter(field.scalar)(value) if field.scalar else f"{{ {to_text(value)} }}"

    key, inner = None, held
    if field.repeated and (not held or dice.random() < 0.3):
        values = dice.sample(offered, min(len(offered), dice.randrange(3)))
        return [Step(field)], values, f"[{', '.join(map(spell, values))}]"
    if field.repeated or field.entry:
        keys = range(len(held)) if field.repeated else [*held, field.entry[0].default]
        key = dice.choice(keys)
        inner = held[key] if field.repeated else held.get(key)
    if field.message and dice.random() < 0.7:
        steps, value, text = random_assignment(dice, inner or field.message(), donors)
        return [Step(field, key), *steps], value, text
    value = dice.choice(offered or [field.message() if field.message else field.scalar.zero])
    return [Step(field, key)], value, spell(value)


@pytest.mark.parametrize("seed", range(10))
def test_after_any_set_the_text_reads_as_the_changed_message_with_every_comment(tmp_path, seed):
    dice, path, edits = Random(seed), tmp_path / "a.txtpb", 0
    cls = [Open, Closed][seed] if seed < 2 else made_class(seed)
    donors = [decode(cls, data) for data in valid_encodings(cls, 8, seed)]
    for donor in donors:
        pywire.drop_unknown(donor)
    for written in cases(cls, 40, seed, "text"):
        try:
            expected = from_text(cls, written)
        except pywire.ParseError:
            continue
        text = with_comments(written.decode(), dice)
        path.write_bytes(text.encode())
        assignments = []
        for _ in range(dice.randint(1, 3)):
            steps, value, value_text = random_assignment(dice, expected, donors)
            set_path(expected, path_text(steps), copy.deepcopy(value))
            assignments.append(f"{path_text(steps)}={value_text}")
        try:
            set_in_file(path, assignments, path, cls, ReadOptions())
        except pywire.EncodeError as error:
            assert "a required field" in error.reason
            continue
        if seed != 1:  # Not every proto2 string has a form in JSON.
            (as_json := tmp_path / "a.json").write_text(to_json(from_text(cls, text), indent=1))
            set_in_file(as_json, assignments, as_json, cls, ReadOptions())
            assert to_json(load(cls, as_json)) == to_json(expected), assignments
        after = path.read_bytes().decode()
        assert to_text(from_text(cls, after)) == to_text(expected), (text, assignments)
        assert sorted(re.findall(r"# note \d+", after)) == sorted(re.findall(r"# note \d+", text))
        edits += 1
    assert edits > 15
