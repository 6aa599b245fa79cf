"""`pywire infer`: guess a `.proto` file from sample messages."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_binary_options, add_input, reading_options
from pywire.cli.terminal import note, write_lines
from pywire.lab.inference.functions import read_samples
from pywire.lab.inference.schema import infer_schema


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser, "files whose messages all have the same type", "samples", nargs="+")
    add_binary_options(parser)


def run(arguments: argparse.Namespace) -> int:
    _, options = reading_options(arguments)
    inference = infer_schema(read_samples(arguments.samples, options))
    if not inference.is_exact:
        arguments.status = 1
    for warning in inference.warnings:
        note(warning)
    write_lines([inference.source.removesuffix("\n")])
    return int(arguments.status)
