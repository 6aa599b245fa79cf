import itertools
import json
import subprocess
from pathlib import Path

import pytest
from google.protobuf import json_format, message_factory, text_format, timestamp_pb2
from google.protobuf.message import DecodeError

from pywire import (
    ParseError,
    PywireError,
    SchemaError,
    compat,
    decode,
    encode,
    from_json,
    from_text,
    load_proto,
    to_json,
    to_text,
)
from pywire.compare.compat.breaks import FORMATS
from pywire.model.scalars import SCALARS
from pywire.schemas import google
from tests.compare.compat_cases import CASES
from tests.oracle import descriptor_set, pool_of
from tests.samples import PROTOS, ROOT

HEAD = 'syntax = "proto3"; package p; '


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def versions(folder, case):
    return [load_proto(save(folder / f"{v}.proto", case.text(v, "p"))) for v in (0, 1)]


@pytest.mark.parametrize("name", CASES)
def test_a_change_is_found_at_its_path_with_the_formats_that_it_hits(name, tmp_path):
    found = {}
    for path, _, effects in compat(*versions(tmp_path, CASES[name])):
        found.setdefault(path.removeprefix("p."), []).extend(effects)
    expected = {
        path: sorted(formats.lower().split()) for path, formats in CASES[name].breaks.items()
    }
    assert {path: sorted(formats) for path, formats in found.items()} == expected


def through(format, message, cls):
    """The text of what `cls` reads, less unknown fields, or `None` if it refuses."""
    write, read = {
        "binary": (encode, decode),
        "json": (to_json, from_json),
        "text": (to_text, from_text),
    }[format]
    try:
        return to_text(read(cls, write(message)), one_line=True, drop_unknown=True)
    except ParseError:
        return None


@pytest.mark.parametrize(
    ("name", "format", "effect", "written", "read"),
    [
        ("zigzag", "binary", "1 in old data is read as -1", "a: 1", "a: -1"),
        ("fixed", "binary", "1 in old data is not read", "a: 1", ""),
        ("unsigned", "binary", "-1 in old data is read as 4294967295", "a: -1", "a: 4294967295"),
        ("unsigned", "json", "-1 in old data is refused", "a: -1", None),
        (
            "bytes",
            "json",
            r'"text" in old data is read as "\265\354m"',
            'a: "text"',
            r'a: "\265\354m"',
        ),
        ("swapped", "binary", "'a' in old data is read as the field b", "a: 5", "b: 5"),
        ("renamed", "json", "'a' in old data is refused", "a: 5", None),
        ("renamed", "text", "'a' in old data is refused", "a: 5", None),
        ("JSON name", "json", "'x' in new data is refused by old readers", "a: 5", None),
        ("enum for int32", "text", "ONE in new data is refused by old readers", "a: ONE", None),
        (
            "list of numbers",
            "binary",
            "[1, 2] in new data is not read by old readers",
            "a: [1, 2]",
            "",
        ),
        (
            "two into a oneof",
            "binary",
            "a message with both a and b in old data is read as having only one",
            "a: 1 b: 2",
            "b: 2",
        ),
        (
            "leaves a oneof",
            "json",
            "a message with both b and a in new data is refused by old readers",
            "a: 1 b: 2",
            None,
        ),
    ],
)
def test_the_stated_effect_is_what_happens(tmp_path, name, format, effect, written, read):
    old, new = versions(tmp_path, CASES[name])
    assert compat(old, new)[0].effects[format] == effect
    writer, reader = (old, new) if "old data" in effect else (new, old)
    assert through(format, from_text(writer["p.M"], written), reader["p.M"]) == read


GOOGLES = {
    "binary": (lambda message: message.SerializeToString(), lambda data, m: m.FromString(data)),
    "json": (json_format.MessageToJson, json_format.Parse),
    "text": (text_format.MessageToString, text_format.Parse),
}
INTEGERS = [
    sign * 2**bits - less for sign in (1, -1) for bits in (1, 31, 32, 63, 64) for less in (0, 1)
]


def survives_at_google(format, writer, reader):
    write, read = GOOGLES[format]
    for value in [True, *INTEGERS, 0.5, 1e300, "a b", b"\xfe"]:
        try:
            message = writer(a=value)
        except (TypeError, ValueError, OverflowError):
            continue
        try:
            found = read(write(message), reader()).a
        except (DecodeError, json_format.ParseError, text_format.ParseError):
            return False
        if len({v.encode() if isinstance(v, str) else v for v in (found, message.a)}) > 1:
            return False
    return True


