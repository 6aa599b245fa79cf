"""`pywire tf records`: show the features in files of Examples."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_binary_options, add_input, add_switches, reading_options
from pywire.files.paths import expanded


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser, "a file of Examples, a glob", "files", nargs="+")
    add_switches(parser, "--drop-unknown")
    add_binary_options(parser)


def run(arguments: argparse.Namespace) -> int:
    # This needs the tables extra, which `--help` does not.
    from pywire.tensorflow.examples.survey_files import survey_files

    _, options = reading_options(arguments)
    survey = survey_files(expanded(arguments.files), options, arguments.drop_unknown)
    print(*survey.lines(), sep="\n")
    return int(arguments.status)
