"""`pywire tf records`."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_binary_options, reading_options
from pywire.files.paths import expanded, or_standard_input
from pywire.tensorflow.examples.survey_files import survey_files


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        metavar="FILE",
        nargs="+",
        type=or_standard_input,
        help="a file, a glob, or - for standard input",
    )
    add("--drop-unknown", action="store_true", help="leave out fields that an Example lacks")
    add_binary_options(parser)


def run(arguments: argparse.Namespace) -> int:
    _, options = reading_options(arguments)
    survey = survey_files(expanded(arguments.files), options, arguments.drop_unknown)
    print(*survey.lines(), sep="\n")
    return int(arguments.status)
