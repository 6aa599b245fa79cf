"""`pywire disassemble`: turn any bytes into text in the Protoscope language."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_binary_options, add_input, add_schema_options, reading_options
from pywire.cli.terminal import note, write_lines
from pywire.lab.on_files import disassemble_file


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser, "any file")
    add_binary_options(parser)
    add_schema_options(parser)


def run(arguments: argparse.Namespace) -> int:
    lines, pasted = disassemble_file(arguments.input, *reading_options(arguments))
    if pasted:
        note(f"this seems to be pasted; pass --from {pasted} for the bytes that it stands for")
    write_lines(lines)
    return int(arguments.status)
