"""What Unix and Windows do differently with a child process.

Each function is told the platform, as `sys.platform` names it, so that tests can try both.
"""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
from contextlib import suppress

_WINDOWS = "win32"

_WINDOWS_ERRORS = range(0xC000_0000, 0xD000_0000)
"""The NTSTATUS codes of the system's own errors. 0xC0000005 is an access violation."""

_OTHER_WINDOWS_EXCEPTIONS = {
    0x4000_0015,  # A fatal exit, as from abort().
    0x8000_0001,  # A guard page was touched.
    0x8000_0002,  # Misaligned data.
    0x8000_0003,  # A breakpoint, as from a failed assertion.
    0xE043_4352,  # An exception of .NET that nothing caught.
    0xE06D_7363,  # An exception of C++ that nothing caught.
}


def cause_of_death(status: int, platform: str) -> str | None:
    """Return words such as "signal 11" if an exit status means a crash, or else `None`."""
    if platform == _WINDOWS:
        code = status % 2**32  # Here exit(-1) gives 0xFFFFFFFF, which is not a crash.
        if code in _WINDOWS_ERRORS or code in _OTHER_WINDOWS_EXCEPTIONS:
            return f"exception 0x{code:08X}"
        return None
    # A shell reports its child's death of signal N as the status 128 + N.
    if status < 0 or 128 < status < 160:
        return f"signal {abs(status) % 128}"
    return None


def kill_with_descendants(shell: subprocess.Popen[bytes], platform: str) -> None:
    """Kill a shell and every process that it started. On Unix, it must lead a process group."""
    if platform != _WINDOWS:
        with suppress(ProcessLookupError, PermissionError):  # They have ended already.
            os.killpg(shell.pid, signal.SIGKILL)
    elif shell.poll() is None:
        # Killing only the shell would leave the command running, with the pipes open.
        words = ["taskkill", "/F", "/T", "/PID", str(shell.pid)]
        subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=False)


def command_line(words: list[str], platform: str) -> str:
    """Return a command as one line, quoted so that it can be pasted into the platform's shell."""
    if platform != _WINDOWS:
        return shlex.join(words)
    return " ".join(map(_quoted_for_cmd, words))


def _quoted_for_cmd(word: str) -> str:
    """Quote a word for the program. If cmd.exe would act on a character, put a caret before it."""
    quoted = subprocess.list2cmdline([word])
    if not set(word) & set("&|<>^()%!"):
        return quoted
    return "".join(f"^{char}" if char in '&|<>^()%!"' else char for char in quoted)
