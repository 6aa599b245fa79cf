"""`fuzz.check` with functions that hang, crash or kill the process, and `fuzz.serve`."""

import contextvars
import os
import re
import shlex
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from pywire import DecodeError, PywireError, decode, encode, fuzz
from tests.fuzz.target import Small
from tests.samples import ROOT

unix = pytest.mark.skipif(os.name != "posix", reason="needs signals")
MINUS_ONE = encode(Small(i=-1))


def on_minus_one(action):
    def round_trip(data):
        message = decode(Small, data)
        if message.i == -1:
            action()
        return encode(message)

    return round_trip


def in_a_thread(function, *arguments, **keywords):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(
            contextvars.copy_context().run, function, *arguments, **keywords
        ).result()


def directly(function, *arguments, **keywords):
    return function(*arguments, **keywords)


def sleep():
    time.sleep(600)


def spin():
    while True:
        with suppress(Exception):
            sum(range(100))


def swallow():
    with suppress(BaseException):
        time.sleep(600)


def backtrack():
    re.match("(a+)+b", "a" * 100)


def test_a_hang_is_found_and_shrunk():
    (finding,) = fuzz.check(Small, on_minus_one(sleep), examples=40, timeout=0.3)
    assert (finding.kind, finding.data) == ("hang", MINUS_ONE)


@pytest.mark.parametrize(
    ("call", "hang"),
    [
        *[(call, hang) for call in (directly, in_a_thread) for hang in (sleep, spin, swallow)],
        pytest.param(directly, backtrack, marks=unix),
    ],
)
def test_the_next_input_is_tried_after_any_kind_of_hang(call, hang):
    found = call(fuzz.check, Small, on_minus_one(hang), inputs=[MINUS_ONE, b""], timeout=0.3)
    assert [(each.kind, each.data) for each in found] == [("hang", MINUS_ONE)]
    assert found.tried == 2


def test_an_endless_loop_does_not_outlive_the_run():
    threads = []
    function = on_minus_one(lambda: threads.append(threading.current_thread()) or spin())
    in_a_thread(fuzz.check, Small, function, inputs=MINUS_ONE, timeout=0.3)
    threads[0].join(20)
    assert not threads[0].is_alive()


@pytest.mark.parametrize("call", [directly, in_a_thread])
def test_a_function_sees_its_callers_state(call):
    seen, name = [], contextvars.ContextVar("name")
    name.set("caller")
    function = lambda data: seen.append(name.get()) or encode(decode(Small, data))  # noqa: E731
    assert call(fuzz.check, Small, function, examples=20) == []
    assert seen == ["caller"] * 20


@pytest.mark.parametrize(
    ("call", "timeout"), [pytest.param(directly, 5, marks=unix), (in_a_thread, None)]
)
def test_a_function_can_use_what_belongs_to_the_calling_thread(call, timeout):
    def check():
        with closing(sqlite3.connect(":memory:")) as database:

            def through_the_database(data):
                return database.execute("select ?", [encode(decode(Small, data))]).fetchone()[0]

            return fuzz.check(Small, through_the_database, examples=20, timeout=timeout)

    assert call(check) == []


@unix
def test_the_callers_own_alarm_still_rings():
    rings = []
    before = signal.signal(signal.SIGALRM, lambda *_: rings.append(1))
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        assert fuzz.check(Small, on_minus_one(int), max_time=0.4) == []
        assert rings == [1] and signal.getitimer(signal.ITIMER_REAL) == (0, 0)
    finally:
        signal.signal(signal.SIGALRM, before)


class Panic(BaseException):
    """As a Rust extension raises it."""


@pytest.mark.parametrize("call", [directly, in_a_thread])
@pytest.mark.parametrize(
    ("error", "refusals", "kind"),
    [
        (KeyError, (Exception,), "refused valid input"),
        (KeyError, (DecodeError,), "crash"),
        (KeyError, DecodeError, "crash"),
        (KeyError, [DecodeError, LookupError], "refused valid input"),
        (SystemExit, (Exception,), "crash"),
        (Panic, (Exception,), "crash"),
    ],
)
def test_only_the_named_exceptions_are_refusals(call, error, refusals, kind):
    def fail():
        raise error

    (finding,) = call(fuzz.check, Small, on_minus_one(fail), examples=40, refusals=refusals)
    assert finding.kind == kind and f"it raised {error.__name__}" in finding.detail


