"""Known findings, saved inputs and limits of time."""

import json
import os
import shlex
import time
from itertools import count
from pathlib import Path

import pytest

from pywire import PywireError, decode, drop_unknown, encode, fuzz
from pywire.fuzz.formats.input_formats import FORMATS
from pywire.fuzz.targets.conformance import Request, Response, conformance_target
from pywire.fuzz.targets.replies import Reply
from pywire.fuzz.trial import Trial
from tests.fuzz.target import Small
from tests.fuzz.test_command import SMALL, harness, python, this_pywire  # noqa: F401
from tests.fuzz.test_trial import with_faults


def loses_the_sign(message):
    message.i = max(message.i, 0)


def loses_bytes(message):
    message.by = b""


def check(*faults, format="binary", **options):
    function = with_faults(Small, *faults, format=format)
    return fuzz.check(Small, function, format=format, examples=60, **options)


def test_a_known_finding_passes_a_new_one_fails_and_one_that_has_gone_is_noted(caplog):
    (sign,) = check(loses_the_sign)
    found = check(loses_the_sign, known=[sign.id], seed=1)
    assert found == [] and [each.id for each in found.known] == [sign.id] and not caplog.text
    (new,) = check(loses_the_sign, loses_bytes, known=[sign.id])
    assert new.fields == ("Small.by",)
    found = check(known=[sign.id])
    assert found == [] and found.gone == [sign.id] and sign.id in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_reads_back_what_it_printed(cli, encoding):
    def run(*words, faults):
        return cli(
            "fuzz", *SMALL, "--run", harness(*faults), "--persistent", "--examples", 60, *words
        )

    printed = run("--json", faults=["change"]).out
    (row,) = json.loads(printed)
    Path("known.json").write_text(printed, encoding=encoding, newline="\r\n")
    same = run("--known", "known.json", "--seed", 1, faults=["change"])
    assert (same.status, same.out) == (0, "no new findings in 60 inputs, with seed 1; 1 known\n")
    assert run("--known", "known.json", "--replay", row["data"], faults=["change"]).status == 0
    fixed = run("--known", "known.json", faults=[])
    assert fixed.status == 0 and row["id"] in fixed.err
    worse = run("--known", "known.json", "--json", faults=["change", "raise"])
    rows = [(each["kind"], each["known"]) for each in json.loads(worse.out)]
    assert (worse.status, rows) == (1, [("crash", False), ("changed content", True)])


@pytest.mark.parametrize("content", ["", "no findings", "{}", "[3]", '[{"kind": "crash"}]'])
def test_a_file_that_lists_no_findings_is_refused(cli, content):
    Path("known.json").write_text(content)
    result = cli("fuzz", *SMALL, "--run", "cat", "--known", "known.json")
    assert result.status == 2 and "known.json: expected" in result.err


@pytest.mark.parametrize("format", FORMATS)
def test_saved_inputs_are_regression_tests(tmp_path, format):
    (saved,) = check(loses_the_sign, format=format, save=tmp_path)
    file = tmp_path / (saved.id + FORMATS[format].suffix)
    (tmp_path / ".gitkeep").touch()
    for inputs in (tmp_path, str(file), [file], [saved]):
        (again,) = check(loses_the_sign, format=format, inputs=inputs)
        assert (again.id, again.data) == (saved.id, saved.data)
        assert check(loses_the_sign, format=format, inputs=inputs, known=[saved.id]) == []
        assert check(format=format, inputs=inputs) == []
    assert len(check(loses_the_sign, format=format, inputs=[saved.data])) == 1
    function = with_faults(Small, loses_the_sign, format=format)
    assert [each.id for each in fuzz.check(Small, function, inputs=tmp_path)] == [saved.id]


@pytest.mark.parametrize("format", FORMATS)
def test_known_findings_may_be_a_report_findings_or_one_id(tmp_path, format):
    report = check(loses_the_sign, format=format, save=tmp_path)
    (sign,) = report
    all_known = check(loses_the_sign, format=format, known=report)
    for known in (report, all_known, sign, [sign]):
        again = check(loses_the_sign, format=format, inputs=[sign.data], known=known)
        assert again == [] and [each.id for each in again.known] == [sign.id]
    assert all_known == [] == check(loses_the_sign, format=format, known=sign.id)
    assert check(loses_the_sign, format=format, inputs=tmp_path, known=sign.id) == []


def test_a_replay_does_not_say_that_a_known_finding_has_gone(caplog):
    report = check(loses_the_sign)
    assert check(inputs=report, known=report).gone == [] and not caplog.text


def test_a_known_input_that_fails_in_another_way_is_a_new_finding(tmp_path):
    def refuses(message):
        assert message.i >= 0

    (saved,) = check(loses_the_sign, save=tmp_path)
    (new,) = check(refuses, inputs=tmp_path, known=[saved.id])
    assert new.kind == "refused valid input"