@pytest.mark.filterwarnings("ignore:Bool value True")
def test_a_change_of_scalar_type_hits_the_formats_in_which_googles_library_changes_a_value(
    tmp_path,
):
    messages = [f"message T{name} {{ {name} a = 1; }}" for name in SCALARS]
    path = save(tmp_path / "a.proto", HEAD + "\n".join(messages))
    ours, pool = load_proto(path), pool_of(descriptor_set(f"-I{tmp_path}", path))
    for names in itertools.permutations(ours, 2):
        old, new = (message_factory.GetMessageClass(pool.FindMessageTypeByName(n)) for n in names)
        hit = [
            f
            for f in FORMATS
            if not (survives_at_google(f, old, new) and survives_at_google(f, new, old))
        ]
        (found,) = compat(*(ours[name] for name in names))
        assert list(found.effects) == hit, names


def test_the_command_prints_each_break_and_exits_with_1(cli):
    save(Path("old.proto"), HEAD + "message M { int32 count = 1; string note = 2; }")
    save(Path("new.proto"), HEAD + "message M { sint32 count = 1; string remark = 2; }")
    assert cli("compat", "old.proto", "old.proto") == (0, b"", "")
    assert cli("compat", "old.proto", "old.proto", "--json") == (0, b"[]\n", "")
    run = cli("compat", "old.proto", "new.proto")
    assert (run.status, run.out.splitlines()) == (
        1,
        [
            "p.M.count: int32 became sint32 (breaks binary)",
            "  binary: 1 in old data is read as -1",
            "p.M.note: renamed to remark (breaks only JSON and text)",
            "  JSON and text: 'note' in old data is refused",
        ],
    )
    run = cli("compat", "old.proto", "new.proto", "--json")
    assert (run.status, json.loads(run.out)[0]) == (
        1,
        {
            "path": "p.M.count",
            "change": "int32 became sint32",
            "binary": "1 in old data is read as -1",
            "json": None,
            "text": None,
        },
    )


def test_a_source_that_does_not_load_exits_with_2(cli):
    save(Path("bad.proto"), HEAD + "message M {")
    save(Path("empty.proto"), "")
    for source in ("bad.proto", "missing.proto", "empty.proto"):
        run = cli("compat", source, PROTOS / "small.proto")
        assert (run.status, run.out) == (2, "") and source in run.err


@pytest.mark.parametrize("source", ["shop/order.proto", "shop", "."])
def test_each_version_has_its_own_imports(cli, source):
    for root, kind in ((Path("v1"), "int32"), (Path("v2"), "sint32")):
        order = 'import "shop/money.proto"; message Order { Money total = 1; }'
        save(root / "shop/order.proto", HEAD + order)
        save(root / "shop/money.proto", HEAD + f"message Money {{ {kind} cents = 1; }}")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("v2")
        run = cli("compat", f"../v1/{source}", source)
    assert run.out.startswith("p.Money.cents: int32 became sint32")


def test_an_import_that_is_dropped_breaks_nothing(cli):
    option = "extend google.protobuf.FieldOptions { int32 tag = 5000; } message Unused {}"
    save(Path("tags.proto"), HEAD + 'import "google/protobuf/descriptor.proto"; ' + option)
    save(Path("a.proto"), HEAD + 'import "tags.proto"; message M { int32 a = 1 [(tag) = 1]; }')
    save(Path("b.proto"), HEAD + "message M { int32 a = 1; }")
    assert cli("compat", "a.proto", "b.proto") == (0, b"", "")


def test_a_descriptor_set_may_drop_an_import_but_not_a_type_of_a_file_that_it_keeps(cli):
    def compiled(order, money):
        save(Path("money.proto"), HEAD + money)
        save(Path("order.proto"), HEAD + order)
        return descriptor_set("-I.", "order.proto")

    order, money = 'import "money.proto"; message Order {}', "message Money {}"
    old = compiled(order, money + "message Rate {} service Bank { rpc Get(Rate) returns (Rate); }")
    assert compat(old, compiled("message Order {}", "")) == []
    assert [each.path for each in compat(old, compiled(order, money))] == ["p.Rate", "p.Bank.Get"]
    assert [each.path for each in compat(old, compiled("", ""))] == ["p.Order"]


def test_only_the_chosen_formats_are_looked_at(cli):
    old = save(Path("old.proto"), HEAD + "message M { int32 a = 1; string b = 2; }")
    new = save(Path("new.proto"), HEAD + "message M { int32 a = 1; string c = 2; }")
    assert cli("compat", old, new, "--formats", "binary") == (0, b"", "")
    run = cli("compat", old, new, "--formats", "JSON")
    assert (run.status, run.out.splitlines()[0]) == (1, "p.M.b: renamed to c (breaks JSON)")
    assert cli("compat", old, new, "--formats", "binary,yaml").status == 2
    for formats in ("binary,text", ["text"], "text"):
        assert [list(each.effects) for each in compat(old, new, formats=formats)] == [["text"]]
    with pytest.raises(PywireError, match="one or more formats"):
        compat(old, new, formats=[])


