"""`pywire set`: change values in a file."""

from __future__ import annotations

import argparse

from pywire.cli.options import add_reading_options, reading_options
from pywire.conversion.setting import set_in_file
from pywire.files.paths import or_standard_input, or_standard_output


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a file of one message, or - for standard input and output")
    add("assignments", metavar="PATH=VALUE", nargs="+", help="a field and its value in text format")
    add("-o", "--output", metavar="OUTPUT", help="the file to write (default: FILE itself)")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    source = or_standard_input(arguments.file)
    target = or_standard_output(arguments.output or arguments.file)
    set_in_file(source, arguments.assignments, target, *reading_options(arguments))
    return 0
