"""What only a real process shows."""

import os
import subprocess
import sys

import pytest

from tests.samples import GRAPH_BYTES

pty = pytest.importorskip("pty")

PYWIRE = [sys.executable, "-m", "pywire"]


def on_a_terminal(*words, **variables):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    status = subprocess.run(
        [*PYWIRE, *words], input=b"\x08\1", stdout=theirs, stderr=theirs, env=environment
    ).returncode
    shown = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    return status, shown


def test_colour_is_only_for_a_terminal_that_wants_it():
    assert b"\x1b[" in on_a_terminal("explain", "-")[1]
    assert b"\x1b[" not in on_a_terminal("explain", "-", NO_COLOR="1")[1]


def test_binary_does_not_go_to_a_terminal():
    status, shown = on_a_terminal("convert", "-", "-", "-t", "VersionDef")
    assert status == 2 and b"garble" in shown


@pytest.mark.parametrize("command", ["convert", "explain"])
def test_a_closed_pipe_ends_quietly(tmp_path, command):
    (tmp_path / "g.pb").write_bytes(GRAPH_BYTES * 1000)
    words = [*PYWIRE, command, tmp_path / "g.pb", "-t", "GraphDef"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("module", "words", "extra"),
    [("numpy", "tf constants a b", "tensorflow"), ("hypothesis", "fuzz --corpus a", "fuzz")],
)
def test_a_missing_extra_is_named_in_one_line(module, words, extra):
    program = f"import sys; sys.modules['{module}'] = None; import pywire.__main__"
    result = subprocess.run(
        [sys.executable, "-c", program, *words.split()], capture_output=True, text=True
    )
    assert result.returncode == 2
    assert (
        result.stderr
        == f"pywire: error: {module} is missing; install the extra pywire-protobuf[{extra}]\n"
    )


def test_a_closed_pipe_does_not_hide_a_finding(tmp_path):
    (tmp_path / "g.pb").write_bytes(GRAPH_BYTES * 1000)
    (tmp_path / "empty").touch()
    words = [*PYWIRE, "diff", "g.pb", "empty"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, cwd=tmp_path) as process:
        process.stdout.close()
        assert process.wait() == 1