@pytest.mark.parametrize("error", [KeyboardInterrupt, pytest.skip.Exception])
def test_ctrl_c_and_pytests_outcomes_reach_the_caller(error):
    def fail():
        raise error

    with pytest.raises(error):
        fuzz.check(Small, on_minus_one(fail))


@pytest.mark.parametrize(
    "options",
    [{"timeout": 0}, {"max_time": "1"}, {"examples": -1}, {"refusals": [3]}, {"inputs": [3]}],
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(PywireError, match="expected"):
        fuzz.check(Small, bytes, **options)


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Writes a test that checks a function which runs a statement on one input."""
    (tmp_path / "temp").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))

    def write(statement, options=""):
        Path("test_it.py").write_text(
            "import ctypes, os, signal\n"
            "from pywire import decode, encode, fuzz\n"
            "from tests.fuzz.target import Small\n"
            "def function(data):\n"
            f"    if data == b'\\x08\\x07': {statement}\n"
            "    return encode(decode(Small, data))\n"
            "def test_it():\n"
            f"    fuzz.check(Small, function, inputs=['1a03616263', '0807'], {options})\n"
            "if __name__ == '__main__': test_it()\n"
        )
        return [sys.executable, "test_it.py"]

    return write


@unix
@pytest.mark.parametrize(
    "death", ["ctypes.string_at(0)", "os._exit(3)", "os.kill(os.getpid(), signal.SIGKILL)"]
)
def test_the_input_that_kills_the_process_is_shown_and_saved(script, death):
    result = subprocess.run(script(death), capture_output=True, text=True)
    (file,) = Path("temp").resolve().iterdir()
    assert result.returncode and file.read_bytes() == b"\x08\x07"
    assert f"{file} (2 bytes, in hex): 0807" in result.stderr


@unix
def test_pytest_shows_that_input_though_it_captures_output(script):
    script("ctypes.string_at(0)")
    result = subprocess.run([sys.executable, "-m", "pytest", "test_it.py"], capture_output=True)
    assert b"(2 bytes, in hex): 0807" in result.stderr


def test_the_input_of_a_hang_that_cannot_be_interrupted_is_shown(script):
    words = script("sum(range(10**15))", "timeout=0.2")
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as run:
        line = run.stderr.readline()
        run.kill()
    assert "cannot interrupt" in line and line.endswith(": 0807\n")


def test_a_run_that_ends_leaves_nothing_behind(script):
    result = subprocess.run(script("pass"), capture_output=True)
    assert (result.returncode, result.stderr, os.listdir("temp")) == (0, b"", [])


@pytest.mark.parametrize(
    ("format", "read", "write"), [("binary", "decode", "encode"), ("json", "from_json", "to_json")]
)
def test_serve_is_a_whole_harness_even_for_a_function_that_prints(script, format, read, write):
    Path("harness.py").write_text(
        "import os, pywire\n"
        "from tests.fuzz.target import Small\n"
        "print('starting')\n"
        "def function(data):\n"
        "    print('reading'); os.write(1, b'from C\\n')\n"
        f"    message = pywire.{read}(Small, data)\n"
        "    if message.i == -1: raise ValueError('no sign')\n"
        "    assert message.x != 2**63\n"
        f"    return pywire.{write}(message)\n"
        f"pywire.fuzz.serve(function, {format!r}, refusals=ValueError)\n"
    )
    command = shlex.join(
        [sys.executable, "-E", "-c", f"import sys; sys.path[:0] = [{str(ROOT)!r}]; import harness"]
    )
    crash, refusal = fuzz.check_command(Small, command, persistent=True, format=format, examples=60)
    assert crash.kind == "crash" and "AssertionError" in crash.detail
    assert refusal.kind == "refused valid input" and "ValueError: no sign" in refusal.detail
