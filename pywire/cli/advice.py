"""The advice in an error, in the words of the command line: `--force` for `force=True`."""

from __future__ import annotations

import argparse

from pywire.errors import Advice

_DESTINATIONS = {"cls": "type", "from_": "format"}
"""The Python keywords whose options have another name in the `argparse.Namespace`."""


def for_command(advice: Advice, arguments: argparse.Namespace) -> Advice:
    """Return `advice` with its keywords written as the options of the running command.

    If the command lacks a needed option, the new advice is to run `pywire convert` with that
    option.
    """
    options = {_DESTINATIONS.get(name, name): value for name, value in advice.options.items()}
    own = {name: value for name, value in options.items() if name in arguments}
    if any(value is not None and name not in own for name, value in options.items()):
        return Advice(f"try `pywire convert {_flags(options)}`")
    return Advice(advice.sentence.replace("{}", _flags(own or options)))


def _flags(options: dict[str, str | int | None]) -> str:
    """Write options as a user would type them: `{"skip_bytes": 4}` gives `--skip-bytes 4`."""
    if list(options) == ["type"] and options["type"]:
        return f"-t {options['type']}"
    flags = []
    for name, value in options.items():
        flag = "--from" if name == "format" else f"--{name.replace('_', '-')}"
        flags.append(flag if value is None or value is True else f"{flag} {value}")
    separator = " and " if None in options.values() else " "
    return separator.join(flags)