def test_a_fault_that_shows_in_every_saved_input_is_new_only_until_it_is_known(tmp_path):
    def sets_x(message):
        message.x = message.x or 7

    ids = {each.kind: each.id for each in check(sets_x, drop_unknown, save=tmp_path)}
    assert check(sets_x, drop_unknown, inputs=tmp_path, known=ids.values()) == []
    lost = ids["lost unknown fields"]
    (new,) = check(sets_x, drop_unknown, inputs=tmp_path / f"{lost}.binpb", known=[lost])
    assert new.kind == "changed content"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_no_part_of_an_input(tmp_path, encoding):
    (tmp_path / "A.JSON").write_text('{"i": -1}', encoding=encoding)
    (finding,) = check(loses_the_sign, format="json", inputs=tmp_path)
    assert finding.data == '{"i": -1}'


def test_a_folder_may_hold_several_formats(tmp_path):
    for format in FORMATS:
        check(loses_the_sign, format=format, save=tmp_path)
    for format in FORMATS:
        found = check(loses_the_sign, format=format, inputs=tmp_path)
        assert (len(found), found.tried, found.left_out) == (1, 1, 2)
    with pytest.raises(PywireError, match=r"expected a binary input, but .* name indicates json"):
        check(inputs=list(tmp_path.glob("*.json")))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("path", ["absent/input.json", "empty"])
def test_a_replay_of_nothing_does_not_pass(cli, format, path):
    os.mkdir("empty")
    assert cli("fuzz", *SMALL, "--run", "cat", "--format", format, "--replay", path).status == 2


def test_the_command_replays_files_folders_and_hex_together(cli):
    os.makedirs("saved/deeper")
    Path("saved/deeper/a").write_bytes(encode(Small(i=-1)))
    Path("b.binpb").write_bytes(encode(Small(i=-2)))
    words = "--run", harness("change"), "--persistent", "--replay", "saved", "b.binpb", "0801"
    result = cli("fuzz", *SMALL, *words)
    assert result.status == 1 and result.out.endswith("2 findings in 3 inputs\n")
    assert "input file: b.binpb" in result.out


def test_saving_again_replaces_no_file(tmp_path):
    (sign,) = check(loses_the_sign, save=tmp_path)
    (other,) = check(loses_bytes, save=tmp_path)
    first = tmp_path / f"{sign.id}.binpb"
    first.write_bytes(encode(Small(i=-5)))
    check(loses_the_sign, save=tmp_path)
    assert sorted(os.listdir(tmp_path)) == sorted([first.name, f"{other.id}.binpb"])
    first.write_bytes(encode(Small(i=5)))  # This no longer shows the fault.
    check(loses_the_sign, save=tmp_path)
    assert first.read_bytes() == encode(Small(i=5))
    assert (tmp_path / f"{sign.id}.2.binpb").read_bytes() == sign.data


@pytest.mark.parametrize("save", [[], ["--save", "found"]])
def test_a_long_input_comes_with_a_command_that_fits_on_a_line(cli, save):
    program = (
        "from pywire import *; from pywire import fuzz; from tests.fuzz.target import Small\n"
        "fuzz.serve(lambda data: encode(decode(Small, data, max_size=10_000)))"
    )
    result = cli("fuzz", *SMALL, "--run", python("-c", program), "--persistent", "--json", *save)
    (row,) = json.loads(result.out)
    assert len(row["data"]) > 20_000 and len(row["replay"]) < 1000
    (again,) = json.loads(cli(*shlex.split(row["replay"])[1:], "--json").out)
    assert again["id"] == row["id"]


def test_a_command_may_reply_while_a_long_request_is_still_being_written():
    data = encode(Small(by=bytes(1 << 20)))
    assert fuzz.check_command(Small, "cat", persistent=True, inputs=data) == []


def test_a_time_takes_the_place_of_the_usual_number_of_inputs(monkeypatch):
    clock = count()
    now = [0]

    def takes_a_millisecond(data):
        now[0] = next(clock) / 1000
        return encode(decode(Small, data))

    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    found = fuzz.check(Small, takes_a_millisecond, max_time=1.2)
    assert (found, found.tried, found.ending) == ([], 1201, "finished")
    assert fuzz.check(Small, takes_a_millisecond, max_time=60, examples=7).tried == 7


@pytest.mark.parametrize("calls", [3, 5, 8, 13])
def test_a_known_finding_stays_known_when_the_time_ends_while_it_is_shrunk(monkeypatch, calls):
    (sign,) = check(loses_the_sign)
    faulty, now = with_faults(Small, loses_the_sign), [0]

    def takes_a_second(data):
        now[0] += 1
        return faulty(data)

    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    found = fuzz.check(Small, takes_a_second, max_time=calls, known=[sign.id])
    assert found == [] and len(found.known) == 1 and now[0] > calls


def test_a_timed_run_exits_by_its_findings(cli):
    result = cli("fuzz", *SMALL, "--run", harness(), "--persistent", "--max-time", 0.5)
    assert result.status == 0 and "early" not in result.out


def test_a_test_that_the_testee_skips_is_counted_and_is_no_finding():
    skipped = []

    def testee(request, timeout):
        payload = decode(Request, request).protobuf_payload
        if payload:
            skipped.append(payload)
            return Reply("answered", encode(Response(skipped="not supported")))
        return Reply("answered", encode(Response(protobuf_payload=b"")))

    trial = Trial(Small, FORMATS["binary"], conformance_target(testee, Small, FORMATS["binary"]))
    trial.run(50, 0)
    assert trial.findings() == [] and trial.skipped == len(skipped) > 40
