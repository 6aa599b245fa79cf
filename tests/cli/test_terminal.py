"""What only a real process shows."""

import os
import subprocess
import sys

import pytest

from pywire import encode
from pywire.schemas.tensorflow import GraphDef
from tests.samples import small_graph

pty = pytest.importorskip("pty")

PYWIRE = [sys.executable, "-m", "pywire"]
MANY_NODES = encode(GraphDef(node=small_graph().node)) * 1000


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
    (tmp_path / "g.pb").write_bytes(MANY_NODES)
    words = [*PYWIRE, command, tmp_path / "g.pb", "-t", "GraphDef"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_missing_extra_is_named_in_one_line(tmp_path):
    program = "import sys; sys.modules['numpy'] = None; import pywire.__main__"
    words = [
        sys.executable,
        "-c",
        program,
        "tf",
        "constants",
        "-",
        tmp_path / "a",
        "-t",
        "GraphDef",
    ]
    result = subprocess.run(words, input=encode(small_graph()), capture_output=True)
    assert (result.returncode, result.stderr) == (
        2,
        b"pywire: error: numpy is missing; install the extra pywire-protobuf[tensorflow]\n",
    )


def test_a_closed_pipe_does_not_hide_a_finding(tmp_path):
    (tmp_path / "g.pb").write_bytes(MANY_NODES)
    (tmp_path / "empty").touch()
    words = [*PYWIRE, "diff", "g.pb", "empty"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, cwd=tmp_path) as process:
        process.stdout.close()
        assert process.wait() == 1
