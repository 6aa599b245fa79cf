"""Sends an input to the code under test, which is called the target, and records the reply.

A target is a Python function or a shell command. The rest of the fuzzer sees either as a callable
that takes an input and returns a `Reply`. Start with `replies.py`, which defines that interface.

- `functions.py` calls a Python function. `time_limits.py` interrupts a call that takes too long,
  and `crash_reporter.py` prints the input if the function kills the process.
- `commands.py` chooses how to run a shell command, and `processes.py` runs the command.
  `conformance.py` speaks the protocol of Google's conformance tests, and `platforms.py` has the
  differences between Unix and Windows.
"""
