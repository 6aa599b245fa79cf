"""The advice in an error, in the words of the command line: `--force` for `force=True`."""

from __future__ import annotations

import argparse

from pywire.errors import Advice

_DESTINATIONS = {"cls": "type", "from_": "format"}
"""For a keyword in Python, where argparse keeps its option, if that has another name."""


def for_command(advice: Advice, arguments: argparse.Namespace) -> Advice:
    """The same advice with this command's options.

    If the command lacks a needed option, the advice is to run `pywire convert` with that option.
    """
    options = {_DESTINATIONS.get(name, name): value for name, value in advice.options.items()}
    own = {name: value for name, value in options.items() if name in arguments}
    if any(value is not None and name not in own for name, value in options.items()):
        return Advice(f"try `pywire convert {_flags(options)}`")
    return Advice(advice.sentence.replace("{}", _flags(own or options)))


def _flags(options: dict[str, str | int | None]) -> str:
    if list(options) == ["type"] and options["type"]:
        return f"-t {options['type']}"
    flags = []
    for name, value in options.items():
        flag = "--from" if name == "format" else f"--{name.replace('_', '-')}"
        flags.append(flag if value is None or value is True else f"{flag} {value}")
    return (" and " if None in options.values() else " ").join(flags)
