"""`pywire fuzz`, against real processes."""

import json
import os
import re
import select
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pywire import decode
from tests.fuzz.target import Small
from tests.samples import PROTOS, ROOT

SCHEMA = "--proto", PROTOS / "small.proto", "-t", "M"
SMALL = "-t", "tests.fuzz.target:Small"


@pytest.fixture(autouse=True)
def this_pywire(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def python(*words):
    return shlex.join([sys.executable, *map(str, words)])


def harness(*faults):
    return python(ROOT / "tests/fuzz/target.py", *faults)


TESTEE = python(ROOT / "tests/conformance/testee.py", PROTOS, PROTOS / "small.proto")


def test_one_process_answers_every_input(cli):
    result = cli("fuzz", *SMALL, "--run", harness(), "--persistent", "--timeout", 60)
    assert (result.status, result.out) == (0, "no findings in 1000 inputs, with seed 0\n")
    assert Path("starts").read_text() == "."


def test_a_run_goes_on_after_a_crash_and_a_hang(cli):
    command = harness("crash", "hang", "change")
    words = "--persistent", "--timeout", 1, "--examples", 60, "--json", "--save", "found"
    result = cli("fuzz", *SMALL, "--run", command, *words)
    crash, hang, change = found = json.loads(result.out)
    assert result.status == 1 and "3 findings in 60 inputs" in result.err
    assert [(each["kind"], decode(Small, bytes.fromhex(each["data"]))) for each in found] == [
        ("crash", Small(x=2**63)),
        ("hang", Small(by=b"\xfb\xff")),
        ("changed content", Small(i=-1)),
    ]
    assert "died of signal 9" in crash["detail"] and change["count"] > 1
    assert Path(hang["file"]).read_bytes().hex() == hang["data"]


def test_a_finding_comes_with_a_command_that_shows_it_again(cli):
    result = cli("fuzz", *SMALL, "--run", harness("raise"), "--persistent", "--examples", 50)
    heading = "crash: Small.x holds 4294967296: it exited with status 1: OverflowError: x is"
    assert result.out.startswith(heading)
    again = shlex.split(result.out.partition("run it again: pywire ")[2].splitlines()[0])
    assert "1 finding in that input" in cli(*again).out
    assert cli(*again[:-1], "0801").status == 0


@pytest.mark.parametrize("format", ["binary", "json", "text"])
def test_a_conformance_testee_needs_no_harness(cli, format):
    words = "--format", format, "--examples", 200, "--timeout", 60
    result = cli("fuzz", *SCHEMA, "--conformance", TESTEE, *words)
    assert (result.status, result.out) == (0, "no findings in 200 inputs, with seed 0\n")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--run", "echo no module >&2; exit 3"], "status 3\nits standard error:\nno module"),
        (["--run", "./absent"], "not found"),
        (["--run", "echo no module >&2", "--persistent"], "its standard error:\nno module"),
        (["--run", "echo Hello; cat", "--persistent"], "starts with b'Hell', which is not a valid"),
        (["--run", r"printf '\377%.0s' 1 2 3 4 5 6 7 8", "--persistent"], "with the length -1"),
        (["--run", r"printf '\5\0\0\0abc'", "--persistent"], "0, after 3 of the 5 bytes"),
        (["--run", "printf ok", "--persistent"], "status 0, after writing only b'ok'"),
        (["--run", "head -c 4", "--persistent"], "sent again, it exited with status 0"),
        (["--run", "head -c 4; echo done; cat", "--persistent"], "again, its reply starts with"),
        (["--run", "head -c 4; sleep 60", "--persistent", "--timeout", 0.1], "not answer in time"),
        (["--conformance", TESTEE], "it replied skipped: it has no type tensorflow.NodeDef"),
        (["--conformance", "cat"], "it replied"),
    ],
)
def test_a_broken_harness_is_named_as_such(cli, words, said):
    result = cli("fuzz", "-t", "NodeDef", *words)
    assert (result.status, result.out) == (2, "")
    assert "the harness is broken" in result.err and said in result.err


@pytest.mark.parametrize(
    ("command", "kinds"),
    [
        ("cat", ["accepted", "accepted"]),
        ("kill -SEGV $$", ["crash"]),
        ("sleep 60", ["hang"]),
    ],
)
def test_a_new_process_for_each_input(cli, command, kinds):
    words = "--examples", 10, "--timeout", 0.1 if "sleep" in command else 20, "--save", "found"
    result = cli("fuzz", "-t", "NodeDef", "--run", command, *words)
    assert result.status == 1 and [name.split("-")[0] for name in os.listdir("found")] == kinds
    assert os.listdir() == ["found"]
    assert ("the run ended early" in result.out) == ("sleep" in command)


@pytest.mark.skipif(os.name != "posix", reason="needs signals and named pipes")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
@pytest.mark.parametrize("mode", [[], ["--persistent"]])
def test_a_run_that_is_told_to_end_leaves_no_process(tmp_path, name, mode):
    number = signal.Signals[name]
    os.mkfifo(tmp_path / "alive")
    words = "fuzz", *SMALL, "--run", "sleep 0.1; sleep 20 > alive", "--timeout", "60", *mode
    with (
        subprocess.Popen(
            [sys.executable, "-m", "pywire", *words],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        ) as run,
        open(tmp_path / "alive") as alive,
    ):
        run.send_signal(number)
        assert b"until interrupted" in run.communicate()[0]
        assert select.select([alive], [], [], 5)[0], "the pipe's writer still runs"


def test_what_a_target_says_cannot_drive_the_terminal(cli):
    result = cli("fuzz", *SCHEMA, "--format", "text", "--run", r"printf '\033[2J'", "--examples", 2)
    assert result.status == 1 and "\x1b" not in result.out and r"\x1b[2J" in result.out


def test_a_corpus_is_written_in_any_format(cli):
    assert (
        cli("fuzz", *SCHEMA, "--corpus", "seeds", "--examples", 10, "--format", "json").status == 0
    )
    assert len(os.listdir("seeds")) == 10 and Path("seeds/seed-0000.json").read_text() == "{}"


@pytest.mark.heavy
def test_the_manuals_node_harness_works(cli):
    page = (ROOT / "docs/fuzzing.md").read_text(encoding="utf-8")
    for text, name in re.findall(r"^```\w+\n(// (\S+)\n.*?)^```$", page, re.M | re.S):
        Path(name).write_text(text, encoding="utf-8")
    install, command = re.search(r"^```sh\n(.*)\n(.*)\n```$", page, re.M).groups()
    subprocess.run([*install.split(), "--prefix", "."], check=True, capture_output=True)
    found = json.loads(cli(*shlex.split(command)[1:], "--json").out)
    reasons = [finding["reason"] for finding in found]
    assert reasons == ["a varint has eleven bytes", "a message has unknown fields"]


def test_a_persistent_harness_that_is_run_once_for_each_input_is_recognised(cli):
    program = "import sys; sys.stdout.buffer.write(bytes([255] * 4))"
    result = cli("fuzz", "-t", "NodeDef", "--run", f'"{sys.executable}" -c "{program}"')
    assert result.status == 2 and "pass --persistent" in result.err