def test_the_function_takes_paths_registries_classes_and_modules_in_any_mix(cli):
    def forms(folder, kind):
        path = save(Path(folder, "m.proto"), HEAD + f"message M {{ {kind} a = 1; }}")
        registry, compiled = load_proto(path), descriptor_set(f"-I{folder}", path)
        return [path, str(path), path.parent, compiled, registry, registry["p.M"]]

    olds, news = forms("v1", "int32"), forms("v2", "sint32")
    expected = [("p.M.a", "int32 became sint32", {"binary": "1 in old data is read as -1"})]
    for old, new in itertools.product(olds, news):
        assert compat(old, new) == expected
    assert compat(timestamp_pb2, "pywire.schemas.google") == []
    assert list(compat(google.Timestamp, google.Duration)[0].effects) == ["json"]
    for old, new in ((5, news[0]), (google.Timestamp, google.NullValue)):
        with pytest.raises(SchemaError, match="expected"):
            compat(old, new)


def test_classes_and_descriptor_sets_are_sources_too(cli):
    module = """
from dataclasses import dataclass
from pywire import *

@dataclass(kw_only=True)
class {}(Message, name="p.{}"):
    a: int = field(1, {})
"""
    save(Path("first.py"), module.format("M", "M", "INT32"))
    save(Path("second.py"), module.format("N", "N", "SINT32"))
    save(Path("m.proto"), HEAD + "message M { int32 a = 1; }")
    Path("m.binpb").write_bytes(descriptor_set("-I.", "m.proto"))
    assert cli("compat", "m.binpb", "first.py").status == 0
    assert cli("compat", "first.py", "second.py").out.startswith("p.M: removed")
    assert cli("compat", "first.py:M", "second.py:N").out.startswith("p.M.a: int32 became sint32")


def test_an_enum_in_python_keeps_the_reservations_of_its_proto_unless_it_uses_them(cli):
    save(Path("e.proto"), HEAD + "enum E { Z = 0; reserved 1; }")
    for number, status in ((2, 0), (1, 1)):
        module = f"import pywire\nclass E(pywire.Enum, name='p.E'): Z = 0; X = {number}"
        assert cli("compat", "e.proto", save(Path(f"e{number}.py"), module)).status == status


def test_what_a_schema_names_stays_text(cli):
    save(
        Path("a.proto"), HEAD + r'message M { int32 a = 1 [json_name = "\033[2J"]; reserved "\n"; }'
    )
    save(Path("b.proto"), HEAD + "message M { int32 a = 1; }")
    lines = cli("compat", "a.proto", "b.proto").out.splitlines()
    assert len(lines) == 4 and all(line.isprintable() for line in lines)


@pytest.mark.heavy
def test_the_verdicts_are_those_of_buf_but_for_the_stated_differences(tmp_path):
    packages = {name: f"p{index}" for index, name in enumerate(CASES)}
    for name, version in itertools.product(CASES, (0, 1)):
        text = CASES[name].text(version, packages[name])
        save(tmp_path / f"v{version}/{packages[name]}.proto", text)
    install = ["npm", "install", "--silent", "--prefix", ".", "@bufbuild/buf@1.76.0"]
    subprocess.run(install, cwd=tmp_path, check=True)
    wire, wire_json = (flagged_by_buf(tmp_path, rules) for rules in ("WIRE", "WIRE_JSON"))
    differing = set()
    for name, case in CASES.items():
        ours = any("binary" in formats for formats in case.breaks.values()), bool(case.breaks)
        if ours != (packages[name] in wire, packages[name] in wire_json):
            differing.add(name)
    assert differing == {name for name, case in CASES.items() if case.unlike_buf}


def flagged_by_buf(folder, rules):
    config = json.dumps({"version": "v2", "breaking": {"use": [rules]}})
    words = ["breaking", ".", "--against", "../v0", "--config", config, "--error-format", "json"]
    result = subprocess.run(
        [folder / "node_modules/.bin/buf", *words], cwd=folder / "v1", capture_output=True
    )
    findings = [json.loads(line) for line in result.stdout.splitlines()]
    assert findings and all(each["type"] != "COMPILE" for each in findings), result
    return {Path(each["path"]).stem for each in findings}


def test_the_manual_states_each_difference_from_buf():
    page = (ROOT / "docs/compat.md").read_text(encoding="utf-8")
    rows = [
        line.split("|")[1]
        for line in page.partition("## Differences")[2].splitlines()
        if line[:2] == "| "
    ]
    for case in CASES.values():
        assert any(case.unlike_buf in row for row in rows), case.unlike_buf
