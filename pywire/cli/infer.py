"""`pywire infer`."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_binary_options, reading_options
from pywire.cli.terminal import note, write_lines
from pywire.files.paths import or_standard_input
from pywire.lab.inference.functions import read_samples
from pywire.lab.inference.schema import infer_schema


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "samples",
        nargs="+",
        metavar="SAMPLE",
        type=or_standard_input,
        help="messages of one type, or - for standard input",
    )
    add_binary_options(parser)


def run(arguments: argparse.Namespace) -> int:
    _, options = reading_options(arguments)
    inference = infer_schema(read_samples(arguments.samples, options))
    arguments.status |= not inference.is_exact
    for warning in inference.warnings:
        note(warning)
    write_lines([inference.source.removesuffix("\n")])
    return int(arguments.status)
