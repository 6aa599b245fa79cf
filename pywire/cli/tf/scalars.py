"""`pywire tf scalars`: print the scalars of a TensorBoard log."""

from __future__ import annotations

import argparse
import csv
import sys

from pywire.cli.options import damage_reporter
from pywire.cli.terminal import note, paint
from pywire.tensorflow.logs.curves import csv_row, curve_lines
from pywire.tensorflow.logs.event_files import Scalar, iter_scalars


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logdir", metavar="LOGDIR", help="a folder of runs, or one event file")
    parser.add_argument("--csv", action="store_true", help="print every value, as CSV")


def run(arguments: argparse.Namespace) -> int:
    scalars = iter_scalars(arguments.logdir, on_damage=damage_reporter(arguments))
    if arguments.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(Scalar._fields)
        writer.writerows(map(csv_row, scalars))
    elif lines := curve_lines(scalars):
        print(paint(lines[0], "heading"), *lines[1:], sep="\n")
    elif not arguments.status:
        note(f"the logs in {arguments.logdir} hold no scalars")
    return int(arguments.status)
