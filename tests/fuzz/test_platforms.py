"""What is decided on Windows, tested on any system. The codes are those of ntstatus.h."""

import subprocess
from types import SimpleNamespace

import pytest

from pywire.fuzz.targets.platforms import cause_of_death, command_line, kill_with_descendants


@pytest.mark.parametrize(
    ("platform", "status", "cause"),
    [
        ("win32", 0xC0000005, "exception 0xC0000005"),
        ("win32", -1073741819, "exception 0xC0000005"),
        ("win32", 0xC00000FD, "exception 0xC00000FD"),
        ("win32", 0xC0000409, "exception 0xC0000409"),
        ("win32", 0x80000003, "exception 0x80000003"),
        ("win32", 0xE06D7363, "exception 0xE06D7363"),
        ("win32", 1, None),
        ("win32", 139, None),
        ("win32", -1, None),
        ("win32", 0xFFFFFFFF, None),
        ("linux", -11, "signal 11"),
        ("darwin", 139, "signal 11"),
        ("linux", 255, None),
    ],
)
def test_a_crash_is_told_from_a_refusal(platform, status, cause):
    assert cause_of_death(status, platform) == cause


@pytest.mark.parametrize(
    ("status", "commands"), [(None, [["taskkill", "/F", "/T", "/PID", "42"]]), (0, [])]
)
def test_on_windows_a_running_shell_is_ended_with_its_children(monkeypatch, status, commands):
    run = []
    monkeypatch.setattr(subprocess, "run", lambda words, **_: run.append(words))
    kill_with_descendants(SimpleNamespace(pid=42, poll=lambda: status), "win32")
    assert run == commands


def test_a_command_is_quoted_for_the_shell_of_the_system():
    words = ["--run", "node a.js", "a & b", ""]
    assert command_line(words, "linux") == "--run 'node a.js' 'a & b' ''"
    assert command_line(words, "win32") == '--run "node a.js" ^"a ^& b^" ""'
